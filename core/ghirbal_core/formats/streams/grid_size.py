"""A check of a workbook's size before it is loaded, since each sheet becomes a dense grid."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO
from xml.parsers import expat

from ghirbal_core.formats.streams.sources import ByteSource, build_damaged_file_error
from ghirbal_core.formats.values import limits
from ghirbal_resources.messages import GhirbalError

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*+(?<!/)>""")
_XLSX_UNNUMBERED_CELL = re.compile(rb"<(?:\w+:)?c(?:\s(?![^<>]*?\br=)[^<>]*+)?(?<!/)>")
_XLSB_ROW_RECORD = 0
_XLSB_VALUE_RECORDS = range(2, 12)
_CHUNK_SIZE = 2**20


@dataclass
class _GridSize:
    row_count: int = 0
    column_count: int = 0
    value_count: int = 0

    def add_values(self, row_number: int, column_number: int, value_count: int = 1) -> None:
        self.row_count = max(self.row_count, row_number)
        self.column_count = max(self.column_count, column_number)
        self.value_count += value_count


def check_grid_size(source: ByteSource) -> None:
    """Raise if the sheets of the zipped workbook `source` span far more cells than they fill."""
    with source.open_stream() as stream, zipfile.ZipFile(stream) as archive:
        try:
            sizes = list(_iter_grid_sizes(archive))
        except (expat.ExpatError, ValueError) as error:
            raise build_damaged_file_error(source.name) from error
    max_cell_count = limits.EXEMPT_GRID_CELL_COUNT + limits.MAX_GRID_CELLS_PER_VALUE * sum(
        size.value_count for size in sizes
    )
    if sum(size.row_count * size.column_count for size in sizes) > max_cell_count:
        largest_size = max(sizes, key=lambda size: size.row_count * size.column_count)
        raise GhirbalError(
            "A sheet of {file} reaches row {row:,} and column {column:,}, and is nearly empty. "
            "Delete any stray cell far from the table.",
            file=source.name,
            row=largest_size.row_count,
            column=largest_size.column_count,
        )


def _iter_grid_sizes(archive: zipfile.ZipFile) -> Iterator[_GridSize]:
    for name in archive.namelist():
        is_sheet = name.lower().rpartition("/")[0].endswith("worksheets")
        if name == "content.xml":
            with archive.open(name) as stream:
                yield from _measure_xml_sheets(stream)
        elif is_sheet and name.endswith(".bin"):
            yield _measure_xlsb_sheet(archive.read(name))
        elif is_sheet:
            with archive.open(name) as stream:
                size = _measure_xlsx_sheet(stream)
                stream.seek(0)
                yield from [size] if size else _measure_xml_sheets(stream)


def _parse_column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _measure_xlsx_sheet(stream: IO[bytes]) -> _GridSize | None:
    """Scan the cell references in `stream`, which is far faster than parsing it.

    Return None if a cell has no reference.
    """
    size, remainder = _GridSize(), b""
    for chunk in iter(partial(stream.read, _CHUNK_SIZE), b""):
        content, separator, remainder = (remainder[:_CHUNK_SIZE] + chunk).rpartition(b">")
        content += separator
        if _XLSX_UNNUMBERED_CELL.search(content):
            return None
        if references := _XLSX_CELL.findall(content):
            columns, rows = map(set, zip(*references, strict=True))
            column_number = max(_parse_column_number(letters.decode()) for letters in columns)
            size.add_values(max(map(int, rows)), column_number, len(references))
    return size


def _measure_xml_sheets(stream: IO[bytes]) -> list[_GridSize]:
    """Measure OpenDocument's sheets, or an XLSX sheet whose cell positions are implicit."""
    sizes = [_GridSize()]
    row_number = column_number = 0

    def handle_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal row_number, column_number
        match name.rpartition(":")[2]:
            case "table":
                sizes.append(_GridSize())
                row_number = 0
            case "row" | "table-row":
                repeat_count = int(attributes.get("table:number-rows-repeated", 1))
                row_number, column_number = int(attributes.get("r", row_number + repeat_count)), 0
            case "c" if letters := attributes.get("r", "").rstrip("0123456789"):
                column_number = _parse_column_number(letters[:3])
            case "c" | "table-cell" | "covered-table-cell":
                column_number += int(attributes.get("table:number-columns-repeated", 1))
                if "office:value-type" in attributes:
                    sizes[-1].add_values(row_number, column_number)
            case "v" | "is":
                sizes[-1].add_values(row_number, column_number)

    parser = expat.ParserCreate()
    parser.StartElementHandler = handle_element
    parser.ParseFile(stream)
    return sizes


def _measure_xlsb_sheet(content: bytes) -> _GridSize:
    size, position, row_number = _GridSize(), 0, 0
    while position < len(content):
        record_type, position = _read_varint(content, position)
        length, position = _read_varint(content, position)
        first_field = int.from_bytes(content[position : position + 4], "little")
        if record_type == _XLSB_ROW_RECORD:
            row_number = first_field + 1
        elif record_type in _XLSB_VALUE_RECORDS:
            size.add_values(row_number, first_field + 1)
        position += length
    return size


def _read_varint(content: bytes, position: int) -> tuple[int, int]:
    """Return the little-endian base-128 integer at `position`, and the position after it."""
    value = 0
    for index, byte in enumerate(content[position : position + 4]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, position + index + 1
    raise ValueError(f"invalid record header at offset {position}")
