"""Finding likely label errors, and confirming labels as an expert."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from ghirbal_core.annotation.check_sample import get_held_out_mask
from ghirbal_core.annotation.corrected_texts import get_corrected_inputs
from ghirbal_core.annotation.labelling import LabelWriter, is_expert
from ghirbal_core.annotation.training_status import TrainingStatus, read_label_training_state
from ghirbal_core.domain.rows import ExportRecord, Prediction
from ghirbal_core.exporting import exporter
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import resolve_format, write_records
from ghirbal_core.formats.writers.output_paths import validate_output_path
from ghirbal_core.inference.learner_inputs import build_learner_inputs, compute_group_keys
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.project import Project
from ghirbal_models.adaptation import label_quality
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, FloatArray, IntArray, RiskQueue
from ghirbal_resources.messages import GhirbalError

_MIN_LABELS_FOR_COLD_START = 500
# With this many labels, and flagged and unflagged ones each, the pack's members add little and
# would take most of the time.
_SELF_SUFFICIENT_LABEL_COUNT, _SELF_SUFFICIENT_CLASS_COUNT = 20_000, 2000
_MIN_LABELS_FOR_ESTIMATE = 100
# Reading stops paying where a label's probability of being wrong falls below this.
BREAK_EVEN_PROBABILITY = 0.1
# Above this suspicion, a model predicts another label.
SUSPICION_THRESHOLD = 0.5


class IssueRankingMethod(StrEnum):
    HELD_OUT = "held-out"
    QUARTERS = "quarters"


_RANKING_FUNCTIONS = {
    IssueRankingMethod.HELD_OUT: label_quality.score_labels_by_cross_validation,
    IssueRankingMethod.QUARTERS: label_quality.score_labels_by_quarters,
}


@dataclass(frozen=True, slots=True)
class LabelIssue:
    item_id: int
    label: str
    predicted_label: str | None  # out-of-sample prediction; None for unscored text
    suspicion: float  # from 0 to 1
    error_probability: float  # that the label is wrong, given the estimated error rate
    is_quarantined: bool  # excluded from training since a rollback
    is_confirmed: bool


@dataclass(frozen=True)
class LabelErrorEstimate:
    tested_count: int
    wrong_count: int
    read_count: int  # the number of leading rows that are worth reading
    wrong_read_count: int  # the expected number of wrong labels in those rows


def find_label_issues(
    project: Project,
    method: IssueRankingMethod = IssueRankingMethod.HELD_OUT,
    progress: ProgressCallback = ignore_progress,
) -> list[LabelIssue]:
    """Return all labelled items by descending suspicion: quarantined labels first, confirmed labels
    last.
    """
    index, label_names = project.index, project.task.labels
    all_labels, state = index.label.copy(), read_label_training_state(project, index)
    ids, texts = get_corrected_inputs(project, np.flatnonzero(all_labels != NO_LABEL))
    labels = all_labels[ids]
    quarantined_mask, confirmed_mask = (
        state.get_status_mask(status, all_labels)[ids]
        for status in (TrainingStatus.QUARANTINED, TrainingStatus.CONFIRMED)
    )
    suspicion_scores, error_probabilities, y_pred = _compute_suspicion_scores(
        project, texts, labels, 1.0 * ~quarantined_mask, method, progress
    )
    if quarantined_mask.any():  # rescale quarantined labels to rank above all others
        suspicion_scores = np.where(
            quarantined_mask,
            np.maximum(suspicion_scores, suspicion_scores[~quarantined_mask].max(initial=0)) / 2
            + 0.5,
            suspicion_scores,
        )
    suspicion_scores[confirmed_mask] = error_probabilities[confirmed_mask] = 0
    return [
        LabelIssue(
            int(ids[row]),
            label_names[labels[row]],
            None if y_pred[row] == NO_LABEL else label_names[y_pred[row]],
            float(suspicion_scores[row]),
            float(error_probabilities[row]),
            bool(quarantined_mask[row]),
            bool(confirmed_mask[row]),
        )
        for row in np.lexsort((confirmed_mask, ~quarantined_mask, -suspicion_scores))
    ]


def _compute_suspicion_scores(
    project: Project,
    model_inputs: Sequence[str],
    labels: IntArray,
    sample_weights: FloatArray,
    method: IssueRankingMethod,
    progress: ProgressCallback,
) -> tuple[FloatArray, FloatArray, IntArray]:
    """Return each label's suspicion and error probability, and the held-out prediction."""
    model = project.get_model()
    texts = [model.task.normalise_input(text) for text in model_inputs]
    rows = np.flatnonzero([model.is_scorable(text) for text in texts])
    suspicion_scores, error_probabilities = np.zeros((2, len(texts)))
    y_pred = np.full(len(texts), NO_LABEL)
    if len(rows):
        texts, labels, sample_weights = (
            [texts[row] for row in rows],
            labels[rows],
            sample_weights[rows],
        )
        cold_start = _should_start_cold(model, texts, labels[sample_weights > 0])
        learner = AdapterLearner(model.pack, model.task, cold_start=cold_start)
        inputs = build_learner_inputs(model, learner, texts, progress)
        dataset = label_quality.WeightedExamples(
            inputs, labels, compute_group_keys(texts), sample_weights
        )
        ranking = _RANKING_FUNCTIONS[method](learner, dataset, progress)
        suspicion_scores[rows] = ranking.suspicion
        error_probabilities[rows] = ranking.error_probabilities
        y_pred[rows] = ranking.probabilities.argmax(axis=1)
    return suspicion_scores, error_probabilities, y_pred


def _should_start_cold(model: ScoringModel, texts: Sequence[str], trusted_labels: IntArray) -> bool:
    """Return whether to test the labels without the pack's supervised members."""
    label_count = len(trusted_labels)
    flagged_count = int(np.isin(trusted_labels, model.task.flagged_indices).sum())
    if (
        label_count >= _SELF_SUFFICIENT_LABEL_COUNT
        and min(flagged_count, label_count - flagged_count) >= _SELF_SUFFICIENT_CLASS_COUNT
    ):
        return True
    # A pack that was trained on these labels would reproduce their errors.
    return label_count >= _MIN_LABELS_FOR_COLD_START and bool(
        model.pack.get_training_overlap_mask(texts).mean() > 0.5
    )


def _count_rows_worth_reading(issues: Sequence[LabelIssue]) -> int:
    """Return the length of the prefix of `issues` with the most errors above the break-even rate.

    It includes every quarantined label, because those need an answer in any case.
    """
    gains = [
        1 if issue.is_quarantined else issue.error_probability - BREAK_EVEN_PROBABILITY
        for issue in issues
    ]
    return int(np.cumsum([0, *gains]).argmax())


def estimate_label_errors(
    issues: Sequence[LabelIssue], listed_issues: Sequence[LabelIssue]
) -> LabelErrorEstimate | None:
    """Estimate the wrong labels in `issues`, and how far to read in `listed_issues`, a subsequence.

    Return None if too few labels were tested.
    """
    tested_count = sum(issue.predicted_label is not None for issue in issues)
    if tested_count < _MIN_LABELS_FOR_ESTIMATE:
        return None
    read_count = _count_rows_worth_reading(listed_issues)
    return LabelErrorEstimate(
        tested_count,
        round(sum(issue.error_probability for issue in issues)),
        read_count,
        round(sum(issue.error_probability for issue in listed_issues[:read_count])),
    )


def select_likely_errors(
    project: Project, issues: Iterable[LabelIssue], method: IssueRankingMethod
) -> list[LabelIssue]:
    """Return the ranked `issues` outside the check sample that are worth reading, or for
    `QUARTERS`, those that the published procedure refers to the expert.

    Correcting the check sample only where the model disagrees would inflate the metrics.
    """
    held_out_mask = get_held_out_mask(project, project.index)
    candidates = [issue for issue in issues if not held_out_mask[issue.item_id]]
    if method is IssueRankingMethod.QUARTERS:
        return [issue for issue in candidates if issue.suspicion >= SUSPICION_THRESHOLD]
    return candidates[: _count_rows_worth_reading(candidates)]


def get_resolution_masks(
    project: Project, ids: IntArray, original_labels: IntArray
) -> tuple[BoolArray, BoolArray]:
    """Return two masks over `ids`: labels confirmed as `original_labels`, and labels changed."""
    index = project.index
    state = read_label_training_state(project, index)
    changed_mask = index.label[ids] != original_labels
    confirmed_mask = state.get_status_mask(TrainingStatus.CONFIRMED, index.label)[ids]
    return confirmed_mask & ~changed_mask, changed_mask


def get_quarantined_ids(project: Project) -> IntArray:
    """Return the ids of the items whose labels are excluded from training until confirmed."""
    index = project.index
    return np.flatnonzero(
        read_label_training_state(project, index).get_status_mask(
            TrainingStatus.QUARANTINED, index.label
        )
    )


def confirm_labels(
    project: Project, reviewer: str, ids: Iterable[int], label: str | None = None
) -> None:
    """Confirm the labels of `ids`, or assign and confirm `label`, as the expert `reviewer`.

    Confirmed labels skip validation.
    """
    label_writer = LabelWriter(project, reviewer)
    if not is_expert(project, label_writer.reviewer):
        raise GhirbalError("Only an expert can confirm a label.")
    with project.lock:
        consensus_by_id = project.get_consensus(ids := list(map(int, ids)))
        labels_by_item_id = {
            item_id: name for item_id in ids if (name := label or consensus_by_id[item_id].label)
        }
        for name in sorted(set(labels_by_item_id.values())):
            label_writer.label_items(
                [item_id for item_id in labels_by_item_id if labels_by_item_id[item_id] == name],
                name,
                is_confirmation=True,
            )


def export_label_issues(
    project: Project,
    path: Path,
    method: IssueRankingMethod = IssueRankingMethod.HELD_OUT,
    progress: ProgressCallback = ignore_progress,
    *,
    overwrite: bool = False,
) -> list[LabelIssue]:
    resolve_format(path)  # reject an unsupported suffix before the computation
    validate_output_path(path, [project.path], overwrite=overwrite)
    issues = find_label_issues(project, method, progress)
    write_records(
        path,
        _iter_issue_records(project, issues),
        project.task,
        WriteOptions(include_suspicion=True, overwrite=overwrite),
    )
    return issues


def _iter_issue_records(project: Project, issues: Sequence[LabelIssue]) -> Iterator[ExportRecord]:
    ids = np.array([issue.item_id for issue in issues], dtype=np.int64)
    for record, issue in zip(
        exporter.iter_records(project, ids, include_predictions=False), issues, strict=True
    ):
        prediction = Prediction(issue.predicted_label, None, None, RiskQueue.UNSCORED.name.lower())
        yield replace(record, prediction=prediction, suspicion=issue.suspicion)
