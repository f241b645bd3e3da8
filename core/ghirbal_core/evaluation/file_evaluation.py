"""Scores a labelled file, and evaluates the ensemble and each member on the rows not seen in
training.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ghirbal_core.domain.rows import FileNotice, InputRow, RejectedLine
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.metrics.classification import ClassificationMetrics, compute_metrics
from ghirbal_models.metrics.stance_score import compute_fnc1_score
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.scorer import compute_risk, predict_labels
from ghirbal_models.task import Task
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray
from ghirbal_resources.messages import GhirbalError

ENSEMBLE_NAME = "committee"
_BATCH_SIZE = 512


@dataclass(frozen=True)
class ExcludedRowCounts:
    """Counts of the rows excluded from the metrics, each under the first reason that applies."""

    rejected: int
    unlabelled: int
    seen_by_pack: int
    seen_by_project: int
    unscored: int
    unscored_flagged: int  # the unscored rows that have a flagged label

    def to_json(self) -> dict[str, int]:
        return {
            "rejected": self.rejected,
            "unlabelled": self.unlabelled,
            "seen_by_pack": self.seen_by_pack,
            "seen_by_project": self.seen_by_project,
            "unscored": self.unscored,
            "unscored_flagged": self.unscored_flagged,
        }


@dataclass(frozen=True)
class PredictorResult:
    risk: FloatArray
    metrics: ClassificationMetrics


@dataclass(frozen=True)
class FileEvaluation:
    task: Task
    labels: IntArray
    results: Mapping[str, PredictorResult]  # the ensemble's, then each member's
    excluded_counts: ExcludedRowCounts
    fnc1: float | None  # the ensemble's, for a stance task

    @property
    def is_flagged(self) -> BoolArray:
        return np.isin(self.labels, self.task.flagged_indices)


def evaluate_model(
    model: ScoringModel,
    records: Iterable[InputRow | RejectedLine | FileNotice],
    on_warning: Callable[[RejectedLine | FileNotice], None],
    training_keys: Set[int] = frozenset(),
    progress: ProgressCallback = ignore_progress,
) -> FileEvaluation:
    """Evaluate `model` on `records`, excluding the texts whose group key is in `training_keys`."""
    texts, labels, excluded_counts = _select_unseen_rows(model, records, on_warning, training_keys)
    _require_both_classes(model.task, labels, excluded_counts)
    predictions = _predict_with_each_member(model, texts, progress)
    results = {
        name: PredictorResult(risk, compute_metrics(model.task, labels, y_pred, risk))
        for name, (risk, y_pred) in predictions.items()
    }
    fnc1_score = compute_fnc1_score(model.task, labels, predictions[ENSEMBLE_NAME][1])
    return FileEvaluation(model.task, labels, results, excluded_counts, fnc1_score)


def _select_unseen_rows(
    model: ScoringModel,
    records: Iterable[InputRow | RejectedLine | FileNotice],
    on_warning: Callable[[RejectedLine | FileNotice], None],
    training_keys: Set[int],
) -> tuple[list[str], IntArray, ExcludedRowCounts]:
    texts, label_indices, skipped_counts = [], [], Counter[type]()
    for record in records:
        if isinstance(record, InputRow) and record.label is not None:
            texts.append(model.task.normalise_input(record.model_input))
            label_indices.append(model.task.get_label_index(record.label))
            continue
        skipped_counts[type(record)] += 1
        if not isinstance(record, InputRow):
            on_warning(record)
    if not texts:
        raise GhirbalError("No row has a label. Name the column of labels with --label-column.")
    labels = np.array(label_indices)
    is_unscored = ~np.array([model.is_scorable(text) for text in texts])
    seen_by_pack = ~is_unscored & model.pack.get_training_overlap_mask(texts)
    seen_by_project = (
        ~is_unscored
        & ~seen_by_pack
        & np.array([compute_group_key(text) in training_keys for text in texts])
    )
    is_unscored_flagged = np.isin(labels[is_unscored], model.task.flagged_indices)
    counts = (
        int(row_mask.sum())
        for row_mask in (seen_by_pack, seen_by_project, is_unscored, is_unscored_flagged)
    )
    is_unseen = ~(is_unscored | seen_by_pack | seen_by_project)
    excluded_counts = ExcludedRowCounts(
        skipped_counts[RejectedLine], skipped_counts[InputRow], *counts
    )
    return list(compress(texts, is_unseen)), labels[is_unseen], excluded_counts


def _require_both_classes(task: Task, labels: IntArray, excluded_counts: ExcludedRowCounts) -> None:
    counts = {
        "seen": excluded_counts.seen_by_pack + excluded_counts.seen_by_project,
        "unscored": excluded_counts.unscored,
    }
    if not len(labels):
        raise GhirbalError(
            "No row is left to measure. Already seen in training: {seen:,}. "
            "Text that cannot be scored: {unscored:,}. Use rows that are new to the model.",
            **counts,
        )
    is_flagged = np.isin(labels, task.flagged_indices)
    if is_flagged.all() or not is_flagged.any():
        raise GhirbalError(
            "Figures need both flagged and other rows, but the only labels here are: {labels}. "
            "Left out as already seen in training: {seen:,}; as unscored: {unscored:,}.",
            labels=", ".join(task.labels[label_index] for label_index in np.unique(labels)),
            **counts,
        )


def _predict_with_each_member(
    model: ScoringModel, texts: Sequence[str], progress: ProgressCallback
) -> dict[str, tuple[FloatArray, IntArray]]:
    """Return the risks and predicted labels of the ensemble and each member.

    Members are calibrated, so they share one threshold.
    """
    ensemble = model.pack.find_ensemble_head(model.task)
    batches_by_name: dict[str, list[tuple[FloatArray, IntArray]]] = {ENSEMBLE_NAME: []}
    for rows in iter_batches(np.arange(len(texts)), _BATCH_SIZE, progress):
        scores = model.scorer.score_features(model.compute_features([texts[row] for row in rows]))
        batches_by_name[ENSEMBLE_NAME].append((scores.risk, scores.predicted))
        if ensemble:
            for name, probabilities in scores.member_probabilities.items():
                y_pred = predict_labels(
                    probabilities, model.task, ensemble.thresholds.predict, ensemble.class_weights
                )
                batches_by_name.setdefault(name, []).append(
                    (compute_risk(probabilities, model.task), y_pred)
                )
    return {
        name: (
            np.hstack([risk for risk, _ in batches]),
            np.hstack([y_pred for _, y_pred in batches]),
        )
        for name, batches in batches_by_name.items()
    }
