"""The complete workflow in the real window, driven by key events."""

import csv
import shutil
import sqlite3
from contextlib import closing

from ghirbal.window.application.export_dialog import ExportDialog
from ghirbal.window.application.settings_dialog import ReviewerNameDialog
from ghirbal.window.components.guide_dialog import GuideDialog
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.retraining.schedule import RetrainingSchedule
from ghirbal_resources import SAMPLE_POSTS_PATH
from support.tweets import get_targets


def get_displayed_item(window):
    review_item = window.project_view.current_screen.panel.current_item
    return review_item and review_item.item


def count_stored_decisions(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM decisions").fetchone()[0]


def test_a_new_user_goes_from_a_dropped_file_to_an_export_and_finds_it_all_again(
    launch_window, driver, tmp_path
):
    window = launch_window()
    driver.drop_files(window, shutil.copy(SAMPLE_POSTS_PATH, tmp_path / "tweets.csv"))
    driver.press_keys("Return")
    driver.wait_for_dialog(ReviewerNameDialog)
    driver.type_text("Rana")
    driver.press_keys("Return")
    workspace = window.workspace
    driver.finish_background_jobs(workspace)
    driver.wait_until(lambda: get_displayed_item(window))
    project, expected_labels = workspace.project, {}

    while not RetrainingSchedule(project).is_due():
        if not (item := get_displayed_item(window)):
            driver.press_keys("PgDown")
            continue
        is_hateful = project.index.risk[item.id] > 0.5
        driver.press_keys(*(("2", "Space") if is_hateful else ("1",)))  # Space skips the targets
        expected_labels[item.source_id] = "insult" if is_hateful else "normal"
        assert count_stored_decisions(project.path) == len(expected_labels)

    displayed_item = get_displayed_item(window)
    driver.press_keys("Ctrl+P")
    driver.wait_until(lambda: project.get_model().version > 0)
    driver.wait_until(lambda: window.statusBar().version_label.text() != "Version 0")
    assert get_displayed_item(window) == displayed_item

    driver.press_keys("Ctrl+E")
    driver.select_option(driver.wait_for_dialog(ExportDialog).format_box, "CSV")
    driver.press_keys("Return")
    driver.submit_file_dialog(tmp_path / "labelled.csv")
    with (tmp_path / "labelled.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["id"]: row["label"] for row in csv.DictReader(file)} == expected_labels

    window.close()
    window = launch_window()
    driver.click_widget(window.centralWidget().recent_project_buttons[0])
    driver.wait_until(lambda: window.workspace)
    reopened_project = window.workspace.project
    assert window.workspace.reviewer == "Rana"
    assert reopened_project.get_model().version > 0
    assert reopened_project.count_by_status(ConsensusStatus.LABELLED) == len(expected_labels)
    driver.press_keys("Ctrl+Z")
    assert get_displayed_item(window) == item
    assert reopened_project.count_by_status(ConsensusStatus.LABELLED) == len(expected_labels) - 1


def test_the_review_workflow_needs_no_mouse(window, driver):
    project, review = window.workspace.project, window.workspace.review_session

    def get_consensus(item):
        return project.get_consensus([item.id])[item.id]

    driver.press_keys("G")
    assert "Hate (Medium severity):" in driver.wait_for_dialog(GuideDialog).text_edit.toPlainText()
    driver.press_keys("G")

    skipped_item = get_displayed_item(window)
    driver.press_keys("Space")
    unsure_item = get_displayed_item(window)
    driver.press_keys("0")
    annotated_item = get_displayed_item(window)
    driver.press_keys("W", "N")
    driver.type_text("1 of 2 جملة")
    driver.press_keys("Return", "2")
    assert get_consensus(unsure_item).status == ConsensusStatus.UNSURE
    assert get_consensus(annotated_item).label == "hate"
    assert get_targets(project, annotated_item.id) == ("sect",)
    assert get_consensus(annotated_item).details.note == "1 of 2 جملة"

    mislabelled_item = get_displayed_item(window)
    driver.press_keys("1", "Backspace")
    assert get_displayed_item(window) == mislabelled_item
    assert get_consensus(mislabelled_item).label is None
    driver.press_keys("Ctrl+Y")
    assert get_consensus(mislabelled_item).label == "normal"

    driver.press_keys("Ctrl+L", "Ctrl+D", "Ctrl++")
    while review.queue != ReviewQueue.SKIPPED:
        driver.press_keys("PgDown")
    assert get_displayed_item(window) == skipped_item
    driver.press_keys("2", "PgUp")
    assert get_displayed_item(window) == unsure_item
    driver.press_keys("1")
    assert [get_consensus(decided_item).label for decided_item in (skipped_item, unsure_item)] == [
        "hate",
        "normal",
    ]
