"""One writer for each output format. Each writes `rows` of values under `columns`."""

import csv
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ghirbal_core.formats.values.formulas import escape_formula, escape_workbook_string
from ghirbal_core.formats.writers.export_columns import ExportColumn
from ghirbal_resources.messages import GhirbalError

ExportRows = Iterator[list[Any]]
RecordTransform = Callable[[dict[str, Any]], dict[str, Any]]

_MAX_SHEET_ROWS = 1_048_575  # excluding the header
_MAX_CELL_LENGTH = 32_767
_PARQUET_ROW_GROUP_SIZE = 20_000
# Some readers treat these as line terminators, although JSON allows them unescaped in a string.
_UNICODE_LINE_SEPARATORS = ("\x85", "\u2028", "\u2029")
_encode_json = json.JSONEncoder(ensure_ascii=False, default=float).encode


def write_csv(path: Path, columns: Sequence[ExportColumn], rows: ExportRows) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("\ufeff")  # without a BOM, Excel decodes Arabic incorrectly
        writer = csv.writer(stream)
        writer.writerow(export_column.name for export_column in columns)
        writer.writerows(
            [escape_formula(value) if isinstance(value, str) else value for value in row]
            for row in rows
        )


def write_json_lines(
    path: Path, columns: Sequence[ExportColumn], rows: ExportRows, transform: RecordTransform = dict
) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(f"{line}\n" for line in _iter_json_lines(columns, rows, transform))


def write_json_array(
    path: Path, columns: Sequence[ExportColumn], rows: ExportRows, transform: RecordTransform
) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("[")
        for row_index, line in enumerate(_iter_json_lines(columns, rows, transform)):
            stream.write(f"{',' if row_index else ''}\n{line}")
        stream.write("\n]\n")


def _iter_json_lines(
    columns: Sequence[ExportColumn], rows: ExportRows, transform: RecordTransform
) -> Iterator[str]:
    names = [export_column.name for export_column in columns]
    for row in rows:
        line = _encode_json(transform(dict(zip(names, row, strict=True))))
        for separator in _UNICODE_LINE_SEPARATORS:
            if separator in line:
                line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield line


def write_parquet(path: Path, columns: Sequence[ExportColumn], rows: ExportRows) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(export_column.name, export_column.dtype) for export_column in columns])
    with path.open("wb") as stream, pq.ParquetWriter(stream, schema) as writer:
        while row_group := list(islice(rows, _PARQUET_ROW_GROUP_SIZE)):
            writer.write_table(pa.table(list(zip(*row_group, strict=True)), schema=schema))


def write_xlsx(
    path: Path, columns: Sequence[ExportColumn], rows: ExportRows, *, right_to_left: bool
) -> None:
    """Write `rows` to a workbook at `path`, starting a new sheet whenever one is full."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter buffers rows in temporary files, which must be deleted on failure.
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as temporary_directory:
        settings = {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        try:
            with Workbook(str(path), settings) as workbook:
                sheet = _add_sheet(workbook, columns, right_to_left)
                for row_index, row in enumerate(rows):
                    if row_index and row_index % _MAX_SHEET_ROWS == 0:
                        sheet = _add_sheet(workbook, columns, right_to_left)
                    _write_row(sheet, row_index % _MAX_SHEET_ROWS + 1, row)
        except FileCreateError as error:
            raise error.args[0] from error


def _add_sheet(workbook: Any, columns: Sequence[ExportColumn], right_to_left: bool) -> Any:
    sheet = workbook.add_worksheet()
    if right_to_left:
        sheet.right_to_left()
    # The text format stops an edited id or tweet from being converted to a number or formula.
    text_format, bold_format = (
        workbook.add_format({"num_format": "@"}),
        workbook.add_format({"bold": True}),
    )
    for column_index, export_column in enumerate(columns):
        width = {"text": 80, "claim": 60, "id": 22, "time": 22}.get(export_column.name, 14)
        sheet.set_column(
            column_index,
            column_index,
            width,
            text_format if export_column.dtype == "string" else None,
        )
        sheet.write_string(0, column_index, export_column.name, bold_format)
    sheet.freeze_panes(1, 0)
    return sheet


def _write_row(sheet: Any, row_index: int, row: list[Any]) -> None:
    for column_index, value in enumerate(row):
        if isinstance(value, str):
            _write_string(sheet, row_index, column_index, escape_workbook_string(value))
        elif value is not None:
            sheet.write_number(row_index, column_index, value)


def _write_string(sheet: Any, row_index: int, column_index: int, text: str) -> None:
    if len(text.encode("utf-16-le", "surrogatepass")) // 2 > _MAX_CELL_LENGTH:
        raise GhirbalError(
            "A text is longer than the {limit:,} characters that a workbook's cell holds. "
            "Export to another format.",
            limit=_MAX_CELL_LENGTH,
        )
    sheet.write_string(row_index, column_index, text)
