"""Fitting of the layer that predicts all fast features from those of the cheapest members."""

from collections.abc import Sequence

import numpy as np

from ghirbal_models.pack import Pack
from ghirbal_models.utils.linear_layer import LinearLayer

_MAX_TEXT_COUNT = 12_000
_RIDGE_PENALTY = 1.0  # keeps the weights of collinear logits small


def fit_draft_layer(pack: Pack, texts: Sequence[str]) -> LinearLayer:
    """Return the ridge regression of the fast features of `texts` on their draft inputs."""
    texts = texts[:: -(-len(texts) // _MAX_TEXT_COUNT)]
    inputs = pack.members.compute_draft_inputs(texts).astype(np.float64)
    targets = pack.compute_fast_features(texts).astype(np.float64)
    centred_inputs = inputs - inputs.mean(axis=0)
    weights = np.linalg.solve(
        centred_inputs.T @ centred_inputs + _RIDGE_PENALTY * np.eye(inputs.shape[1]),
        centred_inputs.T @ targets,
    )
    bias = targets.mean(axis=0) - inputs.mean(axis=0) @ weights
    return LinearLayer(
        np.arange(inputs.shape[1]), weights.astype(np.float32), bias.astype(np.float32)
    )
