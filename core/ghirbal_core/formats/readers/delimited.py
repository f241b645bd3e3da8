"""Reader for CSV, TSV and plain text, with separator and quoting detection."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from statistics import mode

from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.formats.streams.decoding import TextSource
from ghirbal_core.formats.tables.cell_types import compute_match_ratio, is_structured_value
from ghirbal_core.formats.tables.header import (
    build_table_from_grid,
    infer_column_count,
    is_known_header,
    is_text_column_name,
    read_sample_lines,
)
from ghirbal_core.formats.tables.table import InputTable, NumberedCells
from ghirbal_core.formats.values import limits

_ARABIC_SEPARATORS = "؛،"  # accepted only if the header row uses them
_SEPARATORS = "\t,;|" + _ARABIC_SEPARATORS
_NO_SEPARATOR = "\ud800"  # a lone surrogate, which never occurs in decoded text
_SEPARATOR_DIRECTIVE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_CODE_FENCE = re.compile(r"```\w*\s*")
_SEPARATOR_SAMPLE_LINES = 300
_QUOTING_SAMPLE_LINES = 20_000


@dataclass(frozen=True)
class _CsvDialect:
    separator: str
    is_quoted: bool = True
    is_padded: bool = False  # a space follows each separator


def read_delimited_table(source: TextSource, options: ReadOptions) -> InputTable:
    source.check_line_count()
    csv.field_size_limit(limits.MAX_TABLE_LINE_LENGTH)
    directive = _SEPARATOR_DIRECTIVE.fullmatch(
        next(source.iter_lines(limits.MAX_TABLE_LINE_LENGTH), "")
    )
    head_lines = _read_head_lines(source, _SEPARATOR_SAMPLE_LINES)
    has_table_suffix = source.suffix in (".csv", ".tsv", ".tab")
    separator = (
        directive[1] if directive else _detect_separator(head_lines, has_table_suffix, options)
    )
    first_line = next((line.strip('"\r\n') for line in head_lines if line.strip()), "")
    if (
        separator == _NO_SEPARATOR
        and not has_table_suffix
        and not is_text_column_name(first_line, options)
    ):
        return _read_plain_text_table(source)
    dialect = _CsvDialect(separator, is_padded=_detect_padding(head_lines, separator))
    if separator in ("\t", "|", _NO_SEPARATOR):
        has_literal_quotes = _has_literal_quotes(
            _read_head_lines(source, _QUOTING_SAMPLE_LINES), dialect
        )
        dialect = replace(dialect, is_quoted=not has_literal_quotes)
    table = build_table_from_grid(
        source.name, lambda: _iter_records(_iter_content_lines(source), dialect), options
    )
    return replace(table, separator=separator + " " * dialect.is_padded)


def _read_plain_text_table(source: TextSource) -> InputTable:
    """Return a one-column table in which each line of `source` is an unmodified text."""

    def iter_lines() -> Iterator[NumberedCells]:
        return _iter_records(
            _iter_content_lines(source), _CsvDialect(_NO_SEPARATOR, is_quoted=False)
        )

    return InputTable(
        source.name, ["1"], [cells for _, cells in read_sample_lines(iter_lines())], iter_lines
    )


def _read_head_lines(source: TextSource, max_lines: int) -> list[str]:
    """Return the first `max_lines` lines of `source`, or fewer if they are very long."""
    lines, total_length = [], 0
    for line in islice(_iter_content_lines(source), max_lines):
        lines.append(line)
        total_length += len(line)
        if total_length > limits.MAX_TABLE_LINE_LENGTH:
            break
    return lines


def _iter_content_lines(source: TextSource) -> Iterator[str]:
    """Yield the lines of `source`, blanking Excel's `sep=` directive and Markdown code fences."""
    lines = source.iter_lines(limits.MAX_TABLE_LINE_LENGTH)
    first_line = next(lines, "")
    if _CODE_FENCE.fullmatch(first_line):
        return (
            "\n" if _CODE_FENCE.fullmatch(line) else line for line in chain([first_line], lines)
        )
    return chain(["\n" if _SEPARATOR_DIRECTIVE.fullmatch(first_line) else first_line], lines)


def _iter_records(lines: Iterable[str], dialect: _CsvDialect) -> Iterator[NumberedCells]:
    """Yield each record's starting line number and cells. A blank line has no cells."""
    if dialect.is_quoted:
        return (
            (line_number, cells) for line_number, cells, _ in _iter_quoted_records(lines, dialect)
        )
    return ((line_number, _split_line(line, dialect)) for line_number, line in enumerate(lines, 1))


def _split_line(line: str, dialect: _CsvDialect) -> list[str]:
    if not line.strip():
        return []
    cells = line.rstrip("\r\n").split(dialect.separator)
    return [cell.lstrip(" ") for cell in cells] if dialect.is_padded else cells


def _iter_quoted_records(
    lines: Iterable[str], dialect: _CsvDialect
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Yield each record's line number, cells and source lines (empty if its quoting is invalid).

    A line with invalid quoting is parsed alone, so that it does not consume the following lines.
    """
    lines = iter(lines)
    record_lines: list[str] = []
    pushback_lines: list[str] = []  # in reverse, so that the next is last
    line_number = 1

    def iter_input_lines() -> Iterator[str]:
        while line := pushback_lines.pop() if pushback_lines else next(lines, ""):
            record_lines.append(line)
            yield line

    while True:
        try:
            for cells in _create_csv_reader(iter_input_lines(), dialect):
                yield line_number, [] if record_lines[0].isspace() else cells, record_lines
                line_number += len(record_lines)
                record_lines = []
        except csv.Error:
            yield line_number, _split_malformed_line(record_lines[0], dialect), []
            line_number += 1
            pushback_lines += record_lines[:0:-1]
            record_lines = []
        else:
            return


def _create_csv_reader(
    lines: Iterable[str], dialect: _CsvDialect, escape_character: str | None = None
) -> Iterator[list[str]]:
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        skipinitialspace=dialect.is_padded,
        escapechar=escape_character,
        strict=True,
    )


def _split_malformed_line(line: str, dialect: _CsvDialect) -> list[str]:
    """Databases write a quote as `\\"`. Any other stray quote is part of the text."""
    try:
        return next(_create_csv_reader([line], dialect, escape_character="\\"))
    except csv.Error:
        return _split_line(line, dialect)


def _has_literal_quotes(lines: list[str], dialect: _CsvDialect) -> bool:
    """Return whether more records have quotes invalid in CSV than quotes that CSV requires."""
    separator_count = mode(line.count(dialect.separator) for line in lines)
    literal_count = required_count = 0
    for _, cells, source_lines in _iter_quoted_records(lines, dialect):
        raw_text = "".join(source_lines)
        # One tweet opens with a quote and a later one ends with one: each line is a whole row.
        is_merged_record = (
            len(source_lines) > 1
            and separator_count > 0
            and all(
                line.count(dialect.separator) == separator_count
                for line in source_lines
                if line.strip()
            )
        )
        if (
            not source_lines
            or is_merged_record
            or any(cell.replace('"', '""') not in raw_text for cell in cells)
        ):
            literal_count += 1
        elif len(source_lines) > 1 or any(
            '"' in cell or dialect.separator in cell for cell in cells
        ):
            required_count += 1
    return literal_count > required_count


def _detect_padding(lines: list[str], separator: str) -> bool:
    rows = [cells for _, cells in _iter_records(lines, _CsvDialect(separator)) if any(cells[1:])]
    padded_row_count = sum(all(cell[0] == " " for cell in cells[1:] if cell) for cells in rows)
    return padded_row_count > 0.6 * len(rows)


def _detect_separator(lines: list[str], has_table_suffix: bool, options: ReadOptions) -> str:
    scores = {
        separator: _score_separator(lines, separator, has_table_suffix, options)
        for separator in _SEPARATORS
        if any(separator in line for line in lines)
    }
    best_separator = max(scores, key=scores.__getitem__, default=None)
    return best_separator if best_separator and scores[best_separator] > 0 else _NO_SEPARATOR


def _score_separator(
    lines: list[str], separator: str, has_table_suffix: bool, options: ReadOptions
) -> float:
    """Score how well `separator` splits `lines` into a table; 0 means not a table.

    Tweets contain many commas, so uniform row widths are weak evidence. A header or a column of
    structured values is strong evidence.
    """
    dialect = _CsvDialect(separator, is_padded=_detect_padding(lines, separator))
    rows = [cells for _, cells in _iter_records(lines, dialect) if cells]
    has_single_column_header = (
        bool(rows) and len(rows[0]) == 1 and is_text_column_name(rows[0][0], options)
    )
    if not rows or (has_single_column_header and not any(map(is_known_header, rows[1:3]))):
        return 0
    column_count = infer_column_count(rows)
    full_rows = [cells for cells in rows if len(cells) == column_count]
    uniformity = len(full_rows) / len(rows)
    is_uniform = column_count > 1 and uniformity > 0.5
    for row_index, cells in enumerate(rows[:30]):
        has_text_column_name = len(cells) > 1 and any(
            is_text_column_name(cell, options) for cell in cells
        )
        if has_text_column_name and (
            is_uniform or (is_known_header(cells) and (row_index == 0 or has_table_suffix))
        ):
            return 3 + uniformity
    if column_count < 2 or separator in _ARABIC_SEPARATORS:
        return 0
    has_values = any(map(_contains_structured_values, islice(zip(*full_rows, strict=True), 50)))
    if separator == "\t":
        return 2 + uniformity if has_values or is_uniform else 0
    if is_uniform and has_values and (has_table_suffix or (len(rows) > 1 and uniformity > 0.7)):
        return 1 + uniformity
    return uniformity if has_table_suffix and uniformity > 0.9 and not dialect.is_padded else 0


def _contains_structured_values(column: Sequence[str]) -> bool:
    body_cells = [cell for cell in (column[1:] if len(column) > 2 else column) if cell.strip()]
    if 0 < len(set(body_cells)) <= len(body_cells) / 10:
        return all(len(cell.split()) == 1 for cell in body_cells)
    return compute_match_ratio(body_cells, is_structured_value) > 0.8
