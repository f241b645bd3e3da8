"""A binary document-term matrix. A term is a word, a hashtag, an emoji or a two-word phrase."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from ghirbal_core.trends.word_keys import (
    SEPARATOR_KEY,
    WordKeySequences,
    compute_bigram_keys,
    get_stop_word_keys,
    is_emoji,
)
from ghirbal_models.utils.scores import BoolArray, IntArray


@dataclass(frozen=True)
class TermMatrix:
    """Stop words are excluded, except in a phrase with a content word."""

    keys: IntArray  # of each column: the words, then the phrases, then the emoji
    word_count: int
    matrix: csr_array  # (texts, terms), 1 where the text contains the term

    @classmethod
    def from_word_keys(cls, sequences: WordKeySequences) -> TermMatrix:
        keys, rows = sequences.keys, np.repeat(np.arange(len(sequences.lengths)), sequences.lengths)
        emoji_mask = is_emoji(keys)
        is_word = (keys != SEPARATOR_KEY) & ~emoji_mask
        is_content_word = is_word & ~np.isin(keys, list(get_stop_word_keys()))
        is_bigram = (rows[:-1] == rows[1:]) & is_word[:-1] & is_word[1:]
        bigram_starts = np.flatnonzero(is_bigram & (is_content_word[:-1] | is_content_word[1:]))
        keys_by_kind = (
            keys[is_content_word],
            compute_bigram_keys(keys[bigram_starts], keys[bigram_starts + 1]),
            keys[emoji_mask],
        )
        unique_keys, columns = zip(
            *(np.unique(kind_keys, return_inverse=True) for kind_keys in keys_by_kind), strict=True
        )
        column_offsets = np.cumsum([0, *map(len, unique_keys)])
        matrix = build_incidence_matrix(
            np.concatenate([rows[is_content_word], rows[bigram_starts], rows[emoji_mask]]),
            np.concatenate(
                [
                    offset + kind_columns
                    for offset, kind_columns in zip(column_offsets, columns, strict=False)
                ]
            ),
            (len(sequences.lengths), column_offsets[-1]),
        )
        return cls(np.concatenate(unique_keys), len(unique_keys[0]), matrix)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def take_rows(self, rows: IntArray) -> TermMatrix:
        return replace(self, matrix=self.matrix[rows])

    @cached_property
    def word_matrix(self) -> csr_array:
        return self.matrix[:, : self.word_count]

    @cached_property
    def _csc_matrix(self) -> csc_array:
        return self.matrix.tocsc()

    def get_rows_with_term(self, column: int) -> IntArray:
        """Return the sorted rows that contain the term in `column`."""
        start, end = self._csc_matrix.indptr[column : column + 2]
        return np.asarray(self._csc_matrix.indices[start:end])

    def match_any_key(self, keys: IntArray) -> BoolArray:
        return np.asarray(self.matrix @ np.isin(self.keys, keys).astype(np.int32) > 0)


def build_incidence_matrix(rows: IntArray, columns: IntArray, shape: tuple[int, int]) -> csr_array:
    """Return a matrix of `shape` with 1 at each (`rows`, `columns`) coordinate, even
    if repeated.
    """
    return csr_array((np.ones(len(rows), dtype=np.int32), (rows, columns)), shape=shape).sign()
