"""Estimation of how many labels are wrong, and which, from held-out probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ghirbal_models.adaptation.validation_gate import get_label_probabilities
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import FloatArray, IntArray

_PRIOR_ERROR_RATE = 0.03
# Prior standard deviations of the error rate's log odds, the log of the slope, and each bias.
_ERROR_RATE_STD, _SLOPE_STD, _BIAS_STD = 1.0, 0.4, 0.7
_MAX_ERROR_RATE = 0.45
_MAX_LOG_SLOPE = 2
_EPSILON = 1e-9


@dataclass(frozen=True)
class LabelNoiseModel:
    """The true label follows the recalibrated probabilities; with probability `error_rate` the
    given label is another one, uniformly.
    """

    error_rate: float
    slope: float
    biases: FloatArray  # (k,)

    def calibrate_probabilities(self, probabilities: FloatArray) -> FloatArray:
        """Return (n, k) probabilities of the true label."""
        return softmax(self.slope * np.log(probabilities + _EPSILON) + self.biases)


def compute_error_probabilities(
    probabilities: FloatArray, labels: IntArray, error_rate: float | FloatArray
) -> FloatArray:
    """Return the posterior probability that each of `labels` is wrong, given calibrated (n, k)
    `probabilities` and the prior probability `error_rate`.
    """
    label_probabilities = get_label_probabilities(probabilities, labels)
    error_likelihood = error_rate * (1 - label_probabilities) / (probabilities.shape[1] - 1)
    return np.asarray(
        error_likelihood / (error_likelihood + (1 - error_rate) * label_probabilities)
    )


def fit_label_noise(probabilities: FloatArray, labels: IntArray) -> LabelNoiseModel:
    """Return the maximum a posteriori model, given held-out (n, k) `probabilities`.

    A model's own mistakes become rare as its confidence grows and label errors do not, so the rate
    of disagreement with confident predictions identifies `error_rate`.
    """
    class_count = probabilities.shape[1]
    log_probabilities = np.log(probabilities.astype(np.float64) + _EPSILON)
    one_hot_labels = np.eye(class_count)[labels]
    means = np.array([logit(_PRIOR_ERROR_RATE), 0, *np.zeros(class_count)])
    precisions = np.array([_ERROR_RATE_STD, _SLOPE_STD, *[_BIAS_STD] * class_count]) ** -2.0

    def compute_loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        error_rate, slope = expit(parameters[0]), np.exp(parameters[1])
        calibrated = softmax(slope * log_probabilities + parameters[2:])
        label_probabilities = get_label_probabilities(calibrated, labels)
        floor = error_rate / (class_count - 1)
        likelihoods = floor + (1 - error_rate - floor) * label_probabilities
        logit_gradients = (calibrated - one_hot_labels) * (1 - floor / likelihoods)[:, None]
        expected_error_count = (floor * (1 - label_probabilities) / likelihoods).sum()
        gradient = [
            error_rate * len(labels) - expected_error_count,
            slope * (logit_gradients * log_probabilities).sum(),
            *logit_gradients.sum(axis=0),
        ]
        deviations = parameters - means
        return (
            precisions @ deviations**2 / 2 - np.log(likelihoods).sum(),
            gradient + precisions * deviations,
        )

    bounds = [
        (logit(_EPSILON), logit(_MAX_ERROR_RATE)),
        (-_MAX_LOG_SLOPE, _MAX_LOG_SLOPE),
        *[(None, None)] * class_count,
    ]
    parameters = minimize(compute_loss, means, jac=True, bounds=bounds).x
    return LabelNoiseModel(
        float(expit(parameters[0])), float(np.exp(parameters[1])), parameters[2:]
    )
