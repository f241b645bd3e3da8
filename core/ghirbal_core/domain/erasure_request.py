"""Which posts to erase, and the literal text matching that selects them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import regex

from ghirbal_core.domain.tombstones import PostContent, canonicalise_text
from ghirbal_resources.messages import GhirbalError

MAX_QUERY_LENGTH = 10_000

_TERM_PATTERN = re.compile(r'["“”«»]([^"“”«»]+)["“”«»]|(\S+)')
# Vowel marks and tatweel decorate a word without changing its letters.
_DECORATION_PATTERN = re.compile("[\u0640\u064b-\u0652\u0670]")
_WORD_CHARACTER_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}]")


def parse_source_ids(text: str) -> frozenset[str]:
    """Return the ids in `text`, which are separated by commas or line breaks."""
    return frozenset(filter(None, map(str.strip, re.split(r"[,،\n]", text))))


def _fold_text(text: str) -> str:
    return _DECORATION_PATTERN.sub("", canonicalise_text(text)).casefold()


def _compile_term(term: str) -> regex.Pattern[str]:
    """Return a pattern for `term` as whole words. `_` separates words, except in a handle."""
    boundary = r"[\p{L}\p{M}\p{N}_]" if term.startswith("@") else _WORD_CHARACTER_PATTERN.pattern
    start = f"(?<!{boundary})" if _WORD_CHARACTER_PATTERN.match(term[0]) else ""
    end = f"(?!{boundary})" if _WORD_CHARACTER_PATTERN.match(term[-1]) else ""
    return regex.compile(start + regex.escape(term) + end)


@dataclass(frozen=True)
class ErasureRequest:
    """Selects either `item_ids`, or the posts that meet every other condition that is given.

    `query` is words and "quoted phrases" that a text must all contain, letter for letter: unlike a
    search, it matches no other form or spelling of a word. `before` is in Unix seconds.
    """

    item_ids: Collection[int] | None = None
    source_ids: frozenset[str] = frozenset()
    query: str | None = None
    before: int | None = None
    include_undated: bool = False
    include_same_text: bool = False  # other posts that have or contain a selected post's text

    def validate_conditions(self) -> None:
        if self.query is not None and len(self.query) > MAX_QUERY_LENGTH:
            raise GhirbalError(
                "The words to erase by are longer than {limit:,} characters.",
                limit=MAX_QUERY_LENGTH,
            )
        if self.query is not None and not self._term_patterns:
            raise GhirbalError("Give at least one word to erase by.")
        if self.item_ids is None and not (self.source_ids or self.query) and self.before is None:
            raise GhirbalError("Say which posts to erase: by id, by words or by date.")

    @cached_property
    def _term_patterns(self) -> list[tuple[str, regex.Pattern[str]]]:
        terms = (
            _fold_text(phrase or word.strip('"“”«»')).strip()
            for phrase, word in _TERM_PATTERN.findall(self.query or "")
        )
        return [(term, _compile_term(term)) for term in terms if term]

    def matches_text(self, text: str) -> bool:
        if self.query is None:
            return True
        folded_text = _fold_text(text)
        return all(
            term in folded_text and pattern.search(folded_text)
            for term, pattern in self._term_patterns
        )

    def matches_source_id(self, post: PostContent) -> bool:
        return not self.source_ids or post.source_id in self.source_ids

    def matches_time(self, post: PostContent) -> bool:
        if self.before is None:
            return True
        return self.include_undated if post.time is None else post.time < self.before
