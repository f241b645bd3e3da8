"""Skip-gram with negative sampling (Mikolov 2013), in which a word is the mean of its subwords.

Consecutive tokens form blocks that share their negative samples (Ji 2016), so that one gradient
step is a few matrix products.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from ghirbal_models.members.subword_vectors import build_subword_matrix
from ghirbal_models.utils.scores import FloatArray, IntArray

_MIN_WORD_COUNT = 2
_SUBSAMPLING_THRESHOLD = 1e-4
_WINDOW_SIZE = 6
_NEGATIVES_PER_PAIR = 5
_NEGATIVES_PER_BLOCK = 48
_BLOCK_SIZE = 32
_MAX_BLOCKS_PER_BATCH = 32
# A batch sums its gradients, which diverges for a row that it updates too often. A row with more
# updates than its limit takes a proportionally smaller step.
_MAX_SUBWORD_UPDATES = 8
_MAX_CONTEXT_UPDATES = 64
_PADDING_TEXT_ID = -1
# (block, block + 2 * window): the distance from each token to each candidate context token.
_DISTANCES = np.abs(
    np.arange(_BLOCK_SIZE)[:, None] - np.arange(-_WINDOW_SIZE, _BLOCK_SIZE + _WINDOW_SIZE)
)


class SkipGramTrainer:
    """Trains `subword_vectors`, of shape (2**bits, width). Equal inputs give equal vectors."""

    def __init__(self, texts: Sequence[str], width: int, bits: int) -> None:
        self._rng = np.random.default_rng(0)
        word_counts = Counter(word for text in texts for word in text.split())
        vocabulary = [word for word, count in word_counts.items() if count >= _MIN_WORD_COUNT]
        word_ids = {word: index for index, word in enumerate(vocabulary)}
        encoded = [[word_ids[word] for word in text.split() if word in word_ids] for text in texts]
        self._tokens = np.array([token for tokens in encoded for token in tokens], dtype=np.int32)
        self._text_ids = np.repeat(np.arange(len(texts)), list(map(len, encoded)))

        counts = np.bincount(self._tokens)
        ratios = _SUBSAMPLING_THRESHOLD * counts.sum() / counts
        self._keep_probabilities = np.sqrt(ratios) + ratios
        self._noise_cdf = np.cumsum(counts**0.75)
        # A small vocabulary repeats its words within a batch, so it gets smaller batches.
        blocks_per_batch = min(len(vocabulary) // 256 + 1, _MAX_BLOCKS_PER_BATCH)
        self._batch_size = blocks_per_batch * _BLOCK_SIZE

        self.word_subwords = build_subword_matrix(vocabulary, bits).astype(np.float32)
        uniform = self._rng.random((1 << bits, width), dtype=np.float32)
        self.subword_vectors: FloatArray = (2 * uniform - 1) / width
        self._context_vectors = np.zeros((len(vocabulary), width), dtype=np.float32)

    def train_epoch(self, start_rate: float, end_rate: float) -> None:
        """Make one pass, with the learning rate falling linearly from start_rate to end_rate."""
        is_sampled = self._rng.random(len(self._tokens)) < self._keep_probabilities[self._tokens]
        token_count = int(is_sampled.sum())
        padding = (_WINDOW_SIZE, _WINDOW_SIZE + -token_count % self._batch_size)
        tokens = np.pad(self._tokens[is_sampled], padding)
        text_ids = np.pad(self._text_ids[is_sampled], padding, constant_values=_PADDING_TEXT_ID)
        block_starts = np.arange(0, len(tokens) - 2 * _WINDOW_SIZE, _BLOCK_SIZE)
        batches = self._rng.permutation(block_starts).reshape(-1, self._batch_size // _BLOCK_SIZE)
        rates = np.linspace(start_rate, end_rate, len(batches), endpoint=False).tolist()
        for starts, rate in zip(batches, rates, strict=True):
            indices = starts[:, None] + np.arange(_BLOCK_SIZE + 2 * _WINDOW_SIZE)
            self._train_batch(tokens[indices], text_ids[indices], rate)

    def _train_batch(self, tokens: IntArray, text_ids: IntArray, rate: float) -> None:
        """tokens and text_ids are (blocks, block + 2 * window): blocks with their margins."""
        centres = tokens[:, _WINDOW_SIZE:-_WINDOW_SIZE]
        targets, weights = self._sample_targets(tokens, text_ids)
        subwords = self.word_subwords[centres.ravel()]
        subword_counts = np.diff(subwords.indptr).astype(np.float32)[:, None]
        hidden = subwords @ self.subword_vectors / (subword_counts + 1)
        hidden = hidden.reshape(*centres.shape, -1)
        contexts = self._context_vectors[targets]

        errors = -expit(hidden @ contexts.mT)
        errors[..., : tokens.shape[1]] += 1
        errors *= weights * rate

        # As in fastText, each subword takes the whole of its word's gradient.
        steps = (errors @ contexts).reshape(centres.size, -1)
        _add_steps(self.subword_vectors, subwords, steps, subwords.data, _MAX_SUBWORD_UPDATES)
        steps = (errors.mT @ hidden).reshape(targets.size, -1)
        one_hot = sparse.csr_array(
            (np.ones(targets.size, np.float32), targets.ravel(), np.arange(targets.size + 1))
        )
        pair_counts = weights.sum(axis=1).ravel()
        _add_steps(self._context_vectors, one_hot, steps, pair_counts, _MAX_CONTEXT_UPDATES)

    def _sample_targets(self, tokens: IntArray, text_ids: IntArray) -> tuple[IntArray, FloatArray]:
        """Return each block's tokens followed by its negative samples, as (blocks, targets), and
        the weight of each pair in the loss, as (blocks, block, targets)."""
        centre_text_ids = text_ids[:, _WINDOW_SIZE:-_WINDOW_SIZE, None]
        window_sizes = self._rng.integers(1, _WINDOW_SIZE + 1, centre_text_ids.shape)
        is_context = (_DISTANCES > 0) & (window_sizes >= _DISTANCES)
        is_context &= (centre_text_ids == text_ids[:, None]) & (centre_text_ids != _PADDING_TEXT_ID)
        samples = self._rng.uniform(0, self._noise_cdf[-1], (len(tokens), _NEGATIVES_PER_BLOCK))
        negatives = np.searchsorted(self._noise_cdf, samples)
        negative_counts = is_context.sum(axis=2, keepdims=True) * _NEGATIVES_PER_PAIR
        negative_weights = np.repeat(negative_counts / _NEGATIVES_PER_BLOCK, negatives.shape[1], 2)
        weights = np.concatenate([is_context, negative_weights], axis=2, dtype=np.float32)
        return np.hstack([tokens, negatives]), weights


def _add_steps(
    table: FloatArray,
    incidence: sparse.csr_array,
    steps: FloatArray,
    update_counts: FloatArray,
    limit: int,
) -> None:
    """Add `incidence.T @ steps` to table, scaling down a row whose update_counts sum over limit.

    update_counts has one value for each stored element of incidence.
    """
    rows, columns = np.unique(incidence.indices, return_inverse=True)
    scales = limit / np.maximum(np.bincount(columns, update_counts), limit)
    scaled = incidence.data * scales.astype(np.float32)[columns]
    transposed = sparse.csc_array((scaled, columns, incidence.indptr), (len(rows), len(steps)))
    table[rows] += transposed @ steps
