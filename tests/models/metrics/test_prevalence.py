import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from ghirbal_models.metrics.answers import get_bulk_label_mask, propagate_labels
from ghirbal_models.metrics.intervals import ConfidenceInterval, estimate_difference
from ghirbal_models.metrics.prevalence import (
    PrevalenceEstimate,
    SampledPopulation,
    assign_score_bins,
    estimate_prevalence,
    reconcile_estimates,
)
from ghirbal_models.metrics.sample_design import (
    SampleDraw,
    SamplingFrame,
    compute_inclusion_probabilities,
)


def generate_posts(seed, post_count=3000, blind_rate=0.0, bias=0.0):
    """Return risks, true flags and group keys."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-4, 3, post_count)
    is_flagged = rng.random(post_count) < expit(log_odds + bias) + blind_rate
    return expit(log_odds), is_flagged, rng.integers(-(2**63), 2**63, post_count)


def draw_sample(risk, keys, size):
    rows, rates = SamplingFrame.from_posts(keys, risk).draw_sample(size)
    return SampleDraw.from_rows(rows, rates, keys[rows])


def build_population(risk, keys, draws, is_known):
    probabilities, fractions = compute_inclusion_probabilities(draws, is_known)
    strata = np.full(len(risk), any(fractions), dtype=int)
    return SampledPopulation(assign_score_bins(risk), keys, is_known, probabilities, strata)


@pytest.mark.parametrize("model", [{}, {"bias": 2}, {"bias": -2}, {"blind_rate": 0.04}])
def test_the_interval_covers_the_truth_when_search_hits_answer_part_of_the_sample(model):
    is_covered, ratios = [], []
    for seed in range(60):
        risk, is_flagged, keys = generate_posts(seed, **model)
        draw, is_known = draw_sample(risk, keys, 300), is_flagged & (np.arange(3000) % 5 > 0)
        is_known[draw.rows[:150]] = True
        total = estimate_prevalence(
            build_population(risk, keys, [draw], is_known), is_flagged
        ).total
        is_covered.append(total.low <= is_flagged.sum() <= total.high)
        ratios.append(total.value / is_flagged.sum())
    assert np.mean(is_covered) >= 0.9
    assert np.mean(ratios) == pytest.approx(1, abs=0.15)


def test_overlapping_draws_give_weights_that_sum_to_the_population():
    weight_sums = []
    for seed in range(60):
        risk, _, keys = generate_posts(seed)
        draws, is_known = (
            [draw_sample(values, keys, 200) for values in (risk, risk[::-1])],
            np.zeros(3000, bool),
        )
        is_known[draws[0].rows[:120]] = is_known[draws[1].rows[:150]] = True
        probabilities = compute_inclusion_probabilities(draws, is_known)[0]
        weight_sums.append((1 / probabilities[probabilities > 0]).sum())
    assert np.mean(weight_sums) == pytest.approx(3000, rel=0.03)


def test_a_blank_answer_does_not_end_the_prefix_but_scattered_answers_are_not_one():
    risk, _, keys = generate_posts(0)
    draw, is_answered = draw_sample(risk, keys, 100), np.zeros(3000, bool)
    is_answered[draw.rows[::2]] = True
    assert draw.find_answered_fraction(is_answered) == 0
    is_answered[draw.rows] = np.arange(100) != 10
    assert draw.find_answered_fraction(is_answered) == 1


def test_a_text_with_many_copies_is_always_drawn_and_counts_as_that_many_posts():
    risk, is_flagged, keys = generate_posts(0)
    risk[:600], is_flagged[:600], keys[:600] = 0.001, True, keys[0]
    draw, is_known = draw_sample(risk, keys, 200), np.zeros(3000, bool)
    is_known[draw.rows] = True
    estimate = estimate_prevalence(build_population(risk, keys, [draw], is_known), is_flagged)
    assert estimate.sample_size == 200
    assert estimate.total.low < is_flagged.sum() < estimate.total.high < estimate.total.low + 350


@given(st.integers(0, 2**32), st.integers(1, 200), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_estimates_are_ordered_bounded_and_additive(seed, post_count, read_share, rate, is_scored):
    risk, is_flagged, keys = generate_posts(seed, post_count, blind_rate=rate)
    risk = risk if is_scored else risk * np.nan
    draw, is_known = draw_sample(risk, keys, 50), np.arange(post_count) < read_share * post_count
    is_known[draw.rows] = True
    population = build_population(risk, keys, [draw], is_known)
    whole = estimate_prevalence(population, is_flagged)
    parts = reconcile_estimates(
        whole,
        [estimate_prevalence(population, is_flagged & (keys % 2 == parity)) for parity in (0, 1)],
    )
    assert sum(part.total.value for part in parts) == pytest.approx(whole.total.value, abs=1e-6)
    assert whole.found_count <= whole.total.low
    assert whole.total.high <= whole.found_count + whole.unread_count
    for part in parts:
        assert part.total.low <= whole.total.low
        assert part.total.high <= whole.total.high + 1e-6
    for estimate in (whole, *parts):
        for interval in (estimate.prevalence, estimate.recall):
            assert 0 <= interval.low <= interval.value <= interval.high <= 1


def test_a_difference_is_less_certain_than_either_estimate():
    difference = estimate_difference(ConfidenceInterval(20, 17, 24), ConfidenceInterval(10, 7, 14))
    assert difference == ConfidenceInterval(10, 5, 15)


@pytest.mark.parametrize(
    ("row_count", "copy_count", "flagged_count", "sampled_count", "expected_count"),
    [
        (500, 1, 0, 15, 500),  # all marked normal
        (50, 1, 0, 0, 0),  # few enough to have been read
        (500, 50, 0, 0, 0),  # copies of a few texts
        (500, 1, 0, 500, 0),  # the check sample
        (500, 1, 60, 0, 400),  # flags only among the 100 posts that are not cleared
        (500, 1, 110, 0, 0),  # flags among the cleared posts too
        (500, 1, 60, 15, 0),  # a file of all posts
    ],
)
def test_only_unflagged_labels_given_in_bulk_count_as_unread(
    row_count, copy_count, flagged_count, sampled_count, expected_count
):
    rows = np.arange(row_count)
    mask = get_bulk_label_mask(
        rows * 0, rows // copy_count, rows < flagged_count, rows >= 100, rows < sampled_count
    )
    assert mask.sum() == expected_count


def test_a_copy_takes_the_most_frequent_label_of_its_text():
    labels, keys = np.array([1, 1, 0, -1, -1, 2, -1]), np.array([5, 5, 5, 5, 7, 9, 9])
    assert propagate_labels(labels, keys, keys < 9).tolist() == [1, 1, 0, 1, -1, 2, -1]


def test_a_subset_is_never_estimated_above_its_superset():
    superset = PrevalenceEstimate(600, 25, total=ConfidenceInterval(197, 131, 291))
    larger, smaller = (
        PrevalenceEstimate(600, 25, total=ConfidenceInterval(value, 132, 294))
        for value in (200, 150)
    )
    assert larger.limit_to(superset).total == ConfidenceInterval(197, 132, 294)
    assert smaller.limit_to(superset) == smaller
