"""The keyboard shortcuts dialog, generated from the same commands as the menus."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    create_shortcut_label,
)

COLUMN_COUNT = 3


class ShortcutsDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, command_groups: Mapping[str, Sequence[WindowCommand]]
    ) -> None:
        super().__init__(parent, tr("Keyboard shortcuts"), 960)
        columns = [create_column(spacing=4) for _ in range(COLUMN_COUNT)]
        for title, commands in command_groups.items():
            if commands_with_shortcuts := [command for command in commands if command.shortcuts]:
                shortest_column = min(columns, key=lambda column_layout: column_layout.count())
                shortest_column.addWidget(create_label(title, "strong"))
                for command in commands_with_shortcuts:
                    title_label = create_label(command.title.rstrip("…"), "muted")
                    shortest_column.addLayout(
                        create_row(
                            title_label, STRETCH, create_shortcut_label(command.shortcuts[0])
                        )
                    )
                shortest_column.addSpacing(10)
        for column_layout in columns:
            column_layout.addStretch(1)
        note = tr("Under an Arabic keyboard layout, press the key that bears the Latin letter.")
        self.add_content(create_scroll_area(create_row(*columns, spacing=36, margin=2)))
        self.button_layout.insertWidget(0, create_label(note, "caption"))
        self.resize(self.minimumWidth(), parent.height() - 40)
