"""Model-written sentences for what the corpora lack, and their Arabizi spellings."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

_DIRECTORY = Path(__file__).parent
_SENTENCES = tomllib.loads((_DIRECTORY / "sentences.toml").read_text("utf-8"))
_STATEMENTS = tomllib.loads((_DIRECTORY / "statements.toml").read_text("utf-8"))
GROUP_NAMES = [
    [form.replace("+", " ") for form in forms.split()]
    for forms in (*_STATEMENTS["masculine"], *_STATEMENTS["feminine"], *_SENTENCES["groups"])
]
_STATEMENT_TARGETS = {"normal": {"hate": 0, "insult": 0, "threat": 0}, "hate": {"hate": 1}}
_STATEMENT_COPIES = 35
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"<(\w+)>")
_LETTER_SPELLINGS = {
    "ا": "a a a e", "ب": "b", "ت": "t", "ث": "t s th", "ج": "j j j g", "ح": "7 7 h",
    "خ": "5 kh kh", "د": "d", "ذ": "z d", "ر": "r", "ز": "z", "س": "s", "ش": "sh sh ch",
    "ص": "s", "ض": "d", "ط": "t", "ظ": "z", "ع": "3 3 3 3 aa", "غ": "gh gh 8", "ف": "f",
    "ق": "2 2 2 k", "ك": "k", "ل": "l", "م": "m", "ن": "n", "ه": "h", "و": "ou u o oo",
    "ي": "i i i e ee", "ء": "2", "ئ": "2", "ؤ": "2",
}  # fmt: skip

ARABIZI_WORDS: Mapping[str, str] = _SENTENCES["arabizi"]


@dataclass(frozen=True)
class WrittenSentence:
    text: str
    pattern: str
    targets: Mapping[str, int]


def generate_sentences(multiplier: int, random: Random) -> Iterator[WrittenSentence]:
    """Yield `multiplier` times each section's `copies` for every pattern; some are duplicates."""
    for section in _SENTENCES["section"]:
        for pattern in section["patterns"] * section["copies"] * multiplier:
            yield WrittenSentence(_expand_pattern(pattern, random), pattern, section["targets"])
    for label, targets in _STATEMENT_TARGETS.items():
        for pattern in _STATEMENTS[label] * _STATEMENT_COPIES * multiplier:
            yield WrittenSentence(_expand_statement(pattern, random), pattern, targets)


def _expand_statement(pattern: str, random: Random) -> str:
    is_feminine = random.random() < 0.17
    forms = random.choice(_STATEMENTS["feminine" if is_feminine else "masculine"]).split()
    plural, singular = (form.replace("+", " ") for form in forms)
    text = re.sub(r"\[(.*?)\|(.*?)]", lambda match: match[1 + is_feminine], pattern)
    text = _CHOICE.sub(lambda match: random.choice(match[1].split("|")), text)
    text = text.format(all=f"ال{plural}", one=singular, thing=random.choice(_STATEMENTS["things"]))
    opening = random.choice(_STATEMENTS["openings"]) if random.random() < 0.25 else ""
    return f"{opening} {text}"


def _expand_pattern(pattern: str, random: Random) -> str:
    def choose(alternatives: str) -> str:
        return random.choice(alternatives.split("|"))

    text = pattern
    while _SLOT.search(text) or _CHOICE.search(text):
        text = _CHOICE.sub(lambda match: choose(match[1]), text)
        text = _SLOT.sub(lambda match: choose(_SENTENCES["slots"][match[1]]), text)
    plural, singular = random.choice(GROUP_NAMES)
    return text.format(all=f"ال{plural}", bare=plural, one=singular)


def transliterate(text: str, spellings: Mapping[str, Sequence[str]], random: Random) -> str:
    """Spell normalised Arabic `text` in Arabizi, by `spellings` of whole words or else by rule."""
    return " ".join(_transliterate_word(word, spellings, random) for word in text.split())


def _transliterate_word(word: str, spellings: Mapping[str, Sequence[str]], random: Random) -> str:
    if word in spellings and random.random() < 0.85:
        return random.choice(spellings[word])
    if not re.fullmatch("[ء-ي]+", word):
        return word
    if word.startswith("ال") and len(word) > 4:
        article = random.choice(["el ", "l ", "el", "l", "al"])
        return article + _transliterate_word(word[2:], spellings, random)
    result = ""
    for index, letter in enumerate(word):
        sound = random.choice(_LETTER_SPELLINGS.get(letter, "a").split())
        previous, following = word[index - 1 : index], word[index + 1 : index + 2]
        if letter in "وي" and (not index or previous in "اوي" or following in ("ا", "و")):
            sound = "w" if letter == "و" else "y"
        elif letter == "ه" and index and not following:
            sound = random.choice("aaeeo")
        elif letter not in "اوي" and following and following not in "اوي":
            vowel_probability = 0.35 if result[-1:] in tuple("aeiou") else 0.7
            sound += random.choice("aaaeeo") if random.random() < vowel_probability else ""
        result += sound
    return result
