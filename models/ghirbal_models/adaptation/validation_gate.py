"""Statistical tests that a new adapter must pass. A difference within noise never rejects it."""

from dataclasses import dataclass

import numpy as np

from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

_MIN_BATCH_SIZE = 8
_TOLERATED_ERROR_RATE = 0.15  # typical disagreement between annotators
_MIN_REPORTED_ERROR_RATE = 0.35
_MIN_LOG_LIKELIHOOD_RATIO = 4.0  # against the tolerated error rate
# Searching for examples of a rare label multiplies its odds by about this factor.
_OVERSAMPLING_FACTOR = 10
_PROBABILITY_FLOOR = 1e-3


def get_label_probabilities(probabilities: FloatArray, labels: IntArray) -> FloatArray:
    """Return each row's entry of `probabilities` for its label in `labels`."""
    return probabilities[np.arange(len(labels)), labels]


def compute_log_losses(probabilities: FloatArray, labels: IntArray) -> FloatArray:
    """Return the log loss of each label, bounded so that one label error cannot dominate
    the sum.
    """
    return np.asarray(-np.log(get_label_probabilities(probabilities, labels) + _PROBABILITY_FLOOR))


def recalibrate_flagged_odds(
    probabilities: FloatArray, labels: IntArray, flagged_mask: BoolArray
) -> FloatArray:
    """Rescale the odds of the flagged labels to minimise the loss, so that only ranking matters."""
    odds = probabilities * np.exp(np.linspace(-3, 3, 25)[:, None, None] * flagged_mask)
    candidates = odds / odds.sum(axis=2, keepdims=True)
    return np.asarray(
        min(candidates, key=lambda candidate: compute_log_losses(candidate, labels).sum())
    )


@dataclass(frozen=True)
class LossComparison:
    """The mean losses of two models on the same held-out labels."""

    label_count: int
    loss_before: float
    loss_after: float
    standard_error: float  # of the difference between the losses

    @classmethod
    def from_losses(cls, losses_before: FloatArray, losses_after: FloatArray) -> LossComparison:
        if len(losses_before) < 2:
            return cls(len(losses_before), 0, 0, np.inf)
        standard_error = np.std(losses_after - losses_before, ddof=1) / np.sqrt(len(losses_before))
        return cls(
            len(losses_before),
            float(losses_before.mean()),
            float(losses_after.mean()),
            float(standard_error),
        )

    def is_better(self, standard_error_count: float = 2) -> bool:
        return self.loss_before - self.loss_after > max(
            standard_error_count * self.standard_error, 0.01 * self.loss_before
        )

    def is_worse(self) -> bool:
        """Require a significant and large increase, so that chance cannot make a model
        irreplaceable.
        """
        return self.loss_after - self.loss_before > max(
            2.5 * self.standard_error, 0.15 * self.loss_before
        )


def estimate_label_error_rate(
    probabilities: FloatArray, labels: IntArray, flagged_mask: BoolArray
) -> float:
    """Return the fraction of `labels` that is wrong given (n, k) `probabilities`; 0 unless
    significant.

    The estimate is by maximum likelihood, so labels with uncertain predictions have no effect.
    `flagged_mask` (k,) marks the labels that a reviewer may have oversampled.
    """
    if len(labels) < _MIN_BATCH_SIZE:
        return 0
    error_rates = np.linspace(0, 1, 21)
    log_likelihoods = []
    for odds_factor in (1, _OVERSAMPLING_FACTOR):
        odds = (probabilities + _PROBABILITY_FLOOR) * np.where(flagged_mask, odds_factor, 1)
        correct_likelihood = get_label_probabilities(odds, labels) / odds.sum(axis=1)
        error_likelihood = (1 - correct_likelihood) / (len(flagged_mask) - 1)
        log_likelihoods.append(
            np.log(
                np.outer(1 - error_rates, correct_likelihood)
                + np.outer(error_rates, error_likelihood)
            ).sum(axis=1)
        )
    error_rate = float(
        min(error_rates[log_likelihood.argmax()] for log_likelihood in log_likelihoods)
    )
    log_likelihood_ratio = min(
        log_likelihood.max() - log_likelihood[error_rates <= _TOLERATED_ERROR_RATE + 1e-9].max()
        for log_likelihood in log_likelihoods
    )
    return (
        error_rate
        if error_rate >= _MIN_REPORTED_ERROR_RATE
        and log_likelihood_ratio > _MIN_LOG_LIKELIHOOD_RATIO
        else 0
    )
