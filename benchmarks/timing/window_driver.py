"""Driving the real window offscreen, and timing it until the result is painted."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from ghirbal.window.application.app import create_application
from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.state.preferences import Preferences, save_preferences
from ghirbal.window.toolkit.async_jobs import AsyncQuery, is_job_running

TIMEOUT_SECONDS = 3600
SEARCH_QUERIES = ["الحب", "صباح الخير", "مدرسة", "يارب", "سوريا", "مباراة"]


def show_window() -> MainWindow:
    create_application()
    save_preferences(Preferences(reviewer="timer", break_minutes=0))
    window = MainWindow()
    window.show()
    window.activateWindow()
    QApplication.processEvents()
    return window


def is_idle(widget) -> bool:
    """Return whether `widget` has the result of all its queries, and no job is running."""
    return not (
        is_job_running() or any(query.is_running for query in widget.findChildren(AsyncQuery))
    )


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as the event loop does
        time.sleep(0.001)


def process_events_for(seconds: float) -> None:
    end = time.perf_counter() + seconds
    wait_until(lambda: time.perf_counter() > end)


def measure_latency_ms(action: Callable[[], object], condition: Callable[[], object]) -> float:
    """Return the milliseconds from calling `action` until `condition` holds and is painted."""
    start_time = time.perf_counter()
    action()
    wait_until(condition)
    QApplication.processEvents()  # which lays out and paints all that has changed
    return 1000 * (time.perf_counter() - start_time)
