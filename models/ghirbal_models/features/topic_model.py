"""Lexical and topical similarity between the text and the claim of a pair."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ghirbal_models.features.stance import compute_overlaps
from ghirbal_models.features.terms import build_hashed_matrix
from ghirbal_models.text.forms import split_pair
from ghirbal_models.utils.arrays import dump_arrays, load_arrays
from ghirbal_models.utils.scores import FloatArray, IntArray

TOPIC_MODEL_FILE = "topics.npz"
_TOPIC_COUNT = 300
_MAX_VOCABULARY_SIZE = 20_000


@dataclass(frozen=True)
class TopicModel:
    """Latent semantic indexing over the most frequent words."""

    words: IntArray  # columns of `_build_word_count_matrix`
    idf: FloatArray  # (words,)
    loadings: FloatArray  # (words, topics)

    def compute_similarities(self, pairs: Sequence[str]) -> FloatArray:
        """Return (n, d) for normalised `pairs`: the overlaps, then TF-IDF and topic cosine
        similarity.
        """
        sides = zip(*map(split_pair, pairs), strict=True)
        texts, claims = (
            (_build_word_count_matrix(side)[:, self.words] * self.idf).tocsr() for side in sides
        )
        loadings = self.loadings.astype(np.float32)
        cosines = (
            _compute_cosine_similarity(texts, claims),
            _compute_cosine_similarity(texts @ loadings, claims @ loadings),
        )
        return np.column_stack([list(map(compute_overlaps, pairs)), *cosines]).astype(np.float32)

    def to_bytes(self) -> bytes:
        return dump_arrays({"words": self.words, "rarity": self.idf, "loadings": self.loadings})

    @classmethod
    def from_bytes(cls, data: bytes) -> TopicModel:
        arrays = load_arrays(data)
        return cls(arrays["words"], arrays["rarity"], arrays["loadings"])


def _build_word_count_matrix(texts: Iterable[str]) -> scipy.sparse.csr_array:
    return build_hashed_matrix(Counter(text.split()) for text in texts)


def _compute_cosine_similarity(
    first: FloatArray | scipy.sparse.csr_array, second: FloatArray | scipy.sparse.csr_array
) -> FloatArray:
    norms = np.sqrt((first * first).sum(axis=1) * (second * second).sum(axis=1))
    return np.asarray((first * second).sum(axis=1) / (norms + 1e-9))


def fit_topic_model(pairs: Sequence[str]) -> TopicModel:
    from sklearn.utils.extmath import randomized_svd

    matrix = _build_word_count_matrix(sorted({part for pair in pairs for part in split_pair(pair)}))
    used_columns, counts = np.unique(matrix.indices, return_counts=True)
    top_indices = np.argsort(-counts, kind="stable")[:_MAX_VOCABULARY_SIZE]
    idf = (1 + np.log(matrix.shape[0] / counts[top_indices])).astype(np.float32)
    tfidf_matrix = (matrix[:, used_columns[top_indices]] * idf).tocsr()
    *_, topics = randomized_svd(
        tfidf_matrix, min(_TOPIC_COUNT, *tfidf_matrix.shape), random_state=0
    )
    return TopicModel(used_columns[top_indices], idf, topics.T.astype(np.float16))
