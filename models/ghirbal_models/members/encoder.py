"""The encoder member: a fine-tuned transformer, usually quantised to int8."""

from collections.abc import Sequence

import numpy as np

from ghirbal_models.members.onnx_graph import OnnxGraph
from ghirbal_models.utils.parallel import map_in_parallel, split_into_batches
from ghirbal_models.utils.scores import FloatArray

# Well above the token limit. The tokenizer would otherwise process a whole text before truncating.
_MAX_CHARACTERS = 8000
_TEXTS_PER_JOB = 8


class EncoderMember:
    """The graph maps (1, length) token ids to logits followed by the pooled state."""

    def __init__(self, model: bytes, tokenizer: bytes) -> None:
        from tokenizers import Tokenizer  # deferred, as in `OnnxGraph`

        self._graph = OnnxGraph(model, use_gpu=True)
        self._tokenizer = Tokenizer.from_buffer(tokenizer)

    def compute_features(self, texts: Sequence[str]) -> FloatArray:
        jobs = split_into_batches(texts, _TEXTS_PER_JOB)
        return np.vstack(map_in_parallel(self._encode_texts, jobs))

    def _encode_texts(self, texts: Sequence[str]) -> FloatArray:
        # One text per run: int8 scales depend on the whole input, so batching would alter scores.
        token_ids = [self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids for text in texts]
        return np.vstack([self._graph(np.array([ids], dtype=np.int64)) for ids in token_ids])
