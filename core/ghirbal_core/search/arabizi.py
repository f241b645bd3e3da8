"""Recognises the Arabizi spellings of an Arabic word, such as laje2 and laji2in for لاجئ."""

import re
from collections.abc import Iterable

_CONSONANT_SPELLINGS = {
    "ب": "b",
    "ت": "t",
    "ث": "th|t|s",
    "ج": "dj|j|g",
    "ح": "7|h",
    "خ": "kh|5|7",
    "د": "d",
    "ذ": "dh|th|d|z",
    "ر": "r",
    "ز": "z",
    "س": "s",
    "ش": "sh|ch",
    "ص": "s|9",
    "ض": "dh|d|9",
    "ط": "t|6",
    "ظ": "dh|th|z|d|6",
    "ع": "3|aa",
    "غ": "gh|8|3",
    "ف": "f|v|ph",
    "ق": "q|k|2|g|8|9",
    "ك": "k|c",
    "ل": "l",
    "م": "m",
    "ن": "n",
    "ه": "h",
}
# A long vowel requires one of its letters; the short vowels around it are optional.
_VOWEL_SPELLINGS = {"ا": "[ae]", "و": "[ouw]", "ي": "[iey]", "ء": "[2aeiy]"}
_SHORT_VOWELS = "[aeiou]{0,2}"
_PREFIX = "(?:w[aeu]?|ya)?(?:(?:[aei]|[bl][aei]|ha)?l)?"
_SUFFIX = "(?:[iey]{1,4}n|[ou]{1,2}n|[aeiy]{1,3}t)?"
_MAX_WORD_LENGTH = 20


def _translate_letter(letter: str, position: int, word: str) -> str:
    if letter == "ه" and position == len(word) - 1:
        return "[ae]h?"
    if letter == "ا" and position == 0:
        return "2?[aeiou]"
    if letter == "ء" and position == len(word) - 1 and word[-2] == "ا":
        return "2?"
    if letter in _VOWEL_SPELLINGS:
        return _VOWEL_SPELLINGS[letter] + "{1,2}"
    return f"(?:{_CONSONANT_SPELLINGS.get(letter, re.escape(letter))}){{1,2}}"


def compile_arabizi_pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern whose `fullmatch` accepts a Latin spelling of any of the tokens `words`.

    It allows a particle, an article and a sound plural ending. Two letters are too ambiguous.
    """
    alternatives = [
        _SHORT_VOWELS.join(
            _translate_letter(letter, index, word) for index, letter in enumerate(word)
        )
        for word in words
        if 2 < len(word) <= _MAX_WORD_LENGTH
    ]
    return re.compile(f"{_PREFIX}(?:{'|'.join(alternatives) or '(?!)'}){_SUFFIX}")
