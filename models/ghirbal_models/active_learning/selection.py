"""Query strategies, which select the texts to label next from scores and never from labels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import scipy

from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class QueryCandidates:
    """Undecided texts, no two of them near-duplicates."""

    draws: FloatArray  # (n, DRAW_COUNT, k) probabilities
    flagged_mask: BoolArray  # (k,)
    threshold: float
    vectors: FloatArray  # (n, d) embeddings for semantic similarity
    # Returns the (n, n) prior covariance of an adapter's corrections to their log odds.
    compute_covariance: Callable[[], FloatArray]

    def __len__(self) -> int:
        return len(self.draws)

    @property
    def risks(self) -> FloatArray:
        """The (n, DRAW_COUNT) risk of each draw."""
        return np.asarray(self.draws[:, :, self.flagged_mask].sum(axis=2))


def create_empty_indices() -> IntArray:
    return np.zeros(0, dtype=np.int64)


@dataclass(frozen=True)
class QuerySelection:
    query_rows: IntArray  # for human labelling, the most informative first
    pseudo_label_rows: IntArray = field(default_factory=create_empty_indices)  # unreviewed


class QueryStrategy(Protocol):
    @property
    def batch_size(self) -> int:
        """The maximum number of candidates passed to `select_queries`."""

    @property
    def uses_shortlist(self) -> bool:
        """Whether the candidates are those with the smallest margin, instead of a random batch."""

    def select_queries(
        self, candidates: QueryCandidates, count: int, rng: np.random.Generator
    ) -> QuerySelection: ...


def compute_margin(
    probabilities: FloatArray, flagged_mask: BoolArray, threshold: float
) -> FloatArray:
    """Return the log odds between the two most probable labels, after shifting `threshold`
    to 0.5.
    """
    log_probabilities = np.sort(
        np.log(probabilities + 1e-9) - flagged_mask * scipy.special.logit(threshold), axis=1
    )
    return np.asarray(log_probabilities[:, -1] - log_probabilities[:, -2])


def compute_negative_margin(candidates: QueryCandidates) -> FloatArray:
    """Margin sampling (Scheffer, Decomain and Wrobel, 2001)."""
    return -compute_margin(
        candidates.draws.mean(axis=1), candidates.flagged_mask, candidates.threshold
    )


def compute_entropy(candidates: QueryCandidates) -> FloatArray:
    """Return the entropy of the mean of the draws (Lewis and Gale, 1994)."""
    return np.asarray(scipy.special.entr(candidates.draws.mean(axis=1)).sum(axis=1))


def compute_vote_entropy(candidates: QueryCandidates) -> FloatArray:
    """Return the entropy of the draws' argmax votes (Dagan and Engelson, 1995); entropy breaks
    ties.
    """
    votes = np.eye(len(candidates.flagged_mask))[candidates.draws.argmax(axis=2)].mean(axis=1)
    return np.asarray(scipy.special.entr(votes).sum(axis=1) + 1e-3 * compute_entropy(candidates))


def compute_bald_score(candidates: QueryCandidates) -> FloatArray:
    """Return the mutual information of label and weights (Houlsby et al., 2011)."""
    return np.asarray(
        compute_entropy(candidates) - scipy.special.entr(candidates.draws).sum(axis=2).mean(axis=1)
    )


@dataclass(frozen=True)
class UncertaintyStrategy:
    """Queries the candidates with the highest `compute_uncertainty` score."""

    compute_uncertainty: Callable[[QueryCandidates], FloatArray]
    batch_size: int = 1000
    uses_shortlist = True

    def select_queries(
        self, candidates: QueryCandidates, count: int, rng: np.random.Generator
    ) -> QuerySelection:
        return QuerySelection(
            np.argsort(-self.compute_uncertainty(candidates), kind="stable")[:count]
        )


@dataclass(frozen=True)
class RandomStrategy:
    batch_size: int = 1000
    uses_shortlist = False

    def select_queries(
        self, candidates: QueryCandidates, count: int, rng: np.random.Generator
    ) -> QuerySelection:
        return QuerySelection(rng.permutation(len(candidates))[:count])


@dataclass(frozen=True)
class VarianceReductionStrategy:
    """Queries the candidates whose labels most reduce the uncertainty about all the candidates.

    This is greedy A-optimal design (Schein and Ungar, 2007). It prefers uncertain texts that
    resemble many others, and differ from those already selected.
    """

    batch_size: int = 1000
    uses_shortlist = True

    def select_queries(
        self, candidates: QueryCandidates, count: int, rng: np.random.Generator
    ) -> QuerySelection:
        margins = compute_margin(candidates.draws.mean(axis=1), candidates.flagged_mask, 0.5)
        curvatures = (scipy.special.expit(margins) * scipy.special.expit(-margins)).astype(
            np.float32
        )
        covariance = candidates.compute_covariance()
        selected_rows: list[int] = []
        for _ in range(min(count, len(candidates))):
            label_variances = covariance.diagonal() + 1 / curvatures
            reductions = covariance**2 @ curvatures / label_variances
            reductions[selected_rows] = -np.inf
            selected_rows.append(row := int(reductions.argmax()))
            covariance = covariance - np.outer(
                covariance[row], covariance[row] / label_variances[row]
            )
        return QuerySelection(np.array(selected_rows, dtype=np.int64))


def select_representatives(
    vectors: FloatArray, rows: IntArray, count: int, rng: np.random.Generator
) -> IntArray:
    """Return the `rows` nearest to the centroids of `count` k-means clusters, in input order."""
    if not 0 < count < len(rows):
        return rows[:count]
    from sklearn.cluster import KMeans

    kmeans = KMeans(count, n_init=1, max_iter=20, random_state=rng.integers(2**31))
    distances = kmeans.fit_transform(vectors[rows])
    return np.asarray(rows[np.unique(distances.argmin(axis=0))])
