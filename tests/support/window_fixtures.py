"""Pytest fixtures that drive the window. Loaded as a plugin by tests/conftest.py."""

import gc
import shutil
import threading

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.state import workspace as workspace_module
from ghirbal.window.state.preferences import Preferences, save_preferences
from ghirbal.window.toolkit import async_jobs
from ghirbal.window.toolkit.async_jobs import AsyncQuery, is_job_running
from ghirbal_core.annotation.check_drawing import extend_sample
from ghirbal_core.importing.importer import import_files
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.services.background_scheduler import BackgroundScheduler, JobKind
from ghirbal_resources import SAMPLE_POSTS_PATH
from support.waiting import TIMEOUT_SECONDS, wait_until


class PausedScheduler(BackgroundScheduler):
    """Runs no job until it is resumed. `pause_jobs` after the start would race with the first."""

    def _run_loop(self):
        self.pause_jobs()
        super()._run_loop()


class WindowDriver:
    """Simulates user input. Key events go to the window that has the focus."""

    def __init__(self, qtbot):
        self._qtbot = qtbot

    def wait_until(self, condition):
        wait_until(condition, lambda: self._qtbot.wait(10))

    def wait_until_idle(self):
        """Wait until every job and asynchronous query has delivered its result."""

        def is_idle():
            windows = QApplication.topLevelWidgets()
            return not is_job_running() and not any(
                query.is_running for window in windows for query in window.findChildren(AsyncQuery)
            )

        for _ in range(2):
            self._qtbot.wait(1)
            QApplication.processEvents()  # on a busy machine, the wait can end with events pending
            self.wait_until(is_idle)

    def finish_background_jobs(self, workspace):
        """Resume the paused scheduler, wait until it has no work left, and pause it again."""
        scheduler = workspace.scheduler
        self.wait_until(lambda: scheduler.job_status.job_kind == JobKind.PAUSED)
        scheduler.resume_jobs()
        self.wait_until(lambda: scheduler.job_status.job_kind == JobKind.IDLE)
        scheduler.pause_jobs()
        self.wait_until(lambda: scheduler.job_status.job_kind == JobKind.PAUSED)

    def _activate_top_window(self):
        visible_windows = [
            widget for widget in QApplication.topLevelWidgets() if widget.isVisible()
        ]
        top_window = QApplication.activeModalWidget() or next(
            widget for widget in visible_windows if isinstance(widget, MainWindow)
        )
        if not top_window.isActiveWindow():
            top_window.activateWindow()
            self.wait_until(top_window.isActiveWindow)
        return top_window

    def press_keys(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            handle = self._activate_top_window().windowHandle()
            QTest.keyClick(handle, combination.key(), combination.keyboardModifiers())
            self.wait_until_idle()

    def type_text(self, text):
        for character in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click,
                self._activate_top_window().windowHandle(),
                Qt.Key(ord(character.upper())),
                character,
                Qt.KeyboardModifier.NoModifier,
            )
        self.wait_until_idle()

    def click_widget(self, widget):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.wait_until_idle()

    def wait_for_dialog(self, dialog_type=QDialog):
        self.wait_until(lambda: isinstance(QApplication.activeModalWidget(), dialog_type))
        return QApplication.activeModalWidget()

    def drop_files(self, window, *paths):
        mime_data = QMimeData()
        mime_data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        event_arguments = (
            Qt.DropAction.CopyAction,
            mime_data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(window, QDragEnterEvent(QPointF(5, 5), *event_arguments))
        QApplication.sendEvent(window, QDropEvent(QPointF(5, 5), *event_arguments))
        self.wait_until_idle()

    def submit_file_dialog(self, path):
        self.wait_for_dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.press_keys("Return")

    def select_option(self, combo_box, text):
        assert combo_box.findText(text) >= 0
        combo_box.setCurrentIndex(combo_box.findText(text))
        self.wait_until_idle()


@pytest.fixture
def driver(qtbot):
    return WindowDriver(qtbot)


@pytest.fixture
def launch_window(qtbot, driver, monkeypatch):
    """Return a function that opens a window with no project.

    Its background starts paused and its jobs open no progress dialog, so that a test takes the same
    path on a fast and on a slow machine. Fail if a thread outlives its window.
    """
    monkeypatch.setattr(workspace_module, "BackgroundScheduler", PausedScheduler)
    monkeypatch.setattr(async_jobs, "DIALOG_DELAY_SECONDS", TIMEOUT_SECONDS)
    initial_threads = set(threading.enumerate())
    windows = []

    def open_window():
        windows.append(MainWindow())
        windows[-1].resize(1366, 700)
        windows[-1].show()
        windows[-1].activateWindow()
        driver.wait_until_idle()
        return windows[-1]

    gc.disable()  # as in the program: Qt objects must be destroyed on the GUI thread
    yield open_window
    for open_main_window in windows:
        open_main_window.close()
        open_main_window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    gc.collect(1)
    leaked_threads = set(threading.enumerate()) - initial_threads
    assert not [thread.name for thread in leaked_threads if thread.name.startswith("ghirbal")]


@pytest.fixture
def start_window(launch_window):
    """A window on the start page, with the reviewer name already set."""
    save_preferences(Preferences(reviewer="Rana"))
    return launch_window()


@pytest.fixture(scope="session")
def scored_sample_home(tmp_path_factory):
    """A home directory that contains the sample project, scored once per session."""
    home = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GHIRBAL_HOME", str(home))
        with Project.create(home / "sample.ghirbal") as project:
            import_files(project, [SAMPLE_POSTS_PATH])
            finish_scoring(project)
    return home


@pytest.fixture
def window(start_window, scored_sample_home, tmp_path, driver):
    """The window with the sample open and scored, and its background paused."""
    project = Project(
        shutil.copy(scored_sample_home / "sample.ghirbal", tmp_path / "sample.ghirbal")
    )
    (cache_directory,) = (scored_sample_home / "cache" / "projects").iterdir()
    shutil.copytree(cache_directory, project.cache_directory, dirs_exist_ok=True)
    finish_scoring(project)
    extend_sample(project)
    start_window.attach_project(project)
    driver.wait_until_idle()
    return start_window
