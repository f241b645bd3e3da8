import sys
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QColor
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QWidget

from ghirbal.window.application.doctor_dialog import DoctorDialog, check_installation
from ghirbal.window.application.exception_handler import UnhandledExceptionHandler
from ghirbal.window.application.settings_dialog import ReviewerNameDialog, SettingsDialog
from ghirbal.window.application.shortcuts_dialog import ShortcutsDialog
from ghirbal.window.application.side_bar import SCREEN_TITLES
from ghirbal.window.components.project_opening import RestoreBackupDialog
from ghirbal.window.toolkit import async_jobs
from ghirbal.window.toolkit.async_jobs import AsyncQuery, JobProgressDialog, is_job_running, run_job
from ghirbal.window.toolkit.theme import DARK_THEME, LIGHT_THEME, get_colours
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.project import Project
from ghirbal_core.utils import error_logging
from support.waiting import TIMEOUT_SECONDS


def test_settings_change_the_window_immediately_and_persist(window, launch_window, driver):
    item = window.project_view.current_screen.panel.current_item.item
    driver.press_keys("Ctrl+,")
    dialog = driver.wait_for_dialog(SettingsDialog)
    driver.select_option(dialog.language_box, "العربية")
    driver.select_option(dialog.theme_box, "Dark")
    driver.press_keys("Return")
    assert window.project_view.current_screen.panel.current_item.item == item
    window.close()
    window = launch_window()
    assert window.layoutDirection() == Qt.LayoutDirection.RightToLeft
    assert window.windowTitle() == "غربال"
    assert get_colours() == DARK_THEME


@pytest.mark.parametrize(("language", "text_size"), [("en", 100), ("ar", 150)])
def test_every_screen_fits_a_small_laptop_and_names_its_controls(
    window, driver, language, text_size
):
    window.set_preferences(replace(window.preferences, language=language, text_size=text_size))
    oversized_screens, unnamed_widgets = [], []
    for name in SCREEN_TITLES:
        screen = window.show_screen(name)
        driver.wait_until_idle()
        minimum_size = screen.minimumSizeHint() + window.size() - screen.size()
        if minimum_size.width() > 1366 or minimum_size.height() > 700:
            oversized_screens.append((name, minimum_size))
        unnamed_widgets += [
            (name, widget)
            for widget in window.findChildren(QWidget)
            if widget.isVisible()
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not widget.focusProxy()
            and not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
        ]
    assert oversized_screens == []
    assert unnamed_widgets == []


def test_no_key_has_two_meanings_on_any_screen(window, driver):
    for name in SCREEN_TITLES:
        window.show_screen(name)
        driver.wait_until_idle()
        bound_actions = [action for action in window.findChildren(QAction) if action.shortcuts()]
        keys = [
            shortcut.toString()
            for action in bound_actions
            if action.parent().isVisible()
            for shortcut in action.shortcuts()
        ]
        assert len(keys) == len(set(keys)), name


def test_the_shortcut_sheet_lists_the_screens_keys_and_the_windows(window, driver):
    driver.press_keys("F1")
    label_texts = {
        label.text().lstrip("\u200e")
        for label in driver.wait_for_dialog(ShortcutsDialog).findChildren(QLabel)
    }
    assert {"Hate", "2", "Skip", "Space", "Export", "Ctrl+E"} <= label_texts


def test_the_menus_are_reached_without_a_mouse(window, driver):
    driver.press_keys("F10")
    assert QApplication.activePopupWidget().title() == "File"
    QApplication.activePopupWidget().close()


def test_help_checks_the_installation_and_copies_a_summary(window, driver):
    check_installation(window, window.workspace)
    driver.wait_for_dialog(DoctorDialog)
    driver.press_keys("Return")
    assert "Posts: 355" in QApplication.clipboard().text()


def compute_luminance(colour):
    red, green, blue = (
        channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4
        for channel in QColor(colour).getRgbF()[:3]
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("theme", [LIGHT_THEME, DARK_THEME], ids=["light", "dark"])
def test_text_has_enough_contrast(theme):
    tones = ("accent", "flagged", "uncertain", "cleared")
    pairs = [
        (foreground, background)
        for foreground in ("text", "muted", *tones)
        for background in ("page", "card", "side")
    ]
    for pair in [*pairs, *((tone, f"{tone}_soft") for tone in tones), ("on_accent", "accent")]:
        darker, lighter = sorted(compute_luminance(getattr(theme, name)) for name in pair)
        assert lighter / darker >= 4.5, pair


def test_a_damaged_project_is_offered_its_backup(window, driver):
    project = window.workspace.project
    driver.press_keys("2")
    project.create_backup()
    driver.press_keys("Ctrl+W")
    project.path.write_bytes(b"damaged" * 1000)
    driver.drop_files(window, project.path)
    driver.wait_for_dialog(RestoreBackupDialog)
    driver.press_keys("Return")
    driver.wait_until(lambda: window.workspace)
    assert window.workspace.project.count_by_status(ConsensusStatus.LABELLED) == 1


def test_a_project_that_is_open_elsewhere_is_refused_and_this_one_stays(window, driver, project):
    workspace = window.workspace
    driver.drop_files(window, project.path)
    assert "open in another Ghirbal" in driver.wait_for_dialog(QMessageBox).text()
    assert window.workspace is workspace


def test_a_copy_made_for_someone_else_asks_whose_decisions_these_are(
    start_window, driver, tmp_path
):
    with Project.create(tmp_path / "copy.ghirbal") as copy:
        copy.update_config(assigned_to="Omar")
    driver.drop_files(start_window, copy.path)
    driver.wait_for_dialog(ReviewerNameDialog)
    driver.press_keys("Return")
    assert start_window.workspace.reviewer == "Omar"
    assert start_window.preferences.reviewer == "Rana"


def test_an_unexpected_error_gets_a_plain_message_and_a_log_without_its_text(
    start_window, driver, monkeypatch
):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    UnhandledExceptionHandler(start_window)
    AsyncQuery(start_window, print).submit_request(lambda: {}["نص تغريدة"])
    assert "Something unexpected" in driver.wait_for_dialog(QMessageBox).text()
    log = error_logging.get_log_path().read_text(encoding="utf-8")
    assert "KeyError" in log
    assert "تغريدة" not in log


@pytest.fixture
def immediate_progress_dialog(start_window, monkeypatch):
    monkeypatch.setattr(async_jobs, "DIALOG_DELAY_SECONDS", 0)


@pytest.mark.usefixtures("immediate_progress_dialog")
def test_a_long_job_closes_its_dialog_before_it_delivers_its_result(start_window, driver):
    release_event, results = threading.Event(), []
    run_job(
        start_window,
        "Working",
        lambda _: release_event.wait(TIMEOUT_SECONDS),
        lambda result: results.append((result, is_job_running())),
    )
    driver.wait_for_dialog(JobProgressDialog)
    release_event.set()
    driver.wait_until_idle()
    assert results == [(True, False)]


@pytest.mark.usefixtures("immediate_progress_dialog")
def test_a_post_decided_during_a_long_job_is_replaced_when_the_job_ends(window, driver):
    panel, release_event = window.project_view.current_screen.panel, threading.Event()
    item = panel.current_item.item
    run_job(window, "Working", lambda _: release_event.wait(TIMEOUT_SECONDS), lambda _: None)
    window.workspace.labelling.label_items([item.id], "hate")
    QApplication.processEvents()
    displayed_item = panel.current_item.item
    release_event.set()
    assert displayed_item == item
    driver.wait_until(lambda: panel.current_item.item != item)


@pytest.mark.usefixtures("immediate_progress_dialog")
def test_a_long_job_leaves_the_window_responsive_and_stops_when_cancelled(start_window, driver):
    def run_until_cancelled(progress):
        while not threading.Event().wait(0.01):
            progress(1, 2)

    results = []
    run_job(start_window, "Working", run_until_cancelled, results.append)
    driver.wait_for_dialog(JobProgressDialog)
    driver.press_keys("Esc")
    assert results == []


def test_a_view_gets_only_the_result_of_its_newest_query(start_window, driver):
    results = []
    query = AsyncQuery(start_window, results.append)
    for index in range(5):
        query.submit_request(lambda index=index: index)
    driver.wait_until_idle()
    assert results == [4]
