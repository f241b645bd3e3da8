"""A table of the files of one import, each with its platform, counts and dates."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from ghirbal.window.screens.imports.import_form import ImportForm
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.theme import get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import configure_table, format_tooltip, get_leading_alignment

MAX_VISIBLE_ROWS = 6
_ROW_HEIGHT = 28
_STATUS_COLUMN = 5


class ImportFileList(QTableWidget):
    """A file is imported only if its row is ticked. A file that cannot be read is unticked."""

    inclusion_changed = Signal()

    def __init__(self) -> None:
        super().__init__(0, _STATUS_COLUMN + 1)
        configure_table(self, tr("Files to import"))
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setHorizontalHeaderLabels(
            [tr("File"), tr("Platform"), tr("Posts"), tr("Left out"), tr("Dates"), tr("Status")]
        )
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().setDefaultSectionSize(scale_pixels(_ROW_HEIGHT))
        for column, width in enumerate((260, 110, 120, 90, 290)):
            self.setColumnWidth(column, scale_pixels(width))
        self.horizontalHeader().setSectionResizeMode(_STATUS_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.itemChanged.connect(self._handle_item_change)

    def show_forms(self, forms: Sequence[ImportForm]) -> None:
        self.setRowCount(len(forms))
        for row, form in enumerate(forms):
            name_item = self._set_cell(row, 0, form.source.name)
            name_item.setCheckState(Qt.CheckState.Checked)
            form.changed.connect(partial(self._update_row, row, form))
            form.preview_failed.connect(partial(name_item.setCheckState, Qt.CheckState.Unchecked))
            self._update_row(row, form)
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height()
            + scale_pixels(_ROW_HEIGHT) * min(len(forms), MAX_VISIBLE_ROWS)
            + 2 * self.frameWidth()
        )
        self.setCurrentCell(0, 0)

    def is_included(self, row: int) -> bool:
        item = self.item(row, 0)
        return item is not None and item.checkState() == Qt.CheckState.Checked

    def _handle_item_change(self, item: QTableWidgetItem) -> None:
        if item.column() == 0:
            self.inclusion_changed.emit()

    def _set_cell(self, row: int, column: int, text: str) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        item.setTextAlignment(get_leading_alignment())
        item.setToolTip(format_tooltip(text) if text else "")
        self.setItem(row, column, item)
        return item

    def _update_row(self, row: int, form: ImportForm) -> None:
        for column, text in enumerate(form.format_summary(), 1):
            self._set_cell(row, column, text)
        status_item = self._set_cell(
            row, _STATUS_COLUMN, tr("Ready") if form.is_ready else form.status_text
        )
        if not form.is_ready:
            status_item.setForeground(QColor(get_colours().flagged))
