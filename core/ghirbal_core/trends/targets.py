"""Infers a text's targets from the group names that it contains."""

from collections.abc import Mapping

import numpy as np

from ghirbal_core.search.tokenisation import load_word_list
from ghirbal_core.trends.term_matrix import TermMatrix
from ghirbal_core.trends.word_keys import compute_word_key
from ghirbal_models.normalise import normalise
from ghirbal_models.text.affixes import GROUP_NAME_PREFIXES, expand_suffix_notation
from ghirbal_models.utils.scores import BoolArray, IntArray


def _compute_entry_keys(entries: list[str]) -> IntArray:
    """Return the keys of every form of `entries`, which are in suffix notation."""
    forms = [
        prefix + stem + suffix
        for entry in entries
        for stem, suffix in expand_suffix_notation(entry)
        for prefix in GROUP_NAME_PREFIXES
    ]
    return np.array([compute_word_key(normalise(form)) for form in forms], dtype=np.int64)


def match_target_groups(term_matrix: TermMatrix) -> Mapping[str, BoolArray]:
    """Return, for each target, a mask of the texts that name one of its groups."""
    entries_by_target: Mapping[str, list[str]] = load_word_list("targets")
    return {
        target: term_matrix.match_any_key(_compute_entry_keys(entries))
        for target, entries in entries_by_target.items()
    }
