"""Several files in one import, the JSON path, and time zones."""

import json
import re
from pathlib import Path

from PySide6.QtCore import Qt

from ghirbal.window.components.time_zone_selection import TimeZoneDialog
from ghirbal_core.formats.values.dates import format_iso_timestamp
from support.tweets import TEXTS

EXPORTS_DIRECTORY = Path(__file__).parents[3] / "cases" / "platforms"
PLATFORMS_BY_FILE = {
    "telegram-chat.json": "Telegram",
    "whatsapp-arabic.txt": "WhatsApp",
    "facebook-comments.json": "Facebook",
    "youtube-api-page.json": "YouTube",
    "tiktok-comments.json": "TikTok",
    "bluesky-thread.json": "Bluesky",
}


def get_table_rows(table, columns):
    return [
        [table.item(row, column).text().strip("\u200e\u2068\u2069") for column in columns]
        for row in range(table.rowCount())
    ]


def get_last_items(project, count):
    return project.get_items(project.index.ids[-count:])


def test_six_platforms_each_have_their_own_preview_counts_and_dates(window, driver):
    driver.drop_files(window, *(EXPORTS_DIRECTORY / name for name in PLATFORMS_BY_FILE))
    page = window.project_view.current_screen.import_page
    dates = "14 Mar 2024 to 16 Mar 2024"
    expected = [[name, platform, "3", dates] for name, platform in PLATFORMS_BY_FILE.items()]
    assert get_table_rows(page.file_list, (0, 1, 2, 4)) == expected
    page.file_list.setFocus()
    driver.press_keys("Down", "Down", "Down")
    assert page.form.column_combos["id_column"].currentData() == "id"
    assert page.form.table.item(1, 1).text() == "UgxAAA.r1"
    driver.press_keys("Return")
    rows = get_table_rows(window.project_view.current_screen.history_table, (0, 1, 4, 6))[:6]
    assert [(name, platform) for name, platform, _, _ in reversed(rows)] == [
        *PLATFORMS_BY_FILE.items()
    ]
    assert [row[2:] for row in reversed(rows)] == [["3", "1"], *[["3", "0"]] * 5]


def test_a_project_of_several_files_is_not_named_after_the_first(start_window, driver):
    driver.drop_files(start_window, *(EXPORTS_DIRECTORY / name for name in PLATFORMS_BY_FILE))
    assert re.fullmatch(r"Posts \d{4}-\d\d", start_window.centralWidget().path.stem)


def test_choices_apply_to_one_file_until_they_are_copied(window, driver, tmp_path):
    for number, header in enumerate(["first,second", "first,second", "text,first"]):
        rows = zip(TEXTS[10 * number :][:2], TEXTS[10 * number + 5 :][:2], strict=True)
        (tmp_path / "in").mkdir(exist_ok=True)
        content = "\n".join([header, *map(",".join, rows)])
        (tmp_path / "in" / f"{number}.csv").write_text(content, encoding="utf-8")
    driver.drop_files(window, tmp_path / "in")
    page = window.project_view.current_screen.import_page
    driver.select_option(page.form.column_combos["text_column"], "second")
    assert [form.is_ready for form in page.forms] == [True, False, True]
    assert not page.start_button.isEnabled()
    driver.click_widget(page.copy_button)
    driver.press_keys("Return")
    texts = [item.text for item in get_last_items(window.workspace.project, 6)]
    assert texts == [TEXTS[index] for index in (5, 6, 15, 16, 20, 21)]


def test_an_unreadable_or_unticked_file_is_left_out(window, driver, tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
    names = ("facebook-comments.json", "tiktok-comments.json")
    driver.drop_files(window, tmp_path / "photo.png", *(EXPORTS_DIRECTORY / name for name in names))
    page, project = window.project_view.current_screen.import_page, window.workspace.project
    assert "not a kind of file" in page.file_list.item(0, 5).text()
    page.file_list.item(1, 0).setCheckState(Qt.CheckState.Unchecked)
    initial_count = project.count_items()
    driver.press_keys("Return")
    assert project.count_items() == initial_count + 3
    assert project.get_imports()[-1].name == "tiktok-comments.json"


def test_the_path_of_unknown_json_is_chosen_in_the_preview(window, driver, tmp_path):
    path = tmp_path / "video.json"
    path.write_text(
        json.dumps({"caption": TEXTS[9], "list": [{"said": text} for text in TEXTS[:3]]})
    )
    driver.drop_files(window, path)
    page = window.project_view.current_screen.import_page
    assert not page.start_button.isEnabled()
    assert "--" not in page.form.notice_label.text()
    driver.select_option(page.form.json_path_combo, "list")
    driver.press_keys("Return")
    items = get_last_items(window.workspace.project, 3)
    assert [(item.text, item.details.context) for item in items] == [
        (text, TEXTS[9]) for text in TEXTS[:3]
    ]


def test_a_time_without_a_zone_follows_the_projects_or_the_files_own(window, driver):
    project = window.workspace.project
    TimeZoneDialog(window, project).open()
    driver.select_option(driver.wait_for_dialog(TimeZoneDialog).zone_combo, "Riyadh (Asia/Riyadh)")
    driver.press_keys("Return")
    assert project.config.time_zone == "Asia/Riyadh"
    driver.drop_files(
        window,
        *(EXPORTS_DIRECTORY / name for name in ("whatsapp-narrow-space.txt", "kibana-dates.csv")),
    )
    page = window.project_view.current_screen.import_page
    driver.select_option(page.form.time_zone_combo, "Dubai (Asia/Dubai)")
    driver.press_keys("Return")
    times = [format_iso_timestamp(item.time) for item in get_last_items(project, 6)[::3]]
    assert times == ["2024-05-02T05:05:00Z", "2024-03-14T06:05:00Z"]
