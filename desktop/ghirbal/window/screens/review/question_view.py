"""Asks one further question in place of the label buttons. One key answers it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from ghirbal.window.components.codebook_formatting import (
    format_definition,
    format_option_titles,
    get_title,
)
from ghirbal.window.components.label_buttons import (
    MAX_GRID_COLUMNS,
    MAX_GRID_HEIGHT,
    MAX_TITLE_LENGTH,
    SHORT_TITLE_LENGTH,
    ShortcutButton,
)
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    format_tooltip,
)
from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.codebook_validation import get_available_keys
from ghirbal_core.review.pending_questions import PendingQuestion

NONE_KEY, SEVERAL_KEY, CONFIRM_KEY = "0", "M", "Return"


class QuestionView(QWidget):
    """A suggestion is shown in words, and is stored only if the reviewer confirms it."""

    def __init__(self, question: Question, on_answer: Callable[[tuple[str, ...]], None]) -> None:
        super().__init__()
        self._question, self._on_answer = question, on_answer
        self._proposed_options: tuple[str, ...] = ()
        keys = question.assign_keys(get_available_keys(question))
        self.option_buttons: dict[str, ShortcutButton] = {}
        self.commands: list[WindowCommand] = []
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        title_length = max(len(get_title(option)) for option in question.active_options)
        column_count = 2 if title_length > SHORT_TITLE_LENGTH else MAX_GRID_COLUMNS
        for index, option in enumerate(question.active_options):
            button = self.option_buttons[option.id] = self._create_button(
                get_title(option)[:MAX_TITLE_LENGTH],
                partial(self._choose_option, option.id),
                keys[option.id],
            )
            button.setProperty("role", "toggle")
            button.setCheckable(True)
            button.setToolTip(
                format_tooltip(format_definition(option, with_examples=True) or get_title(option))
            )
            grid.addWidget(button, *divmod(index, column_count))
            grid.setColumnStretch(index % column_count, 1)
        scroll_area = create_scroll_area(grid)
        scroll_area.setFixedHeight(min(grid.sizeHint().height() + 8, MAX_GRID_HEIGHT))
        self.confirm_button = self._create_button("", self.confirm_answer, CONFIRM_KEY)
        action_buttons = []
        self._is_choosing_several = False
        if question.is_multiple:
            action_buttons = [
                self._create_button(tr("None of these"), partial(on_answer, ()), NONE_KEY),
                self._create_button(tr("Several"), self._start_choosing_several, SEVERAL_KEY),
            ]
        self.setLayout(
            create_column(
                create_row(create_label(get_title(question), "strong", wrap=True)),
                scroll_area,
                create_row(self.confirm_button, STRETCH, *action_buttons, spacing=2),
                spacing=4,
            )
        )

    def _create_button(self, title: str, callback: Callable[[], None], key: str) -> ShortcutButton:
        self.commands.append(WindowCommand(title, callback, (key,) if key else ()))
        return ShortcutButton(self.commands[-1])

    def show_question(self, pending: PendingQuestion) -> None:
        """An existing answer takes priority over the suggestion."""
        self._is_choosing_several = False
        self._select_options(pending.answered_options)
        self._proposed_options = pending.answered_options or pending.suggested_options
        titles = format_option_titles(self._question, self._proposed_options)
        self._set_confirm_title(
            tr("Keep: {options}", options=titles)
            if pending.answered_options
            else tr("Suggested: {options}", options=titles)
        )
        self.confirm_button.setVisible(bool(self._proposed_options))

    def _set_confirm_title(self, title: str) -> None:
        self.confirm_button.title_label.setText(title)
        self.confirm_button.setAccessibleName(title)

    def _select_options(self, option_ids: tuple[str, ...]) -> None:
        self._selected_options = option_ids
        for option_id, button in self.option_buttons.items():
            button.setChecked(option_id in option_ids)

    def _choose_option(self, option_id: str) -> None:
        if not self._is_choosing_several:
            self._on_answer((option_id,))
        elif option_id in self._selected_options:
            self._select_options(
                tuple(name for name in self._selected_options if name != option_id)
            )
        else:
            self._select_options((*self._selected_options, option_id))

    def _start_choosing_several(self) -> None:
        self._is_choosing_several = True
        self._set_confirm_title(tr("Save those that you chose"))
        self.confirm_button.show()

    def confirm_answer(self) -> None:
        if self._is_choosing_several:
            self._on_answer(self._selected_options)
        elif self._proposed_options:
            self._on_answer(self._proposed_options)
