"""Shows the forms that a search matched and related words, and edits the search with them."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from ghirbal.window.components.word_lists import MatchedFormList, SuggestionList
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import create_label
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.search.matched_forms import MatchedForm, list_matched_forms, set_form_excluded
from ghirbal_core.search.suggestions import WordSuggestion, suggest_words


class QueryPanel(QWidget):
    """Owns `excluded_forms`, and appends a selected suggestion to `query_field`."""

    changed = Signal()

    def __init__(self, workspace: Workspace, query_field: QLineEdit, max_row_count: int) -> None:
        super().__init__()
        self.excluded_forms: frozenset[str] = frozenset()
        self._workspace, self._query_field = workspace, query_field
        self._described_filter = NO_FILTER
        self.form_list = MatchedFormList(max_row_count)
        self.suggestion_list = SuggestionList(max_row_count)
        self._captions = {}
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(2)
        layout.setColumnStretch(1, 1)
        for row, word_list in enumerate((self.form_list, self.suggestion_list)):
            caption = self._captions[word_list] = create_label(
                word_list.accessibleName(), "caption"
            )
            caption.setContentsMargins(0, 4, 0, 0)
            layout.addWidget(caption, row, 0, Qt.AlignmentFlag.AlignTop)
            layout.addWidget(word_list, row, 1)
        self._forms_query = AsyncQuery(self, self._show_forms, lambda _: self._show_forms([]))
        self._suggestions_query = AsyncQuery(
            self, self._show_suggestions, lambda _: self._show_suggestions([])
        )
        self.form_list.form_toggled.connect(self._toggle_form)
        self.suggestion_list.word_selected.connect(self._add_alternative)
        self._update_visibility()

    def describe_filter(self, item_filter: ItemFilter) -> None:
        """Load the forms and suggestions of the query of `item_filter`."""
        project, previous_query = self._workspace.project, self._described_filter.query
        self._described_filter = item_filter
        self._forms_query.submit_request(partial(list_matched_forms, project, item_filter))
        # Words from the posts may be as offensive as the text that the user chose to hide.
        if (
            item_filter.query != previous_query
            and not self._workspace.preferences.hide_flagged_text
        ):
            self._suggestions_query.submit_request(
                partial(suggest_words, project, item_filter.query)
            )

    def _show_forms(self, forms: list[MatchedForm]) -> None:
        self.form_list.show_forms(forms)
        self._update_visibility()

    def _show_suggestions(self, suggestions: list[WordSuggestion]) -> None:
        self.suggestion_list.show_suggestions(suggestions)
        self._update_visibility()

    def _update_visibility(self) -> None:
        for word_list, caption in self._captions.items():
            word_list.setVisible(word_list.count() > 0)
            caption.setVisible(word_list.count() > 0)
        self.setHidden(not (self.form_list.count() or self.suggestion_list.count()))

    def _toggle_form(self, spelling: str, is_excluded: bool) -> None:
        self.excluded_forms = set_form_excluded(self.excluded_forms, spelling, is_excluded)
        self.changed.emit()

    def _add_alternative(self, spelling: str) -> None:
        self._query_field.setText(f"{self._query_field.text().strip()} OR {spelling}")
        self.changed.emit()


def get_query_help() -> str:
    return tr(
        "A word finds its plurals, feminine forms and attached particles. "
        "Combine words with OR, NOT and brackets. Quotation marks match exactly."
    )
