"""Scoring files without a project."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from ghirbal_core.domain.rows import (
    ExportRecord,
    FileNotice,
    InputRow,
    Prediction,
    ReadOptions,
    RejectedLine,
)
from ghirbal_core.formats.readers.file_reader import read_files
from ghirbal_core.formats.values.row_adaptation import adapt_rows_to_task
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import write_records
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import NO_LABEL, RiskQueue

BATCH_SIZE = 4096
# The encoder of one batch uses the cores that the Python steps of the other leave idle.
_CONCURRENT_BATCH_COUNT = 2


SCORE_WRITE_OPTIONS = WriteOptions(include_labels=False, include_predictions=True)


def predict_texts(model: ScoringModel, model_inputs: Sequence[str]) -> list[Prediction]:
    """Return a final prediction for each of `model_inputs`, which are not yet normalised."""
    texts = list(map(model.task.normalise_input, model_inputs))
    scores = model.score_batch(texts)
    queue_names = [queue.name.lower() for queue in RiskQueue]
    columns = (scores.predicted, scores.probabilities, scores.spread, scores.queue)
    signal_rows = [None if math.isnan(row[0]) else tuple(row) for row in scores.signals.tolist()]
    results = [
        Prediction(None, None, None, queue_names[queue], signals=signals)
        if label_index == NO_LABEL
        else Prediction(
            model.task.labels[label_index],
            tuple(probabilities),
            spread,
            queue_names[queue],
            signals=signals,
        )
        for label_index, probabilities, spread, queue, signals in zip(
            *(column.tolist() for column in columns), signal_rows, strict=True
        )
    ]
    if model.questions:
        probabilities_by_column = model.get_answer_probabilities(scores)
        rows = np.column_stack(list(probabilities_by_column.values())).tolist()
        results = [
            replace(prediction, answers=dict(zip(probabilities_by_column, row, strict=True)))
            for prediction, row in zip(results, rows, strict=True)
        ]
    if model.style_model is None:
        return results
    return [
        replace(prediction, non_native_share=share)
        if prediction.predicted and np.isfinite(share)
        else prediction
        for prediction, share in zip(
            results, model.style_model.compute_non_native_shares(texts).tolist(), strict=True
        )
    ]


def iter_row_batches(
    lines: Iterable[InputRow | RejectedLine | FileNotice],
    batch_size: int,
    on_warning: Callable[[RejectedLine | FileNotice], None],
) -> Iterator[list[InputRow]]:
    """Yield lists of up to `batch_size` rows. Rejections and notices go to `on_warning`."""
    rows: list[InputRow] = []
    for line in lines:
        if isinstance(line, InputRow):
            rows.append(line)
        else:
            on_warning(line)
        if len(rows) == batch_size:
            yield rows
            rows = []
    if rows:
        yield rows


def iter_scored_records(
    rows: Sequence[InputRow], row_predictions: Sequence[Prediction]
) -> Iterator[ExportRecord]:
    for row, prediction in zip(rows, row_predictions, strict=True):
        yield ExportRecord(
            row.text, row.source_id, row.time, details=row.details, prediction=prediction
        )


def score_files(
    model: ScoringModel,
    paths: Sequence[Path],
    output_path: Path,
    options: ReadOptions,
    on_warning: Callable[[RejectedLine | FileNotice], None],
    progress: ProgressCallback = ignore_progress,
    *,
    overwrite: bool = False,
) -> int:
    """Score the rows of `paths` and write them to `output_path` in order. Return the row count."""

    def score_rows(rows: Sequence[InputRow]) -> list[ExportRecord]:
        predictions = predict_texts(model, [row.model_input for row in rows])
        return list(iter_scored_records(rows, predictions))

    def iter_output_records() -> Iterator[ExportRecord]:
        row_count, lines = 0, adapt_rows_to_task(model.task, read_files(paths, None, options))
        batches = iter_row_batches(lines, BATCH_SIZE // _CONCURRENT_BATCH_COUNT, on_warning)
        with ThreadPoolExecutor(_CONCURRENT_BATCH_COUNT) as executor:
            for records in executor.map(score_rows, batches, buffersize=_CONCURRENT_BATCH_COUNT):
                yield from records
                progress(row_count := row_count + len(records), None)

    write_options = replace(SCORE_WRITE_OPTIONS, overwrite=overwrite, questions=model.questions)
    return write_records(
        output_path, iter_output_records(), model.task, write_options, [*paths, model.pack_path]
    )
