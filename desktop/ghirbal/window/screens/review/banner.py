"""A dismissible notification above the review panel that does not take keyboard focus."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import announce_to_screen_reader
from ghirbal.window.toolkit.widgets import create_button, create_label, create_row, set_tone


class NotificationBanner(QWidget):
    def __init__(self, tone: str, *actions: QPushButton) -> None:
        super().__init__()
        self.message_label = create_label("", "notice", wrap=True)
        set_tone(self.message_label, tone)
        buttons = (*actions, create_button(tr("Close"), self.hide, "quiet"))
        for action_button in buttons:
            action_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            action_button.clicked.connect(self.hide)
        layout = create_row(self.message_label, *buttons)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def show_message(self, message: str) -> None:
        self.message_label.setText(message)
        self.show()
        announce_to_screen_reader(self, message)
