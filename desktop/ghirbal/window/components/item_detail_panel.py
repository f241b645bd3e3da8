"""Shows one item's full text and decision history."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QStackedWidget

from ghirbal.window.components.codebook_formatting import get_title
from ghirbal.window.components.item_formatting import format_decision, get_hidden_text_placeholder
from ghirbal.window.components.item_table import ItemTable
from ghirbal.window.components.review_formatting import format_reviewer_decision
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import (
    format_item_time,
    format_timestamp,
    join_isolated,
    tr,
    translate_term,
)
from ghirbal.window.toolkit.post_rendering import EXCERPT_LENGTH, PostView, isolate_links
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    LayoutChild,
    clear_layout,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
)
from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.decisions import Decision, get_active_decisions
from ghirbal_core.domain.item import Item

MAX_LISTED_DECISIONS = 30
# The item, its import's name, its decisions on the label and on further questions, and whether
# its text is hidden.
type _ItemHistory = tuple[Item, str, Sequence[Decision], Sequence[Decision], bool]


def _create_history_entry(decision: Decision, *, is_active: bool, is_text_hidden: bool) -> QLayout:
    decision_details = decision.details
    reviewer = decision.reviewer or tr("Imported")
    detail_lines = [join_isolated(reviewer, format_timestamp(decision.time))]
    if decision_details.note and not is_text_hidden:
        detail_lines.append(tr("Note: {note}", note=decision_details.note[:EXCERPT_LENGTH]))
    if decision_details.corrected_text and not is_text_hidden:
        text = isolate_links(decision_details.corrected_text[:EXCERPT_LENGTH])
        detail_lines.append(tr("Corrected to: {text}", text=text))
    state_label = create_label("" if is_active else tr("replaced"), "caption")
    title_row = create_row(
        create_label(format_decision(decision), "strong" if is_active else "muted"),
        state_label,
        STRETCH,
    )
    return create_column(
        title_row,
        *(create_label(detail_line, "caption", wrap=True) for detail_line in detail_lines),
        spacing=0,
    )


def _format_text_with_claim(item: Item) -> str:
    if (claim := item.details.claim) is None:
        return item.text
    return tr("Claim: {claim}", claim=claim) + f"\n\n{item.text}"


class ItemDetailPanel(QFrame):
    """Shows the current row of `table`. `children` are inserted below the text."""

    def __init__(self, workspace: Workspace, table: ItemTable, *children: LayoutChild) -> None:
        super().__init__()
        self._project = workspace.project
        self._table = table
        self._display_key: object = ()
        self._history_query = AsyncQuery(self, self._show_history)
        self.post_view = PostView(workspace.task.is_right_to_left, 16)
        self.post_view.setMinimumHeight(scale_pixels(70))
        self._placeholder_label = create_label("", "muted", wrap=True, centred=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.post_view)
        self._pages.addWidget(self._placeholder_label)
        self._origin_label = create_label("", "caption", wrap=True)
        self._history_title = create_label(tr("History"), "strong")
        self._history_layout = create_column(spacing=8)
        scroll_area = create_scroll_area(
            create_column(
                *children, self._origin_label, self._history_title, self._history_layout, STRETCH
            )
        )
        scroll_area.setAccessibleName(tr("History"))
        scroll_area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = create_column(self._pages, scroll_area, margin=14)
        layout.setStretchFactor(self._pages, 1)
        layout.setStretchFactor(scroll_area, 1)
        self.setProperty("role", "card")
        self.setLayout(layout)
        table.selection_updated.connect(self._on_selection_changed)
        self._on_selection_changed()

    def _on_selection_changed(self) -> None:
        item_row = self._table.current_row
        is_text_hidden = bool(item_row and self._table.is_text_hidden(item_row))
        self._history_title.setVisible(item_row is not None)
        if (display_key := item_row and (item_row.item, is_text_hidden)) != self._display_key:
            self._display_key = display_key
            self.post_view.set_text(
                _format_text_with_claim(item_row.item) if item_row and not is_text_hidden else ""
            )
            self._placeholder_label.setText(
                get_hidden_text_placeholder()
                if item_row
                else tr("Choose a row to read all of it here.")
            )
            self._pages.setCurrentWidget(
                self.post_view if item_row and not is_text_hidden else self._placeholder_label
            )
            self._origin_label.clear()
            clear_layout(self._history_layout)
        if item_row is None:
            self._history_query.cancel_request()
            return
        project, item = self._project, item_row.item

        def load_history() -> _ItemHistory:
            source_names = [
                import_record.name
                for import_record in project.get_imports()
                if import_record.id == item.import_id
            ]
            answer_history = [
                decision
                for question_id in project.codebook.answer_columns
                for decision in project.get_decisions(item.id, question_id)
            ]
            return (
                item,
                "".join(source_names),
                project.get_decisions(item.id),
                answer_history,
                is_text_hidden,
            )

        self._history_query.submit_request(load_history)

    def _show_answers(self, answer_history: Sequence[Decision]) -> None:
        """List each reviewer's current answers to the further questions."""
        for question_id in dict.fromkeys(decision.question for decision in answer_history):
            question = self._project.codebook.find_question(question_id) or Question(question_id)
            history = [decision for decision in answer_history if decision.question == question_id]
            if answers := [
                format_reviewer_decision(decision, question)
                for decision in get_active_decisions(history)
                if decision.label or decision.options
            ]:
                self._history_layout.addLayout(
                    create_column(
                        create_label(get_title(question), "strong", wrap=True),
                        create_label("\n".join(answers), "caption", wrap=True),
                        spacing=0,
                    )
                )

    def _show_history(self, result: _ItemHistory) -> None:
        item, source_name, history, answer_history, is_text_hidden = result
        origin_fields = [
            format_item_time(item, self._project.time_zone),
            translate_term(item.details.platform or ""),
            source_name[:60],
            item.source_id or "",
        ]
        self._origin_label.setText(join_isolated(*origin_fields))
        clear_layout(self._history_layout)
        active_decisions = get_active_decisions(history)
        for decision in reversed(history[-MAX_LISTED_DECISIONS:]):
            is_active = decision in active_decisions or decision is history[-1]
            self._history_layout.addLayout(
                _create_history_entry(
                    decision,
                    is_active=is_active,
                    is_text_hidden=is_text_hidden,
                )
            )
        self._show_answers(answer_history)
        if not history:
            self._history_layout.addWidget(
                create_label(tr("Nobody has decided this yet."), "muted", wrap=True)
            )
