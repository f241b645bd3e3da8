import os
import shutil
import time
from pathlib import Path

import pytest

from ghirbal_core.project.project import Project
from ghirbal_core.store import backups, file_identity
from ghirbal_core.store.backups import Backup, list_backups, select_retained_backups
from ghirbal_core.store.database import CorruptDatabaseError, create_database_atomically
from ghirbal_core.store.project_file import open_project_database, restore_backup
from ghirbal_core.utils.directories import get_backups_directory, hash_project_path
from ghirbal_models.utils.atomic_write import write_atomically
from support.tweets import get_labels, import_tweets

FORMAT_1_PATH = Path(__file__).parents[2] / "fixtures" / "projects" / "format-1.ghirbal"


def create_closed_project(path, labels=("hate",), reviewer=None):
    path.parent.mkdir(exist_ok=True)
    with Project.create(path) as project:
        import_tweets(project, len(labels), labels, reviewer=reviewer)
    return path


def read_labels(path):
    with Project(path, writable=False) as project:
        return get_labels(project)


def move_with_new_inode(source_path, target_path):
    """Move a file as between two drives."""
    target_path.parent.mkdir(exist_ok=True)
    shutil.copy2(source_path, target_path)
    source_path.unlink()


@pytest.mark.parametrize("move_file", [os.renames, move_with_new_inode])
def test_backups_follow_a_moved_project(tmp_path, move_file, run_cli):
    path = create_closed_project(tmp_path / "a" / "p.ghirbal")
    expected_backups = list_backups(path)
    move_file(path, moved_path := tmp_path / "b" / "renamed.ghirbal")
    assert len(expected_backups) == len(run_cli("restore", moved_path)) == 1
    Project(moved_path).close()
    assert list_backups(moved_path) == expected_backups
    assert list_backups(path) == []


def test_backups_follow_a_project_that_is_renamed_and_damaged(tmp_path):
    path = create_closed_project(tmp_path / "p.ghirbal").rename(tmp_path / "renamed.ghirbal")
    with path.open("r+b") as file:
        file.write(bytes(100))
    with pytest.raises(CorruptDatabaseError):
        Project(path)
    restore_backup(path, list_backups(path)[0])
    assert read_labels(path) == ["hate"]
    assert len(list_backups(path)) == 1


def test_a_deleted_project_can_be_restored(tmp_path, run_cli):
    path = create_closed_project(tmp_path / "p.ghirbal")
    path.unlink()
    run_cli("restore", path, "--backup", 1)
    assert read_labels(path) == ["hate"]


def test_restore_never_uses_the_backups_of_another_project_at_the_same_path(tmp_path, run_cli):
    path = create_closed_project(tmp_path / "work.ghirbal", ["hate"])
    new_path = create_closed_project(tmp_path / "new.ghirbal", ["normal", "normal"])
    archive_path = path.rename(tmp_path / "archive.ghirbal")
    new_path.rename(path)
    for project_path in (path, archive_path):
        run_cli("restore", project_path, "--backup", 1)
    assert (read_labels(path), read_labels(archive_path)) == (["normal", "normal"], ["hate"])


@pytest.mark.parametrize("original_name", ["main.ghirbal", "renamed.ghirbal", "old/main.ghirbal"])
def test_a_copy_does_not_take_the_backups_of_its_original(tmp_path, original_name):
    path = create_closed_project(tmp_path / "main.ghirbal")
    expected_backups = list_backups(path)
    copy_path = shutil.copy2(path, tmp_path / "copy.ghirbal")
    os.renames(path, tmp_path / original_name)
    assert list_backups(copy_path) == []
    Project(copy_path).close()
    assert list_backups(tmp_path / original_name) == expected_backups


def test_a_moved_original_is_found_beside_a_crowded_parent_directory(tmp_path):
    path = create_closed_project(tmp_path / "work" / "main.ghirbal")
    for number in range(file_identity.MAX_SEARCHED_ENTRIES):
        (tmp_path / str(number)).touch()
    copy_path = shutil.copy2(path, path.with_name("copy.ghirbal"))
    os.renames(path, path.parent / "old" / path.name)
    assert list_backups(copy_path) == []


def test_two_copies_that_swap_names_keep_their_own_backups(tmp_path):
    first_path = create_closed_project(tmp_path / "first.ghirbal")
    second_path = shutil.copy(first_path, tmp_path / "second.ghirbal")
    Project(second_path).close()
    expected_backups = list_backups(second_path), list_backups(first_path)
    spare_path = first_path.rename(tmp_path / "spare")
    second_path.rename(first_path)
    spare_path.rename(second_path)
    assert (list_backups(first_path), list_backups(second_path)) == expected_backups


def test_a_copy_does_not_take_the_backups_of_a_file_on_an_unmounted_drive(tmp_path, monkeypatch):
    drive_directory = tmp_path / "drive"
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: Path(path) == drive_directory)
        path = create_closed_project(drive_directory / "p.ghirbal")
    move_with_new_inode(path, tmp_path / "p.ghirbal")
    assert list_backups(tmp_path / "p.ghirbal") == []


@pytest.mark.parametrize("name", ["p.ghirbal", "moved.ghirbal"])
def test_a_backup_made_by_release_0_2_0_can_be_restored(tmp_path, name):
    path = shutil.copy(FORMAT_1_PATH, tmp_path / "p.ghirbal")
    directory_name = f"{file_identity.read_project_uuid(path)}-{hash_project_path(path)}"
    (directory := get_backups_directory() / directory_name).mkdir(parents=True)
    shutil.copy(FORMAT_1_PATH, directory / f"{time.time_ns()}.ghirbal")
    assert list_backups(shutil.copy(path, tmp_path / "copy.ghirbal")) == []
    path = path.rename(tmp_path / name)
    with Project(path) as project:
        import_tweets(project, 3, start=200)
    restore_backup(path, list_backups(path)[-1])
    assert read_labels(path) == ["hate", "normal", "hate", None, None, None]


def test_repeated_merges_keep_the_backup_from_before_the_first(tmp_path, run_cli):
    path = create_closed_project(tmp_path / "p.ghirbal", ["normal"], "A")
    with Project(path) as project:
        import_tweets(project, 1, ["normal"], start=1, reviewer="A")
    list_backups(path)[0].path.unlink()  # it lacks the second label
    wrong_path = create_closed_project(tmp_path / "wrong.ghirbal", ["hate"], "B")
    for _ in range(8):
        run_cli("merge", path, wrong_path)
    assert read_labels(path) == [None, "normal"]
    assert ["normal", "normal"] in [read_labels(backup.path) for backup in list_backups(path)]


def test_retention_is_bounded_and_keeps_each_recent_day_and_each_series_start():
    noon = time.mktime((2026, 3, 20, 12, 0, 0, 0, 0, -1))
    periodic_backups = [
        Backup(Path(), noon - day * 86400 - 1000 * index) for day in range(9) for index in range(8)
    ]
    checkpoints = [
        Backup(Path(), noon + 3600 * series + index, is_checkpoint=True)
        for series in (1, 2)
        for index in range(20)
    ]
    retained_backups = []
    for backup in sorted(periodic_backups + checkpoints, key=lambda backup: backup.time):
        retained_backups = sorted(
            select_retained_backups([backup, *retained_backups]), key=lambda backup: -backup.time
        )
    assert set(retained_backups) == {
        *periodic_backups[: backups.RETAINED_LATEST_COUNT],
        *periodic_backups[8 : 8 * backups.RETAINED_DAILY_COUNT : 8],
        checkpoints[0],
        checkpoints[20],
        *checkpoints[-backups.RETAINED_LATEST_COUNT :],
    }


def test_a_partial_file_from_a_killed_write_is_deleted_by_the_next(tmp_path):
    path = create_closed_project(tmp_path / "p.ghirbal")
    target_path = tmp_path / "target.ghirbal"
    with write_atomically(target_path) as partial_path:
        pass
    partial_path.write_bytes(b"partial")
    with (
        open_project_database(path, writable=False) as source,
        create_database_atomically(target_path, source),
    ):
        pass
    assert sorted(tmp_path.iterdir()) == [path, target_path]
