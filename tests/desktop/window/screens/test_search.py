import random
from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from ghirbal.window.application.export_dialog import ExportDialog
from ghirbal.window.components.topic_dialog import TopicDialog
from ghirbal.window.screens.browse.campaigns_dialog import CampaignsDialog
from ghirbal_core.domain.item_filter import ItemFilter, SavedSearch
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.search.topics import list_topics
from support.streams import MONDAY_TIMESTAMP, VOCABULARY, reword_text

TEXTS = ["وصل النجار", "اجتمع النجارين", "شكرا للنجارة", "ejo l najjarin"]


@pytest.fixture
def browse_screen(window, driver):
    rows = [
        InputRow(
            text,
            time=MONDAY_TIMESTAMP + 43_200 + index * 86_400,
            details=ItemMetadata(platform="telegram" if index else "x"),
        )
        for index, text in enumerate(TEXTS)
    ]
    import_rows(window.workspace.project, "posts.csv", rows)
    driver.press_keys("Ctrl+2", "Ctrl+F")
    driver.type_text("نجار")
    driver.press_keys("Return")
    return window.project_view.current_screen


def get_listed_texts(screen):
    return [item.text for item in screen.project.get_items(screen.table.ids)]


def find_entry(word_list, word):
    (entry,) = word_list.findItems(f"\u2068{word}\u2069", Qt.MatchFlag.MatchStartsWith)
    return entry


def toggle_form(driver, form_list, word):
    form_list.setFocus()
    form_list.setCurrentItem(find_entry(form_list, word))
    driver.press_keys("Space")


def test_a_form_is_unticked_and_a_suggestion_added(browse_screen, driver):
    panel = browse_screen.filter_bar.query_panel
    assert (get_listed_texts(browse_screen), panel.form_list.count()) == (TEXTS[:3], 3)
    toggle_form(driver, panel.form_list, "للنجارة")
    assert (get_listed_texts(browse_screen), panel.form_list.count()) == (TEXTS[:2], 3)
    position = panel.suggestion_list.visualItemRect(find_entry(panel.suggestion_list, "najjarin"))
    QTest.mouseClick(
        panel.suggestion_list.viewport(), Qt.MouseButton.LeftButton, pos=position.center()
    )
    driver.wait_until_idle()
    assert get_listed_texts(browse_screen) == [*TEXTS[:2], TEXTS[3]]
    toggle_form(driver, panel.form_list, "للنجارة")
    assert get_listed_texts(browse_screen) == TEXTS


def save_topic_from_search(screen, driver):
    toggle_form(driver, screen.filter_bar.query_panel.form_list, "للنجارة")
    driver.click_widget(screen.filter_bar.save_button)
    driver.wait_for_dialog(TopicDialog)
    driver.type_text("<b>trades")
    driver.press_keys("Return")


def test_a_saved_topic_and_a_platform_filter_browse_review_and_export(
    browse_screen, window, driver
):
    save_topic_from_search(browse_screen, driver)
    assert list_topics(browse_screen.project) == [
        SavedSearch("<b>trades", "نجار", frozenset({"للنجارة"}))
    ]
    assert browse_screen.filter_bar.search_field.text() == ""
    assert get_listed_texts(browse_screen) == TEXTS[:2]
    scope_bar = window.project_view.scope_bar
    scope_bar.platform_box.setCurrentIndex(scope_bar.platform_box.findData("telegram"))
    driver.wait_until_idle()
    assert get_listed_texts(browse_screen) == TEXTS[1:2]
    driver.press_keys("Ctrl+1")
    queue_counts = window.workspace.review_session.count_by_queue()
    assert sum(queue_counts[queue] for queue in ReviewQueue if queue <= ReviewQueue.UNREAD) == 1
    window.project_view.export_current_filter()
    assert driver.wait_for_dialog(ExportDialog).scope_box.itemText(1) == "All posts (1)"


def test_review_says_when_the_filter_empties_it_and_enter_clears_the_filter(window, driver):
    window.workspace.set_item_filter(ItemFilter(before=date(2000, 1, 1)))
    driver.wait_until_idle()
    assert window.project_view.current_screen.empty_view.action_button.text() == "Show all posts"
    driver.press_keys("Return")
    assert window.workspace.item_filter == ItemFilter()
    assert window.workspace.review_session.current_item is not None


def test_a_topic_is_renamed_and_deleted(browse_screen, window, driver):
    save_topic_from_search(browse_screen, driver)
    scope_bar = window.project_view.scope_bar
    driver.click_widget(scope_bar.topic_button)
    driver.wait_for_dialog(TopicDialog).name_field.setText("wood")
    driver.press_keys("Return")
    assert [
        scope_bar.topic_box.itemData(index) for index in range(scope_bar.topic_box.count())
    ] == [None, "wood"]
    assert get_listed_texts(browse_screen) == TEXTS[:2]
    driver.click_widget(scope_bar.topic_button)
    driver.click_widget(driver.wait_for_dialog(TopicDialog).delete_button)
    message_box = driver.wait_for_dialog(QMessageBox)
    driver.click_widget(
        next(button for button in message_box.buttons() if button.text() == "Delete topic")
    )
    assert (list_topics(browse_screen.project), scope_bar.topic_box.count()) == ([], 1)
    assert len(browse_screen.table.ids) == browse_screen.project.count_items()


def test_a_campaign_is_listed_and_one_key_labels_it(window, driver):
    project, rng = window.workspace.project, random.Random(0)
    message = " ".join(VOCABULARY[:14])
    copies = [
        InputRow(reword_text(rng, message), details=ItemMetadata(platform="x")) for _ in range(30)
    ]
    import_rows(project, "copies.csv", copies)
    driver.press_keys("Ctrl+2")
    driver.click_widget(window.project_view.current_screen.campaigns_button)
    assert driver.wait_for_dialog(CampaignsDialog).table.item(0, 1).text() == "30"
    driver.press_keys("Return")
    screen = window.project_view.current_screen
    assert "A campaign of 30 posts" in screen.panel.item_view.duplicates_view.campaign_label.text()
    assert screen.queue_bar.tabs[ReviewQueue.CAMPAIGNS].isChecked()
    driver.press_keys("1")
    assert len(project.index.labelled_ids) == 30
    screen.open_queue(ReviewQueue.NEXT)
    assert not screen.panel.item_view.duplicates_view.include_checkbox.isChecked()
