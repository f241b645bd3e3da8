from xml.etree import ElementTree

import numpy as np
import pytest

from ghirbal_core.evaluation.classifier_comparison import split_train_test
from ghirbal_core.pack_building import build_runner
from ghirbal_models.templates.catalogue import KAZAKH_TEMPLATE, NEURAL_CLASSIFIERS, STANCE_TEMPLATE
from ghirbal_models.text.forms import join_claim, split_pair
from ghirbal_models.training.examples import LabelledCorpus
from support.template_data import COMMENTS, ESSAYS, PAIRS, read_table, write_table

THREE_CLASS_OPTIONS = ("--template", "kazakh", "--labels", "neutral,bullying,violent")


@pytest.fixture
def comments_file(tmp_path):
    return write_table(tmp_path / "comments.csv", ("text", "label"), COMMENTS)


@pytest.fixture
def pairs_file(tmp_path):
    return write_table(tmp_path / "pairs.csv", ("claim", "text", "label"), PAIRS)


@pytest.fixture
def base_install(monkeypatch):
    monkeypatch.setattr(build_runner, "find_missing_train_modules", lambda: ["torch"])


@pytest.fixture
def train_extra(monkeypatch):
    """Word vectors train on the rows as they are, not on thousands of copies."""
    pytest.importorskip("torch")
    monkeypatch.setattr("ghirbal_models.training.pipeline.build._MIN_EMBEDDING_TEXT_COUNT", 500)


def test_one_command_compares_the_bilstm_with_eight_others(
    run_cli, comments_file, tmp_path, train_extra
):
    comparison = run_cli(
        "compare", comments_file, *THREE_CLASS_OPTIONS, "--plots", tmp_path / "plots"
    )
    assert list(comparison["classifiers"]) == ["retraining", *KAZAKH_TEMPLATE.classifiers]
    for name, metrics in comparison["classifiers"].items():
        assert np.sum(metrics["confusion"]) == comparison["tested_on"]
        assert metrics["roc_auc"] > 0.8, name
    for path in comparison["plots"]:
        plot_text = " ".join(ElementTree.parse(path).getroot().itertext())
        assert all(name in plot_text for name in comparison["classifiers"])


def test_the_base_install_compares_all_but_the_networks(run_cli, pairs_file, base_install):
    comparison = run_cli("compare", pairs_file, "--template", "persian-stance")["classifiers"]
    assert set(comparison) == {"retraining", *STANCE_TEMPLATE.classifiers} - set(NEURAL_CLASSIFIERS)
    assert comparison["majority"]["fnc1"] < 0.5 < 0.9 < comparison["L1 logistic regression"]["fnc1"]
    options = ("--template", "persian-stance", "--only", "stacked lstm")
    assert "train extra" in run_cli("compare", pairs_file, *options, expect_error=True)


def test_essays_are_compared_with_the_share_of_their_sentences(run_cli, tmp_path):
    essays_file = write_table(tmp_path / "essays.csv", ("essay", "label"), ESSAYS)
    comparison = run_cli("compare", essays_file, "--template", "native-writing")["classifiers"]
    assert comparison["sentence style"]["macro_f1"] == 1


def test_no_claim_is_on_both_sides_of_a_held_out_fifth():
    task = STANCE_TEMPLATE.task
    texts = [task.normalise_input(join_claim(text, claim)) for claim, text, _ in PAIRS]
    corpus = LabelledCorpus(
        "pairs", task, texts, np.array([task.get_label_index(row[2]) for row in PAIRS])
    )
    first, second = (
        {split_pair(text)[1] for text in split.texts} for split in split_train_test(corpus, None)
    )
    assert second
    assert first.isdisjoint(second)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--template", "kazakh"), "has the label “racism”"),
        ((*THREE_CLASS_OPTIONS, "--only", "oracle"), "no classifier called"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(run_cli, comments_file, options, cause):
    assert cause in run_cli("compare", comments_file, *options, expect_error=True)


def test_rows_that_were_trained_on_are_never_tested_on(run_cli, comments_file):
    assert "new rows" in run_cli(
        "compare", comments_file, "--test", comments_file, *THREE_CLASS_OPTIONS, expect_error=True
    )


def test_a_pack_for_pairs_reads_the_claim(run_cli, pairs_file, tmp_path, train_extra):
    build_options = ("--encoder", "none", "--members", "bilstm", "--rounds", "1")
    path = tmp_path / "stance.pack"
    run_cli("pack", "build", pairs_file, "-o", path, "--template", "persian-stance", *build_options)
    claim, text, _ = PAIRS[0]
    rows = [(claim, f"امروز {claim}"), ("قیمت چای دو برابر شد", text)]
    table = write_table(tmp_path / "new.csv", ("claim", "text"), rows)
    run_cli("score", table, "--pack", path, "-o", tmp_path / "scores.csv")
    related, unrelated = (float(row["p_unrelated"]) for row in read_table(tmp_path / "scores.csv"))
    assert related < 0.5 < unrelated
