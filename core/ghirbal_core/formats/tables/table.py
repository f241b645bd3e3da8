"""The common representation of every input format: named columns and rows of strings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time

from ghirbal_core.domain.rows import FileNotice, RejectedLine
from ghirbal_core.formats.values.list_cells import LIST_SEPARATOR
from ghirbal_resources.messages import GhirbalError

NumberedCells = tuple[int, list[str]]  # a row's line number, and its cells
SAMPLE_ROW_COUNT = 1000


class OmittedRecord(RejectedLine):
    """A valid record that is not a post with words: a notice, a photo or a tool's own row."""

    __slots__ = ()


@dataclass(frozen=True)
class InputTable:
    """A table of strings. An unnamed column is named by its 1-based number.

    A row may be shorter than `column_names`. A JSON file can introduce a key on any line, so its
    `column_names` grow while `iter_lines` is consumed.
    """

    file: str
    column_names: list[str]
    sample_rows: Sequence[list[str]]  # the first rows
    iter_lines: Callable[[], Iterator[NumberedCells | RejectedLine]]  # each call restarts
    notices: tuple[FileNotice, ...] = ()
    is_grid: bool = False  # may have spreadsheet gaps, totals and formula escapes
    separator: str | None = None
    json_paths: tuple[str, ...] = ()  # the paths that hold texts, where there is a choice
    error: GhirbalError | None = None  # must be resolved before the table is read

    def get_sample_column(self, index: int) -> list[str]:
        """Return the non-blank cells of column `index` in `sample_rows`."""
        return [row[index] for row in self.sample_rows if index < len(row) and row[index].strip()]


def _is_string_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(element, str) for element in value)


def format_cell(value: object) -> str:
    """Return `value` as a string.

    A float of 1e15 or more keeps its exponent, to mark it inexact.
    """
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if abs(value) >= 1e15:
            return f"{value:.14E}"
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, list):
        # An inner list of strings is one person's several answers.
        return LIST_SEPARATOR.join(
            "; ".join(element) if isinstance(element, list) else format_cell(element)
            for element in value
            if not isinstance(element, dict | list) or _is_string_list(element)
        )
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
