"""The voting member: several classifiers over a text's mean word vector, in one ONNX graph."""

import numpy as np

from ghirbal_models.members.onnx_graph import OnnxGraph
from ghirbal_models.members.subword_vectors import EmbeddedTexts
from ghirbal_models.utils.scores import FloatArray


class VotingMember:
    """The graph maps (n, d) mean vectors to the (n, outputs) logits of the joint vote."""

    def __init__(self, model: bytes) -> None:
        self._graph = OnnxGraph(model)

    def compute_features(self, sentences: EmbeddedTexts) -> FloatArray:
        mean_vectors = sentences.mean_vectors
        # Add a padding row to avoid the single-row kernel, which rounds differently.
        return self._graph(np.vstack([mean_vectors, mean_vectors[:1]]))[:-1]
