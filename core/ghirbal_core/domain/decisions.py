"""Decisions, and the rule that resolves them to a consensus.

A decision answers one question on one item; functions here take the decisions of one such pair.

A decision lists the decisions that it supersedes, and no rule uses timestamps. The consensus
therefore depends only on the set of decisions, so undo, audit and merge share one mechanism.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum

LABEL_QUESTION = "label"  # the stored id of the first question, whose answer is the label
TARGETS_QUESTION = "targets"

# Answers to further questions, by question id: one option, or any number for a multiple question.
type Answers = Mapping[str, str | tuple[str, ...]]


class DecisionKind(StrEnum):
    LABEL = "label"
    SKIP = "skip"
    UNSURE = "unsure"
    NOTE = "note"  # imported details without a label
    WITHDRAWN = "withdrawn"  # supersedes decisions and gives no answer
    UNDO = "undo"  # cancels a decision, which then supersedes nothing


class ConsensusStatus(IntEnum):
    UNDECIDED = 0
    LABELLED = 1
    SKIPPED = 2
    UNSURE = 3
    DISPUTED = 4


# An expert must decide if reviewers disagree, and also if one could not tell.
DISPUTED_STATUSES = (ConsensusStatus.UNSURE, ConsensusStatus.DISPUTED)


@dataclass(frozen=True, slots=True)
class DecisionDetails:
    """Optional fields that a reviewer can attach to a label."""

    note: str | None = None
    corrected_text: str | None = None


EMPTY_DECISION_DETAILS = DecisionDetails()


@dataclass(frozen=True, slots=True)
class Decision:
    uuid: str
    item_id: int
    action_id: str  # shared by all decisions of one key press or one import
    time: int
    reviewer: str | None  # None: a label imported with no reviewer named
    kind: DecisionKind
    label: str | None = None
    is_adjudication: bool = False  # an expert's override of other reviewers
    superseded_uuids: tuple[str, ...] = ()
    details: DecisionDetails = EMPTY_DECISION_DETAILS
    version: int | None = None
    score_visible: bool = False
    question: str = LABEL_QUESTION
    options: tuple[str, ...] | None = None  # in place of `label`, for a multiple question
    is_confirmation: bool = False  # an expert checked the label, so it skips validation


@dataclass(frozen=True, slots=True)
class Consensus:
    status: ConsensusStatus = ConsensusStatus.UNDECIDED
    label: str | None = None
    reviewers: tuple[str, ...] = ()
    details: DecisionDetails = EMPTY_DECISION_DETAILS
    options: tuple[str, ...] = ()  # of a multiple question: all that a decisive vote chose

    @property
    def label_source(self) -> str | None:
        if self.label is None:
            return None
        return "reviewer" if self.reviewers else "imported"


UNDECIDED_CONSENSUS = Consensus()


def get_reviewer_key(name: str) -> str:
    """Return a key that is equal for all spellings of one reviewer's `name`."""
    return name.casefold()


def rename_answer(decision: Decision, aliases: Mapping[str, str]) -> Decision:
    """Return `decision` with each option that is a key of `aliases` replaced by its value."""
    if decision.label in aliases:
        return replace(decision, label=aliases[decision.label or ""])
    if decision.options and not aliases.keys().isdisjoint(decision.options):
        options = dict.fromkeys(aliases.get(option, option) for option in decision.options)
        return replace(decision, options=tuple(options))
    return decision


def get_superseded_uuids(
    decisions: Iterable[Decision], reviewer: str | None, is_adjudication: bool
) -> tuple[str, ...]:
    """Return the decisions that a new one supersedes: all adjudications if `is_adjudication`,
    otherwise the ordinary decisions of `reviewer`.

    Inactive ones are included, so that undoing an import in between does not reactivate them.
    """
    return tuple(
        decision.uuid
        for decision in decisions
        if decision.is_adjudication == is_adjudication
        and (is_adjudication or decision.reviewer == reviewer)
        and decision.kind not in (DecisionKind.UNDO, DecisionKind.NOTE)
    )


def get_active_decisions(decisions: Sequence[Decision]) -> list[Decision]:
    """Return the decisions that are neither superseded, undone nor withdrawals."""
    undone_uuids = {
        uuid
        for decision in decisions
        if decision.kind == DecisionKind.UNDO
        for uuid in decision.superseded_uuids
    }
    superseded_uuids = {
        uuid
        for decision in decisions
        if decision.uuid not in undone_uuids
        for uuid in decision.superseded_uuids
    }
    return [
        decision
        for decision in decisions
        if decision.uuid not in superseded_uuids
        and decision.kind not in (DecisionKind.WITHDRAWN, DecisionKind.UNDO)
    ]


def get_votes(decisions: Iterable[Decision]) -> list[Decision]:
    """Return the `decisions` that give an answer or "can't tell"."""
    return [
        decision
        for decision in decisions
        if decision.kind in (DecisionKind.LABEL, DecisionKind.UNSURE)
    ]


def resolve_consensus(decisions: Sequence[Decision]) -> Consensus:
    """Resolve `decisions`.

    Precedence: adjudications, reviewers, imported labels. The highest level must be unanimous to
    yield a label.
    """
    active_decisions = get_active_decisions(decisions)
    votes = get_votes(active_decisions)
    decisive_votes = (
        [vote for vote in votes if vote.is_adjudication]
        or [vote for vote in votes if vote.reviewer is not None]
        or votes
    )
    notes = [decision for decision in active_decisions if decision.kind == DecisionKind.NOTE]
    details = merge_details([decision.details for decision in decisive_votes + notes])
    if not votes:
        is_skipped = len(active_decisions) > len(notes)
        status = ConsensusStatus.SKIPPED if is_skipped else ConsensusStatus.UNDECIDED
        return Consensus(status, details=details)
    reviewers = tuple(sorted({vote.reviewer for vote in decisive_votes if vote.reviewer}))
    answers = {
        vote.label if vote.options is None else frozenset(vote.options) for vote in decisive_votes
    }
    options = decisive_votes[0].options or ()
    if len(decisive_votes) > 1:
        options = tuple(sorted({name for vote in decisive_votes for name in vote.options or ()}))
    if len(answers - {None}) > 1:
        return Consensus(ConsensusStatus.DISPUTED, None, reviewers, details, options)
    if None in answers:
        return Consensus(ConsensusStatus.UNSURE, None, reviewers, details, options)
    return Consensus(ConsensusStatus.LABELLED, decisive_votes[0].label, reviewers, details, options)


def merge_details(all_details: Sequence[DecisionDetails]) -> DecisionDetails:
    """Join the distinct notes of `all_details`, and take the correction that sorts first."""
    if len(all_details) == 1:
        return all_details[0]
    return DecisionDetails(
        "\n".join(sorted({details.note for details in all_details if details.note})) or None,
        min(
            (details.corrected_text for details in all_details if details.corrected_text),
            default=None,
        ),
    )
