"""Take the manual's screenshots, from the sample.

xvfb-run python scripts/screenshots.py                 the manual's, into docs/images
xvfb-run python scripts/screenshots.py --all DIRECTORY every screen, in each language and theme
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from ghirbal.window.application.app import create_application
from ghirbal.window.application.main_window import MainWindow
from ghirbal.window.application.side_bar import SCREEN_TITLES
from ghirbal.window.screens.imports.import_source import ImportSource
from ghirbal.window.state.preferences import Preferences, save_preferences
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, is_job_running
from ghirbal_core.annotation.check_drawing import get_pending_check_ids, request_answers
from ghirbal_core.annotation.check_sample import get_hidden_score_mask
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.utils.directories import get_data_directory
from ghirbal_resources import SAMPLE_POSTS_PATH

IMAGE_DIRECTORY = Path(__file__).parents[1] / "docs" / "images"
MANUAL_IMAGE_NAMES = {
    "review-en-light": "review",
    "review-ar-dark": "review-ar",
    "trends-en-light": "trends",
}
DIALOG_KEYS = {"export": "Ctrl+E", "settings": "Ctrl+,", "shortcuts": "F1", "guide": "G"}
REVIEW_ANSWER_COUNT = 60
TRENDS_ANSWER_COUNT = 137  # further answers, which weekly estimates need


def wait_until(condition: Callable[[], object]) -> None:
    """Process events until `condition` has held for half a second."""
    stable_since = time.monotonic()
    while time.monotonic() - stable_since < 0.5:
        loop = QEventLoop()
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        if not condition():
            stable_since = time.monotonic()


def wait_until_idle(window: MainWindow) -> None:
    wait_until(
        lambda: (
            not is_job_running()
            and not any(query.is_running for query in window.findChildren(AsyncQuery))
        )
    )


def answer_check_sample(workspace: Workspace, answer_count: int) -> None:
    """Label `answer_count` random posts from their scores, and wait for the background."""
    project = workspace.project
    workspace.scheduler.pause_jobs()
    index = finish_scoring(project)
    request_answers(project, answer_count)
    for item_id in get_pending_check_ids(project, index)[:answer_count].tolist():
        label = "insult" if index.risk[item_id] > 0.5 else "normal"
        workspace.labelling.label_items([item_id], label)
    workspace.scheduler.resume_jobs()
    wait_until(lambda: workspace.scheduler.job_status.job_kind == "idle")


def open_partly_labelled_sample(window: MainWindow) -> None:
    """Open a new sample project, on an undecided post that is flagged and shows its score."""
    (get_data_directory() / "sample.ghirbal").unlink(missing_ok=True)
    window.open_sample()
    wait_until(lambda: window.workspace)
    workspace = window.workspace
    assert workspace is not None
    answer_check_sample(workspace, REVIEW_ANSWER_COUNT)
    project, index = workspace.project, workspace.project.index
    decided_groups = index.group[index.labelled_ids]
    is_candidate = ~get_hidden_score_mask(project, index) & ~np.isin(index.group, decided_groups)
    featured_item = max(
        project.get_items(np.flatnonzero(is_candidate & (index.risk > 0.5))),
        key=lambda item: (bool(item.details.context), index.risk[item.id]),
    )
    workspace.review_session.show_item(featured_item.id)


def iter_views(window: MainWindow) -> Iterator[tuple[str, QWidget]]:
    for name in SCREEN_TITLES:
        if name == "trends" and window.workspace:
            answer_check_sample(window.workspace, TRENDS_ANSWER_COUNT)
        window.show_screen(name)
        yield name, window
    for name, key in DIALOG_KEYS.items():
        window.show_screen("review")
        actions = window.centralWidget().actions()
        next(action for action in actions if action.shortcut().toString() == key).trigger()
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QDialog)
        yield name, dialog
        dialog.reject()
    window.close_project()
    yield "start", window
    window.preview_import(ImportSource((SAMPLE_POSTS_PATH,)))
    yield "preview", window


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="DIRECTORY")
    output_directory = parser.parse_args().all
    (output_directory or IMAGE_DIRECTORY).mkdir(parents=True, exist_ok=True)
    application = create_application()
    with TemporaryDirectory(prefix="ghirbal-") as home:
        os.environ["GHIRBAL_HOME"] = home
        save_preferences(Preferences(reviewer="Analyst"))
        window = MainWindow()
        window.setGeometry(0, 0, 1366, 780)
        window.show()
        for language, theme in product(("en", "ar"), ("light", "dark")):
            if not output_directory and f"review-{language}-{theme}" not in MANUAL_IMAGE_NAMES:
                continue
            window.set_preferences(replace(window.preferences, language=language, theme=theme))
            open_partly_labelled_sample(window)
            for view, widget in iter_views(window):
                name = f"{view}-{language}-{theme}"
                if output_directory or name in MANUAL_IMAGE_NAMES:
                    wait_until_idle(window)
                    path = (
                        output_directory / f"{name}.png"
                        if output_directory
                        else IMAGE_DIRECTORY / f"{MANUAL_IMAGE_NAMES[name]}.png"
                    )
                    widget.grab().save(str(path))
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
