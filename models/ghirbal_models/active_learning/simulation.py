"""Simulation of active learning, with a labelled data set as the oracle."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ghirbal_models.active_learning.selection import (
    QuerySelection,
    QueryStrategy,
    create_empty_indices,
)
from ghirbal_models.active_learning.strategies import (
    CandidatePool,
    sample_pool_weights,
    select_from_pool,
)
from ghirbal_models.active_learning.training_iteration import (
    VERIFIED_BATCH_ID,
    LabelledExamples,
    run_training_iteration,
)
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.utils.scores import BoolArray, IntArray

_SEED_FLAGGED_COUNT, _SEED_UNFLAGGED_COUNT = 5, 45
_MIN_ROUND_SIZE = 25


@dataclass(frozen=True)
class SimulationStep:
    labelled_rows: IntArray  # every row that the oracle has labelled so far
    adapter: Adapter | None  # the active adapter
    rolled_back: bool = False
    pseudo_label_count: int = 0

    @property
    def label_count(self) -> int:
        return len(self.labelled_rows)


def compute_round_size(label_count: int) -> int:
    """Return the number of new labels that triggers a retraining; it grows with `label_count`."""
    return _MIN_ROUND_SIZE * min(8, max(1, label_count // 200))


def simulate_active_learning(
    learner: AdapterLearner,
    texts: PreparedTexts,
    true_labels: IntArray,
    budget: int,
    strategy: QueryStrategy,
    seed: int,
) -> Iterator[SimulationStep]:
    """Yield a step per retraining, preceded by one for the pack alone if it has a head for the
    task.

    The oracle confirms any labels that a rollback quarantines, as a user would in Refine.
    """
    rng = np.random.default_rng(seed % 2**64)
    group_keys = np.array(
        [compute_group_key(text) for text in texts.features.texts], dtype=np.int64
    )
    unlabelled_rows = rng.permutation(np.unique(group_keys, return_index=True)[1])
    labelled_rows = pseudo_label_rows = create_empty_indices()
    adapter = None
    if learner.head:
        yield SimulationStep(labelled_rows, None)
    pool = CandidatePool(
        texts.select_rows(unlabelled_rows), sample_pool_weights(len(unlabelled_rows), rng)
    )
    while len(unlabelled_rows) and len(labelled_rows) < budget:
        remaining_budget = budget - len(labelled_rows)
        if learner.head or len(labelled_rows):
            count = min(remaining_budget, compute_round_size(len(labelled_rows)))
            selection = _select_round(learner, adapter, pool, strategy, count, rng)
        else:
            selection = QuerySelection(
                _select_seed_rows(learner.flagged_mask[true_labels[unlabelled_rows]])[
                    :remaining_budget
                ]
            )
        batch_ids = np.repeat(
            [VERIFIED_BATCH_ID, VERIFIED_BATCH_ID + 1],
            [len(labelled_rows), len(selection.query_rows)],
        )
        labelled_rows = np.concatenate([labelled_rows, unlabelled_rows[selection.query_rows]])
        pseudo_label_rows = np.union1d(
            pseudo_label_rows, unlabelled_rows[selection.pseudo_label_rows]
        )
        unlabelled_rows = np.delete(unlabelled_rows, selection.query_rows)
        pool = CandidatePool(
            texts.select_rows(unlabelled_rows), sample_pool_weights(len(unlabelled_rows), rng)
        )
        examples = LabelledExamples(
            texts.select_rows(labelled_rows),
            true_labels[labelled_rows],
            group_keys[labelled_rows],
            batch_ids,
        )
        result = run_training_iteration(
            learner,
            adapter,
            examples,
            pool,
            np.flatnonzero(np.isin(unlabelled_rows, pseudo_label_rows)),
        )
        pseudo_label_rows = unlabelled_rows[result.pseudo_rows]
        adapter = result.adapter or adapter
        yield SimulationStep(
            labelled_rows, adapter, result.adapter is None, len(result.pseudo_rows)
        )


def _select_seed_rows(is_flagged: BoolArray) -> IntArray:
    rows_by_class = (
        np.flatnonzero(is_flagged)[:_SEED_FLAGGED_COUNT],
        np.flatnonzero(~is_flagged)[:_SEED_UNFLAGGED_COUNT],
    )
    return np.concatenate(rows_by_class)


def _select_round(
    learner: AdapterLearner,
    adapter: Adapter | None,
    pool: CandidatePool,
    strategy: QueryStrategy,
    count: int,
    rng: np.random.Generator,
) -> QuerySelection:
    """Select `count` rows, over several batches if `strategy` queries too few rows of each."""
    selection = select_from_pool(learner, adapter, pool, strategy, count, rng)
    while len(selection.query_rows) < min(count, len(pool.texts)):
        weights = np.ones(len(pool.texts))
        weights[selection.query_rows] = 0
        remaining_count = count - len(selection.query_rows)
        next_selection = select_from_pool(
            learner, adapter, CandidatePool(pool.texts, weights), strategy, remaining_count, rng
        )
        query_rows = np.concatenate([selection.query_rows, next_selection.query_rows])
        selection = QuerySelection(
            query_rows, np.union1d(selection.pseudo_label_rows, next_selection.pseudo_label_rows)
        )
    return selection
