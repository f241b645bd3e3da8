"""A team's own codebook in the real window: made, used by two reviewers, and changed."""

from dataclasses import replace

from ghirbal.window.components.codebook_editor import CodebookEditor
from ghirbal.window.components.codebook_revision import RevisitDialog
from ghirbal.window.screens.team.split_dialog import SplitDialog
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.retraining.orchestration import retrain_model
from support.template_data import write_table

POSTS = [
    "اجتماع اليوم عن أوضاع اللاجئين في البلدة",
    "اسكت يا غبي ما بتفهم شي",
    "اربح جائزة كبيرة الآن يا حمار",
    "صباح الخير يا جماعة",
]
REFUGEES, INSULT, PRIZE, GREETING = 1, 2, 3, 4


def wait_for_scores(window, driver):
    driver.wait_until(lambda: window.workspace)
    finish_scoring(window.workspace.project)
    driver.wait_until_idle()
    return window.workspace.project


def open_project_as(window, driver, reviewer, path):
    window.close_project()
    window.set_preferences(replace(window.preferences, reviewer=reviewer))
    window.attach_project(Project(path))
    return wait_for_scores(window, driver)


def add_entry(driver, button, title):
    driver.click_widget(button)
    driver.type_text(title)


def review_all_posts(window, driver, keys):
    """Press `keys` on the posts in import order."""
    workspace = window.workspace
    workspace.review_items(workspace.project.index.ids)
    driver.wait_until_idle()
    driver.press_keys(*keys.split())
    assert workspace.review_session.current_item is None


def test_a_codebook_is_made_shared_changed_and_carried_on(start_window, driver, tmp_path):
    window = start_window
    driver.drop_files(
        window, write_table(tmp_path / "may.csv", ["text"], [[text] for text in POSTS])
    )
    task_editor = window.centralWidget().task_editor
    assert task_editor.task.labels == ("normal", "insult", "hatred", "incitement")
    driver.click_widget(task_editor.edit_button)
    editor = driver.wait_for_dialog(CodebookEditor)
    add_entry(driver, editor.add_question_button, "Tone")
    add_entry(driver, editor.add_option_button, "Serious")
    driver.click_widget(editor.save_button)
    assert "too few options" in editor.error_label.text()
    add_entry(driver, editor.add_option_button, "Joking")
    editor.form.arabic_title_input.setText("مزاح")
    driver.click_widget(editor.save_button)
    driver.press_keys("Return")
    path = wait_for_scores(window, driver).path

    driver.click_widget(window.show_screen("team").split_button)
    dialog = driver.wait_for_dialog(SplitDialog)
    driver.type_text("Ali, Badr")
    dialog.scope_box.setCurrentIndex(dialog.scope_box.findData("all"))
    dialog.overlap_box.setValue(100)
    dialog.write_copies(tmp_path / "copies")
    driver.wait_until_idle()
    copies = sorted((tmp_path / "copies").glob("*.ghirbal"))
    # Enter accepts a suggestion, 0 chooses no target, M allows several, and Space skips.
    open_project_as(window, driver, "Ali", copies[0])
    review_all_posts(window, driver, "3 Return 1  2 0 2  2 M 6 7 Return Space  1")
    open_project_as(window, driver, "Badr", copies[1])
    review_all_posts(window, driver, "3 1 2  3 0 2  2 Space Space  1")

    project = open_project_as(window, driver, "Rana", path)
    window.show_screen("team").merge_copies(copies[:1])
    driver.wait_until_idle()
    driver.press_keys("Ctrl+B")
    editor = driver.wait_for_dialog(CodebookEditor)
    editor.entry_list.setCurrentRow(2)
    assert not editor.remove_button.isEnabled()
    assert not editor.form.id_input.isEnabled()
    driver.select_option(editor.form.merge_combo, "Hatred")
    editor.entry_list.setCurrentRow(3)
    editor.form.title_input.setText("Attack")
    add_entry(driver, editor.add_option_button, "Scam")
    editor.form.keywords_input.setPlainText("جائزة")
    driver.click_widget(editor.save_button)
    offer_dialog = driver.wait_for_dialog(RevisitDialog)
    driver.click_widget(offer_dialog.revisit_buttons[0])
    panel = window.project_view.current_screen.panel
    assert panel.current_item.item.id == PRIZE
    titles = [button.accessibleName() for button in panel.label_grid.buttons]
    assert titles == ["Normal", "Attack", "Incitement", "Scam"]
    driver.press_keys("5")
    driver.press_keys("Return", "Space")

    team_screen = window.show_screen("team")
    team_screen.merge_copies(copies[1:])  # this copy still has the first codebook
    driver.wait_until_idle()
    labels = [project.task.labels[index] for index in project.index.label[project.index.ids]]
    assert labels == ["hatred", "hatred", "scam", "normal"]
    targets = project.get_consensus(project.index.ids, "targets")
    assert [targets[item_id].options for item_id in (REFUGEES, INSULT, PRIZE)] == [
        ("refugees",),
        (),
        ("women", "other"),
    ]
    assert [team_screen.question_table.item(1, column).text() for column in range(4)] == [
        "Tone",
        "1",
        "2",
        "1",
    ]
    driver.click_widget(team_screen.resolve_button)
    assert "Badr: Joking" in panel.item_view.decisions_label.text()
    driver.press_keys("1")
    assert project.get_consensus([REFUGEES], "tone")[REFUGEES].label == "serious"

    codebook = project.codebook
    retrain_model(project)
    driver.press_keys("Ctrl+Shift+N")
    driver.submit_file_dialog(tmp_path / "june.ghirbal")
    driver.wait_until(lambda: window.workspace.project.path.stem == "june")
    next_project = wait_for_scores(window, driver)
    assert (next_project.codebook, next_project.count_items()) == (codebook, 0)
    assert next_project.get_model().scorer.adapter.question_heads.keys() == {"targets", "tone"}
