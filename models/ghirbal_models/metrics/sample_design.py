"""Drawing the check sample, and finding the part of it that is a random sample.

Each distinct text has a permanent random number in [0, 1), derived from its group key. A *draw*
gives each post a sampling rate, and selects it if its number is below that rate. The number divided
by the rate is the post's *position* in the draw. The posts before any position are themselves a
random sample (priority sampling; Duffield, Lund and Thorup, 2007), so only the answered prefix of
each draw is used. An answer given out of order, such as to a search hit, counts once the answers
before it exist. Draws share the random numbers, so a post's inclusion probability is its maximum
over the draws, and a merge of two projects' draws is their union.
"""

import math
from dataclasses import dataclass

import numpy as np

from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

MIN_PREFIX_LENGTH = 3  # a shorter prefix may consist of search hits alone

_MIN_SIZE_MEASURE = 0.15  # keeps posts that the model wrongly clears in the sample
_UNSCORED_SIZE_MEASURE = 0.25
_MAX_RISK = 0.88  # higher risks are sampled at this one's rate, to tell the flagged labels apart
_ANSWERS_PER_GAP = 20  # a prefix continues past an unanswered text if more than this many follow


def hash_to_unit_interval(group_keys: IntArray) -> FloatArray:
    return np.asarray((group_keys.astype(np.uint64) >> np.uint64(11)) / 2.0**53)


def compute_default_sample_size(post_count: int) -> int:
    """Return the number of distinct texts to draw from `post_count` new posts."""
    return math.ceil(max(min(0.08 * post_count, 4 * post_count**0.5), min(0.25 * post_count, 50)))


@dataclass(frozen=True)
class SamplingFrame:
    """Posts to draw from. Copies of a text are selected together."""

    text_indices: IntArray  # (posts,): each post's index in the other two arrays
    size_measures: FloatArray  # (texts,): proportional to the sampling rate
    sort_keys: FloatArray  # (texts,): random number divided by size measure

    @classmethod
    def from_posts(cls, group_keys: IntArray, risk: FloatArray) -> SamplingFrame:
        """Use Neyman allocation: rates proportional to the label's standard deviation."""
        unique_keys, text_indices = np.unique(group_keys, return_inverse=True)
        capped_risk = np.minimum(risk.astype(np.float64), _MAX_RISK)
        post_measures = np.nan_to_num(
            np.maximum(np.sqrt(capped_risk * (1 - capped_risk)), _MIN_SIZE_MEASURE),
            nan=_UNSCORED_SIZE_MEASURE,
        )
        size_measures = np.bincount(text_indices, post_measures).astype(np.float64, copy=False)
        del capped_risk, post_measures  # 8 MB each for a million posts
        return cls(text_indices, size_measures, hash_to_unit_interval(unique_keys) / size_measures)

    def draw_sample(
        self, text_count: int, is_answered: BoolArray | None = None
    ) -> tuple[IntArray, FloatArray]:
        """Return the selected rows and their sampling rates, which may exceed 1.

        The sample has `text_count` texts, or that many beyond those in the mask `is_answered`.
        """
        counted_keys = self.sort_keys
        if is_answered is not None:
            counted_keys = counted_keys[self._get_unanswered_text_mask(is_answered)]
        threshold = (
            np.partition(counted_keys, text_count)[text_count]
            if text_count < len(counted_keys)
            else 1 / _MIN_SIZE_MEASURE
        )
        rows = np.flatnonzero((self.sort_keys < threshold)[self.text_indices])
        return rows, threshold * self.size_measures[self.text_indices[rows]]

    def find_unanswered_rows(self, text_count: int, is_answered: BoolArray) -> IntArray:
        """Return one row for each unanswered text in a sample of `text_count` texts."""
        rows = self.draw_sample(text_count)[0]
        rows = rows[self._get_unanswered_text_mask(is_answered)[self.text_indices[rows]]]
        return np.asarray(rows[np.unique(self.text_indices[rows], return_index=True)[1]])

    def _get_unanswered_text_mask(self, is_answered: BoolArray) -> BoolArray:
        return np.bincount(self.text_indices[is_answered], minlength=len(self.sort_keys)) == 0


@dataclass(frozen=True)
class SampleDraw:
    """The posts that one draw selected, in the order in which they should be answered."""

    rows: IntArray
    rates: FloatArray
    positions: FloatArray  # ascending, in [0, 1); equal among copies of a text

    @classmethod
    def from_rows(cls, rows: IntArray, rates: FloatArray, group_keys: IntArray) -> SampleDraw:
        """`rates` and `group_keys` have one value for each of `rows`."""
        # The remainder matters only if normalisation has changed a text's key since the draw.
        positions = hash_to_unit_interval(group_keys) / rates % 1
        order = np.argsort(positions, kind="stable")
        return cls(rows[order], rates[order], positions[order])

    @property
    def text_offsets(self) -> IntArray:
        """The index in `rows` of the first copy of each text."""
        return np.flatnonzero(np.diff(self.positions, prepend=-1))

    def find_unanswered_offsets(self, is_answered: BoolArray) -> IntArray:
        """Return the `text_offsets` of the texts with no copy in the mask `is_answered`."""
        offsets = self.text_offsets
        return np.asarray(offsets[~np.logical_or.reduceat(is_answered[self.rows], offsets)])

    def find_answered_fraction(self, is_answered: BoolArray) -> float:
        """Return the position at which the answered prefix ends, or 0 if it is too short.

        `is_answered` is indexed by row. A few gaps, such as blank spreadsheet cells, are allowed.
        """
        offsets = self.text_offsets
        is_text_answered = np.logical_or.reduceat(is_answered[self.rows], offsets)
        balance = np.cumsum(np.append(0, np.where(is_text_answered, 1, -_ANSWERS_PER_GAP)))
        if (prefix_length := int(balance.argmax())) == len(offsets):
            return 1.0
        if prefix_length < MIN_PREFIX_LENGTH:
            return 0.0
        return float(self.positions[offsets[prefix_length]])


def compute_inclusion_probabilities(
    draws: list[SampleDraw], is_answered: BoolArray
) -> tuple[FloatArray, list[float]]:
    """Return each row's inclusion probability in the union of the answered prefixes (0 outside it),
    and each draw's answered fraction.
    """
    probabilities = np.zeros(len(is_answered))
    fractions = [draw.find_answered_fraction(is_answered) for draw in draws]
    for draw, fraction in zip(draws, fractions, strict=True):
        in_prefix = draw.positions < fraction
        rows = draw.rows[in_prefix]
        probabilities[rows] = np.clip(fraction * draw.rates[in_prefix], probabilities[rows], 1)
    return probabilities, fractions
