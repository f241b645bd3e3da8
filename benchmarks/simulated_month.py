"""A simulated month of posts with known labels, sampled and estimated by the
product's functions.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ghirbal_models.metrics.answers import get_bulk_label_mask, propagate_labels
from ghirbal_models.metrics.prevalence import SampledPopulation, assign_score_bins
from ghirbal_models.metrics.sample_design import (
    SampleDraw,
    SamplingFrame,
    compute_default_sample_size,
    compute_inclusion_probabilities,
)
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray

NORMAL, INSULT, THREAT = range(3)
MODEL_KINDS = ("calibrated", "miscalibrated", "blind")
WEEK_COUNT = 4
CLEARED_RISK = 0.15


class SimulatedMonth:
    """About 10% of the posts are flagged, and a tenth of those are threats. 3% are unscored, and
    a tenth are copies, some in a campaign. The last week is a later import.

    The blind model scores one kind of flagged post like a normal post. That kind is 1% of the
    posts, and 6% in the third week.
    """

    def __init__(self, seed: int, model_kind: str, post_count: int = 8000) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.weeks = np.arange(post_count) * WEEK_COUNT // post_count
        log_odds = rng.normal(-5, 3.2, post_count) + 0.3 * self.weeks
        is_flagged = rng.random(post_count) < expit(log_odds)
        if model_kind == "miscalibrated":
            log_odds = rng.choice([0.5, 1.8]) * log_odds + rng.choice([-2, 2])
        if model_kind == "blind":
            is_flagged |= rng.random(post_count) < np.where(self.weeks == 2, 0.06, 0.01)
        truth = is_flagged * np.where(rng.random(post_count) < 0.1, THREAT, INSULT)
        risk = np.where(rng.random(post_count) < 0.03, np.nan, expit(log_odds))
        originals = np.arange(post_count)
        copy_rows = rng.choice(post_count, post_count // 10, replace=False)
        originals[copy_rows] = rng.choice(post_count, len(copy_rows))
        originals[copy_rows[: post_count // 100]] = copy_rows[0]
        self.truth, self.risk = truth[originals], risk[originals]
        self.group_keys = rng.integers(-(2**63), 2**63, post_count)[originals]
        self.score_bins = assign_score_bins(self.risk)
        self.rows_by_risk = np.argsort(-np.nan_to_num(self.risk), kind="stable")
        self.import_indices = (self.weeks == WEEK_COUNT - 1).astype(int)
        self.draws: list[SampleDraw] = []
        self.is_sampled = np.zeros(post_count, dtype=bool)
        self.labels = np.full(post_count, NO_LABEL)
        self.action_indices = np.arange(post_count)
        for import_index in range(2):
            rows = np.flatnonzero(self.import_indices == import_index)
            self.add_draw(rows, compute_default_sample_size(len(rows)))

    def add_draw(self, rows: IntArray, text_count: int) -> SampleDraw:
        frame = SamplingFrame.from_posts(self.group_keys[rows], self.risk[rows])
        frame_rows, rates = frame.draw_sample(text_count)
        draw = SampleDraw.from_rows(rows[frame_rows], rates, self.group_keys[rows[frame_rows]])
        self.draws = [*self.draws, draw]
        self.is_sampled = self.is_sampled.copy()
        self.is_sampled[draw.rows] = True
        return draw

    def read_posts(self, rows: IntArray | BoolArray) -> None:
        self.labels[rows] = self.truth[rows]
        self.action_indices[rows] = np.arange(len(self.labels))[rows]

    def get_check_rows(self, fraction: float = 1) -> IntArray:
        """Return the first `fraction` of the Check queue."""
        rows = np.concatenate([draw.rows for draw in self.draws])
        positions = np.concatenate([draw.positions for draw in self.draws])
        return rows[np.argsort(positions)][: round(fraction * len(rows))]

    def get_top_rows(self, fraction: float) -> IntArray:
        return self.rows_by_risk[: round(fraction * len(self.labels))]

    def build_population(self) -> tuple[SampledPopulation, IntArray]:
        """Return the estimator's input and the labels that count as answers."""
        labels, rows = self.labels.copy(), np.flatnonzero(self.labels != NO_LABEL)
        is_bulk = get_bulk_label_mask(
            self.action_indices[rows],
            self.group_keys[rows],
            labels[rows] > NORMAL,
            self.risk[rows] < CLEARED_RISK,
            self.is_sampled[rows],
        )
        labels[rows[is_bulk]] = NO_LABEL
        labels = propagate_labels(labels, self.group_keys, labels == NO_LABEL)
        is_known = labels != NO_LABEL
        probabilities, fractions = compute_inclusion_probabilities(self.draws, is_known)
        strata = (self.import_indices + 1) * (np.array(fractions) > 0)[self.import_indices]
        return (
            SampledPopulation(self.score_bins, self.group_keys, is_known, probabilities, strata),
            labels,
        )


def label_in_review(month: SimulatedMonth) -> None:
    month.read_posts(month.get_top_rows(month.rng.uniform(0.02, 0.3)))
    month.read_posts(month.get_check_rows(month.rng.uniform(0.3, 1)))


def label_in_browse(month: SimulatedMonth) -> None:
    """Read a run of posts in date order, and label only the flagged ones of a second run."""
    first_run, second_run = (
        start + np.arange(len(month.labels) // 8)
        for start in month.rng.integers(len(month.labels) * 7 // 8, size=2)
    )
    month.read_posts(first_run)
    month.read_posts(second_run[month.truth[second_run] > NORMAL])
    month.read_posts(month.get_check_rows(month.rng.uniform(0.3, 1)))


def label_search_hits(month: SimulatedMonth) -> None:
    """The hits are most of the flagged posts, and so most of the sample's flagged posts."""
    hit_rates = np.where(month.truth > NORMAL, month.rng.uniform(0.5, 0.95), 0.005)
    month.read_posts(month.rng.random(len(hit_rates)) < hit_rates)
    month.read_posts(month.get_check_rows(month.rng.uniform(0, 1)))


def label_groups(month: SimulatedMonth) -> None:
    _, text_indices, counts = np.unique(month.group_keys, return_inverse=True, return_counts=True)
    month.read_posts(counts[text_indices] > 1)
    month.read_posts(month.get_check_rows(month.rng.uniform(0.3, 1)))


def label_in_spreadsheet(month: SimulatedMonth) -> None:
    """One file holds the riskiest posts and the check sample, with 2% of its cells left blank."""
    rows = np.union1d(month.get_top_rows(0.08), month.get_check_rows())
    rows = rows[month.rng.random(len(rows)) > 0.02]
    month.read_posts(rows)
    month.action_indices[rows] = rows[0]


def label_in_merged_copies(month: SimulatedMonth) -> None:
    """Three reviewers each take a third of the texts, and stop at different points."""
    for reviewer_index in range(3):
        rows = np.union1d(
            month.get_top_rows(month.rng.uniform(0.02, 0.3)),
            month.get_check_rows(month.rng.uniform(0.4, 1)),
        )
        month.read_posts(rows[month.group_keys[rows] % 3 == reviewer_index])


def mark_cleared_posts_normal(month: SimulatedMonth) -> None:
    """The bulk action includes the check sample in half of the runs."""
    is_cleared = month.risk < CLEARED_RISK
    month.read_posts(~is_cleared)
    rows = np.flatnonzero(is_cleared & (~month.is_sampled | (month.rng.random() < 0.5)))
    month.labels[rows], month.action_indices[rows] = NORMAL, rows[0]
    month.read_posts(month.get_check_rows(month.rng.uniform(0.3, 1)))


def label_on_import(month: SimulatedMonth) -> None:
    """The first two weeks arrive with labels on some posts, of which 30% are flagged."""
    label_rates = np.where(month.truth > NORMAL, 0.54, 0.14) * (month.weeks < 2)
    rows = np.flatnonzero(month.rng.random(len(label_rates)) < label_rates)
    month.read_posts(rows)
    month.action_indices[rows] = rows[0]
    label_in_review(month)


def label_before_later_import(month: SimulatedMonth) -> None:
    """The first import is reviewed, and only a few of the later one's check posts."""
    rows = month.get_top_rows(0.2)
    month.read_posts(rows[month.import_indices[rows] == 0])
    month.read_posts(month.draws[0].rows)
    later_draw = month.draws[1]
    month.read_posts(later_draw.rows[later_draw.text_offsets[: month.rng.integers(3, 45)]])


def label_requested_draw(month: SimulatedMonth) -> None:
    """One week's sample is enlarged on request."""
    label_in_review(month)
    week_rows = np.flatnonzero(month.weeks == month.rng.integers(WEEK_COUNT))
    month.read_posts(month.add_draw(week_rows, 250).rows)


LABELLING_METHODS: dict[str, Callable[[SimulatedMonth], None]] = {
    "Review": label_in_review,
    "Browse": label_in_browse,
    "search": label_search_hits,
    "group": label_groups,
    "spreadsheet": label_in_spreadsheet,
    "merge": label_in_merged_copies,
    "bulk": mark_cleared_posts_normal,
    "pre-labelled": label_on_import,
    "later import": label_before_later_import,
    "on request": label_requested_draw,
}
