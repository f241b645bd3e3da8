"""Measures how often Trends reports that a topic's share of hate rose, in simulated months.

The topic's share is 5% in the first two weeks, and 25% or still 5% in the last two.
"""

import argparse

import numpy as np
from scipy.special import expit
from simulated_month import INSULT, MODEL_KINDS, NORMAL, SimulatedMonth

from ghirbal_core.trends.changes import COMPARISON_SAMPLE_SIZE, ChangeDirection, assess_change
from ghirbal_models.metrics.prevalence import (
    PrevalenceEstimate,
    assign_score_bins,
    estimate_prevalence,
)
from ghirbal_models.metrics.sample_design import compute_default_sample_size
from ghirbal_models.utils.scores import NO_LABEL, IntArray

BASE_SHARE, RISEN_SHARE = 0.05, 0.25
REVIEWED_SHARE = 0.05  # of all posts, from the highest score down


class SimulatedTopicMonth(SimulatedMonth):
    """The blind model scores half of the topic's hate like a normal post."""

    def __init__(
        self, seed: int, model_kind: str, post_count: int, topic_share: float, later_share: float
    ) -> None:
        super().__init__(seed, model_kind, post_count)
        rng, is_later = self.rng, self.weeks >= 2
        rows = np.flatnonzero(rng.random(post_count) < topic_share)
        is_hate = rng.random(len(rows)) < np.where(is_later[rows], later_share, BASE_SHARE)
        is_noticed = is_hate & (rng.random(len(rows)) < (0.5 if model_kind == "blind" else 1))
        log_odds = rng.normal(np.where(is_noticed, 0, -4), 2)
        if model_kind == "miscalibrated":
            log_odds = 0.5 * log_odds + 2
        self.truth[rows], self.risk[rows] = np.where(is_hate, INSULT, NORMAL), expit(log_odds)
        self.group_keys[rows] = rng.integers(-(2**63), 2**63, len(rows))
        self.score_bins = assign_score_bins(self.risk)
        self.rows_by_risk = np.argsort(-np.nan_to_num(self.risk), kind="stable")
        self.sides: list[IntArray] = [rows[~is_later[rows]], rows[is_later[rows]]]
        self.draws, self.is_sampled = [], np.zeros(post_count, dtype=bool)
        for import_index in range(2):
            import_rows = np.flatnonzero(self.import_indices == import_index)
            self.add_draw(import_rows, compute_default_sample_size(len(import_rows)))

    def estimate_sides(self) -> list[PrevalenceEstimate]:
        population, labels = self.build_population()
        return [
            estimate_prevalence(population.select_rows(rows), labels[rows] > NORMAL)
            for rows in self.sides
        ]


def simulate_review(month: SimulatedTopicMonth) -> tuple[bool, bool, int]:
    """Return whether a rise is reported before and after the answers that Trends asks for, and
    their count.
    """
    month.read_posts(month.get_top_rows(REVIEWED_SHARE))
    month.read_posts(month.get_check_rows())
    first_change = change = assess_change(*(estimates := month.estimate_sides()))
    unread_count = np.count_nonzero(month.labels == NO_LABEL)
    for side_index in np.argsort([estimate.sample_size for estimate in estimates]):
        if not change.is_significant:
            month.read_posts(month.add_draw(month.sides[side_index], COMPARISON_SAMPLE_SIZE).rows)
            change = assess_change(*month.estimate_sides())
    answer_count = int(unread_count - np.count_nonzero(month.labels == NO_LABEL))
    return first_change == ChangeDirection.RISE, change == ChangeDirection.RISE, answer_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--posts", type=int, default=15_000)
    arguments = parser.parse_args()
    print("topic  model          share  rise at first  after requests  answers requested")
    for topic_share in (0.05, 0.2):
        for model_kind in MODEL_KINDS:
            for later_share in (RISEN_SHARE, BASE_SHARE):
                months = (
                    SimulatedTopicMonth(seed, model_kind, arguments.posts, topic_share, later_share)
                    for seed in range(arguments.runs)
                )
                first, final, count = np.mean(list(map(simulate_review, months)), axis=0)
                print(
                    f"{topic_share:<7.0%}{model_kind:<15}{later_share:<7.0%}"
                    f"{first:>13.0%}{final:>16.0%}{count:>19.0f}"
                )


if __name__ == "__main__":
    main()
