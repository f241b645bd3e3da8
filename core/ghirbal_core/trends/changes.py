"""Whether a change in prevalence exceeds its uncertainty."""

import math
from enum import StrEnum

import numpy as np

from ghirbal_models.metrics.intervals import (
    ConfidenceInterval,
    compute_wilson_interval,
    estimate_difference,
)
from ghirbal_models.metrics.prevalence import PrevalenceEstimate

# While a comparison is inconclusive, each side is offered a sample of this many texts.
COMPARISON_SAMPLE_SIZE = 80


class ChangeDirection(StrEnum):
    """The values are those of `trends --json`."""

    RISE = "rise"
    FALL = "fall"
    WITHIN_UNCERTAINTY = "within_uncertainty"
    UNKNOWN = "unknown"  # one side has no estimate

    @property
    def is_significant(self) -> bool:
        return self in (ChangeDirection.RISE, ChangeDirection.FALL)


def assess_change(earlier: PrevalenceEstimate, later: PrevalenceEstimate) -> ChangeDirection:
    """Return a rise or a fall only if the 95% interval of the difference excludes 0."""
    if earlier.prevalence is None or later.prevalence is None:
        return ChangeDirection.UNKNOWN
    difference = estimate_difference(
        _add_count_noise(later.prevalence, later.post_count),
        _add_count_noise(earlier.prevalence, earlier.post_count),
    )
    if difference.low > 0:
        return ChangeDirection.RISE
    return ChangeDirection.FALL if difference.high < 0 else ChangeDirection.WITHIN_UNCERTAINTY


def _add_count_noise(share: ConfidenceInterval, post_count: int) -> ConfidenceInterval:
    """Widen `share` by the binomial noise of `post_count` posts.

    Otherwise any two fully read periods would differ, since their intervals have no width.
    """
    count = round(share.value * post_count)
    low, high = compute_wilson_interval(np.array(count), np.array(post_count))
    return ConfidenceInterval(
        share.value,
        share.value - math.hypot(share.value - share.low, share.value - float(low)),
        share.value + math.hypot(share.high - share.value, float(high) - share.value),
    )
