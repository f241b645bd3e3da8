import random
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.decisions import DecisionDetails
from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.erasure import apply_erasure
from ghirbal_core.importing.erasure_plan import plan_erasure
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.retraining.orchestration import retrain_model
from ghirbal_core.retraining.version_history import list_versions
from ghirbal_core.services.project_loading import preload_model
from ghirbal_core.store import backups, versions
from ghirbal_core.store.database import Database
from ghirbal_core.store.file_identity import read_project_uuid
from ghirbal_core.store.project_file import restore_backup
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.utils.directories import get_backups_directory, hash_project_path
from support.erasure import erase_items
from support.synthetic_corpora import WEATHER_TASK, generate_weather_pairs, import_pairs
from support.tweets import TEXTS, get_labels, import_tweets

SECRET = "زنبقتان"
FORMAT_1_PATH = Path(__file__).parents[2] / "fixtures" / "projects" / "format-1.ghirbal"


def find_files_containing(text, *directories):
    files = (path for directory in directories for path in directory.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


def test_an_erased_item_is_nowhere_on_the_disk(project, tmp_path, isolated_home):
    text = f"في الحديقة {SECRET} اليوم"
    import_tweets(project, 3, ["hate"])
    quoting_row = InputRow("رد على الكلام", "8", details=ItemMetadata(context=text))
    import_rows(project, "rows", [InputRow(text, "7", 60), quoting_row])
    LabelWriter(project, "A").label_items([4], "normal", DecisionDetails(SECRET, f"{SECRET} فقط"))
    finish_scoring(project)
    project.create_backup()
    damaged_backup = backups.list_backups(project.path)[0].path.with_name("1.ghirbal")
    damaged_backup.write_bytes(project.path.read_bytes()[50:])
    assert len(find_files_containing(SECRET, tmp_path, isolated_home)) >= 3

    assert erase_items(project, [4]) == 1
    assert find_files_containing(SECRET, tmp_path, isolated_home) == []
    assert not project.cache_directory.exists()
    assert project.index.ids.tolist() == [1, 2, 3, 5]


def test_erasing_leaves_the_other_items_in_the_backups(tmp_path):
    with Project.create(tmp_path / "p.ghirbal") as project:
        import_tweets(project, 3, ["hate", "normal", "hate"])
        project.create_backup()
        erase_items(project, [2])
    restore_backup(project.path, backups.list_backups(project.path)[-1])
    with Project(project.path) as restored_project:
        assert get_labels(restored_project) == ["hate", "hate"]


def test_neither_an_import_nor_a_merge_brings_an_erased_item_back(project, tmp_path):
    import_tweets(project, 2)
    copy = shutil.copy(project.path, tmp_path / "copy.ghirbal")
    text = project.get_items([2])[0].text
    erase_items(project, [2])
    assert import_tweets(project, 2).rejected_count == 1
    assert import_rows(project, "rows", [InputRow(text)]).rejected_count == 1
    merge_copies(project, [copy])
    assert project.count_items() == 1


def import_dated_posts(project, post_count):
    """Import posts with random days and lengths, so that deletions rebalance many pages."""
    rng = random.Random(3)
    days = [rng.randrange(100) for _ in range(post_count)]
    rows = (
        InputRow(f"mk{index:06}x " + "كلام " * rng.randrange(3, 40), str(index), day * 86400)
        for index, day in enumerate(days)
    )
    import_rows(project, "rows", rows)
    return days


def test_repeated_retention_leaves_no_text_in_unused_parts_of_pages(project, isolated_home):
    days = import_dated_posts(project, 4000)
    project.create_backup()
    for first_retained_day in range(15, 100, 15):
        plan = plan_erasure(project, ErasureRequest(before=first_retained_day * 86400))
        apply_erasure(project, plan)
        expected_indices = {index for index, day in enumerate(days) if day >= first_retained_day}
        for path in (project.path, *isolated_home.rglob("*.ghirbal")):
            assert set(map(int, re.findall(rb"mk(\d{6})x", path.read_bytes()))) == expected_indices


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_text_in_a_free_page_is_removed_even_after_an_interruption(
    tmp_path, monkeypatch, is_interrupted
):
    with Project.create(path := tmp_path / "p.ghirbal") as project:
        import_rows(project, "rows", [InputRow(SECRET, "1")])
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete=OFF")
        connection.execute("CREATE TABLE stale AS SELECT ? AS text", (SECRET * 20_000,))
        connection.execute("DROP TABLE stale")
    with Project(path) as project, monkeypatch.context() as patch:
        if is_interrupted:
            patch.setattr(Project, "compact_if_needed", lambda _: None)
        erase_items(project, [1])
    assert (SECRET.encode() in path.read_bytes()) == is_interrupted
    Project(path).close()
    assert SECRET.encode() not in path.read_bytes()


def test_a_backup_of_release_0_2_0_is_erased_and_stays_restorable(tmp_path, isolated_home):
    path = shutil.copy(FORMAT_1_PATH, tmp_path / "p.ghirbal")
    for earlier_path in (path, tmp_path / "earlier name.ghirbal"):
        name = f"{read_project_uuid(path)}-{hash_project_path(earlier_path)}"
        (directory := get_backups_directory() / name).mkdir(parents=True)
        shutil.copy(FORMAT_1_PATH, directory / "1.ghirbal")
    with Project(path) as project:
        text = project.get_items([1])[0].text
        erase_items(project, [1])
    assert find_files_containing(text, tmp_path, isolated_home) == []
    restore_backup(path, backups.list_backups(path)[-1])
    with Project(path) as project:
        assert get_labels(project) == ["normal", "hate", None, None, None]


def test_a_retweet_imported_after_the_preview_is_erased_too(project):
    import_tweets(project, 2)
    plan = plan_erasure(project, ErasureRequest(item_ids=[1]))
    import_rows(project, "rows", [InputRow(f"RT @a: {TEXTS[0]}", "5")])
    assert apply_erasure(project, plan) == 2
    assert project.index.ids.tolist() == [2]


def read_all_weights(path):
    with closing(Database(path, writable=False)) as database, database.open_connection() as reader:
        numbers = [record.number for record in versions.read_versions(reader)]
        return [versions.read_weights(reader, number) for number in numbers]


def test_weights_learnt_from_an_erased_post_are_deleted_and_relearnt(tmp_path, monkeypatch):
    with Project.create(path := tmp_path / "p.ghirbal", WEATHER_TASK) as project:
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: 1e9)
            import_pairs(project, generate_weather_pairs(20))
            retrain_model(project)
        new_pairs = [(f"{word} storm", WEATHER_TASK.labels[1]) for word in ("lilac", "amber")]
        erased_id, _ = import_pairs(project, new_pairs)
        assert retrain_model(project).label_count == 22
        project.create_backup()
        clean_weights, learnt_weights = read_all_weights(path)
        erase_items(project, [erased_id])
        active_version, erased_version, *_ = list_versions(project)
    assert (active_version.is_active, active_version.label_count) == (True, 21)
    assert not erased_version.can_activate
    assert read_all_weights(path)[:2] == [clean_weights, None]
    backup = backups.list_backups(path)[-1]
    assert learnt_weights
    assert read_all_weights(backup.path) == [clean_weights, None]
    restore_backup(path, backup)
    with preload_model(Project(path)) as project:
        assert project.get_model().version == 3


def test_erasing_an_unlabelled_post_keeps_the_versions(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(20))
    retrain_model(custom_task_project)
    ids = import_pairs(custom_task_project, [("lilac lilac storm", None)], labelled=False)
    erase_items(custom_task_project, ids)
    assert custom_task_project.get_model().version == 1
