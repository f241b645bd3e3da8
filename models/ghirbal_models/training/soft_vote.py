"""A small soft-voting ensemble over mean word vectors, trained on all outputs jointly."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ghirbal_models.members.ensemble_members import MEMBER_FILES
from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import MemberFit
from ghirbal_models.training.network import (
    MaskedCrossEntropyLoss,
    TrainingSchedule,
    build_shuffled_batches,
    to_array,
    to_onnx,
    to_tensor,
    train_network,
)
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray
from ghirbal_resources.messages import Message

_SCHEDULE = TrainingSchedule(epochs=15, batch_size=256, learning_rate=1e-2)


class SoftVotingNetwork(nn.Module):
    """The mean of a logistic regression and of perceptrons with one and two hidden layers."""

    def __init__(self, input_size: int, output_count: int) -> None:
        super().__init__()

        def build_hidden_layer(input_count: int, unit_count: int) -> nn.Module:
            return nn.Sequential(nn.Linear(input_count, unit_count), nn.ReLU(), nn.Dropout(0.4))

        self.voters = nn.ModuleList(
            [
                nn.Linear(input_size, output_count),
                nn.Sequential(build_hidden_layer(input_size, 256), nn.Linear(256, output_count)),
                nn.Sequential(
                    build_hidden_layer(input_size, 128),
                    build_hidden_layer(128, 64),
                    nn.Linear(64, output_count),
                ),
            ]
        )

    def forward(self, mean_vectors: Tensor) -> Tensor:
        return torch.stack([voter(mean_vectors) for voter in self.voters], dim=2).mean(dim=2)


def fit_soft_vote(
    vectors: SubwordVectors,
    examples: TrainingExamples,
    progress: ProgressCallback = ignore_progress,
) -> MemberFit:
    def compute_mean_vectors(texts: Sequence[str]) -> Tensor:
        return to_tensor(vectors.embed_texts(texts).mean_vectors)

    torch.manual_seed(_SCHEDULE.seed)
    model = SoftVotingNetwork(vectors.dimension, len(examples.outputs))
    mean_vectors, loss = compute_mean_vectors(examples.texts), MaskedCrossEntropyLoss(examples)

    def sum_voter_losses(rows: IntArray) -> Tensor:
        batch = mean_vectors[rows]
        return torch.stack([loss(voter(batch), rows) for voter in model.voters]).sum()

    def compute_logits(texts: Sequence[str]) -> FloatArray:
        return to_array(model(compute_mean_vectors(texts)))

    batches = build_shuffled_batches(np.ones(len(examples), dtype=np.int64), _SCHEDULE)
    stage = Message("Training the vote")
    train_network(model, sum_voter_losses, batches, _SCHEDULE.learning_rate, stage, progress)
    return MemberFit(
        compute_logits, lambda: {MEMBER_FILES["vote"]: to_onnx(model, mean_vectors[:2], [0])}
    )
