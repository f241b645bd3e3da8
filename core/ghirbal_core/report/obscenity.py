"""Hides the obscene words of a text, by a word list."""

import re
from functools import cache

from ghirbal_core.search.tokenisation import load_word_list, tokenise_text
from ghirbal_models.text import affixes

_CHUNK_PATTERN = re.compile(r"\S+")
_LATIN_WORD_PATTERN = re.compile("[a-z0-9]+")


@cache
def _load_obscene_forms() -> tuple[frozenset[str], tuple[str, ...]]:
    """Return the forms that are obscene as whole words, and the stems that are so in any word."""
    words, stems, exceptions = (
        [" ".join(tokenise_text(entry)) or entry for entry in load_word_list("obscene")[key]]
        for key in ("words", "stems", "exceptions")
    )
    prefixes = (*affixes.WORD_LIST_ARTICLES, *affixes.WORD_LIST_PARTICLES)
    suffixes = ("", "ك", "نا", *affixes.WORD_LIST_SUFFIXES)
    inflections = {word + suffix for word in words for suffix in suffixes} - set(exceptions)
    forms = {prefix + inflection for inflection in inflections for prefix in prefixes}
    return frozenset(forms - set(exceptions)), tuple(stems)


def is_obscene(chunk: str) -> bool:
    """Return whether `chunk`, which may be a hashtag or a disguised word, has an obscene word."""
    forms, stems = _load_obscene_forms()
    tokens = tokenise_text(chunk)
    words = {*tokens, "".join(tokens), *_LATIN_WORD_PATTERN.findall(chunk.lower())}
    return any(word in forms or any(stem in word for stem in stems) for word in words)


def hide_obscene_words(text: str, placeholder: str) -> str:
    """Replace each obscene word of `text`. If one is spelt out with spaces, replace all of it."""
    text = _CHUNK_PATTERN.sub(lambda chunk: placeholder if is_obscene(chunk[0]) else chunk[0], text)
    return placeholder if any(map(is_obscene, tokenise_text(text))) else text
