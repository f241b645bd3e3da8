"""One active learning iteration: fit an adapter and validate it."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ghirbal_models.active_learning.selection import create_empty_indices
from ghirbal_models.active_learning.strategies import CandidatePool
from ghirbal_models.adaptation.adapter_regression import AdapterRegression, RegressionTrial
from ghirbal_models.adaptation.cross_validation import (
    get_candidate_priors,
    predict_held_out,
    select_prior,
    select_validation_folds,
)
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.adaptation.new_words import contains_any_word, find_new_words
from ghirbal_models.adaptation.term_propagation import (
    MIN_POOL_SIZE,
    TermPropagation,
    fit_term_propagation,
)
from ghirbal_models.adaptation.thresholds import fit_thresholds
from ghirbal_models.adaptation.validation_gate import (
    LossComparison,
    compute_log_losses,
    estimate_label_error_rate,
    get_label_probabilities,
    recalibrate_flagged_odds,
)
from ghirbal_models.features.style_classifier import fit_style_classifier
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.heads.held_out_scores import HeldOutScores
from ghirbal_models.templates.catalogue import is_author_profiling_task
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray, RiskThresholds

VERIFIED_BATCH_ID = 0
_MIN_EXAMPLES_FOR_NOISE_CHECK = (
    10  # per label, before a cold-start model may report human labels as suspect
)
_MIN_VERIFIED_COUNT = 100
_PSEUDO_LABEL_WEIGHT = 0.3


@dataclass(frozen=True)
class LabelledExamples:
    """Human labels; near-duplicates never repeat the same label."""

    texts: PreparedTexts
    labels: IntArray
    group_keys: IntArray
    # VERIFIED_BATCH_ID if already trained on or confirmed by an expert; else the source's id
    batch_ids: IntArray
    relabelled_rows: IntArray = field(
        default_factory=create_empty_indices
    )  # trained with another label


class ValidationOutcome(StrEnum):
    """The values are stored in project files."""

    BETTER = "better"
    NO_WORSE = "no worse"
    WORSE = "worse"
    WRONG_LABELS = "wrong labels"


@dataclass(frozen=True)
class FitResult:
    """`adapter` is None if validation rejected it."""

    outcome: ValidationOutcome
    adapter: Adapter | None = None
    validation_count: int = 0  # the number of labels that the adapters were compared on
    suspect_rows: IntArray = field(
        default_factory=create_empty_indices
    )  # quarantined until confirmed
    pseudo_rows: IntArray = field(
        default_factory=create_empty_indices
    )  # pool rows, if they were used
    pseudo_labels: IntArray = field(default_factory=create_empty_indices)


def run_training_iteration(
    learner: AdapterLearner,
    current_adapter: Adapter | None,
    examples: LabelledExamples,
    pool: CandidatePool,
    pseudo_label_rows: IntArray,
) -> FitResult:
    """Fit and validate an adapter. `current_adapter` labels the `pseudo_label_rows` of `pool`."""
    return _TrainingIteration(learner, current_adapter, examples).fit_and_validate(
        pool, pseudo_label_rows
    )


class _TrainingIteration:
    def __init__(
        self, learner: AdapterLearner, current_adapter: Adapter | None, examples: LabelledExamples
    ) -> None:
        self.learner, self.current_adapter, self.examples = learner, current_adapter, examples
        self.texts, self.labels = examples.texts, examples.labels
        self.is_unverified = examples.batch_ids != VERIFIED_BATCH_ID
        self.probabilities_before = learner.predict_probabilities(current_adapter, self.texts)
        self.new_words = find_new_words(learner, self.texts, self.labels)
        self.can_be_suspect = self.is_unverified & ~contains_any_word(
            self.texts.features.texts, self.new_words
        )
        self.folds = select_validation_folds(examples.group_keys)
        self.held_out_mask: BoolArray = np.logical_or.reduce(self.folds)
        self.evaluation_mask = self.held_out_mask & ~self.texts.in_pack_training

    def fit_and_validate(self, pool: CandidatePool, pseudo_label_rows: IntArray) -> FitResult:
        regression = AdapterRegression(self.learner, self.texts, self.labels, self.new_words)
        if len(rows := self.examples.relabelled_rows):
            # The current adapter is biased towards the old labels of the relabelled rows.
            verified_trial = RegressionTrial(
                get_candidate_priors(self.learner)[0], 1.0 * ~self.is_unverified
            )
            self.probabilities_before[rows] = softmax(
                regression.fit_logits([verified_trial])[0, rows]
            )
        if len(suspect_rows := self._find_mislabelled_rows()):
            return FitResult(ValidationOutcome.WRONG_LABELS, suspect_rows=suspect_rows)
        prior, probabilities_after = select_prior(
            self.learner, regression, self.labels, self.folds, self.evaluation_mask
        )
        trial = RegressionTrial(prior, np.ones(len(self.labels)))
        result = self._validate_fit(regression, trial, probabilities_after)
        if result.outcome == ValidationOutcome.WORSE:
            return result
        propagation = self._fit_propagation(regression, trial, pool)
        if len(pseudo_label_rows):
            pseudo_texts = pool.texts.select_rows(pseudo_label_rows)
            pseudo_labels = self.learner.predict_probabilities(
                self.current_adapter, pseudo_texts
            ).argmax(axis=1)
            if self_training_fit := self._try_self_training(
                trial, probabilities_after, pseudo_texts, pseudo_labels
            ):
                regression, trial = self_training_fit
                result = replace(result, pseudo_rows=pseudo_label_rows, pseudo_labels=pseudo_labels)
        adapter = regression.fit_adapter(trial)
        if propagation:
            adapter = propagation.correct_adapter(adapter)
            probabilities_after = propagation.correct_held_out(probabilities_after)
        thresholds = self._fit_adapter_thresholds(adapter, probabilities_after, pool)
        fitted_probabilities = self.learner.predict_probabilities(adapter, self.texts)
        held_out_scores = HeldOutScores.from_folds(
            self.examples.group_keys, self.labels, probabilities_after, fitted_probabilities
        )
        task, style_classifier = self.learner.task, None
        if is_author_profiling_task(task):
            texts = self.texts.features.texts
            style_classifier = fit_style_classifier(
                task.language, texts, self.learner.flagged_mask[self.labels]
            )
        return replace(
            result,
            adapter=replace(
                adapter,
                thresholds=thresholds,
                style_classifier=style_classifier,
                held_out_scores=held_out_scores,
            ),
        )

    def _fit_propagation(
        self, regression: AdapterRegression, trial: RegressionTrial, pool: CandidatePool
    ) -> TermPropagation | None:
        pool_rows = np.flatnonzero(pool.weights)
        if len(pool_rows) < MIN_POOL_SIZE or not self.held_out_mask.all():
            return None
        pool_texts = pool.texts.select_rows(pool_rows)
        return fit_term_propagation(
            self.learner, regression, trial, self.texts, self.labels, self.folds, pool_texts
        )

    def _compare_losses(
        self, first: FloatArray, second: FloatArray, rows: BoolArray
    ) -> LossComparison:
        return LossComparison.from_losses(
            *(
                compute_log_losses(probabilities[rows], self.labels[rows])
                for probabilities in (first, second)
            )
        )

    def _find_mislabelled_rows(self) -> IntArray:
        """Return the rows with improbable labels, in batches with a significant label
        error rate.
        """
        flagged_mask = self.learner.flagged_mask
        verified_counts = np.bincount(self.labels[~self.is_unverified], minlength=len(flagged_mask))
        is_class_trained = (verified_counts >= _MIN_EXAMPLES_FOR_NOISE_CHECK) & bool(
            self.current_adapter
        ) | bool(self.learner.head)
        checked_mask = (
            self.can_be_suspect & is_class_trained[self.labels] & (is_class_trained.sum() > 1)
        )
        error_rates = np.zeros(len(self.labels))
        for batch_id in np.unique(self.examples.batch_ids[checked_mask]):
            batch_mask = checked_mask & (self.examples.batch_ids == batch_id)
            error_rates[batch_mask] = estimate_label_error_rate(
                self.probabilities_before[batch_mask], self.labels[batch_mask], flagged_mask
            )
        is_improbable = get_label_probabilities(
            self.probabilities_before, self.labels
        ) <= np.maximum(error_rates, 0.5)
        return np.flatnonzero((error_rates > 0) & is_improbable)

    def _validate_fit(
        self, regression: AdapterRegression, trial: RegressionTrial, probabilities_after: FloatArray
    ) -> FitResult:
        probabilities_before, is_verified = self.probabilities_before.copy(), ~self.is_unverified
        if self.current_adapter and is_verified.any():
            # The current adapter was fitted to these labels, so use out-of-fold predictions.
            refit_trial = RegressionTrial(trial.prior, trial.weights * is_verified)
            probabilities_before[is_verified] = predict_held_out(
                regression, [refit_trial], self.folds
            )[0, is_verified]
        overall_comparison = self._compare_losses(
            probabilities_before, probabilities_after, self.evaluation_mask
        )
        failed_comparisons = [overall_comparison] if overall_comparison.is_worse() else []
        # A large mislabelled batch can validate itself, so test the verified labels separately.
        if is_verified.sum() >= max(_MIN_VERIFIED_COUNT, self.is_unverified.sum() / 2):
            # Oversampled flagged texts shift the class prior, which must not count as a regression.
            rows, flagged_mask = self.evaluation_mask & is_verified, self.learner.flagged_mask
            labels = self.labels[rows]
            recalibrated_pair = (
                recalibrate_flagged_odds(probabilities[rows], labels, flagged_mask)
                for probabilities in (probabilities_before, probabilities_after)
            )
            verified_comparison = LossComparison.from_losses(
                *(
                    compute_log_losses(recalibrated_probabilities, labels)
                    for recalibrated_probabilities in recalibrated_pair
                )
            )
            failed_comparisons += [verified_comparison] if verified_comparison.is_worse() else []
        suspect_rows = np.flatnonzero(
            self.can_be_suspect
            & (get_label_probabilities(self.probabilities_before, self.labels) < 0.5)
        )
        if failed_comparisons and len(suspect_rows):
            return FitResult(
                ValidationOutcome.WORSE, None, failed_comparisons[0].label_count, suspect_rows
            )
        outcome = (
            ValidationOutcome.BETTER
            if overall_comparison.is_better()
            else ValidationOutcome.NO_WORSE
        )
        return FitResult(outcome, validation_count=overall_comparison.label_count)

    def _try_self_training(
        self,
        trial: RegressionTrial,
        baseline_probabilities: FloatArray,
        pseudo_texts: PreparedTexts,
        pseudo_labels: IntArray,
    ) -> tuple[AdapterRegression, RegressionTrial] | None:
        """Return the regression and trial with `pseudo_labels` if the loss improves, else None."""
        labels = np.concatenate([self.labels, pseudo_labels])
        regression = AdapterRegression(
            self.learner, self.texts + pseudo_texts, labels, self.new_words
        )
        weights = np.concatenate([trial.weights, np.full(len(pseudo_labels), _PSEUDO_LABEL_WEIGHT)])
        extended_trial = RegressionTrial(trial.prior, weights)
        folds = [np.pad(fold, (0, len(pseudo_labels))) for fold in self.folds]
        probabilities = predict_held_out(regression, [extended_trial], folds)[0, : len(self.labels)]
        # Pseudo-labels leak the current adapter's training labels, so test on unverified rows only.
        is_improvement = self._compare_losses(
            baseline_probabilities, probabilities, self.evaluation_mask & self.is_unverified
        ).is_better()
        return (regression, extended_trial) if is_improvement else None

    def _fit_adapter_thresholds(
        self, adapter: Adapter, held_out_probabilities: FloatArray, pool: CandidatePool
    ) -> RiskThresholds:
        """Fit on both the held-out labels and `pool`, because labelled texts are a
        biased sample.
        """
        labelled_probabilities = held_out_probabilities[self.evaluation_mask]
        one_hot_labels = np.eye(labelled_probabilities.shape[1])[self.labels[self.evaluation_mask]]
        sample_rows = np.flatnonzero(pool.weights * ~pool.texts.in_pack_training)
        pool_probabilities = self.learner.predict_probabilities(
            adapter, pool.texts.select_rows(sample_rows)
        )
        weights = (
            np.full(len(labelled_probabilities), 1 / self.held_out_mask.mean()),
            pool.weights[sample_rows],
        )
        return fit_thresholds(
            self.learner,
            np.vstack([labelled_probabilities, pool_probabilities]),
            np.vstack([(labelled_probabilities + one_hot_labels) / 2, pool_probabilities]),
            np.concatenate(weights),
        )
