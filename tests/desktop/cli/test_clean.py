import pytest

from ghirbal_core.project.project import Project
from ghirbal_core.project.recovery import list_backups
from support.tweets import import_tweets


@pytest.fixture
def projects(tmp_path):
    """Two closed projects, each with a backup and a cache."""
    closed_projects = []
    for name in ("a", "b"):
        with Project.create(tmp_path / f"{name}.ghirbal") as project:
            import_tweets(project, 2)
            assert len(project.index.ids) == 2
        closed_projects.append(project)
    return closed_projects


def get_local_state(projects):
    return [
        (len(list_backups(project.path)), project.cache_directory.exists()) for project in projects
    ]


def test_clean_asks_and_deletes_only_the_data_of_its_project(projects, run_cli):
    assert "--yes" in run_cli("clean", projects[0].path, expect_error=True)
    assert "--all" in run_cli("clean", "--yes", expect_error=True)
    assert get_local_state(projects) == [(1, True), (1, True)]
    assert run_cli("clean", projects[0].path, "--yes")["backups"] == 1
    assert get_local_state(projects) == [(0, False), (1, True)]
    assert run_cli("status", projects[0].path)["items"] == 2


def test_clean_deletes_the_data_of_a_deleted_project(projects, run_cli):
    projects[0].path.unlink()
    run_cli("clean", projects[0].path, "--yes")
    assert get_local_state(projects) == [(0, False), (1, True)]


def test_clean_all_leaves_no_file_but_the_projects(projects, run_cli, isolated_home):
    run_cli("clean", "--all", "--cache-only")
    assert get_local_state(projects) == [(1, False), (1, False)]
    assert run_cli("clean", "--all", "--yes")["backups"] == 2
    assert [path for path in isolated_home.rglob("*") if path.is_file()] == []
    assert all(project.path.exists() for project in projects)
