"""Batch-invariant linear algebra: the result for a row never depends on the other rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ghirbal_models.utils.arrays import NamedArrays
from ghirbal_models.utils.scores import FloatArray, IntArray, TextFeatures


def _round_to_fixed_point(values: FloatArray, fraction_bits: int) -> FloatArray:
    scale = float(1 << fraction_bits)
    rounded_values: FloatArray = np.rint(values.astype(np.float64) * scale) / scale
    return rounded_values


@dataclass(frozen=True)
class LinearLayer:
    """An affine map of the `columns` of its input.

    The summation order of a matrix product depends on the batch size. Both factors are rounded to
    fixed point, so every sum is exact and independent of that order.
    """

    columns: IntArray  # (d,)
    weights: FloatArray  # (d, outputs)
    bias: FloatArray  # (outputs,)

    @cached_property
    def _fixed_point_weights(self) -> FloatArray:
        return _round_to_fixed_point(self.weights, 20)

    def __call__(self, inputs: FloatArray) -> FloatArray:
        product = _round_to_fixed_point(inputs[:, self.columns], 14) @ self._fixed_point_weights
        outputs: FloatArray = product.astype(np.float32) + self.bias.astype(np.float32)
        return outputs

    def __add__(self, other: LinearLayer) -> LinearLayer:
        columns = np.union1d(self.columns, other.columns).astype(np.int64)
        weights = np.zeros((len(columns), len(self.bias)), dtype=np.float32)
        for layer in (self, other):
            weights[np.searchsorted(columns, layer.columns)] += layer.weights
        return LinearLayer(columns, weights, self.bias + other.bias)

    def to_log_odds_layer(self) -> LinearLayer:
        """Return a layer with one output: the second of this layer's two logits minus the first."""
        return LinearLayer(self.columns, np.diff(self.weights), np.diff(self.bias))

    def to_arrays(self) -> NamedArrays:
        return {"columns": self.columns, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> LinearLayer:
        return cls(arrays["columns"], arrays["weights"], arrays["bias"])


def stack_layers(layers: Sequence[LinearLayer]) -> LinearLayer:
    """Return one layer with all the outputs of `layers`, which must have equal `columns`."""
    weights = np.hstack([layer.weights for layer in layers])
    return LinearLayer(layers[0].columns, weights, np.hstack([layer.bias for layer in layers]))


def softmax(logits: FloatArray) -> FloatArray:
    """Return the softmax of `logits` along the last axis."""
    # NumPy reduces a short last axis slowly, so the label axis is moved to position 0.
    values = np.array(np.moveaxis(logits, -1, 0), dtype=np.result_type(logits, 1.0), order="C")
    values -= values.max(axis=0)  # in place, since a batch's draws take megabytes
    np.exp(values, out=values)
    values /= sum(values)
    return np.moveaxis(values, 0, -1)


def compute_unit_embeddings(features: TextFeatures, embedding_mean: FloatArray) -> FloatArray:
    """Return each text's mean word vector minus `embedding_mean`, scaled to unit norm.

    The norm is discarded because it mostly reflects the length of the text.
    """
    centred_embeddings = (
        features.fast_features[:, : len(embedding_mean)].astype(np.float64) - embedding_mean
    )
    unit_embeddings: FloatArray = centred_embeddings / np.maximum(
        np.linalg.norm(centred_embeddings, axis=1, keepdims=True), 1e-6
    )
    return unit_embeddings.astype(np.float32)
