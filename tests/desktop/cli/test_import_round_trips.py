import json

import pytest


@pytest.fixture
def project_path(tmp_path):
    return tmp_path / "p.ghirbal"


def write_file(path, *lines):
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return path


@pytest.mark.parametrize("options", [(), ("--people",)])
def test_importing_an_export_as_another_reviewer_invents_no_agreement(
    run_cli, project_path, tmp_path, options
):
    source_path = write_file(
        tmp_path / "a.csv", "id,text,label", "1,نص أول,normal", "2,نص ثاني,hate", "3,نص ثالث,"
    )
    run_cli("import", project_path, source_path, "--reviewer", "A")
    run_cli("export", project_path, "--all", *options, "-o", tmp_path / "sheet.csv")
    assert (
        run_cli("import", project_path, tmp_path / "sheet.csv", "--reviewer", "B")["labelled"] == 0
    )
    report = run_cli("merge", project_path, project_path)
    assert (report["pairs"], report["krippendorff_alpha"]) == ([], None)


def test_an_import_keeps_the_note_the_targets_and_the_correction(run_cli, project_path, tmp_path):
    fields = {
        "label": "hate",
        "note": "ticket 4472",
        "targets": "sect; women",
        "corrected_text": "نص مصحح",
    }
    header, row = ",".join(["id", "text", *fields]), ",".join(["1", "نص أول", *fields.values()])
    run_cli("import", project_path, write_file(tmp_path / "a.csv", header, row), "--reviewer", "A")
    run_cli("export", project_path, "-o", tmp_path / "out.jsonl")
    assert fields.items() <= json.loads((tmp_path / "out.jsonl").read_text("utf-8")).items()


def test_one_of_two_files_imported_together_can_be_undone(run_cli, project_path, tmp_path):
    paths = [write_file(tmp_path / name, "id,text", f"1,نص {name}") for name in ("a.csv", "b.csv")]
    files = run_cli("import", project_path, *paths)["files"]
    assert [(file["import"], file["name"], file["added"]) for file in files] == [
        (1, "a.csv", 1),
        (2, "b.csv", 1),
    ]
    assert run_cli("undo-import", project_path, 2) == {"removed": 1, "kept": 0}
