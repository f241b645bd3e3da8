"""Detects terms whose document frequency is rising.

Every term is tested in every window of 1, 2, 4 and 8 periods against the periods before it. Under
the null hypothesis, a text with the term falls in the window with probability equal to the window's
share of all texts, so the test is an exact binomial test. The significance level is corrected for
multiple testing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc, xlogy

from ghirbal_core.trends.deduplication import deduplicate_by_period
from ghirbal_core.trends.term_matrix import TermMatrix, build_incidence_matrix
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

FALSE_ALARM_RATE = 0.02  # upper bound on the family-wise error rate
WINDOW_LENGTHS = (1, 2, 4, 8)
BASELINE_PERIODS = 26
MIN_TEXTS = 5
MIN_GROWTH_FACTOR = 2
_RECENT_PERIODS = 4
_MAX_CANDIDATE_EPISODES = 250  # applied separately to recent and to earlier episodes
# Log-likelihood bonus for an onset at the first text of a period.
_PERIOD_START_BONUS = 2


@dataclass(frozen=True)
class TextStream:
    """Texts in chronological order."""

    terms: TermMatrix
    period_indices: IntArray  # non-decreasing, from 0
    cluster_ids: IntArray  # equal among near-duplicates, which count once per period
    period_count: int


@dataclass(frozen=True)
class TermRise:
    column: int
    rows: IntArray  # the distinct texts that contain the term during the rise
    expected_count: float  # at the baseline rate
    p_value: float
    share_history: FloatArray  # its share of each period's texts
    related_columns: tuple[int, ...] = ()  # terms that rise only in the same texts


@dataclass(frozen=True)
class _PeriodWindow:
    start: int
    end: int

    @property
    def baseline_start(self) -> int:
        return max(0, self.start - BASELINE_PERIODS)

    def split_counts(self, cumulative_counts: IntArray) -> tuple[IntArray, IntArray]:
        """Return the baseline count and the window count, from `cumulative_counts` by period."""
        return cumulative_counts[self.start] - cumulative_counts[
            self.baseline_start
        ], cumulative_counts[self.end] - cumulative_counts[self.start]


@dataclass(frozen=True)
class _RiseEpisode:
    """A term's run of significant windows. `window` is the most significant of them."""

    p_value: float
    column: int
    window: _PeriodWindow
    end: int


def _compute_p_value(
    window_count: IntArray | int, baseline_count: IntArray | int, share: float
) -> FloatArray:
    return np.asarray(
        bdtrc(np.subtract(window_count, 1), np.add(window_count, baseline_count), share)
    )


def _accumulate_counts(counts: IntArray) -> IntArray:
    return np.insert(counts.cumsum(axis=0, dtype=np.int32), 0, 0, axis=0)


def compute_significance_level(min_log_p_values: Iterator[FloatArray]) -> float:
    """Return the Bonferroni level, counting only the tests that could reach it (Tarone, 1990).

    `min_log_p_values` yields the logarithm of each test's minimum attainable p-value.
    """
    steps = np.arange(0, 40, 0.1)
    test_counts = np.zeros(len(steps), dtype=np.int64)
    for log_p_values in min_log_p_values:
        test_counts += np.bincount(
            (-10 * log_p_values).clip(max=399).astype(np.int64), minlength=len(steps)
        )
    testable_counts = np.maximum(test_counts[::-1].cumsum()[::-1], 1)
    return float(np.exp(-steps[np.argmax(testable_counts * np.exp(-steps) <= FALSE_ALARM_RATE)]))


class _RiseDetector:
    def __init__(self, stream: TextStream) -> None:
        self.stream = stream
        self.counted_rows = deduplicate_by_period(stream.cluster_ids, stream.period_indices)
        self.period_sizes = np.bincount(
            stream.period_indices[self.counted_rows], minlength=stream.period_count
        )
        self.cumulative_text_counts = _accumulate_counts(self.period_sizes)
        self.columns, counts = self._count_terms_by_period()
        self.cumulative_term_counts = _accumulate_counts(counts)
        spans = {
            (start, min(start + length, stream.period_count))
            for start in range(1, stream.period_count)
            for length in WINDOW_LENGTHS
        }
        windows = (_PeriodWindow(*span) for span in sorted(spans))
        self.windows = [
            window for window in windows if all(window.split_counts(self.cumulative_text_counts))
        ]
        self.significance_level = compute_significance_level(
            np.add(*window.split_counts(self.cumulative_term_counts))
            * np.log(self.compute_window_share(window))
            for window in self.windows
        )

    def _count_terms_by_period(self) -> tuple[IntArray, IntArray]:
        """Return the testable columns and their (periods, terms) counts.

        A cluster of duplicates counts once, with the union of its terms.
        """
        stream = self.stream
        columns = np.flatnonzero(stream.terms.matrix.sum(axis=0) >= MIN_TEXTS)
        text_keys = stream.cluster_ids * stream.period_count + stream.period_indices
        unique_keys, text_indices = np.unique(text_keys, return_inverse=True)
        membership = build_incidence_matrix(
            text_indices, np.arange(len(text_keys)), (len(unique_keys), len(text_keys))
        )
        matrix = (membership @ stream.terms.matrix[:, columns]).sign()
        indices = np.arange(len(unique_keys))
        by_period = build_incidence_matrix(
            unique_keys % stream.period_count, indices, (stream.period_count, len(unique_keys))
        )
        return columns, (by_period @ matrix).toarray()

    def compute_window_share(self, window: _PeriodWindow) -> float:
        baseline_count, window_count = window.split_counts(self.cumulative_text_counts)
        return float(window_count / (baseline_count + window_count))

    def find_significant_counts(
        self, window_count: IntArray, baseline_count: IntArray, window: _PeriodWindow
    ) -> tuple[IntArray, FloatArray]:
        """Return the indices of the count pairs that rise significantly in `window`, and their
        p-values.
        """
        share = self.compute_window_share(window)
        has_grown = window_count * (1 - share) >= MIN_GROWTH_FACTOR * baseline_count * share
        indices = np.flatnonzero(has_grown & (window_count >= MIN_TEXTS))
        p_values = _compute_p_value(window_count[indices], baseline_count[indices], share)
        return indices[p_values <= self.significance_level], p_values[
            p_values <= self.significance_level
        ]

    def find_episodes(self) -> list[_RiseEpisode]:
        """Return the episodes by ascending p-value, with words before phrases on a tie."""
        latest_by_column: dict[int, _RiseEpisode] = {}
        finished_episodes = []
        for window in self.windows:
            baseline_count, window_count = window.split_counts(self.cumulative_term_counts)
            indices, p_values = self.find_significant_counts(window_count, baseline_count, window)
            for column, p_value in zip(
                self.columns[indices].tolist(), p_values.tolist(), strict=True
            ):
                episode = _RiseEpisode(p_value, column, window, window.end)
                if (previous := latest_by_column.get(column)) and previous.end < window.start:
                    finished_episodes.append(previous)
                elif previous:
                    best = episode if p_value < previous.p_value else previous
                    episode = replace(best, end=max(previous.end, window.end))
                latest_by_column[column] = episode
        return sorted(
            [*finished_episodes, *latest_by_column.values()],
            key=lambda candidate: (candidate.p_value, candidate.column),
        )

    def get_rows_with_term(self, column: int, row_mask: BoolArray | None = None) -> IntArray:
        rows = self.stream.terms.get_rows_with_term(column)
        rows = rows if row_mask is None else rows[row_mask[rows]]
        return rows[
            deduplicate_by_period(self.stream.cluster_ids[rows], self.stream.period_indices[rows])
        ]

    def is_significant_after_deduplication(self, episode: _RiseEpisode, rows: IntArray) -> bool:
        """Return whether `episode` is still significant in `rows` after pairwise near-duplicate
        detection.
        """
        window = episode.window
        edges = [window.baseline_start, window.start, window.end]
        first, middle, last = np.searchsorted(self.stream.period_indices[rows], edges)
        window_count = len(self.deduplicate_rows(rows[middle:last]))
        indices, _ = self.find_significant_counts(
            np.array([window_count]), np.array([middle - first]), window
        )
        return bool(len(indices))

    def deduplicate_rows(self, rows: IntArray) -> IntArray:
        return rows[np.sort(np.unique(self.stream.cluster_ids[rows], return_index=True)[1])]

    def build_rise(self, episode: _RiseEpisode, rows: IntArray) -> TermRise:
        window, period_indices = episode.window, self.stream.period_indices[rows]
        period_counts = np.bincount(period_indices, minlength=self.stream.period_count)
        first, last = np.searchsorted(period_indices, [window.baseline_start, window.end])
        # The position of each of `rows` among all texts since the start of the baseline.
        positions = (
            np.searchsorted(self.counted_rows, rows, "right")
            - 1
            - self.cumulative_text_counts[window.baseline_start]
        )
        text_count = int(sum(window.split_counts(self.cumulative_text_counts)))
        starts_period = np.diff(period_indices, prepend=-1) > 0
        onset = first + find_change_point(
            positions[first:last], text_count, starts_period[first:last]
        )
        baseline_rate = (onset - first) / max(positions[onset], 1)
        is_elevated = period_counts >= np.maximum(
            MIN_GROWTH_FACTOR * baseline_rate * self.period_sizes, 2
        )
        end = np.flatnonzero(is_elevated[: episode.end]).max(initial=period_indices[onset]) + 1
        while is_elevated[
            end : end + 2
        ].any():  # a persistent rise enters the baseline, but continues
            end += 1
        rise_rows = self.deduplicate_rows(rows[onset : np.searchsorted(period_indices, end)])
        texts_since_onset = (
            self.cumulative_text_counts[end]
            - self.cumulative_text_counts[window.baseline_start]
            - positions[onset]
        )
        share_history = period_counts / np.maximum(self.period_sizes, 1)
        return TermRise(
            episode.column,
            rise_rows,
            float(baseline_rate * texts_since_onset),
            episode.p_value,
            share_history,
        )


def find_change_point(positions: IntArray, length: int, bonus_mask: BoolArray) -> int:
    """Return the index of the event in `positions` (within `length`) that most likely began a
    higher rate.
    """
    counts_before = np.arange(len(positions))
    counts_after = len(positions) - counts_before
    rate_before, rate_after = (
        counts_before / np.maximum(positions, 1),
        counts_after / np.maximum(length - positions, 1),
    )
    log_likelihood = (
        xlogy(counts_before, rate_before)
        + xlogy(counts_after, rate_after)
        + _PERIOD_START_BONUS * bonus_mask
    )
    return int(np.argmax(np.where(rate_after > rate_before, log_likelihood, -np.inf)))


def _select_candidate_episodes(
    episodes: Sequence[_RiseEpisode], period_count: int
) -> list[_RiseEpisode]:
    """Limit recent and earlier `episodes` separately, so that a long history cannot displace recent
    ones.
    """
    recent_episodes = [
        episode for episode in episodes if episode.end > period_count - _RECENT_PERIODS
    ]
    earlier_episodes = [
        episode for episode in episodes if episode.end <= period_count - _RECENT_PERIODS
    ]
    selected_episodes = {
        *recent_episodes[:_MAX_CANDIDATE_EPISODES],
        *earlier_episodes[:_MAX_CANDIDATE_EPISODES],
    }
    return [episode for episode in episodes if episode in selected_episodes]


def detect_rises(stream: TextStream) -> list[TermRise]:
    """Return the rises in `stream`, strongest first.

    A term that rises only with a stronger one is listed in its `related_columns`.
    """
    detector = _RiseDetector(stream)
    detected_rises: list[TermRise] = []
    explained_by = np.full(len(stream.period_indices), -1)
    for episode in _select_candidate_episodes(detector.find_episodes(), stream.period_count):
        rows = detector.get_rows_with_term(episode.column)
        if not detector.is_significant_after_deduplication(episode, rows):
            continue
        rise = detector.build_rise(episode, rows)
        stronger_indices = explained_by[rows][explained_by[rows] >= 0]
        if len(stronger_indices) and not detector.is_significant_after_deduplication(
            episode, detector.get_rows_with_term(episode.column, explained_by < 0)
        ):
            index = int(np.bincount(stronger_indices).argmax())
            detected_rises[index] = replace(
                detected_rises[index],
                related_columns=(*detected_rises[index].related_columns, rise.column),
            )
            continue
        term_rows = stream.terms.get_rows_with_term(episode.column)
        term_rows = term_rows[(term_rows >= rise.rows[0]) & (explained_by[term_rows] < 0)]
        last_period = max(episode.end - 1, stream.period_indices[rise.rows[-1]])
        explained_by[term_rows[stream.period_indices[term_rows] <= last_period]] = len(
            detected_rises
        )
        detected_rises.append(rise)
    return detected_rises
