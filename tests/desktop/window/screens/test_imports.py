import json

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from ghirbal.window.application.export_dialog import ExportDialog
from ghirbal.window.screens.imports.import_source import PasteDialog
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.utils.directories import get_projects_directory
from ghirbal_resources import SAMPLE_POSTS_PATH
from support.tweets import TEXTS


@pytest.fixture
def write_csv(tmp_path):
    def write_rows(*rows):
        path = tmp_path / "table.csv"
        path.write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
        return path

    return write_rows


def get_labels_by_text(project):
    items = project.get_items(project.index.labelled_ids)
    consensus_by_id = project.get_consensus(project.index.labelled_ids)
    return {item.text: consensus_by_id[item.id].label for item in items}


def test_unknown_labels_and_ambiguous_dates_are_resolved_before_importing(
    window, driver, write_csv
):
    rows = [(TEXTS[0], "rude", "03/04/2025"), (TEXTS[1], "normal", "05/06/2025")]
    driver.drop_files(window, write_csv(("text", "label", "date"), *rows))
    page, project = window.project_view.current_screen.import_page, window.workspace.project
    assert not page.start_button.isEnabled()
    driver.select_option(page.form.label_combos["rude"], "Hate")
    assert "03/04/2025" in page.form.notice_label.text()
    assert not page.start_button.isEnabled()
    driver.select_option(page.form.date_order_combo, "Day first")
    driver.press_keys("Return")
    assert get_labels_by_text(project) == {TEXTS[0]: "hate", TEXTS[1]: "normal"}
    assert project.get_items(project.index.labelled_ids)[0].time == 1743638400  # 3 April
    assert window.project_view.current_screen_name == "review"


def test_an_ambiguous_text_column_is_chosen_in_the_preview(window, driver, write_csv):
    driver.drop_files(
        window, write_csv(("first", "second"), *zip(TEXTS[:5], TEXTS[100:105], strict=True))
    )
    page, project = window.project_view.current_screen.import_page, window.workspace.project
    assert not page.start_button.isEnabled()
    assert "--" not in page.form.notice_label.text()
    driver.select_option(page.form.column_combos["text_column"], "second")
    assert page.form.table.item(0, 0).text() == TEXTS[100]
    driver.press_keys("Return")
    assert [item.text for item in project.get_items(project.index.ids[-5:])] == TEXTS[100:105]


def test_a_label_beyond_the_preview_needs_mapping_and_leaves_no_project(
    start_window, driver, write_csv
):
    rows = [(text, "normal") for text in TEXTS[:1200]]
    driver.drop_files(start_window, write_csv(("text", "label"), *rows, (TEXTS[1200], "rude")))
    page = start_window.centralWidget()
    driver.press_keys("Return")
    assert not list(get_projects_directory().glob("*.ghirbal"))
    driver.select_option(page.form.label_combos["rude"], "Hate")
    driver.press_keys("Return")
    assert start_window.workspace.project.count_by_status(ConsensusStatus.LABELLED) == 1201


def test_the_sample_has_the_codebook_that_a_new_project_gets(start_window, driver):
    driver.drop_files(start_window, SAMPLE_POSTS_PATH)
    task_editor = start_window.centralWidget().task_editor
    expected = task_editor.task, task_editor.codebook
    start_window.open_sample()
    driver.wait_until(lambda: start_window.workspace)
    project = start_window.workspace.project
    assert (project.task, project.codebook) == expected


def test_a_new_project_can_have_labels_of_its_own(start_window, driver, write_csv):
    driver.drop_files(start_window, write_csv(("text", "label"), ("Buy cheap watches now", "spam")))
    page = start_window.centralWidget()
    driver.select_option(page.task_editor.task_combo, "Labels of my own")
    assert not page.start_button.isEnabled()
    driver.type_text("fine, spam")
    driver.press_keys("Return")
    project = start_window.workspace.project
    assert (project.task.labels, project.task.script) == (("fine", "spam"), "Latin")
    assert list(get_labels_by_text(project).values()) == ["spam"]


def test_the_report_gives_line_numbers_and_the_import_can_be_undone(window, driver, write_csv):
    project = window.workspace.project
    initial_count = project.count_items()
    driver.drop_files(window, write_csv(("id", "text"), (1, TEXTS[0]), (2, ""), (1, TEXTS[0])))
    driver.press_keys("Return")
    screen = window.project_view.current_screen
    lines = screen.report_card.lines_table
    assert [lines.item(row, 1).text() for row in range(lines.rowCount())] == ["3", "4"]
    assert project.count_items() == initial_count + 1
    driver.click_widget(screen.undo_button)
    message_box = driver.wait_for_dialog(QMessageBox)
    driver.click_widget(
        next(button for button in message_box.buttons() if button.text() == "Undo the import")
    )
    assert project.count_items() == initial_count
    assert screen.history_table.rowCount() == 1


def test_a_file_warning_does_not_block_review(window, driver, write_csv):
    driver.drop_files(
        window, write_csv(("id", "text"), ("1.23457E+18", TEXTS[0]), ("1.23458E+18", TEXTS[1]))
    )
    driver.press_keys("Return")
    assert window.project_view.current_screen_name == "review"
    assert "table.csv" in window.project_view.current_screen.warning_banner.message_label.text()


def test_pasted_lines_become_items(window, driver):
    QGuiApplication.clipboard().setText("\n".join(TEXTS[:3]))
    driver.press_keys("Ctrl+Shift+V")
    driver.wait_for_dialog(PasteDialog)
    driver.press_keys("Ctrl+Return", "Return")
    project = window.workspace.project
    assert [item.text for item in project.get_items(project.index.ids[-3:])] == TEXTS[:3]


def test_an_unreadable_file_says_why_and_escape_goes_back(start_window, driver, tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
    driver.drop_files(start_window, tmp_path / "photo.png")
    page = start_window.centralWidget()
    assert "photo.png" in page.form.notice_label.text()
    assert not page.start_button.isEnabled()
    driver.press_keys("Esc")
    assert start_window.centralWidget() is not page


def test_predictions_and_mentions_are_exported_only_as_requested(window, driver, tmp_path):
    def export_rows(name, *checkbox_names):
        window.workspace.request_export(window.workspace.project.index.ids[:80])
        dialog = driver.wait_for_dialog(ExportDialog)
        driver.select_option(dialog.format_box, "JSON Lines")
        for checkbox_name in checkbox_names:
            getattr(dialog, checkbox_name).click()
        driver.press_keys("Return")
        driver.submit_file_dialog(tmp_path / name)
        return [json.loads(line) for line in (tmp_path / name).read_bytes().splitlines()]

    plain_rows, predicted_rows = (
        export_rows("plain.jsonl"),
        export_rows("guessed.jsonl", "predictions_checkbox", "mask_checkbox"),
    )
    assert len(plain_rows) == len(predicted_rows) == 80
    assert "predicted" not in plain_rows[0]
    assert any(row["predicted"] for row in predicted_rows)
    assert not any(row["label"] for row in predicted_rows)
    assert any("@ghirbal_sample" in row["text"] for row in plain_rows)
    assert not any("@ghirbal_sample" in row["text"] for row in predicted_rows)


def test_splits_are_written_to_a_directory_once_there_are_labels(window, driver, tmp_path):
    driver.press_keys("Ctrl+E")
    assert not driver.wait_for_dialog(ExportDialog).primary_button.isEnabled()
    driver.press_keys("Esc")
    window.workspace.labelling.label_items(range(1, 61), "normal")
    driver.press_keys("Ctrl+E")
    dialog = driver.wait_for_dialog(ExportDialog)
    driver.select_option(dialog.format_box, "CSV")
    dialog.splits_checkbox.click()
    driver.press_keys("Return")
    driver.submit_file_dialog(tmp_path / "set")
    assert {"README.md", "train.csv"} <= {path.name for path in (tmp_path / "set").rglob("*")}
