"""Removal of punctuation and symbols, which evade a filter inside a word or in place of a space.

The rule covers every character that is not a letter or digit, so no list of marks is needed.
"""

from collections import Counter
from collections.abc import Callable

import regex

_WORD_CHARACTERS = r"\p{L}\p{N}\p{M}"
_SYMBOL = regex.compile(rf"[^{_WORD_CHARACTERS} ]")
_SYMBOL_RUN = regex.compile(rf"[^{_WORD_CHARACTERS} ][^{_WORD_CHARACTERS}]*+")
_MAX_JOINED_LENGTH = 16
# An emoji that recurs so often between words, or pieces of words, is a separator.
_MIN_SEPARATOR_COUNT = 3
# In a longer chain of fragments the symbols stand for spaces, so a join needs more evidence.
_MAX_SHORT_CHAIN_LENGTH, _LONG_CHAIN_JOIN_SCORE = 3, -4.0

EMOJI = regex.compile(r"\p{Extended_Pictographic}")
_INNER_EMOJI = regex.compile(r"(?<=\p{L} )\p{Extended_Pictographic}(?= \p{L})")

# The log probability of a word; `is_joined` says that it is a concatenation of fragments.
WordScorer = Callable[[str, bool], float]


def remove_symbols(text: str, score_word: WordScorer) -> tuple[list[str], list[str]]:
    """Return the words of normalised `text`, and its distinct emoji.

    Fragments that only symbols separate are joined where `score_word` makes that more probable.
    """
    if not _SYMBOL.search(text):
        return text.split(), []
    words: list[str] = []
    fragments: list[str] = []
    for segment in _SYMBOL_RUN.split(text):
        segment_words = segment.split()
        fragments += segment_words[:1]
        if len(segment_words) > 1:
            words += _join_fragments(fragments, score_word) + segment_words[1:-1]
            fragments = segment_words[-1:]
    return words + _join_fragments(fragments, score_word), _list_emoji(text)


def _list_emoji(text: str) -> list[str]:
    all_emoji = EMOJI.findall(text)
    distinct_emoji = dict.fromkeys(all_emoji)
    if len(all_emoji) < _MIN_SEPARATOR_COUNT:
        return list(distinct_emoji)
    inner_counts = Counter(_INNER_EMOJI.findall(text))
    return [emoji for emoji in distinct_emoji if inner_counts[emoji] < _MIN_SEPARATOR_COUNT]


def _join_fragments(fragments: list[str], score_word: WordScorer) -> list[str]:
    """Return the most probable way to join consecutive `fragments`, by dynamic programming."""
    if len(fragments) < 2:
        return fragments
    join_score = _LONG_CHAIN_JOIN_SCORE if len(fragments) > _MAX_SHORT_CHAIN_LENGTH else 0.0
    best = [(0.0, 0)]  # by prefix length: its score, and the start of its last word
    for end, word in enumerate(fragments, 1):
        candidates = [(best[end - 1][0] + score_word(word, False), end - 1)]
        for start in range(end - 2, -1, -1):
            if len(word := fragments[start] + word) > _MAX_JOINED_LENGTH:
                break
            candidates.append((best[start][0] + score_word(word, True) + join_score, start))
        best.append(max(candidates))
    words, end = [], len(fragments)
    while end:
        start = best[end][1]
        words.append("".join(fragments[start:end]))
        end = start
    return words[::-1]
