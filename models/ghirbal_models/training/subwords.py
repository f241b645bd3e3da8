"""Training subword vectors on unlabelled text: skip-gram, as in fastText (Bojanowski 2017)."""

from collections.abc import Sequence

import numpy as np

from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.training.skip_gram import SkipGramTrainer
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray
from ghirbal_resources.messages import Message

_INITIAL_LEARNING_RATE = 0.05


def train_vectors(
    texts: Sequence[str],
    dimension: int = 100,
    hash_bits: int = 17,
    epochs: int = 10,
    progress: ProgressCallback = ignore_progress,
    levels: int = 15,
) -> SubwordVectors:
    """Train vectors of size `dimension` for 2**hash_bits subword buckets on normalised `texts`.

    Each row is quantised to integers in [-`levels`, `levels`]. A word sums about 20 rows, so
    rounding errors cancel, and coarse rows compress well.
    """
    trainer = SkipGramTrainer(texts, dimension, hash_bits)
    learning_rates = np.linspace(_INITIAL_LEARNING_RATE, 1e-4, epochs + 1)
    for epoch in range(epochs):
        progress(epoch, epochs, Message("Training word vectors"))
        trainer.train_epoch(learning_rates[epoch], learning_rates[epoch + 1])
    table, subwords = trainer.subword_vectors, trainer.word_subwords
    # Skip-gram vectors share one direction, which says nothing about a word (Mu 2018).
    common_direction = (subwords.T @ (1 / subwords.sum(axis=1))) @ table
    common_direction /= np.linalg.norm(common_direction)
    return quantise_vectors(table - np.outer(table @ common_direction, common_direction), levels)


def quantise_vectors(table: FloatArray, levels: int) -> SubwordVectors:
    scales = (np.abs(table).max(axis=1) / levels + 1e-7).astype(np.float16)
    return SubwordVectors(np.rint(table / scales[:, None]).astype(np.int8), scales)
