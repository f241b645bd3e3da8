"""The view of an open project: the side bar and the current screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from ghirbal.window.application.export_dialog import ExportDialog
from ghirbal.window.application.scope_bar import ScopeBar
from ghirbal.window.application.side_bar import SideBar, build_screen
from ghirbal.window.state.base_screen import BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.commands import bind_command
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import create_column, create_row
from ghirbal_core.search.filtering import get_filter_mask
from ghirbal_models.utils.scores import IntArray

FILTERED_SCREEN_NAMES = ("review", "browse", "trends", "team")


class ProjectView(QWidget):
    def __init__(self, workspace: Workspace, show_settings: Callable[[], None]) -> None:
        super().__init__()
        self.current_screen_name = "review"
        self._workspace = workspace
        self._screens: dict[str, BaseScreen] = {}
        self._side_bar = SideBar(workspace, self.export_current_filter, show_settings)
        self._screen_stack = QStackedWidget()
        self.scope_bar = ScopeBar(workspace)
        screen_layout = create_column(self.scope_bar, self._screen_stack, spacing=0)
        self.setLayout(create_row(self._side_bar, screen_layout, spacing=0))
        workspace.screen_requested.connect(self.show_screen)
        workspace.export_requested.connect(self._show_export_dialog)

    @property
    def current_screen(self) -> BaseScreen:
        return self.get_screen(self.current_screen_name)

    def get_screen(self, name: str) -> BaseScreen:
        """Return the screen called `name`, building it on first use."""
        if name not in self._screens:
            screen = self._screens[name] = build_screen(name, self._workspace)
            for command in screen.get_commands():
                bind_command(screen, command)
            self._screen_stack.addWidget(screen)
        return self._screens[name]

    def show_screen(self, name: str) -> BaseScreen:
        screen = self.get_screen(name)
        self.current_screen_name = name
        self._side_bar.set_current_screen(name)
        self.scope_bar.setVisible(name in FILTERED_SCREEN_NAMES)
        if screen.isVisible():
            screen.refresh_view()
        self._screen_stack.setCurrentWidget(screen)
        if not screen.isAncestorOf(self.window().focusWidget() or self):
            screen.setFocus()
        return screen

    def export_current_filter(self) -> None:
        self._show_export_dialog(self.current_screen.get_filtered_ids())

    def _show_export_dialog(self, ids: IntArray | None) -> None:
        workspace = self._workspace
        run_job(
            self,
            tr("Getting the search ready"),
            partial(get_filter_mask, workspace.project, workspace.item_filter),
            lambda _: ExportDialog(self, workspace, ids).open(),
        )
