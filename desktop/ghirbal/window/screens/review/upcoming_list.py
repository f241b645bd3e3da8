"""The list of items that follow the current one in the queue."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.post_rendering import EXCERPT_LENGTH, PostDelegate
from ghirbal.window.toolkit.widgets import create_column, create_label
from ghirbal_core.domain.item import Item

UPCOMING_ITEM_COUNT = 8
LIST_WIDTH = 210


class UpcomingItemList(QWidget):
    item_selected = Signal(int)

    def __init__(self, right_to_left: bool) -> None:
        super().__init__()
        self.setFixedWidth(LIST_WIDTH)
        self.list_widget = QListWidget()
        self.list_widget.setProperty("role", "bare")
        self.list_widget.setAccessibleName(tr("Next"))
        self.list_widget.setItemDelegate(
            PostDelegate(self.list_widget, right_to_left, line_count=2)
        )
        self.list_widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list_widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list_widget.itemClicked.connect(self.select_current_item)
        title_label = create_label(tr("Next"), "strong")
        title_label.setContentsMargins(10, 16, 10, 0)
        self.setLayout(create_column(title_label, self.list_widget, spacing=4))

    def select_current_item(self) -> None:
        if list_item := self.list_widget.currentItem():
            self.item_selected.emit(list_item.data(Qt.ItemDataRole.UserRole))

    def show_items(self, items: list[Item]) -> None:
        if self.list_widget.hasFocus():  # do not replace the rows during keyboard navigation
            return
        self.list_widget.clear()
        for item in items:
            list_item = QListWidgetItem(item.text[:EXCERPT_LENGTH], self.list_widget)
            list_item.setData(Qt.ItemDataRole.UserRole, item.id)
