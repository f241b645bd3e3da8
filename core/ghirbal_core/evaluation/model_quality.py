"""Quality metrics of the active version, estimated on the check sample."""

from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.check_drawing import can_sample
from ghirbal_core.annotation.check_sample import get_check_sample, get_held_out_mask
from ghirbal_core.annotation.read_labels import get_read_labels
from ghirbal_core.domain.check_draw import CheckDraw, DrawKind
from ghirbal_core.evaluation.estimator import ProjectEstimator, build_estimator
from ghirbal_core.project.project import Project
from ghirbal_core.retraining.version_history import list_versions
from ghirbal_core.store import versions
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.metrics.classification import estimate_flagged_metrics
from ghirbal_models.metrics.confusion import (
    compute_confusion_matrix,
    compute_macro_f1,
    estimate_label_metrics,
)
from ghirbal_models.metrics.intervals import ConfidenceInterval
from ghirbal_models.metrics.prevalence import MIN_SAMPLE_SIZE
from ghirbal_models.metrics.sample_design import SampleDraw, compute_inclusion_probabilities
from ghirbal_models.scorer import Scorer
from ghirbal_models.utils.scores import (
    NO_LABEL,
    BoolArray,
    FloatArray,
    IntArray,
    Scores,
    TextFeatures,
)
from ghirbal_resources.messages import Message

INSUFFICIENT_SAMPLE_MESSAGE = Message(
    "Too little of the check sample is answered to tell how good the model is."
)
MIN_CLASS_COUNT = 5  # of flagged labels, and of unflagged labels
MIN_CURVE_CLASS_COUNT = 15
MIN_CURVE_SAMPLE_SIZE = 80
_CALIBRATION_EDGES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9)


@dataclass(frozen=True)
class MetricCurve:
    x: FloatArray
    y: FloatArray


@dataclass(frozen=True)
class QualityCurves:
    roc: MetricCurve  # false positive rate, recall
    precision_recall: MetricCurve  # recall, precision
    calibration: MetricCurve  # risk, fraction flagged
    learning_curve: MetricCurve  # labels, macro-F1: each stored version on the current sample


@dataclass(frozen=True)
class ModelQuality:
    """The three metrics are those of `confusion`."""

    sample_size: int  # distinct texts
    is_reference: bool  # measured on posts that arrived labelled
    precision: ConfidenceInterval
    recall: ConfidenceInterval
    macro_f1: ConfidenceInterval
    confusion: IntArray  # (true, predicted): estimated numbers of posts
    curves: QualityCurves | None  # None if the sample is too small to draw them


@dataclass(frozen=True)
class LabelledCheckSample:
    """The held-out texts of the random sample. `weights` are the posts that each stands for."""

    features: TextFeatures
    scores: Scores
    labels: IntArray
    flagged_mask: BoolArray
    weights: FloatArray
    is_reference: bool

    @property
    def min_class_count(self) -> int:
        return int(min(self.flagged_mask.sum(), (~self.flagged_mask).sum()))

    @property
    def supports_curves(self) -> bool:
        return (
            len(self.labels) >= MIN_CURVE_SAMPLE_SIZE
            and self.min_class_count >= MIN_CURVE_CLASS_COUNT
        )


def load_labelled_check_sample(project: Project) -> LabelledCheckSample | None:
    """Return the sample of the project's own posts, or else that of its reference data, or None if
    both are too small.
    """
    if not can_sample(project):
        return None
    estimator = build_estimator(project)
    # A requested draw lacks the texts that were trained on, so it is random only if those are few.
    draws = [
        (draw, ordered_draw)
        for draw, ordered_draw in get_check_sample(project, project.index).draws
        if draw.kind != DrawKind.REQUESTED or _is_held_out(project, draw)
    ]
    for is_reference in (False, True):
        ordered_draws = [
            ordered_draw
            for draw, ordered_draw in draws
            if (draw.kind == DrawKind.REFERENCE) == is_reference
        ]
        sample = _load_sample(estimator, ordered_draws, is_reference)
        if sample and sample.min_class_count >= MIN_CLASS_COUNT:
            return sample
    return None


def _is_held_out(project: Project, draw: CheckDraw) -> bool:
    is_held_out = get_held_out_mask(project, project.index)[draw.item_ids]
    return bool(np.count_nonzero(~is_held_out) <= 0.02 * len(is_held_out))


def _load_sample(
    estimator: ProjectEstimator, draws: list[SampleDraw], is_reference: bool
) -> LabelledCheckSample | None:
    project = estimator.project
    model, index = project.get_model(), project.index
    if len(index) != len(estimator.labels):  # an import has just finished
        return None
    read_labels = get_read_labels(project, index)
    probabilities = compute_inclusion_probabilities(draws, read_labels.is_answered)[0]
    ids = np.flatnonzero(
        (probabilities > 0) & (read_labels.labels != NO_LABEL) & get_held_out_mask(project, index)
    )
    _, rows, text_indices = np.unique(
        estimator.population.group_keys[ids], return_index=True, return_inverse=True
    )
    items = project.get_items(ids[rows])
    if len(items) != len(rows) or len(rows) < MIN_SAMPLE_SIZE:
        return None
    features = model.compute_final_features(
        [model.task.normalise_input(item.model_input) for item in items]
    )
    held_out_rows = np.flatnonzero(
        (model.scorer.score_features(features).predicted != NO_LABEL)
        & ~model.pack.get_training_overlap_mask(features.texts)
    )
    if len(held_out_rows) < MIN_SAMPLE_SIZE:
        return None
    features = features.select_rows(held_out_rows)
    labels = read_labels.labels[ids[rows[held_out_rows]]]
    weights = np.bincount(text_indices, 1 / probabilities[ids])[held_out_rows].astype(np.float64)
    return LabelledCheckSample(
        features,
        model.scorer.score_features(features),
        labels,
        np.isin(labels, model.task.flagged_indices),
        weights if is_reference else _calibrate_weights(estimator, labels, weights),
        is_reference,
    )


def _calibrate_weights(
    estimator: ProjectEstimator, labels: IntArray, weights: FloatArray
) -> FloatArray:
    """Scale `weights` so that each flagged label's sum is the estimator's total, if it has one."""
    task, estimates = estimator.project.task, estimator.estimate_labels()
    if (flagged_total := estimates.overall.total) is None:
        return weights
    weights = weights.copy()
    totals = [
        (labels == task.get_label_index(label), estimate.total.value)
        for label, estimate in estimates.by_label.items()
        if estimate.total
    ]
    unflagged_mask = ~np.isin(labels, task.flagged_indices)
    for mask, total in [
        *totals,
        (unflagged_mask, estimates.overall.post_count - flagged_total.value),
    ]:
        if mask.any():
            weights[mask] *= max(total, 1) / weights[mask].sum()
    return weights


def compute_model_quality(project: Project) -> ModelQuality | None:
    if (sample := load_labelled_check_sample(project)) is None:
        return None
    task, labels, y_pred = project.task, sample.labels, sample.scores.predicted
    flagged_metrics = estimate_flagged_metrics(task, labels, y_pred, sample.weights)
    confusion = compute_confusion_matrix(labels, y_pred, len(task.labels), sample.weights)
    return ModelQuality(
        len(labels),
        sample.is_reference,
        flagged_metrics.precision,
        flagged_metrics.recall,
        estimate_label_metrics(labels, y_pred, sample.weights)[1],
        confusion.round().astype(np.int64),
        _compute_curves(project, sample) if sample.supports_curves else None,
    )


def _compute_curves(project: Project, sample: LabelledCheckSample) -> QualityCurves:
    from sklearn.metrics import precision_recall_curve, roc_curve

    y_true, risk, weights = sample.flagged_mask, sample.scores.risk, sample.weights
    false_positive_rate, true_positive_rate, _ = roc_curve(y_true, risk, sample_weight=weights)
    precision, recall, _ = precision_recall_curve(y_true, risk, sample_weight=weights)
    return QualityCurves(
        MetricCurve(false_positive_rate, true_positive_rate),
        MetricCurve(recall[::-1], precision[::-1]),
        _compute_calibration_curve(sample),
        _compute_learning_curve(project, sample),
    )


def _compute_calibration_curve(sample: LabelledCheckSample) -> MetricCurve:
    risk, weights = sample.scores.risk, sample.weights
    bins = np.unique(np.digitize(risk, _CALIBRATION_EDGES), return_inverse=True)[1]
    bin_weights = np.bincount(bins, weights)
    return MetricCurve(
        *(
            np.bincount(bins, weights * values) / bin_weights
            for values in (risk, sample.flagged_mask)
        )
    )


def _compute_learning_curve(project: Project, sample: LabelledCheckSample) -> MetricCurve:
    model, points = project.get_model(), []
    for summary in reversed(
        [summary for summary in list_versions(project) if summary.can_activate]
    ):
        weights = project.read(versions.read_weights, summary.number)
        if weights or model.task.hints or model.pack.find_ensemble_head(model.task):
            scorer = Scorer(
                model.pack, model.task, Adapter.from_bytes(weights) if weights else None
            )
            y_pred = scorer.score_features(sample.features).predicted
            counts = compute_confusion_matrix(
                sample.labels, y_pred, len(model.task.labels), sample.weights
            )
            points.append((summary.label_count, float(compute_macro_f1(counts))))
    return MetricCurve(*np.array(points).reshape(-1, 2).T)
