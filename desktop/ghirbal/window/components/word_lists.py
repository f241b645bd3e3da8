"""Wrapping lists of words: the forms that a search matched, and suggestions to add to it."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import format_tooltip
from ghirbal_core.search.matched_forms import MatchedForm
from ghirbal_core.search.suggestions import SuggestionKind, WordSuggestion

_SPELLING_ROLE = Qt.ItemDataRole.UserRole
_CHECKBOX_WIDTH, _PADDING_WIDTH, _PADDING_HEIGHT = 26, 22, 2


class WrappingWordList(QListWidget):
    """As tall as its content, up to `max_row_count` rows; it scrolls beyond that."""

    def __init__(self, accessible_name: str, max_row_count: int) -> None:
        super().__init__()
        self._max_row_count = max_row_count
        self.setAccessibleName(accessible_name)
        self.setProperty("role", "words")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def add_word(self, spelling: str, item_count: int, extra_width: int = 0) -> QListWidgetItem:
        entry = QListWidgetItem(f"\u2068{spelling}\u2069 \u2066({item_count:,})\u2069", self)
        entry.setData(_SPELLING_ROLE, spelling)
        # The delegate's own size hint omits the style sheet's padding and checkbox.
        text_size = self.fontMetrics().size(0, entry.text())
        entry.setSizeHint(text_size + QSize(_PADDING_WIDTH + extra_width, _PADDING_HEIGHT))
        return entry

    def fit_height(self) -> None:
        self.doItemsLayout()
        row_tops = {self.visualItemRect(self.item(row)).top() for row in range(self.count())}
        row_height = max(self.sizeHintForRow(0), self.fontMetrics().height())
        row_count = min(max(len(row_tops), 1), self._max_row_count)
        self.setFixedHeight(row_count * row_height + 2 * self.frameWidth() + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit_height()


class MatchedFormList(WrappingWordList):
    form_toggled = Signal(str, bool)  # the spelling, and whether it is now excluded

    def __init__(self, max_row_count: int) -> None:
        super().__init__(tr("Forms"), max_row_count)
        self.setToolTip(format_tooltip(tr("Untick a form to leave it out of the search.")))
        self._forms: Sequence[MatchedForm] = ()
        self.itemChanged.connect(self._emit_form_toggled)

    def _emit_form_toggled(self, entry: QListWidgetItem) -> None:
        is_excluded = entry.checkState() == Qt.CheckState.Unchecked
        self.form_toggled.emit(entry.data(_SPELLING_ROLE), is_excluded)

    def show_forms(self, forms: Sequence[MatchedForm]) -> None:
        """Keep the current row and the scroll position if only the ticks differ."""
        previous_forms, self._forms = self._forms, forms
        with QSignalBlocker(self):
            if [(form.spelling, form.item_count) for form in forms] != [
                (form.spelling, form.item_count) for form in previous_forms
            ]:
                self.clear()
                for form in forms:
                    self.add_word(form.spelling, form.item_count, _CHECKBOX_WIDTH)
            for row, form in enumerate(forms):
                state = Qt.CheckState.Unchecked if form.is_excluded else Qt.CheckState.Checked
                self.item(row).setCheckState(state)
        self.fit_height()


class SuggestionList(WrappingWordList):
    word_selected = Signal(str)

    def __init__(self, max_row_count: int) -> None:
        super().__init__(tr("Related"), max_row_count)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._select_word)
        self.itemActivated.connect(self._select_word)

    def _select_word(self, entry: QListWidgetItem) -> None:
        if not entry.isHidden():  # a double click reports the entry twice
            entry.setHidden(True)
            self.word_selected.emit(entry.data(_SPELLING_ROLE))

    def show_suggestions(self, suggestions: Sequence[WordSuggestion]) -> None:
        tooltips = {
            SuggestionKind.ARABIZI: tr("An Arabizi spelling. Click to add it to the search."),
            SuggestionKind.SIMILAR: tr("Used in a similar way. Click to add it to the search."),
            SuggestionKind.CO_OCCURRING: tr(
                "Frequent in the matching posts. Click to add it to the search."
            ),
        }
        self.clear()
        for suggestion in suggestions:
            entry = self.add_word(suggestion.spelling, suggestion.item_count)
            entry.setToolTip(format_tooltip(tooltips[suggestion.kind]))
        self.fit_height()
