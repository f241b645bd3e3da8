"""Signals, in a tiny pack whose task was labelled for insults only."""

import numpy as np
import pytest

from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import Scorer
from ghirbal_models.task import HATE, Task
from ghirbal_models.utils.scores import SIGNALS, RiskQueue
from support.pack_fixtures import SIGNAL_PACK
from support.tweets import TEXTS

PHRASES = ("", "يا غبي", "ارحلوا كلكم", "سأضربك غدا")
POSTS = [normalise(f"{TEXTS[0]} {phrase}") for phrase in PHRASES]


@pytest.fixture(scope="module")
def pack():
    return Pack.load(SIGNAL_PACK)


def test_each_signal_fires_on_its_own_kind_of_post(pack):
    signals = Scorer(pack, HATE).score_texts(POSTS).signals
    assert np.array_equal(signals > 0.5, np.eye(len(POSTS), len(SIGNALS), k=-1))


@pytest.mark.parametrize("use_encoder", [False, True])
def test_a_post_on_which_a_signal_fires_is_not_cleared(pack, use_encoder):
    scores = Scorer(pack, HATE).score_features(pack.compute_features(POSTS, use_encoder))
    assert (scores.queue > RiskQueue.CLEARED).tolist() == [False, True, True, True]


def test_signals_depend_on_neither_the_task_nor_the_batch(pack):
    untrained_scorer = Scorer(pack, Task("spam", ("ham", "spam"), ("spam",)))
    single_scores = [untrained_scorer.score_texts([post]) for post in POSTS]
    assert np.array_equal(
        np.vstack([scores.signals for scores in single_scores]),
        Scorer(pack, HATE).score_texts(POSTS).signals,
    )


@pytest.mark.parametrize(
    ("text", "is_scored"),
    [("shu hal 7aki", True), ("🌞", True), ("", False), ("123 !", False), ("привет 🌞", False)],
)
def test_latin_script_and_emoji_are_scored_by_the_encoder(pack, text, is_scored):
    scores = Scorer(pack, HATE).score_texts([text])
    assert np.isfinite(scores.signals).all() == np.isfinite(scores.risk).all() == is_scored
    assert np.isfinite(scores.member_probabilities["encoder"]).all() == is_scored


def test_a_pack_of_an_earlier_format_has_no_signals_and_leaves_latin_script_unscored():
    scorer = Scorer(Pack.load(SIGNAL_PACK.with_name("format-2.pack")), HATE)
    scores = scorer.score_texts([POSTS[0], "hello there"])
    assert np.isnan(scores.signals).all()
    assert np.isnan(scores.risk).tolist() == [False, True]
