"""Propagation of an adapter's scores, through the unlabelled texts, to terms that no label covers.

A term that is frequent in the texts with high scores is itself evidence. This is one step of
expectation maximisation for naive Bayes (Nigam et al., 2000), with a weight fitted to held-out
labels, which limits its effect where it does not help.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ghirbal_models.adaptation.adapter_regression import AdapterRegression, RegressionTrial
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.adaptation.logit_weights import WeightedLogits, fit_logit_weights
from ghirbal_models.features.terms import CUE_COLUMN_OFFSET, TERM_COLUMN_COUNT
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

MIN_POOL_SIZE = 200
# A rarer term gets no weight, so an adapter holds nothing particular to one unlabelled text.
_MIN_TEXT_COUNT = 3
_SMOOTHING_COUNT = 1.5
_ADAPTER_WEIGHT_STD, _WEIGHT_STD = 0.15, 0.5


@dataclass(frozen=True)
class TermPropagation:
    """A linear correction over the terms. `held_out_logits` is its effect on the labelled texts."""

    term_weights: FloatArray  # (TERM_COLUMN_COUNT, k)
    bias: FloatArray  # (k,)
    held_out_logits: FloatArray  # (n, k)

    def correct_adapter(self, adapter: Adapter) -> Adapter:
        term_weights = (adapter.term_weights + self.term_weights).astype(np.float16)
        return replace(
            adapter,
            term_weights=term_weights.astype(np.float32),
            embedding_layer=replace(
                adapter.embedding_layer, bias=adapter.embedding_layer.bias + self.bias
            ),
        )

    def correct_held_out(self, probabilities: FloatArray) -> FloatArray:
        return softmax(np.log(probabilities + 1e-9) + self.held_out_logits)


class TermCounter:
    """The frequent terms of a pool."""

    def __init__(self, pool_terms: scipy.sparse.csr_array) -> None:
        text_counts = np.bincount(pool_terms.indices, minlength=TERM_COLUMN_COUNT)
        self.columns = np.flatnonzero(text_counts[:CUE_COLUMN_OFFSET] >= _MIN_TEXT_COUNT)
        self._terms = pool_terms[:, self.columns]
        self._indicators = (self._terms > 0).T.astype(np.float32)

    def fit_log_ratios(self, probabilities: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return (columns, k) weights and a (k,) bias, from the pool's (n, k) `probabilities`.

        Over the pool, their logits have mean 0 and the spread of log odds with variance 1.
        """
        counts = self._indicators @ probabilities + 1e-9
        log_ratios = np.log(counts / (counts.sum(axis=0) / counts.sum()) + _SMOOTHING_COUNT)
        log_ratios -= log_ratios.mean(axis=1, keepdims=True)
        logits = self._terms @ log_ratios
        scale = 1 / (2 * np.sqrt(logits.var(axis=0).mean()) + 1e-3)
        return log_ratios * scale, -logits.mean(axis=0) * scale


def fit_term_propagation(
    learner: AdapterLearner,
    regression: AdapterRegression,
    trial: RegressionTrial,
    texts: PreparedTexts,
    labels: IntArray,
    folds: Sequence[BoolArray],
    pool_texts: PreparedTexts,
) -> TermPropagation | None:
    """Return the correction for the adapter of `trial`, or None if the labels do not support one.

    `folds` must cover `texts`. Each is scored by a propagation that never saw its labels.
    """
    counter = TermCounter(pool_texts.terms)
    if not len(counter.columns):
        return None
    terms = texts.terms[:, counter.columns]
    adapter_logits, term_logits = np.zeros((2, *texts.base_logits.shape))
    fits = []
    for fold in folds:
        adapter = regression.fit_adapter(replace(trial, weights=trial.weights * ~fold))
        weights, bias = counter.fit_log_ratios(learner.predict_probabilities(adapter, pool_texts))
        adapter_logits[fold] = np.log(learner.predict_probabilities(adapter, texts)[fold] + 1e-9)
        term_logits[fold] = terms[fold] @ weights + bias
        fits.append((weights, bias))
    rows = ~texts.in_pack_training
    adapter_weight, term_weight = fit_logit_weights(
        [
            WeightedLogits(adapter_logits[rows], 1, _ADAPTER_WEIGHT_STD, (0.5, 2)),
            WeightedLogits(term_logits[rows], 0, _WEIGHT_STD, (0, 2)),
        ],
        labels[rows],
    )
    if not (factor := term_weight / adapter_weight):
        return None
    mean_weights, mean_bias = (np.mean(arrays, axis=0) for arrays in zip(*fits, strict=True))
    term_weights = np.zeros((TERM_COLUMN_COUNT, len(mean_bias)), dtype=np.float32)
    term_weights[counter.columns] = factor * mean_weights
    return TermPropagation(term_weights, factor * mean_bias, factor * term_logits)
