"""The language filter of a collection. A post's tag is often only its writer's default setting."""

from functools import cache

import regex
from babel.core import get_global

_LINK_OR_MENTION = regex.compile(r"https?://\S+|@[\w.@-]+", regex.ASCII)
_LETTER = regex.compile(r"\p{L}")
_MIN_SCRIPT_SHARE = 1 / 3  # posts mix in Latin names and hashtags


@cache
def _get_script(language: str) -> str | None:
    """Return the ISO 15924 code of the usual script of `language`."""
    locale = get_global("likely_subtags").get(language)
    return locale.split("_")[1] if locale else None


def is_in_language(text: str, tag: str | None, language: str) -> bool:
    """Return whether a post may be in `language`: by its `tag`, or by a script that belies it."""
    tagged_language = (tag or "").lower().partition("-")[0]
    if tagged_language in ("", language):
        return True
    script = _get_script(language)
    if script is None or script == _get_script(tagged_language):
        return False
    text = _LINK_OR_MENTION.sub("", text)
    try:
        script_letter_count = len(regex.findall(rf"(?=\p{{L}})\p{{Script={script}}}", text))
    except regex.error:  # Jpan, Kore and Hans are not Unicode scripts
        return False
    return script_letter_count >= max(1, _MIN_SCRIPT_SHARE * len(_LETTER.findall(text)))
