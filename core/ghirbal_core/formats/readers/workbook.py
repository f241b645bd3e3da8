"""Reader for Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from functools import partial

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ghirbal_core.domain.rows import FileNotice, ReadOptions
from ghirbal_core.formats.streams.grid_size import check_grid_size
from ghirbal_core.formats.streams.sources import (
    ZIP_SIGNATURES,
    ByteSource,
    build_damaged_file_error,
    build_password_protected_error,
)
from ghirbal_core.formats.tables.header import build_table_from_grid, is_text_column_name
from ghirbal_core.formats.tables.table import InputTable, NumberedCells, format_cell
from ghirbal_resources.messages import GhirbalError, Message

_MAX_NOTES_SHEET_ROWS = 10


def read_workbook_tables(
    source: ByteSource, options: ReadOptions
) -> Iterator[InputTable | FileNotice]:
    """Yield the sheets with a named text column, or else the largest sheet and
    its continuations.
    """
    sheets, hidden_sheet_names = _load_sheets(source)
    tables = [
        build_table_from_grid(
            source.name if len(sheets) == 1 else f"{source.name} [{sheet.name}]",
            partial(_iter_sheet_rows, sheet),
            options,
        )
        for sheet in sheets
    ]
    selected_tables = [
        table
        for table in tables
        if any(is_text_column_name(name, options) for name in table.column_names)
    ]
    if tables and not selected_tables:
        largest_table = max(
            tables, key=lambda table: sum(len("".join(row)) for row in table.sample_rows)
        )
        selected_tables = [
            table
            for table in tables
            if table is largest_table
            or (
                table.column_names == largest_table.column_names
                and len(table.sample_rows) > _MAX_NOTES_SHEET_ROWS
            )
        ]
    for name in hidden_sheet_names:
        yield FileNotice(
            source.name, Message("The hidden sheet “{sheet}” is left out.", sheet=name)
        )
    for sheet, table in zip(sheets, tables, strict=True):
        skip_message = Message(
            "The sheet “{sheet}” has no column named as text, and is left out.", sheet=sheet.name
        )
        yield table if table in selected_tables else FileNotice(source.name, skip_message)


def _load_sheets(source: ByteSource) -> tuple[list[CalamineSheet], list[str]]:
    """Return the visible non-empty sheets of `source`, and the names of its hidden sheets."""
    if source.read_head(4) in ZIP_SIGNATURES:
        check_grid_size(source)
    try:
        with source.open_stream() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        sheet_metadata = [
            sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        hidden_sheet_names = [
            sheet.name for sheet in sheet_metadata if sheet.visible != SheetVisibleEnum.Visible
        ]
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in sheet_metadata
            if sheet.name not in hidden_sheet_names
        ]
    except PasswordError as error:
        raise build_password_protected_error(source.name) from error
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise GhirbalError(
                "A sheet of {file} spans more than the limit of 100 million cells. "
                "Delete any stray cell far from the table.",
                file=source.name,
            ) from error
        raise build_damaged_file_error(source.name) from error
    return [sheet for sheet in sheets if sheet.height], hidden_sheet_names


def _iter_sheet_rows(sheet: CalamineSheet) -> Iterator[NumberedCells]:
    # Rows come from the top of the sheet, but cells only from the first column in use.
    left_padding = [""] * (sheet.start[1] if sheet.start else 0)
    for row_number, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") < len(values):
            yield (
                row_number,
                left_padding
                + [value if type(value) is str else format_cell(value) for value in values],
            )
