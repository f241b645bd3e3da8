"""Precision, recall, F1, AUC and AP, each with a 95% interval."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ghirbal_models.metrics.confusion import (
    LabelMetrics,
    compute_confusion_matrix,
    estimate_label_metrics,
)
from ghirbal_models.metrics.intervals import RESAMPLE_COUNT, ConfidenceInterval
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class ClassificationMetrics:
    """Except for `macro_f1` and `by_label`, the metrics are binary: flagged labels against the
    others.
    """

    macro_f1: ConfidenceInterval
    precision: ConfidenceInterval
    recall: ConfidenceInterval
    f1: ConfidenceInterval
    roc_auc: ConfidenceInterval
    average_precision: ConfidenceInterval
    by_label: Mapping[str, LabelMetrics]  # those that occur in `y_true` or `y_pred`
    confusion: IntArray  # (true, predicted) counts


def compute_metrics(
    task: Task, y_true: IntArray, y_pred: IntArray, risk: FloatArray
) -> ClassificationMetrics:
    """`y_true` must contain both a flagged and an unflagged label."""
    metrics_by_label, macro_f1 = estimate_label_metrics(y_true, y_pred)
    binary_metrics = estimate_flagged_metrics(task, y_true, y_pred)
    return ClassificationMetrics(
        macro_f1,
        binary_metrics.precision,
        binary_metrics.recall,
        binary_metrics.f1,
        *_compute_ranking_metrics(np.isin(y_true, task.flagged_indices), risk),
        {task.labels[label_index]: metrics for label_index, metrics in metrics_by_label.items()},
        compute_confusion_matrix(y_true, y_pred, len(task.labels)).astype(np.int64),
    )


def estimate_flagged_metrics(
    task: Task, y_true: IntArray, y_pred: IntArray, weights: FloatArray | None = None
) -> LabelMetrics:
    """Return the metrics of all flagged labels as one class, which must occur in `y_true`."""
    is_flagged, is_predicted_flagged = np.isin([y_true, y_pred], task.flagged_indices).astype(int)
    return estimate_label_metrics(is_flagged, is_predicted_flagged, weights)[0][1]


def _compute_ranking_metrics(
    is_flagged: BoolArray, risk: FloatArray
) -> tuple[ConfidenceInterval, ConfidenceInterval]:
    """Return ROC AUC and average precision. `risk` is sorted once for all resamples."""
    unique_risks, ranks = np.unique(-risk, return_inverse=True)
    ranks_by_class = ranks[is_flagged], ranks[~is_flagged]

    def compute_areas(*sampled_ranks: IntArray) -> tuple[float, float]:
        positives, negatives = (
            np.bincount(class_ranks, minlength=len(unique_risks)) for class_ranks in sampled_ranks
        )
        true_positives, false_positives = positives.cumsum(), negatives.cumsum()
        auc = (
            negatives @ (true_positives - positives / 2) / true_positives[-1] / false_positives[-1]
        )
        return auc, positives @ (
            true_positives / np.maximum(true_positives + false_positives, 1)
        ) / true_positives[-1]

    def resample_ranks(class_ranks: IntArray) -> IntArray:
        # An extra row at a random rank prevents a zero-width interval for a perfect ranking.
        return rng.choice(np.append(class_ranks, rng.choice(ranks)), len(class_ranks))

    rng = np.random.default_rng(0)
    resampled_areas = np.array(
        [compute_areas(*map(resample_ranks, ranks_by_class)) for _ in range(RESAMPLE_COUNT)]
    )
    auc, average_precision = map(
        ConfidenceInterval.from_draws,
        compute_areas(*ranks_by_class),
        resampled_areas.T,
        strict=True,
    )
    return auc, average_precision
