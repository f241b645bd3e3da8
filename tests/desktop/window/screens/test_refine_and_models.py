import json
import re
import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel, QMessageBox, QPushButton

from ghirbal.window.screens.models.versions_page import STRATEGY_TITLES
from ghirbal_core.domain.config import PackReference
from ghirbal_core.evaluation.model_quality import compute_model_quality
from ghirbal_core.evaluation.stopping import assess_stopping, get_recall_goal
from ghirbal_core.inference.packs import get_default_pack_path
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.retraining.orchestration import get_strategy_name, retrain_model
from ghirbal_core.review import label_issues
from ghirbal_core.services.background_scheduler import JobKind
from ghirbal_models.active_learning.strategies import STRATEGIES
from support.check_samples import add_check_items
from support.synthetic_corpora import generate_tweet_pairs, import_pairs


def get_visible_text(widget):
    widget_types = (QLabel, QPushButton)
    visible_widgets = (
        child
        for widget_type in widget_types
        for child in widget.findChildren(widget_type)
        if child.isVisible()
    )
    return " ".join(child.text() for child in visible_widgets)


def find_button(widget, text):
    buttons = widget.findChildren(QPushButton)
    return next(button for button in buttons if button.isVisible() and button.text() == text)


def rank_ids_by_risk(project):
    """One item from each group of near-duplicates, the likeliest hate first."""
    index = project.index
    ids = np.flatnonzero(index.risk >= 0)
    ids = ids[np.unique(index.group[ids], return_index=True)[1]]
    return ids[np.argsort(-index.risk[ids])]


def label_as_predicted(window, ids):
    project = window.workspace.project
    flagged = project.index.risk[ids] >= project.get_model().thresholds.predict
    window.workspace.labelling.label_items(ids[flagged], "hate")
    window.workspace.labelling.label_items(ids[~flagged], "normal")


@pytest.fixture
def ranked_ids(window):
    return rank_ids_by_risk(window.workspace.project)


@pytest.fixture
def check_sample_ids(window, ranked_ids):
    """Add every second item to the check sample, and label it."""
    project, ids = window.workspace.project, ranked_ids[1::2]
    add_check_items(project, ids)
    label_as_predicted(window, ids)
    return ids


@pytest.fixture
def mislabelled_ids(window, ranked_ids, check_sample_ids):
    """Three harmless tweets labelled as hate, among sixty correct labels."""
    label_as_predicted(window, ranked_ids[:120:2])
    window.workspace.labelling.label_items(item_ids := ranked_ids[::2][-3:], "hate")
    return item_ids


@pytest.fixture
def refine_screen(window, driver, mislabelled_ids):
    driver.press_keys("Ctrl+3")
    return window.project_view.current_screen


@pytest.fixture
def models_screen(window, driver):
    driver.press_keys("Ctrl+5")
    return window.project_view.current_screen


def get_label(screen, item_id):
    return screen.project.get_consensus([item_id])[item_id].label


def test_an_expert_changes_and_confirms_labels_by_key_and_undo_goes_back(
    refine_screen, driver, mislabelled_ids
):
    first, second, third = refine_screen.panel.table.ids[:3].tolist()
    assert {first, second, third} == set(mislabelled_ids)
    assert "the model says “Normal”" in get_visible_text(refine_screen)
    driver.press_keys("1", "Return")
    assert [get_label(refine_screen, item_id) for item_id in (first, second)] == ["normal", "hate"]
    assert refine_screen.summary_panel.counts_label.text().startswith("Confirmed: 1 · Changed: 1")
    assert refine_screen.panel.table.current_row.item.id == third
    driver.press_keys("1", "Ctrl+Z")
    assert get_label(refine_screen, third) == "hate"
    assert refine_screen.panel.table.current_row.item.id == third
    driver.press_keys("Ctrl+Z")
    assert refine_screen.summary_panel.counts_label.text().startswith("Confirmed: 0 · Changed: 1")


def test_refine_says_how_many_labels_are_wrong_and_lists_those_worth_reading(refine_screen):
    text = refine_screen.estimate_label.text()
    assert text in get_visible_text(refine_screen)
    assert 2 <= int(re.match(r"Estimated wrong labels: (\d+) of", text)[1]) <= 6
    assert f"Read down to row {len(refine_screen.panel.table.ids)} " in text


def test_retraining_from_refine_shows_the_effect_on_the_check_sample(refine_screen, driver):
    driver.press_keys("1", "1", "1", "Ctrl+R")
    driver.wait_until(lambda: "with version 1" in refine_screen.summary_panel.metrics_label.text())
    status_label = refine_screen.summary_panel.retraining.status_label
    driver.wait_until(lambda: "Retraining" not in status_label.text())
    assert "Promoted" in status_label.text()


def test_labels_that_caused_a_rollback_wait_in_refine_until_confirmed(window, driver, ranked_ids):
    project = window.workspace.project
    window.workspace.labelling.label_items(ranked_ids[:15], "normal")
    window.workspace.labelling.label_items(ranked_ids[-25:], "hate")
    assert not retrain_model(project).promoted
    quarantined_count = len(label_issues.get_quarantined_ids(project))
    driver.press_keys("Ctrl+5", "Ctrl+PgUp", "Ctrl+PgUp")
    driver.click_widget(find_button(window, "Open Refine"))
    assert "out of training" in get_visible_text(window.project_view.current_screen)
    driver.press_keys("Return")
    assert len(label_issues.get_quarantined_ids(project)) == quarantined_count - 1 > 0


def test_the_check_sample_is_listed_only_on_request(
    window, driver, mislabelled_ids, check_sample_ids
):
    window.workspace.labelling.label_items(check_sample_ids[-1:], "hate")
    driver.press_keys("Ctrl+3")
    screen = window.project_view.current_screen
    assert check_sample_ids[-1] not in screen.panel.table.ids
    screen.show_all_checkbox.setChecked(True)
    assert check_sample_ids[-1] in screen.panel.table.ids[:5]


def test_someone_who_is_no_expert_cannot_answer(refine_screen, driver):
    refine_screen.project.update_config(experts=("Sami",))
    driver.press_keys("1")
    assert "Only an expert" in driver.wait_for_dialog(QMessageBox).text()
    assert get_label(refine_screen, refine_screen.panel.table.ids[0]) == "hate"


def test_a_hidden_tweet_is_shown_before_it_can_be_confirmed(window, driver, mislabelled_ids):
    window.set_preferences(replace(window.preferences, hide_flagged_text=True))
    driver.press_keys("Ctrl+3")
    screen = window.project_view.current_screen
    assert not screen.panel.detail_panel.post_view.toPlainText()
    driver.press_keys("Return")
    assert screen.panel.detail_panel.post_view.toPlainText()
    assert screen.summary_panel.counts_label.text().startswith("Confirmed: 0")


@pytest.mark.parametrize(("blind", "words"), [(False, "No labels to refine"), (True, "is blind")])
def test_refine_says_why_it_is_empty(window, driver, blind, words):
    window.workspace.project.update_config(is_blind=blind)
    window.workspace.labelling.label_items([1] if blind else [], "hate")
    driver.press_keys("Ctrl+3")
    assert words in get_visible_text(window.project_view.current_screen)


def test_without_a_check_sample_there_are_no_metrics_but_a_way_to_get_them(
    models_screen, window, driver
):
    driver.press_keys("Ctrl+PgDown")
    assert "No figures yet" in get_visible_text(models_screen)
    add_check_items(models_screen.project, [1])
    driver.wait_until_idle()
    driver.click_widget(find_button(models_screen, "Label the check sample"))
    assert (window.project_view.current_screen_name, window.workspace.review_session.queue) == (
        "review",
        ReviewQueue.CHECK,
    )


def test_the_answers_that_a_figure_needs_are_drawn_on_request(models_screen, window, driver):
    project, session = models_screen.project, window.workspace.review_session
    count = assess_stopping(project).needed_answer_count
    assert "Too little to tell" in get_visible_text(models_screen)
    driver.click_widget(find_button(models_screen, f"Answer {count} random posts"))
    assert (window.project_view.current_screen_name, session.queue) == ("review", ReviewQueue.CHECK)
    driver.press_keys("2", "2", "2")
    for _ in range(count - 3):
        assert session.current_item.scores is None
        session.label_item("normal")
    driver.press_keys("Ctrl+5")
    prevalence = assess_stopping(project).overall.prevalence
    assert f"{prevalence.value:.1%}" in get_visible_text(models_screen)
    assert "Too little to tell" not in get_visible_text(models_screen)


def test_safe_to_stop_is_withdrawn_when_posts_arrive(window, driver):
    project, screen = window.workspace.project, window.project_view.current_screen
    window.workspace.labelling.label_items(project.index.ids, "hate")
    driver.wait_until(screen.goal_banner.isVisible)
    assert "It is safe to stop" in get_visible_text(screen)
    import_pairs(project, generate_tweet_pairs(5), labelled=False)
    driver.wait_until(screen.goal_banner.isHidden)
    assert not assess_stopping(project).safe_to_stop


def test_the_metrics_and_curves_are_those_of_the_check_sample(
    check_sample_ids, models_screen, driver
):
    driver.press_keys("Ctrl+PgDown")
    metrics = compute_model_quality(models_screen.project)
    assert f"{metrics.recall.value:.0%}" in get_visible_text(models_screen)
    cells = [
        models_screen.quality_page.confusion_grid.itemAtPosition(*position).widget().text()
        for position in [(1, 1), (2, 2)]
    ]
    assert cells == list(map(str, metrics.confusion.diagonal()))
    assert np.array_equal(models_screen.quality_page.roc_chart.curve.yData, metrics.curves.roc.y)


def test_the_threshold_is_previewed_by_key_and_moves_only_when_asked(
    check_sample_ids, models_screen, driver
):
    page, initial_thresholds = (
        models_screen.threshold_page,
        models_screen.project.get_model().thresholds,
    )
    driver.press_keys("Ctrl+PgDown", "Ctrl+PgDown")
    page.slider.setFocus()
    driver.press_keys("Home", "PgUp")
    review_count = np.count_nonzero(models_screen.project.index.risk >= 0.06)
    assert page.preview_label.text().startswith(
        f"At 6%, posts to read: {review_count}. They hold about 100%"
    )
    assert models_screen.project.get_model().thresholds == initial_thresholds
    driver.click_widget(page.apply_button)
    assert models_screen.project.get_model().thresholds.predict == pytest.approx(0.06)
    driver.click_widget(page.reset_button)
    assert models_screen.project.get_model().thresholds == initial_thresholds


def test_the_recall_goal_and_the_strategy_are_stored(models_screen, driver):
    models_screen.estimates_page.goal_input.setValue(95)
    driver.select_option(models_screen.versions_page.strategy_combo, "At random")
    assert (get_recall_goal(models_screen.project), get_strategy_name(models_screen.project)) == (
        0.95,
        "random",
    )
    assert STRATEGY_TITLES.keys() == STRATEGIES.keys()


def test_one_click_goes_back_to_an_earlier_version_and_keeps_the_labels(window, driver, ranked_ids):
    label_as_predicted(window, ranked_ids[:60])
    project = window.workspace.project
    retrain_model(project)
    driver.press_keys("Ctrl+5", "Ctrl+PgUp", "Ctrl+PgUp")
    assert "Promoted" in get_visible_text(window.project_view.current_screen)
    driver.click_widget(find_button(window, "Use version 0"))
    assert (project.get_model().version, len(project.index.labelled_ids)) == (0, 60)
    assert "Use version 1" in get_visible_text(window.project_view.current_screen)


def test_a_retraining_can_be_cancelled(window, models_screen, driver, ranked_ids, monkeypatch):
    label_as_predicted(window, ranked_ids[:60])
    scheduler = window.workspace.scheduler
    call_function = scheduler.worker.call_function
    monkeypatch.setattr(scheduler.worker, "call_function", lambda *_: call_function(time.sleep, 60))
    driver.press_keys("Ctrl+R")
    driver.wait_until(
        lambda: models_screen.retraining_controls.button.text() == "Cancel retraining"
    )
    driver.click_widget(models_screen.retraining_controls.button)
    driver.wait_until(lambda: scheduler.job_status.job_kind != JobKind.LEARNING)
    assert models_screen.project.get_model().version == 0


@pytest.fixture
def other_pack(tmp_path):
    directory = shutil.copytree(get_default_pack_path(), tmp_path / "other")
    manifest = json.loads((directory / "manifest.json").read_text(encoding="utf-8"))
    manifest |= {"name": "<b>Ours", "credits": ["Texts from our own archive"]}
    (directory / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    return directory


def test_another_pack_is_loaded_with_its_credits_and_one_click_goes_back(
    models_screen, driver, other_pack
):
    starter_id = models_screen.project.get_model().pack.id
    driver.press_keys("Ctrl+PgUp")
    driver.click_widget(find_button(models_screen, "Load a pack file…"))
    driver.submit_file_dialog(other_pack / "manifest.json")
    driver.wait_until(lambda: "Texts from our own archive" in get_visible_text(models_screen))
    assert "<b>Ours" in models_screen.active_model_label.text()
    driver.click_widget(find_button(models_screen, "Use this pack"))
    assert models_screen.project.get_model().pack.id == starter_id


def test_a_damaged_pack_is_refused_and_the_one_in_use_stays(models_screen, driver, other_pack):
    starter_id = models_screen.project.get_model().pack.id
    (other_pack / "seen.npz").write_bytes(b"")
    models_screen.pack_page.activate_pack(other_pack)
    assert "damaged" in driver.wait_for_dialog(QMessageBox).text()
    assert models_screen.project.get_model().pack.id == starter_id


def test_a_missing_pack_is_named_on_opening(window, driver):
    window.workspace.project.update_config(pack=PackReference("0" * 16, "Field office"))
    driver.press_keys("Ctrl+5")
    assert "“Field office”, is not on this machine" in get_visible_text(
        window.project_view.current_screen
    )
