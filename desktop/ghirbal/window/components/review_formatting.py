"""Formats scores, review queues and consensus values for display."""

import numpy as np

from ghirbal.window.components.codebook_formatting import format_option_titles
from ghirbal.window.toolkit.localisation import isolate_text, join_isolated, tr, translate_term
from ghirbal_core.domain.codebook import Question, Severity
from ghirbal_core.domain.decisions import Consensus, ConsensusStatus, Decision, DecisionKind
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import FloatArray, RiskThresholds


def format_probability(probability: float) -> str:
    """Format `probability` as a percentage clamped to 1-99%, since the model is never certain."""
    return f"\u2066{min(99, max(1, round(100 * probability)))}%\u2069"


def get_queue_name(queue: ReviewQueue) -> str:
    names = {
        ReviewQueue.URGENT: tr("Urgent"),
        ReviewQueue.NEXT: tr("To review"),
        ReviewQueue.CHECK: tr("Check sample"),
        ReviewQueue.REPEATS: tr("Repeats"),
        ReviewQueue.ASSIGNED: tr("Shared out"),
        ReviewQueue.CAMPAIGNS: tr("Campaigns"),
    }
    return names.get(queue) or translate_term(queue.name.lower())


def get_queue_description(queue: ReviewQueue) -> str:
    return {
        ReviewQueue.NEXT: tr(
            "Flagged and uncertain posts in turn, and now and then a blind check."
        ),
        ReviewQueue.URGENT: tr("Likely threats of violence or calls to it, the likeliest first."),
        ReviewQueue.CHECK: tr("Posts drawn at random and judged blind, to measure the model."),
        ReviewQueue.FLAGGED: tr("The model takes these for harmful, the likeliest first."),
        ReviewQueue.UNCERTAIN: tr("The model cannot decide these, so your labels teach it most."),
        ReviewQueue.DISPUTED: tr("For an expert: reviewers disagreed, or could not tell."),
        ReviewQueue.ASSIGNED: tr("Posts that reviewers have in their copies."),
        ReviewQueue.SKIPPED: tr("Posts that were put off until later."),
        ReviewQueue.CLEARED: tr("The model takes these for harmless, the least sure first."),
        ReviewQueue.UNSCORED: tr("Text that the model cannot judge, such as a lone link."),
        ReviewQueue.REPEATS: tr("Near-duplicates of posts that have been decided."),
        ReviewQueue.CAMPAIGNS: tr(
            "Messages that were copied or reworded many times. One decision covers each."
        ),
    }[queue]


def get_label_tone(task: Task, label: str | None) -> str:
    """Return the tone of the severity of `label`."""
    if label is None or label not in task.labels:
        return ""
    default_severity = Severity.MEDIUM if label in task.flagged else Severity.NONE
    severity = task.severities[task.labels.index(label)] if task.severities else default_severity
    return ("cleared", "uncertain", "flagged", "urgent")[severity]


def format_flagged_labels(task: Task) -> str:
    return (
        translate_term(task.flagged[0])
        if len(task.flagged) == 1
        else join_isolated(*map(translate_term, task.flagged), separator="/")
    )


def format_consensus(consensus: Consensus) -> str:
    if consensus.status == ConsensusStatus.UNDECIDED:
        return ""
    if consensus.label is None:
        return translate_term(consensus.status.name.lower())
    if consensus.reviewers:
        return tr("Labelled: {label}", label=translate_term(consensus.label))
    return tr("Imported label: {label}", label=translate_term(consensus.label))


def format_reviewer_decision(decision: Decision, question: Question | None = None) -> str:
    """Describe `decision`, which is on the further `question` if that is given."""
    reviewer = isolate_text(decision.reviewer) if decision.reviewer else tr("Imported")
    if question:
        titles = format_option_titles(question, decision.options or filter(None, [decision.label]))
        return tr("{who}: {answer}", who=reviewer, answer=titles or tr("None of these"))
    label_text = (
        tr("Note")
        if decision.kind == DecisionKind.NOTE
        else translate_term(
            "unsure" if decision.kind == DecisionKind.UNSURE else decision.label or "skipped"
        )
    )
    note = f" ({isolate_text(decision.details.note[:200])})" if decision.details.note else ""
    return tr("{who}: {answer}", who=reviewer, answer=label_text) + note


def format_posterior_summary(risks: FloatArray, thresholds: RiskThresholds) -> str:
    """Describe the range of the samples in `risks` and how many reach `thresholds.predict`."""
    flagged_count = int(np.count_nonzero(risks >= thresholds.predict))
    range_text = tr(
        "The model judged this {runs} times, and gave from {low} to {high}.",
        runs=len(risks),
        low=format_probability(float(risks.min())),
        high=format_probability(float(risks.max())),
    )
    if flagged_count == len(risks):
        return f"{range_text} {tr('Every time it leant towards flagging.')}"
    if flagged_count == 0:
        return f"{range_text} {tr('It never leant towards flagging.')}"
    wavering_text = tr("It wavers: {count} of those lean towards flagging.", count=flagged_count)
    return f"{range_text} {wavering_text}"
