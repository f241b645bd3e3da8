"""The BiLSTM over word vectors."""

import numpy as np

from ghirbal_models.members.onnx_graph import OnnxGraph
from ghirbal_models.members.subword_vectors import EmbeddedTexts
from ghirbal_models.utils.parallel import map_in_parallel
from ghirbal_models.utils.scores import FloatArray, IntArray


def batch_by_length(lengths: IntArray, batch_size: int) -> list[IntArray]:
    """Return batches of row indices with equal `lengths`, so that no batch needs padding."""
    groups = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
    return [
        rows[start : start + batch_size]
        for rows in groups
        for start in range(0, len(rows), batch_size)
    ]


class BiLstmMember:
    """The graph maps (n, length, d) word vectors to logits followed by the pooled state."""

    def __init__(self, model: bytes) -> None:
        self._graph = OnnxGraph(model)

    def compute_features(self, sentences: EmbeddedTexts) -> FloatArray:
        def run_batch(rows: IntArray) -> FloatArray:
            # Pad to two rows to avoid the single-row kernel, which rounds differently.
            return self._graph(sentences.stack_rows(np.resize(rows, max(2, len(rows)))))[
                : len(rows)
            ]

        batches = batch_by_length(sentences.lengths, 64)
        features: FloatArray = np.vstack(map_in_parallel(run_batch, batches))[
            np.argsort(np.concatenate(batches))
        ]
        return features
