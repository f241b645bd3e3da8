"""The Models screen: five tabs, and the controls for background jobs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QTabWidget

from ghirbal.window.components.retraining_controls import RetrainingControls
from ghirbal.window.screens.models.estimates_page import EstimatesPage
from ghirbal.window.screens.models.pack_page import PackPage
from ghirbal.window.screens.models.quality_page import QualityPage
from ghirbal.window.screens.models.threshold_page import ThresholdPage
from ghirbal.window.screens.models.versions_page import VersionsPage
from ghirbal.window.state.base_screen import SCREEN_MARGIN, BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import join_isolated, tr
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_row,
)
from ghirbal_core.domain.changes import ChangeKind

type ModelsPage = EstimatesPage | QualityPage | ThresholdPage | VersionsPage | PackPage


class ModelsScreen(BaseScreen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._job_status = workspace.scheduler.job_status
        self.active_model_label = create_label("", "muted")
        self.retraining_controls = RetrainingControls(self, workspace)
        self.pause_button = create_button("", self._toggle_pause)
        self.estimates_page = EstimatesPage(workspace)
        self.quality_page = QualityPage(workspace)
        self.threshold_page = ThresholdPage(workspace)
        self.versions_page = VersionsPage(workspace)
        self.pack_page = PackPage(workspace)
        self._pages: dict[str, ModelsPage] = {
            tr("Estimates"): self.estimates_page,
            tr("Quality"): self.quality_page,
            tr("Threshold"): self.threshold_page,
            tr("Versions"): self.versions_page,
            tr("Pack"): self.pack_page,
        }
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(tr("Models"))
        for name, page in self._pages.items():
            page.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(page, name)
        if self.project.missing_pack_name:
            self.tabs.setCurrentWidget(self.pack_page)
        title = create_row(create_label(tr("Models"), "title"), self.active_model_label, spacing=14)
        header_layout = create_row(
            title, STRETCH, self.pause_button, self.retraining_controls.button
        )
        self.setLayout(
            create_column(
                header_layout,
                self.retraining_controls.status_label,
                self.tabs,
                margin=SCREEN_MARGIN,
            )
        )
        self.setFocusProxy(self.tabs)
        self.tabs.currentChanged.connect(self.refresh_view)
        workspace.changed.connect(self._handle_job_status_change)

    def get_commands(self) -> Sequence[WindowCommand]:
        return [
            self.retraining_controls.command,
            WindowCommand(tr("Next page"), partial(self._cycle_tab, 1), ("Ctrl+PgDown",)),
            WindowCommand(tr("Previous page"), partial(self._cycle_tab, -1), ("Ctrl+PgUp",)),
        ]

    def refresh_view(self) -> None:
        model = self.project.get_model()
        self.active_model_label.setText(
            join_isolated(model.manifest.name[:40], tr("Version {number}", number=model.version))
        )
        self._update_pause_button()
        list(self._pages.values())[self.tabs.currentIndex()].refresh_page()

    def _cycle_tab(self, step: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + step) % self.tabs.count())

    def _toggle_pause(self) -> None:
        scheduler = self.workspace.scheduler
        (scheduler.resume_jobs if scheduler.is_paused else scheduler.pause_jobs)()
        self.workspace.changed.emit(ChangeKind.SCORES)

    def _update_pause_button(self) -> None:
        self.pause_button.setText(
            tr("Resume") if self.workspace.scheduler.is_paused else tr("Pause")
        )

    def _handle_job_status_change(self) -> None:
        """Refresh when the job status changes: a rollback, or the end of scoring, emits no model
        change.
        """
        previous_status, current_status = self._job_status, self.workspace.scheduler.job_status
        self._job_status = current_status
        self._update_pause_button()
        if self.isVisible() and (previous_status.job_kind, previous_status.retraining_message) != (
            current_status.job_kind,
            current_status.retraining_message,
        ):
            self.refresh_view()
