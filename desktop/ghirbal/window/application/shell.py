"""The main window's interface for the menus and the start page, which cannot import it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QMainWindow

from ghirbal.window.application.project_view import ProjectView
from ghirbal.window.screens.imports.import_source import ImportSource
from ghirbal.window.state.base_screen import BaseScreen
from ghirbal.window.state.preferences import Preferences
from ghirbal.window.state.workspace import Workspace
from ghirbal_core.project.project import Project


class ApplicationShell(Protocol):
    preferences: Preferences
    workspace: Workspace | None
    project_view: ProjectView | None

    @property
    def main_window(self) -> QMainWindow:
        """The parent widget for dialogs."""

    def set_preferences(self, preferences: Preferences) -> None: ...
    def show_settings(self) -> None: ...
    def show_screen(self, name: str) -> BaseScreen: ...
    def preview_import(self, source: ImportSource) -> None: ...
    def open_paths(self, paths: Sequence[Path]) -> None: ...
    def open_project(self, path: Path) -> None: ...
    def open_sample(self) -> None: ...
    def attach_project(self, project: Project) -> None: ...
    def close_project(self) -> None: ...
