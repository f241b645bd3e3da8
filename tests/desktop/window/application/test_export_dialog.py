import json

from ghirbal.window.application.export_dialog import ExportDialog


def test_the_masking_preview_shows_what_is_exported(window, driver, tmp_path):
    window.workspace.request_export(window.workspace.project.index.ids)
    dialog = driver.wait_for_dialog(ExportDialog)
    driver.select_option(dialog.format_box, "JSON Lines")
    dialog.names_checkbox.click()
    assert not dialog.masking_preview.isVisible()
    dialog.mask_checkbox.setFocus()
    driver.press_keys("Space")
    table = dialog.masking_preview.table
    driver.wait_until(table.rowCount)
    assert (dialog.names_checkbox.isChecked(), dialog.names_checkbox.isEnabled()) == (False, False)
    original_texts, masked_texts = (
        {table.item(row_index, column_index).text() for row_index in range(table.rowCount())}
        for column_index in (0, 1)
    )
    driver.press_keys("Return")
    driver.submit_file_dialog(tmp_path / "out.jsonl")
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines()))
    exported_texts = {row["text"] for row in rows}
    assert masked_texts <= exported_texts
    assert original_texts.isdisjoint(exported_texts)
    assert {row["id"] for row in rows} == {None}
