"""Similarity search.

The word index shortlists items that share rare words with the reference item. The shortlist is then
ranked by n-gram and embedding similarity, so the cost barely grows with project size.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ghirbal_core.domain.decisions import Consensus
from ghirbal_core.domain.item import Item
from ghirbal_core.project.item_index import select_top_k
from ghirbal_core.project.project import Project
from ghirbal_core.search.full_text import get_word_index, update_word_index
from ghirbal_core.search.inflection import expand_word_forms
from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_core.store.fts_index import WordIndex
from ghirbal_models.normalise import compute_group_key, normalise
from ghirbal_models.pack import Pack
from ghirbal_models.text.ngrams import build_tfidf_matrix
from ghirbal_models.utils.scores import FloatArray, IntArray

LABELLED_SHORTLIST_SIZE = 200
SHORTLIST_SIZE = 2000
MAX_SIMILAR_ITEMS = 200

_MIN_LEXICAL_SIMILARITY = 0.07  # a few percent of unrelated tweets reach this
_MAX_QUERY_WORDS = 16
_MAX_DOCUMENT_FREQUENCY = 10_000  # more frequent words are uninformative and slow to look up


@dataclass(frozen=True)
class SimilarLabelledItem:
    item: Item
    consensus: Consensus
    similarity: float


def compute_similarity(pack: Pack, text: str, other_texts: Sequence[str]) -> FloatArray:
    """Return the similarity of normalised `text` to each of `other_texts`: 1 if identical, 0 if
    unrelated.
    """
    texts, members = [text, *other_texts], pack.members
    ngrams = build_tfidf_matrix(texts, pack.idf)
    semantic_similarity = lexical_similarity = ngrams @ ngrams[[0]].toarray()[0]
    if members.vectors:
        embeddings = members.vectors.embed_texts(texts).mean_vectors
        embeddings = embeddings / (np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-9)
        semantic_similarity = np.maximum(embeddings @ embeddings[0], 0)
    similarities: FloatArray = np.where(
        lexical_similarity >= _MIN_LEXICAL_SIMILARITY,
        (lexical_similarity + semantic_similarity) / 2,
        0,
    )[1:]
    return similarities


def _compare_raw_texts(pack: Pack, text: str, other_texts: Sequence[str]) -> FloatArray:
    return compute_similarity(pack, normalise(text), list(map(normalise, other_texts)))


def _select_shortlist(
    _: Pack,
    word_index: WordIndex,
    text: str,
    candidate_ids: IntArray,
    shortlist_size: int,
    id_count: int,
) -> IntArray:
    words = sorted(dict.fromkeys(tokenise_text(text)), key=len, reverse=True)[:_MAX_QUERY_WORDS]
    forms_by_word = [expand_word_forms(word, with_pronouns=False) for word in words]
    item_counts = word_index.count_items_by_word(set(chain.from_iterable(forms_by_word)))
    word_queries = [[form for form in forms if form in item_counts] for forms in forms_by_word]
    idf_scores = np.zeros(id_count, dtype=np.float32)
    for ids in word_index.find_matches(word_queries, _MAX_DOCUMENT_FREQUENCY):
        if 0 < len(ids) < _MAX_DOCUMENT_FREQUENCY:
            idf_scores[ids[ids < id_count]] += np.log(id_count / len(ids))
    return select_top_k(candidate_ids, idf_scores[candidate_ids], shortlist_size)


def _rank_by_similarity(
    project: Project, text: str, candidate_ids: IntArray, shortlist_size: int
) -> list[tuple[Item, float]]:
    """Both steps run where the members are, so in the window neither competes with a key press."""
    pack = project.get_model().pack
    if len(candidate_ids) > shortlist_size:
        candidate_ids = pack.call_with_members(
            _select_shortlist,
            get_word_index(project),
            text,
            candidate_ids,
            shortlist_size,
            len(project.index),
        )
    items = project.get_items(candidate_ids)
    similarities = pack.call_with_members(_compare_raw_texts, text, [item.text for item in items])
    rows = np.argsort(-similarities, kind="stable").tolist()
    return [(items[row], float(similarities[row])) for row in rows if similarities[row]]


def find_similar_labelled_items(
    project: Project, item: Item, count: int = 3
) -> list[SimilarLabelledItem]:
    """Return the `count` labelled items most similar to `item`, without updating the word index.

    Near-duplicates with the same label count once, so that retweets cannot fill the list.
    """
    labelled_ids = project.index.labelled_ids
    ranked_items = _rank_by_similarity(
        project, item.text, labelled_ids[labelled_ids != item.id], LABELLED_SHORTLIST_SIZE
    )
    consensus_by_id = project.get_consensus(candidate.id for candidate, _ in ranked_items)
    matches_by_key: dict[tuple[int, str | None], SimilarLabelledItem] = {}
    for candidate, similarity in ranked_items:
        consensus = consensus_by_id[candidate.id]
        if consensus.label and len(matches_by_key) < count:
            key = compute_group_key(normalise(candidate.text)), consensus.label
            matches_by_key.setdefault(key, SimilarLabelledItem(candidate, consensus, similarity))
    return list(matches_by_key.values())


def find_similar_ids(project: Project, item: Item, candidate_ids: IntArray) -> IntArray:
    """Return the `candidate_ids` most similar to `item` in descending order, starting with `item`
    if it is a candidate.
    """
    update_word_index(project)
    ranked_items = _rank_by_similarity(
        project, item.text, candidate_ids[candidate_ids != item.id], SHORTLIST_SIZE
    )[:MAX_SIMILAR_ITEMS]
    similar_ids = np.array([candidate.id for candidate, _ in ranked_items], dtype=np.int64)
    return np.concatenate([candidate_ids[candidate_ids == item.id], similar_ids])
