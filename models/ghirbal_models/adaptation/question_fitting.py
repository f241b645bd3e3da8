"""Fitting the model of a further question."""

import numpy as np

from ghirbal_models.adaptation.adapter_regression import (
    AdapterPrior,
    AdapterRegression,
    RegressionTrial,
)
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.features.terms import TERM_COLUMN_COUNT, build_term_matrix
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.heads.question_head import QuestionHead, QuestionPrior, QuestionSpec
from ghirbal_models.pack import Pack
from ghirbal_models.task import Task
from ghirbal_models.utils.linear_layer import LinearLayer, stack_layers
from ghirbal_models.utils.scores import BoolArray, FloatArray, TextFeatures

_OPTION_PRIOR = AdapterPrior(6, 3, 0, 2, 1.5)


def _extract_option_adapter(head: QuestionHead, option_id: str, task: Task) -> Adapter:
    """Return one option of `head` as an adapter with two logits; all zero for an unknown option."""
    is_option = np.array(head.option_ids) == option_id
    selection = np.outer(is_option, [0, 1]).astype(np.float32)
    term_weights = np.zeros((TERM_COLUMN_COUNT, 2), dtype=np.float32)
    term_weights[head.buckets] = head.term_weights @ selection
    layer = head.embedding_layer
    empty_layer = LinearLayer(np.arange(0), np.zeros((0, 2)), np.zeros(2))
    return Adapter(
        term_weights,
        head.embedding_mean,
        LinearLayer(layer.columns, layer.weights @ selection, layer.bias @ selection),
        empty_layer,
        empty_layer,
        form=task.form,
        prior_weight=float(head.prior_weights[is_option].sum()) if is_option.any() else 1.0,
    )


def fit_question_head(
    pack: Pack,
    task: Task,
    spec: QuestionSpec,
    features: TextFeatures,
    signals: FloatArray,
    selection_mask: BoolArray,
    inherited: QuestionHead | None = None,
) -> QuestionHead:
    """Fit one binary regression for each option. `selection_mask` is (n, options).

    The pack's supervised members were trained to detect harm, so only terms and word vectors are
    used. The weights are shrunk towards those of `inherited`, an earlier project's head.
    """
    terms = build_term_matrix(features.texts, task.form)
    buckets = np.union1d(terms.indices, inherited.buckets if inherited else terms.indices[:0])
    prior_log_odds = QuestionPrior(spec, task).compute_log_odds(features.texts, signals)
    trial = RegressionTrial(_OPTION_PRIOR, np.ones(len(features)))
    prior_weights, term_weights, embedding_layers = [], [], []
    for option_id, log_odds, is_selected in zip(
        spec.option_ids, prior_log_odds.T, selection_mask.T, strict=True
    ):
        option_adapter = _extract_option_adapter(inherited, option_id, task) if inherited else None
        learner = AdapterLearner(pack, task, cold_start=True, inherited=option_adapter)
        base_logits = np.column_stack([np.zeros_like(log_odds), log_odds])
        texts = PreparedTexts(features, terms, base_logits, np.zeros(len(features), dtype=bool))
        adapter = AdapterRegression(learner, texts, is_selected.astype(np.int64)).fit_adapter(trial)
        prior_weights.append(adapter.prior_weight)
        term_weights.append(np.diff(adapter.term_weights[buckets]))
        embedding_layers.append(adapter.embedding_layer.to_log_odds_layer())
    return QuestionHead(
        spec.option_ids,
        np.array(prior_weights, dtype=np.float32),
        buckets,
        np.hstack(term_weights),
        adapter.embedding_mean,
        stack_layers(embedding_layers),
    )
