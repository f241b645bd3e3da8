from dataclasses import replace

import pytest
from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton

from ghirbal.window.application.export_dialog import ExportDialog
from ghirbal.window.components import item_table as table_module
from ghirbal.window.components.erasure_dialog import ErasurePreviewDialog
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.decisions import DecisionDetails
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.search import full_text
from ghirbal_models.task import Task

TWEETS = [
    InputRow("قطفنا السفرجلات من الكرم", "z1", 1_600_000_000),
    InputRow("سفرجلات الكرم قطفناهم بكير", "z2", 1_600_200_000),
    InputRow("<b>وبالسفرجلات</b> عملنا فطور", "z3", 1_600_400_000),
]


@pytest.fixture
def browse_screen(window, driver):
    import_rows(window.workspace.project, "olives.csv", TWEETS)
    driver.press_keys("Ctrl+2")
    return window.project_view.current_screen


def get_column_values(screen, section):
    model = screen.table.model()
    return [model.index(row, section).data() for row in range(model.rowCount())]


def get_visible_text(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def search_for(user, query):
    user.press_keys("Ctrl+F")
    user.type_text(query)
    user.press_keys("Return")


def answer_confirmation(user, accept):
    roles = QMessageBox.ButtonRole
    message_box = user.wait_for_dialog(QMessageBox)
    expected_role = roles.AcceptRole if accept else roles.RejectRole
    user.click_widget(
        next(
            button
            for button in message_box.buttons()
            if message_box.buttonRole(button) == expected_role
        )
    )


def get_labels(screen, ids):
    return [screen.project.get_consensus(ids)[item_id].label for item_id in ids]


def test_search_results_are_labelled_together_by_keyboard_and_one_undo_reverts_them(
    browse_screen, driver
):
    search_for(driver, "سفرجلات")
    assert get_column_values(browse_screen, 0) == [row.text for row in TWEETS]
    ids = browse_screen.table.ids.tolist()
    driver.press_keys("Down", "Shift+Down", "2")
    assert get_labels(browse_screen, ids) == [None, "hate", "hate"]
    assert get_column_values(browse_screen, 1)[1:] == ["Hate", "Hate"]
    assert browse_screen.table.selected_ids.tolist() == ids[1:]
    driver.press_keys("Ctrl+Z")
    assert get_labels(browse_screen, ids) == [None, None, None]


def test_digits_typed_into_the_search_label_nothing(browse_screen, driver):
    search_for(driver, "سفرجلات")
    search_for(driver, "z2")
    assert get_column_values(browse_screen, 0) == [TWEETS[1].text]
    assert not len(browse_screen.project.index.labelled_ids)


def test_labelling_a_whole_large_table_needs_confirmation(browse_screen, driver):
    driver.press_keys("Return", "Ctrl+A", "1")
    answer_confirmation(driver, accept=False)
    assert not len(browse_screen.project.index.labelled_ids)
    driver.press_keys("1")
    answer_confirmation(driver, accept=True)
    assert len(browse_screen.project.index.labelled_ids) == len(browse_screen.table.ids) > 300


def test_relabelling_keeps_an_item_s_note_and_corrected_text(browse_screen, driver):
    search_for(driver, "z1")
    details = DecisionDetails(note="a harvest", corrected_text="قطفنا الزيتون")
    browse_screen.workspace.labelling.label_items(browse_screen.table.ids, "hate", details)
    driver.press_keys("1")
    (consensus,) = browse_screen.project.get_consensus(browse_screen.table.ids).values()
    assert (consensus.label, consensus.details) == ("normal", details)


def test_filters_combine_and_escape_clears_them(browse_screen, driver):
    total_count = len(browse_screen.table.ids)
    filters = browse_screen.filter_bar
    driver.click_widget(filters.advanced_button)
    filters.source_box.setCurrentIndex(2)
    driver.wait_until_idle()
    assert browse_screen.count_label.text() == f"3 of {total_count}"
    scope_bar = browse_screen.window().project_view.scope_bar
    scope_bar.date_range_checkbox.setChecked(True)
    scope_bar.start_date_edit.setDate(QDate(2020, 9, 15))
    scope_bar.end_date_edit.setDate(QDate(2020, 9, 15))
    driver.wait_until_idle()
    assert get_column_values(browse_screen, 0) == [TWEETS[1].text]
    filters.label_box.setCurrentIndex(1)
    driver.wait_until_idle()
    assert "Nothing matches" in get_visible_text(browse_screen)
    driver.press_keys("Esc")
    assert len(browse_screen.table.ids) == total_count


def test_a_click_on_the_score_s_title_sorts_by_it_and_a_second_reverses_the_order(
    browse_screen, driver
):
    header = browse_screen.table.horizontalHeader()
    risks = browse_screen.project.index.risk
    for extremum in (max, min):
        position = QPoint(header.sectionViewportPosition(2) + 20, 10)
        QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=position)
        driver.wait_until_idle()
        assert risks[browse_screen.table.ids[0]] == extremum(risks[risks >= 0])
    assert browse_screen.sort_order_box.currentText() == "Lowest score first"


def test_more_like_this_lists_the_closest_first(browse_screen, driver):
    search_for(driver, "z1")
    driver.press_keys("M")
    assert get_column_values(browse_screen, 0)[:2] == [TWEETS[0].text, TWEETS[1].text]


def test_the_history_shows_who_decided_what_and_keeps_their_markup_as_text(browse_screen, driver):
    search_for(driver, "z3")
    LabelWriter(browse_screen.project, "<i>Sami</i>").label_items(
        browse_screen.table.ids, "hate", DecisionDetails(note="<hr>")
    )
    driver.press_keys("1")
    driver.wait_until(lambda: "Normal, as expert" in get_visible_text(browse_screen.detail_panel))
    visible_text = get_visible_text(browse_screen.detail_panel)
    assert all(words in visible_text for words in ("<i>Sami</i>", "<hr>", "z3"))
    assert browse_screen.detail_panel.post_view.toPlainText() == TWEETS[2].text


def test_a_selection_opens_in_review_and_the_filter_in_export(browse_screen, window, driver):
    search_for(driver, "سفرجلات")
    ids = browse_screen.table.ids.tolist()
    assert browse_screen.get_filtered_ids().tolist() == ids
    driver.press_keys("Ctrl+E")
    driver.wait_for_dialog(ExportDialog).reject()
    driver.press_keys("Down", "Shift+Down", "Return")
    assert window.project_view.current_screen_name == "review"
    assert window.workspace.review_session.selected_ids.tolist() == ids[1:]


def test_erasing_takes_one_confirmation_and_enter_does_not_give_it(browse_screen, driver):
    search_for(driver, "سفرجلات")
    driver.press_keys("Del")
    model = driver.wait_for_dialog(ErasurePreviewDialog).table.model()
    assert model.index(model.rowCount() - 1, 0).data() == TWEETS[0].text
    driver.press_keys("Return")
    assert len(browse_screen.table.ids) == 3
    driver.press_keys("Del")
    driver.click_widget(driver.wait_for_dialog(ErasurePreviewDialog).erase_button)
    assert get_column_values(browse_screen, 0) == [row.text for row in TWEETS[1:]]
    assert TWEETS[0].text.encode() not in browse_screen.project.path.read_bytes()


def test_flagged_text_stays_hidden_until_a_key_is_pressed(browse_screen, window, driver):
    search_for(driver, "z1")
    window.workspace.labelling.label_items(browse_screen.table.ids, "hate")
    window.set_preferences(replace(window.preferences, hide_flagged_text=True))
    browse_screen = window.project_view.current_screen
    search_for(driver, "z1")
    assert "Veiled" in get_column_values(browse_screen, 0)[0]
    assert not browse_screen.detail_panel.post_view.toPlainText()
    driver.press_keys("V")
    assert (
        get_column_values(browse_screen, 0)[0]
        == browse_screen.detail_panel.post_view.toPlainText()
        == TWEETS[0].text
    )


def test_a_blind_copy_shows_no_score_and_no_queue_of_the_model(window, driver):
    window.workspace.project.update_config(is_blind=True)
    driver.press_keys("Ctrl+2")
    screen = window.project_view.current_screen
    assert set(get_column_values(screen, 1)) == {"Undecided"}
    assert not any("%" in cell for section in (2, 3) for cell in get_column_values(screen, section))
    assert screen.filter_bar.queue_box.findText("Flagged") < 0


def test_new_scores_do_not_move_the_rows_under_a_selection(browse_screen, driver):
    browse_screen.sort_order_box.setCurrentIndex(
        browse_screen.sort_order_box.findText("Highest score first")
    )
    driver.press_keys("Return")
    before = browse_screen.table.ids.tolist()
    browse_screen.project.index.risk[before[0]] = 0.02
    browse_screen.workspace.changed.emit(ChangeKind.SCORES)
    driver.wait_until_idle()
    assert browse_screen.table.ids.tolist() == before
    assert "2%" in get_column_values(browse_screen, 2)[0]


def test_a_search_shows_nothing_until_every_item_is_indexed(browse_screen, driver, monkeypatch):
    monkeypatch.setattr(full_text, "BATCH_SIZE", 50)
    full_text.get_word_index(browse_screen.project).delete_file()
    counts = []
    browse_screen.table.selection_updated.connect(
        lambda: counts.append(len(browse_screen.table.ids))
    )
    browse_screen.set_filter(ItemFilter(query="في"))
    driver.wait_until_idle()
    assert counts[0] == 0
    assert set(counts) == {0, len(browse_screen.table.ids)}


def test_only_the_rows_in_view_are_read_even_with_all_selected(browse_screen, driver, monkeypatch):
    read_ids, original_function = [], table_module.get_table_rows
    monkeypatch.setattr(
        table_module,
        "get_table_rows",
        lambda *arguments: read_ids.extend(arguments[1]) or original_function(*arguments),
    )
    driver.press_keys("Return", "Shift+End", "X")
    assert len(browse_screen.table.selected_ids) == len(browse_screen.table.ids)
    assert 0 < len(set(read_ids)) <= 3 * table_module.PAGE_SIZE


def test_many_labels_go_into_a_menu_and_keep_their_keys(start_window, driver, tmp_path):
    names = tuple(f"topic & theme {index}" for index in range(12))
    project = Project.create(tmp_path / "topics.ghirbal", Task("topics", names, names[1:]))
    import_rows(project, "olives.csv", TWEETS)
    start_window.attach_project(project)
    driver.press_keys("Ctrl+2", "Return", "3")
    screen = start_window.project_view.current_screen
    assert get_column_values(screen, 1)[0] == names[2]
    next(filter(None, map(QPushButton.menu, screen.findChildren(QPushButton)))).actions()[
        -1
    ].trigger()
    assert get_labels(screen, [1]) == [names[-1]]
    assert screen.minimumSizeHint().width() < 1100


def test_tab_reaches_the_filters_the_table_and_the_actions_and_each_has_a_name(
    browse_screen, window, driver
):
    driver.click_widget(browse_screen.filter_bar.advanced_button)
    driver.press_keys("Ctrl+F", "Return", "Ctrl+F")
    focused_widgets = []
    while (
        focused_widget := window.focusWidget()
    ) not in focused_widgets and browse_screen.isAncestorOf(focused_widget):
        focused_widgets.append(focused_widget)
        driver.press_keys("Tab")
    assert focused_widgets.index(browse_screen.filter_bar.source_box) < focused_widgets.index(
        browse_screen.table
    )
    assert focused_widgets[-1].text() == "Erase…"
    assert all(widget.accessibleName() or widget.text() for widget in focused_widgets)


def test_an_empty_project_says_how_to_fill_it(start_window, driver, tmp_path):
    start_window.attach_project(Project.create(tmp_path / "empty.ghirbal"))
    driver.press_keys("Ctrl+2")
    assert "No posts yet" in get_visible_text(start_window.project_view.current_screen)
