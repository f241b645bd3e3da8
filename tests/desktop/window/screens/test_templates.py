"""Each template, from a dropped file through labelling to an export."""

import json

import pytest

from ghirbal.window.application.export_dialog import ExportDialog
from ghirbal.window.screens.review.example_dialog import ExampleDialog
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.retraining.orchestration import retrain_model
from ghirbal_models.text.forms import TextForm
from support.template_data import (
    CLAIMS,
    COMMENTS,
    ESSAYS,
    NATIVE_SENTENCES,
    NON_NATIVE_SENTENCES,
    PAIRS,
    write_table,
)


@pytest.fixture
def preview_import(start_window, driver, tmp_path):
    """Return a function that drops a table, selects its task and returns the new-project page."""

    def drop_table(task_title, header, rows):
        driver.drop_files(start_window, write_table(tmp_path / "rows.csv", header, rows))
        page = start_window.centralWidget()
        driver.select_option(page.task_editor.task_combo, task_title)
        return page

    return drop_table


@pytest.fixture
def start_review(start_window, driver):
    """Return a function that imports, retrains, displays the last item and returns the review
    panel.
    """

    def import_and_retrain():
        driver.press_keys("Return")
        driver.wait_until(lambda: start_window.workspace)
        workspace = start_window.workspace
        retrain_model(workspace.project)
        workspace.review_items(finish_scoring(workspace.project).ids[-1:].tolist())
        driver.wait_until_idle()
        return start_window.show_screen("review").panel

    return import_and_retrain


@pytest.fixture
def export_reviewed_row(driver, tmp_path):
    """Return a function that exports and returns the one row labelled in the window."""

    def export_row():
        driver.press_keys("Ctrl+E")
        driver.select_option(driver.wait_for_dialog(ExportDialog).format_box, "JSON Lines")
        driver.press_keys("Return")
        driver.submit_file_dialog(tmp_path / "out.jsonl")
        rows = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
        (row,) = (row for row in rows if row["label_source"] == "reviewer")
        return row

    return export_row


def test_kazakh_comments_are_labelled_with_the_users_own_key(
    preview_import, start_review, export_reviewed_row, driver
):
    text = "түнде көшеде сен ақымақ сияқты сөйледің"
    page = preview_import(
        "Offensive comments in Kazakh", ("text", "label"), [*COMMENTS, (text, "")]
    )
    driver.select_option(page.task_editor.key_combos["bullying"], "B")
    panel = start_review()
    assert panel.item_view.post_view.layoutDirection().name == "LeftToRight"
    assert panel.current_item.scores.predicted == 1
    driver.press_keys("B")
    assert export_reviewed_row().items() >= {"text": text, "label": "bullying"}.items()


def test_a_persian_pair_is_shown_and_exported_together(
    preview_import, start_review, export_reviewed_row, driver
):
    claim, text = "موزه شهر آتش گرفت", "تکذیب خبر موزه شهر آتش گرفت"
    page = preview_import(
        "Stance in Persian", ("rumour", "text", "label"), [*PAIRS, (claim, text, "")]
    )
    assert not page.start_button.isEnabled()
    driver.select_option(page.form.column_combos["claim_column"], "rumour")
    panel = start_review()
    card = panel.item_view
    assert (card.context_view.toPlainText(), card.post_view.toPlainText()) == (claim, text)
    assert card.context_view.parentWidget().y() < card.post_view.y()
    assert "disagree" in panel.explanation_panel.prediction_label.text()
    driver.press_keys("3")
    assert (
        export_reviewed_row().items() >= {"claim": claim, "text": text, "label": "disagree"}.items()
    )


def test_a_hebrew_essay_has_its_non_native_sentences_marked(
    preview_import, start_review, export_reviewed_row, driver
):
    text = " ".join(
        [
            NON_NATIVE_SENTENCES[0],
            NATIVE_SENTENCES[0],
            NON_NATIVE_SENTENCES[1],
            NON_NATIVE_SENTENCES[2],
        ]
    )
    page = preview_import("Native or non-native writing", ("essay", "label"), [*ESSAYS, (text, "")])
    assert "parts of speech" in page.task_editor.notice_label.text()
    panel = start_review()
    driver.wait_until(panel.explanation_panel.sentence_count_label.isVisible)
    assert [
        selection.cursor.selectedText() for selection in panel.item_view.post_view.extraSelections()
    ] == NON_NATIVE_SENTENCES[:3]
    assert "3 of 4 (75%)" in panel.explanation_panel.sentence_count_label.text()
    driver.press_keys("2")
    assert export_reviewed_row().items() >= {"text": text, "label": "non-native"}.items()


def test_the_editor_blocks_the_import_until_it_has_a_task(preview_import, driver, start_window):
    page = preview_import("Labels of my own", ("claim", "text"), [row[:2] for row in PAIRS[:4]])
    editor = page.task_editor
    driver.type_text("true, false")
    driver.select_option(editor.key_combos["false"], "1")
    assert "key of its own" in editor.notice_label.text()
    assert not page.start_button.isEnabled()
    driver.select_option(editor.key_combos["false"], "F")
    editor.flag_checkboxes["false"].click()
    assert "must be flagged" in editor.notice_label.text()
    editor.flag_checkboxes["true"].click()
    driver.select_option(editor.direction_combo, "Left to right")
    driver.click_widget(page.start_button)
    task = start_window.workspace.task
    assert (task.flagged, task.keys, task.is_right_to_left) == (("true",), ("1", "F"), False)
    assert (task.language, task.form) == ("fa", TextForm.PAIR)


def test_a_typed_example_of_a_pair_keeps_its_claim(preview_import, export_reviewed_row, driver):
    preview_import("Stance in Persian", ("claim", "text", "label"), PAIRS[:4])
    driver.press_keys("Return", "Ctrl+N")
    dialog = driver.wait_for_dialog(ExampleDialog)
    dialog.claim_field.setText(CLAIMS[1])
    dialog.text_edit.setPlainText(CLAIMS[2])
    driver.select_option(dialog.label_box, "unrelated")
    driver.click_widget(dialog.primary_button)
    assert export_reviewed_row().items() >= {"claim": CLAIMS[1], "text": CLAIMS[2]}.items()
