"""The network that the teacher and the student share, with its training and inference steps."""

from collections.abc import Iterable

import numpy as np
import torch
from sklearn.metrics import average_precision_score, roc_auc_score
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from starter_recipe.table import OUTPUTS
from starter_recipe.token_table import DEVICE, PAD_ID, TokenTable, to_device

_DEV_OUTPUTS = (
    ("lhs", "lhs"), ("l-hsab", "l-hsab/offensive"), ("osact4", "osact4/offensive"),
    ("osact5", "insult"), ("dangerous", "threat"), ("sectarian", "hate"), ("dynahate", "hate"),
    ("hatecheck", "hate"), ("arabizi", "insult"), ("omcd", "insult"),
)  # fmt: skip


class PooledClassifier(nn.Module):
    """An encoder, mean pooling and the published head. Returns logits and each layer's states."""

    def __init__(self, body: PreTrainedModel) -> None:
        super().__init__()
        self.body = body
        self.hidden = nn.Linear(body.config.hidden_size, 512)
        self.output = nn.Linear(512, len(OUTPUTS))
        self.to(DEVICE)

    def forward(self, token_ids: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        mask = token_ids != PAD_ID
        layers = compute_layer_states(self.body, token_ids)
        pooled = (layers[-1] * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        hidden = functional.dropout(self.hidden(pooled).relu(), 0.3, self.training)
        return self.output(hidden).float(), layers


def compute_layer_states(body: PreTrainedModel, token_ids: Tensor) -> tuple[Tensor, ...]:
    # A mask of two dimensions is inspected on the host, which would stall the device every step.
    mask = (token_ids != PAD_ID)[:, None, None].expand(-1, 1, token_ids.shape[1], -1)
    return body(input_ids=token_ids, attention_mask=mask, output_hidden_states=True).hidden_states


def enable_autocast() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda")


def create_optimiser(parameters: Iterable[Tensor]) -> torch.optim.AdamW:
    return torch.optim.AdamW(parameters, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)


def apply_update(optimiser: torch.optim.AdamW, loss: Tensor, rate: float, fraction: float) -> None:
    """Step at a rate that peaks at `rate` when `fraction` is 0.06, and is zero when it is 1."""
    group = optimiser.param_groups[0]
    group["lr"] = rate * min(fraction / 0.06 + 0.01, (1 - fraction) / 0.94)
    loss.backward()
    nn.utils.clip_grad_norm_(group["params"], 1.0)
    optimiser.step()
    optimiser.zero_grad()


@torch.no_grad()
def predict_logits(model: PooledClassifier, table: TokenTable, selected: np.ndarray) -> np.ndarray:
    """Return (rows, outputs) logits, NaN outside the boolean mask `selected`."""
    logits = torch.full((len(selected), len(OUTPUTS)), torch.nan, device=DEVICE)
    model.eval()
    for rows in table.create_batches(
        np.flatnonzero(selected), 40_000 if DEVICE == "cuda" else 2000
    ):
        with enable_autocast():
            logits[to_device(rows)] = model(table.get_batch(rows))[0]
    return logits.cpu().numpy()


def print_dev_metrics(name: str, logits: np.ndarray, table: TokenTable) -> None:
    cells = []
    for source, output in _DEV_OUTPUTS:
        rows, column = (table.sources == source) & (table.splits == "dev"), OUTPUTS.index(output)
        pair = table.targets[rows, column], logits[rows, column]
        cells.append(f"{source} {roc_auc_score(*pair):.3f}/{average_precision_score(*pair):.3f}")
    print(name, "AUC/AP:", ", ".join(cells), flush=True)


def set_dropout_rate(model: nn.Module, rate: float) -> None:
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = rate
