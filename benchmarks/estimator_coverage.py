"""Measure the coverage of the estimator's 95% intervals, and the error rate of "safe to stop".

python benchmarks/estimator_coverage.py [PROJECT_COUNT [FIRST_SEED]]

Coverage is among the figures given; "given" is the fraction that were not "too little to tell".
"""

import copy
import sys
from collections import defaultdict

import numpy as np
from simulated_month import (
    INSULT,
    LABELLING_METHODS,
    MODEL_KINDS,
    NORMAL,
    THREAT,
    WEEK_COUNT,
    SimulatedMonth,
)

from ghirbal_models.metrics.intervals import ConfidenceInterval, estimate_difference
from ghirbal_models.metrics.prevalence import estimate_prevalence

RECALL_GOAL = 0.8
REVIEW_STEP = 0.02  # the fraction of the posts read between two looks at the advice

Outcomes = dict[str, list[float]]


def copy_unlabelled(month: SimulatedMonth) -> SimulatedMonth:
    month = copy.copy(month)
    month.labels, month.action_indices = month.labels.copy(), month.action_indices.copy()
    return month


def record_coverage(month: SimulatedMonth, outcomes: Outcomes) -> None:
    def record_interval(name: str, interval: ConfidenceInterval | None, truth: float) -> None:
        if interval:
            outcomes[name].append(interval.low - 1e-9 <= truth <= interval.high + 1e-9)

    population, labels = month.build_population()
    is_flagged = month.truth > NORMAL
    estimate = estimate_prevalence(population, labels > NORMAL)
    outcomes["given"].append(estimate.total is not None)
    # Recall is the known count over the total, so its interval covers whenever this one does.
    record_interval("overall", estimate.prevalence, is_flagged.mean())
    threats = estimate_prevalence(population, labels == THREAT)
    record_interval("threats", threats.prevalence, (month.truth == THREAT).mean())
    outcomes["wrongly safe"].append(
        any(
            label_estimate.meets_recall_goal(RECALL_GOAL)
            and label_estimate.found_count < RECALL_GOAL * is_positive.sum()
            for label_estimate, is_positive in (
                (estimate, is_flagged),
                (threats, month.truth == THREAT),
            )
        )
    )
    weekly = []
    for week in range(WEEK_COUNT):
        rows = np.flatnonzero(month.weeks == week)
        interval = estimate_prevalence(
            population.select_rows(rows), labels[rows] > NORMAL
        ).prevalence
        outcomes["weeks given"].append(interval is not None)
        record_interval("by week", interval, is_flagged[rows].mean())
        if week == 2:
            record_interval("week 3", interval, is_flagged[rows].mean())
        weekly.append((interval, is_flagged[rows].mean()))
    (earlier, earlier_truth), (later, later_truth) = weekly[1:3]
    if earlier and later:
        record_interval("change", estimate_difference(later, earlier), later_truth - earlier_truth)


def record_stopping(month: SimulatedMonth, outcomes: Outcomes) -> None:
    """Go on reviewing, follow the advice, and stop as soon as it is safe for both labels."""
    all_rows = np.arange(len(month.labels))
    has_been_safe = dict.fromkeys((INSULT, THREAT), False)
    for depth in np.arange(REVIEW_STEP, 1 + REVIEW_STEP / 2, REVIEW_STEP):
        month.read_posts(month.get_top_rows(depth))
        month.read_posts(month.get_check_rows(4 * depth))
        population, labels = month.build_population()
        needed_sizes, is_safe, is_met = [], [], []
        for label in (INSULT, THREAT):
            estimate = estimate_prevalence(population, labels == label)
            is_safe.append(estimate.meets_recall_goal(RECALL_GOAL))
            is_met.append(estimate.found_count >= RECALL_GOAL * (month.truth == label).sum())
            if is_safe[-1] and not has_been_safe[label]:
                has_been_safe[label] = True
                outcomes["wrong, insults" if label == INSULT else "wrong, threats"].append(
                    not is_met[-1]
                )
            elif not is_safe[-1]:
                needed_sizes.append(estimate.compute_needed_sample_size(RECALL_GOAL))
        if all(is_safe):
            outcomes["wrong"].append(not all(is_met))
            outcomes["read"].append(population.is_known.mean())
            return
        if depth >= 0.1 and (sizes := [size for size in needed_sizes if size]):
            size = min(*sizes, 2 * estimate.sample_size)
            month.read_posts(month.add_draw(all_rows, size).rows)


def print_table(rows: dict[str, Outcomes]) -> None:
    columns = list(dict.fromkeys(name for outcomes in rows.values() for name in outcomes))
    print(f"{'':28}", *(f"{name:>14}" for name in columns))
    for title, outcomes in rows.items():
        print(f"{title:28}", *(f"{np.mean(outcomes[name]):14.1%}" for name in columns))


def main(project_count: int = 200, first_seed: int = 0) -> None:
    coverage: dict[str, Outcomes] = defaultdict(lambda: defaultdict(list))
    stopping: dict[str, Outcomes] = defaultdict(lambda: defaultdict(list))
    for model_kind in MODEL_KINDS:
        for seed in range(first_seed, first_seed + project_count):
            unlabelled_month = SimulatedMonth(seed, model_kind)
            for method_name, label_month in LABELLING_METHODS.items():
                label_month(month := copy_unlabelled(unlabelled_month))
                record_coverage(month, coverage[f"{model_kind}, {method_name}"])
            record_stopping(copy_unlabelled(unlabelled_month), stopping[model_kind])
    print_table(coverage)
    print_table(stopping)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
