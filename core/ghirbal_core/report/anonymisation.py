"""Preparation of user text for a report: masked, free of control characters, and shortened."""

from collections.abc import Callable

import regex

from ghirbal_core.exporting.project_masking import build_project_masker
from ghirbal_core.masking.spans import IdentifierKind
from ghirbal_core.project.project import Project
from ghirbal_core.report.obscenity import hide_obscene_words
from ghirbal_resources.messages import Message

_MAX_TEXT_LENGTH = 280
# Bidi overrides and other control characters. ZWJ and ZWNJ are kept, for emoji and Persian.
_INVISIBLE_CHARACTER = regex.compile(
    r"[\p{Cc}\p{Cf}\p{Cs}\p{Noncharacter_Code_Point}--[\s\u200c\u200d]]", regex.V1
)
_PLACEHOLDERS = {
    IdentifierKind.ACCOUNT: Message("[account]"),
    IdentifierKind.EMAIL: Message("[account]"),
    IdentifierKind.LINK: Message("[link]"),
    IdentifierKind.PHONE: Message("[number]"),
    IdentifierKind.NUMBER: Message("[number]"),
}


def build_anonymiser(
    project: Project, language: str, *, shows_obscene_words: bool = False
) -> Callable[[str], str]:
    """Return a function that masks a text of `project`, with placeholders in `language`."""
    masker = build_project_masker(project)

    def anonymise_text(text: str) -> str:
        text = " ".join(_INVISIBLE_CHARACTER.sub("", text).split())
        text = masker.mask_text(text, lambda kind: _PLACEHOLDERS[kind].render_text(language))
        if not shows_obscene_words:
            placeholder = Message("[obscenity]").render_text(language)
            text = hide_obscene_words(text[: 2 * _MAX_TEXT_LENGTH], placeholder)
        return text if len(text) <= _MAX_TEXT_LENGTH else f"{text[:_MAX_TEXT_LENGTH]}…"

    return anonymise_text
