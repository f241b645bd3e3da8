"""Detection of the column that holds a post's own id, and not its parent's or a tool's."""

from collections.abc import Mapping

from ghirbal_core.formats.tables.cell_types import compute_match_ratio, is_number
from ghirbal_core.formats.tables.column_roles import ColumnRole
from ghirbal_core.formats.tables.table import InputTable
from ghirbal_core.formats.values.parsing import canonicalise_name

_MAX_TOOL_ID_LENGTH = 9


def find_id_column(
    table: InputTable,
    candidates: list[int],
    unnamed_columns: list[int],
    columns: Mapping[ColumnRole, int],
) -> int | None:
    """Return the best of `candidates`, whose names suggest an id, or of `unnamed_columns`.

    `columns` holds the text and label columns.
    """
    if not candidates:
        return _find_unnamed_id_column(table, unnamed_columns)
    shared_columns = [
        index for index in candidates if _has_shared_ids(table, index, columns.get(ColumnRole.TEXT))
    ]
    row_id_columns = [
        index
        for index in candidates
        if not (
            index in shared_columns and canonicalise_name(table.column_names[index]) == "postid"
        )
        and not _is_doccano_id(table, index, columns.get(ColumnRole.LABEL))
    ]
    return min(
        row_id_columns,
        key=lambda index: (not table.get_sample_column(index), index in shared_columns),
        default=None,
    )


def _has_shared_ids(table: InputTable, id_column: int, text_column: int | None) -> bool:
    """Return whether different texts often share an id, as the comments under one post do."""
    if text_column is None:
        return False
    pairs = {
        (row[id_column], row[text_column])
        for row in table.sample_rows
        if len(row) > max(id_column, text_column) and row[id_column].strip()
    }
    return len({post_id for post_id, _ in pairs}) < 0.8 * len(pairs)


def _is_doccano_id(table: InputTable, id_column: int, label_column: int | None) -> bool:
    """Return whether `id_column` is the record number in doccano's CSV."""
    if (
        canonicalise_name(table.column_names[id_column]) != "id"
        or label_column is None
        or not table.is_grid
    ):
        return False
    has_joined_labels = any(
        "#" in cell.strip("#") for cell in table.get_sample_column(label_column)
    )
    return (has_joined_labels or "Comments" in table.column_names) and all(
        is_number(cell) and len(cell) <= _MAX_TOOL_ID_LENGTH
        for cell in table.get_sample_column(id_column)
    )


def _find_unnamed_id_column(table: InputTable, unnamed_columns: list[int]) -> int | None:
    # Under a header, a nameless column of numbers is the pandas row index.
    if not all(map(str.isdecimal, table.column_names)):
        return None
    cells = {index: table.get_sample_column(index) for index in unnamed_columns}
    unique_number_columns = [
        index
        for index in unnamed_columns
        if compute_match_ratio(cells[index], is_number) == 1
        and len(set(cells[index])) > 0.9 * len(table.sample_rows)
    ]
    return max(unique_number_columns, key=lambda index: len(cells[index][0]), default=None)
