"""Text signatures: the hashed word sequences that near-duplicate clustering compares."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from ghirbal_core.search.tokenisation import (
    HASHTAG_PATTERN,
    get_stop_words,
    load_word_list,
    tokenise_text,
)
from ghirbal_models.text.affixes import strip_leading_clitics
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_models.utils.scores import BoolArray, IntArray

CONTENT_BIT = 1  # set in the key of a word that is no stop word, number, emoji or part of a hashtag

# A text is taken for a truncated copy of any text that starts with all but its last word. Such a
# prefix must be longer where the sign of truncation is weaker.
_MIN_MARKED_PREFIX_WORDS = 4
_MIN_DOTTED_PREFIX_WORDS = 7  # writers also end a sentence with "..."
_MIN_UNMARKED_PREFIX_WORDS = 12
_ELLIPSIS_PATTERN = re.compile(r"(?:(?P<mark>…)|\.\.\.)\s*(?:https?://\S+\s*)?\Z")
_ELLIPSIS_SEARCH_LENGTH = 200


@cache
def _get_uninformative_words() -> frozenset[str]:
    """Return the stop words, and the words of formulas that unrelated posts quote in full."""
    return get_stop_words() | set(tokenise_text(" ".join(load_word_list("formulas"))))


def is_content_word(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word not in _get_uninformative_words()


@lru_cache(maxsize=2**17)
def _hash_word(word: str) -> int:
    return zlib.crc32(strip_leading_clitics(word).encode()) & ~CONTENT_BIT | is_content_word(word)


def _compute_word_keys(text: str, words: Sequence[str]) -> list[int]:
    keys = list(map(_hash_word, words))
    if hashtags := HASHTAG_PATTERN.findall(text):
        # Unrelated posts share a long hashtag, and hashtags usually come last.
        remaining_counts = Counter(tokenise_text(" ".join(hashtags)))
        for position in reversed(range(len(words))):
            if remaining_counts[words[position]] > 0:
                remaining_counts[words[position]] -= 1
                keys[position] &= ~CONTENT_BIT
    return keys


def _may_be_truncated(text: str, word_count: int) -> bool:
    ellipsis = _ELLIPSIS_PATTERN.search(text[-_ELLIPSIS_SEARCH_LENGTH:])
    if ellipsis and (ellipsis["mark"] or text.startswith("RT ")):
        return word_count > _MIN_MARKED_PREFIX_WORDS
    if ellipsis or text.startswith("RT "):
        return word_count > _MIN_DOTTED_PREFIX_WORDS
    return word_count > _MIN_UNMARKED_PREFIX_WORDS


@dataclass(frozen=True)
class TextSignatures:
    """`keys` concatenates the word keys of all texts; the other arrays have one value per text."""

    ids: IntArray
    lengths: IntArray
    may_be_truncated: BoolArray
    keys: NDArray[np.uint32]

    @classmethod
    def from_texts(
        cls, ids: Sequence[int], texts: Sequence[str], words_by_text: Sequence[Sequence[str]]
    ) -> TextSignatures:
        """`words_by_text` is `tokenise_text` of each of `texts`."""
        keys_by_text = list(map(_compute_word_keys, texts, words_by_text, strict=True))
        lengths = list(map(len, keys_by_text))
        return cls(
            np.array(ids, dtype=np.int64),
            np.array(lengths, dtype=np.int64),
            np.array(list(map(_may_be_truncated, texts, lengths, strict=True)), dtype=bool),
            np.array([key for keys in keys_by_text for key in keys], dtype=np.uint32),
        )

    @classmethod
    def concatenate_parts(cls, parts: Sequence[TextSignatures]) -> TextSignatures:
        parts = [cls.from_texts([], [], []), *parts]
        return cls(
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.lengths for part in parts]),
            np.concatenate([part.may_be_truncated for part in parts]),
            np.concatenate([part.keys for part in parts]),
        )

    def count_content_words(self) -> IntArray:
        content_positions = np.flatnonzero(self.keys & CONTENT_BIT)
        return np.diff(np.searchsorted(content_positions, np.cumsum(self.lengths)), prepend=0)

    def select_texts(self, mask: BoolArray) -> TextSignatures:
        return TextSignatures(
            self.ids[mask],
            self.lengths[mask],
            self.may_be_truncated[mask],
            self.keys[np.repeat(mask, self.lengths)],
        )

    def to_bytes(self) -> bytes:
        return dump_arrays(
            {
                "ids": self.ids,
                "lengths": self.lengths,
                "may_be_truncated": self.may_be_truncated,
                "keys": self.keys,
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> TextSignatures:
        arrays = load_arrays(data)
        return cls(arrays["ids"], arrays["lengths"], arrays["may_be_truncated"], arrays["keys"])
