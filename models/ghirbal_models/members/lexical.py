"""The lexical member: a linear model over hashed character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal_models.text.ngrams import build_tfidf_matrix
from ghirbal_models.utils.arrays import NamedArrays
from ghirbal_models.utils.parallel import map_in_parallel, split_into_batches
from ghirbal_models.utils.scores import FloatArray

_QUANTISATION_SCALE = 16
_TEXTS_PER_JOB = 512


@dataclass(frozen=True)
class LexicalMember:
    idf: FloatArray  # (buckets,)
    weights: FloatArray  # (buckets, outputs)
    bias: FloatArray  # (outputs,)

    def compute_features(self, texts: Sequence[str]) -> FloatArray:
        jobs = split_into_batches(texts, _TEXTS_PER_JOB) or [texts]
        return np.vstack(map_in_parallel(self._compute_logits, jobs))

    def _compute_logits(self, texts: Sequence[str]) -> FloatArray:
        logits: FloatArray = build_tfidf_matrix(texts, self.idf) @ self.weights + self.bias
        return logits

    def to_arrays(self) -> NamedArrays:
        """Round to multiples of 1/16, which changes a logit by about 0.02 and halves the
        file size.
        """
        arrays = {"rarity": self.idf, "weights": self.weights, "bias": self.bias}
        return {
            name: (np.rint(array * _QUANTISATION_SCALE) / _QUANTISATION_SCALE + 0).astype(
                np.float16
            )
            for name, array in arrays.items()
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> LexicalMember:
        return cls(*(arrays[key].astype(np.float32) for key in ("rarity", "weights", "bias")))
