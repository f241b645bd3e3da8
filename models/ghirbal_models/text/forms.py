"""The forms of an item (post, pair, essay) and the normalisation of each.

An item's *model input* is its text, preceded by its claim if it has one. `Task.normalise_input`
converts it to the string that is grouped, cached, trained on and scored, so other code is
independent of the form.
"""

from enum import StrEnum

import regex

from ghirbal_models.normalise import normalise, normalise_unicode
from ghirbal_models.text.persian import PERSIAN, normalise_persian

_RAW_CLAIM_SEPARATOR = "\x1e"
# Normalisation removes line breaks from both parts; the members treat this one as a token.
_NORMALISED_CLAIM_SEPARATOR = " \n "
# Invisible characters but the half-space, and the optional vowel marks of Hebrew and Arabic.
_IGNORED_ESSAY_CHARACTER = regex.compile(r"[^\P{Cf}\u200c]|\p{Cs}|(?=\p{M})[\u0591-\u06ff]")
_QUOTE_TRANSLATION = str.maketrans("‘’׳“”״", "'''\"\"\"")


class TextForm(StrEnum):
    POST = "post"  # short and informal, so its spelling is normalised
    PAIR = "pair"  # a claim, and a post that may relate to it
    ESSAY = "essay"  # case, spelling errors and word order are preserved as features


def join_claim(text: str, claim: str | None) -> str:
    return (
        text
        if claim is None
        else f"{claim.replace(_RAW_CLAIM_SEPARATOR, ' ')}{_RAW_CLAIM_SEPARATOR}{text}"
    )


def normalise_by_form(model_input: str, form: TextForm, language: str) -> str:
    """Normalise `model_input` for `form`.

    A pair missing either part yields "", which is unscorable.
    """
    if form is TextForm.ESSAY:
        lines = (
            _IGNORED_ESSAY_CHARACTER.sub("", normalise_unicode(model_input))
            .translate(_QUOTE_TRANSLATION)
            .splitlines()
        )
        return "\n".join(" ".join(line.split()) for line in lines if line.strip())
    normalise_part = normalise_persian if language == PERSIAN else normalise
    if form is TextForm.POST:
        return normalise_part(model_input)
    claim, _, text = model_input.partition(_RAW_CLAIM_SEPARATOR)
    parts = normalise_part(text), normalise_part(claim)
    return _NORMALISED_CLAIM_SEPARATOR.join(parts) if all(parts) else ""


def split_pair(normalised_pair: str) -> tuple[str, str]:
    """Return the text and the claim of `normalised_pair`."""
    text, _, claim = normalised_pair.partition(_NORMALISED_CLAIM_SEPARATOR)
    return text, claim
