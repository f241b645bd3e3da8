"""Expands a query word to its inflected forms: number, gender, pronouns and attached particles.

The expansion depends on the word alone, so a saved search means the same in every project.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from ghirbal_core.search.lexemes import Lexeme, NounClass, guess_lexeme, load_lexicon
from ghirbal_core.search.tokenisation import get_stop_words
from ghirbal_models.text.affixes import (
    ARTICLES,
    LONG_PRONOUNS,
    PARTICLES,
    RARE_ARTICLES,
    RARE_PARTICLES,
    SHORT_PRONOUNS,
)

_ARABIC_WORD_PATTERN = re.compile("[ء-ي]{2,}")
# `normalise` shortens these runs of a letter, which affixation can create.
_LETTER_RUN_PATTERN = re.compile(r"(ا)ا+|([وي])\2+$|(.)\3{2,}")


def _iter_sound_forms(singular: str, lexeme: Lexeme) -> Iterator[str]:
    """Yield the dual, the feminine and the sound plurals of `singular`."""
    if len(singular) < 3 or lexeme.noun_class in (NounClass.NAME, NounClass.UNINFLECTED):
        return
    if singular.endswith("ه"):
        yield from (singular[:-1] + suffix for suffix in ("ات", "تين", "تان"))
        return
    yield f"{singular}ين"
    if len(singular) > 3:
        yield f"{singular}ان"
    if lexeme.noun_class is NounClass.INANIMATE:
        yield from [] if lexeme.broken_plurals else [f"{singular}ات"]
        return
    yield f"{singular}ون"
    if len(singular) > 3 and singular.startswith("م") and not singular.endswith("ي"):
        yield f"{singular}يين"  # a common misspelling
    if singular.endswith("ي") and len(singular) > 3:  # محامين, and the misspelling سورين
        yield from (f"{singular}ن", f"{singular[:-1]}ون")
    if load_lexicon().get(f"{singular}ه", [lexeme]) == [lexeme]:  # مدرسه is not "a teacher"
        yield from (singular + suffix for suffix in ("ه", "ات", "تين", "تان"))


def _list_stems(lexeme: Lexeme) -> list[str]:
    """Return the forms of `lexeme` for each number and gender, without clitics."""
    lexicon = load_lexicon()
    sound_forms = [
        form
        for singular in lexeme.singulars
        for form in _iter_sound_forms(singular, lexeme)
        if form not in lexicon
    ]
    return list(dict.fromkeys([*lexeme.base_forms, *sound_forms]))


@cache
def _index_listed_stems() -> dict[str, list[Lexeme]]:
    lexicon, lexemes_by_stem = load_lexicon(), defaultdict(list)
    for lexeme in dict.fromkeys(lexeme for lexemes in lexicon.values() for lexeme in lexemes):
        for stem in _list_stems(lexeme):
            lexemes_by_stem[stem].append(lexeme)
    return dict(lexemes_by_stem) | lexicon


def _strip_article(word: str) -> list[str]:
    """Return the possible stems of `word` after an article, or [] if it has none."""
    for article in ARTICLES + RARE_ARTICLES:
        stem = word.removeprefix(article)
        if stem != word and len(stem) >= (2 if article in ARTICLES else 3):
            return [stem, f"ل{stem}"] if article.endswith("لل") else [stem]
    return []


def _strip_pronoun(word: str) -> list[str]:
    stems = [word.removesuffix(pronoun) for pronoun in LONG_PRONOUNS if word.endswith(pronoun)]
    return [form for stem in stems if len(stem) > 2 for form in (stem, re.sub("ت$", "ه", stem))]


def find_lexemes(word: str) -> list[Lexeme]:
    """Return the lexemes of which `word` may be a form, preferring listed ones."""
    listed_stems, article_stems = _index_listed_stems(), _strip_article(word)
    particle_stems = [word[1:]] if word[0] in "وبل" and len(word) > 4 else []
    for stem in (word, *article_stems, *particle_stems, *_strip_pronoun(word)):
        if stem in listed_stems:
            return listed_stems[stem]
    # A shorter remainder is usually another word: بلديه is not لديه.
    long_stems = [stem for stem in particle_stems if len(stem) > 4]
    return [guess_lexeme(stem) for stem in [word, *(article_stems or long_stems)]]


def _iter_suffixed_forms(stem: str, lexeme: Lexeme) -> Iterator[str]:
    """Yield the forms of `stem` that take no article: with a pronoun, or in the construct state."""
    if len(stem) < 3:
        is_listed = stem in load_lexicon()
        yield from (stem + pronoun for pronoun in LONG_PRONOUNS if is_listed)
        return
    hosts = [stem]
    if stem.endswith("ه"):
        hosts = [f"{stem[:-1]}ت", *([stem] if stem in lexeme.base_forms else [])]
    elif stem.endswith(("ين", "ون")) and stem not in lexeme.base_forms:
        hosts = [stem, stem[:-1]] if len(stem) > 5 else []
        yield from [f"{stem[:-1]}ا"] if hosts and stem.endswith("ون") else []
    elif stem in lexeme.base_forms and not stem.endswith(("ي", "ا")):
        yield f"{stem}ا"  # the accusative
    # On a long singular, ي is rarely "my": ارهابي is not a form of ارهاب.
    is_long_singular = len(stem) > 4 and stem in lexeme.singulars and not stem.endswith("ه")
    takes_first_person = not is_long_singular or stem.startswith("م")
    for host in hosts:
        for pronoun in SHORT_PRONOUNS + LONG_PRONOUNS:
            if pronoun != "ي" or (takes_first_person and not host.endswith("ي")):
                yield host + pronoun


def _iter_forms(lexeme: Lexeme, with_pronouns: bool) -> Iterator[str]:
    for stem in _list_stems(lexeme):
        yield stem
        if lexeme.noun_class is NounClass.UNINFLECTED:
            continue
        for article in ARTICLES + (RARE_ARTICLES if len(stem) > 2 else ()):
            # An initial ل merges with that of لل, and often by mistake with that of ال.
            if stem.startswith("ل") and (article.endswith("لل") or len(stem) > 4):
                yield article + stem[1:]
            if not (stem.startswith("ل") and article.endswith("لل")):
                yield article + stem
        particles: tuple[str, ...] = ("", "و") if len(stem) < 3 else ("", *PARTICLES)
        particles += RARE_PARTICLES if len(stem) > 3 else ()
        if len(stem) == 3 and stem in load_lexicon():
            yield f"ك{stem}"
        has_suffixes = with_pronouns and lexeme.noun_class is not NounClass.NAME
        for form in (stem, *(_iter_suffixed_forms(stem, lexeme) if has_suffixes else ())):
            yield from (particle + form for particle in particles)


def _is_another_word(form: str, query_stems: set[str]) -> bool:
    """Return whether `form`, alone or after و, is a stop word or a form of a listed lexeme."""
    if form in query_stems:
        return False
    return any(
        word not in query_stems and (word in _index_listed_stems() or word in get_stop_words())
        for word in (form, form.removeprefix("و"))
    )


@lru_cache(maxsize=256)
def expand_word_forms(word: str, *, with_pronouns: bool = True) -> tuple[str, ...]:
    """Return the token `word`, then every other form of it that an Arabic text may contain."""
    if not _ARABIC_WORD_PATTERN.fullmatch(word):
        return (word,)
    lexemes = find_lexemes(word)
    query_stems = {stem for lexeme in lexemes for stem in _list_stems(lexeme)}
    forms = dict.fromkeys(
        _LETTER_RUN_PATTERN.sub(lambda run: run[0][0], form)
        for lexeme in lexemes
        for form in _iter_forms(lexeme, with_pronouns)
    )
    return (
        word,
        *(form for form in forms if form != word and not _is_another_word(form, query_stems)),
    )
