import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_models.features.style_classifier import StyleClassifier, fit_style_classifier
from ghirbal_models.features.style_features import (
    describe_unavailable_features,
    extract_style_features,
)
from ghirbal_models.text.sentences import find_sentence_spans, split_sentences
from support.template_data import (
    ESSAYS,
    NATIVE_SENTENCES,
    NON_NATIVE_SENTENCES,
    read_table,
    write_table,
)

FAKE_TAGGER_SOURCE = """
from types import SimpleNamespace

def load(exclude):
    tags = lambda text: [SimpleNamespace(pos_="PRON" if w == "אני" else "X") for w in text.split()]
    return SimpleNamespace(pipe=lambda texts: map(tags, texts))
"""


def extract_features(sentence, family, language="he", known_words=()):
    ranks = {word: rank for rank, word in enumerate(known_words, 1)}
    names = (
        name.partition(" ") for name in extract_style_features(sentence, language, ranks.get, [])
    )
    return {feature_name for prefix, _, feature_name in names if prefix == family}


def fit_essay_style():
    texts, labels = zip(*ESSAYS, strict=True)
    return fit_style_classifier("he", texts, np.array(labels) == "non-native")


@pytest.fixture
def trained_project_path(run_cli, tmp_path):
    rows = [(f"writer {index}", *essay) for index, essay in enumerate(ESSAYS)]
    table = write_table(tmp_path / "essays.csv", ("writer", "essay", "label"), rows)
    run_cli("import", tmp_path / "essays.ghirbal", table, "--template", "native-writing")
    run_cli("retrain", tmp_path / "essays.ghirbal")
    return tmp_path / "essays.ghirbal"


def test_sentences_have_three_words_or_more_and_numbers_do_not_end_them():
    text = 'שלום רב! המחיר הוא 3.5 שקלים. היא אמרה "בואו נלך."\nשורה בלי נקודה'
    assert split_sentences(text) == [
        "המחיר הוא 3.5 שקלים.",
        'היא אמרה "בואו נלך."',
        "שורה בלי נקודה",
    ]


@given(st.text('אב .!\n"3'))
def test_sentences_come_in_order_and_never_overlap(text):
    edges = [edge for span in find_sentence_spans(text) for edge in span]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("sentence", "error_kind"),
    [
        ("אני לומד כל יומ", "plain letter at a word's end"),
        ("הילד םקבל מתנה", "final letter inside a word"),
        ("אני גר ב עיר", "prefix written apart"),
        ("אני הולך להבית", "article after a preposition"),
        ("היא אוהב לקרוא", "feminine pronoun, masculine word"),
        ("הוא הלכה לשוק", "masculine pronoun, feminine word"),
        ("קניתי ספרים חדשה", "plural noun, singular adjective"),
        ("יש לי שני בנות", "numeral of the other gender"),
        ("ראיתי שם בארק", "בפ"),
    ],
)
def test_each_typical_hebrew_error_is_found(sentence, error_kind):
    assert extract_features(sentence, "slip", known_words=["פארק"]) == {error_kind}


@pytest.mark.parametrize("sentence", NATIVE_SENTENCES)
def test_correct_hebrew_has_no_errors(sentence):
    assert not extract_features(sentence, "slip")


def test_hebrew_prefixes_count_as_function_words_and_open_clauses():
    sentence = "כשהגעתי לבית ראיתי שהדלת פתוחה"
    assert {"ל_", "שה_"} <= extract_features(sentence, "function")
    assert extract_features(sentence, "clauses") == {"3"}


def test_a_language_with_no_rules_goes_by_its_commonest_words_and_says_what_it_lacks():
    assert "^ ich" in extract_features("Ich gehe nach Hause", "function", "de", known_words=["ich"])
    assert {"unknown 3", "starts ich"} <= extract_features(
        "Ich gehe nach Hause", "shape", "de", ["ich"]
    )
    assert "slips" in str(describe_unavailable_features("zz"))
    assert "slips" not in str(describe_unavailable_features("he"))


def test_an_installed_tagger_is_used_and_then_is_required(tmp_path):
    (tmp_path / "he_toy.py").write_text(FAKE_TAGGER_SOURCE, encoding="utf-8")
    (record := tmp_path / "he_toy-1.dist-info").mkdir()
    (record / "entry_points.txt").write_text("[spacy_models]\nhe_toy = he_toy\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        style = fit_essay_style()
        assert describe_unavailable_features("he") is None
        assert style.predict_risks(NON_NATIVE_SENTENCES[:1]) > replace(
            style, tagged=False
        ).predict_risks(NON_NATIVE_SENTENCES[:1])
    del sys.modules["he_toy"]
    assert not style.is_usable


def test_a_text_scores_the_share_of_its_sentences_after_a_serialisation_round_trip():
    style = StyleClassifier.from_arrays(fit_essay_style().to_arrays())
    shares = style.compute_non_native_shares(
        [
            " ".join([*NATIVE_SENTENCES[:3], NON_NATIVE_SENTENCES[0]]),
            NON_NATIVE_SENTENCES[1],
            "שלום",
        ]
    )
    np.testing.assert_equal(shares, [0.25, 1, np.nan])
    assert not len(style.compute_non_native_shares([]))


def test_an_export_has_the_share_and_never_the_writer(run_cli, trained_project_path, tmp_path):
    run_cli("export", trained_project_path, "-o", tmp_path / "out.csv", "--predictions")
    rows = read_table(tmp_path / "out.csv")
    assert {(row["label"], float(row["non_native_share"])) for row in rows} == {
        ("native", 0),
        ("non-native", 1),
    }
    assert b"writer 1" not in trained_project_path.read_bytes()


@pytest.mark.parametrize(
    ("column", "cell", "text"),
    [
        ("followers", "12", NATIVE_SENTENCES[0]),
        ("id", "1234567890123456789", NATIVE_SENTENCES[0]),
        ("id", "7", f"RT @ghirbal_sample: {NATIVE_SENTENCES[0]}"),
    ],
)
def test_tweets_are_neither_imported_nor_scored(
    run_cli, trained_project_path, tmp_path, column, cell, text
):
    tweets = write_table(tmp_path / "tweets.csv", (column, "text"), [(cell, text)])
    assert "from an account" in run_cli("import", trained_project_path, tweets, expect_error=True)
    score_arguments = (
        "score",
        tweets,
        "--project",
        trained_project_path,
        "-o",
        tmp_path / "out.csv",
    )
    assert "from an account" in run_cli(*score_arguments, expect_error=True)
    assert not (tmp_path / "out.csv").exists()
