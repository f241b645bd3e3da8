"""Reading the edge-case files and public corpora in ../shared."""

import json
from collections import Counter

import pytest

from ghirbal_models.task import ABUSE, HATE, Task


def test_every_case_gives_its_expected_rows(corpora_directory, read_path):
    cases = corpora_directory.parent / "cases"
    expected = json.loads((cases / "expected.json").read_text(encoding="utf-8"))
    results = {name: read_path(cases / name) for name in expected}
    assert {name: result.triples for name, result in results.items()} == {
        name: [(row.get("id"), row["text"], row.get("label")) for row in case["rows"]]
        for name, case in expected.items()
    }
    assert results["broken-line.jsonl"].rejected_lines == [2]
    assert "rounded" in results["rounded-ids.csv"].notices


@pytest.mark.parametrize(
    ("directory", "count"),
    {
        "aoc": 10_820,
        "arsarcasm": 12_548,
        "arsentd-lev": 4_000,
        "atsad": 98_987,
        "cowsl2h": 3_018,
        "hatecheck": 1_752,
        "kazakh": 8_143,
        "l-hsab": 4_645,
        "lhs": 13_959,
        "mlma": 3_353,
        "mpold": 4_000,
        "osact4": 8_000,
        "osact5": 10_157,
        "persian-stance": 1_663,
        "shami": 28_488,
    }.items(),
)
def test_every_row_of_a_corpus_is_read_with_no_options(
    corpora_directory, read_path, directory, count
):
    result = read_path(corpora_directory / directory, None)
    assert (len(result.rows), result.rejected_lines) == (count, [])


def test_the_corpora_give_their_labels(corpora_directory, read_path):
    assert Counter(read_path(corpora_directory / "lhs").labels)["hate"] == 609
    assert set(read_path(corpora_directory / "l-hsab", ABUSE).labels) == set(ABUSE.labels)
    for corpus_name in ("osact4", "osact5"):
        result = read_path(corpora_directory / corpus_name, label_map={"OFF": "hate"})
        assert set(result.labels) == set(HATE.labels)


def test_a_claim_is_the_context_of_its_headline(corpora_directory, read_path):
    task = Task("stance", ("unrelated", "discuss", "agree", "disagree"), ("disagree",), "fa")
    rows = read_path(corpora_directory / "persian-stance", task).rows
    assert all(row.label and row.details.context for row in rows)
