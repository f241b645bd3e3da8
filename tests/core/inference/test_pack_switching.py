import pytest

from ghirbal_core.project.project import Project
from ghirbal_models.pack import SELF_TEST_FILE
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_resources import STARTER_PACK
from support.tweets import snapshot_project


@pytest.fixture
def labelled_project_path(run_cli, training_file, tmp_path):
    path = tmp_path / "work.ghirbal"
    run_cli("import", path, training_file, "--reviewer", "first")
    return path


def read_snapshot(path):
    with Project(path, writable=False) as project:
        return snapshot_project(project)


def test_a_change_of_pack_keeps_every_decision_and_can_be_reversed(
    run_cli, labelled_project_path, write_modified_starter, held_out_file
):
    run_cli("retrain", labelled_project_path)
    snapshot, metrics = (
        read_snapshot(labelled_project_path),
        run_cli("evaluate", held_out_file, "--project", labelled_project_path),
    )
    switch_result = run_cli("pack", "use", labelled_project_path, write_modified_starter())
    assert (switch_result["pack"], switch_result["version"]) == ("Other", 0)
    assert read_snapshot(labelled_project_path) == snapshot

    revert_result = run_cli("pack", "use", labelled_project_path, switch_result["previous"])
    assert (revert_result["version"], revert_result["previous"]) == (1, switch_result["id"])
    assert read_snapshot(labelled_project_path) == snapshot
    assert run_cli("evaluate", held_out_file, "--project", labelled_project_path) == metrics


def test_a_pack_once_used_stays_on_the_machine(
    run_cli, labelled_project_path, write_modified_starter
):
    source = write_modified_starter()
    other_pack_id = run_cli("pack", "use", labelled_project_path, source)["id"]
    source.rename(source.with_name("gone"))
    assert run_cli("pack", "use", labelled_project_path)["id"] == run_cli("pack", "show")["id"]
    assert run_cli("pack", "list")[other_pack_id] == "Other"
    assert run_cli("pack", "use", labelled_project_path, other_pack_id)["pack"] == "Other"


def test_a_pack_with_a_changed_file_is_refused(
    run_cli, labelled_project_path, write_modified_starter
):
    pack, initial_status = write_modified_starter(), run_cli("status", labelled_project_path)
    (pack / "lexical.npz").write_bytes(b"changed")
    assert "lexical.npz" in run_cli("pack", "use", labelled_project_path, pack, expect_error=True)
    assert "lexical.npz" in run_cli("pack", "show", pack, expect_error=True)
    assert run_cli("status", labelled_project_path) == initial_status


def test_a_pack_that_fails_its_self_test_is_refused(
    run_cli, labelled_project_path, write_modified_starter
):
    reference = load_arrays((STARTER_PACK / SELF_TEST_FILE).read_bytes())
    corrupt_self_test = dump_arrays({**reference, "scores": 1 - reference["scores"]})
    pack, initial_status = (
        write_modified_starter(**{SELF_TEST_FILE: corrupt_self_test}),
        run_cli("status", labelled_project_path),
    )
    assert "self-test" in run_cli("pack", "use", labelled_project_path, pack, expect_error=True)
    assert run_cli("status", labelled_project_path) == initial_status
    assert len(run_cli("pack", "list")) == 1
