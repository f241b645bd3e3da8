"""Fitting the risk thresholds of a new adapter."""

import numpy as np
import scipy

from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.metrics.confusion import compute_macro_f1
from ghirbal_models.scorer import predict_labels
from ghirbal_models.utils.scores import FloatArray, RiskThresholds

_CANDIDATE_THRESHOLDS = np.linspace(0.06, 0.84, 40)
_F1_TEMPERATURE = 0.002  # a macro-F1 this far below the maximum has weight 1/e
_PRIOR_COUNT = 10  # the minority-class count that moves a threshold halfway to the optimum


def shift_thresholds(thresholds: RiskThresholds, threshold: float) -> RiskThresholds:
    """Move `thresholds.predict` to `threshold`, keeping the uncertain range's width in log odds."""
    log_odds = scipy.special.logit(
        np.clip([thresholds.low, thresholds.predict, thresholds.high], 1e-6, 1 - 1e-6)
    )
    low, _, high = scipy.special.expit(
        log_odds - log_odds[1] + scipy.special.logit(threshold)
    ).tolist()
    return RiskThresholds(min(low, threshold), threshold, max(high, threshold))


def fit_thresholds(
    learner: AdapterLearner, probabilities: FloatArray, soft_labels: FloatArray, weights: FloatArray
) -> RiskThresholds:
    """Shift the thresholds towards the best macro-F1, with `weights` that represent the project.

    `soft_labels` (n, k) is the probability that each text has each label.
    """
    one_hot = np.eye(soft_labels.shape[1])
    weighted_labels = soft_labels.T * weights
    predictions_by_threshold = (
        predict_labels(probabilities, learner.task, threshold, learner.class_weights)
        for threshold in _CANDIDATE_THRESHOLDS
    )
    f1 = compute_macro_f1(
        np.array(
            [weighted_labels @ one_hot[predictions] for predictions in predictions_by_threshold]
        )
    )
    # The curve is flat and noisy near its maximum, so a weighted mean is more stable than argmax.
    best_threshold = np.average(
        _CANDIDATE_THRESHOLDS, weights=np.exp((f1 - f1.max()) / _F1_TEMPERATURE)
    )
    counts = soft_labels[weights > 0].sum(axis=0)
    minority_count = min(counts[learner.flagged_mask].sum(), counts[~learner.flagged_mask].sum())
    initial_thresholds = learner.get_thresholds(None)
    threshold = (best_threshold * minority_count + initial_thresholds.predict * _PRIOR_COUNT) / (
        minority_count + _PRIOR_COUNT
    )
    return shift_thresholds(initial_thresholds, float(threshold))
