"""Training of the BiLSTM over frozen word vectors."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ghirbal_models.members.bilstm import batch_by_length
from ghirbal_models.members.ensemble_members import MEMBER_FILES, WordEmbeddings
from ghirbal_models.members.subword_vectors import EmbeddedTexts
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import MemberFit
from ghirbal_models.training.network import (
    DropoutHead,
    MaskedCrossEntropyLoss,
    TrainingSchedule,
    to_array,
    to_onnx,
    to_tensor,
    train_network,
)
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray
from ghirbal_resources.messages import Message

BILSTM_SCHEDULE = TrainingSchedule(epochs=10, batch_size=96, learning_rate=4e-3)
_HIDDEN_SIZE = 64


class BiLstmNetwork(nn.Module):
    def __init__(self, input_size: int, output_count: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, _HIDDEN_SIZE, batch_first=True, bidirectional=True)
        self.head = DropoutHead(2 * _HIDDEN_SIZE, output_count, hidden_size=128)

    def forward(self, word_vectors: Tensor) -> Tensor:
        states, _ = self.lstm(_apply_input_dropout(word_vectors) if self.training else word_vectors)
        features: Tensor = self.head(states.amax(dim=1))
        return features


def _apply_input_dropout(word_vectors: Tensor) -> Tensor:
    """Drop whole words, and the same dimensions of every word in a text (Gal 2016)."""
    text_count, length, input_size = word_vectors.shape
    keep_mask = torch.rand(text_count, length, 1, device=word_vectors.device) > 0.12
    return (
        word_vectors
        * keep_mask
        * nn.functional.dropout(word_vectors.new_ones(text_count, 1, input_size), 0.2)
    )


def fit_bilstm(
    vectors: WordEmbeddings,
    examples: TrainingExamples,
    schedule: TrainingSchedule = BILSTM_SCHEDULE,
    progress: ProgressCallback = ignore_progress,
) -> MemberFit:
    return fit_sequence_network(BiLstmNetwork, vectors.embed_texts, examples, schedule, progress)


def fit_sequence_network(
    create_network: Callable[[int, int], nn.Module],
    embed_texts: Callable[[Sequence[str]], EmbeddedTexts],
    examples: TrainingExamples,
    schedule: TrainingSchedule,
    progress: ProgressCallback,
) -> MemberFit:
    """Fit `create_network(input_size, output_count)`, which must have a `DropoutHead`
    named `head`.
    """
    torch.manual_seed(schedule.seed)
    sentences, loss = embed_texts(examples.texts), MaskedCrossEntropyLoss(examples)
    input_size = sentences.stack_rows(np.arange(1)).shape[2]
    model = create_network(input_size, len(examples.outputs))

    def compute_batch_loss(rows: IntArray) -> Tensor:
        # Scale by batch size, so that texts in a small batch do not get a higher weight.
        return (
            loss(model(to_tensor(sentences.stack_rows(rows))), rows)
            * len(rows)
            / schedule.batch_size
        )

    def compute_logits(texts: Sequence[str]) -> FloatArray:
        embedded_texts = embed_texts(texts)
        batches = batch_by_length(embedded_texts.lengths, 512)
        features = np.vstack(
            [to_array(model(to_tensor(embedded_texts.stack_rows(rows)))) for rows in batches]
        )
        return features[np.argsort(np.concatenate(batches)), : len(examples.outputs)]

    def export_files() -> dict[str, bytes]:
        return {MEMBER_FILES["bilstm"]: to_onnx(model, torch.zeros(2, 3, input_size), [0, 1])}

    stage = Message("Training the network over word vectors")
    train_network(
        model,
        compute_batch_loss,
        _build_epoch_batches(sentences, schedule),
        schedule.learning_rate,
        stage,
        progress,
    )
    assert isinstance(model.head, DropoutHead)
    return MemberFit(compute_logits, export_files, model.head.export_weights())


def _build_epoch_batches(sentences: EmbeddedTexts, schedule: TrainingSchedule) -> list[IntArray]:
    rng = np.random.default_rng(schedule.seed)
    batches: list[IntArray] = []
    for _ in range(schedule.epochs):
        order = rng.permutation(len(sentences.lengths))
        epoch_batches = batch_by_length(sentences.lengths[order], schedule.batch_size)
        batches += [
            order[epoch_batches[batch_index]] for batch_index in rng.permutation(len(epoch_batches))
        ]
    return batches
