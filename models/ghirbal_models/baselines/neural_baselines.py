"""The neural networks of a classifier comparison, over shared word vectors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from scipy.special import log_expit
from torch import Tensor, nn

from ghirbal_models.members.ensemble_members import load_vectors
from ghirbal_models.training.bilstm import BILSTM_SCHEDULE, BiLstmNetwork, fit_sequence_network
from ghirbal_models.training.examples import LabelledCorpus, TrainingExamples
from ghirbal_models.training.network import DropoutHead
from ghirbal_models.training.pipeline.build import get_default_vector_source, prepare_vector_files
from ghirbal_models.training.pipeline.checkpoints import CheckpointStore
from ghirbal_models.training.stacked_lstm import fit_stacked_lstm
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import FloatArray

_HIDDEN_SIZE = 128
_FILTER_SIZES = (1, 3, 5)


class _LstmNetwork(nn.Module):
    def __init__(self, input_size: int, output_count: int) -> None:
        super().__init__()
        self.input_dropout = nn.Dropout(0.25)
        self.lstm = nn.LSTM(input_size, _HIDDEN_SIZE, batch_first=True)
        self.head = DropoutHead(_HIDDEN_SIZE, output_count, hidden_size=_HIDDEN_SIZE)

    def forward(self, word_vectors: Tensor) -> Tensor:
        features: Tensor = self.head(self.lstm(self.input_dropout(word_vectors))[0][:, -1])
        return features


class _CnnNetwork(nn.Module):
    def __init__(self, input_size: int, output_count: int) -> None:
        super().__init__()
        self.input_dropout = nn.Dropout(0.25)
        filters = (
            nn.Conv1d(input_size, _HIDDEN_SIZE // 2, size, padding="same") for size in _FILTER_SIZES
        )
        self.filters = nn.ModuleList(filters)
        self.head = DropoutHead(
            len(self.filters) * _HIDDEN_SIZE // 2, output_count, hidden_size=_HIDDEN_SIZE
        )

    def forward(self, word_vectors: Tensor) -> Tensor:
        channels = self.input_dropout(word_vectors).transpose(1, 2)
        pooled_outputs = [convolution(channels).relu().amax(dim=2) for convolution in self.filters]
        features: Tensor = self.head(torch.cat(pooled_outputs, dim=1))
        return features


_NETWORKS = {"BiLSTM": BiLstmNetwork, "LSTM": _LstmNetwork, "CNN": _CnnNetwork}


class NeuralBaselines:
    """If `vectors_path` is None, the default word vectors of a pack build are used."""

    def __init__(
        self, corpus: LabelledCorpus, vectors_path: Path | None, progress: ProgressCallback
    ) -> None:
        with TemporaryDirectory() as directory:
            checkpoints = CheckpointStore(Path(directory, "steps"), "vectors")
            files = prepare_vector_files(
                vectors_path or get_default_vector_source(corpus),
                corpus.texts,
                checkpoints,
                progress,
            )
        embeddings = load_vectors(files)
        assert embeddings is not None
        self._vectors, self._progress = embeddings, progress
        label_names, text_count = corpus.task.labels, len(corpus.texts)
        targets = np.eye(len(label_names), dtype=np.float32)[corpus.labels]
        self._examples = TrainingExamples(
            corpus.texts, label_names, targets, np.ones(text_count), np.zeros(text_count, int)
        )

    def predict_probabilities(self, name: str, test_texts: Sequence[str], seed: int) -> FloatArray:
        vectors, examples = self._vectors, self._examples
        if name in _NETWORKS:
            schedule = replace(BILSTM_SCHEDULE, seed=seed)
            fit = fit_sequence_network(
                _NETWORKS[name], vectors.embed_texts, examples, schedule, self._progress
            )
        else:
            fit = fit_stacked_lstm(vectors, examples, seed, self._progress)
        return softmax(log_expit(fit.compute_logits(test_texts)))
