"""Confidence intervals."""

import math
from dataclasses import dataclass

import numpy as np

from ghirbal_models.utils.scores import FloatArray, IntArray

Z_95 = 1.96
RESAMPLE_COUNT = 1000


@dataclass(frozen=True)
class ConfidenceInterval:
    value: float
    low: float
    high: float

    @classmethod
    def from_draws(cls, value: float, draws: FloatArray) -> ConfidenceInterval:
        low, high = np.quantile(draws, [0.025, 0.975])
        return cls(float(value), float(min(low, value)), float(max(high, value)))


def compute_wilson_interval(counts: IntArray, totals: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of the 95% interval of `counts / totals` (Wilson, 1927)."""
    centre = (counts + Z_95**2 / 2) / (totals + Z_95**2)
    variance_term = counts * (totals - counts) / np.maximum(totals, 1) + Z_95**2 / 4
    half_width = Z_95 * np.sqrt(variance_term) / (totals + Z_95**2)
    return (centre - half_width).clip(min=0), (centre + half_width).clip(max=1)


def estimate_difference(
    minuend: ConfidenceInterval, subtrahend: ConfidenceInterval
) -> ConfidenceInterval:
    """Return the interval of the difference of two independent estimates (Newcombe, 1998)."""
    difference = minuend.value - subtrahend.value
    return ConfidenceInterval(
        difference,
        difference - math.hypot(minuend.value - minuend.low, subtrahend.high - subtrahend.value),
        difference + math.hypot(minuend.high - minuend.value, subtrahend.value - subtrahend.low),
    )


def serialise_share(interval: ConfidenceInterval | None) -> dict[str, float] | None:
    if interval is None:
        return None
    return {"share": interval.value, "low": interval.low, "high": interval.high}
