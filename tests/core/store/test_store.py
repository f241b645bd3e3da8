import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.decisions import ConsensusStatus, DecisionDetails
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.store import backups, format_upgrade, schema, versions
from ghirbal_core.store.database import CorruptDatabaseError
from ghirbal_core.store.project_file import restore_backup
from ghirbal_models.heads.adapter import Adapter
from ghirbal_resources.messages import GhirbalError
from support.tweets import get_labels, get_targets, import_tweets, snapshot_project

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "projects"


@pytest.fixture
def closed_project_path(tmp_path):
    with Project.create(tmp_path / "p.ghirbal") as project:
        import_tweets(project, 300, ["hate"])
    return project.path


def test_the_migrations_build_the_schema_that_the_code_uses(project):
    with project._database.open_connection() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    assert project._database.read_pragma("synchronous") == 2
    assert project._database.read_pragma("foreign_keys") == 1


@pytest.mark.parametrize("number", range(1, format_upgrade.FORMAT_VERSION + 1))
def test_a_project_of_every_format_opens_whole(tmp_path, number):
    path = shutil.copy(FIXTURE_DIRECTORY / f"format-{number}.ghirbal", tmp_path)
    with Project(Path(path)) as project:
        assert get_labels(project) == ["hate", "normal", "hate", None, None, None]
        assert project.get_consensus([3])[3].details == DecisionDetails("ملاحظة", "نص مصحح")
        assert get_targets(project, 3) == ("other",)
        assert [
            project.count_by_status(status)
            for status in (ConsensusStatus.SKIPPED, ConsensusStatus.DISPUTED)
        ] == [1, 1]
        assert project.config.guide == "دليل"
        with project._database.open_connection() as connection:
            assert Adapter.from_bytes(versions.read_weights(connection, 1)).thresholds
        assert LabelWriter(project, "A").undo_action() == [4]


def test_a_copy_of_the_file_alone_is_complete(project, tmp_path, monkeypatch):
    import_tweets(project, 3)
    LabelWriter(project, "A").label_items([2], "hate")
    copy = shutil.copy(project.path, tmp_path / "على الفلاشة #1%20.ghirbal")
    monkeypatch.setenv("GHIRBAL_HOME", str(tmp_path / "another machine"))
    with Project(copy) as copied_project:
        assert snapshot_project(copied_project) == snapshot_project(project)


def test_a_newer_format_is_refused_untouched(closed_project_path):
    with closing(sqlite3.connect(closed_project_path)) as connection:
        connection.execute(f"PRAGMA user_version={format_upgrade.FORMAT_VERSION + 1}")
    before = closed_project_path.read_bytes()
    with pytest.raises(GhirbalError, match="newer Ghirbal"):
        Project(closed_project_path)
    assert closed_project_path.read_bytes() == before


@pytest.mark.parametrize("kind", ["text", "empty", "database"])
def test_a_file_that_is_not_a_project_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "other.ghirbal"
    path.write_bytes(b"id,text\n" if kind == "text" else b"")
    if kind == "database":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE t (x)")
    before = path.read_bytes()
    with pytest.raises(GhirbalError, match="not a Ghirbal project"):
        Project(path)
    assert path.read_bytes() == before


def test_a_second_writer_is_refused_but_a_reader_is_not(project, tmp_path):
    import_tweets(project, 2)
    (tmp_path / "t.txt").write_text("سطر جديد هنا", encoding="utf-8")
    command = [sys.executable, "-m", "ghirbal"]
    writer = subprocess.run(
        [*command, "import", project.path, tmp_path / "t.txt"], capture_output=True, text=True
    )
    assert (writer.returncode, "open in another Ghirbal" in writer.stderr) == (1, True)
    assert "items: 2" in subprocess.check_output([*command, "status", project.path], text=True)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_link_to_an_open_project_is_a_second_writer_too(project, tmp_path):
    (tmp_path / "link.ghirbal").symlink_to(project.path)
    with pytest.raises(GhirbalError, match="open in another"):
        Project(tmp_path / "link.ghirbal")


@pytest.mark.parametrize("damage", ["middle", "start", "cut"])
def test_damage_is_found_on_opening_and_a_backup_repairs_it(closed_project_path, damage):
    data = closed_project_path.read_bytes()
    half = len(data) // 8192 * 4096
    damaged_bytes = {
        "middle": data[:half] + b"\xff" * (len(data) - half),
        "start": bytes(100) + data[100:],
        "cut": data[:half],
    }[damage]
    closed_project_path.write_bytes(damaged_bytes)
    with pytest.raises(CorruptDatabaseError):
        Project(closed_project_path)
    preserved_path = restore_backup(
        closed_project_path, backups.list_backups(closed_project_path)[0]
    )
    assert preserved_path.read_bytes() == damaged_bytes
    with Project(closed_project_path) as project:
        assert (project.count_items(), get_labels(project)[0]) == (300, "hate")


def test_a_damaged_backup_never_replaces_the_project(closed_project_path):
    (backup,) = backups.list_backups(closed_project_path)
    backup.path.write_bytes(backup.path.read_bytes()[:9000])
    before = closed_project_path.read_bytes()
    with pytest.raises(CorruptDatabaseError):
        restore_backup(closed_project_path, backup)
    assert closed_project_path.read_bytes() == before


def test_backups_rotate_but_keep_the_last_of_each_earlier_day(project):
    project.create_backup()
    (first_backup,) = backups.list_backups(project.path)
    older_path = first_backup.path.rename(
        first_backup.path.with_stem(str(int((first_backup.time - 3 * 86400) * 1e9)))
    )
    for _ in range(backups.RETAINED_LATEST_COUNT + 3):
        project.create_backup()
    retained_backups = backups.list_backups(project.path)
    assert (
        backups.RETAINED_LATEST_COUNT + 1
        <= len(retained_backups)
        <= backups.RETAINED_LATEST_COUNT + 2
    )  # midnight may pass
    assert retained_backups[-1].path == older_path


def apply_pragma(project, pragma):
    """Run `pragma` on every connection, so that SQLite fails as on a full or read-only disk."""
    project._database.close()
    event.listen(
        project._database._engine,
        "checkout",
        lambda raw_connection, *_: raw_connection.execute(pragma),
    )


def test_a_full_disk_is_named_and_loses_nothing(project):
    import_tweets(project, 3, ["hate"])
    before = snapshot_project(project)
    apply_pragma(
        project, f"PRAGMA max_page_count={project._database.read_pragma('page_count') + 2}"
    )
    with pytest.raises(GhirbalError, match="is full"):
        import_tweets(project, 4000)
    project.check_integrity()
    assert snapshot_project(project) == before


def test_a_label_that_cannot_be_written_is_not_shown_as_made(project):
    import_tweets(project, 1)
    index = project.index
    apply_pragma(project, "PRAGMA query_only=ON")
    with pytest.raises(GhirbalError, match="read-only"):
        LabelWriter(project, "A").label_items([1], "hate")
    assert index.labelled_ids.size == 0


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs folder permissions")
def test_a_read_only_directory_is_named_and_can_still_be_read(closed_project_path):
    for path in closed_project_path.parent.iterdir():
        path.chmod(0o444)
    closed_project_path.parent.chmod(0o555)
    try:
        with pytest.raises(GhirbalError, match="read-only"):
            Project(closed_project_path)
        with Project(closed_project_path, writable=False) as project:
            assert project.count_items() == 300
    finally:
        closed_project_path.parent.chmod(0o755)


@pytest.mark.parametrize("fate", ["deleted", "damaged"])
def test_a_lost_cache_is_recomputed(closed_project_path, fate):
    with Project(closed_project_path) as project:
        risk = finish_scoring(project).risk.copy()
    for path in list(project.cache_directory.iterdir()):
        path.unlink() if fate == "deleted" else path.write_bytes(path.read_bytes()[:3000])
    with Project(closed_project_path) as project:
        assert np.isnan(project.index.risk).all()
        assert np.array_equal(finish_scoring(project).risk, risk, equal_nan=True)


def test_the_cache_of_another_copy_at_the_same_path_is_not_reused(closed_project_path, tmp_path):
    other_path = shutil.copy(closed_project_path, tmp_path / "other.ghirbal")
    with Project(closed_project_path) as project:
        import_tweets(project, 5, start=400)
        finish_scoring(project)
    with Project(other_path) as project:
        import_tweets(project, 5, start=900)
    shutil.copy(other_path, closed_project_path)
    with Project(closed_project_path) as project:
        assert np.isnan(project.index.risk[301:]).all()
