import csv
import shutil

import numpy as np
import pytest

from ghirbal_core.annotation.escalation import (
    EscalationStatus,
    read_escalations,
    set_escalation,
    withdraw_escalation,
)
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.team.merging import merge_copies
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS, import_tweets


def get_states(project):
    return {
        item_id: (escalation.status, escalation.reference)
        for item_id, escalation in read_escalations(project).items()
    }


@pytest.mark.parametrize("unconfirmed_id", [2, 3])
def test_only_a_post_with_a_flagged_label_is_escalated(project, unconfirmed_id):
    import_tweets(project, 3, ["hate", "normal"])
    with pytest.raises(GhirbalError, match="without one: 1"):
        set_escalation(project, "A", np.array([1, unconfirmed_id]), EscalationStatus.REPORTED)
    assert get_states(project) == {}


def test_a_change_of_status_retains_each_reference(project):
    import_tweets(project, 2, ["hate", "hate"])
    set_escalation(project, "A", np.array([1]), EscalationStatus.REPORTED, " T-1 ")
    set_escalation(project, "A", np.array([2]), EscalationStatus.PENDING, "T-2")
    LabelWriter(project, "A").label_items([2], "normal")
    set_escalation(project, "B", np.array([1, 2]), EscalationStatus.RESOLVED)
    assert get_states(project) == {1: ("resolved", "T-1"), 2: ("resolved", "T-2")}
    withdraw_escalation(project, "A", np.array([2]))
    assert list(get_states(project)) == [1]


def test_an_escalation_made_in_a_copy_arrives_with_a_merge(project, tmp_path):
    import_tweets(project, 2, ["hate", "hate"])
    set_escalation(project, "A", np.array([1]), EscalationStatus.PENDING)
    copy_path = shutil.copy(project.path, tmp_path / "copy.ghirbal")
    with Project(copy_path) as copy:
        set_escalation(copy, "B", np.array([1]), EscalationStatus.REPORTED, "T-9")
    merge_copies(project, [copy_path])
    assert get_states(project) == {1: ("reported", "T-9")}


def test_the_commands_escalate_and_export_with_context_and_link(run_cli, tmp_path):
    path, output_path = tmp_path / "work.ghirbal", tmp_path / "escalated.csv"
    metadata = ItemMetadata(context=TEXTS[9], link="https://example.org/p/7", author="someone")
    with Project.create(path) as project:
        rows = [InputRow(TEXTS[0], "7", label="hate", details=metadata), InputRow(TEXTS[1], "8")]
        import_rows(project, "posts.csv", rows)
    assert "id 9" in run_cli("escalate", path, "--id", "7,9", expect_error=True)
    run_cli("escalate", path, "--id", "7", "--reference", "T-1")
    result = run_cli("escalations", path, "-o", output_path)
    assert (result["rows"], result["reported"], result["posts"][0]["id"]) == (1, 1, "7")
    with output_path.open(encoding="utf-8-sig", newline="") as stream:
        (row,) = csv.DictReader(stream)
    columns = ("escalation", "reference", "context", "link")
    assert [row[name] for name in columns] == ["reported", "T-1", TEXTS[9], metadata.link]
    assert "author" not in row
