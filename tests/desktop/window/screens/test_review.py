from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QPushButton

from ghirbal.window.components.guide_dialog import GuideDialog
from ghirbal.window.screens.review.break_reminder import BreakReminder
from ghirbal.window.screens.review.example_dialog import ExampleDialog
from ghirbal.window.toolkit.post_rendering import PostExcerpt
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.decisions import ConsensusStatus, DecisionDetails
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.services.background_scheduler import JobKind, JobStatus
from ghirbal_core.store import decisions
from ghirbal_models.task import Task
from ghirbal_resources.messages import GhirbalError, Message

ABUSIVE_TEXT = "اسكت يا حمار يا حقير"


@pytest.fixture
def screen(window):
    return window.show_screen("review")


@pytest.fixture
def import_for_review(window, driver):
    """Return a function that imports rows and displays the first of them."""

    def import_and_display(*rows):
        project = window.workspace.project
        report = import_rows(project, "more.csv", rows)
        ids = np.flatnonzero(finish_scoring(project).import_id == report.import_id).tolist()
        window.workspace.review_items(ids)
        driver.wait_until_idle()
        return ids

    return import_and_display


def get_consensus(window, item_id):
    return window.workspace.project.get_consensus([item_id])[item_id]


def test_the_panel_shows_the_posterior_and_every_members_vote(screen, import_for_review):
    import_for_review(InputRow(ABUSIVE_TEXT))
    scores, view = screen.panel.current_item.scores, screen.panel.explanation_panel.score_view
    counts, _ = np.histogram(scores.draws[0, :, 1], 25, (0, 1))
    assert view.histogram.bar_heights == pytest.approx(counts / counts.max())
    assert set(view.member_bars.rows) == set(scores.member_probabilities)
    assert "100 times" in view.summary_label.text()


def test_the_words_that_drove_the_score_are_marked_even_after_emoji(
    screen, import_for_review, driver
):
    import_for_review(InputRow("RT @ghirbal_sample_01: 😂👨‍👩‍👧 الطقس حلو اليوم يا حقير"))
    tweet = screen.panel.item_view.post_view
    driver.wait_until(tweet.extraSelections)
    selections = tweet.extraSelections()
    assert "حقير" in [selection.cursor.selectedText() for selection in selections]


def test_a_similar_decided_tweet_is_offered(window, screen, import_for_review, driver):
    import_for_review(InputRow(ABUSIVE_TEXT), InputRow(f"{ABUSIVE_TEXT} وانقلع"))
    driver.press_keys("2")
    driver.wait_until(screen.panel.explanation_panel.similar_items_layout.count)
    assert screen.panel.explanation_panel.findChild(PostExcerpt).accessibleName() == ABUSIVE_TEXT


def test_one_key_labels_a_group_that_was_shown_and_one_undo_reverts_it(
    window, screen, import_for_review, driver
):
    ids = import_for_review(
        InputRow(ABUSIVE_TEXT),
        InputRow(f"RT @ghirbal_sample_01: {ABUSIVE_TEXT}"),
        InputRow(f"{ABUSIVE_TEXT} 😂"),
    )
    differences = screen.panel.item_view.duplicates_view.diff_view
    selections = differences.extraSelections()
    assert differences.isVisible()
    assert {"RT", "😂"} <= {entry.cursor.selectedText() for entry in selections}
    driver.press_keys("D")
    assert screen.panel.label_grid.buttons[1].title_label.text().endswith("×3")
    driver.press_keys("2")
    assert [get_consensus(window, entry).label for entry in ids] == ["hate"] * 3
    driver.press_keys("Ctrl+Z")
    assert [get_consensus(window, entry).label for entry in ids] == [None] * 3


def test_near_duplicates_are_left_alone_unless_asked_for(window, import_for_review, driver):
    ids = import_for_review(InputRow(ABUSIVE_TEXT), InputRow(f"{ABUSIVE_TEXT} 😂"))
    driver.press_keys("2")
    assert [get_consensus(window, item_id).label for item_id in ids] == ["hate", None]


def test_a_correction_is_stored_beside_the_original_and_not_on_the_next_tweet(
    window, import_for_review, driver
):
    first_id, second_id = import_for_review(InputRow("يا حمـ ار"), InputRow("صباح النور يا جار"))
    driver.press_keys("C", "Ctrl+A")
    driver.type_text("يا حمار")
    driver.press_keys("Return", "2", "C", "Esc", "1")
    assert get_consensus(window, first_id).details == DecisionDetails(corrected_text="يا حمار")
    assert get_consensus(window, second_id).details == DecisionDetails()
    assert window.workspace.project.get_items([first_id])[0].text == "يا حمـ ار"


def test_the_parent_tweet_is_shown_as_text_and_the_link_is_copied(
    screen, import_for_review, driver
):
    import_for_review(
        InputRow(ABUSIVE_TEXT, "1234567890123456789", details=ItemMetadata(context="<b>سؤال</b>"))
    )
    assert screen.panel.item_view.context_view.isVisible()
    assert screen.panel.item_view.context_view.toPlainText() == "<b>سؤال</b>"
    driver.press_keys("L")
    assert QGuiApplication.clipboard().text().endswith("/status/1234567890123456789")


def test_a_hidden_tweet_cannot_be_read_or_labelled_until_a_key_is_pressed(
    window, import_for_review, driver
):
    window.set_preferences(replace(window.preferences, hide_flagged_text=True))
    (item_id,) = import_for_review(InputRow(ABUSIVE_TEXT))
    screen = window.project_view.current_screen
    assert not screen.panel.item_view.post_view.isVisible()
    assert not screen.upcoming_list.isVisible()
    driver.press_keys("2")
    assert screen.panel.item_view.post_view.isVisible()
    assert get_consensus(window, item_id).label is None
    driver.press_keys("2")
    assert get_consensus(window, item_id).label == "hate"


def test_space_skips_and_enter_reveals_after_a_note_was_left_open(
    window, import_for_review, driver
):
    window.set_preferences(replace(window.preferences, hide_flagged_text=True))
    first_id, second_id, _ = import_for_review(
        InputRow(ABUSIVE_TEXT),
        InputRow(f"{ABUSIVE_TEXT} يا واطي"),
        InputRow(f"{ABUSIVE_TEXT} يا نذل"),
    )
    driver.press_keys("Return", "N")
    driver.type_text("unsure")
    driver.click_widget(window.project_view.current_screen.panel.label_grid.buttons[1])
    driver.press_keys("Space", "Return")
    assert get_consensus(window, first_id).details.note == "unsure"
    assert get_consensus(window, second_id).status == ConsensusStatus.SKIPPED
    assert window.project_view.current_screen.panel.item_view.post_view.isVisible()


def test_an_empty_queue_offers_the_next_step_on_enter(screen, driver):
    screen.open_queue(ReviewQueue.SKIPPED)
    driver.wait_until_idle()
    driver.press_keys("2")
    assert screen.empty_view.isVisible()
    assert screen.project.count_by_status(ConsensusStatus.LABELLED) == 0
    has_urgent_items = screen.session.count_by_queue()[ReviewQueue.URGENT] > 0
    driver.press_keys("Return")
    assert screen.session.queue == (ReviewQueue.URGENT if has_urgent_items else ReviewQueue.NEXT)
    assert screen.panel.isVisible()


def test_a_rollback_is_reported_in_a_banner_that_leads_to_refine(window, screen, driver):
    scheduler = window.workspace.scheduler
    scheduler.close()  # its thread would also write `job_status`
    scheduler.job_status = JobStatus(
        JobKind.PAUSED, retraining_message=Message("Undone"), rolled_back=True
    )
    window.workspace._emit_score_change()
    assert screen.warning_banner.message_label.text() == "Undone"
    driver.click_widget(screen.warning_banner.findChild(QPushButton))
    assert window.project_view.current_screen_name == "refine"


def test_a_blind_project_shows_no_score_and_marks_no_word(
    window, screen, import_for_review, driver
):
    window.workspace.project.update_config(is_blind=True)
    (item_id,) = import_for_review(InputRow(ABUSIVE_TEXT))
    driver.wait_until(lambda: window.workspace.project.index.risk[item_id] >= 0)
    driver.wait_until(lambda: screen.panel.current_item)
    driver.wait_until_idle()
    assert not screen.panel.explanation_panel.score_view.isVisible()
    assert not screen.panel.item_view.post_view.extraSelections()
    driver.press_keys("2")
    assert not window.workspace.project.get_decisions(item_id)[0].score_visible


def test_only_an_expert_sees_what_each_reviewer_said(window, screen, driver):
    project = window.workspace.project
    project.update_config(experts=("Huda",))
    LabelWriter(project, "Omar").label_items([5], "hate")
    LabelWriter(project, "Sami").label_items([5], "normal")
    screen.open_queue(ReviewQueue.DISPUTED)
    assert screen.panel.current_item.item.id == 5
    assert not screen.panel.item_view.decisions_label.isVisible()
    project.update_config(experts=("Rana",))
    screen.open_queue(ReviewQueue.DISPUTED)
    assert set(screen.panel.item_view.decisions_label.text().splitlines()) == {
        "Omar: Hate",
        "Sami: Normal",
    }


def test_a_tweet_decided_on_another_screen_is_replaced(window, screen, driver):
    item = screen.panel.current_item.item
    window.workspace.labelling.label_items([item.id], "hate")
    window.workspace.changed.emit(ChangeKind.DECISIONS)
    assert screen.panel.current_item.item != item


def test_a_label_that_cannot_be_saved_says_so_and_keeps_the_tweet(screen, driver, monkeypatch):
    def raise_disk_full(*_):
        raise GhirbalError("The disk that holds {path} is full. Free some space.", path="here")

    item = screen.panel.current_item.item
    monkeypatch.setattr(decisions, "append_decisions", raise_disk_full)
    driver.press_keys("2")
    assert "is full" in driver.wait_for_dialog(QMessageBox).text()
    assert screen.panel.current_item.item == item


def test_a_typed_example_is_scored_live_and_added_with_its_label(window, driver):
    project = window.workspace.project
    driver.press_keys("Ctrl+N")
    dialog = driver.wait_for_dialog(ExampleDialog)
    driver.type_text(ABUSIVE_TEXT)
    driver.wait_until(dialog.score_view.isVisible)
    assert not dialog.primary_button.isEnabled()
    driver.select_option(dialog.label_box, "Hate")
    driver.click_widget(dialog.primary_button)
    assert [item.text for item in project.get_items(project.index.labelled_ids)] == [ABUSIVE_TEXT]


def test_an_edited_guide_stays_with_the_project(window, driver):
    driver.press_keys("G")
    dialog = driver.wait_for_dialog(GuideDialog)
    driver.click_widget(dialog.primary_button)
    driver.press_keys("Ctrl+A")
    driver.type_text("Ask the group")
    driver.click_widget(dialog.primary_button)
    assert window.workspace.project.config.guide == "Ask the group"


def test_a_users_own_labels_get_keys_and_their_texts_direction(start_window, driver, tmp_path):
    labels = ("fine", "<i>R&D</i>", *(f"topic {index}" for index in range(10)))
    project = Project.create(
        tmp_path / "own.ghirbal", Task("own", labels, labels[1:], "en", "Latin")
    )
    import_rows(
        project, "posts.txt", [InputRow("The bus was late again"), InputRow("Lovely weather")]
    )
    finish_scoring(project)
    start_window.attach_project(project)
    panel = start_window.project_view.current_screen.panel
    driver.wait_until(lambda: panel.current_item)
    assert (
        panel.item_view.post_view.document().begin().textDirection()
        == Qt.LayoutDirection.LeftToRight
    )
    driver.press_keys("2", "Alt+3")
    assert {get_consensus(start_window, item_id).label for item_id in (1, 2)} == {
        labels[1],
        labels[11],
    }


def test_a_break_is_suggested_after_unbroken_work_but_not_after_a_rest(qtbot):
    reminder = BreakReminder(20)
    qtbot.addWidget(reminder)
    for minute in (*range(15), *range(25, 45)):
        reminder.record_decision(60 * minute)
    assert reminder.isHidden()
    reminder.record_decision(60 * 45)
    assert not reminder.isHidden()
