import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing import imported_answers, importer
from ghirbal_core.importing.importer import add_example, import_rows, undo_import
from ghirbal_models.utils.progress import JobCancelledError
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS, get_labels, import_tweets, snapshot_project

TEXT = TEXTS[0]


def test_importing_twice_adds_nothing_and_names_the_repeated_lines(project):
    import_tweets(project, 3, ["hate"])
    report = import_tweets(project, 3, ["hate"])
    assert (report.added_count, report.duplicate_count, report.labelled_count) == (0, 3, 0)
    assert [line for _, line in report.duplicate_lines] == [1, 2, 3]
    assert get_labels(project) == ["hate", None, None]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "items"),
    [
        (InputRow(TEXT, "1", 5), InputRow(TEXT, "1", 9), 1),
        (InputRow(TEXT, "1", 5), InputRow(TEXT, "2", 5), 2),
        (InputRow(TEXT, "1"), InputRow(TEXTS[1], "1"), 2),
        (InputRow(TEXT, None, 5), InputRow(TEXT, None, 5), 1),
        (InputRow(TEXT, None, 5), InputRow(TEXT, None, 6), 2),
        (InputRow(TEXT, "1", 5), InputRow(TEXT, None, 5), 1),
        (InputRow(TEXT, "1", 5), InputRow(TEXT, None, 6), 2),
        (InputRow("أهلا"), InputRow("اهلا"), 2),
    ],
)
def test_a_row_repeats_an_item_by_id_and_text_or_else_by_text_and_time(
    project, first, second, items, together
):
    for rows in [[first, second]] if together else [[first], [second]]:
        import_rows(project, "rows", rows)
    assert project.count_items() == items


def test_an_item_is_stored_unchanged(project):
    row = InputRow(
        " =سطر\r\n\0ثانٍ ", "007", -5, details=ItemMetadata(author="acct", likes=0, is_reply=False)
    )
    import_rows(project, "rows", [row])
    (item,) = project.get_items([1])
    assert (item.text, item.source_id, item.time) == (row.text, "007", -5)
    assert item.details == row.details


def test_labels_filled_in_elsewhere_attach_and_can_be_undone(project):
    import_tweets(project, 3, ["hate"])
    report = import_tweets(project, 3, ["normal", "hate"])
    assert (report.added_count, report.labelled_count, report.relabelled_count) == (0, 2, 1)
    assert get_labels(project) == ["normal", "hate", None]
    undo_import(project, report.import_id)
    assert get_labels(project) == ["hate", None, None]
    assert project.index.labelled_ids.tolist() == [1]


def test_an_item_that_one_file_labels_two_ways_is_disputed(project):
    report = import_rows(
        project, "rows", [InputRow(TEXT, label="hate"), InputRow(TEXT, label="normal")]
    )
    assert (
        report.conflict_count,
        project.count_by_status(ConsensusStatus.DISPUTED),
        get_labels(project),
    ) == (1, 1, [None])


def test_two_reviewers_files_that_disagree_are_disputed(project):
    import_tweets(project, 2, ["hate", "hate"], reviewer="A")
    import_tweets(project, 2, ["hate", "normal"], reviewer="B")
    assert get_labels(project) == ["hate", None]
    assert project.get_consensus([1])[1].reviewers == ("A", "B")


def test_a_row_without_text_is_rejected_with_its_line(project):
    report = import_rows(project, "rows", [InputRow(TEXT), InputRow(" ", file="f.csv", line=7)])
    assert [(rejection.file, rejection.line) for rejection in report.rejections] == [("f.csv", 7)]
    assert (report.added_count, report.rejected_count) == (1, 1)


@pytest.mark.parametrize("stop_at", range(1, 8))
def test_an_import_that_stops_at_any_point_changes_nothing(project, monkeypatch, stop_at):
    monkeypatch.setattr(importer, "BATCH_SIZE", 2)
    monkeypatch.setattr(imported_answers, "BATCH_SIZE", 2)
    import_tweets(project, 2, ["hate"])
    before, calls = snapshot_project(project), []

    def cancel_at_step(done, total):
        calls.append(done)
        if len(calls) == stop_at:
            raise JobCancelledError

    with pytest.raises(JobCancelledError):
        import_rows(
            project,
            "rows",
            [
                InputRow(text, str(1000 + index), label="normal")
                for index, text in enumerate(TEXTS[:6])
            ],
            None,
            cancel_at_step,
        )
    assert snapshot_project(project) == before
    assert (project.count_items(), len(project.get_imports())) == (2, 1)


def test_undoing_an_import_keeps_what_was_decided_or_reimported(project):
    first = import_tweets(project, 4)
    second = import_tweets(project, 2, start=3)
    LabelWriter(project, "A").label_items([1], "hate")
    assert undo_import(project, first.import_id) == 1
    assert project.index.ids.tolist() == [1, 4, 5]
    assert project.index.import_id[4] == second.import_id
    undo_import(project, second.import_id)
    assert get_labels(project) == ["hate"]
    with pytest.raises(GhirbalError, match="no import"):
        undo_import(project, second.import_id)


def test_ids_freed_by_an_undo_retain_no_state(project):
    undo_import(project, import_tweets(project, 2, ["hate", "hate"]).import_id)
    import_tweets(project, 2, start=10)
    assert (get_labels(project), project.index.labelled_ids.size) == ([None, None], 0)


def test_a_typed_example_becomes_one_item(project):
    import_tweets(project, 2)
    assert add_example(project, "مثال جديد") == add_example(project, "مثال جديد") == 3
    with pytest.raises(GhirbalError, match="no text"):
        add_example(project, " ")
