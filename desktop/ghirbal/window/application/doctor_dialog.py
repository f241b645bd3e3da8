"""Runs the installation diagnostics and shows a summary to copy for support."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTextEdit, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import get_language, tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_label, set_tone
from ghirbal_core.services.diagnostics import DiagnosticReport, run_diagnostics


def check_installation(parent: QWidget, workspace: Workspace | None) -> None:
    path = workspace.project.path if workspace else None
    run_job(
        parent,
        tr("Checking this installation…"),
        lambda _: run_diagnostics(path),
        lambda summary: DoctorDialog(parent, summary).open(),
    )


class DoctorDialog(BaseDialog):
    def __init__(self, parent: QWidget, summary: DiagnosticReport) -> None:
        super().__init__(parent, tr("This installation"), 680)
        self._summary = summary
        status_text = (
            tr("Everything works.") if summary.is_healthy else tr("Something needs mending.")
        )
        self.status_label = create_label(status_text, "notice")
        set_tone(self.status_label, "cleared" if summary.is_healthy else "flagged")
        summary_view = QTextEdit(readOnly=True)
        summary_view.setAccessibleName(tr("Support summary"))
        summary_view.setPlainText(summary.format_text(get_language()))
        summary_view.setMinimumHeight(min(scale_pixels(300), parent.height() // 2))
        self.add_content(
            self.status_label,
            summary_view,
            create_label(tr("The summary holds no post."), "caption"),
        )
        self.add_primary_button(tr("Copy the summary"), self._copy_summary)
        self.close_button.setText(tr("Close"))

    def _copy_summary(self) -> None:
        QGuiApplication.clipboard().setText(self._summary.format_text(get_language()))
        show_toast(self, tr("Copied."))
