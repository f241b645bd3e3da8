from functools import partial
from random import Random

import numpy as np
import pytest

from ghirbal_models.heads.dialect_classifier import DialectClassifier
from ghirbal_models.members.ensemble_members import VECTORS_FILE
from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import Scorer
from ghirbal_models.task import ABUSE, HATE
from ghirbal_models.training.assembly import PackSpec, assemble_pack
from ghirbal_models.training.examples import LabelledCorpus, merge_corpora
from ghirbal_models.training.lexical import fit_lexical_member
from ghirbal_models.training.member import cross_fit_member
from ghirbal_models.training.subwords import train_vectors
from support.tweets import TEXTS

torch = pytest.importorskip("torch")


from ghirbal_models.training.bilstm import fit_bilstm  # noqa: E402
from ghirbal_models.training.dialect import fit_dialect_classifier  # noqa: E402
from ghirbal_models.training.soft_vote import fit_soft_vote  # noqa: E402

LABELS = np.arange(240) % 3
SUFFIXES = ["", " يا غبي", " اطردوهم كلهم"]
TRAINING_TEXTS = [
    normalise(t + SUFFIXES[n]) for t, n in zip(Random(0).sample(TEXTS, 240), LABELS, strict=True)
]
TRAIN_SLICE, TEST_SLICE = slice(180), slice(180, None)


@pytest.fixture(scope="module", autouse=True)
def single_thread():
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(thread_count)


@pytest.fixture(scope="module")
def vectors():
    return train_vectors(TRAINING_TEXTS, dimension=24, hash_bits=12, epochs=3)


def test_a_misspelt_word_lies_near_the_word(vectors):
    word, misspelt, other = vectors.embed_words(["اطردوهم", "اطردوهمم", "غبي"])
    assert word @ misspelt > word @ other


def test_a_pack_learns_a_task_and_runs_as_it_was_trained(vectors, tmp_path):
    corpora = [LabelledCorpus("rows", ABUSE, TRAINING_TEXTS[TRAIN_SLICE], LABELS[TRAIN_SLICE])]
    examples = merge_corpora(corpora)
    learners = {
        "bilstm": partial(fit_bilstm, vectors),
        "lexical": fit_lexical_member,
        "vote": partial(fit_soft_vote, vectors),
    }
    members = [
        cross_fit_member(name, learner, examples, fold_count=2)
        for name, learner in learners.items()
    ]
    spec = PackSpec("Small", (ABUSE,), corpora)
    assemble_pack(
        tmp_path / "small.pack", spec, examples, members, {VECTORS_FILE: vectors.to_bytes()}
    )

    pack = Pack.load(tmp_path / "small.pack")
    scores = Scorer(pack, ABUSE).score_texts(TRAINING_TEXTS[TEST_SLICE])
    assert np.mean(scores.predicted == LABELS[TEST_SLICE]) > 0.9
    for vote in scores.member_probabilities.values():
        assert np.mean(vote.argmax(axis=1) == LABELS[TEST_SLICE]) > 0.7
    assert pack.get_training_overlap_mask(TRAINING_TEXTS).tolist() == [True] * 180 + [False] * 60
    assert pack.levantine(pack.compute_features(TRAINING_TEXTS)) is None


def test_the_dialect_filter_has_a_threshold_of_one_half(vectors):
    corpus = LabelledCorpus(
        "rows", HATE, TRAINING_TEXTS[TRAIN_SLICE], (LABELS[TRAIN_SLICE] == 1).astype(int)
    )
    dialect = DialectClassifier(fit_dialect_classifier(vectors, [corpus], {"rows": 1}))
    probabilities = dialect.predict_levantine(
        TRAINING_TEXTS[TEST_SLICE], vectors.embed_texts(TRAINING_TEXTS[TEST_SLICE])
    )
    assert np.mean((probabilities >= 0.5) == (LABELS[TEST_SLICE] == 1)) > 0.9
