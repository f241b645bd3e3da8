"""Label, retrain and visit every screen in a separate process. Usage: window_session.py PROJECT"""

import gc
import sys
import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.application.side_bar import SCREEN_TITLES
from ghirbal.window.state.preferences import Preferences, save_preferences
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal_core.domain.decisions import ConsensusStatus

TIMEOUT_SECONDS = 120


def wait_until(window, condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    QApplication.processEvents()
    while not condition() or any(query.is_running for query in window.findChildren(AsyncQuery)):
        assert time.monotonic() < deadline
        assert not (window.workspace and window.workspace.scheduler.is_paused), "the worker failed"
        time.sleep(0.01)
        QApplication.processEvents()


def run_session(window, path):
    window.open_paths([path])
    wait_until(window, lambda: window.workspace)
    project, scheduler = window.workspace.project, window.workspace.scheduler
    initial_count = project.count_by_status(ConsensusStatus.LABELLED)

    def label_one_item():
        is_labelled = project.count_by_status(ConsensusStatus.LABELLED) > initial_count
        if not is_labelled:
            window.activateWindow()
            QTest.keyClick(window.windowHandle(), Qt.Key.Key_1)
        return is_labelled

    wait_until(window, label_one_item)
    scheduler.request_retraining()
    wait_until(window, lambda: scheduler.job_status.retraining_message)
    for name in SCREEN_TITLES:
        window.show_screen(name)
        wait_until(window, lambda: True)


if __name__ == "__main__":
    gc.disable()  # as in the program: Qt objects must be destroyed on the GUI thread
    application = QApplication([])
    save_preferences(Preferences(reviewer="Rana"))
    main_window = MainWindow()
    main_window.show()
    try:
        run_session(main_window, Path(sys.argv[1]))
    finally:
        main_window.close()
