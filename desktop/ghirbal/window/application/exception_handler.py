"""Shows a dialog for an unhandled exception and logs its stack trace."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ghirbal.window.toolkit.localisation import translate_message
from ghirbal.window.toolkit.notifications import show_error
from ghirbal_core.utils import error_logging
from ghirbal_resources.messages import Message


class UnhandledExceptionHandler(QObject):
    """Forwards exceptions from any thread to the main thread through a signal."""

    _exception_caught = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._exception_caught.connect(self._show_error_dialog)
        error_logging.install_exception_hooks(self._exception_caught.emit)

    def _show_error_dialog(self, message: Message) -> None:
        show_error(self._window, translate_message(message))
