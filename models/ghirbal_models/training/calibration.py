"""Selection of an ensemble head's thresholds from calibrated, held-out probabilities."""

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics import f1_score

from ghirbal_models.scorer import predict_labels
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray, RiskThresholds

UNCERTAIN_FRACTION = 0.05
_CANDIDATE_LOGITS = np.linspace(-4, 4, 161)
# Sigmoid temperature in logits; smoothing prevents the threshold from overfitting a few rows.
_DECISION_TEMPERATURE = 0.25


def _compute_macro_f1_curve(risk: FloatArray, is_flagged: BoolArray) -> FloatArray:
    """Return the soft macro-F1 at each of `_CANDIDATE_LOGITS`."""
    logits = logit(risk.astype(np.float64).clip(1e-6, 1 - 1e-6))

    def compute_soft_macro_f1(threshold: float) -> float:
        soft_predictions = expit((logits - threshold) / _DECISION_TEMPERATURE)
        class_pairs = (soft_predictions, is_flagged), (1 - soft_predictions, ~is_flagged)
        return float(
            sum(y_pred @ y_true / (y_pred.sum() + y_true.sum()) for y_pred, y_true in class_pairs)
        )

    return np.array([compute_soft_macro_f1(candidate) for candidate in _CANDIDATE_LOGITS])


def choose_thresholds(
    risk: FloatArray,
    is_flagged: BoolArray,
    auxiliary_data: tuple[FloatArray, BoolArray] | None = None,
) -> RiskThresholds:
    """Maximise macro-F1, and mark as uncertain the risks most likely to be misclassified.

    The F1 of one corpus is nearly flat over a wide range, so the F1 on `auxiliary_data` is added.
    """
    f1_scores = _compute_macro_f1_curve(risk, is_flagged) + (
        _compute_macro_f1_curve(*auxiliary_data) if auxiliary_data else 0
    )
    best_threshold = float(expit(_CANDIDATE_LOGITS[f1_scores.argmax()]))
    error_cutoff = float(
        np.quantile(np.where(risk < best_threshold, risk, 1 - risk), 1 - UNCERTAIN_FRACTION)
    )
    return RiskThresholds(
        min(error_cutoff, best_threshold), best_threshold, max(1 - error_cutoff, best_threshold)
    )


def choose_class_weights(
    probabilities: FloatArray, labels: IntArray, task: Task, threshold: float
) -> FloatArray:
    """Return (k,) weights: the power of the inverse label frequency with the best macro-F1."""
    inverse_frequencies = len(labels) / (1 + np.bincount(labels, minlength=len(task.labels)))

    def score_class_weights(class_weights: FloatArray) -> float:
        predictions = predict_labels(probabilities, task, threshold, class_weights)
        return float(f1_score(labels, predictions, average="macro"))

    return max(
        (inverse_frequencies**power for power in (0, 0.25, 0.5, 0.75)), key=score_class_weights
    )
