"""A share of each period, split into human labels and what is predicted or estimated
beyond them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class ShareSeries:
    """Counts of decided and predicted items by period, stacked as shares of `totals`."""

    totals: IntArray
    decided_counts: IntArray  # counts of human decisions
    predicted_counts: IntArray  # counts of undecided items
    ids: IntArray  # items whose score is not hidden, undecided ones first
    period_indices: IntArray  # the period of each of `ids`
    bounds: FloatArray | None = None  # (2, periods); only an estimate has an interval

    @classmethod
    def from_items(
        cls,
        ids: IntArray,
        period_indices: IntArray,
        is_decided: BoolArray,
        is_hidden: BoolArray,
        totals: IntArray,
    ) -> ShareSeries:
        """`totals` has one value per period, and every other argument one per item."""
        visible_rows = np.concatenate(
            [np.flatnonzero(~is_hidden & row_mask) for row_mask in (~is_decided, is_decided)]
        )
        return cls(
            totals,
            np.bincount(period_indices[is_decided], minlength=len(totals)),
            np.bincount(period_indices[~is_decided], minlength=len(totals)),
            ids[visible_rows],
            period_indices[visible_rows],
        )

    def apply_estimates(
        self, estimates: Sequence[PrevalenceEstimate], member_ids: IntArray
    ) -> ShareSeries:
        """Return a series of the found and missed posts in `estimates`, with those of its `ids`
        that are in `member_ids`.

        A period with no figure has a total of 0.
        """
        counts, bounds = (
            np.zeros((3, len(estimates)), dtype=np.int64),
            np.zeros((2, len(estimates))),
        )
        for index, estimate in enumerate(estimates):
            if (total := estimate.total) and (prevalence := estimate.prevalence):
                found_count = estimate.found_count
                counts[:, index] = (
                    estimate.post_count,
                    found_count,
                    round(total.value) - found_count,
                )
                bounds[:, index] = prevalence.low, prevalence.high
        is_member = np.isin(self.ids, member_ids)
        return ShareSeries(
            counts[0],
            counts[1],
            counts[2],
            self.ids[is_member],
            self.period_indices[is_member],
            bounds,
        )

    @property
    def counts(self) -> IntArray:
        return self.decided_counts + self.predicted_counts

    def compute_shares(self, counts: IntArray) -> FloatArray:
        return counts / np.maximum(self.totals, 1)

    @property
    def axis_maximum(self) -> float:
        """The highest share or upper bound, ignoring periods with under a tenth of the largest
        period's texts.
        """
        is_large = self.totals >= self.totals.max(initial=0) / 10
        shares = self.compute_shares(self.counts) if self.bounds is None else self.bounds[1]
        return float(shares[is_large].max(initial=0))

    def get_period_item_ids(self, period_index: int) -> IntArray:
        return np.asarray(self.ids[self.period_indices == period_index])
