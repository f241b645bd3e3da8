import numpy as np
import pytest

from ghirbal_models.training.subwords import train_vectors


@pytest.fixture(scope="module")
def topics():
    """Twenty disjoint sets of random words, so that spelling carries no information."""
    letters = np.random.default_rng(0).choice(list("ابتثجحخدذرزسشصضطظعغفقكلمنهوي"), (20, 30, 5))
    return [["".join(word) for word in topic] for topic in letters]


@pytest.fixture(scope="module")
def texts(topics):
    rng = np.random.default_rng(1)
    return [" ".join(rng.choice(topics[index], 12)) for index in rng.integers(20, size=5000)]


def test_words_with_the_same_contexts_are_nearest_neighbours(topics, texts):
    vectors = train_vectors(texts, dimension=32, hash_bits=15).embed_words(
        np.ravel(topics).tolist()
    )
    similarities = vectors @ vectors.T
    np.fill_diagonal(similarities, -np.inf)
    topic_ids = np.arange(len(vectors)) // len(topics[0])
    assert np.mean(topic_ids[similarities.argmax(axis=1)] == topic_ids) > 0.95


def test_training_is_deterministic(texts):
    first, second = (train_vectors(texts, dimension=8, hash_bits=10, epochs=1) for _ in range(2))
    assert np.array_equal(first.table, second.table)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["نعم", "نعم لا نعم لا"])
def test_a_tiny_vocabulary_does_not_diverge(text):
    assert np.isfinite(train_vectors([text] * 10_000, dimension=8, hash_bits=10).scales).all()
