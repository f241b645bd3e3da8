"""The registry of query strategies, and their application to a candidate pool."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ghirbal_models.active_learning import selection
from ghirbal_models.active_learning.published_strategy import PublishedStrategy
from ghirbal_models.active_learning.selection import QueryCandidates, QuerySelection, QueryStrategy
from ghirbal_models.adaptation.adapter_regression import AdapterRegression, RegressionTrial
from ghirbal_models.adaptation.cross_validation import get_default_prior
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.utils.linear_layer import compute_unit_embeddings
from ghirbal_models.utils.scores import FloatArray
from ghirbal_resources.messages import GhirbalError

DEFAULT_STRATEGY = "mix"
STRATEGIES: Mapping[str, QueryStrategy] = {
    "mix": selection.VarianceReductionStrategy(),
    "margin": selection.UncertaintyStrategy(selection.compute_negative_margin),
    "entropy": selection.UncertaintyStrategy(selection.compute_entropy),
    "vote-entropy": selection.UncertaintyStrategy(selection.compute_vote_entropy),
    "bald": selection.UncertaintyStrategy(selection.compute_bald_score),
    "published": PublishedStrategy(),
    "random": selection.RandomStrategy(),
}
_RANDOM_SAMPLE_SIZE = 3000
_SKETCH_DIMENSION = 128
_BOOLEAN_VALUES = {"yes": True, "no": False}


def parse_strategy(specification: str) -> QueryStrategy:
    """Parse a strategy name, optionally with settings, as in `published:beta=867,u=0.8`."""
    name, _, settings = specification.strip().lower().replace("_", "-").partition(":")
    if name not in STRATEGIES or (settings and name != "published"):
        raise GhirbalError(
            "There is no strategy called “{name}”. The strategies are: {names}.",
            name=specification,
            names=", ".join(STRATEGIES),
        )
    if not settings:
        return STRATEGIES[name]
    defaults: dict[str, Any] = PublishedStrategy().to_settings()
    setting_types = {setting: type(default) for setting, default in defaults.items()}
    try:
        pairs = (map(str.strip, setting.split("=")) for setting in settings.split(","))
        values: dict[str, Any] = {
            key: _BOOLEAN_VALUES[value] if setting_types[key] is bool else setting_types[key](value)
            for key, value in pairs
        }
    except KeyError, ValueError:
        raise GhirbalError(
            "The published rule takes settings such as beta=867,u=0.8. They are: {names}.",
            names=", ".join(setting_types),
        ) from None
    return PublishedStrategy(*(values.get(key, default) for key, default in defaults.items()))


@dataclass(frozen=True)
class CandidatePool:
    """Undecided texts, no two of them near-duplicates."""

    texts: PreparedTexts
    # The number of undecided texts that each text represents; 0 if it was not randomly sampled.
    weights: FloatArray


def sample_pool_weights(count: int, rng: np.random.Generator) -> FloatArray:
    """Return `CandidatePool.weights` for `count` texts: non-zero for a random sample, summing to
    `count`.
    """
    weights = np.zeros(count)
    sampled_rows = rng.choice(count, min(count, _RANDOM_SAMPLE_SIZE), replace=False)
    weights[sampled_rows] = count / max(1, len(sampled_rows))
    return weights


def select_from_pool(
    learner: AdapterLearner,
    adapter: Adapter | None,
    pool: CandidatePool,
    strategy: QueryStrategy,
    count: int,
    rng: np.random.Generator,
) -> QuerySelection:
    """Apply `strategy` to one batch of `pool`. The returned rows index `pool`."""
    flagged_mask, threshold = learner.flagged_mask, learner.get_thresholds(adapter).predict
    if strategy.uses_shortlist:
        probabilities = learner.predict_probabilities(adapter, pool.texts)
        rows = np.argsort(
            selection.compute_margin(probabilities, flagged_mask, threshold), kind="stable"
        )
    else:
        rows = rng.permutation(np.flatnonzero(pool.weights))
    if not len(rows := rows[: strategy.batch_size]):
        return QuerySelection(rows)
    batch = pool.texts.select_rows(rows)
    draws = learner.sample_posterior(adapter, batch.features)
    batch_selection = strategy.select_queries(
        QueryCandidates(
            draws,
            flagged_mask,
            threshold,
            _compute_similarity_vectors(learner, batch),
            partial(_compute_covariance, learner, batch, draws),
        ),
        count,
        rng,
    )
    return QuerySelection(rows[batch_selection.query_rows], rows[batch_selection.pseudo_label_rows])


def _compute_covariance(
    learner: AdapterLearner, texts: PreparedTexts, draws: FloatArray
) -> FloatArray:
    """Return the covariance under the default prior, before any of `texts` is labelled."""
    regression = AdapterRegression(learner, texts, draws.mean(axis=1).argmax(axis=1))
    trial = RegressionTrial(get_default_prior(learner), np.zeros(len(texts)))
    return regression.compute_prior_covariance(trial)


def _compute_similarity_vectors(learner: AdapterLearner, texts: PreparedTexts) -> FloatArray:
    """Return unit embeddings, or a count sketch of the terms if the pack has no
    usable embeddings.
    """
    if embedding_dimension := learner.embedding_dimension:
        embedding_mean = texts.features.fast_features[:, :embedding_dimension].mean(
            axis=0, dtype=np.float64
        )
        return compute_unit_embeddings(texts.features, embedding_mean)
    terms = texts.terms.tocoo()
    sketch = np.zeros((len(texts), _SKETCH_DIMENSION), dtype=np.float32)
    signs = 1 - 2 * (terms.col // _SKETCH_DIMENSION % 2)
    np.add.at(sketch, (terms.row, terms.col % _SKETCH_DIMENSION), terms.data * signs)
    return np.asarray(sketch / np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1e-6))
