"""Writing records to a file, with selection of the output format."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ghirbal_core.domain.rows import ExportRecord
from ghirbal_core.formats.values.parsing import canonicalise_name
from ghirbal_core.formats.writers import format_writers, tool_records
from ghirbal_core.formats.writers.export_columns import (
    ExportColumn,
    WriteOptions,
    build_export_columns,
)
from ghirbal_core.formats.writers.output_paths import validate_output_path
from ghirbal_models.task import Task
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources.messages import GhirbalError

# The file suffix of each format.
FORMATS = {
    "csv": ".csv",
    "xlsx": ".xlsx",
    "jsonl": ".jsonl",
    "parquet": ".parquet",
    "label-studio": ".json",
    "doccano": ".jsonl",
    "prodigy": ".jsonl",
}
_FORMAT_BY_SUFFIX = {suffix: name for name, suffix in reversed(FORMATS.items())} | {
    ".ndjson": "jsonl"
}
_FORMAT_BY_CANONICAL_NAME = {canonicalise_name(name): name for name in FORMATS}
_DEFAULT_OPTIONS = WriteOptions()


def resolve_format(path: Path, format_name: str | None = None) -> str:
    """Return the format that `format_name` identifies or, if it is None, the suffix of `path`."""
    if path.suffix.lower().startswith(".ghirbal"):  # or the journal of a project
        raise GhirbalError("{file} is a project's name. Give the export another.", file=path.name)
    if format_name is not None:
        if canonicalise_name(format_name) not in _FORMAT_BY_CANONICAL_NAME:
            raise GhirbalError(
                "There is no format called “{name}”. The formats are: {formats}.",
                name=format_name,
                formats=", ".join(FORMATS),
            )
        return _FORMAT_BY_CANONICAL_NAME[canonicalise_name(format_name)]
    if path.suffix.lower() not in _FORMAT_BY_SUFFIX:
        raise GhirbalError(
            "Unsupported file extension in output path {file}. Expected one of: "
            "{supported_suffixes}.",
            file=path.name,
            supported_suffixes=", ".join(dict.fromkeys(FORMATS.values())),
        )
    return _FORMAT_BY_SUFFIX[path.suffix.lower()]


def write_records(
    path: Path,
    records: Iterable[ExportRecord],
    task: Task,
    options: WriteOptions = _DEFAULT_OPTIONS,
    input_paths: Iterable[Path] = (),
) -> int:
    """Stream `records` to `path` atomically. Return the number of records written.

    `input_paths` are the files and directories that `records` come from, which are never replaced.
    """
    format_name = resolve_format(path, options.format)
    validate_output_path(path, input_paths, overwrite=options.overwrite)
    columns = build_export_columns(task, options)
    getters = [column.get_value for column in columns]
    record_count = 0

    def iter_rows() -> Iterator[list[Any]]:
        nonlocal record_count
        for record in records:
            record_count += 1
            yield [get_value(record) for get_value in getters]

    with write_atomically(path) as temporary_path:
        _write_in_format(format_name, temporary_path, columns, iter_rows(), task)
    return record_count


def _write_in_format(
    format_name: str,
    path: Path,
    columns: Sequence[ExportColumn],
    rows: format_writers.ExportRows,
    task: Task,
) -> None:
    match format_name:
        case "csv":
            format_writers.write_csv(path, columns, rows)
        case "xlsx":
            format_writers.write_xlsx(path, columns, rows, right_to_left=task.is_right_to_left)
        case "parquet":
            format_writers.write_parquet(path, columns, rows)
        case "label-studio":
            format_writers.write_json_array(
                path, columns, rows, tool_records.build_label_studio_task
            )
        case "doccano":
            format_writers.write_json_lines(path, columns, rows, tool_records.build_doccano_example)
        case "prodigy":
            format_writers.write_json_lines(
                path, columns, rows, partial(tool_records.build_prodigy_example, task=task)
            )
        case _:
            format_writers.write_json_lines(path, columns, rows)
