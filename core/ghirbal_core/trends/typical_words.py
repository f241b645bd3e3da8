"""Finds the words that distinguish one set of texts from another."""

import numpy as np
from scipy.sparse import csr_array

from ghirbal_models.utils.scores import FloatArray, IntArray

_PRIOR_WEIGHT = 0.1  # the weight of the pooled counts
_MIN_TEXTS = 3
_MIN_Z_SCORE = 1.64


def compute_log_odds(target: csr_array, reference: csr_array) -> FloatArray:
    """Return the z-score of each word's log odds ratio under a pooled prior (Monroe et al., 2008).

    Both matrices are (texts, words). A positive value means that the word is typical of `target`.
    """
    target_counts, reference_counts = target.sum(axis=0), reference.sum(axis=0)
    prior = _PRIOR_WEIGHT * (target_counts + reference_counts) + 0.01
    target_counts, reference_counts = (
        target_counts + prior * _compute_prior_share(target, reference),
        reference_counts + prior * _compute_prior_share(reference, target),
    )
    log_ratio = np.log(target_counts / target_counts.sum()) - np.log(
        reference_counts / reference_counts.sum()
    )
    return np.asarray(log_ratio / np.sqrt(1 / target_counts + 1 / reference_counts))


def _compute_prior_share(target: csr_array, reference: csr_array) -> float:
    """Scale the prior by the size of `target`, so that a word equally frequent in both scores 0."""
    return float(2 * (target.nnz + 1) / (target.nnz + reference.nnz + 2))


def find_typical_words(target: csr_array, reference: csr_array, max_count: int) -> IntArray:
    """Return up to `max_count` columns that are significantly typical of `target`, best first."""
    if not (target.nnz and reference.nnz):
        return np.empty(0, dtype=np.int64)
    z_scores = compute_log_odds(target, reference)
    columns = np.flatnonzero((z_scores >= _MIN_Z_SCORE) & (target.sum(axis=0) >= _MIN_TEXTS))
    return columns[np.argsort(-z_scores[columns], kind="stable")[:max_count]]
