"""Confidence intervals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from ghirbal_models.metrics.intervals import compute_wilson_interval


@given(st.integers(1, 5000), st.floats(0, 1))
def test_intervals_are_wilsons(total, share):
    count = round(total * share)
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert np.ravel(compute_wilson_interval(np.array([count]), np.array([total]))) == pytest.approx(
        expected, abs=1e-4
    )
