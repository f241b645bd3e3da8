"""Word-level differences between an item and its near-duplicates, shown before labelling
a group.
"""

import re
from collections import Counter
from dataclasses import dataclass

from ghirbal_core.project.project import Project
from ghirbal_models.utils.scores import IntArray

MAX_COMPARED_ITEMS = 1000


@dataclass(frozen=True)
class TextVariant:
    """One distinct text in a group. `added_spans` are its words that the original lacks."""

    text: str
    count: int
    added_spans: tuple[tuple[int, int], ...]
    missing_words: tuple[str, ...]


def compare_texts(original_text: str, text: str, count: int = 1) -> TextVariant:
    original_words, variant_words = dict.fromkeys(original_text.split()), set(text.split())
    added_spans = tuple(
        word.span() for word in re.finditer(r"\S+", text) if word[0] not in original_words
    )
    return TextVariant(
        text,
        count,
        added_spans,
        tuple(word for word in original_words if word not in variant_words),
    )


def find_variants(project: Project, original_text: str, ids: IntArray) -> list[TextVariant]:
    """Return the distinct texts of `ids`, ordered by descending difference from `original_text`."""
    text_counts = Counter(item.text for item in project.get_items(ids[:MAX_COMPARED_ITEMS]))
    text_variants = [
        compare_texts(original_text, text, count) for text, count in text_counts.items()
    ]
    return sorted(
        text_variants, key=lambda variant: -len(variant.added_spans) - len(variant.missing_words)
    )
