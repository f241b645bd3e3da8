"""Selects the table's sort order from a combo box or by a click on a column header."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView

from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal_core.search.filtering import SortKey, SortOrder
from ghirbal_resources.messages import Message

# The first click on a column header selects the first order with that column's key.
_SORT_ORDER_TITLES = {
    SortOrder(): Message("Usual order"),
    SortOrder(SortKey.NATURAL, descending=True): Message("Reverse order"),
    SortOrder(SortKey.RISK, descending=True): Message("Highest score first"),
    SortOrder(SortKey.RISK): Message("Lowest score first"),
    SortOrder(SortKey.TIME, descending=True): Message("Newest first"),
    SortOrder(SortKey.TIME): Message("Oldest first"),
    SortOrder(SortKey.CONSENSUS, descending=True): Message("By label or queue"),
    SortOrder(SortKey.REVIEWER): Message("By reviewer"),
}


class SortOrderBox(QComboBox):
    def __init__(
        self, header: QHeaderView, sort_keys: Sequence[SortKey], score_titles: Mapping[str, str]
    ) -> None:
        """`sort_keys` has the sort key of each column of `header`.

        `score_titles` names the options and signals that can be sorted by.
        """
        super().__init__()
        self._header = header
        self._sort_keys = sort_keys
        self._sort_orders = [order for order in _SORT_ORDER_TITLES if order.key in sort_keys]
        self.setAccessibleName(tr("Order"))
        self.addItems([translate_message(_SORT_ORDER_TITLES[order]) for order in self._sort_orders])
        for column, title in score_titles.items() if SortKey.RISK in sort_keys else ():
            self._sort_orders.append(SortOrder(SortKey.RISK, descending=True, column=column))
            self.addItem(tr("Likeliest first: {title}", title=title))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(16)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        self.currentIndexChanged.connect(self._update_sort_indicator)
        header.sectionClicked.connect(self._on_header_clicked)

    @property
    def sort_order(self) -> SortOrder:
        return self._sort_orders[self.currentIndex()]

    def _on_header_clicked(self, section: int) -> None:
        column_orders = [
            order
            for order in self._sort_orders
            if order.key == self._sort_keys[section] and not order.column
        ]
        self.setCurrentIndex(
            self._sort_orders.index(
                column_orders[-1] if self.sort_order == column_orders[0] else column_orders[0]
            )
        )
        self._update_sort_indicator()

    def _update_sort_indicator(self) -> None:
        order, directions = self.sort_order, Qt.SortOrder
        self._header.setSortIndicatorShown(order != SortOrder() and not order.column)
        self._header.setSortIndicator(
            self._sort_keys.index(order.key),
            directions.DescendingOrder if order.descending else directions.AscendingOrder,
        )
