"""Converts a text to word keys, and recovers a key's most common surface form.

A word's key is a hash of its normalised form, without a leading article or conjunction. A hashtag
is one word. Mentions, links and email addresses are not words, so no result can name an account.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import regex

from ghirbal_core.masking.masker import TextMasker
from ghirbal_core.search.tokenisation import HASHTAG_PATTERN, load_word_list
from ghirbal_models.normalise import fold_characters, hash_text, normalise
from ghirbal_models.text.affixes import strip_leading_clitics
from ghirbal_models.utils.scores import BoolArray, IntArray

# Increment when the output of `compute_text_keys` changes, to invalidate caches.
WORD_KEYS_VERSION = 2
SEPARATOR_KEY = 0  # the key of punctuation and numbers; no phrase spans it

_MASKER = TextMasker()
_SURFACE_WORD_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WORD_PATTERN = regex.compile(r"\p{L}.|.\p{L}")
_EMOJI_PATTERN = regex.compile(r"\p{Extended_Pictographic}")
# A word adjacent to a term in this share of its occurrences is part of the same phrase.
_MIN_COLLOCATION_SHARE = 0.8


@lru_cache(maxsize=2**18)
def compute_word_key(word: str) -> int:
    """Return the key of the normalised `word`: odd for an emoji, and otherwise even."""
    if _WORD_PATTERN.search(word):
        return hash_text(strip_leading_clitics(word)) & ~1
    return hash_text(word) | 1 if _EMOJI_PATTERN.match(word) else SEPARATOR_KEY


def is_emoji(keys: IntArray) -> BoolArray:
    return np.asarray(keys & 1, dtype=bool)


def compute_bigram_keys(first: IntArray, second: IntArray) -> IntArray:
    """Return the key of each (`first`, `second`) bigram. Integer overflow is intended."""
    return first * np.int64(0x5851F42D4C957F2D) + (second ^ (second >> 29))


@cache
def get_stop_word_keys() -> frozenset[int]:
    """Return the keys of the stop words, with and without the conjunction prefix."""
    words = normalise(" ".join(load_word_list("common"))).split()
    return frozenset(compute_word_key(prefix + word) for word in words for prefix in ("", "و"))


def _normalise_hashtag(tag: str) -> str:
    return "_".join(normalise(tag).split())


def _remove_identifiers(text: str) -> str:
    """Return `text` without handles and links, whose parts must not become terms of a report."""
    return _MASKER.mask_text(text, lambda _: " URL ")  # normalisation drops this placeholder


def _split_normalised_words(masked_text: str) -> list[str]:
    parts = HASHTAG_PATTERN.split(masked_text)
    words = normalise(parts[0]).split()
    for tag, following_text in zip(parts[1::2], parts[2::2], strict=True):
        words += [_normalise_hashtag(tag), *normalise(following_text).split()]
    return words


def compute_text_keys(text: str) -> list[int]:
    return list(map(compute_word_key, _split_normalised_words(_remove_identifiers(text))))


@dataclass(frozen=True)
class WordKeySequences:
    """The concatenated word `keys` of several texts, with each text's key count in `lengths`."""

    keys: IntArray
    lengths: IntArray

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> WordKeySequences:
        keys_by_text = [compute_text_keys(text) for text in texts]
        keys = np.array([key for keys in keys_by_text for key in keys], dtype=np.int64)
        return cls(keys, np.array([len(keys) for keys in keys_by_text], dtype=np.int64))

    @classmethod
    def concatenate_parts(cls, parts: Sequence[WordKeySequences]) -> WordKeySequences:
        keys = np.concatenate([part.keys for part in parts])
        return cls(keys, np.concatenate([part.lengths for part in parts]))

    def take_rows(self, rows: IntArray) -> WordKeySequences:
        lengths = self.lengths[rows]
        offsets = np.cumsum(self.lengths)[rows] - np.cumsum(lengths)
        return WordKeySequences(
            self.keys[np.arange(lengths.sum()) + np.repeat(offsets, lengths)], lengths
        )


@dataclass(frozen=True)
class _TermOccurrence:
    """An occurrence of a word or phrase in one text, at `keys[start:end]`."""

    keys: Sequence[int]
    surface_forms: Sequence[str]
    start: int
    end: int

    def get_neighbour_key(self, offset: int) -> int:
        """Return the key `offset` words before (negative) or after the occurrence."""
        index = self.start + offset if offset < 0 else self.end + offset - 1
        return self.keys[index] if 0 <= index < len(self.keys) else SEPARATOR_KEY


def _find_occurrence(key: int, text: str) -> _TermOccurrence | None:
    masked_text = _remove_identifiers(text)
    words = _split_normalised_words(masked_text)
    keys = list(map(compute_word_key, words))
    key_array = np.array(keys, dtype=np.int64)
    bigram_keys = compute_bigram_keys(key_array[:-1], key_array[1:]).tolist()
    if key not in keys and key not in bigram_keys:
        return None
    start, length = (keys.index(key), 1) if key in keys else (bigram_keys.index(key), 2)
    surface_forms = {
        fold_characters(word): word for word in _SURFACE_WORD_PATTERN.findall(masked_text)
    }
    surface_forms |= {
        _normalise_hashtag(tag): f"#{tag}" for tag in HASHTAG_PATTERN.findall(masked_text)
    }
    return _TermOccurrence(
        keys, [surface_forms.get(word, word) for word in words], start, start + length
    )


def _measure_phrase_extent(occurrences: Sequence[_TermOccurrence], direction: int) -> int:
    """Return how many words in `direction` (-1 or 1) are collocated with the term, ignoring
    trailing stop words.
    """
    extent = distance = 0
    while True:
        distance += 1
        neighbours = Counter(
            occurrence.get_neighbour_key(direction * distance) for occurrence in occurrences
        )
        ((key, count),) = neighbours.most_common(1)
        if key == SEPARATOR_KEY or key & 1 or count < _MIN_COLLOCATION_SHARE * len(occurrences):
            return extent
        if key not in get_stop_word_keys():
            extent = distance


def find_surface_form(key: int, texts: Iterable[str], *, whole_phrase: bool = False) -> str:
    """Return the most common surface form of `key` in `texts`, or "" if it does not occur."""
    occurrences = [match for text in texts if (match := _find_occurrence(key, text))]
    if not occurrences:
        return ""
    left_extent, right_extent = (
        (_measure_phrase_extent(occurrences, -1), _measure_phrase_extent(occurrences, 1))
        if whole_phrase
        else (0, 0)
    )
    form_counts = Counter(
        " ".join(
            occurrence.surface_forms[
                max(0, occurrence.start - left_extent) : occurrence.end + right_extent
            ]
        )
        for occurrence in occurrences
    )
    return form_counts.most_common(1)[0][0]
