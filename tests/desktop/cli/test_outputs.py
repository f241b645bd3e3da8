"""No command replaces a file of the user's, and masked outputs hold no identifier."""

import json
import shutil
from pathlib import Path

import pytest

from ghirbal.cli.terminal import print_result

CORPUS = "id,text,label,username\n" + "".join(
    f"190000000000000000{index},{text} 0790000222 @some_oneاسكت Baker77,{label},baker77\n"
    for index, (text, label) in enumerate([("صباح الخير", "normal"), ("روحوا من هون", "hate")])
)
WRITING_COMMANDS = [
    ("export", "p.ghirbal", "-o", "out.csv"),
    ("refine", "p.ghirbal", "-o", "out.csv"),
    ("score", "some_one.csv", "--project", "p.ghirbal", "-o", "out.csv"),
    ("report", "p.ghirbal", "-o", "out.html"),
    ("report", "p.ghirbal", "--language", "ar", "-o", "out.html"),
    ("report", "p.ghirbal", "-o", "out.pdf"),
]


@pytest.fixture(autouse=True)
def imported_corpus(tmp_path, monkeypatch, run_cli):
    monkeypatch.chdir(tmp_path)
    Path("some_one.csv").write_text(CORPUS, encoding="utf-8")
    run_cli("import", "p.ghirbal", "some_one.csv")


@pytest.mark.parametrize("arguments", WRITING_COMMANDS)
def test_only_an_earlier_output_is_replaced_unasked(arguments, run_cli, qapp):
    output_path = Path(shutil.copy("some_one.csv", arguments[-1]))
    assert "--overwrite" in run_cli(*arguments, expect_error=True)
    assert output_path.read_text(encoding="utf-8") == CORPUS
    run_cli(*arguments, "--overwrite")
    assert output_path.read_bytes() != Path("some_one.csv").read_bytes()
    run_cli(*arguments)


@pytest.mark.parametrize("arguments", WRITING_COMMANDS[:4])
@pytest.mark.parametrize("target_name", ["p.ghirbal", "other"])
def test_a_project_is_never_replaced_under_any_name(arguments, target_name, run_cli):
    expected = Path(shutil.copy("p.ghirbal", "other")).read_bytes()
    Path(arguments[-1]).hardlink_to(target_name)
    assert "output path" in run_cli(*arguments, "--overwrite", expect_error=True)
    assert Path(arguments[-1]).read_bytes() == expected


@pytest.mark.parametrize("input_name", ["in", "in/week/a.csv"])
def test_score_never_replaces_a_file_that_it_reads(input_name, run_cli):
    Path("in/week").mkdir(parents=True)
    path = Path(shutil.copy("some_one.csv", "in/week/a.csv"))
    assert "input" in run_cli("score", input_name, "-o", path, "--overwrite", expect_error=True)
    assert path.read_text(encoding="utf-8") == CORPUS


def test_a_masked_set_holds_no_identifier_and_every_word(run_cli):
    run_cli("export", "p.ghirbal", "--splits", "--mask", "--format", "jsonl", "-o", "set")
    content = "".join(path.read_text(encoding="utf-8") for path in Path("set").iterdir())
    for identifier in ("0790000222", "some", "Baker77", "190000000"):
        assert identifier not in content
    assert "صباح الخير PHONE @USERاسكت @USER" in content
    arguments = ("export", "p.ghirbal", "--mask", "--people", "-o", "out.csv")
    assert "not both" in run_cli(*arguments, expect_error=True)


@pytest.mark.parametrize("as_json", [False, True])
def test_a_result_holds_no_terminal_control_character(as_json, capsys):
    print_result(result := {"example": "نص \x9b2J \x1b[2J"}, as_json)
    output = capsys.readouterr().out
    assert not {"\x9b", "\x1b"} & set(output)
    assert not as_json or json.loads(output) == result
