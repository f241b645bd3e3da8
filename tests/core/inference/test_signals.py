"""Signals in scored files, in the item index and for packs that have none."""

import csv

import numpy as np
import pytest

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.review.word_attribution import compute_word_attributions
from ghirbal_models.task import HATE, Task
from ghirbal_models.utils.scores import SIGNALS
from ghirbal_resources import STARTER_PACK
from support.pack_fixtures import SIGNAL_PACK

POSTS = ["صباح الخير يا جماعة", "اسكت يا غبي", "بعرف وين ساكن ورح اقتلك"]


@pytest.fixture(scope="module")
def starter_signals():
    return ScoringModel(STARTER_PACK, HATE).score_texts(POSTS).signals


def test_score_writes_a_column_for_each_signal(run_cli, write_rows, tmp_path, starter_signals):
    run_cli(
        "score", write_rows([(post, "") for post in [*POSTS, "..."]]), "-o", tmp_path / "out.csv"
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        *rows, unscored = [
            [row[f"signal_{name}"] for name in SIGNALS] for row in csv.DictReader(file)
        ]
    assert np.array(rows, dtype=float) == pytest.approx(starter_signals, abs=1e-3)
    assert unscored == ["", "", ""]


def test_the_index_holds_final_signals(project, starter_signals):
    import_rows(project, "posts.csv", [InputRow(post) for post in POSTS])
    index = finish_scoring(project)
    assert np.array_equal(index.signals[index.ids], starter_signals)


def test_a_pack_without_signals_borrows_the_starters(starter_signals):
    model = ScoringModel(SIGNAL_PACK.with_name("format-2.pack"), HATE)
    assert np.array_equal(model.score_texts(POSTS).signals, starter_signals)
    assert len(model.signal_thresholds) == len(SIGNALS)


def test_a_task_in_another_script_has_no_signals():
    model = ScoringModel(STARTER_PACK, Task("spam", ("ham", "spam"), ("spam",), "kk", "Cyrillic"))
    assert np.isnan(model.score_texts(POSTS).signals).all()
    assert model.signal_thresholds == ()


def test_words_are_attributed_to_their_signal_in_a_task_with_no_labels():
    model = ScoringModel(SIGNAL_PACK, Task("spam", ("ham", "spam"), ("spam",)))
    text = "جاري زار البيت يا غبي"
    signals_by_word = {
        text[word.start : word.end]: word.signals for word in compute_word_attributions(model, text)
    }
    assert signals_by_word["غبي"] == ("insult",)
    assert "جاري" not in signals_by_word
