"""Clusters texts into themes by non-negative matrix factorisation of their words."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import pdtrc

from ghirbal_models.utils.scores import FloatArray, IntArray

MAX_THEMES = 8
_MIN_TEXTS = 4
_TEXTS_PER_THEME = 12
_MAX_FIT_ROWS = 6000
_KEYWORD_COUNT = 6
_NON_COLLOCATED_WEIGHT = 0.4
_MAX_DOCUMENT_FREQUENCY = 0.8  # a more frequent word is assumed to be a collection keyword
_MIN_SIMILARITY = 0.15  # cosine similarity of a text and its theme


@dataclass(frozen=True)
class ThemeCluster:
    columns: IntArray  # keyword columns, by descending weight
    rows: IntArray  # text rows, most representative first


def _compute_word_weights(matrix: csr_array) -> FloatArray:
    """Return each word's IDF, reduced unless it co-occurs with another word more often than by
    chance.
    """
    text_count, counts = matrix.shape[0], matrix.sum(axis=0) + 1
    cooccurrences = (matrix.T @ matrix).tocoo()
    is_frequent = (cooccurrences.data >= _MIN_TEXTS) & (cooccurrences.row != cooccurrences.col)
    first, second = cooccurrences.row[is_frequent], cooccurrences.col[is_frequent]
    p_values = pdtrc(
        cooccurrences.data[is_frequent] - 1, counts[first] * counts[second] / text_count
    )
    is_collocated = np.isin(np.arange(len(counts)), first[p_values * len(counts) < 1])
    return np.asarray(
        np.log1p(text_count / counts) * np.where(is_collocated, 1, _NON_COLLOCATED_WEIGHT)
    )


def cluster_texts(word_matrix: csr_array) -> list[ThemeCluster]:
    """Return the clusters of `word_matrix` (texts, words), largest first. A text may be in none."""
    text_count = word_matrix.shape[0]
    counts = word_matrix.sum(axis=0)
    columns = np.flatnonzero((counts >= 3) & (counts <= _MAX_DOCUMENT_FREQUENCY * text_count))
    theme_count = min(MAX_THEMES, text_count // _TEXTS_PER_THEME, len(columns) // 2)
    if not theme_count:
        return []
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize

    matrix, step = word_matrix[:, columns], -(-text_count // _MAX_FIT_ROWS)
    # Normalising by full length stops a text with one retained word from defining a theme.
    lengths = np.sqrt(np.diff(word_matrix.indptr) + 4)[:, None]
    weighted_matrix = csr_array(
        matrix.multiply(_compute_word_weights(matrix[::step])).multiply(1 / lengths)
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nmf = NMF(theme_count, init="nndsvda", max_iter=100, tol=1e-3, random_state=0)
        themes = normalize(nmf.fit(weighted_matrix[::step]).components_)
    similarity = normalize(weighted_matrix) @ themes.T
    nearest_theme = np.where(
        similarity.max(axis=1) >= _MIN_SIMILARITY, similarity.argmax(axis=1), -1
    )
    theme_clusters = []
    for theme_index, theme in enumerate(themes):
        rows = np.flatnonzero(nearest_theme == theme_index)
        if len(rows) >= _MIN_TEXTS:
            recurring_columns = np.flatnonzero(matrix[rows].sum(axis=0) > 1)
            keyword_columns = recurring_columns[
                np.argsort(-theme[recurring_columns], kind="stable")[:_KEYWORD_COUNT]
            ]
            typicality = weighted_matrix[rows] @ np.sqrt(
                theme
            )  # sqrt favours texts with more keywords
            theme_clusters.append(
                ThemeCluster(columns[keyword_columns], rows[np.argsort(-typicality, kind="stable")])
            )
    return sorted(theme_clusters, key=lambda cluster: -len(cluster.rows))
