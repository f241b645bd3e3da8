"""Arabic lexemes: a noun's singulars and broken plurals, from the lexicon or guessed by rule.

All words are in the spelling of `tokenise_text`: ة is ه, ى is ي, and ؤ and ئ are ء.
"""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_resources import RESOURCES_DIRECTORY


class NounClass(StrEnum):
    """The values are the keys of `words/nouns.toml`."""

    ANIMATE = "animate"
    INANIMATE = "inanimate"
    NAME = "names"
    UNINFLECTED = "uninflected"


@dataclass(frozen=True)
class Lexeme:
    singulars: tuple[str, ...]
    broken_plurals: tuple[str, ...]
    noun_class: NounClass

    @property
    def base_forms(self) -> tuple[str, ...]:
        return self.singulars + self.broken_plurals


def _compile_templates(*templates: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    """Compile (pattern, replacement) `templates`, in which C captures one consonant."""
    return [(re.compile(source.replace("C", "([^اوي])")), target) for source, target in templates]


# Only templates that rarely yield another word. A plural such as كلاب needs the lexicon.
_PLURAL_TEMPLATES = _compile_templates(
    ("(.)CيC", r"\1\2\3اء"),
    ("(.)CيCه", r"\1\2اء\3"),
    ("(.)اCCه", r"\1وا\2\3"),
    ("(.)اCوC", r"\1وا\2ي\3"),
    ("CCC[اوي]C", r"\1\2ا\3ي\4"),
    ("مCCCه", r"م\1ا\2\3"),
    ("([^اويم])CC([^اويه])ه?", r"\1\2ا\3\4"),
    ("CC([^اويه])", r"ا\1\2ا\3"),
    ("CC([^اويه])", r"\1\2و\3"),
)
_SINGULAR_TEMPLATES = _compile_templates(
    ("CCCاء", r"\1\2ي\3"),
    ("CCاءC", r"\1\2ي\3ه"),
    ("CواCيC", r"\1ا\2و\3"),
    ("CCاCي([^اوين])", r"\1\2\3و\4"),
)
# A relative adjective or a participle, whose feminine is the same word.
_ADJECTIVE_PATTERN = re.compile(".{3,}ي|.ا..|م.{3,}")


def _apply_templates(templates: list[tuple[re.Pattern[str], str]], word: str) -> list[str]:
    return [
        match.expand(target) for pattern, target in templates if (match := pattern.fullmatch(word))
    ]


def _add_hamza_spellings(words: list[str]) -> tuple[str, ...]:
    """Return `words` with their informal spellings, such as خاين for خائن and وزرا for وزراء."""
    spellings = list(words)
    for word in words:
        if word.endswith("اء"):
            spellings += [word[:-1]] if len(word) > 4 else []
        elif word.endswith("ء") and len(word) > 3:
            spellings += [word[:-1] + suffix for suffix in ("ي", "يء", "ءي")]
        elif "ء" in word and len(word) > 3:
            spellings.append(word.replace("ءو", "و").replace("ءي", "ي").replace("ء", "ي"))
        elif re.fullmatch(".+اي.ه?", word):
            spellings.append(re.sub("اي(?=.ه?$)", "اء", word))
    return tuple(dict.fromkeys(spellings))


def _parse_entry(entry: str, noun_class: NounClass) -> Lexeme:
    singulars, _, plurals = entry.strip().partition(" ")
    return Lexeme(
        _add_hamza_spellings(tokenise_text(singulars)),
        _add_hamza_spellings(tokenise_text(plurals)),
        noun_class,
    )


@cache
def load_lexicon() -> dict[str, list[Lexeme]]:
    """Return the listed lexemes by base form. A singular hides a plural of the same spelling."""
    path = RESOURCES_DIRECTORY / "words" / "nouns.toml"
    sections = tomllib.loads(path.read_text(encoding="utf-8"))
    by_singular, by_plural = defaultdict(list), defaultdict(list)
    for noun_class in NounClass:
        separator = r"[,\n]" if noun_class in (NounClass.ANIMATE, NounClass.INANIMATE) else r"\s"
        for entry in filter(str.strip, re.split(separator, sections[noun_class])):
            lexeme = _parse_entry(entry, noun_class)
            for word in lexeme.singulars:
                by_singular[word].append(lexeme)
            for word in lexeme.broken_plurals:
                by_plural[word].append(lexeme)
    return dict(by_plural | by_singular)


def _guess_singulars(word: str) -> list[str]:
    """Return the possible singulars of `word`, which may be a sound plural or a feminine."""
    stem = word[:-2]
    if word.endswith(("ين", "ون")) and (len(stem) > 3 or re.fullmatch("..ي", stem)):
        return [stem]
    if word.endswith("ات") and len(stem) > 2:
        return [stem, f"{stem}ه"] if len(stem) > 3 else [f"{stem}ه"]
    if word.endswith("ه") and _ADJECTIVE_PATTERN.fullmatch(word[:-1]):
        return [word[:-1], word]
    return [word, *_apply_templates(_SINGULAR_TEMPLATES, word)]


def guess_lexeme(word: str) -> Lexeme:
    """Return the lexeme of an unlisted `word`, omitting base forms that are listed words."""
    lexicon = load_lexicon()
    singulars = [form for form in _guess_singulars(word) if form not in lexicon] or [word]
    plurals = [form for stem in singulars for form in _apply_templates(_PLURAL_TEMPLATES, stem)]
    return Lexeme(
        _add_hamza_spellings(singulars),
        _add_hamza_spellings([form for form in plurals if form not in lexicon]),
        NounClass.ANIMATE,
    )
