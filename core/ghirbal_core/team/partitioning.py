"""Dividing groups of near-duplicates among reviewers, as functions over arrays."""

import numpy as np

from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

# With a size, the check sample takes one in so many of the positions.
_CHECK_INTERVAL = 4


def partition_rows(
    groups: IntArray, reviewer_count: int, overlap: float, seed: int
) -> list[IntArray]:
    """Return each reviewer's row indices. Everyone gets the fraction `overlap` of the groups.

    Near-duplicates stay together, since one key press can label a group.
    """
    distinct_units, units = np.unique(groups, return_inverse=True)
    unit_ranks = np.random.default_rng(seed).permutation(len(distinct_units))[units]
    overlap_mask = unit_ranks < round(overlap * len(distinct_units))
    return [
        np.flatnonzero(overlap_mask | (unit_ranks % reviewer_count == reviewer_index))
        for reviewer_index in range(reviewer_count)
    ]


def order_rows(priorities: FloatArray, check_ranks: IntArray, is_check: BoolArray) -> IntArray:
    """Return row indices by descending `priorities`, with check rows interleaved by rank."""
    positions = np.argsort(np.argsort(-np.where(is_check, -np.inf, priorities), kind="stable"))
    check_positions = np.argsort(np.argsort(check_ranks[is_check])) * (_CHECK_INTERVAL - 1)
    sort_keys = positions.astype(np.float64)
    sort_keys[is_check] = check_positions + 0.5
    return np.argsort(sort_keys, kind="stable")


def partition_first_rows(
    groups: IntArray, reviewer_count: int, overlap: float, size: int
) -> list[IntArray]:
    """Return up to `size` row indices for each reviewer, taking groups in order of first row.

    The fraction `overlap` of each reviewer's rows goes to everyone. A group that does not fit is
    left out whole.
    """
    _, first_rows, units, counts = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    is_member = np.zeros((reviewer_count, len(counts)), dtype=bool)
    loads, shared_count = np.zeros(reviewer_count, dtype=np.int64), 0
    shared_limit = round(overlap * size)
    exclusive_limit = size - shared_limit
    for unit in np.argsort(first_rows).tolist():
        reviewer_index, count = int(loads.argmin()), int(counts[unit])
        fits_exclusive_limit = loads[reviewer_index] + count <= exclusive_limit
        is_shared_turn = shared_count * exclusive_limit < loads[reviewer_index] * shared_limit
        if shared_count + count <= shared_limit and (is_shared_turn or not fits_exclusive_limit):
            is_member[:, unit] = True
            shared_count += count
        elif fits_exclusive_limit:
            is_member[reviewer_index, unit] = True
            loads[reviewer_index] += count
        elif shared_count + loads[reviewer_index] == size:
            break
    return [np.flatnonzero(mask[units]) for mask in is_member]
