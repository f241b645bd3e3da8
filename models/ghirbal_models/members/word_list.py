"""The word list member: a linear model over offensive stems, including those absent
from training.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import scipy

from ghirbal_models.text.affixes import WORD_LIST_ARTICLES, WORD_LIST_PARTICLES, WORD_LIST_SUFFIXES
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_models.utils.scores import FloatArray, IntArray

_PREFIXES = (*WORD_LIST_ARTICLES, *WORD_LIST_PARTICLES)
_PREFIXES_BY_FIRST_LETTER = {
    letter: tuple(prefix for prefix in _PREFIXES if prefix[:1] in ("", letter))
    for letter in {prefix[0] for prefix in _PREFIXES if prefix}
}


class StemMatcher:
    """Matches listed stems in normalised texts, allowing Arabic prefixes and suffixes."""

    def __init__(self, stems: Sequence[str], categories: IntArray) -> None:
        self.stems, self.categories = stems, categories
        self._row_by_form = {
            stem + suffix: row
            for suffix in (*WORD_LIST_SUFFIXES, "")
            for row, stem in enumerate(stems, 1)
            if len(stem) > 2 or not suffix
        }
        self._find_stem_row_cached = lru_cache(1 << 16)(self._find_stem_row)

    def _find_stem_row(self, word: str) -> int:
        """Return the 1-based row of the stem of `word`, or 0 if it is not listed."""
        for prefix in _PREFIXES_BY_FIRST_LETTER.get(word[0], ("",)):
            if (
                (row := self._row_by_form.get(word.removeprefix(prefix)))
                and word.startswith(prefix)
                and (len(word) - len(prefix) > 2 or prefix in WORD_LIST_ARTICLES)
            ):
                return row
        return 0

    def build_feature_matrix(self, texts: Sequence[str]) -> scipy.sparse.csr_array:
        """Return (n, stems + categories): stem indicators, then the square root of each category
        count.
        """
        rows_by_text = [
            sorted(set(filter(None, map(self._find_stem_row_cached, text.split()))))
            for text in texts
        ]
        columns = np.fromiter(chain.from_iterable(rows_by_text), np.int32) - 1
        row_offsets = np.cumsum([0, *map(len, rows_by_text)], dtype=np.int32)
        indicators = scipy.sparse.csr_array(
            (np.ones(len(columns), np.float32), columns, row_offsets), (len(texts), len(self.stems))
        )
        counts = np.sqrt(
            indicators @ np.eye(self.categories.max() + 1, dtype=np.float32)[self.categories]
        )
        return scipy.sparse.hstack([indicators, scipy.sparse.csr_array(counts)], format="csr")


class WordListMember:
    """`weights` and `bias` apply to the columns of `StemMatcher.build_feature_matrix`."""

    def __init__(self, matcher: StemMatcher, weights: FloatArray, bias: FloatArray) -> None:
        self._matcher, self._weights, self._bias = matcher, weights, bias

    def compute_features(self, texts: Sequence[str]) -> FloatArray:
        logits: FloatArray = self._matcher.build_feature_matrix(texts) @ self._weights + self._bias
        return logits

    def to_bytes(self) -> bytes:
        matcher_arrays = {"stems": np.array(self._matcher.stems), "kinds": self._matcher.categories}
        return dump_arrays({**matcher_arrays, "weights": self._weights, "bias": self._bias})

    @classmethod
    def from_bytes(cls, data: bytes) -> WordListMember:
        arrays = load_arrays(data)
        matcher = StemMatcher(arrays["stems"].tolist(), arrays["kinds"])
        return cls(matcher, arrays["weights"], arrays["bias"])
