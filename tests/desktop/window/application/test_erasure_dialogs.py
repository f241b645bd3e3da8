import shutil

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton

from ghirbal.window.application.erasure_request_dialog import ErasureRequestDialog
from ghirbal.window.components.erasure_dialog import ErasurePreviewDialog
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from support.erasure import erase_items

TEXT = "<b>جاري</b> زار البيت اليوم"
ROWS = [
    InputRow(TEXT, "1", 60),
    InputRow(f"RT @a: {TEXT}", "2", 70),
    InputRow("رد على الكلام", "3", details=ItemMetadata(context=TEXT)),
    InputRow(TEXT, "4", 2**31 - 1),
]


@pytest.fixture
def open_project(start_window, driver, tmp_path):
    with Project.create(tmp_path / "p.ghirbal") as project:
        import_rows(project, "rows", ROWS)
    shutil.copy(project.path, tmp_path / "copy.ghirbal")
    start_window.attach_project(project := Project(project.path))
    driver.wait_until_idle()
    return project


def open_request_dialog(window, driver):
    (action,) = (
        action for action in window.findChildren(QAction) if "Erase posts" in action.text()
    )
    action.trigger()
    return driver.wait_for_dialog(ErasureRequestDialog)


def click_button(driver, dialog, text):
    driver.click_widget(
        next(button for button in dialog.findChildren(QPushButton) if button.text() == text)
    )


def get_effects(dialog):
    model = dialog.table.model()
    return {
        model.index(row, 2).data(): model.index(row, 1).data() for row in range(model.rowCount())
    }


def test_erasing_by_id_previews_copies_and_names_unknown_ids(open_project, start_window, driver):
    dialog = open_request_dialog(start_window, driver)
    driver.type_text("1, 99")
    click_button(driver, dialog, "Show the posts")
    dialog = driver.wait_for_dialog(ErasurePreviewDialog)
    assert get_effects(dialog) == {
        "1": "Erased",
        "2": "Erased as a copy",
        "3": "Quotation removed",
        "4": "Stays",
    }
    assert "Ids that no post has (1): 99" in dialog.summary_label.text()
    click_button(driver, dialog, "Include posts with the same text")
    driver.click_widget(driver.wait_for_dialog(ErasurePreviewDialog).erase_button)
    assert open_project.index.ids.tolist() == [3]
    assert TEXT.encode() not in open_project.path.read_bytes()


def test_erasing_by_date_offers_the_undated_posts(open_project, start_window, driver):
    dialog = open_request_dialog(start_window, driver)
    dialog.date_box.setChecked(True)
    click_button(driver, dialog, "Show the posts")
    click_button(driver, driver.wait_for_dialog(ErasurePreviewDialog), "Include undated posts")
    driver.click_widget(driver.wait_for_dialog(ErasurePreviewDialog).erase_button)
    assert open_project.index.ids.tolist() == [4]


@pytest.mark.parametrize(
    ("choice", "expected_count"),
    [("Cancel", 4), ("Merge and keep them", 5), ("Merge and erase them", 3)],
)
def test_a_merge_shows_another_copys_erasures_and_asks(
    open_project, start_window, driver, tmp_path, choice, expected_count
):
    with Project(tmp_path / "copy.ghirbal") as project_copy:
        import_rows(project_copy, "rows", [InputRow("نص جديد", "5")])
        erase_items(project_copy, [1])
    start_window.show_screen("team").merge_copies([project_copy.path])
    dialog = driver.wait_for_dialog(ErasurePreviewDialog)
    assert get_effects(dialog) == {"1": "Erased", "2": "Erased", "3": "Quotation removed"}
    click_button(driver, dialog, choice)
    assert open_project.count_items() == expected_count
