"""Open a project, review with background jobs running, and browse. Print the timings as JSON.

These are the steps of release 0.2.0's benchmark, so the figures and the memory are comparable.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window_driver import (
    SEARCH_QUERIES,
    is_idle,
    measure_latency_ms,
    process_events_for,
    show_window,
    wait_until,
)

from ghirbal.window.application.main_window import MainWindow
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.search import near_duplicates

KEY_PRESS_COUNT = 300
READING_SECONDS = 0.15


def get_displayed_item(window: MainWindow):
    return window.project_view and window.project_view.current_screen.panel.current_item


def choose_key(review_item) -> Qt.Key:
    """Return the key of the likeliest label, or of the first option of a further question."""
    if review_item.pending_questions or review_item.scores is None:
        return Qt.Key.Key_1
    probabilities = review_item.scores.probabilities[0]
    label_index = 1 + int(probabilities[1:].argmax()) if review_item.scores.risk[0] > 0.5 else 0
    return Qt.Key(Qt.Key.Key_1.value + label_index)


def benchmark_review(window: MainWindow) -> dict[str, float]:
    screen = window.show_screen("review")
    panel, times = screen.panel, []
    for _ in range(KEY_PRESS_COUNT):
        if panel.current_item is None:  # a small project runs out of likely posts
            screen.open_queue(ReviewQueue.CLEARED)
        wait_until(lambda: panel.current_item and not QApplication.activeModalWidget())
        window.activateWindow()  # with no window manager, a dialog keeps the focus when it goes
        wait_until(window.isActiveWindow)
        review_item = panel.current_item
        key = choose_key(review_item)
        deadline = time.perf_counter() + 3
        times.append(
            measure_latency_ms(
                lambda key=key: QTest.keyClick(window.windowHandle(), key),
                lambda review_item=review_item, deadline=deadline: (
                    panel.current_item is not review_item or time.perf_counter() > deadline
                ),
            )
        )
        assert panel.current_item is not review_item, "the key did nothing"
        process_events_for(READING_SECONDS)
    return {
        "key press, median": np.median(times),
        "key press, 99th percentile": np.percentile(times, 99),
    }


def benchmark_browse(window: MainWindow) -> dict[str, float]:
    screen = window.show_screen("browse")

    def measure_filter(item_filter: ItemFilter) -> tuple[float, float]:
        """Return the milliseconds until the posts are painted, and until all else is too."""
        posts_ms = measure_latency_ms(
            lambda: screen.set_filter(item_filter), lambda: not screen.item_query.is_running
        )
        return posts_ms, posts_ms + measure_latency_ms(lambda: None, lambda: is_idle(screen))

    wait_until(lambda: is_idle(screen))
    searches = np.median([measure_filter(ItemFilter(query)) for query in SEARCH_QUERIES], axis=0)
    queues = (ReviewQueue.FLAGGED, ReviewQueue.UNCERTAIN, ReviewQueue.CLEARED)
    filters = [
        *(ItemFilter(queue=queue) for queue in queues),
        ItemFilter(label="hatred"),
        ItemFilter(),
    ]
    filter_ms = np.median([measure_filter(item_filter)[1] for item_filter in filters])
    scroll_bar = screen.table.verticalScrollBar()
    scroll_times = [
        measure_latency_ms(lambda row=row: scroll_bar.setValue(row), lambda: is_idle(screen))
        for row in np.random.default_rng(0).integers(scroll_bar.maximum(), size=20).tolist()
    ]
    return {
        "search": searches[0],
        "search, with its forms and related words": searches[1],
        "filter": filter_ms,
        "scroll": np.median(scroll_times),
    }


def main(path: Path, launch_time: float) -> None:
    window = show_window()
    times = {"start page": 1000 * (time.time() - launch_time)}

    def measure_open_latency(condition: Callable[[], object]) -> float:
        window.close_project()
        return measure_latency_ms(lambda: window.open_project(path), condition)

    start_time = time.perf_counter()
    times["first post of a new project"] = measure_open_latency(lambda: get_displayed_item(window))
    workspace = window.workspace
    index = workspace.project.index
    wait_until(
        lambda: (
            process_events_for(0.1) or ((index.stage > 0) | np.isfinite(index.draft_risk))[1:].all()
        )
    )
    times["every item has a first rank"] = 1000 * (time.perf_counter() - start_time)
    wait_until(lambda: process_events_for(0.1) or index.stage[1:].all())
    times["every item ranked"] = 1000 * (time.perf_counter() - start_time)
    times |= benchmark_review(window)
    versions = workspace.project.get_model().version
    wait_until(
        lambda: process_events_for(1) or near_duplicates.are_clusters_current(workspace.project)
    )
    times["opening again"] = np.median(
        [measure_open_latency(lambda: window.project_view) for _ in range(3)]
    )
    times |= benchmark_browse(window)
    window.close()
    print(json.dumps({"milliseconds": times, "versions": versions}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
