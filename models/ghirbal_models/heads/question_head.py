"""The model of a further question: a prior from each option's hint, and trained corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ghirbal_models.features.keywords import KeywordMatcher
from ghirbal_models.features.terms import build_term_matrix
from ghirbal_models.task import LabelHint, Task
from ghirbal_models.utils.arrays import NamedArrays, add_key_prefix, select_by_key_prefix
from ghirbal_models.utils.linear_layer import LinearLayer, compute_unit_embeddings
from ghirbal_models.utils.scores import SIGNALS, FloatArray, IntArray, TextFeatures

_NO_EVIDENCE_LOG_ODDS = -2.5
_KEYWORD_LOG_ODDS = 3.5
_SIGNAL_LIMIT = 1e-4  # keeps a signal's log odds finite


@dataclass(frozen=True)
class QuestionSpec:
    """`hints` has one entry for each of `option_ids`."""

    id: str
    option_ids: tuple[str, ...]
    hints: tuple[LabelHint, ...]
    is_multiple: bool


@dataclass(frozen=True)
class QuestionHead:
    """One-against-rest log odds for m options: each weighted prior, plus linear corrections."""

    option_ids: tuple[str, ...]
    prior_weights: FloatArray  # (m,)
    buckets: IntArray  # the columns of the term matrix that have weights
    term_weights: FloatArray  # (buckets, m)
    embedding_mean: FloatArray
    embedding_layer: LinearLayer

    def compute_correction(
        self, features: TextFeatures, terms: scipy.sparse.csr_array
    ) -> FloatArray:
        embeddings = compute_unit_embeddings(features, self.embedding_mean)
        return np.asarray(
            terms[:, self.buckets] @ self.term_weights + self.embedding_layer(embeddings)
        )

    def to_arrays(self) -> NamedArrays:
        return {
            "options": np.array(self.option_ids),
            "prior_weights": self.prior_weights,
            "buckets": self.buckets.astype(np.int32),
            "terms": self.term_weights.astype(np.float16),
            "embedding_mean": self.embedding_mean,
            **add_key_prefix("embedding", self.embedding_layer.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> QuestionHead:
        return cls(
            tuple(arrays["options"].tolist()),
            arrays["prior_weights"],
            arrays["buckets"],
            arrays["terms"].astype(np.float32),
            arrays["embedding_mean"],
            LinearLayer.from_arrays(select_by_key_prefix("embedding", arrays)),
        )


class QuestionPrior:
    def __init__(self, spec: QuestionSpec, task: Task) -> None:
        self._hints = spec.hints
        self._matcher = KeywordMatcher(spec.hints, task)

    def compute_log_odds(self, texts: Sequence[str], signals: FloatArray) -> FloatArray:
        """Return (n, options) log odds. `signals` is (n, signals), and may be NaN."""
        log_odds = np.full((len(texts), len(self._hints)), _NO_EVIDENCE_LOG_ODDS, dtype=np.float32)
        for column, hint in enumerate(self._hints):
            if hint.signals:
                signal = signals[:, list(map(SIGNALS.index, hint.signals))].max(axis=1)
                signal = signal.clip(_SIGNAL_LIMIT, 1 - _SIGNAL_LIMIT)
                log_odds[:, column] = np.nan_to_num(
                    np.log(signal / (1 - signal)), nan=_NO_EVIDENCE_LOG_ODDS
                )
        log_odds += _KEYWORD_LOG_ODDS * self._matcher.match_texts(texts)
        return log_odds


class QuestionScorer:
    """Scores all further questions. `heads` is keyed by question id, and may lack any option."""

    def __init__(
        self, specs: Sequence[QuestionSpec], task: Task, heads: Mapping[str, QuestionHead]
    ) -> None:
        self._form, self._heads = task.form, heads
        self._priors = {spec: QuestionPrior(spec, task) for spec in specs}

    def score_features(self, features: TextFeatures, signals: FloatArray) -> dict[str, FloatArray]:
        """Return (n, options) probabilities by question id, given that the question is asked.

        They are NaN for a question that has neither hints nor a trained head.
        """
        terms = build_term_matrix(features.texts, self._form) if self._heads else None
        probabilities_by_question = {}
        for spec, prior in self._priors.items():
            log_odds = prior.compute_log_odds(features.texts, signals)
            if terms is not None and (head := self._heads.get(spec.id)):
                correction = head.compute_correction(features, terms)
                for head_column, option_id in enumerate(head.option_ids):
                    if option_id in spec.option_ids:
                        column = spec.option_ids.index(option_id)
                        log_odds[:, column] *= head.prior_weights[head_column]
                        log_odds[:, column] += correction[:, head_column]
            elif set(spec.hints) == {LabelHint()}:
                log_odds[:] = np.nan
            probabilities = scipy.special.expit(log_odds)
            if not spec.is_multiple:
                probabilities /= probabilities.sum(axis=1, keepdims=True, dtype=np.float64)
            probabilities_by_question[spec.id] = probabilities
        return probabilities_by_question
