"""The network of the stance paper. It replaces the BiLSTM in a pack for pairs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from ghirbal_models.features.topic_model import TOPIC_MODEL_FILE, fit_topic_model
from ghirbal_models.members.ensemble_members import WordEmbeddings
from ghirbal_models.members.subword_vectors import EmbeddedTexts
from ghirbal_models.training.bilstm import fit_sequence_network
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import MemberFit
from ghirbal_models.training.network import DropoutHead, TrainingSchedule
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress

STACKED_LSTM_SCHEDULE = TrainingSchedule(epochs=14, batch_size=32, learning_rate=2e-3)
_HIDDEN_SIZE, _DENSE_SIZE = 100, 300


class StackedLstmNetwork(nn.Module):
    """Each input is a word vector followed by the pair's similarities, which bypass the LSTM."""

    def __init__(self, embedding_size: int, input_size: int, output_count: int) -> None:
        super().__init__()
        self.embedding_size = embedding_size
        self.input_dropout = nn.Dropout(0.3)
        self.lstm = nn.LSTM(
            embedding_size, _HIDDEN_SIZE, num_layers=2, batch_first=True, dropout=0.2
        )
        self.dense = nn.Sequential(
            *(
                nn.Linear(_HIDDEN_SIZE + input_size - embedding_size, _DENSE_SIZE),
                nn.ReLU(),
                nn.Dropout(0.5),
            ),
            *(nn.Linear(_DENSE_SIZE, _DENSE_SIZE), nn.ReLU(), nn.Dropout(0.5)),
        )
        self.head = DropoutHead(_DENSE_SIZE, output_count, hidden_size=_DENSE_SIZE)

    def forward(self, word_vectors: Tensor) -> Tensor:
        states, _ = self.lstm(self.input_dropout(word_vectors[:, :, : self.embedding_size]))
        # Rescale the similarities from [0, 1], so that the LSTM state does not dominate them.
        similarities = 6 * (word_vectors[:, 0, self.embedding_size :] - 0.25)
        features: Tensor = self.head(self.dense(torch.cat([states.amax(dim=1), similarities], 1)))
        return features


def fit_stacked_lstm(
    vectors: WordEmbeddings,
    examples: TrainingExamples,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> MemberFit:
    topic_model = fit_topic_model(examples.texts)

    def embed_pairs(pairs: Sequence[str]) -> EmbeddedTexts:
        return replace(
            vectors.embed_texts(pairs), extra_features=topic_model.compute_similarities(pairs)
        )

    create_network = partial(StackedLstmNetwork, vectors.dimension)
    fit = fit_sequence_network(
        create_network, embed_pairs, examples, replace(STACKED_LSTM_SCHEDULE, seed=seed), progress
    )
    return replace(
        fit, export_files=lambda: {**fit.export_files(), TOPIC_MODEL_FILE: topic_model.to_bytes()}
    )
