"""Vectorised hashing of character n-grams."""

from collections.abc import Sequence

import numpy as np
import scipy

from ghirbal_models.utils.scores import FloatArray

LEXICAL_HASH_BITS = 18
LEXICAL_NGRAM_SIZES = range(2, 6)

_HASH_MULTIPLIER = np.uint32(0x9E3779B1)

# For the fields of a dataclass, which would evaluate the full name and so import SciPy.
type SparseMatrix = scipy.sparse.csr_array


def count_ngrams(
    texts: Sequence[str], ngram_sizes: range, hash_bits: int
) -> scipy.sparse.csr_array:
    """Return (n, 2**hash_bits) n-gram counts. Each text is padded with a space at both ends."""
    # The batch size lets a row index and a bucket fit in one 32-bit key, which sorts fastest.
    batch_size = min(1024, (1 << (32 - hash_bits)) - 1)
    batch_counts = [
        _count_batch_ngrams(texts[start : start + batch_size], ngram_sizes, hash_bits)
        for start in range(0, len(texts), batch_size)
    ]
    if not batch_counts:
        return scipy.sparse.csr_array((0, 1 << hash_bits), dtype=np.float32)
    return (
        batch_counts[0]
        if len(batch_counts) == 1
        else scipy.sparse.vstack(batch_counts, format="csr")
    )


def _count_batch_ngrams(
    texts: Sequence[str], ngram_sizes: range, hash_bits: int
) -> scipy.sparse.csr_array:
    utf32_bytes = f" {'  '.join(texts)} ".encode("utf-32-le", "surrogatepass")
    code_points = np.frombuffer(utf32_bytes, dtype="<u4")
    row_keys = np.arange(len(texts) + 1, dtype=np.uint32) << np.uint32(hash_bits)
    character_row_keys = np.repeat(row_keys[:-1], [len(text) + 2 for text in texts])
    hashes = code_points * _HASH_MULTIPLIER
    key_arrays = []
    for size in range(2, ngram_sizes.stop):
        hashes = (
            (hashes ^ (hashes >> np.uint32(15)))[:-1] + code_points[size - 1 :]
        ) * _HASH_MULTIPLIER
        if size in ngram_sizes:
            end_row_keys = character_row_keys[size - 1 :]
            key_arrays.append(
                (end_row_keys | (hashes >> np.uint32(32 - hash_bits)))[
                    character_row_keys[: len(end_row_keys)] == end_row_keys
                ]
            )
    keys, counts = np.unique(np.concatenate(key_arrays), return_counts=True)
    buckets = (keys & np.uint32((1 << hash_bits) - 1)).astype(np.int32)
    return scipy.sparse.csr_array(
        (counts.astype(np.float32), buckets, np.searchsorted(keys, row_keys).astype(np.int32)),
        shape=(len(texts), 1 << hash_bits),
    )


def build_tfidf_matrix(
    texts: Sequence[str], idf: FloatArray | None = None
) -> scipy.sparse.csr_array:
    """Return L2-normalised TF-IDF rows. `idf` is each hash bucket's inverse document frequency."""
    matrix = count_ngrams(texts, LEXICAL_NGRAM_SIZES, LEXICAL_HASH_BITS)
    values = np.sqrt(matrix.data)
    if idf is not None:
        values *= idf[matrix.indices]
    matrix.data = values * values
    norms = np.sqrt(matrix @ np.ones(matrix.shape[1], dtype=np.float32))
    matrix.data = values / np.repeat(norms, np.diff(matrix.indptr))
    return matrix


def compute_ngram_idf(texts: Sequence[str]) -> FloatArray:
    """Return the smoothed inverse document frequency of each bucket of `build_tfidf_matrix`."""
    buckets = count_ngrams(texts, LEXICAL_NGRAM_SIZES, LEXICAL_HASH_BITS).indices
    document_counts = np.bincount(buckets, minlength=1 << LEXICAL_HASH_BITS)
    idf: FloatArray = (1 + np.log((1 + len(texts)) / (1 + document_counts))).astype(np.float32)
    return idf
