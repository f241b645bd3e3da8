import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from ghirbal_models.metrics.classification import compute_metrics
from ghirbal_models.normalise import compute_group_key, normalise
from ghirbal_models.pack import TRAINING_KEYS_FILE
from ghirbal_models.task import ABUSE, HATE
from ghirbal_models.utils.arrays import dump_arrays


def build_seen_file(pairs):
    keys = np.unique([compute_group_key(normalise(text)) for text, _ in pairs])
    return {TRAINING_KEYS_FILE: dump_arrays({"keys": keys})}


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(0, 5)), max_size=30))
def test_metrics_equal_scikit_learns_even_with_ties_and_absent_labels(answers):
    labels, y_pred, risk = np.array([(0, 0, 1), (1, 0, 1), *answers]).T
    computed_metrics = compute_metrics(ABUSE, labels, y_pred, risk / 5)
    expected = {
        computed_metrics.macro_f1: metrics.f1_score(labels, y_pred, average="macro"),
        computed_metrics.precision: metrics.precision_score(
            labels > 0, y_pred > 0, zero_division=0
        ),
        computed_metrics.recall: metrics.recall_score(labels > 0, y_pred > 0),
        computed_metrics.roc_auc: metrics.roc_auc_score(labels > 0, risk),
        computed_metrics.average_precision: metrics.average_precision_score(labels > 0, risk),
    }
    for interval, value in expected.items():
        assert interval.value == pytest.approx(value)
        assert 0 <= interval.low <= interval.value <= interval.high <= 1 + 1e-9


def test_a_few_correct_predictions_leave_wide_intervals_and_many_leave_narrow_ones():
    small_sample, large_sample = (np.array([0, 0, 1] * repeat_count) for repeat_count in (2, 200))
    for name in ("macro_f1", "recall", "roc_auc", "average_precision"):
        assert (
            getattr(compute_metrics(HATE, small_sample, small_sample, small_sample * 1.0), name).low
            < 0.7
        )
        assert (
            getattr(compute_metrics(HATE, large_sample, large_sample, large_sample * 1.0), name).low
            > 0.95
        )


def test_evaluate_measures_the_predictions_that_score_writes(
    run_cli, held_out_file, labelled_pairs, tmp_path
):
    run_cli("score", held_out_file, "-o", tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        y_pred = [row["predicted"] for row in csv.DictReader(file)]
    result = run_cli("evaluate", held_out_file)
    y_true = [label for _, label in labelled_pairs[200:]]
    assert result["macro_f1"] == pytest.approx(metrics.f1_score(y_true, y_pred, average="macro"))
    assert result["roc_auc"] > 0.9
    assert list(result["members"]) == ["lexical", "word list", "vote", "bilstm", "encoder"]
    assert set(result["members"]["lexical"]["intervals"]) == set(result["intervals"])


def test_rows_that_cannot_be_measured_are_counted_by_reason(
    run_cli, labelled_pairs, write_rows, write_modified_starter
):
    pack = write_modified_starter(**build_seen_file(labelled_pairs[:10]))
    retweets = [(f"RT @name: {text} 🙂", label) for text, label in labelled_pairs[:10]]
    unusable_pairs = [
        ("другой алфавит", "hate"),
        ("https://example.org", "normal"),
        (labelled_pairs[50][0], ""),
    ]
    result = run_cli(
        "evaluate", write_rows([*retweets, *labelled_pairs[10:40], *unusable_pairs]), "--pack", pack
    )
    assert result["rows"] == 30
    assert result["left_out"] == {
        "rejected": 0,
        "unlabelled": 1,
        "seen_by_pack": 10,
        "seen_by_project": 0,
        "unscored": 2,
        "unscored_flagged": 1,
    }


def test_a_projects_version_is_not_measured_on_what_it_learnt(
    run_cli, labelled_pairs, write_rows, tmp_path
):
    project, full_file = tmp_path / "work.ghirbal", write_rows(labelled_pairs[:90])
    run_cli("import", project, write_rows(labelled_pairs[:60]))
    assert run_cli("evaluate", full_file, "--project", project)["rows"] == 90
    assert run_cli("retrain", project)["promoted"]
    run_cli("import", project, full_file)
    result = run_cli("evaluate", full_file, "--project", project)
    assert (result["rows"], result["left_out"]["seen_by_project"]) == (30, 60)


def test_a_file_that_gives_no_metrics_is_refused_with_the_reason(
    run_cli, labelled_pairs, write_rows, write_modified_starter
):
    single_class_file = write_rows([row for row in labelled_pairs[:30] if row[1] == "normal"])
    assert "only labels here are: normal" in run_cli(
        "evaluate", single_class_file, expect_error=True
    )
    unlabelled_file = write_rows([(text, "") for text, _ in labelled_pairs[:30]])
    assert "No row has a label" in run_cli("evaluate", unlabelled_file, expect_error=True)
    pack = write_modified_starter(**build_seen_file(labelled_pairs))
    error = run_cli("evaluate", write_rows(labelled_pairs[:30]), "--pack", pack, expect_error=True)
    assert "Already seen in training: 30" in error


def test_plots_have_a_line_for_the_ensemble_and_each_member(run_cli, held_out_file, tmp_path):
    result = run_cli("evaluate", held_out_file, "--plots", tmp_path / "plots")
    assert len(result["plots"]) == 3
    for path in result["plots"]:
        plot_text = " ".join(ElementTree.parse(path).getroot().itertext())
        assert all(name in plot_text for name in ["committee", *result["members"]])
