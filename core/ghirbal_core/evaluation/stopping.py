"""The stopping rule: whether review has found enough of each flagged label."""

from collections.abc import Mapping
from dataclasses import dataclass

from ghirbal_core.annotation.check_drawing import ItemSelection, can_sample
from ghirbal_core.evaluation.estimator import (
    LabelEstimates,
    SelectionEstimator,
    build_selection_estimator,
    count_reference_items,
)
from ghirbal_core.evaluation.formatting import round_percentages
from ghirbal_core.project.project import Project
from ghirbal_models.metrics.intervals import ConfidenceInterval, serialise_share
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_resources.messages import SOURCE_LANGUAGE, GhirbalError, Message

DEFAULT_RECALL_GOAL = 0.8


@dataclass(frozen=True)
class StoppingAssessment:
    overall: PrevalenceEstimate
    by_label: Mapping[str, PrevalenceEstimate]
    reference_count: int
    goal: float
    safe_to_stop: bool
    needed_answer_count: int  # answers to the check sample that `advice` asks for
    summary: Message
    advice: Message

    def to_json(self) -> dict[str, object]:
        return {
            **self.serialise_estimate(self.overall),
            "safe_to_stop": self.safe_to_stop,
            "recall_goal": self.goal,
            "counts": "posts",
            "posts": self.overall.post_count,
            "arrived_labelled": self.reference_count,
            "check_answers": self.overall.sample_size,
            "answers_needed": self.needed_answer_count,
            "advice": str(self.advice),
        }

    def serialise_estimate(self, estimate: PrevalenceEstimate) -> dict[str, object]:
        return {
            "prevalence": serialise_share(estimate.prevalence),
            "recall": serialise_share(estimate.recall),
            "found": estimate.found_count,
            "safe_to_stop": estimate.meets_recall_goal(self.goal),
        }


def get_recall_goal(project: Project) -> float:
    return project.config.recall_goal or DEFAULT_RECALL_GOAL


def set_recall_goal(project: Project, goal: float) -> None:
    if not 0 < goal <= 1:
        raise GhirbalError(
            "The recall goal must be greater than 0 and at most 1; got {recall_goal}.",
            recall_goal=goal,
        )
    project.update_config(recall_goal=goal)


def assess_stopping(
    project: Project, selection: ItemSelection = None, language: str = SOURCE_LANGUAGE
) -> StoppingAssessment:
    """It is safe to stop if the lower bound of every flagged label's recall reaches the goal.

    Retired labels are exempt, since no reviewer can give them. `language` is that of label titles.
    """
    estimator, goal = build_selection_estimator(project, selection), get_recall_goal(project)
    estimates = estimator.estimate_labels()
    active_estimates = LabelEstimates(
        estimates.overall,
        {
            label: estimate
            for label, estimate in estimates.by_label.items()
            if label not in project.task.retired
        },
    )
    safe_to_stop = all(
        estimate.meets_recall_goal(goal)
        for estimate in (estimates.overall, *active_estimates.by_label.values())
    )
    needed_answer_count, advice = (
        (0, Message("It is safe to stop: your goal of {goal:.0%} is met.", goal=goal))
        if safe_to_stop
        else _choose_advice(estimator, active_estimates, goal, language)
    )
    return StoppingAssessment(
        estimates.overall,
        estimates.by_label,
        count_reference_items(project),
        goal,
        safe_to_stop,
        needed_answer_count,
        _format_summary(project, estimates.overall.recall),
        advice,
    )


def _choose_advice(
    estimator: SelectionEstimator,
    estimates: LabelEstimates,
    goal: float,
    language: str,
) -> tuple[int, Message]:
    """Return the number of answers to ask for and the advice, if it is not yet safe to stop."""
    overall = estimates.overall
    if not can_sample(estimator.project):
        return 0, Message("This is a reviewer’s copy. The figures are in the main project.")
    if overall.total is None or overall.unsampled_count:
        count = estimator.count_needed_answers(0 if overall.total else None)
        return count, _format_answer_request(count, overall)
    unmet = {
        label: estimate
        for label, estimate in estimates.by_label.items()
        if not estimate.meets_recall_goal(goal)
    } or dict.fromkeys(estimator.project.task.flagged, overall)
    sample_sizes = {
        label: estimate.compute_needed_sample_size(goal) for label, estimate in unmet.items()
    }
    # Name a label that more answers cannot settle, or else the one that needs the most.
    label = max(unmet, key=lambda name: sample_sizes[name] or float("inf"))
    option = estimator.project.codebook.label_question.find_option(label)
    label_name = option.get_title(language) if option else label
    if (sample_size := sample_sizes[label]) and (
        count := estimator.count_needed_answers(sample_size)
    ):
        return count, Message(
            "Your goal of {goal:.0%} is probably met for “{label}”. About {count:,} more answer to "
            "the check sample would make sure.",
            "Your goal of {goal:.0%} is probably met for “{label}”. About {count:,} more "
            "answers to "
            "the check sample would make sure.",
            goal=goal,
            label=label_name,
            count=count,
        )
    if not unmet[label].found_count:
        return 0, Message(
            "No post is labelled “{label}” yet, and the unread posts may hold some.",
            label=label_name,
        )
    return 0, Message(
        "Your goal of {goal:.0%} is not yet shown to be met for “{label}”. After the flagged and "
        "uncertain queues, go on with the unscored posts and the top of the cleared ones.",
        goal=goal,
        label=label_name,
    )


def _format_answer_request(count: int, estimate: PrevalenceEstimate) -> Message:
    if not estimate.post_count:
        return Message("There are no posts to estimate from.")
    if not count:
        return Message("Keep reviewing, and settle the disputed posts.")
    if estimate.unsampled_count and estimate.sample_size:
        return Message(
            "New posts have arrived. {count:,} more answer to the check sample would cover them.",
            "New posts have arrived. {count:,} more answers to the check sample would cover them.",
            count=count,
        )
    return Message(
        "{count:,} more answer to the check sample would give a figure.",
        "{count:,} more answers to the check sample would give a figure.",
        count=count,
    )


def _format_summary(project: Project, recall: ConfidenceInterval | None) -> Message:
    if recall is None:
        return Message("Too little to tell how much has been found.")
    values = dict(zip(("share", "low", "high"), round_percentages(recall), strict=True))
    if project.task.flagged == ("hate",):
        return Message("Found about {share}% of the hateful posts ({low}–{high}%)", **values)
    return Message("Found about {share}% of the posts to flag ({low}–{high}%)", **values)
