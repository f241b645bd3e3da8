"""Cross-validated probabilities of the texts that an adapter was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghirbal_models.utils.scores import FloatArray, IntArray


@dataclass(frozen=True)
class HeldOutScores:
    """An adapter partly memorises its labels. Estimates need scores that treat those texts like the
    check sample, which it never saw.
    """

    group_keys: IntArray  # (n,), ascending
    probabilities: FloatArray  # (n, k)

    @classmethod
    def from_folds(
        cls, group_keys: IntArray, labels: IntArray, held_out: FloatArray, fitted: FloatArray
    ) -> HeldOutScores:
        """`held_out` and `fitted` are (n, k) probabilities. A row that is NaN in `held_out` takes
        those of the held-out row with its label and the next `fitted` probability of that label.
        """
        is_missing = np.isnan(held_out[:, 0])
        probabilities = np.where(is_missing[:, None], fitted, held_out)
        for label in np.intersect1d(labels[is_missing], labels[~is_missing]):
            rows, donor_rows = (
                np.flatnonzero(mask & (labels == label)) for mask in (is_missing, ~is_missing)
            )
            donor_rows = donor_rows[np.argsort(fitted[donor_rows, label])]
            ranks = np.searchsorted(fitted[donor_rows[:-1], label], fitted[rows, label])
            probabilities[rows] = held_out[donor_rows[ranks]]
        unique_keys, rows = np.unique(group_keys, return_index=True)
        return cls(unique_keys, probabilities[rows].astype(np.float16))

    def replace_scores(
        self, scores: FloatArray, group_keys: IntArray, label_indices: list[int]
    ) -> FloatArray:
        """Return `scores` with each trained text's held-out probability of `label_indices`."""
        rows = np.searchsorted(self.group_keys[:-1], group_keys)
        held_out = self.probabilities[:, label_indices].sum(axis=1, dtype=np.float32)
        is_trained = (self.group_keys[rows] == group_keys) & ~np.isnan(scores)
        return np.where(is_trained, held_out[rows], scores)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"keys": self.group_keys, "probabilities": self.probabilities}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> HeldOutScores:
        return cls(arrays["keys"], arrays["probabilities"])
