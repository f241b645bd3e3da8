"""Detection of the columns that hold a post's own time, and parsing of a row's time from them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.formats.tables.cell_types import compute_match_ratio, is_date, is_number
from ghirbal_core.formats.tables.column_roles import PARTIAL_MATCH_RANK, ColumnRole, get_role_rank
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.values.dates import (
    UnknownDayOrderError,
    format_iso_timestamp,
    has_time_zone,
    infer_day_first,
    is_time_of_day,
    is_timestamp,
    parse_timestamp,
)
from ghirbal_core.formats.values.parsing import (
    build_name_set,
    canonicalise_name,
    is_missing_value,
    tokenise_name,
)
from ghirbal_core.formats.values.time_zones import UnknownTimeZoneError, load_time_zone

# A name with one of these words holds the time of something other than the post.
_OTHER_EVENT_WORDS = build_name_set(
    "parent page profile updated update edited edit modified scraped scrape collection collected "
    "query crawl crawled export exported import imported join joined birth indexed fetched added"
)
_PARENT_POST_WORDS = build_name_set("post video media thread")
_ESTIMATE_COLUMN_NAMES = build_name_set("time_parsed")
_ZONE_IN_NAME = re.compile(r"(?<![a-z])(?:UTC|GMT)(?: ?[+-]\d\d?(?::?\d\d)?)?(?![a-z])", re.I)
# A date with no time of day, in a zone 14 hours from UTC, is this far from the true time.
_MAX_LOCAL_TIME_ERROR_SECONDS = 38 * 3600
_COMPARED_ROW_COUNT = 20
_NUMERIC_TIME = re.compile(r"\d{9,}(?:[.,]\d+)?|\d{5}[.,]\d*[1-9]\d*")  # Unix time, or a serial day
_MIDNIGHT = re.compile(r"[T ]00?:00(?::00)?$")  # a spreadsheet's date with no time of day


@dataclass(frozen=True)
class TimeColumns:
    date_column: int
    time_of_day_column: int | None  # set if the time of day is separate from the date
    zone_column: int | None
    zone_name: str  # of every row whose cells name no zone; "" if the table states none
    is_estimated: bool


def find_time_column(
    table: InputTable, candidates: list[int], unnamed_columns: list[int], *, is_comment_table: bool
) -> int | None:
    """Return the best of `candidates`, whose names suggest a time, or of `unnamed_columns`."""
    excluded_words = (
        _OTHER_EVENT_WORDS | _PARENT_POST_WORDS if is_comment_table else _OTHER_EVENT_WORDS
    )
    names = table.column_names
    candidates = [
        index for index in candidates if excluded_words.isdisjoint(tokenise_name(names[index]))
    ]
    cells = {index: table.get_sample_column(index) for index in candidates + unnamed_columns}
    named_columns = [
        index
        for index in candidates
        if get_role_rank(names[index], ColumnRole.TIME) != PARTIAL_MATCH_RANK
    ]
    parseable_columns = [
        index
        for index in cells
        if (
            compute_match_ratio(cells[index], is_timestamp) >= 0.5
            if index in named_columns
            else compute_match_ratio(cells[index], is_date) > 0.8
        )
    ]
    if not parseable_columns:
        return next(
            (
                index
                for index in named_columns
                if compute_match_ratio(cells[index], is_time_of_day) < 0.5
            ),
            None,
        )
    best_column = parseable_columns[0]
    true_time_columns = (
        index
        for index in dict.fromkeys([best_column, *candidates])
        if (
            _ZONE_IN_NAME.search(names[index])
            or compute_match_ratio(cells[index], has_time_zone) > 0.8
        )
        and (index == best_column or _hold_same_times(table, best_column, index))
    )
    return next(true_time_columns, best_column)


def _hold_same_times(table: InputTable, first_column: int, second_column: int) -> bool:
    """Return whether two columns differ by no more than a time zone can explain."""
    rows = [row for row in table.sample_rows if len(row) > max(first_column, second_column)]
    pairs = [(row[first_column], row[second_column]) for row in rows if row[first_column].strip()]
    pairs = pairs[:_COMPARED_ROW_COUNT]
    match_count = sum(
        any(
            abs(first_time - second_time) <= _MAX_LOCAL_TIME_ERROR_SECONDS
            for first_time in _list_readings(first_cell)
            for second_time in _list_readings(second_cell)
        )
        for first_cell, second_cell in pairs
    )
    return match_count > 0.8 * len(pairs)


def _list_readings(cell: str) -> list[int]:
    """Return `cell` as Unix seconds, day-first and month-first. An unknown zone counts as UTC."""
    readings = (
        parse_timestamp(cell, day_first, row_zone_name="UTC") for day_first in (True, False)
    )
    return [reading for reading in readings if reading is not None]


def build_time_columns(
    table: InputTable,
    date_column: int,
    other_columns: list[int],
    zone_column: int | None,
    zone_name: str,
) -> TimeColumns:
    """Return the columns that complete `date_column`. One of `other_columns` may be the clock."""
    name = table.column_names[date_column]
    has_time_of_day = compute_match_ratio(
        table.get_sample_column(date_column),
        lambda cell: ":" in _MIDNIGHT.sub("", cell) or _NUMERIC_TIME.fullmatch(cell.strip()),
    )
    time_of_day_columns = (
        index
        for index in ([] if has_time_of_day else other_columns)
        if compute_match_ratio(table.get_sample_column(index), is_time_of_day) > 0.8
    )
    zone_match = _ZONE_IN_NAME.search(name)
    return TimeColumns(
        date_column,
        next(time_of_day_columns, None),
        None if zone_match else zone_column,
        zone_match[0].upper() if zone_match else zone_name,
        canonicalise_name(name) in _ESTIMATE_COLUMN_NAMES,
    )


class RowTimeParser:
    def __init__(self, table: InputTable, columns: TimeColumns, options: ReadOptions) -> None:
        self._table, self._columns, self._options = table, columns, options
        self._default_zone = load_time_zone(options.time_zone)

    def get_time_text(self, cells: Sequence[str]) -> str:
        """Return the date in `cells`, joined to its time of day. A missing date is ""."""
        date = _get_cell(cells, self._columns.date_column)
        if date and (time_of_day := _get_cell(cells, self._columns.time_of_day_column)):
            if is_number(date) and date.count(".") < 2 and (day := parse_timestamp(date, None)):
                date = format_iso_timestamp(day)[:10]
            return f"{_MIDNIGHT.sub('', date)} {time_of_day}"
        return date

    def parse_time(self, cells: Sequence[str]) -> int | None:
        """Return the row's Unix time, or None if it has none that can be read.

        Raise `UnknownDayOrderError` or `UnknownTimeZoneError` if it is ambiguous.
        """
        text = self.get_time_text(cells)
        zone_name = _get_cell(cells, self._columns.zone_column) or self._columns.zone_name
        try:
            return parse_timestamp(text, self._options.day_first, self._default_zone, zone_name)
        except UnknownDayOrderError:
            return parse_timestamp(text, self._day_first, self._default_zone, zone_name)

    def find_time(self, cells: Sequence[str]) -> int | None:
        """Return the row's Unix time, or None if it is unreadable or ambiguous."""
        with suppress(UnknownDayOrderError, UnknownTimeZoneError):
            return self.parse_time(cells)
        return None

    def uses_default_zone(self, cells: Sequence[str]) -> bool:
        """Return whether the row has a time whose zone is missing, unknown or ambiguous."""
        text = self.get_time_text(cells)
        has_row_zone = _get_cell(cells, self._columns.zone_column) or self._columns.zone_name
        return not has_row_zone and is_timestamp(text) and not has_time_zone(text)

    @cached_property
    def _day_first(self) -> bool | None:
        return infer_day_first(
            _get_cell(entry[1], self._columns.date_column)
            for entry in self._table.iter_lines()
            if isinstance(entry, tuple)
        )


def _get_cell(cells: Sequence[str], index: int | None) -> str:
    if index is None or index >= len(cells):
        return ""
    cell = cells[index].strip()
    return "" if is_missing_value(cell) else cell
