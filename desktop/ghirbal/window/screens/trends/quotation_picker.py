"""A searchable list of confirmed posts, in which the user ticks those that a report quotes."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import get_layout_direction, tr, translate_message
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_column, create_label, format_tooltip
from ghirbal_core.domain.item import Item
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.report.quotations import list_quotable_items
from ghirbal_resources.messages import GhirbalError

_EXCERPT_LENGTH = 280
_ID_ROLE = Qt.ItemDataRole.UserRole


class QuotationPicker(QWidget):
    def __init__(self, project: Project, item_filter: ItemFilter) -> None:
        super().__init__()
        self._project, self._item_filter = project, item_filter
        self._selected_items: dict[int, Item] = {}
        self._listed_items: dict[int, Item] = {}
        self._query = AsyncQuery(self, self._show_items, self._show_error)
        self.search_field = QLineEdit(placeholderText=tr("Search the confirmed posts"))
        self.search_field.setAccessibleName(tr("Search the confirmed posts"))
        self.search_field.textChanged.connect(self.load_items)
        self.item_list = QListWidget()
        self.item_list.setAccessibleName(tr("Posts"))
        self.item_list.setLayoutDirection(get_layout_direction(project.task.is_right_to_left))
        self.item_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.item_list.setMinimumHeight(scale_pixels(70))
        self.item_list.setMaximumHeight(scale_pixels(150))
        self.item_list.itemChanged.connect(self._handle_check_change)
        self._status_label = create_label(role="caption")
        self._status_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(create_column(self.search_field, self.item_list, self._status_label))

    @property
    def selected_ids(self) -> tuple[int, ...]:
        return tuple(self._selected_items)

    def load_items(self) -> None:
        item_filter = replace(self._item_filter, query=self.search_field.text())
        self._query.submit_request(partial(list_quotable_items, self._project, item_filter))

    def _show_items(self, items: list[Item]) -> None:
        """List the chosen items first, so that a search never hides one."""
        self._listed_items = self._selected_items | {item.id: item for item in items}
        with QSignalBlocker(self.item_list):
            self.item_list.clear()
            for item in self._listed_items.values():
                text = " ".join(item.text[:_EXCERPT_LENGTH].split())
                row = QListWidgetItem(f"\u2068{text}\u2069", self.item_list)
                row.setToolTip(format_tooltip(text))
                row.setData(_ID_ROLE, item.id)
                is_selected = item.id in self._selected_items
                row.setCheckState(Qt.CheckState.Checked if is_selected else Qt.CheckState.Unchecked)
        self._update_status()

    def _show_error(self, error: GhirbalError) -> None:
        self._status_label.setText(translate_message(error.message))

    def _handle_check_change(self, row: QListWidgetItem) -> None:
        item = self._listed_items[row.data(_ID_ROLE)]
        if row.checkState() == Qt.CheckState.Checked:
            self._selected_items[item.id] = item
        else:
            self._selected_items.pop(item.id, None)
        self._update_status()

    def _update_status(self) -> None:
        self._status_label.setText(
            tr(
                "Chosen: {count:,}. A quoted post can be traced by searching for its words.",
                count=len(self._selected_items),
            )
            if self._listed_items
            else tr("No confirmed post matches.")
        )
