"""The ensemble head, which maps member features to a posterior for one task."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ghirbal_models.heads.encoder_gate import EncoderGate
from ghirbal_models.heads.signals import SignalFloor, SignalHead
from ghirbal_models.utils.arrays import NamedArrays, add_key_prefix, select_by_key_prefix
from ghirbal_models.utils.linear_layer import LinearLayer, softmax
from ghirbal_models.utils.scores import (
    DRAW_COUNT,
    FloatArray,
    RiskThresholds,
    TextFeatures,
)


@dataclass(frozen=True)
class PosteriorSampler:
    """Computes all posterior draws in two matrix products.

    `hidden_layer` is the first layer of the dropout head. The input of `draw_layer` is the features
    followed by the hidden units, which it addresses with negative indices. Its weights include each
    draw's dropout mask and member weights.
    """

    hidden_layer: LinearLayer
    draw_layer: LinearLayer

    def compute_logits(self, rows: FloatArray) -> FloatArray:
        """Return (n, DRAW_COUNT, k) logits."""
        hidden_units = np.maximum(self.hidden_layer(rows), 0)
        label_count = len(self.draw_layer.bias) // DRAW_COUNT
        return self.draw_layer(np.hstack([rows, hidden_units])).reshape(
            len(rows), DRAW_COUNT, label_count
        )

    def to_arrays(self) -> NamedArrays:
        return {
            **add_key_prefix("hidden", self.hidden_layer.to_arrays()),
            **add_key_prefix("draws", self.draw_layer.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> PosteriorSampler:
        return cls(
            LinearLayer.from_arrays(select_by_key_prefix("hidden", arrays)),
            LinearLayer.from_arrays(select_by_key_prefix("draws", arrays)),
        )


@dataclass(frozen=True)
class EnsembleHead:
    """`class_weights` (k,) scale the probabilities when choosing among flagged, or unflagged,
    labels.
    """

    provisional_sampler: PosteriorSampler
    final_sampler: PosteriorSampler
    encoder_gate: EncoderGate
    member_calibrations: Mapping[str, LinearLayer]  # by member name
    thresholds: RiskThresholds
    class_weights: FloatArray
    signal_floor: SignalFloor | None = None

    def compute_logits(self, features: TextFeatures) -> FloatArray:
        """Return (n, DRAW_COUNT, k) logits."""
        logits = self._sample_logits(features)
        return self.signal_floor.raise_logits(logits, features) if self.signal_floor else logits

    def _sample_logits(self, features: TextFeatures) -> FloatArray:
        if features.encoder_features is None:
            return self.provisional_sampler.compute_logits(features.fast_features)
        encoder_mask = self.encoder_gate.get_encoder_mask(features)
        logits = np.empty((len(features), DRAW_COUNT, len(self.class_weights)), dtype=np.float32)
        logits[encoder_mask] = self.final_sampler.compute_logits(
            features.concatenate_columns()[encoder_mask]
        )
        logits[~encoder_mask] = self.provisional_sampler.compute_logits(
            features.fast_features[~encoder_mask]
        )
        return logits

    def compute_member_probabilities(self, features: TextFeatures) -> dict[str, FloatArray]:
        """Return (n, k) probabilities for each member whose columns are present in `features`."""
        rows = features.concatenate_columns()
        return {
            name: softmax(calibration(rows))
            for name, calibration in self.member_calibrations.items()
            if calibration.columns.max() < rows.shape[1]
        }

    def to_arrays(self) -> NamedArrays:
        arrays = {
            **add_key_prefix("provisional", self.provisional_sampler.to_arrays()),
            **add_key_prefix("final", self.final_sampler.to_arrays()),
            **add_key_prefix("screen", self.encoder_gate.to_arrays()),
            "members": np.array(list(self.member_calibrations)),
            "thresholds": np.array(self.thresholds.to_list()),
            "leaning": self.class_weights,
            **add_key_prefix("floor", self.signal_floor.to_arrays() if self.signal_floor else {}),
        }
        for name, calibration in self.member_calibrations.items():
            arrays |= add_key_prefix(name, calibration.to_arrays())
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: NamedArrays, signal_head: SignalHead | None = None
    ) -> EnsembleHead:
        floor_arrays = select_by_key_prefix("floor", arrays)
        return cls(
            PosteriorSampler.from_arrays(select_by_key_prefix("provisional", arrays)),
            PosteriorSampler.from_arrays(select_by_key_prefix("final", arrays)),
            EncoderGate.from_arrays(select_by_key_prefix("screen", arrays)),
            {
                name: LinearLayer.from_arrays(select_by_key_prefix(name, arrays))
                for name in arrays["members"].tolist()
            },
            RiskThresholds(*arrays["thresholds"].tolist()),
            arrays["leaning"],
            SignalFloor.from_arrays(floor_arrays, signal_head)
            if signal_head and floor_arrays
            else None,
        )
