"""Cross-validation of adapters, and selection of the prior."""

from collections.abc import Sequence

import numpy as np

from ghirbal_models.adaptation.adapter_regression import (
    AdapterPrior,
    AdapterRegression,
    RegressionTrial,
)
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.adaptation.validation_gate import LossComparison, compute_log_losses
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

FOLD_COUNT = 5
# Each tuple runs from the strongest prior to the weakest.
_WARM_START_PRIORS = (
    AdapterPrior(1.2, 0.4, 0.15, 0.4, 1),
    AdapterPrior(3, 1, 1.5, 1, 1),
    AdapterPrior(5.5, 1.2, 1.8, 2, 1.25),
)
_COLD_START_PRIORS = (AdapterPrior(3, 2, 1.5, 2, 1.5), AdapterPrior(9, 3, 2, 2, 1))
_HINTED_START_PRIORS = (AdapterPrior(2.5, 2, 1, 1.2, 1.25), _COLD_START_PRIORS[1])
_CLASS_COUNT_PER_PRIOR = 20  # in the smaller class, to admit each further prior
_TARGET_HELD_OUT_COUNT = 1400


def get_candidate_priors(learner: AdapterLearner) -> Sequence[AdapterPrior]:
    if learner.prior:
        return _HINTED_START_PRIORS
    return _WARM_START_PRIORS if learner.head else _COLD_START_PRIORS


def get_default_prior(learner: AdapterLearner) -> AdapterPrior:
    """Return the second weakest prior, for uses that do not cross-validate."""
    return get_candidate_priors(learner)[-2]


def build_fold_masks(group_keys: IntArray, fold_count: int = FOLD_COUNT) -> list[BoolArray]:
    """Return one mask per fold.

    Near-duplicates share a fold, which is stable across retrainings.
    """
    return [group_keys % fold_count == fold for fold in range(fold_count)]


def select_validation_folds(group_keys: IntArray) -> list[BoolArray]:
    """Return the first folds that together hold `_TARGET_HELD_OUT_COUNT` rows, or all folds."""
    folds = build_fold_masks(group_keys)
    cumulative_counts = np.cumsum([np.count_nonzero(fold) for fold in folds])
    return folds[: np.searchsorted(cumulative_counts, _TARGET_HELD_OUT_COUNT) + 1]


def predict_held_out(
    regression: AdapterRegression, trials: Sequence[RegressionTrial], folds: Sequence[BoolArray]
) -> FloatArray:
    """Return (trials, n, k) out-of-fold probabilities. Rows in none of `folds` are NaN."""
    logits = regression.fit_logits(
        [
            RegressionTrial(trial.prior, trial.weights * ~fold_mask)
            for trial in trials
            for fold_mask in folds
        ]
    )
    logits_by_fold = logits.reshape(len(trials), len(folds), *logits.shape[1:])
    probabilities = np.full_like(logits_by_fold[:, 0], np.nan)
    for fold_index, fold in enumerate(folds):
        probabilities[:, fold] = softmax(logits_by_fold[:, fold_index, fold])
    return probabilities


def select_prior(
    learner: AdapterLearner,
    regression: AdapterRegression,
    labels: IntArray,
    folds: Sequence[BoolArray],
    evaluation_mask: BoolArray,
) -> tuple[AdapterPrior, FloatArray]:
    """Return the prior with the lowest loss on `evaluation_mask`, and its
    held-out probabilities.
    """
    is_flagged = learner.flagged_mask[labels[evaluation_mask]]
    # With few rows in either class, a weaker prior can win merely by shifting every score.
    class_count = int(min(is_flagged.sum(), (~is_flagged).sum()))
    priors = get_candidate_priors(learner)[: 1 + class_count // _CLASS_COUNT_PER_PRIOR]
    probabilities = predict_held_out(
        regression, [RegressionTrial(prior, np.ones(len(labels))) for prior in priors], folds
    )
    losses_by_prior = [
        compute_log_losses(prior_probabilities[evaluation_mask], labels[evaluation_mask])
        for prior_probabilities in probabilities
    ]
    best_index = 0
    for index in range(1, len(priors)):
        if LossComparison.from_losses(
            losses_by_prior[best_index], losses_by_prior[index]
        ).is_better(0 if learner.head else 1):
            best_index = index
    return priors[best_index], probabilities[best_index]
