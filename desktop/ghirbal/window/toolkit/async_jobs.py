"""Runs functions on worker threads, and handles their progress, errors and results.

`function` must not access widgets. `on_success` runs on the main thread, and only if `parent` still
exists. A `GhirbalError` opens a dialog; other exceptions propagate to the application's exception
hook.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget
from shiboken6 import isValid

from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import create_label
from ghirbal_core.utils.allocator import release_memory_if_slow
from ghirbal_models.utils.progress import JobCancelledError, ProgressCallback
from ghirbal_resources.messages import GhirbalError, Message

ErrorCallback = Callable[[GhirbalError], object]

# The main thread blocks for up to this long before it opens a progress dialog.
DIALOG_DELAY_SECONDS = 0.2

# Well above the number of views that load at once, so that a job never queues behind them.
MAX_WORKER_THREADS = 32

MAX_PAUSE_MS = 5000  # between two runs of a `ThrottledQuery`


class MainThreadDispatcher(QObject):
    callback_posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.callback_posted.connect(self._invoke_callback, Qt.ConnectionType.QueuedConnection)

    def _invoke_callback(self, callback: Callable[[], object]) -> None:
        callback()


_get_dispatcher = cache(MainThreadDispatcher)


@cache
def _get_executor() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_WORKER_THREADS, "ghirbal-window-work")


def _submit_function[T](function: Callable[[], T]) -> Future[T]:
    def call_function() -> T:
        with release_memory_if_slow():
            return function()

    return _get_executor().submit(call_function)


def _add_done_callback[T](
    parent: QObject, future: Future[T], callback: Callable[[], object]
) -> None:
    dispatcher, callbacks = _get_dispatcher(), [callback]

    def run_callback() -> None:
        # It refers to `future`, and that cycle would keep the result until a full collection.
        pending_callback = callbacks.pop()
        if isValid(parent):
            pending_callback()

    future.add_done_callback(lambda _: dispatcher.callback_posted.emit(run_callback))


def _deliver_result[T](
    parent: QWidget,
    future: Future[T],
    on_success: Callable[[T], object],
    on_error: ErrorCallback | None,
) -> None:
    error = future.exception()
    if on_error and isinstance(error, GhirbalError):
        on_error(error)
    elif not isinstance(error, JobCancelledError):
        wrap_with_error_dialog(parent, lambda: on_success(future.result()))()


def join_worker_threads() -> None:
    """Join all worker threads. Call before closing a project that they may be reading."""
    _get_executor().shutdown()
    _get_executor.cache_clear()


class AsyncQuery[T](QObject):
    """Loads a view's data on a worker thread.

    One query runs at a time, and only the result of the latest request is delivered.
    """

    def __init__(
        self,
        parent: QWidget,
        on_success: Callable[[T], object],
        on_error: ErrorCallback | None = None,
    ) -> None:
        super().__init__(parent)
        self._parent_widget, self._on_success, self._on_error = parent, on_success, on_error
        self._latest_request: Callable[[], T] | None = None
        self.is_running = False

    def submit_request(self, function: Callable[[], T]) -> None:
        self._latest_request = function
        if not self.is_running:
            self.is_running = True
            future = _submit_function(function)
            _add_done_callback(self, future, lambda: self._handle_completion(function, future))

    def cancel_request(self) -> None:
        self._latest_request = None

    def _handle_completion(self, function: Callable[[], T], future: Future[T]) -> None:
        self.is_running = False
        if self._latest_request is function:
            _deliver_result(self._parent_widget, future, self._on_success, self._on_error)
        elif self._latest_request:
            self.submit_request(self._latest_request)


class ThrottledQuery[T](AsyncQuery[T]):
    """For a view whose requests may arrive faster than they complete.

    A request starts after `delay_ms`, or later if queries would otherwise run for more than
    `max_duty_cycle` of the time. Every result is delivered, even if a newer request is pending.
    """

    def __init__(
        self,
        parent: QWidget,
        on_success: Callable[[T], object],
        delay_ms: int,
        max_duty_cycle: float = 1,
    ) -> None:
        super().__init__(parent, on_success)
        self._delay_ms, self._max_duty_cycle = delay_ms, max_duty_cycle
        self._start_time = self._earliest_start_time = 0.0
        self._is_cancelled = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start_query)

    def submit_request(self, function: Callable[[], T]) -> None:
        self._latest_request = function
        if not self.is_running:
            self.is_running = True
            pause_ms = 1000 * (self._earliest_start_time - time.monotonic())
            self._timer.start(round(max(self._delay_ms, min(pause_ms, MAX_PAUSE_MS))))

    def cancel_request(self) -> None:
        self._latest_request, self._is_cancelled = None, True
        if self._timer.isActive():
            self._timer.stop()
            self.is_running = False

    def _start_query(self) -> None:
        function, self._latest_request = self._latest_request, None
        self.is_running, self._is_cancelled = function is not None, False
        if function:
            self._start_time = time.monotonic()
            future = _submit_function(function)
            _add_done_callback(self, future, lambda: self._handle_completion(function, future))

    def _handle_completion(self, function: Callable[[], T], future: Future[T]) -> None:
        duration = time.monotonic() - self._start_time
        self._earliest_start_time = self._start_time + duration / self._max_duty_cycle
        self.is_running = False
        if self._latest_request:
            self.submit_request(self._latest_request)
        if not self._is_cancelled:
            _deliver_result(self._parent_widget, future, self._on_success, self._on_error)


class ProgressState:
    """A job's progress callback. The worker thread writes it and the main thread reads it."""

    def __init__(self) -> None:
        self.completed_count, self.total_count, self.is_cancelled = 0, 0, False

    def __call__(
        self, completed_count: int, total_count: int | None, stage: Message | None = None
    ) -> None:
        if self.is_cancelled:
            raise JobCancelledError
        self.completed_count, self.total_count = completed_count, total_count or 0


class JobProgressDialog(BaseDialog):
    def __init__(self, parent: QWidget, title: str, progress_state: ProgressState) -> None:
        super().__init__(parent, title, 380)
        self._progress_state = progress_state
        self._progress_bar = QProgressBar(maximum=0, textVisible=False)
        self._progress_bar.setAccessibleName(title)
        self._count_label = create_label(" ", "muted")
        self.add_content(self._progress_bar, self._count_label)
        self.close_button.setText(tr("Cancel"))
        self.close_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFocus()  # so that a Space key press meant for the parent does not cancel
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._show_progress)
        timer.start()

    def _show_progress(self) -> None:
        completed_count, total_count = (
            self._progress_state.completed_count,
            self._progress_state.total_count,
        )
        self._progress_bar.setMaximum(1000 if total_count else 0)
        if self._progress_state.is_cancelled:
            self._count_label.setText(tr("Stopping…"))
        elif total_count:
            self._progress_bar.setValue(1000 * completed_count // total_count)
            self._count_label.setText(
                tr("{done:,} of {total:,}", done=completed_count, total=total_count)
            )
        elif completed_count:
            self._count_label.setText(tr("{done:,} so far", done=completed_count))

    def reject(self) -> None:
        """Request cancellation. The dialog stays open until the job has stopped and rolled back."""
        self._progress_state.is_cancelled = True


def is_job_running() -> bool:
    return any(
        isinstance(widget, JobProgressDialog) and widget.isVisible()
        for widget in QApplication.topLevelWidgets()
    )


def run_job[T](
    parent: QWidget,
    title: str,
    function: Callable[[ProgressCallback], T],
    on_success: Callable[[T], object],
    on_error: ErrorCallback | None = None,
) -> None:
    """Run `function` on a worker thread, with a modal progress dialog that can cancel it."""
    progress_state = ProgressState()
    future = _submit_function(lambda: function(progress_state))
    if wait([future], DIALOG_DELAY_SECONDS).done:
        _deliver_result(parent, future, on_success, on_error)
        return
    dialog = JobProgressDialog(parent, title, progress_state)
    dialog.open()

    def finish_job() -> None:
        # One event does both, so that no key press is handled before the result is shown.
        if isValid(dialog):
            dialog.accept()
        if isValid(parent):
            _deliver_result(parent, future, on_success, on_error)

    _add_done_callback(_get_dispatcher(), future, finish_job)
