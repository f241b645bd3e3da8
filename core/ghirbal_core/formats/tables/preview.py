"""A preview of a file's first rows and detected columns, shown before import."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.formats.tables.column_detection import detect_columns
from ghirbal_core.formats.tables.column_roles import ColumnRole
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.tables.time_columns import RowTimeParser
from ghirbal_core.formats.values.dates import infer_day_first, is_day_order_ambiguous
from ghirbal_core.formats.values.formulas import unescape_formula
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.list_cells import LIST_SEPARATOR
from ghirbal_core.formats.values.row_adaptation import build_missing_claim_error
from ghirbal_core.formats.values.text_repair import repair_text
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import Message

_MAX_PREVIEW_ROWS = 20
_MAX_CELL_LENGTH = 1000
_MAX_LABEL_SPELLINGS = 50


@dataclass(frozen=True)
class FilePreview:
    """The detected layout of a file. Each `*_column` is in `columns` and is valid in `ReadOptions`.

    Only the first 1,000 rows are sampled, so a full read may still find an unknown label.
    """

    file: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    text_column: str | None
    label_column: str | None
    id_column: str | None
    time_column: str | None
    claim_column: str | None
    labels: Mapping[str, str | None]  # each spelling's label: "" for none, None if unknown
    ambiguous_date: str | None  # an example, if the day and month order cannot be inferred
    column_errors: tuple[Message, ...]  # unresolved column assignments
    times: tuple[int | None, ...]  # the Unix time of each of `rows`
    uses_default_zone: bool  # whether a time names no zone, and is read in `ReadOptions.time_zone`
    json_paths: tuple[str, ...]  # the valid values of `ReadOptions.json_path`, if there is a choice


def build_table_preview(
    table: InputTable, label_parser: LabelParser | None, options: ReadOptions
) -> FilePreview:
    layout = detect_columns(table, label_parser, options)
    names_by_role = {role: table.column_names[index] for role, index in layout.columns.items()}
    cells_by_role = {role: table.get_sample_column(index) for role, index in layout.columns.items()}
    spellings = dict.fromkeys(
        spelling.strip()
        for cell in cells_by_role.get(ColumnRole.LABEL, [])
        for spelling in (
            label_parser.list_spellings(unescape_formula(cell)) if label_parser else ()
        )
    )
    is_claim_missing = (
        label_parser
        and label_parser.task.form is TextForm.PAIR
        and ColumnRole.CLAIM not in names_by_role
    )
    errors = [
        *layout.errors,
        *([build_missing_claim_error(table.file)] if is_claim_missing else []),
    ]
    first_rows = table.sample_rows[:_MAX_PREVIEW_ROWS]
    # The day order is inferred from the sample, so that a preview never reads the whole file.
    sample_table = replace(table, iter_lines=lambda: enumerate(table.sample_rows))
    time_parser = (
        RowTimeParser(sample_table, layout.time_columns, options) if layout.time_columns else None
    )
    blank_cells = [""] * len(table.column_names)
    return FilePreview(
        file=table.file,
        columns=tuple(table.column_names),
        rows=tuple(
            tuple(map(_format_preview_cell, (row + blank_cells)[: len(blank_cells)]))
            for row in first_rows
        ),
        text_column=names_by_role.get(ColumnRole.TEXT),
        label_column=names_by_role.get(ColumnRole.LABEL),
        id_column=names_by_role.get(ColumnRole.ID),
        time_column=names_by_role.get(ColumnRole.TIME),
        claim_column=names_by_role.get(ColumnRole.CLAIM),
        labels={
            spelling: label_parser.parse_label(spelling) or ""
            if layout.ignores_unknown_labels
            else label_parser.parse_label(spelling)
            for spelling in list(spellings)[:_MAX_LABEL_SPELLINGS]
        }
        if label_parser
        else {},
        ambiguous_date=_find_ambiguous_date(cells_by_role.get(ColumnRole.TIME, []), options),
        column_errors=tuple(error.message for error in errors),
        times=tuple(time_parser.find_time(row) if time_parser else None for row in first_rows),
        uses_default_zone=time_parser is not None
        and any(map(time_parser.uses_default_zone, first_rows)),
        json_paths=table.json_paths,
    )


def _format_preview_cell(cell: str) -> str:
    return repair_text(unescape_formula(cell))[:_MAX_CELL_LENGTH].replace(LIST_SEPARATOR, ", ")


def _find_ambiguous_date(dates: list[str], options: ReadOptions) -> str | None:
    if options.day_first is not None or infer_day_first(dates) is not None:
        return None
    return next(filter(is_day_order_ambiguous, dates), None)
