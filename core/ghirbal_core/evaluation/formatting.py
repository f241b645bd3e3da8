"""Rounding of estimates for display."""

import math

from ghirbal_models.metrics.intervals import ConfidenceInterval


def round_percentages(interval: ConfidenceInterval, decimals: int = 0) -> tuple[str, str, str]:
    """Return the value and bounds of `interval` as percentages.

    The bounds round outwards, and the value is 100 only if the lower bound is.
    """
    scale = 100 * 10**decimals
    low, high = math.floor(scale * interval.low + 1e-9), math.ceil(scale * interval.high - 1e-9)
    value = min(round(scale * interval.value), max(low, scale - 1))
    if interval.low == interval.high:
        low = high = value
    value_text, low_text, high_text = (
        f"{number / 10**decimals:.{decimals}f}" for number in (value, low, high)
    )
    return value_text, low_text, high_text
