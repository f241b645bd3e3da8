"""Random histories over several copies, each on its own machine, against a reference model."""

import os
import random
import shutil
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count, permutations
from pathlib import Path

import numpy as np
import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.annotation.training_status import TrainingStatus, read_label_training_state
from ghirbal_core.domain.decisions import DISPUTED_STATUSES, DecisionDetails
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.erasure import ErasurePolicy
from ghirbal_core.importing.importer import import_rows, undo_import
from ghirbal_core.project.project import Project
from ghirbal_core.project.recovery import list_backups, restore_backup
from ghirbal_core.review.label_issues import confirm_labels
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.splitting import SplitPlan, split_project
from support.erasure import erase_items
from support.reference_model import EXPERT, ReferenceProject
from support.tweets import TEXTS, snapshot_project

POST_COUNT = 8
MAX_COPY_COUNT = 3
STEP_COUNT = 60
LABELS = ["hate", "normal"]
REVIEWERS = ["A", "B", EXPERT]
STEP_WEIGHTS = {
    "import_posts": 5,
    "undo_import": 3,
    "label_post": 8,
    "confirm_label": 2,
    "undo_action": 3,
    "redo_action": 2,
    "split_copy": 3,
    "merge_copy": 5,
    "erase_post": 1,
    "create_backup": 1,
    "restore_backup": 2,
}


def get_marker(post):
    """Return a word that occurs only in the text of `post` and in notes on it."""
    return f"marker{post}x"


def read_state(project):
    """Return what `ReferenceProject.get_state` returns, checking the index against the file."""
    index, state = project.index, {}
    assert project.count_items() == len(index.ids)
    consensus_by_id = project.get_consensus(index.ids)
    training_state = read_label_training_state(project, index)
    confirmed_mask = training_state.get_status_mask(TrainingStatus.CONFIRMED, index.label)
    for item in project.get_items(index.ids):
        consensus = consensus_by_id[item.id]
        assert (index.status[item.id], index.import_id[item.id]) == (
            consensus.status,
            item.import_id,
        )
        label = "disputed" if consensus.status in DISPUTED_STATUSES else consensus.label
        state[int(item.source_id)] = (label, bool(confirmed_mask[item.id]))
    return state


@dataclass
class Machine:
    home: Path
    project: Project
    expected: ReferenceProject
    stacks: dict = field(default_factory=lambda: defaultdict(tuple))  # by (reviewer, is undone)
    backups: dict = field(default_factory=dict)  # (expected, stacks) by path

    def get_item_id(self, post):
        items = self.project.get_items(self.project.index.ids)
        return next(item.id for item in items if item.source_id == str(post))

    def push_vote(self, vote):
        self.stacks[vote.reviewer, False] += (vote,)
        self.stacks[vote.reviewer, True] = ()

    def pop_vote(self, reviewer, is_undone):
        stack = self.stacks[reviewer, is_undone]
        stack = tuple(vote for vote in stack if vote.post not in self.expected.erased_posts)
        self.stacks[reviewer, is_undone] = stack[:-1]
        return stack[-1] if stack else None


class RandomHistory:
    """Each step does one thing to a project, and the same to its reference model."""

    def __init__(self, seed, directory, monkeypatch):
        self.rng, self.directory, self.monkeypatch = random.Random(seed), directory, monkeypatch
        self.names = map(str, count())
        self.machines = []
        self.add_machine(None, ReferenceProject())

    def use_new_home(self):
        home = self.directory / next(self.names)
        home.mkdir()
        self.monkeypatch.setenv("GHIRBAL_HOME", str(home))
        return home

    def add_machine(self, source_path, expected):
        home = self.use_new_home()
        path = home / "work.ghirbal"
        project = (
            Project(Path(shutil.move(source_path, path))) if source_path else Project.create(path)
        )
        project.update_config(experts=(EXPERT,))
        self.machines.append(Machine(home, project, expected))

    def use_machine(self, machine):
        self.monkeypatch.setenv("GHIRBAL_HOME", str(machine.home))
        return machine

    def run_step(self):
        machine = self.use_machine(self.rng.choice(self.machines))
        (step,) = self.rng.choices(list(STEP_WEIGHTS), list(STEP_WEIGHTS.values()))
        print(step, machine.home.name)
        getattr(self, step)(machine)
        assert read_state(machine.project) == machine.expected.get_state()

    def choose_posts(self, posts):
        return self.rng.sample(sorted(posts), min(1, len(posts)))

    def import_posts(self, machine):
        posts = self.rng.sample(range(POST_COUNT), 3)
        labels = {post: self.rng.choice([*LABELS, None, None]) for post in posts}
        name, reviewer = next(self.names), self.rng.choice([None, None, "A"])
        rows = [
            InputRow(f"{TEXTS[post]} {get_marker(post)}", str(post), label=labels[post])
            for post in posts
        ]
        import_rows(machine.project, name, rows, reviewer)
        machine.expected.add_import(name, labels, reviewer)

    def undo_import(self, machine):
        if import_records := machine.project.get_imports():
            import_record = self.rng.choice(import_records)
            undo_import(machine.project, import_record.id)
            machine.expected.undone.add(import_record.name)

    def label_post(self, machine):
        for post in self.choose_posts(machine.expected.get_posts()):
            reviewer, label = self.rng.choice(REVIEWERS), self.rng.choice([*LABELS, *LABELS, None])
            writer = LabelWriter(machine.project, self.rng.choice([reviewer, reviewer.lower()]))
            ids, details = [machine.get_item_id(post)], DecisionDetails(get_marker(post))
            writer.label_items(ids, label, details) if label else writer.mark_unsure(ids, details)
            machine.push_vote(machine.expected.add_vote(post, reviewer, label))

    def confirm_label(self, machine):
        expected = machine.expected
        posts = [post for post in expected.get_posts() if expected.get_label(post) in LABELS]
        for post in self.choose_posts(posts):
            confirm_labels(machine.project, EXPERT, [machine.get_item_id(post)])
            label = expected.get_label(post)
            machine.push_vote(expected.add_vote(post, EXPERT, label, is_confirmation=True))

    def undo_action(self, machine):
        reviewer = self.rng.choice(REVIEWERS)
        LabelWriter(machine.project, reviewer).undo_action()
        if vote := machine.pop_vote(reviewer, False):
            machine.expected.undone.add(vote)
            machine.stacks[reviewer, True] += (vote,)

    def redo_action(self, machine):
        reviewer = self.rng.choice(REVIEWERS)
        LabelWriter(machine.project, reviewer).redo_action()
        if vote := machine.pop_vote(reviewer, True):
            vote = replace(vote, seen_votes=frozenset(machine.expected.votes))
            machine.expected.votes.add(vote)
            machine.stacks[reviewer, False] += (vote,)

    def split_copy(self, machine):
        expected, is_blind = machine.expected, self.rng.random() < 0.4
        posts = {post for post in expected.get_imported_posts() if not expected.get_label(post)}
        if not posts or len(self.machines) == MAX_COPY_COUNT:
            return
        ids = np.array(sorted(map(machine.get_item_id, posts)))
        plan = SplitPlan(["B"], blind=is_blind)
        (copy,) = split_project(machine.project, self.directory / next(self.names), plan, ids)
        if not is_blind:
            posts |= {post for post in expected.get_posts() if expected.get_label(post) in LABELS}
        self.add_machine(copy.path, expected.select_posts(posts, is_blind=is_blind))

    def merge_copy(self, machine):
        other = self.rng.choice(self.machines)
        merge_copies(machine.project, [other.project.path], erasures=ErasurePolicy.ACCEPT)
        machine.expected = machine.expected.merge_project(other.expected)
        self.assert_no_erased_bytes(machine)

    def erase_post(self, machine):
        for post in self.choose_posts(machine.expected.get_posts()):
            erase_items(machine.project, [machine.get_item_id(post)])
            machine.expected.erased_posts.add(post)
            self.assert_no_erased_bytes(machine)

    def create_backup(self, machine):
        machine.project.create_backup()
        path = list_backups(machine.project.path)[0].path
        machine.backups[path] = (
            machine.expected.merge_project(ReferenceProject()),
            machine.stacks.copy(),
        )

    def restore_backup(self, machine):
        path = machine.project.path
        machine.project.close()
        if backups := [backup for backup in list_backups(path) if backup.path in machine.backups]:
            restore_backup(path, backup := self.rng.choice(backups))
            expected, stacks = machine.backups[backup.path]
            erasures = ReferenceProject(erased_posts=machine.expected.erased_posts)
            machine.expected, machine.stacks = expected.merge_project(erasures), stacks.copy()
        machine.project = Project(path)

    def assert_no_erased_bytes(self, machine):
        markers = [get_marker(post).encode() for post in machine.expected.erased_posts]
        for path in filter(Path.is_file, machine.home.rglob("*")):
            content = path.read_bytes()
            assert not [marker for marker in markers if marker in content], path

    def close_projects(self):
        for machine in self.machines:
            self.use_machine(machine).project.close()

    def assert_merges_agree(self):
        expected, snapshots = ReferenceProject(), []
        for machine in self.machines:
            self.assert_no_erased_bytes(machine)
            expected = expected.merge_project(machine.expected)
        for first_path, *other_paths in permutations(
            machine.project.path for machine in self.machines
        ):
            with Project(Path(shutil.copy(first_path, self.use_new_home()))) as project:
                for path in other_paths:
                    merge_copies(project, [path], erasures=ErasurePolicy.ACCEPT)
                assert read_state(project) == expected.get_state()
                snapshots.append(snapshot_project(project))
        assert all(snapshot == snapshots[0] for snapshot in snapshots)


@pytest.mark.parametrize("seed", range(int(os.environ.get("GHIRBAL_TEST_SEED_COUNT", "6"))))
def test_any_history_gives_the_labels_of_the_reference_model(seed, tmp_path, monkeypatch):
    history = RandomHistory(seed, tmp_path, monkeypatch)
    try:
        for _ in range(STEP_COUNT):
            history.run_step()
    finally:
        history.close_projects()
    history.assert_merges_agree()
