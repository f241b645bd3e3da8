"""Label error detection.

Each method returns suspicion scores in [0, 1], held-out probabilities and error probabilities.
"""

from dataclasses import dataclass

import numpy as np

from ghirbal_models.adaptation.adapter_regression import (
    AdapterPrior,
    AdapterRegression,
    RegressionTrial,
)
from ghirbal_models.adaptation.cross_validation import (
    build_fold_masks,
    get_default_prior,
    predict_held_out,
    select_prior,
    select_validation_folds,
)
from ghirbal_models.adaptation.label_noise import compute_error_probabilities, fit_label_noise
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.adaptation.new_words import find_new_words
from ghirbal_models.adaptation.validation_gate import get_label_probabilities
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray

# Folds of the first and the second pass. More folds matter only while training rows are scarce.
_FOLD_COUNTS, _LARGE_SET_FOLD_COUNTS = (5, 10), (2, 3)
_LARGE_SET_SIZE = 20_000
_LABEL_NOISE_RATE = 0.1  # assumed by the second pass
_QUARTER_COUNT = 4


@dataclass(frozen=True)
class WeightedExamples:
    texts: PreparedTexts
    labels: IntArray
    group_keys: IntArray
    weights: FloatArray  # (n,) each label's weight in training


@dataclass(frozen=True)
class LabelSuspicionScores:
    suspicion: FloatArray  # (n,)
    probabilities: FloatArray  # (n, k), held out
    error_probabilities: FloatArray  # (n,) that the label is wrong; their sum estimates the count


def _estimate_errors(
    examples: WeightedExamples, probabilities: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the calibrated `probabilities`, and the probability that each label is wrong.

    A label with weight 0 is already in doubt, so the error rate of the others does not apply to it.
    """
    is_trusted = examples.weights > 0
    noise_model = fit_label_noise(probabilities[is_trusted], examples.labels[is_trusted])
    calibrated = noise_model.calibrate_probabilities(probabilities)
    error_rates = np.where(is_trusted, noise_model.error_rate, 0.5)
    return calibrated, compute_error_probabilities(calibrated, examples.labels, error_rates)


def _prepare_regression(
    learner: AdapterLearner, examples: WeightedExamples, progress: ProgressCallback
) -> tuple[AdapterRegression, AdapterPrior]:
    new_words = find_new_words(learner, examples.texts, examples.labels)
    regression = AdapterRegression(learner, examples.texts, examples.labels, new_words, progress)
    if len(examples.labels) > _LARGE_SET_SIZE:  # the labels outweigh any of the priors
        return regression, get_default_prior(learner)
    folds = select_validation_folds(examples.group_keys)
    evaluation_mask = np.logical_or.reduce(folds) & ~examples.texts.in_pack_training
    return regression, select_prior(learner, regression, examples.labels, folds, evaluation_mask)[0]


def score_labels_by_cross_validation(
    learner: AdapterLearner,
    examples: WeightedExamples,
    progress: ProgressCallback = ignore_progress,
) -> LabelSuspicionScores:
    """Return 1 minus each label's calibrated held-out probability, with suspects down-weighted.

    The first pass alone is the self-confidence of Northcutt, Jiang and Chuang (2021).
    """
    return _cross_validate_labels(*_prepare_regression(learner, examples, progress), examples)


def _cross_validate_labels(
    regression: AdapterRegression, prior: AdapterPrior, examples: WeightedExamples
) -> LabelSuspicionScores:
    is_large = len(examples.labels) > _LARGE_SET_SIZE
    first_folds, second_folds = (
        build_fold_masks(examples.group_keys, fold_count)
        for fold_count in (_LARGE_SET_FOLD_COUNTS if is_large else _FOLD_COUNTS)
    )
    (first_pass,) = predict_held_out(
        regression, [RegressionTrial(prior, examples.weights)], first_folds
    )
    trust = 1 - compute_error_probabilities(first_pass, examples.labels, _LABEL_NOISE_RATE)
    (second_pass,) = predict_held_out(
        regression, [RegressionTrial(prior, examples.weights * trust)], second_folds
    )
    probabilities, error_probabilities = _estimate_errors(examples, second_pass)
    suspicion = 1 - get_label_probabilities(probabilities, examples.labels)
    return LabelSuspicionScores(suspicion, probabilities, error_probabilities)


def score_labels_by_quarters(
    learner: AdapterLearner,
    examples: WeightedExamples,
    progress: ProgressCallback = ignore_progress,
) -> LabelSuspicionScores:
    """Apply the procedure of AbdelHamid (2023): five models predict each stratified quarter.

    They are trained on each other quarter, the opposite half, and all three other quarters.
    Suspicion exceeds 0.5 exactly where any model disagrees with the label, and increases with the
    number that do. The error probabilities are those of `score_labels_by_cross_validation`.
    """
    regression, prior = _prepare_regression(learner, examples, progress)
    quarter_indices = _assign_stratified_quarters(examples.labels, examples.group_keys)
    all_quarters = set(range(_QUARTER_COUNT))
    subsets_by_quarter = [
        [
            *({other_quarter} for other_quarter in all_quarters - {test_quarter}),
            all_quarters - {test_quarter, test_quarter ^ 1},
            all_quarters - {test_quarter},
        ]
        for test_quarter in sorted(all_quarters)
    ]
    subsets = sorted(
        {
            tuple(sorted(subset))
            for quarter_subsets in subsets_by_quarter
            for subset in quarter_subsets
        }
    )
    trials = [
        RegressionTrial(prior, examples.weights * np.isin(quarter_indices, subset))
        for subset in subsets
    ]
    trial_indices = np.array(
        [
            [subsets.index(tuple(sorted(subset))) for subset in quarter_subsets]
            for quarter_subsets in subsets_by_quarter
        ]
    )
    probabilities = softmax(regression.fit_logits(trials))[
        trial_indices[quarter_indices].T, np.arange(len(quarter_indices))
    ]
    disagreement_counts = (probabilities.argmax(axis=2) != examples.labels).sum(axis=0)
    other_label_probabilities = 1 - get_label_probabilities(probabilities[-1], examples.labels)
    return LabelSuspicionScores(
        np.where(
            disagreement_counts,
            0.5 + (disagreement_counts - 1 + other_label_probabilities) / 10,
            other_label_probabilities / 2,
        ),
        probabilities[-1],
        _cross_validate_labels(regression, prior, examples).error_probabilities,
    )


def _assign_stratified_quarters(labels: IntArray, group_keys: IntArray) -> IntArray:
    """Assign groups to quarters round-robin, in label order."""
    _, first_rows, group_indices = np.unique(group_keys, return_index=True, return_inverse=True)
    ranks = np.argsort(np.argsort(labels[first_rows], kind="stable"))
    return np.asarray(ranks[group_indices] % _QUARTER_COUNT)
