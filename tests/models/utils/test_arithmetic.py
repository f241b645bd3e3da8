import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_models.text.ngrams import build_tfidf_matrix, compute_ngram_idf, count_ngrams
from ghirbal_models.utils.linear_layer import LinearLayer

TEXT_LISTS = st.lists(st.text("ابتث 😀x", max_size=30), min_size=1, max_size=8)


@given(TEXT_LISTS)
def test_every_ngram_of_a_text_is_counted_and_none_of_its_neighbours(normalised_texts):
    counts = count_ngrams(normalised_texts, range(2, 6), 18)
    expected = [
        sum(max(0, len(text) + 3 - size) for size in range(2, 6)) for text in normalised_texts
    ]
    assert counts.sum(axis=1).tolist() == expected
    assert (counts[-1:] != count_ngrams(normalised_texts[-1:], range(2, 6), 18)).nnz == 0


def test_rows_keep_their_order_beyond_one_slice():
    texts = [f"نص {index}" for index in range(2500)]
    assert (build_tfidf_matrix(texts)[2400:] != build_tfidf_matrix(texts[2400:])).nnz == 0


@given(TEXT_LISTS)
def test_lexical_rows_have_unit_length(normalised_texts):
    matrix = build_tfidf_matrix(normalised_texts, compute_ngram_idf(normalised_texts))
    np.testing.assert_allclose((matrix * matrix).sum(axis=1), 1, rtol=1e-4)


@given(st.integers(0, 1000))
def test_a_layer_gives_a_row_the_same_bits_in_any_batch(seed):
    rng = np.random.default_rng(seed)
    layer = LinearLayer(np.arange(300), rng.normal(size=(300, 40)), rng.normal(size=40))
    rows = rng.normal(size=(33, 300)).astype(np.float32)
    batch_output = layer(rows)
    assert np.array_equal(layer(rows[7:8]), batch_output[7:8])
    np.testing.assert_allclose(batch_output, rows @ layer.weights + layer.bias, atol=0.01)
