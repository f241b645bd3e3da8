"""Counts the copies of one text once in each period."""

import numpy as np

from ghirbal_core.search.clustering import hash_integers
from ghirbal_models.utils.scores import IntArray


def deduplicate_by_period(keys: IntArray, period_indices: IntArray) -> IntArray:
    """Return the sorted index of the first row with each of `keys` in each period."""
    return np.sort(np.unique(keys ^ hash_integers(period_indices), return_index=True)[1])
