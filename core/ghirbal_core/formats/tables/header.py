"""Detection of a grid's header row, if any, below optional title rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import mode

from ghirbal_core.domain.rows import FileNotice, ReadOptions
from ghirbal_core.formats.tables.cell_types import (
    compute_match_ratio,
    compute_mean_word_count,
    is_built_in_label,
    is_date,
    is_number,
    is_structured_value,
)
from ghirbal_core.formats.tables.column_roles import ColumnRole, get_exact_role, infer_role
from ghirbal_core.formats.tables.table import SAMPLE_ROW_COUNT, InputTable, NumberedCells
from ghirbal_core.formats.values import limits
from ghirbal_core.formats.values.parsing import canonicalise_name
from ghirbal_core.formats.values.text_repair import repair_text
from ghirbal_resources.messages import GhirbalError, Message

_MAX_TITLE_ROWS = 30
_MAX_SINGLE_COLUMN_TITLE_ROWS = 4  # in one column, a title resembles any other text
_MAX_COLUMN_NAME_WORDS = 4


def build_table_from_grid(
    file: str, iter_grid: Callable[[], Iterator[NumberedCells]], options: ReadOptions
) -> InputTable:
    head_lines = read_sample_lines(iter_grid())
    rows = [cells for _, cells in head_lines]
    if rows:
        _check_first_row(file, rows[0])
    header_index = _find_header_by_names(rows, options)
    if header_index is None:
        header_index = _find_header_by_contents(rows)
    header = [] if header_index is None else rows[header_index]
    title_row_count = _count_title_rows(head_lines) if header_index is None else header_index
    skipped_row_count = title_row_count + bool(header)
    last_skipped_line = head_lines[skipped_row_count - 1][0] if skipped_row_count else 0
    # Concatenated files repeat their header. In one column, it may be a text.
    repeated_headers = [header, [f"\ufeff{header[0]}", *header[1:]]] if len(header) > 1 else []
    sample_rows = [cells for cells in rows[skipped_row_count:] if cells not in repeated_headers]

    def iter_lines() -> Iterator[NumberedCells]:
        return (
            line
            for line in iter_grid()
            if line[0] > last_skipped_line and line[1] not in repeated_headers
        )

    notices = []
    if title_row_count:
        message = Message(
            "The table starts on line {line}. What is above it is left out.",
            line=head_lines[title_row_count][0],
        )
        notices.append(FileNotice(file, message))
    return InputTable(
        file,
        _build_column_names(header, sample_rows),
        sample_rows,
        iter_lines,
        tuple(notices),
        is_grid=True,
    )


def read_sample_lines(lines: Iterator[NumberedCells]) -> list[NumberedCells]:
    return list(islice((line for line in lines if _filter_blank_cells(line[1])), SAMPLE_ROW_COUNT))


def infer_column_count(rows: Sequence[list[str]], header: Sequence[str] = ()) -> int:
    """Return the header's width or the modal row width, plus 1 if the next column
    contains labels.
    """
    width = len(header) or mode(sorted(map(len, rows)) or [1])
    if any(get_exact_role(name) is ColumnRole.LABEL for name in header):
        return width
    last_column, extra_column = _get_column_cells(rows, width - 1), _get_column_cells(rows, width)
    return width + (
        compute_match_ratio(extra_column, is_built_in_label) > 0.8
        and compute_match_ratio(last_column, is_built_in_label) == 0
    )


def is_known_header(cells: list[str]) -> bool:
    return sum(get_exact_role(cell) is not None for cell in cells) > 1


def is_text_column_name(cell: str, options: ReadOptions) -> bool:
    text_column = options.text_column
    if (
        text_column
        and not text_column.isdecimal()
        and len(cell) < 500
        and canonicalise_name(cell) == canonicalise_name(text_column)
    ):
        return True
    return get_exact_role(cell) is ColumnRole.TEXT


def _check_first_row(file: str, cells: list[str]) -> None:
    if len(cells) > limits.MAX_COLUMNS:
        raise GhirbalError(
            "{file} has more than the limit of {limit:,} columns.",
            file=file,
            limit=limits.MAX_COLUMNS,
        )
    # A spreadsheet that expects another separator puts each whole line in one cell.
    first_cell, *other_cells = _filter_blank_cells(cells)
    names = [name.strip('"') for name in re.split("[,;\t]", first_cell[:1000])]
    if not other_cells and is_known_header(names) and ColumnRole.TEXT in map(get_exact_role, names):
        raise GhirbalError(
            "All the columns of {file} are saved in one. Use the original file, or split them "
            "with the spreadsheet's Text to Columns.",
            file=file,
        )


def _filter_blank_cells(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _get_column_cells(rows: Sequence[list[str]], index: int) -> list[str]:
    return _filter_blank_cells([row[index] for row in rows if index < len(row)])


def _find_header_by_names(rows: list[list[str]], options: ReadOptions) -> int | None:
    """Return the index of the first row with the best header score, or None."""
    is_multi_column = 2 * sum(len(_filter_blank_cells(cells)) > 1 for cells in rows) > len(rows)
    best_index, best_score = None, 0.0
    for row_index, cells in enumerate(
        rows[: _MAX_TITLE_ROWS if is_multi_column else _MAX_SINGLE_COLUMN_TITLE_ROWS]
    ):
        score = _compute_header_score(cells, rows[: 2 * _MAX_TITLE_ROWS], options)
        has_text_column_name = any(is_text_column_name(cell, options) for cell in cells)
        if has_text_column_name and score >= 2:
            return row_index
        if score > best_score and (
            score >= 2
            or _is_plausible_header(cells, row_index, has_text_column_name, is_multi_column)
        ):
            best_index, best_score = row_index, score
    return best_index


def _compute_header_score(cells: list[str], rows: list[list[str]], options: ReadOptions) -> float:
    """Score `cells` as a header: 1 per known column name and 0.5 per partial keyword match."""
    score = 0.0
    for index, cell in enumerate(cells[: limits.MAX_COLUMNS]):
        is_exact_match = is_text_column_name(cell, options) or get_exact_role(cell) is not None
        if not is_exact_match and not (
            infer_role(cell) and compute_mean_word_count(_filter_blank_cells(cells)) <= 2
        ):
            continue
        # In a categorical column, "tweet" and "comment" are values.
        if sum(row[index : index + 1] == [cell] for row in rows if row != cells) < 2:
            score += 1 if is_exact_match else 0.5
    return score or float(len(cells) == 1 and is_text_column_name(cells[0], options))


def _is_plausible_header(
    cells: list[str], row_index: int, has_text_column_name: bool, is_multi_column: bool
) -> bool:
    """Return whether `cells`, with one known column name, is a header and not a title or text."""
    non_blank_cells = _filter_blank_cells(cells)
    if len(non_blank_cells) == 1:
        is_column_name = has_text_column_name or (
            row_index == 0
            and not is_multi_column
            and get_exact_role(non_blank_cells[0]) is not None
        )
        return is_column_name and (row_index == 0 or not is_multi_column)
    if any(is_number(cell) or is_date(cell) for cell in non_blank_cells):
        return False
    if any(map(is_built_in_label, non_blank_cells)) and any(
        len(cell.split()) > _MAX_COLUMN_NAME_WORDS for cell in non_blank_cells
    ):
        return False
    return row_index == 0 or (
        has_text_column_name and not any(map(is_structured_value, non_blank_cells))
    )


def _find_header_by_contents(rows: list[list[str]]) -> int | None:
    """Return the index of the first multi-cell row if its cells are short and unlike
    those below.
    """
    leading_rows = enumerate(rows[:_MAX_SINGLE_COLUMN_TITLE_ROWS])
    header_index = next(
        (row_index for row_index, cells in leading_rows if len(_filter_blank_cells(cells)) > 1), 0
    )
    if len(rows) < header_index + 2:
        return None
    cells, body_rows = rows[header_index], rows[header_index + 1 :]
    if any(
        is_structured_value(cell) or len(cell.split()) > _MAX_COLUMN_NAME_WORDS
        for cell in _filter_blank_cells(cells)
    ):
        return None
    for index, cell in enumerate(cells):
        column = _get_column_cells(body_rows, index)
        if not cell.strip() or not column:
            continue
        is_latin = cell.isascii() and cell.replace("_", "").isalnum()
        if compute_match_ratio(column, is_structured_value) > 0.8 or (
            is_latin and compute_match_ratio(column, str.isascii) < 0.1
        ):
            return header_index
        if len(cells) > 1 and len(set(column)) < len(column) / 10 and cell not in column:
            return header_index
    return None


def _count_title_rows(head_lines: list[NumberedCells]) -> int:
    """Count the title rows of a headerless table.

    They are single cells that start with `# ` or are separated by a gap from multi-cell rows.
    """
    single_cell_flags = [len(_filter_blank_cells(cells)) == 1 for _, cells in head_lines]
    title_count = single_cell_flags.index(False) if False in single_cell_flags else 0
    if not 0 < title_count <= _MAX_TITLE_ROWS or any(single_cell_flags[title_count:]):
        return 0
    has_gap = head_lines[title_count][0] > head_lines[title_count - 1][0] + 1
    return (
        title_count
        if has_gap or all(cells[0].startswith("# ") for _, cells in head_lines[:title_count])
        else 0
    )


def _build_column_names(header: list[str], sample_rows: list[list[str]]) -> list[str]:
    # R numbers its rows in a first column, and leaves that column out of the header.
    if (
        header
        and not any(get_exact_role(name) is ColumnRole.ID for name in header)
        and len(sample_rows) > 1
    ):
        has_row_numbers = all(
            len(row) == len(header) + 1 and row[0].isdecimal() for row in sample_rows
        )
        if (
            has_row_numbers
            and all(row[-1] for row in sample_rows)
            and len({row[0] for row in sample_rows}) > 2
        ):
            header = ["", *header]
    names: dict[str, None] = {}
    for column_number in range(
        1, min(infer_column_count(sample_rows, header), limits.MAX_COLUMNS) + 1
    ):
        name = " ".join(repair_text("".join(header[column_number - 1 : column_number])).split())
        name = name or str(column_number)
        names[f"{name} ({column_number})" if name in names else name] = None
    return list(names)
