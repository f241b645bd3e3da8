"""Shared parts of the neural members: the dropout head, the loss, the training loop and export."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import torch
from torch import Tensor, nn

from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import DropoutHeadWeights
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray
from ghirbal_resources.messages import Message

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class TrainingSchedule:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0


class DropoutHead(nn.Module):
    """The published head. It returns the logits followed by its input `state`."""

    def __init__(self, state_size: int, output_count: int, hidden_size: int = 512) -> None:
        super().__init__()
        self.hidden = nn.Linear(state_size, hidden_size)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(hidden_size, output_count)

    def forward(self, state: Tensor) -> Tensor:
        return torch.cat([self.output(self.dropout(self.hidden(state).relu())), state], dim=1)

    def export_weights(self) -> DropoutHeadWeights:
        weights = self.hidden.weight.T, self.hidden.bias, self.output.weight.T
        return DropoutHeadWeights(*(to_array(array).astype(np.float16) for array in weights))


class MaskedCrossEntropyLoss:
    """Weighted cross-entropy over the outputs that each example has a target for."""

    def __init__(self, examples: TrainingExamples) -> None:
        self._targets = to_tensor(np.nan_to_num(examples.targets))
        self._weights = to_tensor(np.isfinite(examples.targets) * examples.weights[:, None])

    def __call__(self, features: Tensor, rows: IntArray) -> Tensor:
        row_indices = torch.from_numpy(rows).to(DEVICE, non_blocking=True)
        logits = features[:, : self._targets.shape[1]].float()
        total = nn.functional.binary_cross_entropy_with_logits(
            logits, self._targets[row_indices], self._weights[row_indices], reduction="sum"
        )
        return total / len(rows)


def to_tensor(values: FloatArray) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32, device=DEVICE)


def to_array(values: Tensor) -> FloatArray:
    return values.detach().float().cpu().numpy()


def enable_mixed_precision() -> AbstractContextManager[object]:
    enabled = DEVICE.type == "cuda" and torch.cuda.is_bf16_supported()
    return torch.autocast("cuda", torch.bfloat16, enabled=enabled)


def build_shuffled_batches(lengths: IntArray, schedule: TrainingSchedule) -> list[IntArray]:
    """Return the row indices of every epoch's batches, grouping similar `lengths` to reduce
    padding.
    """
    rng = np.random.default_rng(schedule.seed)
    batches: list[IntArray] = []
    for _ in range(schedule.epochs):
        order = np.argsort(lengths * rng.uniform(0.8, 1.25, len(lengths)))
        epoch_batches = np.array_split(order, -(-len(order) // schedule.batch_size))
        batches += [
            epoch_batches[batch_index] for batch_index in rng.permutation(len(epoch_batches))
        ]
    return batches


def train_network(
    model: nn.Module,
    compute_loss: Callable[[IntArray], Tensor],
    batches: Sequence[IntArray],
    learning_rate: float,
    stage: Message,
    progress: ProgressCallback = ignore_progress,
) -> None:
    """Train with AdamW: linear warm-up over the first twelfth of `batches`, then linear decay
    to 0.
    """
    optimiser = torch.optim.AdamW(model.to(DEVICE).train().parameters(), learning_rate, fused=True)
    for step, rows in enumerate(batches):
        progress(step, len(batches), stage)
        completed_fraction = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = learning_rate * min(
            12 * completed_fraction, (1 - completed_fraction) * 12 / 11
        )
        with enable_mixed_precision():
            loss_value = compute_loss(rows)
        loss_value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    model.eval()


def to_onnx(model: nn.Module, sample_input: Tensor, dynamic_axes: Sequence[int]) -> bytes:
    """Export `model` with one input of variable size along `dynamic_axes`.

    Moves `model` to the CPU.
    """
    buffer = BytesIO()
    # The tracing exporter keeps an LSTM as one fast operator, but emits a deprecation warning.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.cpu().eval(),
            (sample_input.cpu(),),
            buffer,  # type: ignore[arg-type]
            input_names=["input"],
            output_names=["features"],
            dynamic_axes={"input": list(dynamic_axes), "features": [0]},
            opset_version=17,
            dynamo=False,
        )
    return buffer.getvalue()
