"""Subword embeddings, the input of the voting and BiLSTM members. No word is out of vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import scipy

from ghirbal_models.text.ngrams import count_ngrams
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_models.utils.parallel import map_in_parallel, split_into_batches
from ghirbal_models.utils.scores import FloatArray, IntArray

MAX_WORDS = 128
_WORDS_PER_JOB = 1024
_SUBWORD_SIZES = range(3, 7)


def build_subword_matrix(words: Sequence[str], hash_bits: int) -> scipy.sparse.csr_array:
    """Return (words, 2**hash_bits) counts; times the subword table, they give unscaled word
    vectors.
    """
    return count_ngrams(words, _SUBWORD_SIZES, hash_bits)


@dataclass(frozen=True)
class EmbeddedTexts:
    """Text i is `vectors[word_indices[offsets[i] : offsets[i + 1]]]`, which is never empty."""

    vectors: FloatArray
    word_indices: IntArray
    offsets: IntArray
    extra_features: FloatArray | None = None  # (n, e), appended to each vector by `stack_rows`

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    @cached_property
    def mean_vectors(self) -> FloatArray:
        """(n, d): each text's mean word vector."""
        weights = np.repeat(1 / self.lengths, self.lengths).astype(np.float32)
        shape = (len(self.lengths), len(self.vectors))
        mean_vectors: FloatArray = (
            scipy.sparse.csr_array((weights, self.word_indices, self.offsets), shape) @ self.vectors
        )
        return mean_vectors

    def stack_rows(self, rows: IntArray) -> FloatArray:
        """Return (rows, length, d) word vectors. The texts at `rows` must have equal length."""
        positions = np.arange(self.offsets[rows[0] + 1] - self.offsets[rows[0]])
        word_vectors: FloatArray = self.vectors[
            self.word_indices[self.offsets[rows, None] + positions]
        ]
        if self.extra_features is None:
            return word_vectors
        return np.dstack(
            [word_vectors, np.repeat(self.extra_features[rows, None], len(positions), axis=1)]
        )


@dataclass(frozen=True)
class SubwordVectors:
    """A table of hashed subwords, (2**bits, d) in int8, with a scale for each row."""

    table: IntArray
    scales: FloatArray

    @property
    def dimension(self) -> int:
        return int(self.table.shape[1])

    def embed_words(self, words: Sequence[str]) -> FloatArray:
        """Return (words, d) vectors, each with a mean square of 1."""
        jobs = split_into_batches(words, _WORDS_PER_JOB) or [words]
        return np.vstack(map_in_parallel(self._compute_word_vectors, jobs))

    def _compute_word_vectors(self, words: Sequence[str]) -> FloatArray:
        hash_bits = len(self.table).bit_length() - 1
        counts = build_subword_matrix(words, hash_bits)
        # Convert only the used rows to float32: the whole table would take 100 MB per process.
        used_rows, columns = np.unique(counts.indices, return_inverse=True)
        scaled_counts = counts.data * self.scales[used_rows].astype(np.float32)[columns]
        weights = scipy.sparse.csr_array(
            (scaled_counts, columns, counts.indptr), (len(words), len(used_rows))
        )
        sums = weights @ self.table[used_rows].astype(np.float32)
        vectors: FloatArray = sums / np.sqrt((sums * sums).mean(axis=1, keepdims=True) + 1e-12)
        return vectors

    def embed_texts(self, texts: Sequence[str]) -> EmbeddedTexts:
        words_by_text = [text.split(" ", MAX_WORDS)[:MAX_WORDS] for text in texts]
        index_by_word: dict[str, int] = {}
        word_indices = [
            index_by_word.setdefault(word, len(index_by_word))
            for word in chain.from_iterable(words_by_text)
        ]
        offsets = np.cumsum([0, *map(len, words_by_text)])
        return EmbeddedTexts(
            self.embed_words(list(index_by_word)), np.array(word_indices, dtype=np.int64), offsets
        )

    def to_bytes(self) -> bytes:
        return dump_arrays({"table": self.table, "scales": self.scales})

    @classmethod
    def from_bytes(cls, data: bytes) -> SubwordVectors:
        arrays = load_arrays(data)
        return cls(arrays["table"], arrays["scales"])
