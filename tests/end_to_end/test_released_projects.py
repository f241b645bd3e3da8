"""Projects stored by release 0.2.0 give the exports and JSON output that it gave.

The full project has confirmations, assignments, targets, notes, corrections, erasures, an undone
import, a promoted and a rolled-back version, held labels and a merged copy. The other project is a
blind copy of it, with decisions that are not merged yet.
"""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "projects"
FULL, BLIND_COPY = "format-1-full", "format-1-blind-copy"


def copy_project(name, directory):
    return shutil.copy(FIXTURES / f"{name}.ghirbal", directory)


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def select_released_keys(actual, expected):
    """Return `actual` without the keys that `expected` lacks; later releases may add keys."""
    if isinstance(expected, dict):
        return {key: select_released_keys(actual[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [select_released_keys(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


@pytest.mark.parametrize("name", [FULL, BLIND_COPY])
def test_the_export_is_unchanged(run_cli, tmp_path, name):
    output_path = tmp_path / "export.jsonl"
    run_cli("export", copy_project(name, tmp_path), "--all", "--people", "-o", output_path)
    expected = read_json_lines(FIXTURES / f"{name}.export.jsonl")
    assert select_released_keys(read_json_lines(output_path), expected) == expected


@pytest.mark.parametrize("name", [FULL, BLIND_COPY])
def test_the_status_is_unchanged(run_cli, tmp_path, name):
    (expected,) = read_json_lines(FIXTURES / f"{name}.status.json")
    status = run_cli("status", copy_project(name, tmp_path))
    status["labels"] = list(status["labels"])  # now an object, with each label's figures
    assert select_released_keys(status, expected) == expected


def test_merging_the_blind_copy_gives_the_same_report(run_cli, tmp_path):
    (expected,) = read_json_lines(FIXTURES / f"{FULL}.merge.json")
    report = run_cli("merge", copy_project(FULL, tmp_path), copy_project(BLIND_COPY, tmp_path))
    assert select_released_keys(report, expected) == expected
