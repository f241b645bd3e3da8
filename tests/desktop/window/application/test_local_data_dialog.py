from PySide6.QtGui import QAction

from ghirbal.window.application.local_data_dialog import LocalDataDialog
from ghirbal_core.project.project import Project
from ghirbal_core.project.recovery import list_backups


def test_the_dialog_closes_the_project_and_deletes_its_backups_and_cache(window, driver, tmp_path):
    project = window.workspace.project
    Project.create(other_path := tmp_path / "other.ghirbal").close()
    (action,) = (
        action for action in window.findChildren(QAction) if "Delete backups" in action.text()
    )
    action.trigger()
    dialog = driver.wait_for_dialog(LocalDataDialog)
    driver.wait_until(dialog.delete_button.isEnabled)
    assert dialog.close_button.isDefault()
    driver.click_widget(dialog.delete_button)
    assert window.workspace is None
    assert (list_backups(project.path), project.cache_directory.exists()) == ([], False)
    assert project.path.exists()
    assert len(list_backups(other_path)) == 1
