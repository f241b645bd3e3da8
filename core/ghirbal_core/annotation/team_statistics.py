"""Each reviewer's progress, and the team's agreement."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ghirbal_core.annotation.answers import find_answer_disputes
from ghirbal_core.annotation.labelling import is_expert
from ghirbal_core.domain.decisions import (
    Decision,
    get_active_decisions,
    get_reviewer_key,
    get_votes,
)
from ghirbal_core.domain.records import ASSIGNMENT
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions
from ghirbal_core.store.records import read_records
from ghirbal_core.store.reviewers import read_reviewer_names
from ghirbal_models.metrics.agreement import compute_cohen_kappa, compute_krippendorff_alpha
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_resources.messages import Message

# Krippendorff's own bounds for relying on labels, and for drawing tentative conclusions.
RELIABLE_ALPHA, TENTATIVE_ALPHA = 0.8, 0.667
MIN_SHARED_ITEMS = 30


@dataclass(frozen=True)
class ReviewerProgress:
    name: str
    is_expert: bool
    answered_count: int  # items given a label or "can't tell"
    assigned_count: int
    assigned_answered_count: int


@dataclass(frozen=True)
class PairwiseAgreement:
    first_reviewer: str
    second_reviewer: str
    item_count: int
    agreed_count: int
    kappa: float | None

    def to_json(self) -> dict[str, object]:
        return {
            "first": self.first_reviewer,
            "second": self.second_reviewer,
            "items": self.item_count,
            "agreed": self.agreed_count,
            "kappa": self.kappa,
        }


@dataclass(frozen=True)
class TeamOverview:
    """Agreement excludes adjudications, because experts make them after seeing the other labels."""

    reviewers: Sequence[ReviewerProgress]
    pairs: Sequence[PairwiseAgreement]
    shared_item_count: int  # labelled by two or more reviewers
    alpha: float | None
    disputed_count: int

    @property
    def agreement_message(self) -> Message:
        if self.alpha is None or self.shared_item_count < MIN_SHARED_ITEMS:
            return Message("Too few posts have labels from two reviewers to tell.")
        if self.alpha >= RELIABLE_ALPHA:
            return Message("The reviewers agree well.")
        if self.alpha >= TENTATIVE_ALPHA:
            return Message("The reviewers agree fairly well.")
        return Message("The reviewers often disagree. A clearer labelling guide may help.")


def _get_labels_by_reviewer(active_decisions: Sequence[Decision]) -> Mapping[str, str]:
    """Return each reviewer's label, omitting reviewers who gave different labels in two copies."""
    votes = {
        (decision.reviewer, decision.label)
        for decision in active_decisions
        if decision.reviewer and decision.label and not decision.is_adjudication
    }
    vote_counts = Counter(reviewer for reviewer, _ in votes)
    return {reviewer: label for reviewer, label in sorted(votes) if vote_counts[reviewer] == 1}


def compute_team_overview(
    project: Project, progress: ProgressCallback = ignore_progress
) -> TeamOverview:
    ids = np.array(project.read(decisions.read_reviewed_item_ids), dtype=np.int64)
    answered_ids: dict[str, set[int]] = defaultdict(set)
    shared_votes = []
    for batch_ids in iter_batches(ids, 5000, progress):
        histories = project.read(decisions.read_histories, batch_ids)
        for item_id, history in histories.items():
            active_decisions = get_active_decisions(history)
            for decision in get_votes(active_decisions):
                if decision.reviewer:
                    answered_ids[decision.reviewer].add(item_id)
            if len(votes := _get_labels_by_reviewer(active_decisions)) > 1:
                shared_votes.append(votes)
    names_by_key = {get_reviewer_key(name): name for name in project.config.experts}
    experts, names_by_key = list(names_by_key), names_by_key | project.read(read_reviewer_names)
    assigned_ids: dict[str, set[int | None]] = defaultdict(set)
    for assignment in project.read(read_records, ASSIGNMENT):
        assigned_ids[names_by_key[assignment.subject]].add(assignment.item_id)
    reviewers = [
        ReviewerProgress(
            name,
            is_expert(project, name),
            len(answered_ids[name]),
            len(assigned_ids[name]),
            len(answered_ids[name].intersection(assigned_ids[name])),
        )
        for name in sorted({*answered_ids, *assigned_ids, *map(names_by_key.__getitem__, experts)})
    ]
    alpha = compute_krippendorff_alpha(list(votes.values()) for votes in shared_votes)
    disputed_count = project.count_disputed() + len(find_answer_disputes(project, project.index))
    return TeamOverview(
        reviewers,
        _compute_pairwise_agreement(shared_votes),
        len(shared_votes),
        alpha,
        disputed_count,
    )


def _compute_pairwise_agreement(
    shared_votes: Sequence[Mapping[str, str]],
) -> list[PairwiseAgreement]:
    labels_by_reviewer_pair: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for votes in shared_votes:
        for first_reviewer, second_reviewer in combinations(votes, 2):
            labels_by_reviewer_pair[first_reviewer, second_reviewer].append(
                (votes[first_reviewer], votes[second_reviewer])
            )
    return [
        PairwiseAgreement(
            *names,
            len(label_pairs),
            sum(first_label == second_label for first_label, second_label in label_pairs),
            compute_cohen_kappa(label_pairs),
        )
        for names, label_pairs in sorted(labels_by_reviewer_pair.items())
    ]
