"""Suggests words to add to a search, drawn from the project's own posts."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from itertools import batched
from pathlib import Path

import numpy as np

from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.search.arabizi import compile_arabizi_pattern
from ghirbal_core.search.clustering import cluster_signatures
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.search.full_text import get_word_index
from ghirbal_core.search.inflection import expand_word_forms, find_lexemes
from ghirbal_core.search.matched_forms import find_spellings
from ghirbal_core.search.near_duplicates import get_exact_keys
from ghirbal_core.search.query_parser import list_query_words, parse_query
from ghirbal_core.search.signatures import TextSignatures, is_content_word
from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_core.store.fts_index import WordIndex
from ghirbal_core.store.items import SerialisedItems
from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.pack import Pack
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.progress import ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray

MAX_SUGGESTIONS_PER_KIND = 5

_MAX_SOURCE_WORDS = 10
_MAX_ARABIZI_LENGTH = 24
_EMBEDDED_WORD_COUNT = 20_000
_EMBEDDED_FORM_COUNT = 4
_EMBEDDING_BATCH_SIZE = 2048
_VECTOR_SCALE = 24  # components have a mean square of 1, so few exceed the range of int8
_MIN_COSINE = 0.45
_SAMPLE_SIZE = 1000
_MIN_CO_OCCURRENCES = 3
_MIN_LIFT = 4


class SuggestionKind(StrEnum):
    ARABIZI = "arabizi"  # a spelling in Latin letters
    SIMILAR = "similar"  # used in the same way, by the pack's word vectors
    CO_OCCURRING = "co-occurring"  # unusually frequent in the matching posts


@dataclass(frozen=True)
class WordSuggestion:
    spelling: str
    kind: SuggestionKind
    item_count: int  # the items that contain this exact form


def _rank_arabizi_spellings(word_index: WordIndex, words: Sequence[str]) -> list[str]:
    pattern = compile_arabizi_pattern(
        form for word in words for lexeme in find_lexemes(word) for form in lexeme.base_forms
    )
    item_counts = word_index.read_ascii_words()
    spellings = [
        word for word in item_counts if len(word) <= _MAX_ARABIZI_LENGTH and pattern.fullmatch(word)
    ]
    return sorted(spellings, key=lambda word: -item_counts[word])


def _embed_lexeme(word_index: WordIndex, vectors: SubwordVectors, word: str) -> FloatArray:
    """Return the unit mean vector of the most frequent forms of `word`."""
    item_counts = Counter(word_index.count_items_by_word(expand_word_forms(word)))
    forms = [form for form, _ in item_counts.most_common(_EMBEDDED_FORM_COUNT)]
    mean_vector = vectors.embed_words(forms or [word]).mean(axis=0)
    return np.asarray(mean_vector / (np.linalg.norm(mean_vector) + 1e-9))


@dataclass(frozen=True)
class _FrequentWords:
    """A cache key: it compares equal while the word index is unchanged."""

    word_index: WordIndex = field(compare=False)
    path: Path
    revision_id: str
    last_indexed_id: int


@lru_cache(maxsize=1)
def _embed_frequent_words(pack: Pack, source: _FrequentWords) -> tuple[list[str], list[IntArray]]:
    """Return the frequent content words, and batches of their vectors in fixed point."""
    vectors = pack.members.vectors
    assert isinstance(vectors, SubwordVectors)
    item_counts = source.word_index.read_frequent_words(_EMBEDDED_WORD_COUNT, 2)
    words = list(filter(is_content_word, item_counts))
    return words, [
        np.rint(_VECTOR_SCALE * vectors.embed_words(batch)).clip(-127, 127).astype(np.int8)
        for batch in batched(words, _EMBEDDING_BATCH_SIZE, strict=False)
    ]


def _rank_similar_words(pack: Pack, word_index: WordIndex, words: Sequence[str]) -> list[str]:
    """Rank the project's frequent words by their highest cosine with any of `words`."""
    vectors = pack.members.vectors
    if not isinstance(vectors, SubwordVectors):  # only these embed a word that the pack never saw
        return []
    source = _FrequentWords(
        word_index, word_index.path, word_index.revision_ids[-1], word_index.get_last_indexed_id()
    )
    candidates, vector_batches = _embed_frequent_words(pack, source)
    if not candidates:
        return []
    query_vectors = np.stack([_embed_lexeme(word_index, vectors, word) for word in words])
    products = np.vstack([batch.astype(np.float32) @ query_vectors.T for batch in vector_batches])
    cosines = products.max(axis=1) / (_VECTOR_SCALE * np.sqrt(vectors.dimension))
    similar_rows = np.flatnonzero(cosines >= _MIN_COSINE)
    return [candidates[row] for row in similar_rows[np.argsort(-cosines[similar_rows])]]


def _count_words(
    _: Pack, serialised_items: SerialisedItems, exact_keys: IntArray, ids: IntArray, form: TextForm
) -> tuple[int, Counter[str]]:
    """Return the number of clusters among the items, and how many of them contain each word.

    `exact_keys` correspond to the sorted `ids`.
    """
    items = serialised_items.deserialise_items()
    item_ids, texts = [item.id for item in items], [item.text for item in items]
    words_by_item, exact_keys = (
        list(map(tokenise_text, texts)),
        exact_keys[np.searchsorted(ids, item_ids)],
    )
    if form is TextForm.POST:
        exact_keys = cluster_signatures(
            TextSignatures.from_texts(item_ids, texts, words_by_item), exact_keys
        )
    rows = np.unique(exact_keys, return_index=True)[1]
    return len(rows), Counter(word for row in rows for word in set(words_by_item[row]))


def _rank_co_occurring_words(project: Project, word_index: WordIndex, query: str) -> list[str]:
    """Rank the words of a sample of matches by their contribution to its KL divergence from the
    project. Near-duplicates count once.
    """
    ids = filter_items(project, ItemFilter(query))
    ids = ids[:: max(1, -(-len(ids) // _SAMPLE_SIZE))]
    items = project.get_serialised_items(ids)
    sample_size, sample_counts = project.get_model().pack.call_with_members(
        _count_words, items, get_exact_keys(project, ids, ignore_progress), ids, project.task.form
    )
    item_counts = word_index.count_items_by_word(
        word
        for word, count in sample_counts.items()
        if count >= _MIN_CO_OCCURRENCES and is_content_word(word)
    )
    total_count = np.count_nonzero(project.index.present)
    lifts = {
        word: sample_counts[word] / sample_size / (item_count / total_count)
        for word, item_count in item_counts.items()
    }
    return sorted(
        (word for word, lift in lifts.items() if lift >= _MIN_LIFT),
        key=lambda word: -sample_counts[word] * np.log(lifts[word]),
    )


def _select_distinct_words(
    ranked_words_by_kind: Mapping[SuggestionKind, Sequence[str]], searched_forms: Set[str]
) -> dict[str, SuggestionKind]:
    """Return the best words of each kind, omitting forms of a searched or already selected word."""
    covered_forms, kind_by_word = set(searched_forms), {}
    for kind, ranked_words in ranked_words_by_kind.items():
        new_words = (word for word in ranked_words if word not in covered_forms)
        for _, word in zip(range(MAX_SUGGESTIONS_PER_KIND), new_words, strict=False):
            kind_by_word[word] = kind
            covered_forms.update(expand_word_forms(word))
    return kind_by_word


def suggest_words(project: Project, query: str) -> list[WordSuggestion]:
    """Return words of the project that relate to those of `query`, and that it does not contain."""
    words = list_query_words(parse_query(query).expression)[:_MAX_SOURCE_WORDS]
    if not words:
        return []
    word_index = get_word_index(project)
    co_occurring_words = _rank_co_occurring_words(project, word_index, query)
    kind_by_word = _select_distinct_words(
        {
            SuggestionKind.ARABIZI: _rank_arabizi_spellings(word_index, words),
            SuggestionKind.SIMILAR: project.get_model().pack.call_with_members(
                _rank_similar_words, word_index, words
            ),
            SuggestionKind.CO_OCCURRING: co_occurring_words,
        },
        {form for word in tokenise_text(query) for form in expand_word_forms(word)},
    )
    sample_ids = word_index.find_matches([[word] for word in kind_by_word], limit=10)
    spellings = find_spellings(project, dict(zip(kind_by_word, sample_ids, strict=True)))
    item_counts = word_index.count_items_by_word(kind_by_word)
    return [
        WordSuggestion(spellings[word], kind, item_counts.get(word, 0))
        for word, kind in kind_by_word.items()
    ]
