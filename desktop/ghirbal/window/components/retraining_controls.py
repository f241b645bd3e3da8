"""Controls that start or cancel retraining, and show the last result."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.widgets import create_button, create_label, set_tone
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.services.background_scheduler import JobKind


class RetrainingControls(QObject):
    """The parent widget must add `button` and `status_label` to its layout."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.button = create_button("", self._toggle_retraining)
        self.status_label = create_label("", "notice", wrap=True)
        self.status_label.setParent(parent)
        workspace.changed.connect(self._update_controls)
        self._update_controls()

    @property
    def command(self) -> WindowCommand:
        return WindowCommand(tr("Retrain now, or cancel it"), self._toggle_retraining, ("Ctrl+R",))

    @property
    def _is_retraining(self) -> bool:
        return self._workspace.scheduler.job_status.job_kind == JobKind.LEARNING

    def _toggle_retraining(self) -> None:
        scheduler = self._workspace.scheduler
        if self._is_retraining:
            scheduler.cancel_retraining()
        else:
            scheduler.request_retraining()
        self._workspace.changed.emit(ChangeKind.SCORES)

    def _update_controls(self) -> None:
        job_status, is_retraining = self._workspace.scheduler.job_status, self._is_retraining
        self.button.setText(tr("Cancel retraining") if is_retraining else tr("Retrain now"))
        if is_retraining:
            self.status_label.setText(tr("Retraining. You can go on working."))
        else:
            self.status_label.setText(
                translate_message(job_status.retraining_message)
                if job_status.retraining_message
                else ""
            )
        self.status_label.setVisible(bool(self.status_label.text()))
        set_tone(
            self.status_label, "uncertain" if job_status.rolled_back and not is_retraining else ""
        )
