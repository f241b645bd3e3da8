"""A table of a file's first rows, with the selected columns first and titled by their role."""

from collections.abc import Mapping
from datetime import tzinfo

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem

from ghirbal.window.toolkit.localisation import format_timestamp, has_right_to_left, tr
from ghirbal.window.toolkit.post_rendering import PostDelegate
from ghirbal.window.toolkit.theme import get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import configure_table, get_absolute_alignment
from ghirbal_core.formats.tables.preview import FilePreview

MAX_COLUMNS = 40


class PreviewTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        configure_table(self, tr("The first rows"))
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setMinimumHeight(scale_pixels(150))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._delegates = {
            right_to_left: PostDelegate(self, right_to_left) for right_to_left in (False, True)
        }

    def show_preview(
        self,
        preview: FilePreview,
        role_titles: Mapping[str, str],
        right_to_left: bool,
        zone: tzinfo,
    ) -> None:
        """Show `preview`. `role_titles` maps each selected column's name to the title of
        its role.
        """
        column_names = list(dict.fromkeys([*role_titles, *preview.columns]))[:MAX_COLUMNS]
        self.clear()
        self.setColumnCount(len(column_names))
        self.setRowCount(len(preview.rows))
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column_index, name in enumerate(column_names):
            cells = [row[preview.columns.index(name)] for row in preview.rows]
            if name == preview.time_column:
                cells = [
                    cell if time is None else format_timestamp(time, zone)
                    for cell, time in zip(cells, preview.times, strict=True)
                ]
            self._populate_column(
                column_index,
                _format_column_title(name, role_titles.get(name)),
                cells,
                is_selected=name in role_titles,
            )
        if preview.text_column is not None:
            self.setItemDelegateForColumn(0, self._delegates[right_to_left])
            self.setColumnWidth(0, scale_pixels(480))
            if len(column_names) <= 4:
                header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _populate_column(
        self, column_index: int, title: str, cells: list[str], *, is_selected: bool
    ) -> None:
        right_to_left = any(map(has_right_to_left, cells))
        header_item = QTableWidgetItem(title)
        header_item.setTextAlignment(get_absolute_alignment(right_to_left))
        header_item.setForeground(
            QColor(get_colours().accent if is_selected else get_colours().muted)
        )
        self.setHorizontalHeaderItem(column_index, header_item)
        self.setItemDelegateForColumn(column_index, self._delegates[right_to_left])
        self.setColumnWidth(column_index, scale_pixels(190))
        for row_index, text in enumerate(cells):
            self.setItem(row_index, column_index, QTableWidgetItem(text))


def _format_column_title(column_name: str, role_title: str | None) -> str:
    if role_title is None or role_title.casefold() == column_name.casefold():
        return role_title or column_name
    return tr("{part}: {name}", part=role_title, name=column_name[:40])
