"""A pretrained transformer with the published dropout head, and its ONNX export."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import PreTrainedModel

from ghirbal_models.members.ensemble_members import MEMBER_FILES, TOKENIZER_FILE
from ghirbal_models.training.network import (
    DEVICE,
    DropoutHead,
    enable_mixed_precision,
    to_array,
    to_onnx,
)
from ghirbal_models.training.quantisation import WeightPrecision, quantise_graph
from ghirbal_models.utils.scores import FloatArray, IntArray

MAX_TOKENS = 128


@dataclass(frozen=True)
class PretrainedEncoder:
    model: PreTrainedModel
    tokenizer: Tokenizer


class TokenisedTexts:
    """The token ids of texts, from which padded batches are sliced."""

    def __init__(self, pretrained: PretrainedEncoder, texts: Sequence[str]) -> None:
        pad_token_id = pretrained.model.config.pad_token_id or 0
        self._token_ids = np.full((len(texts), MAX_TOKENS), pad_token_id, dtype=np.int32)
        self.lengths = np.zeros(len(texts), dtype=np.int64)
        for start in range(0, len(texts), 10_000):
            encodings = pretrained.tokenizer.encode_batch_fast(list(texts[start : start + 10_000]))
            for row, encoding in enumerate(encodings, start):
                self.lengths[row] = len(encoding)
                self._token_ids[row, : len(encoding)] = encoding.ids

    def get_batch(self, rows: IntArray) -> tuple[Tensor, Tensor]:
        """Return (rows, maximum length) token ids, and a mask that is false on padding."""
        lengths = self.lengths[rows]
        token_ids = torch.from_numpy(self._token_ids[rows, : lengths.max()]).long()
        mask = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None])
        return token_ids.to(DEVICE, non_blocking=True), mask.to(DEVICE, non_blocking=True)


def mean_pool_states(states: Tensor, mask: Tensor | None) -> Tensor:
    """Return the mean of each text's (length, d) `states`, excluding padding."""
    if mask is None:
        return states.mean(dim=1)
    return (states * (mask / mask.sum(dim=1, keepdim=True))[:, :, None]).sum(dim=1)


class EncoderNetwork(nn.Module):
    """Maps token ids to logits, followed by the mean of the last layer's states."""

    def __init__(self, pretrained: PretrainedEncoder, output_count: int) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.backbone = copy.deepcopy(pretrained.model.base_model)
        self.head = DropoutHead(self.backbone.config.hidden_size, output_count)

    def compute_state(self, token_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        return mean_pool_states(
            self.backbone(input_ids=token_ids, attention_mask=mask).last_hidden_state, mask
        )

    def forward(self, token_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        features: Tensor = self.head(self.compute_state(token_ids, mask))
        return features

    @torch.no_grad()
    def compute_logits(self, texts: Sequence[str]) -> FloatArray:
        tokens = TokenisedTexts(self.pretrained, texts)
        order = np.argsort(tokens.lengths)
        batch_size = 1024 if DEVICE.type == "cuda" else 32
        self.to(DEVICE)
        with enable_mixed_precision():
            batch_logits = [
                self(*tokens.get_batch(rows))[:, : self.head.output.out_features].clone()
                for rows in np.array_split(order, -(-len(order) // batch_size))
            ]
        return to_array(torch.cat(batch_logits))[np.argsort(order)]

    def export_files(
        self,
        precision: WeightPrecision = WeightPrecision.INT8,
        calibration_texts: Sequence[str] = (),
    ) -> dict[str, bytes]:
        tokenizer = self.pretrained.tokenizer
        self.backbone.set_attn_implementation("eager")
        graph = to_onnx(self, torch.tensor([tokenizer.encode("a b c").ids]), [1])
        sample_inputs = [
            np.array([tokenizer.encode(text).ids], dtype=np.int64) for text in calibration_texts
        ]
        graph = quantise_graph(graph, precision, sample_inputs)
        return {MEMBER_FILES["encoder"]: graph, TOKENIZER_FILE: tokenizer.to_str().encode()}
