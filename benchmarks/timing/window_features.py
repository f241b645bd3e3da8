"""Time each other feature of the window on a reviewed project. Print the timings as JSON.

Scoring and indexing are finished first. A dialog's job runs as the dialog would run it.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from window_driver import (
    SEARCH_QUERIES,
    is_idle,
    measure_latency_ms,
    process_events_for,
    show_window,
    wait_until,
)

from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.screens.trends.pdf_renderer import render_pdf
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal_core.annotation.check_drawing import get_pending_check_ids, request_answers
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.codebook import Codebook, Option
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter, SavedSearch
from ghirbal_core.evaluation.stopping import assess_stopping
from ghirbal_core.exporting.exporter import export_items
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.project.codebook_changes import revise_codebook
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import get_pending_mask
from ghirbal_core.report.pipeline import write_report
from ghirbal_core.report.request import ReportRequest
from ghirbal_core.search.campaigns import find_campaigns
from ghirbal_core.search.filtering import filter_items, get_filter_mask
from ghirbal_core.search.near_duplicates import are_clusters_current
from ghirbal_core.search.topics import list_topics, save_topic
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.splitting import SplitPlan, get_flagged_or_uncertain_ids, split_project

ANSWERS_PER_TOPIC = 60
COPY_SIZE = 500
TOPIC_FILTERS = [ItemFilter(topic=query) for query in SEARCH_QUERIES]


def label_by_risk(project: Project, reviewer: str, ids) -> None:
    writer = LabelWriter(project, reviewer)
    for item_id in ids:
        writer.label_items([item_id], "insult" if project.index.risk[item_id] > 0.5 else "normal")


def prepare_topics(project: Project) -> None:
    """Save a topic for each query, with enough answers to the check sample for an estimate."""
    for query in () if list_topics(project) else SEARCH_QUERIES:
        save_topic(project, SavedSearch(query, query))
        request_answers(project, ANSWERS_PER_TOPIC, get_filter_mask(project, ItemFilter(query)))
        pending_ids = get_pending_check_ids(project, project.index)
        label_by_risk(project, "timer", pending_ids[:ANSWERS_PER_TOPIC])


class FeatureTimer:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.milliseconds = window, {}

    def measure_action(self, action: Callable[[], object]) -> float:
        return measure_latency_ms(action, lambda: is_idle(self.window))

    def time_action(self, name: str, action: Callable[[], object]) -> None:
        self.milliseconds[name] = self.measure_action(action)
        print(f"{name}: {self.milliseconds[name]:,.0f} ms", file=sys.stderr, flush=True)

    def time_job[T](self, name: str, function: Callable[..., T]) -> T:
        results: list[T] = []
        self.time_action(name, lambda: run_job(self.window, name, function, results.append))
        return results[0]


def time_topics(timer: FeatureTimer, project: Project) -> None:
    workspace = timer.window.workspace
    timer.time_action("Browse", lambda: timer.window.show_screen("browse"))
    timer.milliseconds["a topic's filter in Browse"] = np.median(
        [
            timer.measure_action(lambda scope=scope: workspace.set_item_filter(scope))
            for scope in TOPIC_FILTERS
        ]
    )
    timer.measure_action(lambda: workspace.set_item_filter(NO_FILTER))
    timer.milliseconds["a topic's filter and its estimate"] = np.median(
        [
            measure_latency_ms(
                lambda scope=scope: assess_stopping(project, filter_items(project, scope)),
                lambda: True,
            )
            for scope in TOPIC_FILTERS
        ]
    )


def time_screens(timer: FeatureTimer, project: Project) -> None:
    window = timer.window
    timer.time_job("campaigns", lambda progress: find_campaigns(project, None, progress))
    timer.time_action("Trends", lambda: window.show_screen("trends"))
    timer.time_action(
        "Trends of a topic", lambda: window.workspace.set_item_filter(TOPIC_FILTERS[0])
    )
    timer.time_action("Models", lambda: window.show_screen("models"))
    window.workspace.set_item_filter(NO_FILTER)
    tabs = window.project_view.current_screen.tabs
    for tab_index in range(1, tabs.count()):
        timer.time_action(
            f"Models: {tabs.tabText(tab_index)}",
            lambda index=tab_index: tabs.setCurrentIndex(index),
        )
    timer.time_action("Refine", lambda: window.show_screen("refine"))
    timer.time_action("Team", lambda: window.show_screen("team"))
    timer.time_action("Import", lambda: window.show_screen("imports"))


def time_jobs(timer: FeatureTimer, project: Project, directory: Path) -> None:
    timer.time_job(
        "PDF report",
        lambda progress: write_report(
            project, ReportRequest(), directory / "report.pdf", render_pdf, progress
        ),
    )
    for name, ids in {"export labelled": None, "export all": project.index.ids}.items():
        timer.time_job(
            name,
            lambda progress, ids=ids, name=name: export_items(
                project, directory / f"{name}.csv", ids, WriteOptions(), progress
            ),
        )
    plan = SplitPlan(["A", "B"], size=COPY_SIZE, author="timer")
    copies = timer.time_job(
        "split",
        lambda progress: split_project(
            project, directory, plan, get_flagged_or_uncertain_ids(project), progress
        ),
    )
    for copy in copies:
        with Project(copy.path) as copy_project:
            label_by_risk(copy_project, copy.reviewer, copy_project.index.ids[:100])
    paths = [copy.path for copy in copies]
    timer.time_job("merge", lambda progress: merge_copies(project, paths, progress))
    label_question, targets = project.codebook.questions
    options = (*targets.options, Option(f"option{len(targets.options)}"))
    codebook = Codebook((label_question, replace(targets, options=options)))
    timer.time_job("codebook change", lambda _: revise_codebook(project, codebook))


def main(path: Path) -> None:
    window = show_window()
    window.open_project(path)
    wait_until(lambda: window.project_view)
    project, scheduler = window.workspace.project, window.workspace.scheduler
    wait_until(
        lambda: (
            process_events_for(0.5)
            or (
                are_clusters_current(project)
                and scheduler.job_status.job_kind == "idle"
                and not get_pending_mask(project.index).any()
            )
        )
    )
    scheduler.pause_jobs()
    prepare_topics(project)
    timer = FeatureTimer(window)
    timer.measure_action(lambda: None)
    time_topics(timer, project)
    time_screens(timer, project)
    with TemporaryDirectory() as directory:
        time_jobs(timer, project, Path(directory))
    timer.time_action("closing", window.close)
    print(json.dumps({"milliseconds": timer.milliseconds}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
