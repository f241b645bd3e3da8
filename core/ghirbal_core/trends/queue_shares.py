"""Shares of the model's queues by period. They count distinct texts, and are not prevalence."""

from collections.abc import Mapping

import numpy as np

from ghirbal_core.annotation.answers import read_answers
from ghirbal_core.domain.decisions import TARGETS_QUESTION
from ghirbal_core.trends.findings import QueueShares
from ghirbal_core.trends.shares import ShareSeries
from ghirbal_core.trends.snapshot import TrendSnapshot
from ghirbal_core.trends.targets import match_target_groups
from ghirbal_core.trends.term_sample import TermSample
from ghirbal_models.utils.scores import BoolArray, IntArray, RiskQueue


def compute_shares(
    snapshot: TrendSnapshot, is_selected: BoolArray, is_verified: BoolArray
) -> QueueShares:
    """Return the shares of the `is_selected` rows.

    A flagged label counts as decided only where `is_verified`.
    """
    period_indices, counted_rows = snapshot.timeline.period_indices, snapshot.counted_rows
    is_model_counted = ~snapshot.is_reference & (snapshot.queue != RiskQueue.UNSCORED)
    rows = counted_rows[is_selected[counted_rows]]
    is_labelled, queue = snapshot.is_labelled[rows], snapshot.queue[rows]

    def build_series(
        rows: IntArray, is_decided: BoolArray, total_rows: IntArray = counted_rows
    ) -> ShareSeries:
        return ShareSeries.from_items(
            snapshot.ids[rows],
            period_indices[rows],
            is_decided[rows],
            snapshot.is_hidden[rows],
            np.bincount(period_indices[total_rows], minlength=len(snapshot.timeline.periods)),
        )

    flagged_rows = rows[snapshot.is_confirmed[rows] | (~is_labelled & (queue == RiskQueue.FLAGGED))]
    return QueueShares(
        build_series(flagged_rows, snapshot.is_confirmed & is_verified),
        build_series(rows[queue == RiskQueue.UNCERTAIN], snapshot.is_labelled),
        build_series(
            rows[(queue == RiskQueue.FLAGGED) & is_model_counted[rows]],
            snapshot.is_labelled,
            counted_rows[is_model_counted[counted_rows]],
        ),
    )


def compute_shares_by_target(candidates: TermSample) -> Mapping[str, QueueShares]:
    """A target that a reviewer annotated is confirmed.

    Without an annotation, it is predicted by the model or inferred from the words.
    """
    project, snapshot = candidates.project, candidates.snapshot
    if (question := project.codebook.find_question(TARGETS_QUESTION)) is None:
        return {}
    answers, inferred_masks = read_answers(project, question), match_target_groups(candidates.terms)
    is_unannotated = ~answers.answered_mask[snapshot.ids]
    shares_by_target = {}
    for option in question.unmerged_options:
        is_annotated = answers.option_masks[target := option.id][snapshot.ids]
        column = project.codebook.get_probability_column(question, option)
        is_predicted = project.index.get_probabilities(column)[snapshot.ids[candidates.rows]] >= 0.5
        is_inferred = np.zeros_like(is_annotated)
        is_inferred[candidates.rows] = is_predicted | inferred_masks.get(target, False)
        if (is_selected := is_annotated | (is_inferred & is_unannotated)).any():
            shares_by_target[target] = compute_shares(snapshot, is_selected, is_annotated)
    return shares_by_target
