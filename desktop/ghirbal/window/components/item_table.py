"""A virtualised item table that loads only the visible pages of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ghirbal.window.components.item_formatting import get_hidden_text_placeholder
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.post_rendering import EXCERPT_LENGTH, PostDelegate
from ghirbal.window.toolkit.theme import create_font, get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import configure_table, get_leading_alignment
from ghirbal_core.search.filtering import ItemTableRow, get_table_rows
from ghirbal_models.utils.scores import IntArray

PAGE_SIZE = 64
MAX_CACHED_PAGES = 4
MIN_TEXT_COLUMN_WIDTH = 280
# Qt stores a selection as a list of row ranges, and is very slow when that list is long.
MAX_SELECTION_RANGES = 500

ModelIndex = QModelIndex | QPersistentModelIndex
RowsByPage = dict[int, dict[int, ItemTableRow]]
_ROOT_INDEX = QModelIndex()
_ROLE = Qt.ItemDataRole


@dataclass(frozen=True)
class ItemTableColumn:
    """A column after the text column. `get_tone` returns the name of a theme colour."""

    title: str
    width: int
    get_text: Callable[[ItemTableRow], str]
    get_tone: Callable[[ItemTableRow], str] = lambda _: "muted"
    is_bold: Callable[[ItemTableRow], bool] = lambda _: False


def _get_selection_ranges(selection: QItemSelection) -> list[QItemSelectionRange]:
    return [selection.at(index) for index in range(selection.count())]


class _ItemTableModel(QAbstractTableModel):
    def __init__(
        self, table: ItemTable, columns: Sequence[ItemTableColumn], right_to_left: bool
    ) -> None:
        super().__init__(table)
        self._table = table
        self._columns = columns
        self._text_column = ItemTableColumn(
            "",
            0,
            lambda item_row: (
                get_hidden_text_placeholder()
                if table.is_text_hidden(item_row)
                else item_row.item.text[:EXCERPT_LENGTH]
            ),
        )
        self._alignment = get_leading_alignment()
        horizontal_alignment = (
            Qt.AlignmentFlag.AlignRight if right_to_left else Qt.AlignmentFlag.AlignLeft
        )
        self._text_alignment = (
            horizontal_alignment | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter
        )
        self._bold_font = create_font(bold=True)

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self._table.ids)

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else 1 + len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _ROLE.TextAlignmentRole and section == 0:
            return self._text_alignment
        if role == _ROLE.DisplayRole:
            return self._columns[section - 1].title if section else tr("Post")
        return None

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return self._alignment if index.column() else self._text_alignment
        if role not in (_ROLE.DisplayRole, _ROLE.ForegroundRole, _ROLE.FontRole):
            return None
        if (item_row := self._table.get_row(index.row())) is None:
            return None
        column = self._columns[index.column() - 1] if index.column() else self._text_column
        if role == _ROLE.ForegroundRole:
            return QColor(get_colours().to_variables()[column.get_tone(item_row)])
        if role == _ROLE.FontRole:
            return self._bold_font if column.is_bold(item_row) else None
        return column.get_text(item_row)


class _HiddenTextDelegate(PostDelegate):
    def __init__(self, table: ItemTable, right_to_left: bool) -> None:
        super().__init__(table, right_to_left)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        item_row = self._table.get_row(index.row())
        if item_row and self._table.is_text_hidden(item_row):
            QStyledItemDelegate.paint(self, painter, option, index)
        else:
            super().paint(painter, option, index)


class ItemTable(QTableView):
    """Emits `selection_updated` when the selection, the current row or their data change."""

    selection_updated = Signal()

    def __init__(
        self, workspace: Workspace, accessible_name: str, columns: Sequence[ItemTableColumn]
    ) -> None:
        super().__init__()
        self.ids: IntArray = np.empty(0, dtype=np.int64)
        self._workspace = workspace
        self._page_cache: RowsByPage = {}
        self._revealed_ids: set[int] = set()
        self._reload_query = AsyncQuery(self, self._set_page_cache)
        self._table_model = _ItemTableModel(self, columns, workspace.task.is_right_to_left)
        self.setModel(self._table_model)
        configure_table(self, accessible_name)
        self.setItemDelegateForColumn(0, _HiddenTextDelegate(self, workspace.task.is_right_to_left))
        header = self.horizontalHeader()
        # To draw itself, a header that shares the selection visits every selected row.
        header.setSelectionModel(QItemSelectionModel(self._table_model, self))
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(scale_pixels(40))
        self._column_widths = [scale_pixels(column.width) for column in columns]
        for section, width in enumerate(self._column_widths, 1):
            header.resizeSection(section, width)
        self.selectionModel().selectionChanged.connect(self.selection_updated)
        self.selectionModel().currentRowChanged.connect(self.selection_updated)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hide trailing columns if the text column would be narrower
        than `MIN_TEXT_COLUMN_WIDTH`.
        """
        for section, cumulative_width in enumerate(accumulate(self._column_widths), 1):
            self.setColumnHidden(
                section,
                section > 2
                and self.width() - cumulative_width < scale_pixels(MIN_TEXT_COLUMN_WIDTH),
            )
        super().resizeEvent(event)

    def moveCursor(
        self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Make Home and End move to the first and last row, since selection is by row."""
        if action in (self.CursorAction.MoveHome, self.CursorAction.MoveEnd):
            modifiers |= Qt.KeyboardModifier.ControlModifier
        return super().moveCursor(action, modifiers)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Skip Qt's per-cell accessibility events above `PAGE_SIZE` rows, where they are slow."""
        if (
            sum(
                selection_range.height()
                for selection_range in [
                    *_get_selection_ranges(selected),
                    *_get_selection_ranges(deselected),
                ]
            )
            > PAGE_SIZE
        ):
            self.viewport().update()
        else:
            super().selectionChanged(selected, deselected)

    def keyboardSearch(self, search: str) -> None:
        """Disabled: letter keys are shortcuts, and Qt's search would load every row."""

    def get_row(self, row_index: int) -> ItemTableRow | None:
        if not 0 <= row_index < len(self.ids):
            return None
        page_index = row_index // PAGE_SIZE
        if page_index not in self._page_cache:
            retained_pages = dict(list(self._page_cache.items())[1 - MAX_CACHED_PAGES :])
            self._page_cache = retained_pages | self._load_pages(self.ids, [page_index])
        return self._page_cache[page_index].get(int(self.ids[row_index]))

    def _load_pages(self, ids: IntArray, page_indices: Sequence[int]) -> RowsByPage:
        project = self._workspace.project
        return {
            page_index: {
                item_row.item.id: item_row
                for item_row in get_table_rows(project, ids[page_index * PAGE_SIZE :][:PAGE_SIZE])
            }
            for page_index in page_indices
        }

    def reload_rows(self) -> None:
        """Reload the cached pages without changing the row order."""
        ids, page_indices = self.ids, list(self._page_cache)
        self._reload_query.submit_request(lambda: self._load_pages(ids, page_indices))

    def _set_page_cache(self, pages: RowsByPage) -> None:
        self._page_cache = pages
        self._repaint_rows()

    def _repaint_rows(self) -> None:
        self.viewport().update()
        self.selection_updated.emit()

    @property
    def current_row(self) -> ItemTableRow | None:
        return self.get_row(self.currentIndex().row())

    @property
    def selected_ids(self) -> IntArray:
        """The ids of the selected items, in table order."""
        selected_mask = np.zeros(len(self.ids), dtype=bool)
        for selection_range in _get_selection_ranges(self.selectionModel().selection()):
            selected_mask[selection_range.top() : selection_range.bottom() + 1] = True
        ids: IntArray = self.ids[selected_mask]
        return ids

    def show_items(self, ids: IntArray, *, preserve_state: bool = False) -> None:
        """Display `ids`. `preserve_state` keeps the scroll position and the selected items or, if
        none remain, the current row index.
        """
        self._reload_query.cancel_request()
        if preserve_state and np.array_equal(ids, self.ids):
            self._set_page_cache({})
            return
        selected_ids, row_index = self.selected_ids, self.currentIndex().row()
        scroll_position = self.verticalScrollBar().value() if preserve_state else 0
        self._table_model.beginResetModel()
        self.ids, self._page_cache = ids, {}
        self._table_model.endResetModel()
        self.updateGeometries()
        if preserve_state and len(selected_ids) and len(ids):
            retained_rows = np.flatnonzero(np.isin(ids, selected_ids))
            self.select_rows(
                retained_rows if len(retained_rows) else np.array([min(row_index, len(ids) - 1)])
            )
        self.verticalScrollBar().setValue(scroll_position)
        self.selection_updated.emit()

    def select_row(self, row_index: int) -> None:
        if 0 <= row_index < len(self.ids):
            self.select_rows(np.array([row_index]))

    def select_rows(self, row_indices: IntArray) -> None:
        """Select `row_indices`, which must be ascending. The first becomes the current row."""
        range_starts = np.flatnonzero(np.diff(row_indices, prepend=-2) != 1)
        selection, get_model_index = QItemSelection(), self._table_model.index
        if len(range_starts) <= MAX_SELECTION_RANGES:
            for row_range in np.split(row_indices, range_starts[1:]):
                selection.select(
                    get_model_index(int(row_range[0]), 0),
                    get_model_index(int(row_range[-1]), self._table_model.columnCount() - 1),
                )
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(
            get_model_index(int(row_indices[0]), 0), flags.NoUpdate
        )
        self.selectionModel().select(selection, flags.ClearAndSelect)

    def is_text_hidden(self, item_row: ItemTableRow) -> bool:
        hide_flagged_text = self._workspace.preferences.hide_flagged_text
        return (
            hide_flagged_text
            and item_row.may_be_flagged
            and item_row.item.id not in self._revealed_ids
        )

    def toggle_text_visibility(self) -> None:
        if (item_row := self.current_row) and self.is_text_hidden(item_row):
            self._revealed_ids.update([item_row.item.id, *self.selected_ids.tolist()])
        else:
            self._revealed_ids.clear()
        self._repaint_rows()
