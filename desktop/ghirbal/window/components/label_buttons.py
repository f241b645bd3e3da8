"""Buttons and commands that assign a label, each with its keyboard shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QSizePolicy, QWidget

from ghirbal.window.components.review_formatting import get_label_tone
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_term
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    create_shortcut_label,
    escape_mnemonics,
    format_tooltip,
    set_tone,
)
from ghirbal_models.task import Task

LABEL_SHORTCUTS = (*"123456789", *(f"Alt+{digit}" for digit in "123456789"))
SHORT_TITLE_LENGTH, MAX_TITLE_LENGTH = 15, 28
MAX_GRID_COLUMNS = 3
MAX_GRID_HEIGHT = 170


class ShortcutButton(QPushButton):
    """A button that displays its shortcut.

    A click does not take focus, so Space remains the skip shortcut.
    """

    def __init__(self, command: WindowCommand, *, large: bool = False) -> None:
        super().__init__()
        self.title_label = create_label(command.title, "strong" if large else "muted")
        self.setAccessibleName(command.title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setProperty("role", "plain" if large else "tab")
        self.clicked.connect(wrap_with_error_dialog(self, command.callback))
        self._content_layout = create_row(
            STRETCH,
            *map(create_shortcut_label, command.shortcuts[:1]),
            self.title_label,
            STRETCH,
            spacing=0,
        )
        self._content_layout.insertSpacing(2, 7)
        vertical_margin = scale_pixels(11) if large else 4
        self._content_layout.setContentsMargins(8, vertical_margin, 8, vertical_margin)
        self.setLayout(self._content_layout)

    def sizeHint(self) -> QSize:
        return self._content_layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content_layout.minimumSize()


def build_label_commands(task: Task, on_label: Callable[[str], None]) -> list[WindowCommand]:
    shortcuts = task.keys or LABEL_SHORTCUTS
    return [
        WindowCommand(
            translate_term(label_name),
            partial(on_label, label_name),
            tuple(filter(None, shortcuts[label_index : label_index + 1])),
        )
        for label_index, label_name in enumerate(task.labels)
        if label_name not in task.retired
    ]


class LabelButtonGrid(QWidget):
    def __init__(self, task: Task, commands: list[WindowCommand]) -> None:
        super().__init__()
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        has_long_titles = max(len(command.title) for command in commands) > SHORT_TITLE_LENGTH
        column_count = 2 if has_long_titles or len(commands) in (2, 4) else MAX_GRID_COLUMNS
        self.buttons = [
            ShortcutButton(command, large=len(commands) <= 2 * MAX_GRID_COLUMNS)
            for command in commands
        ]
        for label_index, (label_name, label_button) in enumerate(
            zip(task.active_labels, self.buttons, strict=True)
        ):
            set_tone(label_button, get_label_tone(task, label_name))
            label_button.setToolTip(
                format_tooltip(translate_term(label_name))
                if len(label_name) > MAX_TITLE_LENGTH
                else ""
            )
            grid.addWidget(label_button, *divmod(label_index, column_count))
            grid.setColumnStretch(label_index % column_count, 1)
        self.show_affected_count(1)
        if len(commands) <= MAX_GRID_COLUMNS:
            self.setLayout(grid)
        else:
            self.setLayout(create_column(create_scroll_area(grid)))
            self.setFixedHeight(min(grid.sizeHint().height() + 12, MAX_GRID_HEIGHT))

    def show_affected_count(self, item_count: int) -> None:
        """Show on each button the `item_count` that one click labels."""
        half_length = MAX_TITLE_LENGTH // 2
        for label_button in self.buttons:
            title = label_button.accessibleName()
            title = (
                title
                if len(title) <= MAX_TITLE_LENGTH
                else f"{title[:half_length]}…{title[-half_length:]}"
            )
            label_button.title_label.setText(
                title if item_count == 1 else f"{isolate_text(title)}  ×{item_count:,}"
            )


# Labelling more items than this requires confirmation, since they cannot all have been read.
BULK_CONFIRMATION_THRESHOLD = 100


MAX_TOTAL_TITLE_LENGTH = 30  # in characters


def create_label_buttons(task: Task, on_label: Callable[[str], None]) -> list[QPushButton]:
    """Return one button per label of `task`, or one menu button if the titles are too long."""
    commands = build_label_commands(task, on_label)
    titles = ["  ".join([*command.shortcuts[:1], command.title]) for command in commands]
    if sum(map(len, titles)) > MAX_TOTAL_TITLE_LENGTH:
        menu_button = create_button(tr("Label as…"), lambda: None)
        menu_button.setMenu(menu := QMenu(menu_button))
        for title, command in zip(titles, commands, strict=True):
            menu.addAction(escape_mnemonics(title)).triggered.connect(
                wrap_with_error_dialog(menu_button, command.callback)
            )
        return [menu_button]
    buttons = [
        create_button(title, command.callback)
        for title, command in zip(titles, commands, strict=True)
    ]
    for label_button, label_name in zip(buttons, task.active_labels, strict=True):
        set_tone(label_button, get_label_tone(task, label_name))
    return buttons
