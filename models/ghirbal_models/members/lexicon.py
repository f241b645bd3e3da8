"""Embeddings of whole words and short phrases, as in AraVec and word2vec files."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ghirbal_models.members.subword_vectors import MAX_WORDS, EmbeddedTexts
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_models.utils.scores import FloatArray, IntArray

MAX_PHRASE_WORDS = 3

_UNKNOWN_ROW = 0
_DOUBLED_VOWEL = re.compile(r"([ويا])\1")
_DETACHED_PARTICLE = re.compile(r"\b(و|يا) (?=\w)")
_PARTICLE_PREFIX = re.compile(r"^(و|يا)")


def apply_aravec_normalisation(normalised_text: str) -> str:
    """Apply AraVec's additional normalisation.

    Entries and texts both get it, so it suits any file.
    """
    return _DETACHED_PARTICLE.sub(r"\1", _DOUBLED_VOWEL.sub(r"\1", normalised_text))


class LexiconVectors:
    """Has the interface of `SubwordVectors`. `table` is (entries, d) in int8, at any scale."""

    def __init__(self, entries: Sequence[str], table: IntArray) -> None:
        self._rows = {entry: row for row, entry in enumerate(entries, _UNKNOWN_ROW + 1)}
        self._table = np.vstack([np.zeros_like(table[:1]), table])
        self.dimension = int(table.shape[1])

    def embed_words(self, words: Sequence[str]) -> FloatArray:
        """Return (words, d) vectors with a mean square of 1; an unknown word's vector is 0."""
        return self._get_normalised_vectors(
            np.array(
                [self._get_entry_row(apply_aravec_normalisation(word)) for word in words],
                dtype=np.int64,
            )
        )

    def embed_texts(self, texts: Sequence[str]) -> EmbeddedTexts:
        rows_by_text = [
            list(filter(None, self._iter_entry_rows(text))) or [_UNKNOWN_ROW] for text in texts
        ]
        rows, word_indices = np.unique(
            np.fromiter(chain(*rows_by_text), np.int64), return_inverse=True
        )
        return EmbeddedTexts(
            self._get_normalised_vectors(rows),
            word_indices,
            np.cumsum([0, *map(len, rows_by_text)]),
        )

    def _iter_entry_rows(self, text: str) -> Iterator[int]:
        """Yield the table rows of the entries in `text`, by greedy longest match."""
        words = apply_aravec_normalisation(text).split(" ", MAX_WORDS)[:MAX_WORDS]
        start = 0
        while start < len(words):
            stop = min(start + MAX_PHRASE_WORDS, len(words))
            while stop > start + 1 and " ".join(words[start:stop]) not in self._rows:
                stop -= 1
            yield self._get_entry_row(" ".join(words[start:stop]))
            start = stop

    def _get_entry_row(self, entry: str) -> int:
        return self._rows.get(entry) or self._rows.get(
            _PARTICLE_PREFIX.sub("", entry), _UNKNOWN_ROW
        )

    def _get_normalised_vectors(self, rows: IntArray) -> FloatArray:
        raw_vectors = self._table[rows].astype(np.float32)
        vectors: FloatArray = raw_vectors / np.sqrt(
            (raw_vectors * raw_vectors).mean(axis=1, keepdims=True) + 1e-12
        )
        return vectors

    def to_bytes(self) -> bytes:
        entries = np.frombuffer("\n".join(self._rows).encode(), dtype=np.uint8)
        return dump_arrays({"entries": entries, "table": self._table[_UNKNOWN_ROW + 1 :]})

    @classmethod
    def from_bytes(cls, data: bytes) -> LexiconVectors:
        arrays = load_arrays(data)
        return cls(arrays["entries"].tobytes().decode().split("\n"), arrays["table"])
