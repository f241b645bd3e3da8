"""Estimation of how far labels bear out each of several sets of logits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ghirbal_models.utils.scores import FloatArray, IntArray

_PRIOR_WEIGHT_STD = 0.3
_BIAS_STD = 2
_MAX_STEP_COUNT = 100
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class WeightedLogits:
    """(n, k) `logits`, whose weight has a Gaussian prior truncated to `bounds`."""

    logits: FloatArray
    mean: float
    std: float
    bounds: tuple[float, float]


def fit_logit_weights(inputs: Sequence[WeightedLogits], labels: IntArray) -> list[float]:
    """Return the weights on `inputs` whose weighted sum best explains `labels`.

    A bias for each label is fitted with them, so that label frequencies alone do not change them.
    """
    logits = np.stack([entry.logits for entry in inputs], axis=2, dtype=np.float64)
    label_count = logits.shape[1]
    one_hot_labels = np.eye(label_count)[labels]
    means = np.array([*(entry.mean for entry in inputs), *np.zeros(label_count)])
    precisions = np.array([*(entry.std for entry in inputs), *[_BIAS_STD] * label_count]) ** -2.0

    lower_bounds, upper_bounds = np.array(
        [*(entry.bounds for entry in inputs), *[(-np.inf, np.inf)] * label_count]
    ).T

    def compute_loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        """Return the loss and the (n, k) probabilities."""
        weights, bias = np.split(parameters, [len(inputs)])
        log_probabilities = scipy.special.log_softmax(logits @ weights + bias, axis=1)
        penalty = precisions @ (parameters - means) ** 2 / 2
        return penalty - (log_probabilities * one_hot_labels).sum(), np.exp(log_probabilities)

    # Projected Newton steps. Importing `scipy.optimize` would add 20 MB to the worker.
    parameters = means.clip(lower_bounds, upper_bounds)
    loss, probabilities = compute_loss(parameters)
    for _ in range(_MAX_STEP_COUNT):
        gradient, hessian = _compute_derivatives(logits, probabilities, one_hot_labels)
        gradient += precisions * (parameters - means)
        hessian += np.diag(precisions)
        step = np.zeros(len(parameters))
        is_free = parameters != np.where(gradient > 0, lower_bounds, upper_bounds)
        step[is_free] = np.linalg.solve(hessian[np.ix_(is_free, is_free)], gradient[is_free])
        while np.abs(step).max() > _TOLERANCE:
            candidate = (parameters - step).clip(lower_bounds, upper_bounds)
            candidate_loss, probabilities = compute_loss(candidate)
            if candidate_loss < loss:
                break
            step /= 2
        else:
            break
        parameters, loss = candidate, candidate_loss
    return list(map(float, parameters[: len(inputs)]))


def _compute_derivatives(
    logits: FloatArray, probabilities: FloatArray, one_hot_labels: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the gradient and Hessian of the log loss: weights on (n, k, inputs) `logits` first,
    then biases.
    """
    residuals, weighted_logits = probabilities - one_hot_labels, logits * probabilities[..., None]
    gradient = np.concatenate([np.tensordot(residuals, logits), residuals.sum(axis=0)])
    cross_moments = weighted_logits.sum(axis=0)
    second_moments = np.block(
        [
            [np.tensordot(weighted_logits, logits, ((0, 1), (0, 1))), cross_moments.T],
            [cross_moments, np.diag(probabilities.sum(axis=0))],
        ]
    )
    expectations = np.hstack([weighted_logits.sum(axis=1), probabilities])
    return gradient, second_moments - expectations.T @ expectations


def fit_prior_weight(prior_logits: FloatArray, labels: IntArray) -> float:
    """Return the factor in [0, 1] on a task's (n, k) `prior_logits` from signals and keywords."""
    if not prior_logits.any():
        return 0.0
    prior = WeightedLogits(prior_logits, 1, _PRIOR_WEIGHT_STD, (0, 1))
    return fit_logit_weights([prior], labels)[0]
