import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.team.partitioning import order_rows, partition_first_rows


@given(
    st.lists(st.integers(0, 40), min_size=1, max_size=120),
    st.integers(1, 4),
    st.sampled_from([0, 0.1, 0.5, 1]),
    st.integers(1, 40),
)
def test_no_share_exceeds_its_size_or_splits_a_group(group_list, reviewer_count, overlap, size):
    groups = np.array(group_list)
    partitions = partition_first_rows(groups, reviewer_count, overlap, size)
    holder_counts = np.bincount(np.concatenate(partitions), minlength=len(groups))
    assert set(holder_counts) <= {0, 1, reviewer_count}
    for rows in partitions:
        assert len(rows) <= size
        assert np.isin(groups, groups[rows]).sum() == len(rows)


def test_each_reviewer_gets_the_size_from_the_first_rows_with_the_overlap_in_common():
    first, second = partition_first_rows(np.arange(1000), 2, 0.1, 300)
    assert (len(first), len(second), len(np.intersect1d(first, second))) == (300, 300, 30)
    assert np.union1d(first, second).tolist() == list(range(570))


def test_check_rows_are_interleaved_in_their_own_order_whatever_their_priority():
    is_check = np.arange(8) >= 6
    check_ranks = np.array([0, 0, 0, 0, 0, 0, 1, 0])
    priorities = np.array([1, 2, 3, 4, 5, 6, 9, 0.0])
    assert order_rows(priorities, check_ranks, is_check).tolist() == [5, 7, 4, 3, 2, 6, 1, 0]
