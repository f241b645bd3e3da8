"""Adaptation of the teacher to the pool, and its fine-tuning on the labels."""

from pathlib import Path

import torch
from torch.nn import functional
from transformers import AutoModelForMaskedLM, PreTrainedModel

from starter_recipe.classifier import (
    PooledClassifier,
    apply_update,
    compute_layer_states,
    create_optimiser,
    enable_autocast,
    set_dropout_rate,
)
from starter_recipe.token_table import DEVICE, MASK_ID, TokenTable, to_device

# How often an epoch holds a row of each source; 1 for the others.
_ADAPTATION_REPEATS = {"dynahate": 0.15, "written": 0.1, "arabizi copy": 0.4, "atsad": 0.7}
_FINE_TUNING_REPEATS = {
    "dynahate": 0.5, "alakrot": 0.5, "arabizi copy": 0.4, "written": 0.5, "dangerous": 1.3,
    "sectarian": 1.3, "l-hsab": 1.3,
}  # fmt: skip


def adapt_teacher(checkpoint: Path, table: TokenTable, seconds: float) -> PreTrainedModel:
    """Continue masked language modelling on the training and pool texts."""
    model = AutoModelForMaskedLM.from_pretrained(checkpoint).to(DEVICE).train()
    set_dropout_rate(model, 0.0)
    optimiser = create_optimiser(model.parameters())
    repeats = 1.0 * (table.splits == "pool") + 1.5 * (table.splits == "train")
    repeats *= table.get_source_factors(_ADAPTATION_REPEATS)
    for step, (fraction, rows) in enumerate(table.sample_batches(repeats, 12_000, seconds)):
        token_ids = table.get_batch(rows)
        noise = torch.rand(token_ids.shape, device=DEVICE).masked_fill(token_ids <= MASK_ID, 1)
        mask_count = int(0.25 * (table.lengths[rows] - 2).sum()) + 1
        positions = noise.flatten().topk(mask_count, largest=False).indices
        # The last tenth of the predicted positions keep their tokens.
        inputs = token_ids.flatten().index_fill(0, positions[: mask_count * 9 // 10], MASK_ID)
        with enable_autocast():
            states = compute_layer_states(model.roberta, inputs.view_as(token_ids))[-1]
            logits = model.lm_head(states.flatten(0, 1).index_select(0, positions))
            loss = functional.cross_entropy(logits, token_ids.flatten()[positions])
        apply_update(optimiser, loss, 1e-4, fraction)
        if step % 400 == 0:
            print(f"Adaptation step {step}, {fraction:.0%}, loss {loss.item():.3f}", flush=True)
    return model.roberta


def fine_tune_teacher(body: PreTrainedModel, table: TokenTable, seconds: float) -> PooledClassifier:
    """Return the classifier in 16 bits, fine-tuned on every training row."""
    model = PooledClassifier(body).train()
    set_dropout_rate(model, 0.1)
    targets, weights = to_device(table.targets), to_device(table.weights)
    repeats = (table.splits == "train") * table.get_source_factors(_FINE_TUNING_REPEATS)
    optimiser = create_optimiser(model.parameters())
    for step, (fraction, rows) in enumerate(table.sample_batches(repeats, 7000, seconds)):
        token_ids, indices = table.get_batch(rows), to_device(rows)
        masked = (torch.rand(token_ids.shape, device=DEVICE) < 0.05) & (token_ids > MASK_ID)
        with enable_autocast():
            logits = model(token_ids.masked_fill(masked, MASK_ID))[0]
        loss = functional.binary_cross_entropy_with_logits(
            logits, targets[indices], weights[indices], reduction="sum"
        )
        apply_update(optimiser, loss / 256, 2.5e-5, fraction)
        if step % 300 == 0:
            print(f"Fine-tuning step {step}, {fraction:.0%}, loss {loss.item():.1f}", flush=True)
    return model.bfloat16().eval()
