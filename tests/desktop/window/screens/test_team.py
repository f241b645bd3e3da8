from dataclasses import replace

from ghirbal.window.screens.team.split_dialog import SplitDialog
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from support.tweets import get_labels, import_tweets


def open_project_as(window, user, reviewer, path):
    window.close_project()
    window.set_preferences(replace(window.preferences, reviewer=reviewer))
    project = Project(path)
    finish_scoring(project)
    window.attach_project(project)
    user.wait_until_idle()
    return project


def show_team_screen(window, user):
    screen = window.show_screen("team")
    user.wait_until_idle()
    return screen


def get_cell_texts(table):
    columns = range(table.columnCount())
    return [
        [table.item(row, column).text() for column in columns] for row in range(table.rowCount())
    ]


def test_three_reviewers_work_blind_and_an_expert_resolves_their_dispute(
    start_window, driver, tmp_path
):
    window, path = start_window, tmp_path / "team.ghirbal"
    with Project.create(path) as new_project:
        import_tweets(new_project, 4)
    open_project_as(window, driver, "Lead", path)
    team_screen = show_team_screen(window, driver)
    team_screen.experts_field.setFocus()
    driver.type_text("Lead")
    driver.press_keys("Return")
    driver.click_widget(team_screen.split_button)
    dialog = driver.wait_for_dialog(SplitDialog)
    driver.type_text("A, B, C")
    dialog.scope_box.setCurrentIndex(dialog.scope_box.findData("all"))
    dialog.overlap_box.setValue(100)
    dialog.blind_checkbox.setChecked(True)
    dialog.write_copies(tmp_path / "copies")
    driver.wait_until_idle()

    copies = sorted((tmp_path / "copies").glob("*.ghirbal"))
    for reviewer, copy, keys in zip("ABC", copies, ["1122", "1122", "1121"], strict=True):
        reviewer_project = open_project_as(window, driver, reviewer, copy)
        assert window.workspace.review_session.current_item.scores is None
        driver.press_keys(*keys)
        assert len(reviewer_project.index.labelled_ids) == 4

    project = open_project_as(window, driver, "Lead", path)
    team_screen = show_team_screen(window, driver)
    team_screen.merge_copies(copies)
    driver.wait_until_idle()
    assert get_labels(project) == ["normal", "normal", "hate", None]
    assert (team_screen.shared_count_label.text(), team_screen.disputed_count_label.text()) == (
        "4",
        "1",
    )
    assert get_cell_texts(team_screen.reviewer_table)[0] == ["A", "Reviewer", "4", "4 of 4"]
    assert [row[2] for row in get_cell_texts(team_screen.pair_table)] == ["100%", "75%", "75%"]
    assert "0.69" in team_screen.alpha_label.text()

    driver.click_widget(team_screen.resolve_button)
    driver.press_keys("2")
    assert project.get_consensus([4])[4].reviewers == ("Lead",)
    assert get_labels(project) == ["normal", "normal", "hate", "hate"]
    assert not show_team_screen(window, driver).resolve_button.isEnabled()


def test_a_reviewers_name_stays_text(window, driver):
    LabelWriter(window.workspace.project, "<b>A&B</b>").label_items([1], "normal")
    assert get_cell_texts(show_team_screen(window, driver).reviewer_table)[0][0] == "<b>A&B</b>"
