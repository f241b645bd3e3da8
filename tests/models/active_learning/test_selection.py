import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_models.active_learning.published_strategy import PublishedStrategy, limit_to_balance
from ghirbal_models.active_learning.selection import QueryCandidates, select_representatives
from ghirbal_models.active_learning.strategies import STRATEGIES, parse_strategy
from ghirbal_resources.messages import GhirbalError


def build_candidates(*ranges, threshold=0.5, vectors=None):
    """Build one candidate per (low, high) range, with draws evenly spaced over that range."""
    risks = np.array([np.linspace(low, high, 100) for low, high in ranges])
    vectors = np.eye(len(risks)) if vectors is None else np.array(vectors, dtype=float)
    return QueryCandidates(
        np.dstack([1 - risks, risks]),
        np.array([False, True]),
        threshold,
        vectors,
        lambda: vectors @ vectors.T,
    )


def run_strategy(strategy, candidate_pool, count):
    return strategy.select_queries(candidate_pool, count, np.random.default_rng(0))


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("count", [1, 5, 50])
def test_no_strategy_repeats_a_query_or_exceeds_the_count(name, count):
    candidate_pool = build_candidates(*np.sort(np.random.default_rng(1).random((20, 2))))
    selection = run_strategy(STRATEGIES[name], candidate_pool, count)
    assert 0 < len(selection.query_rows) == len(set(selection.query_rows)) <= count
    assert not set(selection.query_rows) & set(selection.pseudo_label_rows)


@pytest.mark.parametrize(
    ("name", "first"), [("margin", 0), ("entropy", 1), ("vote-entropy", 2), ("bald", 3)]
)
def test_each_uncertainty_measure_prefers_its_own_kind_of_text(name, first):
    candidate_pool = build_candidates(
        (0.2, 0.2), (0.499, 0.499), (0.4, 0.59), (0.01, 0.9), threshold=0.2
    )
    assert run_strategy(STRATEGIES[name], candidate_pool, 1).query_rows.tolist() == [first]


def test_the_mix_skips_a_text_with_the_same_vector_as_a_selected_one():
    candidate_pool = build_candidates(
        (0.5, 0.5), (0.51, 0.51), (0.55, 0.55), vectors=[[3, 0], [3, 0], [0, 3]]
    )
    assert run_strategy(STRATEGIES["mix"], candidate_pool, 2).query_rows.tolist() == [0, 2]


def test_the_mix_prefers_a_typical_text_to_a_more_uncertain_outlier():
    candidate_pool = build_candidates(
        (0.5, 0.5), (0.6, 0.6), (0.7, 0.7), (0.7, 0.7), vectors=[[1, 0], [0, 1], [0, 1], [0, 1]]
    )
    assert run_strategy(STRATEGIES["mix"], candidate_pool, 1).query_rows.tolist() == [1]


def test_the_published_rule_queries_wide_spreads_and_pseudo_labels_the_most_confident():
    candidate_pool = build_candidates(
        (0.1, 0.7), (0.3, 0.9), (0.3, 0.4), (0.0, 0.05), (0.95, 1.0), (0.0, 0.2)
    )
    selection = run_strategy(PublishedStrategy(), candidate_pool, 10)
    assert (set(selection.query_rows), set(selection.pseudo_label_rows)) == ({0, 1}, {3, 4})


def test_n_and_u_set_the_balance_of_classes_and_of_sets():
    candidate_pool = build_candidates(
        *[(0.3, 0.9)] * 6, *[(0.1, 0.7)] * 6, *[(0, 0.05)] * 30, *[(0.95, 1)] * 30
    )
    selection = run_strategy(PublishedStrategy(n=0.5, u=0.5), candidate_pool, 50)
    assert ((selection.query_rows < 6).sum(), len(selection.query_rows)) == (6, 8)
    assert ((selection.pseudo_label_rows >= 42).sum(), len(selection.pseudo_label_rows)) == (18, 24)


@pytest.mark.parametrize(
    ("reduction", "expected"),
    [("mean", [0, 1]), ("vote", [1, 0]), ("median", [1, 0]), ("max", [1, 1]), ("min", [0, 0])],
)
def test_each_reduction_decides_in_its_own_way(reduction, expected):
    risks = np.array([[0.0, 0.6, 0.6], [0.4, 0.4, 1.0]])
    assert PublishedStrategy(reduction=reduction).classify_risks(risks)[0].tolist() == expected


def test_omega_leaves_a_band_undecided_and_those_texts_go_to_the_expert():
    candidate_pool = build_candidates((0.6, 0.6), (0.75, 0.75), (0.25, 0.25), (0.0, 0.5))
    assert PublishedStrategy(omega=0.7).classify_risks(candidate_pool.risks)[1].tolist() == [
        True,
        False,
        False,
        False,
    ]
    assert set(run_strategy(PublishedStrategy(omega=0.7), candidate_pool, 9).query_rows) == {0, 3}
    assert set(
        run_strategy(PublishedStrategy(omega=0.7, undecided=False), candidate_pool, 9).query_rows
    ) == {3}


def test_the_published_rule_queries_even_where_its_balance_cannot_be_met():
    assert run_strategy(
        PublishedStrategy(n=1), build_candidates((0.0, 0.6), (0.1, 0.2)), 5
    ).query_rows.tolist() == [0]


def test_subsampling_keeps_one_text_of_each_cluster():
    vectors = np.array([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2]])
    assert select_representatives(vectors, np.arange(6), 2, np.random.default_rng(0)).tolist() == [
        1,
        4,
    ]


@given(st.integers(0, 500), st.integers(0, 500), st.floats(-1, 1))
def test_balancing_never_takes_more_than_there_is(first, second, balance):
    balanced_counts = limit_to_balance(first, second, balance)
    assert 0 <= balanced_counts[0] <= first
    assert 0 <= balanced_counts[1] <= second


def test_the_published_rule_takes_its_settings_by_name():
    specification = "Published: beta=867, u=0.8, n=-0.5, undecided=no, reduction=median"
    assert parse_strategy(specification) == PublishedStrategy(
        867, n=-0.5, u=0.8, undecided=False, reduction="median"
    )


@pytest.mark.parametrize(
    "strategy_name",
    ["best", "margin:beta=3", "published:beta", "published:x=1", "published:nu=nan"],
)
def test_an_unknown_strategy_or_setting_is_refused(strategy_name):
    with pytest.raises(GhirbalError):
        parse_strategy(strategy_name)
