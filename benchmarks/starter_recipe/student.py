"""Distillation of the teacher into the student, the starter's encoder."""

from pathlib import Path

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from starter_recipe.classifier import (
    PooledClassifier,
    apply_update,
    create_optimiser,
    enable_autocast,
    predict_logits,
    print_dev_metrics,
    set_dropout_rate,
)
from starter_recipe.token_table import DEVICE, MASK_ID, PAD_ID, TokenTable, to_device

# The student reads this fold only in the last part of its training, so that its logits on the
# fold before then can calibrate the pack.
CALIBRATION_FOLD, CALIBRATION_FRACTION = 0, 0.88
_REPEATS = {
    "dynahate": 0.25, "arabizi copy": 0.6, "noisy copy": 0.4, "written": 0.5, "mutated": 0.6,
    "dangerous": 3, "lhs": 1.5, "l-hsab": 2, "sectarian": 2, "osact4": 1.3, "osact5": 1.3,
}  # fmt: skip
_LABEL_REPEATS = {
    "dynahate": 0.25, "alakrot": 0.25, "mlma": 0.2, "arabizi copy": 0.6, "written": 0.7,
    "dangerous": 1.6, "sectarian": 1.4, "l-hsab": 1.3,
}  # fmt: skip


def corrupt_tokens(token_ids: Tensor, corrupted: Tensor) -> Tensor:
    """Give each `corrupted` row either the end of another row, or single tokens of it."""
    row_count, length = token_ids.shape
    other_ids = token_ids[torch.randperm(row_count, device=DEVICE)]
    replaced = torch.where(
        torch.rand(row_count, 1, device=DEVICE) < 0.5,
        torch.arange(length, device=DEVICE) / length > torch.rand(row_count, 1, device=DEVICE),
        torch.rand(token_ids.shape, device=DEVICE) < 0.15,
    )
    replaced &= corrupted & (token_ids > MASK_ID) & (other_ids > MASK_ID)
    return torch.where(replaced, other_ids, token_ids)


def standardise_states(states: Tensor, mask: Tensor) -> Tensor:
    """Standardise each dimension over the batch's tokens, since a few have a huge variance."""
    weights = (mask / mask.sum())[..., None]
    centred = states.float() - (states * weights).sum((0, 1))
    return centred * ((centred.square() * weights).sum((0, 1)) + 1e-6).rsqrt()


def distil_teacher(
    checkpoint: Path,
    teacher: PooledClassifier,
    teacher_logits: np.ndarray,
    table: TokenTable,
    seconds: float,
) -> tuple[PooledClassifier, np.ndarray]:
    """Return the student, and its logits on the calibration fold from before it read that fold.

    It learns the teacher's logits, and its token states at three quarters of its depth, which
    know more than the labels. The teacher reads each batch as it is drawn and corrupted; a respelt
    copy takes its `teacher_logits`, which are those of its source row.
    """
    is_dev = table.splits == "dev"
    risks = np.nan_to_num(expit(teacher_logits.max(1)), nan=0.2)
    repeats = (0.4 + 2.0 * risks + 0.7 * (table.splits == "train")) * ~is_dev
    repeats *= table.get_source_factors(_REPEATS)
    soft_targets = to_device(teacher_logits)
    is_copy = to_device(table.origins != np.arange(len(table.origins)))
    student = PooledClassifier(AutoModel.from_pretrained(checkpoint, add_pooling_layer=False))
    set_dropout_rate(student, 0.0)
    projection = nn.Linear(student.hidden.in_features, teacher.hidden.in_features).to(DEVICE)
    optimiser = create_optimiser([*student.parameters(), *projection.parameters()])

    def train_student(repeats: np.ndarray, start: float, stop: float) -> None:
        student.train()
        batches = table.sample_batches(repeats, 12_000, seconds * (stop - start))
        for step, (fraction, rows) in enumerate(batches):
            indices = to_device(rows)
            copies = is_copy[indices, None]
            corrupted = (torch.rand(len(rows), 1, device=DEVICE) < 0.5) & ~copies
            token_ids = corrupt_tokens(table.get_batch(rows), corrupted)
            mask = token_ids != PAD_ID
            with torch.no_grad():
                targets, layers = teacher(token_ids)
                targets = torch.where(copies, soft_targets[indices], targets)
                target_states = standardise_states(layers[len(layers) * 3 // 4], mask)
            with enable_autocast():
                logits, layers = student(token_ids)
                states = projection(layers[-1])
            similarity = functional.cosine_similarity(states.float(), target_states, dim=-1)
            state_loss = ((1 - similarity) * mask).sum() / mask.sum()
            logit_loss = functional.binary_cross_entropy_with_logits(
                logits / 2, (targets / 2).sigmoid()
            )
            apply_update(
                optimiser, 10 * logit_loss + state_loss, 3e-4, start + fraction * (stop - start)
            )
            if step % 1000 == 0:
                losses = f"{logit_loss.item():.4f}, {state_loss.item():.3f}"
                print(f"Distillation step {step}, {fraction:.0%}, losses {losses}", flush=True)

    is_held_out = (table.folds == CALIBRATION_FOLD) & (table.weights.sum(1) > 0)
    train_student(repeats * ~is_held_out, 0, CALIBRATION_FRACTION)
    held_out_logits = predict_logits(student, table, is_held_out | is_dev)
    print_dev_metrics("Student without the calibration fold", held_out_logits, table)
    train_student(repeats * (1 + 2 * is_held_out), CALIBRATION_FRACTION, 1)
    print_dev_metrics("Student", predict_logits(student, table, is_dev), table)
    return student, held_out_logits


def fine_tune_student(
    checkpoint: Path, table: TokenTable, seconds: float
) -> tuple[PooledClassifier, np.ndarray]:
    """Return a student that learnt from the labels alone, and its logits on held-out rows.

    Every second row of the calibration fold is held out, with its respelt copies.
    """
    student = PooledClassifier(AutoModel.from_pretrained(checkpoint, add_pooling_layer=False))
    set_dropout_rate(student.train(), 0.0)
    targets, weights = to_device(table.targets), to_device(table.weights)
    is_labelled = table.splits == "train"
    is_held_out = is_labelled & (table.folds == CALIBRATION_FOLD) & (table.origins % 2 == 0)
    repeats = (is_labelled & ~is_held_out & (table.lengths <= 56)) * table.get_source_factors(
        _LABEL_REPEATS
    )
    repeats[np.isin(table.sources, ("lhs", "osact4", "osact5")) & ~table.targets.any(1)] *= 0.6
    embeddings = student.body.embeddings.word_embeddings.weight
    optimiser = create_optimiser([p for p in student.parameters() if p is not embeddings])
    embedding_optimiser = create_optimiser([embeddings])
    for step, (fraction, rows) in enumerate(table.sample_batches(repeats, 700, seconds)):
        indices, logits = to_device(rows), student(table.get_batch(rows))[0]
        loss = functional.binary_cross_entropy_with_logits(
            logits, targets[indices], weights[indices], reduction="sum"
        )
        apply_update(optimiser, loss / 32, 1e-4, fraction)
        # The pieces of dialect words are nearly untrained, and each is in few batches.
        embedding_optimiser.param_groups[0]["lr"] = 15 * optimiser.param_groups[0]["lr"]
        embedding_optimiser.step()
        embedding_optimiser.zero_grad()
        if step % 100 == 0:
            print(f"Fine-tuning step {step}, {fraction:.0%}, loss {loss.item():.1f}", flush=True)
    return student, predict_logits(student, table, is_held_out & (table.sources != "dynahate"))
