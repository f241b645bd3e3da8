"""Conversion of a table's cells to `InputRow` values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ghirbal_core.domain.rows import (
    EMPTY_METADATA,
    FileNotice,
    InputRow,
    ItemMetadata,
    ReadOptions,
    RejectedLine,
)
from ghirbal_core.formats.tables.annotation_reader import AnnotationReader
from ghirbal_core.formats.tables.cell_types import is_built_in_label, is_structured_value
from ghirbal_core.formats.tables.column_detection import detect_columns
from ghirbal_core.formats.tables.column_roles import ColumnRole
from ghirbal_core.formats.tables.parent_texts import ParentTextCache
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.tables.time_columns import RowTimeParser
from ghirbal_core.formats.values import limits
from ghirbal_core.formats.values.dates import UnknownDayOrderError
from ghirbal_core.formats.values.errors import AmbiguousDateError, truncate_cell
from ghirbal_core.formats.values.formulas import has_direction_mark, unescape_formula
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.list_cells import split_answers, split_list_cell
from ghirbal_core.formats.values.markup import convert_html_to_text
from ghirbal_core.formats.values.parsing import (
    build_name_set,
    canonicalise_name,
    is_missing_value,
    is_rounded_id,
    parse_boolean,
    parse_count,
    parse_id,
)
from ghirbal_core.formats.values.platform_names import infer_platform_from_link, parse_platform
from ghirbal_core.formats.values.read_warnings import ReadWarning, ReadWarningCounter
from ghirbal_core.formats.values.text_repair import repair_text
from ghirbal_core.formats.values.time_zones import UnknownTimeZoneError
from ghirbal_resources.messages import Message

_TOTAL_ROW_NAMES = build_name_set(
    "total totals grand_total sum المجموع مجموع الإجمالي إجمالي المجموع_الكلي"
)
_MAX_TOTAL_NAME_LENGTH = 16
_TEXT_TOO_LONG_MESSAGE = Message(
    "The text is longer than the limit of {limit:,} characters.", limit=limits.MAX_TEXT_LENGTH
)
_parse_boolean_cached = lru_cache(maxsize=64)(parse_boolean)
_METADATA_PARSERS: dict[ColumnRole, tuple[str, Callable[[str], Any]]] = {
    ColumnRole.LANGUAGE: ("language", lambda cell: cell.strip() or None),
    ColumnRole.AUTHOR: ("author", lambda cell: cell.strip() or None),
    ColumnRole.FOLLOWERS: ("followers", parse_count),
    ColumnRole.LIKES: ("likes", parse_count),
    ColumnRole.RETWEETS: ("retweets", parse_count),
    ColumnRole.IS_REPLY: ("is_reply", _parse_boolean_cached),
    ColumnRole.IS_RETWEET: ("is_retweet", _parse_boolean_cached),
    ColumnRole.TRUNCATED: ("truncated", _parse_boolean_cached),
    ColumnRole.CONTEXT: ("context", lambda cell: repair_text(cell[: limits.MAX_TEXT_LENGTH])),
    ColumnRole.LINK: ("link", lambda cell: cell.strip() or None),
    ColumnRole.PLATFORM: (
        "platform",
        lambda cell: None if is_missing_value(cell) else parse_platform(cell),
    ),
    ColumnRole.IS_TIME_ESTIMATED: (
        "is_time_estimated",
        lambda cell: _parse_boolean_cached(cell) or None,
    ),
}


def _build_cell_count_message(cell_count: int, column_count: int) -> Message:
    return Message(
        "It has {count} cell where the table has {width}. "
        "A text with a separator or a line break in it needs quotes around it.",
        "It has {count} cells where the table has {width}. "
        "A text with a separator or a line break in it needs quotes around it.",
        count=cell_count,
        width=column_count,
    )


class TableReader:
    """Reads one table. If `label_parser` is None, as in scoring, no label or date raises
    an error.
    """

    def __init__(
        self, table: InputTable, label_parser: LabelParser | None, options: ReadOptions
    ) -> None:
        self._table = table
        self._label_parser = label_parser
        self._options = options
        self._warnings = ReadWarningCounter(table.file)
        self._parent_texts = ParentTextCache()
        self._detect_layout(table)

    def iter_rows(self) -> Iterator[InputRow | RejectedLine | FileNotice]:
        table = self._table
        yield from table.notices
        for entry in table.iter_lines():
            if isinstance(entry, RejectedLine):
                yield entry
                continue
            line_number, cells = entry
            if len(table.column_names) > self._column_count:
                self._detect_layout(replace(table, sample_rows=[*table.sample_rows, cells]))
            yield from self._parse_line(line_number, cells)
        yield from self._warnings.iter_notices()
        for name in self._layout.ignored_label_columns:
            message = Message(
                "The column “{name}” seems to hold labels too. It is left out.",
                name=truncate_cell(name),
            )
            yield FileNotice(table.file, message)

    def _detect_layout(self, table: InputTable) -> None:
        self._layout = layout = detect_columns(table, self._label_parser, self._options)
        if layout.errors:
            raise layout.errors[0]
        columns = layout.columns
        self._column_count = len(table.column_names)
        self._text_column = columns[ColumnRole.TEXT]
        # Each row is padded with a trailing blank cell, so index -1 represents an absent column.
        self._short_text_column = (
            -1 if layout.short_text_column is None else layout.short_text_column
        )
        self._id_column = columns.get(ColumnRole.ID, -1)
        ids = table.get_sample_column(self._id_column) if ColumnRole.ID in columns else []
        self._has_rounded_ids = table.is_grid and len(ids) > 1 and all(map(is_rounded_id, ids))
        self._time_parser = layout.time_columns and RowTimeParser(
            table, layout.time_columns, self._options
        )
        self._annotation_reader = self._label_parser and AnnotationReader(
            table.file, layout, self._label_parser, self._warnings
        )
        self._is_ghirbal_export = {
            ColumnRole.LABEL_SOURCE,
            ColumnRole.CORRECTED_TEXT,
        } <= columns.keys()
        self._parent_id_column = columns.get(ColumnRole.PARENT_ID)
        self._row_key_column = columns.get(ColumnRole.ROW_KEY, self._id_column)
        self._label_column = columns.get(ColumnRole.LABEL, -1)
        self._label_source_column = columns.get(ColumnRole.LABEL_SOURCE, -1)
        self._note_column = columns.get(ColumnRole.NOTE, -1)
        self._corrected_text_column = columns.get(ColumnRole.CORRECTED_TEXT, -1)
        self._reviewers_column = columns.get(ColumnRole.REVIEWERS, -1)
        self._claim_column = columns.get(ColumnRole.CLAIM)
        self._metadata_columns = [
            (key, columns[role], parse_cell)
            for role, (key, parse_cell) in _METADATA_PARSERS.items()
            if role in columns
        ]

    def _parse_line(self, line_number: int, cells: list[str]) -> Iterator[InputRow | RejectedLine]:
        """Yield one row for `cells`, or one per label if they contain several labels."""
        table = self._table
        if not cells:
            return
        if len(cells) != self._column_count and table.is_grid:
            if (repaired_cells := self._repair_cell_count(cells)) is None:
                yield RejectedLine(
                    table.file,
                    line_number,
                    _build_cell_count_message(len(cells), self._column_count),
                )
                return
            cells = repaired_cells
        if table.is_grid and has_direction_mark("".join(cells)):
            cells = [unescape_formula(cell) for cell in cells]
        cells = cells + [""] * (max(0, self._column_count - len(cells)) + 1)
        text = cells[self._text_column] or cells[self._short_text_column]
        if len(text) < _MAX_TOTAL_NAME_LENGTH and table.is_grid and self._is_layout_row(cells):
            return
        claim = None if self._claim_column is None else cells[self._claim_column]
        if len(text) > limits.MAX_TEXT_LENGTH or (claim and len(claim) > limits.MAX_TEXT_LENGTH):
            yield RejectedLine(table.file, line_number, _TEXT_TOO_LONG_MESSAGE)
            return
        yield from self._build_rows(line_number, cells, self._clean_text(line_number, text), claim)

    def _build_rows(
        self, line_number: int, cells: list[str], text: str, claim: str | None
    ) -> Iterator[InputRow]:
        source_id = (
            self._parse_id(line_number, cells[self._id_column]) if cells[self._id_column] else None
        )
        timestamp = self._parse_time(line_number, cells)
        metadata_values = self._parse_metadata(cells, text, has_time=timestamp is not None)
        if metadata_values.get("is_time_estimated"):
            self._warnings.add_warning(ReadWarning.ESTIMATED_TIME, line_number)
        if claim is not None:
            metadata_values["claim"] = repair_text(claim)
        metadata = ItemMetadata.from_json(metadata_values) if metadata_values else EMPTY_METADATA
        annotations, reviewers = self._annotation_reader, cells[self._reviewers_column]
        labels: Sequence[str | None] = (
            annotations.read_labels(line_number, cells) if annotations else []
        )
        for label in labels or [None]:
            yield InputRow(
                text,
                source_id,
                timestamp,
                label,
                metadata,
                self._table.file,
                line_number,
                answers=annotations.read_answers(cells)
                if annotations and self._layout.question_columns
                else {},
                note=_parse_free_text(cells[self._note_column]),
                corrected_text=_parse_free_text(cells[self._corrected_text_column]),
                label_source=cells[self._label_source_column].strip() or None,
                reviewers=split_answers(split_list_cell(reviewers)) if reviewers else (),
            )

    def _clean_text(self, line_number: int, cell: str) -> str:
        text = cell if self._is_ghirbal_export else repair_text(cell)
        if text != cell:
            self._warnings.add_warning(ReadWarning.REPAIRED_TEXT, line_number)
        if "\ufffd" in text or "??? ??" in text:
            self._warnings.add_warning(ReadWarning.DAMAGED_TEXT, line_number)
        return convert_html_to_text(text) if self._layout.has_html_text else text

    def _parse_metadata(self, cells: list[str], text: str, *, has_time: bool) -> dict[str, Any]:
        layout = self._layout
        values = {
            name: parse_cell(cells[column_index])
            for name, column_index, parse_cell in self._metadata_columns
            if cells[column_index]
        }
        if not values.get("platform") and (
            platform := layout.platform
            or (values.get("link") and infer_platform_from_link(values["link"]))
        ):
            values["platform"] = platform
        if has_time and layout.time_columns and layout.time_columns.is_estimated:
            values["is_time_estimated"] = True
        if self._parent_id_column is not None and cells[self._row_key_column]:
            if parent_text := self._parent_texts.get_text(cells[self._parent_id_column]):
                values["context"] = parent_text
            self._parent_texts.add_text(cells[self._row_key_column], text)
        return values

    def _repair_cell_count(self, cells: list[str]) -> list[str] | None:
        """Align too many or too few `cells` with the columns. Return None if that is ambiguous."""
        extra_cell_count = len(cells) - self._column_count
        if not any(cell.strip() for cell in cells[self._column_count :]):
            # The second half of a text with an unquoted line break starts in the first column.
            is_continuation = len(cells) <= self._text_column or (
                0 <= self._id_column < len(cells) < self._column_count
                and " " in cells[self._id_column].strip()
            )
            return None if is_continuation and "".join(cells).strip() else cells
        # If no other cell is prose, the unquoted separators must belong to the text.
        end = self._text_column + extra_cell_count + 1
        leading_cells, text_fragments, trailing_cells = (
            cells[: self._text_column],
            cells[self._text_column : end],
            cells[end:],
        )
        if self._table.separator is None or any(map(is_built_in_label, text_fragments)):
            return None
        if all(
            is_structured_value(cell) or (cell.isascii() and " " not in cell)
            for cell in leading_cells + trailing_cells
        ):
            return [*leading_cells, self._table.separator.join(text_fragments), *trailing_cells]
        return None

    def _is_layout_row(self, cells: list[str]) -> bool:
        """Return whether `cells` is a blank row, a horizontal rule or a totals row."""
        text = cells[self._text_column].strip()
        if self._column_count == 1 or (text and canonicalise_name(text) not in _TOTAL_ROW_NAMES):
            return False
        non_blank_cells = [canonicalise_name(cell) for cell in cells if canonicalise_name(cell)]
        if not non_blank_cells or non_blank_cells[0] not in _TOTAL_ROW_NAMES:
            return not non_blank_cells
        # The text may itself be "total". A totals row has a sum, and in the label column nothing
        # or the sum of its zeros and ones.
        label = cells[self._label_column].strip()
        is_sum = not label or (label.isdecimal() and int(label) > 0)
        return not text or (len(non_blank_cells) > 1 and self._text_column == 0 and is_sum)

    def _parse_id(self, line_number: int, cell: str) -> str | None:
        source_id = None if self._has_rounded_ids and is_rounded_id(cell) else parse_id(cell)
        if source_id is None:
            self._warnings.add_warning(ReadWarning.ROUNDED_ID, line_number)
        return source_id or None

    def _parse_time(self, line_number: int, cells: list[str]) -> int | None:
        if not self._time_parser:
            return None
        warning = ReadWarning.UNREADABLE_TIME
        try:
            if (timestamp := self._time_parser.parse_time(cells)) is not None:
                return timestamp
        except UnknownDayOrderError:
            if self._label_parser:
                time_text = self._time_parser.get_time_text(cells)
                raise AmbiguousDateError(self._table.file, line_number, time_text) from None
            warning = ReadWarning.AMBIGUOUS_TIME
        except UnknownTimeZoneError:
            warning = ReadWarning.UNKNOWN_TIME_ZONE
        if self._time_parser.get_time_text(cells):
            self._warnings.add_warning(warning, line_number)
        return None


def _parse_free_text(cell: str) -> str | None:
    return cell[: limits.MAX_TEXT_LENGTH] if cell and not cell.isspace() else None
