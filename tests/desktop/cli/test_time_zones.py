"""Time zones, JSON paths and Ghirbal's own columns, from the command line."""

import json

from support.tweets import TEXTS


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_a_projects_zone_sets_its_times_and_days(run_cli, tmp_path):
    project, source, output = tmp_path / "p.ghirbal", tmp_path / "a.csv", tmp_path / "out.jsonl"
    source.write_text(f"text,date\n{TEXTS[0]},2024-03-16 01:30\n", encoding="utf-8")
    run_cli("import", project, source, "--time-zone", "asia/riyadh")
    assert run_cli("time-zone", project) == {"time_zone": "Asia/Riyadh"}
    run_cli("score", source, "--project", project, "-o", output)
    assert read_json_lines(output)[0]["time"] == "2024-03-15T22:30:00Z"
    assert run_cli("import", project, source)["duplicates"] == 1
    assert run_cli("trends", project)["periods"][0]["start"] == "2024-03-16"
    run_cli("time-zone", project, "UTC")
    assert run_cli("trends", project)["periods"][0]["start"] == "2024-03-15"
    assert "not a time zone" in run_cli("time-zone", project, "Amman", expect_error=True)


def test_json_of_an_unknown_shape_imports_with_its_path(run_cli, tmp_path):
    project, source = tmp_path / "p.ghirbal", tmp_path / "a.json"
    source.write_text(
        json.dumps({"caption": TEXTS[9], "list": [{"said": text} for text in TEXTS[:3]]})
    )
    assert "(--json-path): list" in run_cli("import", project, source, expect_error=True)
    assert run_cli("import", project, source, "--json-path", "list")["added"] == 3


def test_notes_targets_and_corrections_survive_an_import(run_cli, tmp_path):
    project, source, output = tmp_path / "p.ghirbal", tmp_path / "a.csv", tmp_path / "out.jsonl"
    values = {"label": "hate", "note": "ticket 4472", "targets": "sect", "corrected_text": TEXTS[1]}
    source.write_text(
        f"text,{','.join(values)}\n{TEXTS[0]},{','.join(values.values())}\n", encoding="utf-8"
    )
    run_cli("import", project, source, "--reviewer", "A")
    run_cli("export", project, "-o", output)
    assert values.items() <= read_json_lines(output)[0].items()
