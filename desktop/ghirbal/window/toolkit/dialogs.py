"""The dialog base class and the file dialogs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QPushButton, QWidget

from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    LayoutChild,
    create_button,
    create_column,
    create_label,
    create_row,
)


class BaseDialog(QDialog):
    """A title, a body and buttons. Show it with `open()`; it deletes itself when closed."""

    def __init__(self, parent: QWidget, title: str, min_width: int = 480) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(
            min(scale_pixels(min_width), self.screen().availableSize().width() - 40)
        )
        self.body_layout = create_column(spacing=10)
        self.close_button = create_button(tr("Close"), self.reject)
        self.button_layout = create_row(STRETCH, self.close_button)
        layout = create_column(
            create_label(title, "heading"),
            self.body_layout,
            self.button_layout,
            spacing=14,
            margin=22,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def add_content(self, *children: LayoutChild) -> None:
        self.body_layout.addLayout(create_column(*children, spacing=10))

    def add_primary_button(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        """Add the default button. `on_click` must call `accept()` to close the dialog."""
        self.close_button.setText(tr("Cancel"))
        primary_button = create_button(text, on_click, "primary")
        self.button_layout.addWidget(primary_button)
        primary_button.setDefault(True)
        return primary_button

    def add_danger_button(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        """Add the button of an irreversible action. Cancel becomes the default button."""
        self.close_button.setText(tr("Cancel"))
        danger_button = create_button(text, on_click, "danger")
        self.button_layout.addWidget(danger_button)
        self.close_button.setDefault(True)
        return danger_button

    def open(self) -> None:
        # The buttons are created before the body, but must follow it in the tab order.
        for index in range(self.button_layout.count()):
            item = self.button_layout.itemAt(index)
            last_widget = self.previousInFocusChain()
            if item and last_widget and (widget := item.widget()):
                QWidget.setTabOrder(last_widget, widget)
        super().open()


def _open_file_dialog(
    dialog: QFileDialog, parent: QWidget, on_selected: Callable[[list[Path]], object]
) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(
        wrap_with_error_dialog(
            parent, lambda: on_selected([Path(name) for name in dialog.selectedFiles()])
        )
    )
    dialog.open()


def select_files(
    parent: QWidget, title: str, on_selected: Callable[[list[Path]], object], name_filter: str = ""
) -> None:
    dialog = QFileDialog(parent.window(), title, filter=name_filter)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    _open_file_dialog(dialog, parent, on_selected)


def select_directory(parent: QWidget, title: str, on_selected: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent.window(), title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _open_file_dialog(dialog, parent, lambda paths: on_selected(paths[0]))


def select_output_path(
    parent: QWidget, title: str, default_path: Path, on_selected: Callable[[Path], object]
) -> None:
    """Open a save dialog. A file name without a suffix gets that of `default_path`."""
    dialog = QFileDialog(parent.window(), title, str(default_path.parent))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(default_path.suffix)
    dialog.selectFile(default_path.name)
    _open_file_dialog(dialog, parent, lambda paths: on_selected(paths[0]))
