"""Matching of each option's keywords in normalised texts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ghirbal_models.task import LabelHint, Task
from ghirbal_models.text.affixes import WORD_LIST_ARTICLES, WORD_LIST_PARTICLES, WORD_LIST_SUFFIXES
from ghirbal_models.utils.scores import BoolArray

_MIN_INFLECTED_LENGTH = 3  # affixes would turn a shorter keyword into other words
_PUNCTUATION = ".,;:!?\"'()[]«»“”،؛؟#"


class KeywordMatcher:
    """A word matches with Arabic affixes if the task is in that script; a phrase, as
    a substring.
    """

    def __init__(self, hints: Sequence[LabelHint], task: Task) -> None:
        is_arabic = task.script == "Arabic"
        self._option_count = len(hints)
        self._prefixes = (*WORD_LIST_ARTICLES, *WORD_LIST_PARTICLES) if is_arabic else ("",)
        self._columns_by_form: dict[str, set[int]] = defaultdict(set)
        self._phrases: list[tuple[str, int]] = []
        for column, hint in enumerate(hints):
            for keyword in filter(None, map(task.normalise_input, hint.keywords)):
                stem = keyword.casefold().strip(_PUNCTUATION + " \t\n")
                if not stem.isalnum():
                    self._phrases += [(stem, column)] if stem else []
                    continue
                is_inflected = is_arabic and len(stem) >= _MIN_INFLECTED_LENGTH
                for suffix in ("", *WORD_LIST_SUFFIXES) if is_inflected else ("",):
                    self._columns_by_form[stem + suffix].add(column)
        self._find_columns = lru_cache(1 << 17)(self._find_columns_uncached)

    def _find_columns_uncached(self, token: str) -> tuple[int, ...]:
        word = token.casefold().strip(_PUNCTUATION)
        return tuple(
            column
            for prefix in self._prefixes
            if word.startswith(prefix) and (len(prefix) != 1 or len(word) > _MIN_INFLECTED_LENGTH)
            for column in self._columns_by_form.get(word[len(prefix) :], ())
        )

    def match_texts(self, texts: Sequence[str]) -> BoolArray:
        """Return an (n, options) mask of the texts that contain a keyword of each option."""
        match_mask = np.zeros((len(texts), self._option_count), dtype=bool)
        if self._columns_by_form:
            for row, text in enumerate(texts):
                for columns in filter(None, map(self._find_columns, text.split())):
                    match_mask[row, columns] = True
        folded_texts = [text.casefold() for text in texts] if self._phrases else []
        for phrase, column in self._phrases:
            match_mask[:, column] |= np.array([phrase in text for text in folded_texts], dtype=bool)
        return match_mask
