"""Schedules scoring, indexing, clustering and retraining. Heavy jobs run in a worker process."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count

import numpy as np

from ghirbal_core.annotation.check_drawing import extend_sample
from ghirbal_core.project import scoring
from ghirbal_core.project.item_index import ScoringStage, select_top_k
from ghirbal_core.project.project import Project
from ghirbal_core.retraining import orchestration
from ghirbal_core.retraining.retraining_job import NoTrainingDataError
from ghirbal_core.retraining.schedule import RetrainingSchedule
from ghirbal_core.search import full_text, near_duplicates
from ghirbal_core.utils.worker import WorkerDiedError, get_shared_worker
from ghirbal_models.utils.scores import NO_LABEL
from ghirbal_resources.messages import Message

IDLE_POLL_SECONDS = 2
WAKE_DELAY_SECONDS = 0.04  # lets the window repaint first
INDEX_SAVE_INTERVAL_SECONDS = 60
INDEXING_BATCHES_PER_SCORING_BATCH = 12
CLOSE_TIMEOUT_SECONDS = 1  # for the running batch; the worker is then killed
# A retraining takes about as long as ranking this many items, plus this many for each label.
RANKED_ITEMS_PER_RETRAINING, RANKED_ITEMS_PER_LABEL = 12_000, 8
RESCORED_ITEMS_DURING_RANKING = 1024


class JobKind(StrEnum):
    IDLE = "idle"
    PAUSED = "paused"
    DRAFTING = "drafting"
    RANKING = "ranking"
    ENCODING = "encoding"
    RESCORING = "rescoring"
    LEARNING = "learning"


_RANKING_JOB_KINDS = (JobKind.DRAFTING, JobKind.RANKING)


@dataclass(frozen=True)
class JobStatus:
    """For `LEARNING`, `total_count` is the number of new labels.

    `retraining_message` describes the latest retraining.
    """

    job_kind: JobKind = JobKind.IDLE
    completed_count: int = 0
    total_count: int = 0
    remaining_seconds: float | None = None
    retraining_message: Message | None = None
    rolled_back: bool = False


class BackgroundScheduler:
    """Runs jobs and calls the callbacks on its own thread. A failure pauses it until `resume_jobs`.

    `on_change` is called whenever the job status, the scores or the version may have changed.
    """

    def __init__(
        self,
        project: Project,
        on_change: Callable[[JobStatus], None],
        on_error: Callable[[Exception], None],
    ) -> None:
        self.project = project
        self.job_status = JobStatus()
        self.worker = get_shared_worker()
        self.is_paused = False
        self._on_change = on_change
        self._on_error = on_error
        self._is_closed = False
        self._schedule = RetrainingSchedule(project)
        self._retraining_requested = False
        self._is_cancelled = False
        self._encode_first = False
        self._ranked_count = 0  # since the latest retraining
        self._batch_counter = count()
        self._items_per_second: dict[JobKind, float] = {}
        self._last_save_time = time.monotonic()
        self._wake_event = threading.Event()
        self._thread = threading.Thread(
            target=self._run_loop, name="ghirbal-background", daemon=True
        )
        project.subscribe(lambda _: self._wake_event.set())
        self._thread.start()

    def pause_jobs(self) -> None:
        self.is_paused = True
        self._wake_event.set()

    def resume_jobs(self) -> None:
        self.is_paused = False
        self._wake_event.set()

    def request_retraining(self) -> None:
        """Queue a retraining, which runs even while paused. At most one is pending."""
        self._retraining_requested = True
        self._wake_event.set()

    def cancel_retraining(self) -> None:
        """Cancel the running retraining, and postpone the next until another round of labels
        exists.
        """
        self._retraining_requested = False
        if self.job_status.job_kind == JobKind.LEARNING:
            self._is_cancelled = True
            self.worker.close()

    def close(self) -> None:
        self._is_closed = True
        self._wake_event.set()
        if self.job_status.job_kind != JobKind.LEARNING:
            self._thread.join(CLOSE_TIMEOUT_SECONDS)
        while self._thread.is_alive():
            self.worker.close()
            self._thread.join(0.05)
        self._schedule.reset_state()  # releases the index

    def _run_loop(self) -> None:
        while not self._is_closed:
            self._wake_event.clear()
            try:
                if self._retrain_if_due() or (not self.is_paused and self._process_backlog()):
                    continue
                self._publish_status(JobStatus(JobKind.PAUSED if self.is_paused else JobKind.IDLE))
                if not self.is_paused:
                    self.project.back_up_if_due()
            except Exception as error:
                if not (self._is_closed and isinstance(error, WorkerDiedError)):
                    self.is_paused = True
                    self._publish_status(JobStatus(JobKind.PAUSED))
                    self._on_error(error)
                continue
            if self._wake_event.wait(IDLE_POLL_SECONDS):
                time.sleep(WAKE_DELAY_SECONDS)

    def _publish_status(self, job_status: JobStatus) -> None:
        if job_status.retraining_message is None:
            previous_status = self.job_status
            job_status = replace(
                job_status,
                retraining_message=previous_status.retraining_message,
                rolled_back=previous_status.rolled_back,
            )
        if job_status != self.job_status:
            self.job_status = job_status
            self._on_change(job_status)

    def _retrain_if_due(self) -> bool:
        """Return whether a retraining ran."""
        is_requested, self._retraining_requested = self._retraining_requested, False
        if not is_requested and (
            self.is_paused or self._has_ranking_priority() or not self._schedule.is_due()
        ):
            return False
        self._is_cancelled, self._ranked_count = False, 0
        self._publish_status(JobStatus(JobKind.LEARNING, 0, self._schedule.count_new_labels()))
        message, rolled_back = self._run_retraining(is_requested)
        self._publish_status(
            JobStatus(JobKind.RESCORING, retraining_message=message, rolled_back=rolled_back)
        )
        if self._is_ranking() and not (self.is_paused or self._is_closed):
            self._rescore_top_items()
        return True

    def _has_ranking_priority(self) -> bool:
        """Unranked items cannot be reviewed, so retraining gets at most about half of the time."""
        if not self._is_ranking():
            return False
        label_count = len(self.project.index.labelled_ids)
        return (
            self._ranked_count < RANKED_ITEMS_PER_RETRAINING + RANKED_ITEMS_PER_LABEL * label_count
        )

    def _rescore_top_items(self) -> None:
        """Apply the new version to the items that are reviewed next, before ranking resumes."""
        model, index = scoring.sync_index_with_model(self.project)
        if len(stale_ids := np.flatnonzero(index.stale & (index.label == NO_LABEL))):
            ids = select_top_k(stale_ids, index.risk[stale_ids], RESCORED_ITEMS_DURING_RANKING)
            job = scoring.build_scoring_job(self.project, model, ids, ScoringStage.FINAL)
            scoring.store_scores(self.project, self.worker.call_function(job.compute_scores))

    def _run_retraining(self, is_requested: bool) -> tuple[Message | None, bool]:
        """Return the message to display, and whether the new version was rolled back."""
        try:
            job = orchestration.prepare_job(self.project)
            result = None if self._is_cancelled else self.worker.call_function(job.train_adapter)
        except NoTrainingDataError as error:
            self._schedule.postpone_retraining()
            return error.message if is_requested else None, False
        except WorkerDiedError:
            if not self._is_cancelled:
                raise
            result = None
        if result is None or self._is_cancelled:
            self._schedule.postpone_retraining()
            return Message("The retraining was cancelled."), False
        self._schedule.reset_state()
        try:
            version_summary = orchestration.record_result(self.project, job, result)
        except orchestration.StaleResultError as error:
            return error.message, False
        self.project.get_model().thresholds  # noqa: B018 - loads the version, or a key press would
        return version_summary.reason, not version_summary.promoted

    def _is_ranking(self) -> bool:
        return self._get_pending_job()[0] in _RANKING_JOB_KINDS

    def _process_backlog(self) -> bool:
        """Run one batch; return False if none is pending.

        Search needs the full word index, so indexing gets most batches until it is complete.
        """
        if self._is_ranking():
            return self._score_next_batch()
        extend_sample(self.project)
        is_indexing = full_text.index_next_batch(self.project, self.worker.call_function) > 0
        if not is_indexing and not near_duplicates.are_clusters_current(self.project):
            near_duplicates.update_clusters(self.project, executor=self.worker.call_function)
            self._on_change(self.job_status)  # the campaigns may have changed
            return True
        return (
            (is_indexing and next(self._batch_counter) % INDEXING_BATCHES_PER_SCORING_BATCH > 0)
            or self._score_next_batch()
            or is_indexing
        )

    def _score_next_batch(self) -> bool:
        self._encode_first = not self._encode_first
        batch = scoring.get_next_scoring_job(self.project, encode_first=self._encode_first)
        if batch is None:
            return False
        job_kind, pending_count = self._get_pending_job()
        total_count = int(np.count_nonzero(self.project.index.present))
        rate = self._items_per_second.get(job_kind)
        self._publish_status(
            JobStatus(
                job_kind,
                total_count - pending_count,
                total_count,
                pending_count / rate if rate else None,
            )
        )
        start_time = time.monotonic()
        scoring.store_scores(self.project, self.worker.call_function(batch.compute_scores))
        now = time.monotonic()
        next_job_kind, remaining_count = self._get_pending_job()
        if job_kind == next_job_kind and job_kind in _RANKING_JOB_KINDS:
            self._ranked_count += pending_count - remaining_count
        if next_job_kind == job_kind:
            measured_rate = max(0, pending_count - remaining_count) / max(now - start_time, 1e-3)
            self._items_per_second[job_kind] = 0.8 * (rate or measured_rate) + 0.2 * measured_rate
        if now - self._last_save_time > INDEX_SAVE_INTERVAL_SECONDS:
            self._last_save_time = now
            self.project.save_index()
        return True

    def _get_pending_job(self) -> tuple[JobKind, int]:
        """Return the highest-priority scoring job and its number of pending items."""
        if draft_count := len(scoring.find_ids_to_draft(self.project)):
            return JobKind.DRAFTING, draft_count
        index = self.project.index
        for job_kind, stage in (
            (JobKind.RANKING, ScoringStage.UNREAD),
            (JobKind.ENCODING, ScoringStage.PROVISIONAL),
        ):
            if pending_count := np.count_nonzero(index.present & (index.stage == stage.value)):
                return job_kind, int(pending_count)
        return JobKind.RESCORING, int(np.count_nonzero(index.stale))
