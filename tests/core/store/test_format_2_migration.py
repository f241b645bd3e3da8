"""What format 1 kept in settings, or left half-written, after migration."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.annotation.team_statistics import compute_team_overview
from ghirbal_core.project.project import Project
from ghirbal_core.review.label_issues import get_quarantined_ids
from ghirbal_core.store import decisions, training_state
from ghirbal_core.team.merging import merge_copies
from support.tweets import get_labels, snapshot_project

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "projects"


@pytest.fixture
def old_path(tmp_path):
    return Path(shutil.copy(FIXTURE_DIRECTORY / "format-1-full.ghirbal", tmp_path))


def execute_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_settings_that_named_items_become_rows(old_path):
    rows = execute_sql(old_path, "SELECT name, CAST(value AS TEXT) FROM settings")
    settings = {name: json.loads(value) for name, value in rows}
    with Project(old_path) as project:
        ids = set(project.index.ids.tolist())
        reviewers = compute_team_overview(project).reviewers
        assert {row.name: row.assigned_count for row in reviewers if row.assigned_count} == {
            name: len(item_ids) for name, item_ids in settings["assignments"].items()
        }
        assert project.read(training_state.read_query_ids) == [
            item_id for item_id in settings["asked"] if item_id in ids
        ]
        confirmed_ids = {item_id for item_id, _ in project.read(decisions.read_confirmations)}
        assert len(confirmed_ids) == 3
        assert confirmed_ids.isdisjoint(get_quarantined_ids(project))
        config = project.config
        assert (config.experts, config.recall_goal, config.time_zone) == (("Expert",), 0.85, "UTC")


def test_separately_migrated_copies_are_one_family_and_add_nothing_to_each_other(
    old_path, tmp_path
):
    same_path = Path(shutil.copy(old_path, tmp_path / "same.ghirbal"))
    blind_path = Path(shutil.copy(FIXTURE_DIRECTORY / "format-1-blind-copy.ghirbal", tmp_path))
    with Project(old_path) as project, Project(blind_path) as blind_copy:
        assert project.family_id == blind_copy.family_id
        counts_query = "SELECT (SELECT count(*) FROM decisions), (SELECT count(*) FROM records)"
        before = snapshot_project(project), execute_sql(old_path, counts_query)
        merge_copies(project, [same_path])
        assert (snapshot_project(project), execute_sql(old_path, counts_query)) == before


def test_a_killed_import_is_invisible_to_a_reader(tmp_path):
    path = Path(shutil.copy(FIXTURE_DIRECTORY / "format-1.ghirbal", tmp_path))
    execute_sql(path, "UPDATE imports SET finished = 0 WHERE id = 3")
    with Project(path, writable=False) as project:
        assert get_labels(project) == ["hate", "normal", "hate", None, "hate", None]


def test_the_undo_stack_still_works(old_path):
    with Project(old_path) as project:
        writer = LabelWriter(project, "a")
        (item_id,) = writer.redo_action()
        assert project.get_consensus([item_id])[item_id].label == "hate"
        assert writer.undo_action() == [item_id]
        assert project.get_consensus([item_id])[item_id].label is None
