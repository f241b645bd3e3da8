"""A small ensemble, independent of the tasks, for the probability that a text is
Levantine Arabic.
"""

from collections.abc import Sequence

import numpy as np

from ghirbal_models.members.bilstm import BiLstmMember
from ghirbal_models.members.lexical import LexicalMember
from ghirbal_models.members.subword_vectors import EmbeddedTexts
from ghirbal_models.utils.arrays import load_arrays, select_by_key_prefix
from ghirbal_models.utils.linear_layer import LinearLayer, softmax
from ghirbal_models.utils.scores import FloatArray

DIALECT_FILE = "dialect.npz"


class DialectClassifier:
    """A linear layer over the features of a lexical member, followed by those of a BiLSTM."""

    def __init__(self, data: bytes) -> None:
        arrays = load_arrays(data)
        self._lexical = LexicalMember.from_arrays(select_by_key_prefix("lexical", arrays))
        self._bilstm = BiLstmMember(arrays["bilstm"].tobytes())
        self._output_layer = LinearLayer.from_arrays(select_by_key_prefix("verdict", arrays))

    def predict_levantine(self, texts: Sequence[str], sentences: EmbeddedTexts) -> FloatArray:
        features = np.hstack(
            [self._lexical.compute_features(texts), self._bilstm.compute_features(sentences)]
        )
        return softmax(self._output_layer(features))[:, 1]
