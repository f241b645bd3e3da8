"""Polls the watched directory while a project is open, and the dialog that configures it."""

import threading
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.dialogs import BaseDialog, select_directory
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.notifications import show_error, show_toast
from ghirbal.window.toolkit.widgets import create_button, create_label, create_row
from ghirbal_core.importing import directory_watcher
from ghirbal_core.importing.directory_watcher import (
    DirectoryWatcher,
    WatchConfig,
    WatchedFileResult,
    get_watch_config,
    set_watch_config,
)
from ghirbal_core.utils import error_logging
from ghirbal_models.utils.progress import JobCancelledError
from ghirbal_resources.messages import Message


class BackgroundDirectoryWatcher(QObject):
    """Imports new files in a background thread. Close it before the workspace."""

    _file_processed = Signal(object)
    _polling_failed = Signal(object)

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._window, self._workspace = window, workspace
        self._stop_event = threading.Event()
        self._file_processed.connect(self._handle_file_result)
        self._polling_failed.connect(self._show_warning)
        self._thread = threading.Thread(
            target=self._poll_directory, name="ghirbal-watcher", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        """Stop the thread. An import in progress is rolled back, and restarts next time."""
        self._stop_event.set()
        self._thread.join()

    def _raise_if_stopped(self, completed: int, total: int | None, *_: object) -> None:
        if self._stop_event.is_set():
            raise JobCancelledError

    def _poll_directory(self) -> None:
        project = self._workspace.project
        watcher: DirectoryWatcher | None = None
        last_error: Message | None = None
        while not self._stop_event.wait(directory_watcher.POLL_INTERVAL_SECONDS):
            try:
                watch_config = get_watch_config(project)
                if watch_config != (watcher and watcher.config):
                    watcher = DirectoryWatcher(project, watch_config) if watch_config else None
                for file_result in (
                    watcher.poll_directory(self._raise_if_stopped) if watcher else ()
                ):
                    self._file_processed.emit(file_result)
                last_error = None
            except JobCancelledError:
                return
            except Exception as error:  # such as an unplugged drive; reported once
                if last_error is None:
                    self._polling_failed.emit(last_error := error_logging.describe_error(error))

    def _handle_file_result(self, file_result: WatchedFileResult) -> None:
        if isinstance(file_result.outcome, Message):
            self._show_warning(file_result.message)
        elif not self._stop_event.is_set():
            show_toast(self._window, translate_message(file_result.message))

    def _show_warning(self, message: Message) -> None:
        if not self._stop_event.is_set():
            show_error(self._window, translate_message(message))


class WatchDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, tr("Watch a folder"))
        self._project = workspace.project
        watch_config = get_watch_config(self._project)
        self._directory: Path | None = None
        self._directory_label = create_label(tr("No folder is watched."), wrap=True)
        self.levantine_checkbox = QCheckBox(tr("Keep only Levantine texts"))
        description = tr(
            "While this project is open, each finished file of posts in the folder is imported "
            "once, starting with those already there."
        )
        directory_layout = create_row(
            self._directory_label, create_button(tr("Choose…"), self._select_directory)
        )
        directory_layout.setStretch(0, 1)
        self.add_content(
            create_label(description, "muted", wrap=True), directory_layout, self.levantine_checkbox
        )
        self.levantine_checkbox.setVisible(workspace.task.language == "ar")
        self.stop_button = create_button(
            tr("Stop watching"), lambda: self._save_watch_config(None), "danger"
        )
        self.button_layout.insertWidget(0, self.stop_button)
        self.stop_button.setVisible(watch_config is not None)
        self.start_button = self.add_primary_button(tr("Watch"), self._start_watching)
        self.start_button.setEnabled(False)
        if watch_config:
            self.levantine_checkbox.setChecked(watch_config.levantine_only)
            self.set_directory(watch_config.directory)

    def _select_directory(self) -> None:
        select_directory(self, tr("Watch a folder"), self.set_directory)

    def set_directory(self, directory: Path) -> None:
        self._directory = directory
        self._directory_label.setText(isolate_text(str(directory)))
        self.start_button.setEnabled(True)

    def _start_watching(self) -> None:
        assert self._directory is not None
        self._save_watch_config(WatchConfig(self._directory, self.levantine_checkbox.isChecked()))

    def _save_watch_config(self, watch_config: WatchConfig | None) -> None:
        set_watch_config(self._project, watch_config)
        self.accept()
