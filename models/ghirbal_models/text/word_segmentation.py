"""Word segmentation with a unigram model of frequent words.

Words are concatenated in hashtags and in phrases spelt letter by letter. A word may also be split,
or have a letter doubled, to evade a filter.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import add

import numpy as np
from numpy.typing import NDArray

from ghirbal_models.text.symbols import remove_symbols
from ghirbal_models.utils.arrays import dump_arrays, load_arrays

SEGMENTER_FILE = "spacing.npz"

_LETTER_RUN = re.compile(r"[ء-ي]{6,1000}")
_WORD = re.compile(r"[ء-ي]{1,14}")
_DOUBLED_LETTER = re.compile(r"([ء-ي])\1")
_MAX_VOCABULARY_SIZE = 80_000
_MIN_LONG_RUN_LENGTH = 11  # few words have this many letters
# Log probabilities of an out-of-vocabulary word, of each of its letters, and of a spurious space.
_UNKNOWN_WORD_SCORE, _UNKNOWN_LETTER_SCORE, _JOIN_SCORE = -10.0, -2.1, -1.0
_LATIN_WORD_SCORE = -9.0
_MAX_UNKNOWN_JOIN_LENGTH = 10
_UNLISTED_LETTER_PENALTY = 10.0  # relative to the log probability of the rarest word


def fit_word_segmenter(texts: Sequence[str]) -> bytes:
    """Return the content of `SEGMENTER_FILE`: the most frequent words of `texts`, with counts.

    It also lists the bigrams that are normally written separately although their concatenation is a
    word.
    """
    word_counts = Counter(word for text in texts for word in text.split() if _WORD.fullmatch(word))
    bigram_counts = Counter(
        bigram
        for text in texts
        for bigram in pairwise(text.split())
        if "".join(bigram) in word_counts
    )
    misspellings = {
        "".join(pair)
        for pair, count in bigram_counts.items()
        if count > 3 * word_counts["".join(pair)]
    }
    misspellings |= {
        candidate
        for candidate in word_counts
        if any(
            word_counts[variant] > 20 * word_counts[candidate]
            for variant in _list_undoubled_variants(candidate)
        )
    }
    vocabulary = dict(
        sorted(
            entry
            for entry in word_counts.most_common(_MAX_VOCABULARY_SIZE)
            if entry[0] not in misspellings
        )
    )
    separate_bigrams = [
        "+".join(bigram)
        for bigram, count in bigram_counts.items()
        if 0 < vocabulary.get("".join(bigram), 0) <= 20 * count
    ]
    counts = np.array(list(vocabulary.values()), dtype=np.int32)
    return dump_arrays(
        {
            "words": _encode_words(vocabulary),
            "counts": counts,
            "apart": _encode_words(sorted(separate_bigrams)),
        }
    )


def enable_symbol_removal(data: bytes, latin_words: Iterable[str]) -> bytes:
    """Return the segmenter file `data`, changed to remove symbols and to move emoji to the end.

    `latin_words` are the words in Latin script that may be joined across a symbol.
    """
    return dump_arrays({**load_arrays(data), "latin": _encode_words(sorted(latin_words))})


def _encode_words(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer(" ".join(words).encode(), dtype=np.uint8)


def _list_undoubled_variants(word: str) -> list[str]:
    return [
        word[: match.start()] + word[match.end() - 1 :] for match in _DOUBLED_LETTER.finditer(word)
    ]


class WordSegmenter:
    def __init__(self, data: bytes) -> None:
        arrays = load_arrays(data)
        words, counts = arrays["words"].tobytes().decode().split(), arrays["counts"]
        log_probabilities: list[float] = np.log(counts / counts.sum()).tolist()
        self._log_probabilities = dict(zip(words, log_probabilities, strict=True))
        self._max_word_length = max(map(len, words), default=1)
        self._unlisted_letter_score = min(log_probabilities, default=0) - _UNLISTED_LETTER_PENALTY
        # A pack of format 1 has no bigram list, and only splits long runs.
        self._has_bigram_list = "apart" in arrays
        separate_bigrams = (
            arrays["apart"].tobytes().decode().split() if self._has_bigram_list else []
        )
        self._separate_bigrams = frozenset(separate_bigrams)
        self._correct_word_cached = lru_cache(1 << 16)(self._correct_word)
        # The members of a pack of format 1 or 2 were trained on texts with their symbols.
        self._removes_symbols = "latin" in arrays
        self._latin_words = frozenset(
            arrays["latin"].tobytes().decode().split() if self._removes_symbols else ()
        )

    def segment_text(self, text: str) -> str:
        if not self._removes_symbols:
            return self._segment_words(text.split(" "))
        words, emoji = remove_symbols(text, self._score_fragment)
        return " ".join([self._segment_words(words), *emoji]).strip()

    def _segment_words(self, words: list[str]) -> str:
        vocabulary = self._log_probabilities
        if self._has_bigram_list and not vocabulary.keys().isdisjoint(
            map(add, words[:-1], words[1:], strict=True)
        ):
            words = self._join_split_words(words)
        return " ".join(
            [word if word in vocabulary else self._correct_word_cached(word) for word in words]
        )

    def _score_word(self, word: str) -> float:
        return self._log_probabilities.get(
            word, _UNKNOWN_WORD_SCORE + _UNKNOWN_LETTER_SCORE * len(word)
        )

    def _score_fragment(self, word: str, is_joined: bool) -> float:
        if word in self._latin_words:
            return _LATIN_WORD_SCORE
        if not is_joined or word in self._log_probabilities:
            return self._score_word(word)
        is_plausible = len(word) <= _MAX_UNKNOWN_JOIN_LENGTH and _WORD.fullmatch(word)
        return self._score_word(word) + _JOIN_SCORE if is_plausible else -np.inf

    def _join_split_words(self, words: list[str]) -> list[str]:
        """Return the most probable segmentation in which any two adjacent `words` may be joined."""
        gains = [0.0, 0.0]  # maximum score gain from joins, by prefix length
        for first, second in pairwise(words):
            gains.append(gains[-1])
            if (
                first + second in self._log_probabilities
                and f"{first}+{second}" not in self._separate_bigrams
            ):
                separate_score = self._score_word(first) + self._score_word(second)
                gains[-1] = max(
                    gains[-1],
                    gains[-3]
                    + self._log_probabilities[first + second]
                    + _JOIN_SCORE
                    - separate_score,
                )
        joined_words, end = [], len(words)
        while end:
            start = end - (2 if gains[end] > gains[end - 1] else 1)
            joined_words.append("".join(words[start:end]))
            end = start
        return joined_words[::-1]

    def _correct_word(self, word: str) -> str:
        if self._has_bigram_list and _WORD.fullmatch(word):
            for variant in filter(
                self._log_probabilities.__contains__, _list_undoubled_variants(word)
            ):
                return variant
        return _LETTER_RUN.sub(self._split_letter_run, word)

    def _split_letter_run(self, match: re.Match[str]) -> str:
        word = match[0]
        parts = self._find_most_probable_split(word)
        # A long rare word splits into many short tokens, and is left unsplit.
        is_long_run = len(word) >= max(_MIN_LONG_RUN_LENGTH, 3 * len(parts))
        is_whole_word = self._has_bigram_list and word == match.string
        is_split_more_probable = is_whole_word and sum(
            map(self._score_word, parts)
        ) > self._score_word(word)
        return " ".join(parts) if is_long_run or is_split_more_probable else word

    def _find_most_probable_split(self, run: str) -> list[str]:
        """Return `run` as vocabulary words and runs of unlisted letters, by the Viterbi algorithm.

        The result equals that of `tokenizers.models.Unigram`, whose trie would take 70 MB.
        """
        get_score, max_length = self._log_probabilities.get, self._max_word_length
        scores, starts = [0.0], [0]  # by prefix length: its score, and the start of its last part
        for end, letter in enumerate(run, 1):
            best_start = end - 1
            best_score = scores[-1] + get_score(letter, self._unlisted_letter_score)
            for start in range(end - 2, max(end - max_length, 0) - 1, -1):
                score = get_score(run[start:end])
                if score is not None and (score := score + scores[start]) >= best_score:
                    best_score, best_start = score, start
            scores.append(best_score)
            starts.append(best_start)
        parts: list[str] = []
        end, is_next_unlisted = len(run), False
        while end:
            part = run[starts[end] : end]
            is_unlisted = part not in self._log_probabilities
            parts.append(part + parts.pop() if is_unlisted and is_next_unlisted else part)
            end, is_next_unlisted = starts[end], is_unlisted
        return parts[::-1]
