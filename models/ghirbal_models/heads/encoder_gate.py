"""Screening: selection of the texts that the encoder must read."""

from dataclasses import dataclass

import numpy as np

from ghirbal_models.normalise import is_scorable
from ghirbal_models.utils.arrays import NamedArrays
from ghirbal_models.utils.linear_layer import LinearLayer
from ghirbal_models.utils.scores import BoolArray, TextFeatures


@dataclass(frozen=True)
class EncoderGate:
    """Selects a text if any output of `margins`, a layer over the fast features, is at least 0.

    If `script` is set, every text outside that script is selected too, because the fast members
    cannot rule it out.
    """

    margins: LinearLayer
    script: str = ""

    def get_encoder_mask(self, features: TextFeatures) -> BoolArray:
        mask = np.asarray((self.margins(features.fast_features) >= 0).any(axis=1))
        if self.script:
            mask |= [not is_scorable(text, self.script) for text in features.texts] or False
        return mask

    def to_arrays(self) -> NamedArrays:
        return {**self.margins.to_arrays(), "script": np.array(self.script)}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> EncoderGate:
        return cls(LinearLayer.from_arrays(arrays), str(arrays.get("script", "")))
