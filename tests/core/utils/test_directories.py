from pathlib import Path

import platformdirs

from ghirbal_core.utils.directories import get_projects_directory


def test_new_projects_go_outside_the_directories_that_cloud_services_synchronise(monkeypatch):
    monkeypatch.delenv("GHIRBAL_HOME")
    assert get_projects_directory() == Path.home() / "Ghirbal"
    assert not get_projects_directory().is_relative_to(platformdirs.user_documents_path())
