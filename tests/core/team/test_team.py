import shutil
import time
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.annotation.team_statistics import compute_team_overview
from ghirbal_core.importing.erasure import ErasurePolicy
from ghirbal_core.project.project import Project
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.partitioning import partition_rows
from ghirbal_core.team.splitting import SplitPlan, split_project
from ghirbal_models.task import ABUSE, HATE
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError
from support.erasure import erase_items
from support.tweets import get_labels, import_tweets, snapshot_project


@given(st.lists(st.integers(0, 15), min_size=1), st.integers(1, 4), st.floats(0, 1))
def test_each_item_goes_to_one_reviewer_or_to_all_with_its_group(groups, reviewers, overlap):
    groups = np.array(groups)
    assignments = partition_rows(groups, reviewers, overlap, seed=0)
    assignment_counts = np.bincount(np.concatenate(assignments), minlength=len(groups))
    assert set(assignment_counts) <= {1, reviewers}
    for assignment in assignments:
        whole_groups = np.isin(groups, groups[assignment])
        assert set(np.flatnonzero(whole_groups)) <= set(assignment)


def test_three_reviewers_are_split_merged_and_adjudicated(project, tmp_path):
    import_tweets(project, 41, ["hate"])
    project.update_config(experts=("E",))
    copies = split_project(
        project, tmp_path / "out", SplitPlan(["A", "B", "ج/د"], overlap=0.25, blind=True)
    )
    assert [copy.item_count for copy in copies] == [20, 20, 20]
    for copy, label in zip(copies, ["normal", "normal", "hate"], strict=True):
        with Project(copy.path) as reviewer_project:
            assert get_labels(reviewer_project) == [None] * 20
            assert reviewer_project.config.assigned_to == copy.reviewer
            LabelWriter(reviewer_project, copy.reviewer).label_items(
                reviewer_project.index.ids, label
            )
    report = merge_copies(project, [copy.path for copy in copies])
    assert (report.added_item_count, report.added_decision_count, report.conflict_count) == (
        0,
        60,
        10,
    )
    team = compute_team_overview(project)
    assert [
        (reviewer.answered_count, reviewer.assigned_answered_count)
        for reviewer in team.reviewers
        if reviewer.assigned_count
    ] == [(20, 20)] * 3
    assert [(pair.item_count, pair.agreed_count) for pair in team.pairs] == [
        (10, 10),
        (10, 0),
        (10, 0),
    ]
    disputed_ids = np.setdiff1d(project.index.ids, project.index.labelled_ids)
    LabelWriter(project, "E").label_items(disputed_ids, "normal")
    assert merge_copies(project, [copy.path for copy in copies]).conflict_count == 0
    assert (len(project.index.labelled_ids), compute_team_overview(project).alpha) == (
        41,
        team.alpha,
    )


def test_a_copy_that_is_not_blind_carries_the_labels_so_far(project, tmp_path):
    import_tweets(project, 5, ["hate"])
    first, _ = split_project(project, tmp_path, SplitPlan(["A", "B"], overlap=0))
    with Project(first.path) as reviewer_project:
        assert get_labels(reviewer_project) == ["hate", None, None]


def test_splitting_never_overwrites_a_reviewers_copy(project, tmp_path):
    import_tweets(project, 4)
    (copy,) = split_project(project, tmp_path / "out", SplitPlan(["B"]))
    before = copy.path.read_bytes()
    with pytest.raises(GhirbalError, match="exists already"):
        split_project(project, tmp_path / "out", SplitPlan(["A", "B"]))
    assert list(copy.path.parent.glob("*.ghirbal")) == [copy.path]
    assert copy.path.read_bytes() == before


@pytest.mark.parametrize("task", [ABUSE, replace(HATE, form=TextForm.ESSAY)])
def test_one_wrong_file_stops_the_whole_merge(project, tmp_path, task):
    with Project.create(tmp_path / "good.ghirbal") as valid_project:
        import_tweets(valid_project, 2)
    Project.create(tmp_path / "other.ghirbal", task).close()
    with pytest.raises(GhirbalError, match="not a copy"):
        merge_copies(project, [valid_project.path, tmp_path / "other.ghirbal"])
    assert project.count_items() == 0


action_strategy = st.tuples(
    st.sampled_from(["hate", "normal", "skip", "cannot_tell", "undo", "import", "erase"]),
    st.sampled_from("ABE"),
    st.integers(0, 5),
    st.integers(0, 2**31),
)


def run_actions(project, script, monkeypatch):
    for action, reviewer, item_index, clock in script:
        ids = project.index.ids
        selected_ids = [ids[item_index % len(ids)]] if len(ids) else []
        labelling = LabelWriter(project, reviewer)
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda clock=clock: clock)
            if action == "import":
                import_tweets(project, 2, ["normal"], start=item_index)
            elif action == "erase":
                erase_items(project, selected_ids)
            elif action == "undo":
                labelling.undo_action()
            elif action in ("hate", "normal"):
                labelling.label_items(selected_ids, action)
            else:
                (labelling.skip_items if action == "skip" else labelling.mark_unsure)(selected_ids)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(action_strategy, min_size=2, max_size=8), min_size=3, max_size=3))
def test_merging_in_any_order_or_twice_gives_one_project_whatever_the_clocks(
    tmp_path_factory, monkeypatch, scripts
):
    directory = tmp_path_factory.mktemp("merge")
    with Project.create(directory / "start.ghirbal") as base_project:
        import_tweets(base_project, 3, ["hate"])
        base_project.update_config(experts=("E",))
    copies = [shutil.copy(base_project.path, directory / f"{index}.ghirbal") for index in range(3)]
    for path, script in zip(copies, scripts, strict=True):
        with Project(path) as copy:
            run_actions(copy, script, monkeypatch)
    results = []
    for index, (first, *others) in enumerate(permutations(copies)):
        with Project(shutil.copy(first, directory / f"merged{index}.ghirbal")) as merged_project:
            merge_copies(merged_project, others, erasures=ErasurePolicy.ACCEPT)
            results.append(snapshot_project(merged_project))
            repeat_report = merge_copies(merged_project, copies)
            assert (
                repeat_report.added_item_count,
                repeat_report.added_decision_count,
                repeat_report.erased_count,
            ) == (0, 0, 0)
    assert all(result == results[0] for result in results)
