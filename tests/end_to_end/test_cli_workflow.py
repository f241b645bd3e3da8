import csv
import json
import shutil

import pytest

from ghirbal.cli.app import COMMANDS, execute_command
from ghirbal_resources import STARTER_PACK
from support.tweets import TEXTS

ABUSIVE_TEXT = "يا حمار يا غبي انت واحد تافه وحقير"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def tweets_file(tmp_path):
    path = tmp_path / "tweets.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [
                ("id", "text", "label", "created_at"),
                ("1234567890123456789", TEXTS[0], "normal", "2026-01-01"),
                ("2", ABUSIVE_TEXT, "Hate", "2026-02-01"),
                ("3", "https://example.org/a", "", "2026-03-01"),
                ("4", "", "", "2026-03-01"),
                ("5", "Доброе утро всем", "", "2026-03-01"),
                ("6", f"RT @someone: {TEXTS[1]}", "", "2026-03-01"),
            ]
        )
    return path


@pytest.fixture
def project_path(run_cli, tweets_file, tmp_path):
    run_cli("import", tmp_path / "p.ghirbal", tweets_file)
    return tmp_path / "p.ghirbal"


def test_score_writes_every_row_in_order(run_cli, tweets_file, tmp_path):
    assert run_cli("score", tweets_file, "-o", tmp_path / "out.jsonl")["rows"] == 6
    rows = read_jsonl(tmp_path / "out.jsonl")
    assert [row["id"] for row in rows] == ["1234567890123456789", "2", "3", "4", "5", "6"]
    assert [row["predicted"] for row in rows] == ["normal", "hate", None, None, None, "normal"]
    assert [row["queue"] for row in rows][:5] == ["cleared", "flagged", *["unscored"] * 3]
    assert rows[1]["p_hate"] + rows[1]["p_normal"] == pytest.approx(1, abs=1e-4)
    assert (rows[2]["p_hate"], "label" in rows[1]) == (None, False)


def test_score_leaves_nothing_behind_but_its_output(run_cli, tweets_file, tmp_path, isolated_home):
    run_cli("score", tweets_file, "-o", tmp_path / "out.csv", "--task", "abuse")
    assert "p_abusive" in read_csv(tmp_path / "out.csv")[0]
    assert list(isolated_home.iterdir()) == []


def test_import_status_and_export_account_for_every_row(run_cli, tweets_file, tmp_path):
    project = tmp_path / "p.ghirbal"
    first, second = run_cli("import", project, tweets_file), run_cli("import", project, tweets_file)
    assert (first["added"], first["duplicates"], first["rejected"]) == (5, 0, 1)
    assert (second["added"], second["duplicates"], second["rejected_lines"][0]["line"]) == (0, 5, 5)
    status = run_cli("status", project)
    assert (status["items"], status["labelled"], status["version"]) == (5, 2, 0)
    run_cli("export", project, "-o", tmp_path / "out.csv")
    rows = [(r["text"], r["label"], r["label_source"]) for r in read_csv(tmp_path / "out.csv")]
    assert rows == [(TEXTS[0], "normal", "imported"), (ABUSIVE_TEXT, "hate", "imported")]


def test_a_prediction_is_never_exported_or_read_back_as_a_label(
    run_cli, project_path, tweets_file, tmp_path
):
    output_path = tmp_path / "out.jsonl"
    run_cli("export", project_path, "-o", output_path, "--all")
    assert "predicted" not in read_jsonl(output_path)[0]
    run_cli("export", project_path, "-o", output_path, "--all", "--predictions")
    assert (read_jsonl(output_path)[-1]["label"], read_jsonl(output_path)[-1]["predicted"]) == (
        None,
        "normal",
    )
    run_cli("score", tweets_file, "-o", tmp_path / "scores.jsonl", "--project", project_path)
    assert (
        read_jsonl(tmp_path / "scores.jsonl")[1]["p_hate"] == read_jsonl(output_path)[1]["p_hate"]
    )
    assert run_cli("import", tmp_path / "other.ghirbal", output_path)["labelled"] == 2


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--label", "hate"], ["2"]),
        (["--search", "حمار", "--all"], ["2"]),
        (["--queue", "unscored,cleared"], ["3", "5", "6"]),
        (["--since", "2026-02-01", "--before", "2026-03-01", "--all"], ["2"]),
    ],
)
def test_export_takes_a_filter(run_cli, project_path, tmp_path, options, ids):
    run_cli("export", project_path, "-o", tmp_path / "out.jsonl", *options)
    assert [row["id"] for row in read_jsonl(tmp_path / "out.jsonl")] == ids


def test_splits_keep_retweets_together_and_name_their_sources(run_cli, tmp_path):
    source = tmp_path / "labelled.tsv"
    rows = [f"{start}{text}\tnormal" for text in TEXTS[:50] for start in ("", "RT @someone: ")]
    source.write_text("\n".join(["text\tlabel", *rows]), encoding="utf-8")
    run_cli("import", tmp_path / "p.ghirbal", source)
    directory = tmp_path / "set"
    counts = run_cli(
        "export", tmp_path / "p.ghirbal", "-o", directory, "--splits", "--format", "jsonl"
    )
    assert [counts[name] for name in ("train", "validation", "test")] == [80, 10, 10]
    assert len({row["text"].split(": ")[-1] for row in read_jsonl(directory / "test.jsonl")}) == 5
    assert "| labelled.tsv | 100 |" in (directory / "README.md").read_text(encoding="utf-8")


def test_an_unknown_label_is_named_and_creates_no_project(run_cli, tweets_file, tmp_path):
    tweets_file.write_text(tweets_file.read_text("utf-8").replace("Hate", "spam"), "utf-8")
    assert "spam" in run_cli("import", tmp_path / "p.ghirbal", tweets_file, expect_error=True)
    assert not (tmp_path / "p.ghirbal").exists()
    report = run_cli("import", tmp_path / "p.ghirbal", tweets_file, "--label-map", "spam=hate")
    assert report["labelled"] == 2


def test_a_damaged_pack_is_named_and_the_earlier_output_stays(run_cli, tweets_file, tmp_path):
    pack = shutil.copytree(STARTER_PACK, tmp_path / "pack")
    (pack / "lexical.npz").write_bytes(b"cut short")
    (output_path := tmp_path / "out.csv").write_text("earlier")
    assert "lexical.npz" in run_cli(
        "score", tweets_file, "-o", output_path, "--pack", pack, expect_error=True
    )
    assert output_path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("import PROJECT TWEETS missing.csv", "missing.csv"),
        ("import PROJECT TWEETS --task abuse", "new project"),
        ("import PROJECT TWEETS --labels normal,hate --flagged normal", "new project"),
        ("import PROJECT TWEETS --label-map nonsense", "nonsense"),
        ("import TWEETS TWEETS", "not a Ghirbal project"),
        ("import new.csv TWEETS", ".ghirbal"),
        ("score TWEETS -o TWEETS", "also an input file"),
        ("score TWEETS -o out.doc", "out.doc"),
        ("score TWEETS -o out.csv --task poetry", "poetry"),
        ("score TWEETS", "--output"),
        ("export PROJECT -o PROJECT --format csv", "p.ghirbal"),
        ("export PROJECT -o out.csv --queue nowhere", "flagged"),
        ("status missing.ghirbal", "missing.ghirbal"),
        ("erase PROJECT --id 2", "--yes"),
        ("erase PROJECT --yes", "which items"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    run_cli, project_path, tweets_file, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    before = run_cli("status", project_path), tweets_file.read_bytes(), set(tmp_path.glob("[!.]*"))
    argv = [
        {"PROJECT": project_path, "TWEETS": tweets_file}.get(word, word)
        for word in arguments.split()
    ]
    assert cause in run_cli(*argv, expect_error=True)
    assert (
        run_cli("status", project_path),
        tweets_file.read_bytes(),
        set(tmp_path.glob("[!.]*")),
    ) == before


def test_an_import_can_be_undone_and_a_backup_restored(run_cli, project_path):
    assert run_cli("undo-import", project_path, 1) == {"removed": 5, "kept": 0}
    assert "backup_1" in run_cli("restore", project_path)
    run_cli("restore", project_path, "--backup", 1)
    assert run_cli("status", project_path)["labelled"] == 2


def test_erase_takes_the_items_that_a_notice_or_a_retention_rule_names(run_cli, project_path):
    assert run_cli("erase", project_path, "--id", "3,5,99", "--yes")["erased"] == 2
    assert run_cli("erase", project_path, "--before", "2026-02-01", "--yes")["erased"] == 1
    assert run_cli("status", project_path)["items"] == 2


def test_reviewers_copies_are_split_and_merged(run_cli, project_path, tmp_path):
    split_result = run_cli(
        "split", project_path, "--reviewers", "A،B", "--overlap", 1, "-o", tmp_path / "team"
    )
    for copy, label in zip(split_result["copies"], ["hate", "normal"], strict=True):
        sheet = tmp_path / "sheet.tsv"
        sheet.write_text(f"id\ttext\tlabel\n6\tRT @someone: {TEXTS[1]}\t{label}\n", "utf-8")
        run_cli("import", copy["path"], sheet, "--reviewer", copy["reviewer"])
    assert (
        run_cli("merge", project_path, *(copy["path"] for copy in split_result["copies"]))[
            "conflicts"
        ]
        == 1
    )
    assert run_cli("export", project_path, "-o", tmp_path / "out.csv")["rows"] == 2


def test_help_lists_every_command_and_a_mistyped_one_opens_no_window(capsys):
    assert execute_command(["--help"]) == 0
    assert set(COMMANDS) <= set(capsys.readouterr().out.split())
    assert execute_command(["scroe", "tweets.csv"]) == 1
    assert "scroe" in capsys.readouterr().err
