"""Creates the Qt application and runs its event loop."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ghirbal.window.application.exception_handler import UnhandledExceptionHandler
from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.toolkit.theme import ICON_DIRECTORY
from ghirbal_core.inference.packs import keep_members_in_worker
from ghirbal_core.utils.allocator import configure_allocator

GC_INTERVAL_MS = 1000
YOUNG_COLLECTIONS_PER_FULL = 120  # a full collection causes a noticeable pause


def _collect_garbage() -> None:
    gc.collect(2 if gc.get_count()[2] >= YOUNG_COLLECTIONS_PER_FULL else 1)


def create_application() -> QApplication:
    configure_allocator()
    keep_members_in_worker()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Ghirbal")
    application.setDesktopFileName("ghirbal")
    application.setWindowIcon(QIcon(str(ICON_DIRECTORY / "ghirbal.svg")))
    # Every call from Qt into Python waits this long when another thread is busy.
    sys.setswitchinterval(0.0001)
    # Automatic garbage collection may run on any thread; Qt objects must be freed on this one.
    gc.freeze()
    gc.disable()
    gc_timer = QTimer(application, interval=GC_INTERVAL_MS)
    gc_timer.timeout.connect(_collect_garbage)
    gc_timer.start()
    return application


def run_application(paths: list[Path]) -> int:
    """Open `paths` (a project or files to import) or the start page. Return the exit code."""
    application = create_application()
    window = MainWindow()
    UnhandledExceptionHandler(window)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: QTimer.singleShot(0, application.quit))
    window.show()
    QTimer.singleShot(0, lambda: window.open_paths(paths))
    return application.exec()
