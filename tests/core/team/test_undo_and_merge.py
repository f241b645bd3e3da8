"""Undoing imports and merging copies lose nobody's work."""

import shutil
from pathlib import Path

import pytest

from ghirbal_core.annotation.labelling import LabelWriter, is_expert
from ghirbal_core.annotation.team_statistics import compute_team_overview
from ghirbal_core.domain.decisions import ConsensusStatus, DecisionDetails
from ghirbal_core.domain.records import ConflictRule, RecordType
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing import imported_answers, importer
from ghirbal_core.importing.importer import import_rows, undo_import
from ghirbal_core.project.project import Project
from ghirbal_core.review.label_issues import confirm_labels
from ghirbal_core.store import decisions, records
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.splitting import SplitPlan, split_project
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS, get_labels, get_targets, import_tweets


def build_row(number, label=None, **fields):
    return InputRow(TEXTS[number], str(1000 + number), label=label, **fields)


def copy_project(project, name):
    return Project(Path(shutil.copy(project.path, project.path.with_name(f"{name}.ghirbal"))))


@pytest.mark.parametrize(
    ("labels", "undone_numbers", "expected"),
    [
        (["hate", "hate"], [1], "hate"),
        (["normal", "hate", "hate"], [2], "hate"),
        (["normal", "hate", "hate"], [2, 3], "normal"),
        (["normal", "hate", "normal"], [1, 3], "hate"),
    ],
)
def test_the_latest_remaining_import_gives_the_label(project, labels, undone_numbers, expected):
    for label in labels:
        import_tweets(project, 1, [label])
    for number in undone_numbers:
        undo_import(project, number)
    assert get_labels(project) == [expected]


def test_an_imported_label_that_undo_brought_back_goes_with_its_import(project):
    import_tweets(project, 1, ["normal"], reviewer="A")
    import_tweets(project, 1, ["hate"], reviewer="A")
    LabelWriter(project, "A").mark_unsure([1])
    LabelWriter(project, "A").undo_action()
    undo_import(project, 2)
    assert get_labels(project) == ["normal"]


def test_a_merge_does_not_restore_an_undone_import_and_passes_the_undo_on(project, tmp_path):
    import_tweets(project, 3, ["normal"])
    import_rows(project, "wrong.csv", [build_row(0, "hate"), build_row(9, "hate")])
    (copy,) = split_project(project, tmp_path / "copies", SplitPlan(["A"]))
    undo_import(project, 2)
    assert merge_copies(project, [copy.path]).added_item_count == 0
    assert get_labels(project) == ["normal", None, None]
    with Project(copy.path) as reviewer_project:
        merge_copies(reviewer_project, [project.path])
        assert get_labels(reviewer_project) == ["normal", None, None]
        assert [record.name for record in reviewer_project.get_imports()] == ["tweets.csv"]


def test_work_on_an_undone_import_in_another_copy_is_kept(project):
    import_tweets(project, 2)
    with copy_project(project, "copy") as copy:
        LabelWriter(copy, "A").label_items([2], "hate")
    undo_import(project, 1)
    merge_copies(project, [copy.path])
    assert get_labels(project) == ["hate"]


def test_a_merge_keeps_every_import_that_holds_an_item(project, tmp_path):
    import_tweets(project, 1)
    with Project.create(tmp_path / "other.ghirbal") as other:
        import_tweets(other, 2)
    merge_copies(project, [other.path])
    undo_import(project, 1)
    assert project.count_items() == len(project.index.ids) == 2


def test_a_merge_keeps_confirmations_and_their_undoing(project):
    import_tweets(project, 2, ["hate", "hate"])
    with copy_project(project, "copy") as copy:
        confirm_labels(copy, "E", [1])
        confirm_labels(copy, "E", [2])
        merge_copies(project, [copy.path])
        assert project.read(decisions.read_confirmations) == {(1, "hate"), (2, "hate")}
        LabelWriter(copy, "E").undo_action()
    merge_copies(project, [copy.path])
    assert project.read(decisions.read_confirmations) == {(1, "hate")}


def test_new_items_reuse_neither_ids_nor_assignments(project, tmp_path):
    import_tweets(project, 2)
    split_project(project, tmp_path / "copies", SplitPlan(["A"]))
    undo_import(project, 1)
    report = import_tweets(project, 2, ["hate", "hate"], start=5, reviewer="A")
    (progress,) = compute_team_overview(project).reviewers
    assert (progress.answered_count, progress.assigned_count) == (2, 0)
    assert (project.index.ids.tolist(), report.import_id) == ([3, 4], 2)


def test_no_reader_sees_part_of_an_import(project, monkeypatch):
    import_tweets(project, 4, ["normal"] * 4)
    monkeypatch.setattr(importer, "BATCH_SIZE", 2)
    monkeypatch.setattr(imported_answers, "BATCH_SIZE", 2)
    states = []

    def record_state(*_):
        with Project(project.path, writable=False) as reader:
            counts = reader.count_items(), reader.count_by_status(ConsensusStatus.LABELLED)
            history_length = len(reader.get_decisions(1))
            states.append((get_labels(reader), counts, history_length, len(reader.get_imports())))

    rows = [build_row(number, "hate") for number in range(8)]
    import_rows(project, "second.csv", rows, progress=record_state)
    assert len(states) >= 8
    assert all(state == (["normal"] * 4, (4, 4), 1, 1) for state in states)
    assert get_labels(project) == ["hate"] * 8


def test_each_file_is_an_import_of_its_own(project):
    rows = [
        build_row(0, "hate", file="a"),
        build_row(0, "normal", file="b"),
        build_row(1, file="b"),
    ]
    report = import_rows(project, "a, b", rows)
    assert (report.added_count, report.duplicate_count, report.conflict_count) == (2, 1, 1)
    counts = [
        (record.name, record.added_count, record.duplicate_count)
        for record in project.get_imports()
    ]
    assert counts == [("a", 1, 0), ("b", 1, 1)]
    undo_import(project, 2)
    assert get_labels(project) == ["hate"]


def test_only_the_edited_labels_of_an_export_are_credited_to_its_importer(project):
    import_tweets(project, 3, ["normal", "hate"], reviewer="A")
    exported = {"label_source": "reviewer", "reviewers": ("A",)}
    rows = [
        build_row(0, "normal", **exported),
        build_row(1, "normal", **exported),
        build_row(2, "hate"),
    ]
    report = import_rows(project, "sheet.csv", rows, "B")
    assert (report.labelled_count, report.unattributed_count, len(report.notices)) == (2, 1, 1)
    (pair,) = compute_team_overview(project).pairs
    assert (pair.item_count, pair.agreed_count) == (1, 0)


def test_a_name_in_two_letter_cases_is_one_reviewer(project):
    import_tweets(project, 2)
    with copy_project(project, "copy") as copy:
        LabelWriter(copy, "RANA").label_items([2], "hate")
    import_tweets(project, 2, ["normal", "hate"], reviewer="Rana")
    import_tweets(project, 1, ["hate"], reviewer="rana")
    merge_copies(project, [copy.path])
    overview = compute_team_overview(project)
    assert get_labels(project) == ["hate", "hate"]
    assert ([reviewer.name for reviewer in overview.reviewers], overview.pairs) == (["RANA"], [])


def test_notes_targets_and_corrections_are_imported(project):
    fields = {"note": "ticket 4472", "corrected_text": "نص مصحح"}
    rows = [
        build_row(0, "hate", answers={"targets": ("Sect", "press")}, **fields),
        build_row(1, **fields),
    ]
    import_rows(project, "a.csv", rows, "A")
    import_tweets(project, 1, ["hate"], reviewer="A")
    first, second = (project.get_consensus([item_id])[item_id] for item_id in (1, 2))
    assert first.details == second.details == DecisionDetails(**fields)
    assert (get_targets(project, 1), second.status) == (
        ("sect", "press"),
        ConsensusStatus.UNDECIDED,
    )
    LabelWriter(project, "B").label_items([2], "normal", DecisionDetails("closed"))
    assert project.get_consensus([2])[2].details == DecisionDetails("closed")
    import_tweets(project, 1, ["normal"], reviewer="A")
    assert get_targets(project, 1) == ()


def test_the_index_knows_each_items_platform(project):
    import_tweets(project, 1)
    assert project.index.platform_names == [""]
    import_rows(project, "a", [build_row(1, details=ItemMetadata(platform="telegram"))])
    project.save_index()
    with Project(project.path, writable=False) as reader:
        index = reader.index
        assert [index.platform_names[code] for code in index.platform[index.ids]] == [
            "",
            "telegram",
        ]


@pytest.mark.parametrize(
    ("rule", "expected"), [(ConflictRule.LATEST, ["c"]), (ConflictRule.UNION, ["b", "c"])]
)
def test_concurrent_records_resolve_alike_in_every_copy(project, monkeypatch, rule, expected):
    record_type = RecordType("example", rule)

    def write_value(target, value, time):
        with monkeypatch.context() as patch, target.transaction() as transaction:
            patch.setattr(records.time, "time", lambda: time)
            records.write_record(transaction, record_type, "subject", value, "A")

    write_value(project, "a", 9)
    with copy_project(project, "first") as first, copy_project(project, "second") as second:
        write_value(project, "b", 1)
        write_value(first, "c", 2)
        write_value(second, None, 3)
        for target in (project, first, second):
            merge_copies(target, [project.path, first.path, second.path])
            assert [
                record.value for record in target.read(records.read_records, record_type)
            ] == expected


@pytest.mark.parametrize(
    ("author", "expected"), [(None, [False, True, True]), ("Lead", [False, True, False])]
)
def test_a_reviewer_who_is_given_work_is_no_expert(project, tmp_path, author, expected):
    import_tweets(project, 2)
    (copy,) = split_project(project, tmp_path / "copies", SplitPlan(["A"], author=author))
    assert [is_expert(project, name) for name in ("a", "Lead", "Other")] == expected
    with Project(copy.path) as reviewer_project:
        assert not is_expert(reviewer_project, "A")
        assert reviewer_project.family_id == project.family_id
        assert reviewer_project.uuid != project.uuid


def test_a_failed_split_stores_no_experts(project, tmp_path):
    import_tweets(project, 2)
    with pytest.raises(GhirbalError, match="overlap"):
        split_project(project, tmp_path, SplitPlan(["A"], overlap=5, experts=["Z"]))
    assert project.config.experts == ()
