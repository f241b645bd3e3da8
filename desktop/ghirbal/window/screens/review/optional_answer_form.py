"""The toggles of a codebook's optional questions, whose answers are saved with the label."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout

from ghirbal.window.components.codebook_formatting import format_definition, get_title
from ghirbal.window.components.label_buttons import MAX_GRID_COLUMNS, ShortcutButton
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import create_column, create_label, format_tooltip
from ghirbal_core.domain.codebook import Codebook, Question
from ghirbal_core.domain.codebook_validation import OPTIONAL_QUESTION_KEYS
from ghirbal_core.domain.decisions import Answers


class OptionalAnswerForm(QFrame):
    """Hidden until it is opened or has an answer. Only the first question has keys."""

    def __init__(
        self, codebook: Codebook, on_opened: Callable[[], None], on_clicked: Callable[[], None]
    ) -> None:
        super().__init__()
        self.questions = [entry for entry in codebook.further_questions if entry.is_optional]
        self.commands: list[WindowCommand] = []
        self.buttons: dict[tuple[str, str], ShortcutButton] = {}  # by question and option id
        self._answers: dict[str, tuple[str, ...]] = {}
        self._on_opened, self._on_clicked = on_opened, on_clicked
        layout = create_column(spacing=2)
        for question in self.questions:
            if len(self.questions) > 1:
                layout.addWidget(create_label(get_title(question), "caption"))
            layout.addLayout(self._create_grid(question))
        self.setLayout(layout)

    def _create_grid(self, question: Question) -> QGridLayout:
        keys = question.assign_keys(OPTIONAL_QUESTION_KEYS) if question is self.questions[0] else {}
        grid = QGridLayout()
        grid.setSpacing(2)
        for index, option in enumerate(question.active_options):
            title, shortcuts = get_title(option), tuple(keys.get(option.id, ""))
            toggle = partial(self._toggle_option, question, option.id)
            command_title = tr("{option} – {question}", option=title, question=get_title(question))
            self.commands += [WindowCommand(command_title, toggle, shortcuts)] if shortcuts else []
            button = ShortcutButton(WindowCommand(title, toggle, shortcuts))
            button.clicked.connect(self._on_clicked)
            button.setCheckable(True)
            button.setProperty("role", "toggle")
            if definition := format_definition(option, with_examples=True):
                button.setToolTip(format_tooltip(definition))
            grid.addWidget(button, *divmod(index, MAX_GRID_COLUMNS))
            self.buttons[question.id, option.id] = button
        return grid

    def set_answers(self, answers: Mapping[str, tuple[str, ...]]) -> None:
        """Options that have no button, such as retired or imported ones, are kept."""
        self._answers = dict(answers)
        for (question_id, option_id), button in self.buttons.items():
            button.setChecked(option_id in answers.get(question_id, ()))
        self.setVisible(any(answers.values()))

    def get_answers(self) -> Answers:
        return {
            question.id: option_ids[0] if option_ids and not question.is_multiple else option_ids
            for question in self.questions
            for option_ids in [self._answers.get(question.id, ())]
        }

    def open_form(self) -> None:
        self.show()
        self._on_opened()

    def _toggle_option(self, question: Question, option_id: str) -> None:
        selected_ids = self._answers.get(question.id, ())
        if option_id in selected_ids:
            selected_ids = tuple(name for name in selected_ids if name != option_id)
        else:
            selected_ids = (*selected_ids, option_id) if question.is_multiple else (option_id,)
        self.set_answers(self._answers | {question.id: selected_ids})
        self.open_form()
