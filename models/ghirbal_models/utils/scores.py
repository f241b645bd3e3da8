"""Array types and the value types exchanged by a pack, a scorer and their callers.

n is the number of texts and k the number of labels. A text's *risk* is the probability that its
label is a flagged one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

DRAW_COUNT = 100
NO_LABEL = -1
# Abuse or obscenity; an attack on a group, however politely worded; a threat of or call to
# violence.
SIGNALS = ("insult", "hate", "threat")
_POSSIBLE_THREAT_RATIO = 2 / 3  # of the threat signal's low threshold


class RiskQueue(IntEnum):
    """The queue that an undecided item is assigned to by its risk."""

    UNSCORED = 0
    CLEARED = 1
    UNCERTAIN = 2
    FLAGGED = 3


class ThreatLevel(IntEnum):
    NONE = 0
    POSSIBLE = 1  # never cleared, whatever its risk
    LIKELY = 2  # urgent


@dataclass(frozen=True)
class RiskThresholds:
    """A risk >= `predict` gets a flagged label. A risk in [`low`, `high`) is uncertain."""

    low: float
    predict: float
    high: float

    def assign_queues(self, risk: FloatArray) -> IntArray:
        """Return the `RiskQueue` value of each `risk`; NaN maps to `UNSCORED`."""
        risk = risk.astype(np.float32, copy=False)
        return (risk >= 0).astype(np.int8) + (risk >= self.low) + (risk >= self.high)

    def to_list(self) -> list[float]:
        """Return the stored form, in the order of the constructor's parameters."""
        return [float(self.low), float(self.predict), float(self.high)]


def compute_threat_levels(signals: FloatArray, thresholds: Sequence[RiskThresholds]) -> IntArray:
    """Return the `ThreatLevel` value of each row of `signals`; 0 if `thresholds` is empty.

    A missed threat costs more than a false alarm, so both levels lie below the signal's `predict`.
    """
    if not thresholds:
        return np.zeros(len(signals), dtype=np.int8)
    column = SIGNALS.index("threat")
    threat, limits = signals[:, column], thresholds[column]
    return (threat >= _POSSIBLE_THREAT_RATIO * limits.low).astype(np.int8) + (threat >= limits.low)


def retain_threats(queues: IntArray, threat_levels: IntArray) -> IntArray:
    """Return the `RiskQueue` values `queues`, with cleared threats made uncertain."""
    is_cleared_threat = (queues == RiskQueue.CLEARED.value) & (threat_levels > 0)
    return np.where(is_cleared_threat, np.int8(RiskQueue.UNCERTAIN), queues)


def get_fired_signals(signals: FloatArray, thresholds: Sequence[RiskThresholds]) -> dict[str, bool]:
    """Return those of one text's `signals` that reach `low`, and whether each reaches `predict`."""
    return {
        name: bool(probability >= limits.predict)
        for name, probability, limits in zip(SIGNALS, signals, thresholds, strict=False)
        if probability >= limits.low
    }


@dataclass(frozen=True)
class TextFeatures:
    """A pack's features for some texts. They are cacheable: no task or adapter affects them.

    `texts` are normalised. `fast_features` (n, any) come from the fast members and
    `encoder_features` (n, any) from the encoder, both float16. Without `encoder_features`, scores
    are provisional.
    """

    texts: Sequence[str]
    fast_features: FloatArray
    encoder_features: FloatArray | None

    def __len__(self) -> int:
        return len(self.texts)

    def concatenate_columns(self) -> FloatArray:
        """Return the fast features, then any encoder features: the columns that a layer indexes."""
        encoder_blocks = [] if self.encoder_features is None else [self.encoder_features]
        return np.hstack([self.fast_features, *encoder_blocks], dtype=np.float32)

    def select_rows(self, rows: IntArray) -> TextFeatures:
        encoder_features = None if self.encoder_features is None else self.encoder_features[rows]
        return TextFeatures(
            [self.texts[row] for row in rows], self.fast_features[rows], encoder_features
        )


@dataclass(frozen=True)
class Scores:
    """An unscorable text has NaN in every float array and `NO_LABEL` in `predicted`."""

    probabilities: FloatArray  # (n, k), calibrated: the mean of the draws
    draws: FloatArray  # (n, DRAW_COUNT, k)
    risk: FloatArray  # (n,) float32
    spread: FloatArray  # (n,): maximum minus minimum of the risk over the draws
    predicted: IntArray  # (n,) label indices
    queue: IntArray  # (n,) `RiskQueue` values
    member_probabilities: Mapping[str, FloatArray]  # calibrated (n, k), by member name
    is_provisional: bool
    signals: FloatArray  # (n, signals), calibrated; independent of the task, NaN without signals
    # (n, options) probabilities by the id of each further question, given that it is asked
    answers: Mapping[str, FloatArray] = field(default_factory=dict)
