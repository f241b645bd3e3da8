import random
from datetime import date

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from ghirbal.window.components.check_sample_request import CheckSampleRequestButton
from ghirbal.window.components.directory_watching import WatchDialog
from ghirbal.window.screens.trends.report_dialog import ReportDialog
from ghirbal.window.screens.trends.share_chart import ShareChart
from ghirbal.window.screens.trends.tiles import FindingTile
from ghirbal.window.toolkit.post_rendering import PostExcerpt
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item_filter import ItemFilter, SavedSearch
from ghirbal_core.importing import directory_watcher
from ghirbal_core.project.project import Project
from ghirbal_core.search.topics import save_topic
from support.streams import NEW_WORD, generate_text, generate_weeks, import_weeks, stub_scores


@pytest.fixture
def screen(start_window, tmp_path, driver):
    """Ten weeks with a word that rises in the ninth, and a theme about bread."""
    rng, stream = random.Random(0), generate_weeks(0, 10, 50, word=NEW_WORD, start=8, rate=12)
    for week in stream:
        week += [generate_text(rng, "خبز", "فرن", "<b>للنساء</b>") for _ in range(4)]
    project = Project.create(tmp_path / "stream.ghirbal")
    start_window.attach_project(project)
    import_weeks(project, stream)
    stub_scores(
        project, lambda item: "uncertain" if "خبز" in item.text or item.id % 2 else "flagged"
    )
    trends_screen = start_window.show_screen("trends")
    driver.wait_until_idle()
    return trends_screen


@pytest.fixture
def opened_texts(screen, monkeypatch):
    """The texts that the screen has sent to Review."""
    texts, original_method = [], screen.workspace.review_session.open_selection

    def record_selection(ids):
        texts[:] = [item.text for item in screen.project.get_items(ids)]
        original_method(ids)

    monkeypatch.setattr(screen.workspace.review_session, "open_selection", record_selection)
    return texts


def find_visible_widgets(screen, widget_type):
    return [widget for widget in screen.findChildren(widget_type) if widget.isVisible()]


def get_visible_text(screen):
    return " ".join(label.text() for label in find_visible_widgets(screen, QLabel))


@pytest.mark.parametrize("word", [NEW_WORD, "خبز"])
def test_one_click_on_an_alert_or_a_theme_opens_its_tweets(word, screen, opened_texts, driver):
    driver.click_widget(
        next(tile for tile in find_visible_widgets(screen, FindingTile) if word in tile.name)
    )
    assert screen.window().project_view.current_screen_name == "review"
    assert sum(word in item_text for item_text in opened_texts) >= max(20, 0.8 * len(opened_texts))


def test_one_click_on_a_bar_opens_its_tweets(screen, opened_texts, driver):
    chart = find_visible_widgets(screen, ShareChart)[1]
    point = chart.mapFromScene(chart.plotItem.vb.mapViewToScene(QPointF(2, 0.1)))
    QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=point)
    driver.wait_until_idle()
    third_week = screen.project.get_items(range(109, 163))
    assert len(opened_texts) > 20
    assert set(opened_texts) <= {item.text for item in third_week if "خبز" not in item.text}


def test_the_bars_can_be_read_and_opened_from_the_keyboard(screen, opened_texts, driver):
    chart = find_visible_widgets(screen, ShareChart)[2]
    chart.setFocus()
    driver.press_keys("Left", "Left", "Right")
    assert chart.description_label.text().startswith("Week of 3 Mar 2025")
    driver.press_keys("Return")
    assert sum("خبز" in item_text for item_text in opened_texts) == 4


def test_a_period_without_an_estimate_draws_its_answers_on_request(screen, driver):
    assert "too little" in find_visible_widgets(screen, ShareChart)[0].description_label.text()
    request, session = (
        screen.trends.prevalence.overall.period_request,
        screen.workspace.review_session,
    )
    driver.click_widget(find_visible_widgets(screen, CheckSampleRequestButton)[0])
    for _ in range(request.answer_count):
        session.label_item("normal")
    driver.press_keys("Ctrl+4")
    assert (
        "Found by people: 0" in find_visible_widgets(screen, ShareChart)[0].description_label.text()
    )


def test_the_charts_follow_the_chosen_period_and_target(screen, driver):
    driver.select_option(screen.unit_combo, "By month")
    assert (
        find_visible_widgets(screen, ShareChart)[2].description_label.text().startswith("Mar 2025")
    )
    driver.select_option(screen.target_combo, "Women")
    assert (
        "Still undecided: 0" in find_visible_widgets(screen, ShareChart)[1].description_label.text()
    )


def test_a_change_of_version_freezes_the_trends_until_every_item_is_rescored(screen, driver):
    screen.project.index.stale[1:8] = True
    screen.workspace.changed.emit(ChangeKind.MODEL)
    driver.wait_until_idle()
    assert "Posts left: 7" in screen.notice_label.text()
    assert NEW_WORD in get_visible_text(screen)
    screen.project.index.stale[:] = False
    screen.workspace.changed.emit(ChangeKind.SCORES)
    driver.wait_until_idle()
    assert not screen.notice_label.isVisible()


def test_a_blind_copy_shows_no_trends(screen, driver):
    assert find_visible_widgets(screen, PostExcerpt)
    screen.project.update_config(is_blind=True)
    screen.workspace.changed.emit(ChangeKind.SETTINGS)
    driver.wait_until_idle()
    assert not find_visible_widgets(screen, FindingTile)
    assert "blind copy" in get_visible_text(screen)


@pytest.mark.parametrize(("name", "start"), [("r.pdf", b"%PDF"), ("r.html", b"<!doctype html>")])
def test_a_report_is_saved_from_the_screen(name, start, screen, driver, tmp_path):
    driver.click_widget(screen.report_button)
    driver.select_option(driver.wait_for_dialog(ReportDialog).language_combo, "العربية")
    driver.press_keys("Return")
    driver.submit_file_dialog(tmp_path / name)
    driver.wait_until((tmp_path / name).exists)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_estimate_can_be_shown_for_one_topic(screen, driver):
    save_topic(screen.project, SavedSearch("Bread", "خبز"))
    driver.wait_until(lambda: screen.series_combo.count() > 1)
    LabelWriter(screen.project, "Rana").label_items(range(537, 541), "hate")
    driver.wait_until(lambda: screen.trends.prevalence.overall.whole.found_count == 4)
    driver.select_option(screen.series_combo, "Topic “Bread”")
    assert "10 Mar 2025: 100.0%. Posts: 4." in get_visible_text(screen)


def test_a_report_follows_the_filter_and_quotes_the_ticked_post(screen, driver, tmp_path):
    LabelWriter(screen.project, "Rana").label_items([1, 500, 501], "hate")
    screen.workspace.set_item_filter(ItemFilter(since=date(2025, 3, 1), before=date(2025, 4, 1)))
    driver.wait_until_idle()
    driver.click_widget(screen.report_button)
    dialog = driver.wait_for_dialog(ReportDialog)
    dialog.quotation_box.setFocus()
    driver.press_keys("Space")
    driver.wait_until(lambda: dialog.quotation_picker.item_list.count() == 2)
    dialog.quotation_picker.item_list.setFocus()
    driver.press_keys("Home", "Space")
    dialog.language_combo.setFocus()
    driver.press_keys("Return")
    driver.submit_file_dialog(tmp_path / "r.html")
    driver.wait_until((tmp_path / "r.html").exists)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "From 1 Mar 2025 to 31 Mar 2025." in page
    assert [item.text in page for item in screen.project.get_items([500, 501])] == [True, False]
    assert (tmp_path / "r-figures.xlsx").exists()


def test_a_watched_directory_is_imported_while_the_window_is_open(
    monkeypatch, request, driver, tmp_path
):
    monkeypatch.setattr(directory_watcher, "POLL_INTERVAL_SECONDS", 0.05)
    monkeypatch.setattr(directory_watcher, "SETTLE_TIMEOUT_SECONDS", 0.2)
    window = request.getfixturevalue("window")
    project, directory = window.workspace.project, tmp_path / "inbox"
    initial_count = len(project.index.ids)
    directory.mkdir()
    WatchDialog(window, window.workspace).open()
    driver.wait_for_dialog(WatchDialog).set_directory(directory)
    driver.press_keys("Return")
    (directory / "a.txt").write_text("نص جديد وصل اليوم\nونص آخر بعده\n", encoding="utf-8")
    driver.wait_until(lambda: len(project.index.ids) == initial_count + 2)
    (directory / "b.xlsx").write_text("not a workbook")
    assert "b.xlsx was not imported" in driver.wait_for_dialog(QMessageBox).text()
    QApplication.activeModalWidget().close()
