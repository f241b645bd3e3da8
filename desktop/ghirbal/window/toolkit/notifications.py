"""Non-blocking notifications: toasts, error dialogs and confirmation dialogs."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal_resources.messages import GhirbalError


def announce_to_screen_reader(parent: QWidget, text: str) -> None:
    """Send `text` to the screen reader without moving the keyboard focus."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(parent, text))


def show_toast(parent: QWidget, text: str) -> None:
    """Show `text` at the top of the window until a timeout proportional to its length."""
    window = parent.window()
    for previous_toast in window.findChildren(QLabel, "toast"):
        previous_toast.close()
    toast = QLabel(window, textFormat=Qt.TextFormat.PlainText)
    toast.setObjectName("toast")
    toast.setText(text)
    toast.setProperty("role", "toast")
    toast.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    toast.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    toast.ensurePolished()
    width = min(toast.sizeHint().width() + 4, window.width() * 2 // 3)
    toast.setWordWrap(True)
    toast.setGeometry((window.width() - width) // 2, 6, width, toast.heightForWidth(width))
    toast.show()
    QTimer.singleShot(2500 + 50 * len(text), toast, toast.close)
    announce_to_screen_reader(window, text)


def _create_message_box(parent: QWidget, text: str) -> QMessageBox:
    message_box = QMessageBox(parent.window())
    message_box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    message_box.setWindowTitle(tr("Ghirbal"))
    message_box.setTextFormat(Qt.TextFormat.PlainText)
    message_box.setText(text)
    return message_box


def show_error(parent: QWidget, text: str) -> None:
    """Show `text` in an error dialog, unless a visible dialog has the same text."""
    message_boxes = parent.window().findChildren(QMessageBox)
    if not any(
        message_box.isVisible() and message_box.text() == text for message_box in message_boxes
    ):
        message_box = _create_message_box(parent, text)
        message_box.addButton(tr("Close"), QMessageBox.ButtonRole.AcceptRole)
        message_box.open()


def request_confirmation(
    parent: QWidget, question: str, accept_text: str, callback: Callable[[], object]
) -> None:
    """Ask `question` and call `callback` if the user accepts. Cancel is the default button."""
    message_box = _create_message_box(parent, question)
    accept_button = message_box.addButton(accept_text, QMessageBox.ButtonRole.AcceptRole)
    accept_button.setProperty("role", "danger")
    message_box.setDefaultButton(
        message_box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole)
    )
    message_box.accepted.connect(wrap_with_error_dialog(parent, callback))
    message_box.open()


def wrap_with_error_dialog(parent: QWidget, callback: Callable[[], object]) -> Callable[[], None]:
    """Wrap `callback` so that a `GhirbalError` opens a dialog.

    Other exceptions propagate to the application's exception hook.
    """

    def call_with_error_dialog() -> None:
        try:
            callback()
        except GhirbalError as error:
            show_error(parent, translate_message(error.message))

    return call_with_error_dialog
