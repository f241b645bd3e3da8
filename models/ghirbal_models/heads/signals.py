"""The three signals, and the lower bound that they put on the risk of a task."""

from dataclasses import dataclass

import numpy as np
import scipy

from ghirbal_models.heads.encoder_gate import EncoderGate
from ghirbal_models.utils.arrays import NamedArrays, add_key_prefix, select_by_key_prefix
from ghirbal_models.utils.linear_layer import LinearLayer, softmax
from ghirbal_models.utils.scores import FloatArray, IntArray, RiskThresholds, TextFeatures

_ITERATION_COUNT = 6
_LOG_ODDS_MARGIN = 0.002  # keeps a raised risk on the upper side of a threshold


@dataclass(frozen=True)
class SignalHead:
    """Maps member features to calibrated log odds, one column for each of `SIGNALS`."""

    provisional_layer: LinearLayer
    final_layer: LinearLayer
    encoder_gate: EncoderGate
    thresholds: tuple[RiskThresholds, ...]

    def compute_log_odds(self, features: TextFeatures) -> FloatArray:
        """Return (n, signals) log odds, which are provisional without encoder features."""
        log_odds = self.provisional_layer(features.fast_features)
        if features.encoder_features is not None:
            encoder_mask = self.encoder_gate.get_encoder_mask(features)
            log_odds[encoder_mask] = self.final_layer(features.concatenate_columns()[encoder_mask])
        return log_odds

    def compute_probabilities(self, features: TextFeatures) -> FloatArray:
        return np.asarray(scipy.special.expit(self.compute_log_odds(features)))

    def to_arrays(self) -> NamedArrays:
        return {
            **add_key_prefix("provisional", self.provisional_layer.to_arrays()),
            **add_key_prefix("final", self.final_layer.to_arrays()),
            **add_key_prefix("screen", self.encoder_gate.to_arrays()),
            "thresholds": np.array([thresholds.to_list() for thresholds in self.thresholds]),
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> SignalHead:
        return cls(
            LinearLayer.from_arrays(select_by_key_prefix("provisional", arrays)),
            LinearLayer.from_arrays(select_by_key_prefix("final", arrays)),
            EncoderGate.from_arrays(select_by_key_prefix("screen", arrays)),
            tuple(RiskThresholds(*values) for values in arrays["thresholds"].tolist()),
        )


@dataclass(frozen=True)
class SignalFloor:
    """Raises a task's risk to the level that its strongest signal implies.

    A signal's three thresholds map to the task's three `risk_levels`, and values between them are
    interpolated in log odds. A signal below its `low` threshold has no effect, because it would
    blur the ranking. A signal's entry in `label_indices` receives the added probability.
    """

    signal_head: SignalHead
    risk_levels: FloatArray  # (3,)
    label_indices: IntArray  # (signals,)
    flagged_indices: IntArray

    def raise_logits(self, logits: FloatArray, features: TextFeatures) -> FloatArray:
        """Return (n, draws, k) `logits`, all draws shifted alike so that the spread remains."""
        bounds = self._compute_log_odds_bounds(features)
        rows = np.flatnonzero(np.isfinite(bounds).any(axis=1))
        min_odds = np.exp(bounds[rows].max(axis=1))
        cells = np.arange(len(rows)), self.label_indices[bounds[rows].argmax(axis=1)]
        shifts = np.zeros((len(rows), logits.shape[2]))
        # The risk is a mean over the draws, so the shift has no closed form.
        for _ in range(_ITERATION_COUNT):
            probabilities = softmax(logits[rows] + shifts[:, None]).mean(axis=1)
            unflagged = np.delete(probabilities, self.flagged_indices, axis=1).sum(axis=1)
            deficit = min_odds * unflagged - probabilities[:, self.flagged_indices].sum(axis=1)
            factor = np.maximum(1 + deficit / probabilities[cells], 1e-3)
            shifts[cells] = np.maximum(shifts[cells] + np.log(factor), 0)
        raised_logits = logits.copy()
        raised_logits[rows] += shifts[:, None].astype(np.float32)
        return raised_logits

    def _compute_log_odds_bounds(self, features: TextFeatures) -> FloatArray:
        """Return (n, signals) lower bounds on the log odds of a flagged label, or -inf."""
        log_odds = self.signal_head.compute_log_odds(features).astype(np.float64)
        levels = scipy.special.logit(self.risk_levels) + _LOG_ODDS_MARGIN
        bounds = []
        for values, thresholds in zip(log_odds.T, self.signal_head.thresholds, strict=True):
            knots = scipy.special.logit(thresholds.to_list())
            excess = np.maximum(values - knots[-1], 0)
            bounds.append(np.interp(values, knots, levels, left=-np.inf) + excess)
        return np.column_stack(bounds)

    def to_arrays(self) -> NamedArrays:
        """Return all fields but `signal_head`, which a pack stores once."""
        return {
            "levels": self.risk_levels,
            "labels": self.label_indices,
            "flagged": self.flagged_indices,
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, signal_head: SignalHead) -> SignalFloor:
        return cls(signal_head, arrays["levels"], arrays["labels"], arrays["flagged"])
