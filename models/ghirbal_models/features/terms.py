"""The sparse features of an adapter: character n-grams, then words, then the cues of a pair."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
import scipy

from ghirbal_models.features.stance import compute_pair_cues, remove_claim_words
from ghirbal_models.text.forms import TextForm
from ghirbal_models.text.ngrams import LEXICAL_HASH_BITS, build_tfidf_matrix
from ghirbal_models.text.sentences import tokenise_text

NGRAM_BUCKET_COUNT = 1 << LEXICAL_HASH_BITS
WORD_BUCKET_COUNT = 1 << 18
CUE_COLUMN_OFFSET = NGRAM_BUCKET_COUNT + WORD_BUCKET_COUNT
TERM_COLUMN_COUNT = CUE_COLUMN_OFFSET + 256  # 256 columns for pair cues

_STEM_LENGTH = 5  # letters


def build_term_matrix(
    texts: Sequence[str], form: TextForm = TextForm.POST
) -> scipy.sparse.csr_array:
    """Return (n, TERM_COLUMN_COUNT) for normalised `texts`. N-grams and words each have unit norm.

    Stored adapters depend on the column of each term, so that mapping must never change.
    """
    ngram_texts = word_texts = (
        list(map(remove_claim_words, texts)) if form is TextForm.PAIR else texts
    )
    if form is TextForm.ESSAY:
        ngram_texts, word_texts = (
            [text.lower() for text in texts],
            [" ".join(tokenise_text(t)) for t in texts],
        )
    blocks = [build_tfidf_matrix(ngram_texts), _build_word_matrix(word_texts)]
    if form is TextForm.PAIR and texts:
        blocks.append(
            scipy.sparse.csr_array(np.array(list(map(compute_pair_cues, texts)), dtype=np.float32))
        )
    matrix = scipy.sparse.hstack(blocks, format="csr")
    matrix.resize(len(texts), TERM_COLUMN_COUNT)
    return matrix


def build_hashed_matrix(rows: Iterable[Mapping[str, float]]) -> scipy.sparse.csr_array:
    """Return an (n, WORD_BUCKET_COUNT) matrix from `rows` that map term names to values."""
    buckets, values, row_offsets = array("i"), array("f"), array("i", [0])
    for row in rows:
        buckets.extend(map(_hash_term, row))
        values.extend(row.values())
        row_offsets.append(len(values))
    return scipy.sparse.csr_array(
        (values, buckets, row_offsets), shape=(len(row_offsets) - 1, WORD_BUCKET_COUNT)
    )


def _hash_term(term: str) -> int:
    return crc32(term.encode("utf-8", "surrogatepass")) % WORD_BUCKET_COUNT


def _hash_word_terms(text: str) -> list[int]:
    """Return the buckets of the words, the stem bigrams and the binned length of `text`."""
    words = text.split()
    stems = ["", *(word[:_STEM_LENGTH] for word in words), ""]
    terms = [*words, *map(" ".join, pairwise(stems)), f"#{(len(words) ** 2).bit_length()}"]
    return sorted(set(map(_hash_term, terms)))


def _build_word_matrix(texts: Sequence[str]) -> scipy.sparse.csr_array:
    rows = [_hash_word_terms(text) for text in texts]
    row_sizes = np.array([len(row) for row in rows], dtype=np.int32)
    buckets = np.array([bucket for row in rows for bucket in row], dtype=np.int32)
    row_offsets = np.insert(np.cumsum(row_sizes, dtype=np.int32), 0, 0)
    values = 1 / np.sqrt(np.repeat(row_sizes, row_sizes), dtype=np.float32)
    return scipy.sparse.csr_array(
        (values, buckets, row_offsets), shape=(len(texts), WORD_BUCKET_COUNT)
    )
