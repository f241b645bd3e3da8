"""Unlabelled texts teach an adapter the words that accompany those in its labels."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ghirbal_models.active_learning.selection import create_empty_indices
from ghirbal_models.active_learning.strategies import CandidatePool
from ghirbal_models.active_learning.training_iteration import (
    LabelledExamples,
    run_training_iteration,
)
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.adaptation.term_propagation import TermCounter
from ghirbal_models.features.terms import build_term_matrix
from ghirbal_models.pack import Pack
from ghirbal_models.utils.scores import TextFeatures
from ghirbal_resources import STARTER_PACK
from support.synthetic_corpora import WEATHER_TASK

_rng = np.random.default_rng(0)
OTHER_WORDS, LABELLED_WORDS, UNLABELLED_WORDS = np.split(
    np.array(["".join(_rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 6)) for _ in range(240)]),
    [215, 230],
)


@pytest.fixture(scope="module")
def learner():
    return AdapterLearner(Pack.load(STARTER_PACK), WEATHER_TASK)


def generate_texts(learner, count, storm_vocabularies, seed):
    """Every second text is stormy, and has one word of each of `storm_vocabularies`."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    texts = []
    for label in labels:
        words = rng.choice(OTHER_WORDS, 6)
        for index, vocabulary in enumerate(storm_vocabularies if label else ()):
            words[index] = rng.choice(vocabulary)
        texts.append(" ".join(rng.permutation(words)))
    return learner.prepare_texts(TextFeatures(texts, np.zeros((count, 0)), None)), labels


def fit_adapter(learner, pool_texts):
    texts, labels = generate_texts(learner, 40, [LABELLED_WORDS] * 2, seed=1)
    examples = LabelledExamples(texts, labels, np.arange(40), np.ones(40, dtype=int))
    pool = CandidatePool(pool_texts, np.ones(len(pool_texts)))
    return run_training_iteration(learner, None, examples, pool, create_empty_indices()).adapter


@pytest.mark.parametrize(("pool_size", "min_auc", "max_auc"), [(100, 0.35, 0.65), (1500, 0.75, 1)])
def test_a_large_pool_teaches_words_that_no_labelled_text_has(learner, pool_size, min_auc, max_auc):
    vocabularies = [LABELLED_WORDS, LABELLED_WORDS, UNLABELLED_WORDS]
    adapter = fit_adapter(learner, generate_texts(learner, pool_size, vocabularies, seed=2)[0])
    texts, labels = generate_texts(learner, 400, [UNLABELLED_WORDS] * 2, seed=3)
    assert min_auc < roc_auc_score(labels, learner.predict_risk(adapter, texts)) <= max_auc


def test_terms_of_only_a_few_unlabelled_texts_get_no_weight():
    counter = TermCounter(build_term_matrix(["light rain"] * 3 + ["zzqxv"] * 2))
    assert set(counter.columns) == set(build_term_matrix(["light rain"]).indices)
