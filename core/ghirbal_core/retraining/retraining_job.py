"""The CPU-heavy part of a retraining. It needs no open project, so a worker process can run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ghirbal_core.inference.learner_inputs import build_learner_inputs, compute_group_keys
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.retraining.question_training import AnswerSet, fit_question_heads
from ghirbal_models.active_learning.selection import QueryStrategy
from ghirbal_models.active_learning.strategies import CandidatePool, select_from_pool
from ghirbal_models.active_learning.training_iteration import (
    FitResult,
    LabelledExamples,
    ValidationOutcome,
    run_training_iteration,
)
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray, RiskQueue
from ghirbal_resources.messages import GhirbalError

_QUERY_SIZE = 200


class NoTrainingDataError(GhirbalError):
    """The current labels are insufficient to train a new version."""


@dataclass(frozen=True)
class LabelledSet:
    ids: IntArray
    texts: Sequence[str]
    labels: IntArray
    batches: IntArray  # equal among new labels from one source
    relabelled_mask: BoolArray

    def select_rows(self, rows: IntArray) -> LabelledSet:
        texts = [self.texts[row] for row in rows]
        return LabelledSet(
            self.ids[rows], texts, self.labels[rows], self.batches[rows], self.relabelled_mask[rows]
        )


@dataclass(frozen=True)
class UnlabelledPool:
    ids: IntArray
    texts: Sequence[str]
    weights: FloatArray  # sampling weights
    has_pseudo_label: BoolArray


@dataclass(frozen=True)
class RetrainingJob:
    model: ScoringModel
    strategy: QueryStrategy
    labelled_set: LabelledSet
    unlabelled_pool: UnlabelledPool
    check_texts: Sequence[str]  # the check sample's texts, whose near-duplicates are left out too
    digest: str  # of the texts and labels
    answer_sets: Mapping[str, AnswerSet] = field(default_factory=dict)  # by question id
    inherited_weights: bytes | None = None  # of an earlier project; the fit starts from them

    def train_adapter(self, progress: ProgressCallback = ignore_progress) -> RetrainingResult:
        model, labelled_set = self.model, self.labelled_set
        inherited = Adapter.from_bytes(self.inherited_weights) if self.inherited_weights else None
        learner = AdapterLearner(model.pack, model.task, inherited=inherited)
        current_adapter = model.scorer.adapter
        check_groups = compute_group_keys(
            [model.task.normalise_input(text) for text in self.check_texts]
        )
        examples, example_indices = self._build_examples(learner, check_groups, progress)
        pool, rows = self._build_pool(learner, np.concatenate([check_groups, examples.group_keys]))
        pool_ids, rng = self.unlabelled_pool.ids[rows], np.random.default_rng(model.version)
        pseudo_label_rows = np.flatnonzero(self.unlabelled_pool.has_pseudo_label[rows])
        if current_adapter or learner.head:
            proposed_rows = select_from_pool(
                learner, current_adapter, pool, self.strategy, _QUERY_SIZE, rng
            ).pseudo_label_rows
            pseudo_label_rows = np.union1d(pseudo_label_rows, proposed_rows)
        fit_result = run_training_iteration(
            learner, current_adapter, examples, pool, pseudo_label_rows
        )
        if fit_result.adapter is None:
            quarantined_ids = labelled_set.ids[np.isin(example_indices, fit_result.suspect_rows)]
            return RetrainingResult(
                fit_result.outcome,
                len(examples.labels),
                fit_result.validation_count,
                quarantined_ids=quarantined_ids.tolist(),
            )
        question_heads = fit_question_heads(
            model, self.answer_sets, inherited.question_heads if inherited else {}
        )
        pseudo_label_names = (
            model.task.labels[label_index] for label_index in fit_result.pseudo_labels
        )
        return RetrainingResult(
            fit_result.outcome,
            len(examples.labels),
            fit_result.validation_count,
            replace(fit_result.adapter, question_heads=question_heads).to_bytes(),
            pseudo_labels=dict(
                zip(pool_ids[fit_result.pseudo_rows].tolist(), pseudo_label_names, strict=True)
            ),
            query_ids=pool_ids[self._select_query_rows(learner, fit_result, pool, rng)].tolist(),
        )

    def _build_examples(
        self, learner: AdapterLearner, check_groups: IntArray, progress: ProgressCallback
    ) -> tuple[LabelledExamples, IntArray]:
        """Return one example per (group, label), and each labelled item's example index, or -1 if
        excluded.
        """
        labelled_set, task = self.labelled_set, self.model.task
        texts = [task.normalise_input(text) for text in labelled_set.texts]
        groups = compute_group_keys(texts)
        scorable_mask = np.array([self.model.is_scorable(text) for text in texts], dtype=bool)
        rows = np.flatnonzero(scorable_mask & ~np.isin(groups, check_groups))
        rows = rows[np.argsort(labelled_set.batches[rows], kind="stable")]  # validated first
        pairs = np.column_stack([groups[rows], labelled_set.labels[rows]])
        _, first_indices, inverse_indices = np.unique(
            pairs, axis=0, return_index=True, return_inverse=True
        )
        example_indices = np.full(len(texts), -1)
        example_indices[rows], rows = inverse_indices, rows[first_indices]
        if not len(rows):
            raise NoTrainingDataError(
                "None of the labelled texts is one that the model can learn from."
            )
        if (
            not (learner.base_head or learner.inherited)
            and len(np.unique(labelled_set.labels[rows])) < 2
        ):
            raise NoTrainingDataError("Learning a new task needs examples of at least two labels.")
        learner_inputs = build_learner_inputs(
            self.model, learner, [texts[row] for row in rows], progress
        )
        labels, batches = labelled_set.labels[rows], labelled_set.batches[rows]
        relabelled_rows = np.flatnonzero(labelled_set.relabelled_mask[rows])
        return LabelledExamples(
            learner_inputs, labels, groups[rows], batches, relabelled_rows
        ), example_indices

    def _build_pool(
        self, learner: AdapterLearner, excluded_groups: IntArray
    ) -> tuple[CandidatePool, IntArray]:
        """Return a pool with one text per group not in `excluded_groups`, and their rows in
        `unlabelled_pool`.
        """
        texts = [learner.task.normalise_input(text) for text in self.unlabelled_pool.texts]
        groups, rows, inverse_indices = np.unique(
            compute_group_keys(texts), return_index=True, return_inverse=True
        )
        weights = np.bincount(inverse_indices, self.unlabelled_pool.weights, minlength=len(rows))
        scorable_mask = np.array([self.model.is_scorable(texts[row]) for row in rows], dtype=bool)
        eligible_mask = scorable_mask & ~np.isin(groups, excluded_groups)
        learner_inputs = build_learner_inputs(
            self.model, learner, [texts[row] for row in rows[eligible_mask]]
        )
        return CandidatePool(learner_inputs, weights[eligible_mask]), rows[eligible_mask]

    def _select_query_rows(
        self,
        learner: AdapterLearner,
        fit_result: FitResult,
        pool: CandidatePool,
        rng: np.random.Generator,
    ) -> IntArray:
        query_rows = select_from_pool(
            learner, fit_result.adapter, pool, self.strategy, _QUERY_SIZE, rng
        ).query_rows
        if not (learner.head and self.strategy.uses_shortlist):
            return query_rows
        # If the pack supports the task, texts in the cleared queue are not worth querying.
        risk = learner.predict_risk(fit_result.adapter, pool.texts.select_rows(query_rows))
        return np.compress(
            learner.get_thresholds(fit_result.adapter).assign_queues(risk) != RiskQueue.CLEARED,
            query_rows,
        )


@dataclass(frozen=True)
class RetrainingResult:
    """`weights` is None if the version was rolled back. `pseudo_labels` is keyed by item id."""

    validation_outcome: ValidationOutcome
    label_count: int
    tested_count: int
    weights: bytes | None = None
    quarantined_ids: Sequence[int] = ()
    pseudo_labels: Mapping[int, str] = field(default_factory=dict)
    query_ids: Sequence[int] = ()
