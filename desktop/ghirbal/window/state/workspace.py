"""The open project's core objects, and the Qt signals that report changes to them."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ghirbal.window.state.preferences import Preferences
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.importing.importer import ImportReport
from ghirbal_core.project.project import Project
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.search.topics import find_topic
from ghirbal_core.services.background_scheduler import BackgroundScheduler, JobStatus
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import Message

SCORE_THROTTLE_MS = 400


class Workspace(QObject):
    """State shared by the screens. It persists when a language or theme change rebuilds them."""

    changed = Signal(ChangeKind)
    job_failed = Signal(object)
    model_rolled_back = Signal(object)
    import_warning_raised = Signal(str)
    screen_requested = Signal(str)
    export_requested = Signal(object)
    _job_status_changed = Signal()
    _committed = Signal(ChangeKind)

    def __init__(self, project: Project, preferences: Preferences, reviewer: str) -> None:
        super().__init__()
        self.project = project
        self.preferences = preferences
        self.review_session = ReviewSession(project, reviewer)
        self.last_import_report: ImportReport | None = None
        self._last_rollback_message: Message | None = None
        self._throttle_timer = QTimer(self, singleShot=True, interval=SCORE_THROTTLE_MS)
        self._throttle_timer.timeout.connect(self._emit_score_change)
        self._job_status_changed.connect(self._start_throttle_timer)
        # Queued even on the main thread, so that no screen reloads in the middle of its own write.
        self._committed.connect(self.changed, Qt.ConnectionType.QueuedConnection)
        self.changed.connect(self._drop_deleted_topic)  # before any screen reloads
        project.subscribe(lambda changes: self._committed.emit(changes.kinds))
        self.scheduler = BackgroundScheduler(project, self._on_job_status, self.job_failed.emit)

    @property
    def task(self) -> Task:
        return self.project.task

    @property
    def labelling(self) -> LabelWriter:
        return self.review_session.label_writer

    @property
    def reviewer(self) -> str:
        return self.labelling.reviewer

    def set_preferences(self, preferences: Preferences) -> None:
        if preferences.reviewer != self.preferences.reviewer:
            item_filter = self.item_filter
            self.review_session = ReviewSession(self.project, preferences.reviewer)
            self.review_session.set_scope(item_filter)
        self.preferences = preferences

    @property
    def item_filter(self) -> ItemFilter:
        """The topic, platform and date range that every screen applies."""
        return self.review_session.scope_cache.scope

    def set_item_filter(self, item_filter: ItemFilter) -> None:
        if item_filter != self.item_filter:
            self.review_session.set_scope(item_filter)
            self.changed.emit(ChangeKind.FILTER)

    def restrict_to_filter(self, ids: IntArray) -> IntArray:
        """Return the `ids` within `item_filter`. Items that await indexing match no topic."""
        mask = self.review_session.scope_cache.get_mask(self.project.index)
        return ids if mask is None else ids[mask[ids]]

    def _drop_deleted_topic(self, change: ChangeKind) -> None:
        name = self.item_filter.topic
        if name and change & ChangeKind.RECORDS and not find_topic(self.project, name):
            self.set_item_filter(replace(self.item_filter, topic=None))

    def set_import_report(self, report: ImportReport | None) -> None:
        self.last_import_report = report
        self.changed.emit(ChangeKind.ITEMS)

    def navigate_to_screen(self, screen_name: str) -> None:
        self.screen_requested.emit(screen_name)

    def review_items(self, ids: Sequence[int] | IntArray) -> None:
        """Open `ids`, in order, on the Review screen."""
        self.review_session.open_selection(ids)
        self.navigate_to_screen("review")

    def request_export(self, ids: IntArray | None = None) -> None:
        """Open the export dialog with `ids` as the current filter."""
        self.export_requested.emit(ids)

    def close(self) -> None:
        self.blockSignals(True)
        self._throttle_timer.timeout.disconnect()
        self.scheduler.close()
        self.review_session.set_scope(NO_FILTER)  # releases the index
        self.project.close()

    def _on_job_status(self, _: JobStatus) -> None:
        self._job_status_changed.emit()

    def _start_throttle_timer(self) -> None:
        if not self._throttle_timer.isActive():
            self._throttle_timer.start()

    def _emit_score_change(self) -> None:
        job_status = self.scheduler.job_status
        if (
            job_status.rolled_back
            and job_status.retraining_message is not self._last_rollback_message
        ):
            self._last_rollback_message = job_status.retraining_message
            self.model_rolled_back.emit(job_status.retraining_message)
        self.changed.emit(ChangeKind.SCORES)
