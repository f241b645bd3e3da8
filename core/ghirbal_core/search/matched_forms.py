"""The word forms that a search matched, spelled as in the posts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import regex

from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.search.filtering import get_filter_mask
from ghirbal_core.search.full_text import find_word_forms, get_word_index, tokenise_forms
from ghirbal_core.search.query_parser import list_query_words, parse_query
from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_models.utils.scores import IntArray

_SPELLING_SAMPLE_SIZE = 3
_WRITTEN_WORD_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_DIACRITIC_PATTERN = regex.compile(r"[\p{M}\u0640]")


@dataclass(frozen=True)
class MatchedForm:
    """`item_count` is the number of matching items that contain it, as if none were excluded."""

    spelling: str
    item_count: int
    is_excluded: bool


def find_spellings(project: Project, ids_by_token: Mapping[str, IntArray]) -> dict[str, str]:
    """Return each token's most common spelling in a few of its items, or else the token itself."""
    sample_ids = {
        int(item_id) for ids in ids_by_token.values() for item_id in ids[:_SPELLING_SAMPLE_SIZE]
    }
    word_counts = Counter(
        _DIACRITIC_PATTERN.sub("", word)
        for item in project.get_items(sorted(sample_ids))
        for word in _WRITTEN_WORD_PATTERN.findall(item.text)
    )
    spellings = {
        " ".join(tokenise_text(word)): word for word, _ in reversed(word_counts.most_common())
    }
    return {token: spellings.get(token, token) for token in ids_by_token}


def list_matched_forms(project: Project, item_filter: ItemFilter) -> list[MatchedForm]:
    """Return the forms of the words of `item_filter.query` in its items, most frequent first."""
    words = list_query_words(
        parse_query(item_filter.query, is_exact=item_filter.is_exact).expression
    )
    if not words:
        return []
    match_mask = get_filter_mask(project, replace(item_filter, excluded_forms=frozenset()))
    word_index = get_word_index(project)
    forms = list(
        dict.fromkeys(form for word in words for form in find_word_forms(word_index, word))
    )
    ids_by_form = {}
    for form, ids in zip(forms, word_index.find_matches([[form] for form in forms]), strict=True):
        known_ids = ids[ids < len(match_mask)]
        if len(matching_ids := known_ids[match_mask[known_ids]]):
            ids_by_form[form] = matching_ids
    spellings = find_spellings(project, ids_by_form)
    excluded_tokens = tokenise_forms(item_filter.excluded_forms)
    return [
        MatchedForm(spellings[form], len(ids), form in excluded_tokens)
        for form, ids in sorted(ids_by_form.items(), key=lambda entry: -len(entry[1]))
    ]


def set_form_excluded(
    excluded_forms: frozenset[str], spelling: str, is_excluded: bool
) -> frozenset[str]:
    """Return `excluded_forms` with `spelling` added, or with every spelling of it removed."""
    other_forms = {
        form for form in excluded_forms if tokenise_text(form) != tokenise_text(spelling)
    }
    return frozenset(other_forms | {spelling} if is_excluded else other_forms)
