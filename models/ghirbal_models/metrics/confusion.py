"""Confusion matrices, and the metrics that derive from them."""

from dataclasses import dataclass

import numpy as np

from ghirbal_models.metrics.intervals import RESAMPLE_COUNT, ConfidenceInterval
from ghirbal_models.utils.scores import FloatArray, IntArray


@dataclass(frozen=True)
class LabelMetrics:
    row_count: int
    precision: ConfidenceInterval
    recall: ConfidenceInterval
    f1: ConfidenceInterval


def compute_confusion_matrix(
    labels: IntArray, predictions: IntArray, class_count: int, weights: FloatArray | None = None
) -> FloatArray:
    """Return the weighted confusion matrix, indexed by (true label, predicted label)."""
    cells = np.bincount(labels * class_count + predictions, weights, minlength=class_count**2)
    return cells.reshape(class_count, class_count).astype(np.float64)


def compute_macro_f1(confusion_matrix: FloatArray) -> FloatArray:
    """Return the macro-F1 of (..., k, k) counts, over the labels that are true or predicted."""
    marginal_sums = confusion_matrix.sum(axis=-1) + confusion_matrix.sum(axis=-2)
    f1 = 2 * np.diagonal(confusion_matrix, axis1=-2, axis2=-1) / np.maximum(marginal_sums, 1e-9)
    return np.asarray(f1.sum(axis=-1) / np.maximum((marginal_sums > 0).sum(axis=-1), 1))


def estimate_label_metrics(
    labels: IntArray, predictions: IntArray, weights: FloatArray | None = None
) -> tuple[dict[int, LabelMetrics], ConfidenceInterval]:
    """Return the metrics of each label index in `labels` or `predictions`, and the macro-F1.

    The intervals come from a Bayesian bootstrap. `weights` are sampling weights (default: 1).
    """
    label_indices, dense_indices = np.unique([labels, predictions], return_inverse=True)
    y_true, y_pred = dense_indices.reshape(2, -1)
    matrix, draws = _resample_confusion_matrix(
        y_true, y_pred, len(label_indices), np.ones(len(labels)) if weights is None else weights
    )
    rates, resampled_rates = _compute_rates(matrix), _compute_rates(draws)
    metrics_by_label = {
        int(label_index): LabelMetrics(
            int(np.count_nonzero(y_true == column)),
            *map(
                ConfidenceInterval.from_draws,
                rates[:, column],
                resampled_rates[:, :, column],
                strict=True,
            ),
        )
        for column, label_index in enumerate(label_indices)
    }
    return metrics_by_label, ConfidenceInterval.from_draws(
        float(compute_macro_f1(matrix)), compute_macro_f1(draws)
    )


def _resample_confusion_matrix(
    y_true: IntArray, y_pred: IntArray, class_count: int, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the weighted confusion matrix and `RESAMPLE_COUNT` draws of it."""
    matrix, squared_weight_sums = (
        compute_confusion_matrix(y_true, y_pred, class_count, weights**power) for power in (1, 2)
    )
    # One pseudo-row per predicted label prevents a zero-width interval when there are no errors.
    prediction_counts = np.maximum(np.bincount(y_pred, minlength=class_count), 1)
    mean_weights = np.maximum(matrix.sum(axis=0) / prediction_counts, weights.min())
    mean = matrix + mean_weights / class_count
    variance = squared_weight_sums + mean_weights**2 / class_count
    shape = (RESAMPLE_COUNT, class_count, class_count)
    return matrix, np.random.default_rng(0).gamma(mean**2 / variance, variance / mean, shape)


def _compute_rates(matrix: FloatArray) -> FloatArray:
    """Return the precision, recall and F1 of each label: (3, ..., k) from (..., k, k) counts."""
    predicted_totals, true_totals = matrix.sum(axis=-2), matrix.sum(axis=-1)
    denominators = [predicted_totals, true_totals, (predicted_totals + true_totals) / 2]
    return np.asarray(np.diagonal(matrix, axis1=-2, axis2=-1) / np.maximum(denominators, 1e-9))
