"""Detects periods whose word distribution differs from earlier periods, independently of the model.

It is a classifier two-sample test (Lopez-Paz and Oquab, 2017): word weights are fitted on half of
the texts and evaluated on the other half.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ghirbal_core.trends.term_matrix import TermMatrix
from ghirbal_core.trends.typical_words import compute_log_odds, find_typical_words
from ghirbal_models.utils.scores import FloatArray, IntArray

FALSE_ALARM_RATE = 0.01  # family-wise, over all periods
BASELINE_PERIODS = 4
MIN_AUC_GAIN = 0.06  # over the median AUC, since topics vary a little every week
_MIN_TEXTS = 40
_REPORTED_WORD_COUNT = 6


@dataclass(frozen=True)
class DistributionShift:
    period_index: int
    auc: float  # of separating its texts from earlier ones; 0.5 is chance level
    columns: IntArray  # the words whose frequency increased most
    rows: IntArray  # its texts, least similar to the baseline first


def _compute_auc(positive_scores: FloatArray, negative_scores: FloatArray) -> tuple[float, float]:
    """Return the AUC and its one-sided Mann-Whitney p-value, which ties make conservative."""
    sorted_negatives = np.sort(negative_scores)
    rank_sums = np.searchsorted(sorted_negatives, positive_scores, "left") + np.searchsorted(
        sorted_negatives, positive_scores, "right"
    )
    auc = float(rank_sums.mean() / (2 * len(negative_scores)))
    standard_error = np.sqrt(
        (len(positive_scores) + len(negative_scores) + 1)
        / (12 * len(positive_scores) * len(negative_scores))
    )
    return auc, float(ndtr((0.5 - auc) / standard_error))


def detect_shifts(term_matrix: TermMatrix, period_indices: IntArray) -> list[DistributionShift]:
    """Return the shifts in `term_matrix`, a deduplicated sample in random order.

    A shift becomes the new baseline, so a persistent one is reported once.
    """
    periods = np.unique(period_indices).tolist()
    detected_shifts: list[DistributionShift] = []
    aucs: list[float] = []
    matrix, words, baseline_start = term_matrix.matrix, term_matrix.word_matrix, 0
    for position, period_index in enumerate(periods):
        period_rows = np.flatnonzero(period_indices == period_index)
        baseline_rows = np.flatnonzero(
            np.isin(
                period_indices, periods[max(baseline_start, position - BASELINE_PERIODS) : position]
            )
        )
        if min(len(period_rows), len(baseline_rows)) < _MIN_TEXTS:
            continue
        weights = compute_log_odds(matrix[period_rows[::2]], matrix[baseline_rows[::2]])
        auc, p_value = _compute_auc(
            matrix[period_rows[1::2]] @ weights, matrix[baseline_rows[1::2]] @ weights
        )
        median_auc = max(0.5, float(np.median(aucs or 0.5)))
        aucs.append(auc)
        if auc >= median_auc + MIN_AUC_GAIN and p_value * len(periods) <= FALSE_ALARM_RATE:
            columns = find_typical_words(
                words[period_rows], words[baseline_rows], _REPORTED_WORD_COUNT
            )
            detected_shifts.append(
                DistributionShift(
                    period_index,
                    auc,
                    columns,
                    period_rows[np.argsort(-(matrix[period_rows] @ weights))],
                )
            )
            baseline_start = position
    return detected_shifts
