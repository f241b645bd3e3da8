import os
import shutil
import subprocess
import sys

import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.project.project import Project
from ghirbal_core.store.backups import list_backups
from ghirbal_core.store.database import is_project_file
from ghirbal_core.store.project_file import open_project_database, restore_backup
from ghirbal_resources.messages import GhirbalError
from support.tweets import get_labels, import_tweets

LOCK_SCRIPT = """
import sys, pathlib
from ghirbal_core.store.project_file import open_project_database
with open_project_database(pathlib.Path(sys.argv[1]), writable=True): pass
"""
TRANSACTION_SCRIPT = """
import sqlite3, sys
sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
"""

requires_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX file semantics")


def run_script(script, path):
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


@pytest.mark.parametrize("link_file", [pytest.param(os.rename, marks=requires_posix), os.link])
def test_another_name_of_an_open_project_admits_no_second_writer(
    project, tmp_path, monkeypatch, link_file
):
    (other_path := tmp_path / "other" / "q.ghirbal").parent.mkdir()
    link_file(project.path, other_path)
    with pytest.raises(GhirbalError, match="open in another"):
        Project(other_path)
    monkeypatch.setenv("GHIRBAL_HOME", str(tmp_path / "another user"))
    assert "open in another" in run_script(LOCK_SCRIPT, other_path).stderr


@pytest.mark.skipif(os.name != "nt", reason="needs Windows file semantics")
def test_an_open_project_cannot_be_renamed_on_windows(project, tmp_path):
    with pytest.raises(PermissionError):
        project.path.rename(tmp_path / "q.ghirbal")


@requires_posix
def test_a_write_after_a_rename_is_refused_and_never_reaches_another_file(tmp_path):
    path, renamed_path = tmp_path / "p.ghirbal", tmp_path / "q.ghirbal"
    with Project.create(path) as project:
        import_tweets(project, 2, ["normal"])
    with Project(path) as project:
        path.rename(renamed_path)
        with pytest.raises(GhirbalError, match="renamed or replaced while it was open"):
            LabelWriter(project, "A").label_items([2], "hate")
        with pytest.raises(GhirbalError, match="open in another"):
            restore_backup(renamed_path, list_backups(renamed_path)[0])
    with Project(renamed_path) as project:
        assert get_labels(project) == ["normal", None]
    with open_project_database(renamed_path, writable=True) as database:
        database.close()  # the next use reconnects
        renamed_path.rename(path)
        shutil.copy(path, renamed_path)
        with pytest.raises(GhirbalError, match="renamed or replaced"), database.begin_transaction():
            pass


@requires_posix
def test_inspecting_an_open_project_keeps_the_locks_of_its_transaction(tmp_path):
    path = tmp_path / "p.ghirbal"
    Project.create(path).close()
    os.link(path, link_path := tmp_path / "link.ghirbal")
    with open_project_database(path, writable=True) as database, database.begin_transaction():
        assert is_project_file(path)
        assert list_backups(path)
        Project(path, writable=False).close()
        with pytest.raises(GhirbalError, match="open in another"):
            Project(link_path)
        assert "database is locked" in run_script(TRANSACTION_SCRIPT, path).stderr
    assert run_script(LOCK_SCRIPT, path).returncode == 0
