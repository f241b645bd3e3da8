"""The status bar: the background job's status, its remaining time and a pause button."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import format_duration, tr, translate_message
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_button, create_label, create_row, format_tooltip
from ghirbal_core.services.background_scheduler import JobKind, JobStatus


def format_job_status(job_status: JobStatus) -> str:
    completed_count, total_count = job_status.completed_count, job_status.total_count
    match job_status.job_kind:
        case JobKind.IDLE:
            return (
                translate_message(job_status.retraining_message)
                if job_status.retraining_message
                else tr("Up to date")
            )
        case JobKind.PAUSED:
            return tr("Scoring and learning are paused")
        case JobKind.LEARNING:
            return tr("Learning from new labels: {count:,}", count=total_count)
        case JobKind.DRAFTING:
            text = tr(
                "Ranking roughly: {done:,} of {total:,}", done=completed_count, total=total_count
            )
        case JobKind.RANKING:
            text = tr("Ranking {done:,} of {total:,}", done=completed_count, total=total_count)
        case JobKind.ENCODING:
            text = tr(
                "Encoding {done:,} of {total:,}; until then the queues are provisional",
                done=completed_count,
                total=total_count,
            )
        case JobKind.RESCORING:
            text = tr(
                "Applying the new version to {done:,} of {total:,}",
                done=completed_count,
                total=total_count,
            )
    if job_status.remaining_seconds is None:
        return text
    return tr("{work} · {time} left", work=text, time=format_duration(job_status.remaining_seconds))


class JobStatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._workspace = workspace
        self.version_label = create_label("", "caption")
        self._status_label = create_label("", "caption")
        self._status_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._progress_bar = QProgressBar(textVisible=False, maximum=1000)
        self._progress_bar.setAccessibleName(tr("Background work"))
        self._progress_bar.setFixedWidth(scale_pixels(120))
        self._pause_button = create_button("", self.toggle_pause, "quiet")
        self._pause_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        reviewer_label = create_label(tr("Reviewer: {name}", name=workspace.reviewer), "caption")
        layout = create_row(
            self.version_label,
            self._status_label,
            self._progress_bar,
            self._pause_button,
            reviewer_label,
            spacing=14,
        )
        layout.setContentsMargins(14, 0, 14, 0)
        layout.setStretch(1, 1)
        container = QWidget()
        container.setLayout(layout)
        self.addPermanentWidget(container, 1)
        workspace.changed.connect(self._refresh_status)
        self._refresh_status()

    def toggle_pause(self) -> None:
        scheduler = self._workspace.scheduler
        if scheduler.is_paused:
            scheduler.resume_jobs()
        else:
            scheduler.pause_jobs()
        self._refresh_status()

    def _refresh_status(self) -> None:
        scheduler = self._workspace.scheduler
        job_status = JobStatus(JobKind.PAUSED) if scheduler.is_paused else scheduler.job_status
        version = self._workspace.project.get_model().version
        self.version_label.setText(tr("Version {number}", number=version))
        self._status_label.setText(format_job_status(job_status))
        self._status_label.setToolTip(format_tooltip(format_job_status(job_status)))
        self._progress_bar.setVisible(
            job_status.total_count > 0 and job_status.job_kind != JobKind.LEARNING
        )
        self._progress_bar.setValue(
            1000 * job_status.completed_count // max(1, job_status.total_count)
        )
        self._pause_button.setText(tr("Resume") if scheduler.is_paused else tr("Pause"))
