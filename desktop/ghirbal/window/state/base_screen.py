"""The base class of all screens."""

from collections.abc import Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import show_toast, wrap_with_error_dialog
from ghirbal_core.annotation.escalation import get_last_decided_ids
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_models.utils.scores import IntArray

SCREEN_MARGIN = 20


class BaseScreen(QWidget):
    """Built when first shown.

    The constructor creates the widgets; `refresh_view` populates them.
    """

    observed_changes = ~(ChangeKind.SCORES | ChangeKind.CHECK_SAMPLE)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.project = workspace.project
        workspace.changed.connect(self._on_workspace_changed)

    def refresh_view(self) -> None:
        """Reload the data. Called when the screen is shown, and on `observed_changes` while it is
        visible.
        """

    def get_commands(self) -> Sequence[WindowCommand]:
        """Return the commands that are active, and listed as shortcuts, while the screen is
        visible.
        """
        return ()

    def get_filtered_ids(self) -> IntArray | None:
        """Return the item ids for the export dialog's "current filter" option, or None."""
        return None

    def get_escalation_ids(self) -> IntArray:
        """Return the ids that the Escalate command acts on."""
        return get_last_decided_ids(self.project, self.workspace.reviewer)

    def undo_decision(self) -> None:
        labelling = self.workspace.labelling
        run_job(self, tr("Undoing…"), lambda _: labelling.undo_action(), self._on_undone)

    def redo_decision(self) -> None:
        labelling = self.workspace.labelling
        run_job(self, tr("Redoing…"), lambda _: labelling.redo_action(), self._on_redone)

    def _on_undone(self, ids: list[int]) -> None:
        message = tr("Decisions taken back: {count:,}", count=len(ids))
        show_toast(self, message if ids else tr("There is nothing to undo."))

    def _on_redone(self, ids: list[int]) -> None:
        message = tr("Decisions made again: {count:,}", count=len(ids))
        show_toast(self, message if ids else tr("There is nothing to redo."))

    def showEvent(self, event: QShowEvent) -> None:
        wrap_with_error_dialog(self, self.refresh_view)()

    def _on_workspace_changed(self, change: ChangeKind) -> None:
        if change & self.observed_changes and self.isVisible():
            wrap_with_error_dialog(self, self.refresh_view)()
