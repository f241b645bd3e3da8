"""Full-text search over a project's items, and incremental updates of the word index."""

from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np

from ghirbal_core.domain.item import Item
from ghirbal_core.project.project import Project
from ghirbal_core.search.inflection import expand_word_forms
from ghirbal_core.search.query_parser import (
    Conjunction,
    Disjunction,
    LiteralTerm,
    Negation,
    QueryNode,
    WordTerm,
    parse_query,
)
from ghirbal_core.search.signatures import TextSignatures
from ghirbal_core.search.tokenisation import extract_identifiers, hash_identifier, tokenise_text
from ghirbal_core.store.fts_index import IndexBatch, WordIndex
from ghirbal_core.store.items import SerialisedItems
from ghirbal_core.utils.directories import hash_project_path
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import BoolArray, IntArray

BATCH_SIZE = 4096


def get_word_index(project: Project) -> WordIndex:
    return WordIndex(
        project.cache_directory / f"words-{hash_project_path(project.path)}.sqlite",
        project.get_revision_ids(),
    )


def _list_identifiers(item: Item) -> list[str]:
    source_ids = [hash_identifier(item.source_id)] if item.source_id else []
    return extract_identifiers(item.text) + source_ids


@dataclass(frozen=True)
class _IndexingJob:
    word_index: WordIndex
    after_id: int
    items: SerialisedItems

    def index_items(self) -> None:
        items = self.items.deserialise_items()
        ids, texts = [item.id for item in items], [item.text for item in items]
        words_by_item = list(map(tokenise_text, texts))
        entries = [
            (item.id, " ".join([*words, *_list_identifiers(item)]))
            for item, words in zip(items, words_by_item, strict=True)
        ]
        item_counts = Counter(chain.from_iterable(map(set, words_by_item)))
        signatures = TextSignatures.from_texts(ids, texts, words_by_item).to_bytes()
        self.word_index.add_batch(IndexBatch(self.after_id, entries, item_counts, signatures))


def _get_backlog(project: Project) -> tuple[WordIndex, int, IntArray]:
    """Return the word index, its last indexed id, and the ids that are not yet indexed."""
    with project.lock:
        present_mask, search_index = project.index.present, get_word_index(project)
    after_id = search_index.get_last_indexed_id()
    return search_index, after_id, after_id + 1 + np.flatnonzero(present_mask[after_id + 1 :])


def is_word_index_current(project: Project) -> bool:
    return not len(_get_backlog(project)[2])


def index_next_batch(
    project: Project, executor: Callable[[Callable[[], None]], object] = lambda run: run()
) -> int:
    """Index one batch through `executor`, which may run it in a worker process.

    Return the number of items pending before the call; 0 means that the index is current.
    """
    search_index, after_id, pending_ids = _get_backlog(project)
    if len(pending_ids):
        executor(
            _IndexingJob(
                search_index, after_id, project.get_serialised_items(pending_ids[:BATCH_SIZE])
            ).index_items
        )
        with project.lock:
            if (
                search_index.revision_ids[-1] not in project.get_revision_ids()
            ):  # some of these may have been erased
                search_index.delete_file()
    return len(pending_ids)


def update_word_index(project: Project, progress: ProgressCallback = ignore_progress) -> None:
    total_count = len(project.index.ids)
    while pending_count := index_next_batch(project):
        progress(max(0, total_count - pending_count), total_count)


def find_word_forms(word_index: WordIndex, word: str) -> list[str]:
    """Return the inflected forms of the token `word` that occur in `word_index`."""
    return list(word_index.count_items_by_word(expand_word_forms(word)))


def tokenise_forms(spellings: Set[str]) -> set[str]:
    return {token for spelling in spellings for token in tokenise_text(spelling)}


def _evaluate_node(
    node: QueryNode, word_index: WordIndex, size: int, excluded_forms: Set[str]
) -> BoolArray:
    """Return a mask of length `size` of the item ids that match `node`."""
    match node:
        case Negation(operand):
            return ~_evaluate_node(operand, word_index, size, frozenset())
        case Conjunction(operands) | Disjunction(operands):
            return reduce(
                np.logical_and if isinstance(node, Conjunction) else np.logical_or,
                (_evaluate_node(child, word_index, size, excluded_forms) for child in operands),
            )
        case WordTerm(word):
            phrases = [
                form for form in find_word_forms(word_index, word) if form not in excluded_forms
            ]
        case LiteralTerm():
            phrases = list(node.phrases)
    (ids,) = word_index.find_matches([phrases])
    mask = np.zeros(size, dtype=bool)
    mask[ids[ids < size]] = True
    return mask


def match_indexed_items(
    project: Project,
    query: str,
    size: int,
    excluded_forms: Set[str] = frozenset(),
    *,
    is_exact: bool = False,
) -> BoolArray:
    """Return a mask of length `size` of the indexed item ids that match `query`.

    The words of `query` do not match `excluded_forms`. A negation also matches unused ids.
    """
    parsed_query, word_index = parse_query(query, is_exact=is_exact), get_word_index(project)
    last_indexed_id = word_index.get_last_indexed_id()
    root = Disjunction(tuple(filter(None, [parsed_query.expression, parsed_query.id_term])))
    mask = _evaluate_node(root, word_index, size, tokenise_forms(excluded_forms))
    mask[last_indexed_id + 1 :] = False
    return mask
