"""Exporting a project's items as records, files and data set splits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ghirbal_core.annotation.answers import read_settled_answers
from ghirbal_core.annotation.team_statistics import compute_team_overview
from ghirbal_core.domain.rows import (
    ExportRecord,
)
from ghirbal_core.exporting.project_masking import build_project_masker
from ghirbal_core.formats.writers.data_card import DataCardMetadata
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import write_records
from ghirbal_core.formats.writers.splits import write_splits
from ghirbal_core.inference.file_scoring import BATCH_SIZE, predict_texts
from ghirbal_core.project.project import Project
from ghirbal_core.search.near_duplicates import cluster_items
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import IntArray


def iter_records(
    project: Project,
    ids: IntArray,
    *,
    include_predictions: bool,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[ExportRecord]:
    """Yield an export record for each item in `ids`."""
    model = project.get_model() if include_predictions else None
    for batch_ids in iter_batches(ids, BATCH_SIZE, progress):
        items, consensus_by_id = project.get_items(batch_ids), project.get_consensus(batch_ids)
        answers_by_id = read_settled_answers(project, batch_ids)
        batch_predictions = (
            predict_texts(model, [item.model_input for item in items]) if model else None
        )
        for row_index, item in enumerate(items):
            consensus = consensus_by_id[item.id]
            yield ExportRecord(
                item.text,
                item.source_id,
                item.time,
                consensus.label,
                consensus.label_source,
                consensus.reviewers if consensus.label else (),
                answers_by_id[item.id],
                consensus.details.note,
                consensus.details.corrected_text,
                item.details,
                batch_predictions[row_index] if batch_predictions else None,
            )


def export_items(
    project: Project,
    path: Path,
    ids: IntArray | None = None,
    options: WriteOptions = WriteOptions(),
    progress: ProgressCallback = ignore_progress,
) -> int:
    """Write the items in `ids` (default: all labelled items) to `path`. Return the row count."""
    selected_ids = project.index.labelled_ids if ids is None else ids
    rows = iter_records(
        project, selected_ids, include_predictions=options.include_predictions, progress=progress
    )
    return write_records(
        path, rows, project.task, _complete_options(project, options), [project.path]
    )


def export_answer_sheet(project: Project, path: Path, ids: IntArray, options: WriteOptions) -> int:
    """Write the items in `ids` with no label, note or score, to be answered blind."""
    rows = (
        ExportRecord(item.text, item.source_id, item.time, details=item.details)
        for batch_ids in iter_batches(ids, BATCH_SIZE)
        for item in project.get_items(batch_ids)
    )
    return write_records(
        path, rows, project.task, _complete_options(project, options), [project.path]
    )


def export_splits(
    project: Project,
    output_directory: Path,
    ids: IntArray | None = None,
    options: WriteOptions = WriteOptions(),
    progress: ProgressCallback = ignore_progress,
    seed: int = 0,
) -> dict[str, int]:
    """Write the labelled items in `ids` (default: all) as data set splits.

    Return each split's size.
    """
    index = project.index
    selected_ids = index.labelled_ids if ids is None else np.intersect1d(ids, index.labelled_ids)
    group_keys_by_row = cluster_items(project, selected_ids, progress).tolist()
    counts_by_source: Counter[str] = Counter()
    counts_by_import_id = Counter(index.import_id[selected_ids].tolist())
    for import_record in project.get_imports():
        counts_by_source += Counter({import_record.name: counts_by_import_id[import_record.id]})
    team_overview = compute_team_overview(project, progress)
    reviewer_count = sum(reviewer.answered_count > 0 for reviewer in team_overview.reviewers)
    facts = DataCardMetadata(
        project.path.stem,
        counts_by_source,
        reviewer_count,
        team_overview.shared_item_count,
        team_overview.alpha,
    )
    rows = iter_records(
        project, selected_ids, include_predictions=options.include_predictions, progress=progress
    )
    return write_splits(
        output_directory,
        rows,
        group_keys_by_row,
        project.task,
        _complete_options(project, options),
        facts,
        seed,
        [project.path],
    )


def _complete_options(project: Project, options: WriteOptions) -> WriteOptions:
    options = replace(options, questions=project.codebook.questions[1:])
    if options.mask_identifiers:
        return replace(options, masker=build_project_masker(project))
    return options
