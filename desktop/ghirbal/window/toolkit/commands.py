"""Command definitions, from which the menus, shortcuts and shortcut dialog are generated."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import escape_mnemonics


@dataclass(frozen=True)
class WindowCommand:
    """`shortcuts` are Qt portable key sequences, such as "Ctrl+Z". The first is displayed."""

    title: str
    callback: Callable[[], object]
    shortcuts: tuple[str, ...] = ()


def _execute_command(command: WindowCommand) -> None:
    """Call `command.callback`, unless its shortcut is Space or Enter and a button has focus; then
    click that button.
    """
    focus_widget = QApplication.focusWidget()
    if isinstance(focus_widget, QAbstractButton) and {"Space", "Return"} & set(command.shortcuts):
        focus_widget.click()
    else:
        command.callback()


def bind_command(parent: QWidget, command: WindowCommand) -> QAction:
    """Add an action for `command` to `parent`. Its shortcuts work while `parent` is visible."""
    action = QAction(escape_mnemonics(command.title), parent)
    action.setShortcuts([QKeySequence(key) for key in command.shortcuts])
    action.setAutoRepeat(False)
    action.triggered.connect(wrap_with_error_dialog(parent, partial(_execute_command, command)))
    parent.addAction(action)
    return action


_KEY_ROWS = {2: "1234567890", 16: "QWERTYUIOP", 30: "ASDFGHJKL", 44: "ZXCVBNM,"}
_SCAN_CODES = {
    first_code + offset + (0 if sys.platform == "win32" else 8): key
    for first_code, keys in _KEY_ROWS.items()
    for offset, key in enumerate(keys)
}
_MAC_KEY_CODES = dict(enumerate("ASDFHGZXCV§BQWERYT123465=97-80]OU[IP LJ'K;\\,/NM"))


def _get_latin_key(event: QKeyEvent) -> Qt.Key | None:
    """Return the US-layout key at the position of `event`, if the layout maps it to
    another script.
    """
    is_non_latin = Qt.Key.Key_ydiaeresis < event.key() < Qt.Key.Key_Escape
    is_shifted_symbol = event.modifiers() == (
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
    ) and not (Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z)
    if sys.platform == "darwin":
        letter = _MAC_KEY_CODES.get(event.nativeVirtualKey())
    else:
        letter = _SCAN_CODES.get(event.nativeScanCode())
    return Qt.Key(ord(letter)) if letter and (is_non_latin or is_shifted_symbol) else None


class ShortcutEventFilter(QObject):
    """Triggers a window's shortcuts by physical key position under a non-Latin layout.

    It also suppresses auto-repeat, which would label unread posts. X11 sends a repeat as a release
    and a press with the same timestamp, and under load Qt reports some of those as new presses.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._last_release = (0, 0)
        window.winId()  # creates the native window, which receives key events before any widget
        window.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        keystroke = (event.nativeScanCode(), event.timestamp())
        is_repeat = event.isAutoRepeat() or (all(keystroke) and keystroke == self._last_release)
        if event.type() == QEvent.Type.KeyRelease:
            self._last_release = keystroke
        elif event.type() == QEvent.Type.KeyPress:
            return self._handle_key_press(event, is_repeat)
        elif is_repeat:
            event.accept()  # an accepted ShortcutOverride fires no shortcut
            return True
        return False

    def _handle_key_press(self, event: QKeyEvent, is_repeat: bool) -> bool:
        key = _get_latin_key(event)
        if key is None or QApplication.activeModalWidget() or QApplication.activePopupWidget():
            return False
        focus_widget = self._window.focusWidget()
        override_event = QKeyEvent(QEvent.Type.ShortcutOverride, key, event.modifiers())
        override_event.ignore()
        if (
            focus_widget
            and QApplication.sendEvent(focus_widget, override_event)
            and override_event.isAccepted()
        ):
            # A text field receives letters unchanged, and Ctrl shortcuts as Latin keys.
            return bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier) and (
                QApplication.sendEvent(
                    focus_widget, QKeyEvent(event.type(), key, event.modifiers())
                )
            )
        return not is_repeat and self._trigger_shortcut(QKeyCombination(event.modifiers(), key))

    def _trigger_shortcut(self, key_combination: QKeyCombination) -> bool:
        for action in self._window.findChildren(QAction):
            parent = action.parent()
            is_visible = isinstance(parent, QWidget) and parent.isVisible()
            if is_visible and QKeySequence(key_combination) in action.shortcuts():
                action.trigger()
                return True
        return False
