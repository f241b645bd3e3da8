"""Adapter fitting: a regularised correction to the pack's logits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.adaptation.logit_weights import fit_prior_weight
from ghirbal_models.adaptation.solver import DesignMatrix, solve_softmax_regression
from ghirbal_models.features.terms import CUE_COLUMN_OFFSET, NGRAM_BUCKET_COUNT, TERM_COLUMN_COUNT
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.text.ngrams import build_tfidf_matrix
from ghirbal_models.utils.linear_layer import LinearLayer, compute_unit_embeddings
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray

_WORD_WEIGHT = 0.7  # relative to the n-grams
_CUE_WEIGHT = 0.14
_NEW_WORD_SCALE = 12
_SMOOTHING_COUNT = 2  # pseudo-count per term, at the overall label frequencies
_MIN_LIFT = 0.1


@dataclass(frozen=True)
class AdapterPrior:
    """The prior standard deviation, in log odds, of each component of an adapter."""

    term_std: float
    embedding_std: float
    state_std: float
    bias_std: float
    selectivity: float  # exponent that favours discriminative terms


@dataclass(frozen=True)
class RegressionTrial:
    prior: AdapterPrior
    weights: FloatArray  # (n,): a row with weight 0 is held out


def _replace_values(matrix: scipy.sparse.csr_array, values: FloatArray) -> scipy.sparse.csr_array:
    """Return a matrix of `values` that shares the index arrays of `matrix`."""
    return scipy.sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


class AdapterRegression:
    """The design matrices of labelled texts, built once for any number of trials.

    All weights are shrunk towards 0, so a few labels, or a single class, change scores only
    slightly. The n-grams of `new_words` are regularised much less, so one such word can determine a
    prediction.
    """

    def __init__(
        self,
        learner: AdapterLearner,
        texts: PreparedTexts,
        labels: IntArray,
        new_words: Sequence[str] = (),
        progress: ProgressCallback = ignore_progress,
    ) -> None:
        self._inherited = inherited = learner.inherited
        self._prior_weight = 1.0
        if not learner.head:
            self._prior_weight = (
                inherited.prior_weight if inherited else fit_prior_weight(texts.base_logits, labels)
            )
        self._offsets = self._prior_weight * texts.base_logits
        if inherited:
            self._offsets = self._offsets + inherited.compute_correction(
                texts.features, texts.terms
            )
        self._labels = labels
        self._form = learner.task.form
        self._progress = progress
        term_matrix = self._prepare_term_matrix(texts.terms, learner.idf, new_words)
        features, embedding_dimension = texts.features, learner.embedding_dimension
        self._embedding_mean = (
            inherited.embedding_mean
            if inherited
            else features.fast_features[:, :embedding_dimension].mean(axis=0, dtype=np.float64)
        )
        self._fast_columns = np.arange(
            embedding_dimension, features.fast_features.shape[1] if learner.uses_members else 0
        )
        states = features.fast_features[:, self._fast_columns].astype(np.float32)
        if learner.uses_encoder and features.encoder_features is not None:
            states = np.hstack([states, features.encoder_features])
        self._state_mean = states.mean(axis=0)
        self._state_scale = 1 / (states.std(axis=0) + 0.1) / max(1, states.shape[1]) ** 0.5
        blocks = [
            compute_unit_embeddings(features, self._embedding_mean),
            (states - self._state_mean) * self._state_scale,
            np.ones((len(texts), 1)),
        ]
        self._block_widths = [block.shape[1] for block in blocks]
        self._design = DesignMatrix(term_matrix, np.hstack(blocks, dtype=np.float32))

    def _prepare_term_matrix(
        self, terms: scipy.sparse.csr_array, pack_idf: FloatArray | None, new_words: Sequence[str]
    ) -> scipy.sparse.csr_array:
        """Return the columns of `terms` that occur, and set `_term_scales` from their inverse
        document frequency. The scales enter through the prior, so `terms.data` is not copied.
        """
        text_count = terms.shape[0]
        ones = np.ones(text_count, dtype=np.float32)
        mean_squares = ones @ _replace_values(terms, terms.data**2) / text_count
        indicators = _replace_values(terms, np.ones_like(terms.data))
        document_counts = ones @ indicators
        scale = 1 + np.log((1 + text_count) / (1 + document_counts))
        if pack_idf is not None:
            scale[:NGRAM_BUCKET_COUNT] = pack_idf
        for column_slice, weight in (
            (slice(NGRAM_BUCKET_COUNT), 1),
            (slice(NGRAM_BUCKET_COUNT, CUE_COLUMN_OFFSET), _WORD_WEIGHT),
        ):
            scale[column_slice] *= weight / np.sqrt(
                mean_squares[column_slice] @ scale[column_slice] ** 2 + 1e-3
            )
        # Cues are continuous features, so inverse document frequency does not apply to them.
        scale[CUE_COLUMN_OFFSET:], mean_squares[CUE_COLUMN_OFFSET:] = _CUE_WEIGHT, 1e-9
        self._buckets = np.flatnonzero(document_counts)
        self._term_mean_squares = (mean_squares * scale**2)[self._buckets]
        for word in new_words:
            word_buckets = build_tfidf_matrix([word]).indices
            scale[word_buckets[scale[word_buckets] >= np.median(scale[word_buckets])]] *= (
                _NEW_WORD_SCALE
            )
        self._term_scales = scale[self._buckets]
        columns = (np.cumsum(document_counts > 0, dtype=np.int32) - 1)[terms.indices]
        term_matrix = scipy.sparse.csr_array(
            (terms.data, columns, terms.indptr), shape=(text_count, len(self._buckets))
        )
        self._term_indicators = _replace_values(term_matrix, indicators.data).T
        return term_matrix

    def _compute_term_variances(self, trial: RegressionTrial) -> FloatArray:
        """Return (terms,) prior variances, larger for terms whose label distribution is atypical.

        Few terms are discriminative, but those have large weights (Wang and Manning, 2012).
        """
        row_weights = trial.weights.astype(np.float32)
        counts = np.stack(
            [
                self._term_indicators @ (row_weights * (self._labels == label))
                for label in range(self._offsets.shape[1])
            ]
        )
        label_frequencies = ((counts.sum(axis=1) + 1) / (counts.sum() + len(counts)))[:, None]
        lift = np.log(
            (counts / label_frequencies + _SMOOTHING_COUNT)
            / (counts.sum(axis=0) + _SMOOTHING_COUNT)
        )
        variance = (lift.std(axis=0) + _MIN_LIFT) ** trial.prior.selectivity
        variance /= np.average(variance, weights=self._term_mean_squares)
        variances: FloatArray = np.where(self._buckets < CUE_COLUMN_OFFSET, variance, 1)
        return np.asarray(variances * (trial.prior.term_std * self._term_scales) ** 2)

    def _compute_prior_variances(self, trial: RegressionTrial) -> FloatArray:
        block_stds = [trial.prior.embedding_std, trial.prior.state_std, trial.prior.bias_std]
        dense_variances = np.repeat(block_stds, self._block_widths) ** 2
        return np.concatenate(
            [self._compute_term_variances(trial), dense_variances], dtype=np.float32
        )

    def compute_prior_covariance(self, trial: RegressionTrial) -> FloatArray:
        """Return the (n, n) prior covariance of the correction to each text's log odds."""
        return self._design.compute_gram_matrix(self._compute_prior_variances(trial))

    def _solve_trial(self, trial: RegressionTrial) -> tuple[FloatArray, FloatArray]:
        """Return the (columns, k) weights, those of the terms first, and the (n, k) logits."""
        variances = self._compute_prior_variances(trial)
        return solve_softmax_regression(
            self._design, self._offsets, self._labels, trial.weights, variances, self._progress
        )

    def fit_logits(self, trials: Sequence[RegressionTrial]) -> FloatArray:
        """Fit `trials` and return their (trials, n, k) logits."""
        return np.stack([self._solve_trial(trial)[1] for trial in trials])

    def fit_adapter(self, trial: RegressionTrial) -> Adapter:
        active_term_weights, dense_weights = np.split(
            self._solve_trial(trial)[0], [len(self._buckets)]
        )
        term_weights = np.zeros((TERM_COLUMN_COUNT, dense_weights.shape[1]), dtype=np.float32)
        term_weights[self._buckets] = active_term_weights.astype(np.float16)
        embedding_weights, state_weights, (bias,) = np.split(
            dense_weights, np.cumsum(self._block_widths[:2])
        )
        state_weights = state_weights * self._state_scale[:, None]
        fast_weights, encoder_weights = np.split(state_weights, [len(self._fast_columns)])
        fast_mean, encoder_mean = np.split(self._state_mean, [len(self._fast_columns)])
        adapter = Adapter(
            term_weights,
            self._embedding_mean,
            LinearLayer(np.arange(len(embedding_weights)), embedding_weights, bias),
            LinearLayer(self._fast_columns, fast_weights, -fast_mean @ fast_weights),
            LinearLayer(
                np.arange(len(encoder_weights)), encoder_weights, -encoder_mean @ encoder_weights
            ),
            form=self._form,
            prior_weight=self._prior_weight,
        )
        return adapter.add_weights(self._inherited) if self._inherited else adapter
