"""The main window. It shows the start page, the new project page or an open project."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QStatusBar, QWidget

from ghirbal.window.application.menus import build_menu_bar
from ghirbal.window.application.project_view import ProjectView
from ghirbal.window.application.settings_dialog import ReviewerNameDialog, SettingsDialog
from ghirbal.window.application.start_page import StartPage
from ghirbal.window.application.status_bar import JobStatusBar
from ghirbal.window.components import project_opening
from ghirbal.window.components.directory_watching import BackgroundDirectoryWatcher
from ghirbal.window.screens.imports.import_source import ImportSource
from ghirbal.window.screens.imports.new_project_page import NewProjectPage
from ghirbal.window.screens.imports.report_card import notify_import_finished
from ghirbal.window.screens.imports.screen import ImportsScreen
from ghirbal.window.state.base_screen import BaseScreen
from ghirbal.window.state.preferences import (
    Preferences,
    add_recent_project,
    load_preferences,
    save_preferences,
)
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, is_job_running, join_worker_threads
from ghirbal.window.toolkit.commands import ShortcutEventFilter
from ghirbal.window.toolkit.localisation import (
    set_label_titles,
    set_language,
    tr,
    translate_message,
)
from ghirbal.window.toolkit.notifications import show_error, show_toast
from ghirbal.window.toolkit.theme import DARK_THEME, LIGHT_THEME, set_theme
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.importing.importer import ImportReport
from ghirbal_core.project.project import PROJECT_SUFFIX, Project
from ghirbal_core.utils import error_logging
from ghirbal_core.utils.allocator import release_free_memory

DEFAULT_WINDOW_SIZE = QSize(1340, 820)
JOB_POLL_INTERVAL_MS = 20
MIN_WINDOW_SIZE = QSize(1024, 600)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = load_preferences()
        self.workspace: Workspace | None = None
        self.project_view: ProjectView | None = None
        self._pending_source: ImportSource | None = None  # the first import of a new project
        self._directory_watcher: BackgroundDirectoryWatcher | None = None
        self.setAcceptDrops(True)
        self.setMinimumSize(MIN_WINDOW_SIZE)  # or a transient layout could exceed the screen
        self.resize(DEFAULT_WINDOW_SIZE.boundedTo(self.screen().availableSize() - QSize(16, 48)))
        ShortcutEventFilter(self)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._on_system_theme_changed)
        self._rebuild_widgets()

    @property
    def main_window(self) -> QMainWindow:
        return self

    def _rebuild_widgets(self) -> None:
        """Recreate all widgets with the current language and theme."""
        preferences = self.preferences
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        is_dark = system_is_dark if preferences.theme == "system" else preferences.theme == "dark"
        screen_name = self.project_view.current_screen_name if self.project_view else "review"
        if previous_page := self.takeCentralWidget():
            previous_page.deleteLater()
        self.project_view = None
        set_language(preferences.language)
        set_theme(DARK_THEME if is_dark else LIGHT_THEME, preferences.text_size / 100)
        set_label_titles(
            self.workspace.project.codebook.label_question.options if self.workspace else ()
        )
        page: QWidget
        if self.workspace:
            page = self.project_view = ProjectView(self.workspace, self.show_settings)
            self.setStatusBar(JobStatusBar(self.workspace))
            self.setWindowTitle(tr("{name} – Ghirbal", name=self.workspace.project.path.stem))
        else:
            page = (
                NewProjectPage(self._pending_source, self.attach_project, self.close_project)
                if self._pending_source
                else StartPage(self)
            )
            self.setStatusBar(QStatusBar())
            self.statusBar().hide()
            self.setWindowTitle(tr("Ghirbal"))
        self.setCentralWidget(page)
        self.setMenuBar(build_menu_bar(self, page))
        page.show()
        page.setFocus()
        if self.project_view:
            self.project_view.show_screen(screen_name)

    def _on_workspace_changed(self, change: ChangeKind) -> None:
        if ChangeKind.CODEBOOK in change:
            self._apply_codebook()

    def _apply_codebook(self) -> None:
        """Rebuild the screens, once no job has a result to deliver to one of them."""
        if is_job_running():
            QTimer.singleShot(JOB_POLL_INTERVAL_MS, self, self._apply_codebook)
        elif self.workspace:
            self.workspace.review_session.reload_item()
            self._rebuild_widgets()

    def _on_system_theme_changed(self) -> None:
        if self.preferences.theme == "system" and not QApplication.activeModalWidget():
            self._rebuild_widgets()

    def set_preferences(self, preferences: Preferences) -> None:
        if preferences != self.preferences:
            self.preferences = preferences
            save_preferences(preferences)
            if self.workspace:
                self.workspace.set_preferences(preferences)
            self._rebuild_widgets()

    def show_settings(self) -> None:
        SettingsDialog(self, self.preferences, self.set_preferences).open()

    def show_screen(self, name: str) -> BaseScreen:
        assert self.project_view is not None
        return self.project_view.show_screen(name)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open `paths` if it is one project file; otherwise preview importing them into the open
        project or a new one.
        """
        project_paths = [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX]
        if project_paths and len(paths) > 1:
            show_error(self, tr("Open one project at a time, apart from any files of posts."))
        elif project_paths:
            self.open_project(project_paths[0])
        elif paths:
            self.preview_import(ImportSource(tuple(path.absolute() for path in paths)))

    def preview_import(self, source: ImportSource) -> None:
        """Show a preview of importing `source`."""
        if self.project_view:
            screen = self.show_screen("imports")
            assert isinstance(screen, ImportsScreen)
            screen.preview_import(source)
        else:
            self._pending_source = source
            self._rebuild_widgets()

    def open_project(self, path: Path) -> None:
        if not (self.workspace and self.workspace.project.path.resolve() == path.resolve()):
            project_opening.open_project(self, path.absolute(), self.attach_project)

    def open_sample(self) -> None:
        self.close_project()
        project_opening.open_sample(self, self.attach_project)

    def attach_project(self, project: Project, report: ImportReport | None = None) -> None:
        """Take ownership of the newly opened `project`; the window is responsible for
        closing it.
        """
        add_recent_project(project.path)
        reviewer, assigned_to = self.preferences.reviewer, project.config.assigned_to
        if reviewer and assigned_to in ("", reviewer):
            self._create_workspace(project, report, reviewer)
            return
        name_dialog = ReviewerNameDialog(
            self, assigned_to, partial(self._create_workspace, project, report)
        )
        name_dialog.rejected.connect(project.close)
        name_dialog.rejected.connect(self.close_project)
        name_dialog.open()

    def _create_workspace(
        self, project: Project, report: ImportReport | None, reviewer: str
    ) -> None:
        self._close_workspace()
        if not self.preferences.reviewer:
            self.preferences = replace(self.preferences, reviewer=reviewer)
            save_preferences(self.preferences)
        self.workspace = Workspace(project, self.preferences, reviewer)
        self.workspace.changed.connect(self._on_workspace_changed)
        self.workspace.job_failed.connect(self._show_background_error)
        self._directory_watcher = BackgroundDirectoryWatcher(self, self.workspace)
        self._rebuild_widgets()
        if report:
            notify_import_finished(self, self.workspace, report)
        elif pack := project.missing_pack_name:
            show_toast(
                self, tr("The pack “{name}” is not on this machine, so another scores.", name=pack)
            )

    def close_project(self) -> None:
        self._close_workspace()
        self._rebuild_widgets()

    def _close_workspace(self) -> None:
        workspace, self.workspace, self.project_view, self._pending_source = (
            self.workspace,
            None,
            None,
            None,
        )
        for query in self.findChildren(AsyncQuery):
            query.cancel_request()
        if page := self.centralWidget():
            page.hide()
            for timer in page.findChildren(QTimer):  # or it would query the closed project
                timer.stop()
        if watcher := self._directory_watcher:
            self._directory_watcher = None
            watcher.close()
        join_worker_threads()
        if workspace:
            workspace.close()
            release_free_memory()

    def _show_background_error(self, error: Exception) -> None:
        show_error(self, translate_message(error_logging.describe_error(error)))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # closing creates a backup, which is slow for a large project
        self._close_workspace()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _get_dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.open_paths(_get_dropped_paths(event))


def _get_dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
