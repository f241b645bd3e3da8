"""Conversion of features to a posterior, a predicted label and a queue."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.pack import Pack
from ghirbal_models.task import Task
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.parallel import map_in_parallel
from ghirbal_models.utils.scores import (
    DRAW_COUNT,
    NO_LABEL,
    SIGNALS,
    FloatArray,
    IntArray,
    RiskThresholds,
    Scores,
    TextFeatures,
)

DEFAULT_THRESHOLDS = RiskThresholds(low=0.35, predict=0.5, high=0.65)
_BATCH_SIZE = 512


def compute_risk(probabilities: FloatArray, task: Task) -> FloatArray:
    """Return the sum of `probabilities` over the flagged labels of `task`, along the last axis."""
    flagged_probability = sum(
        probabilities[..., label_index] for label_index in task.flagged_indices
    )
    return np.minimum(flagged_probability, 1, dtype=np.float32)


def predict_labels(
    probabilities: FloatArray, task: Task, threshold: float, class_weights: FloatArray
) -> IntArray:
    """Return the most probable flagged label where risk >= `threshold`, else the most probable
    other.
    """
    risk = compute_risk(probabilities, task)
    is_flagged = np.isin(np.arange(len(task.labels)), task.flagged_indices)
    candidate_mask = is_flagged == (risk >= threshold)[:, None]
    best_labels = np.where(candidate_mask, probabilities * class_weights, -1).argmax(axis=1)
    predicted: IntArray = np.where(np.isnan(risk), NO_LABEL, best_labels)
    return predicted


class Scorer:
    """Scores are deterministic and independent of the batch that a text is in."""

    def __init__(
        self,
        pack: Pack,
        task: Task,
        adapter: Adapter | None = None,
        thresholds: RiskThresholds | None = None,
    ) -> None:
        self.pack = pack
        self.task = task
        self.adapter = adapter
        self._head = head = pack.find_ensemble_head(task)
        self._prior = pack.build_prior_head(task)
        self._class_weights = np.isin(task.labels, task.active_labels) * (
            head.class_weights if head else 1.0
        )
        base_head = head or self._prior
        self.is_trained = bool(base_head or adapter)  # otherwise every text is unscored
        self.thresholds: RiskThresholds = (
            thresholds
            or (adapter.thresholds if adapter else None)
            or (base_head.thresholds if base_head else DEFAULT_THRESHOLDS)
        )

    def compute_logits(self, features: TextFeatures) -> FloatArray:
        """Return (n, DRAW_COUNT, k) logits.

        The base logits are 0 if the task has neither an ensemble head nor a prior.
        """
        logits = np.zeros((len(features), DRAW_COUNT, len(self.task.labels)), dtype=np.float32)

        def fill_batch(start: int) -> None:
            rows = np.arange(start, min(start + _BATCH_SIZE, len(features)))
            batch = features.select_rows(rows)
            if self._head:
                logits[rows] = self._head.compute_logits(batch)
            elif self._prior:
                prior_weight = self.adapter.prior_weight if self.adapter else 1
                logits[rows] = prior_weight * self._prior.compute_logits(batch)
            if self.adapter:
                logits[rows] = self.adapter.correct_logits(logits[rows], batch)

        map_in_parallel(fill_batch, range(0, len(features), _BATCH_SIZE))
        return logits

    def add_encoder_features(
        self, provisional_features: TextFeatures, encode: Callable[[Sequence[str]], FloatArray]
    ) -> TextFeatures:
        """Return features for final scores, calling `encode` only on the texts that need the
        encoder.

        For other texts the encoder's features are NaN, as is its entry in
        `Scores.member_probabilities`. An adapter on top of an ensemble head never uses them.
        """
        texts, fast_features = provisional_features.texts, provisional_features.fast_features
        base_head = self._head or self._prior
        gate = base_head.encoder_gate if base_head else None
        if gate is None or (self.adapter and self.adapter.uses_encoder):
            return TextFeatures(texts, fast_features, encode(texts))
        encoder_mask = gate.get_encoder_mask(provisional_features)
        if signal_head := self.pack.signal_head:
            encoder_mask |= signal_head.encoder_gate.get_encoder_mask(provisional_features)
        encoder_outputs = encode(list(compress(texts, encoder_mask)))
        encoder_features = np.full(
            (len(texts), encoder_outputs.shape[1]), np.nan, dtype=encoder_outputs.dtype
        )
        encoder_features[encoder_mask] = encoder_outputs
        return TextFeatures(texts, fast_features, encoder_features)

    def score_texts(self, texts: Sequence[str]) -> Scores:
        """Return the final scores of normalised `texts`, for a caller that does not
        cache features.
        """
        provisional_features = self.pack.compute_features(texts, use_encoder=False)
        return self.score_features(
            self.add_encoder_features(provisional_features, self.pack.compute_encoder_features)
        )

    def score_features(self, features: TextFeatures) -> Scores:
        scorable_mask = self.pack.get_scorable_mask(features.texts, self.task)
        nan_offsets = np.where(scorable_mask & self.is_trained, 0, np.nan).astype(np.float32)[
            :, None
        ]
        draws = softmax(self.compute_logits(features)) + nan_offsets[:, None]
        # In float64, NumPy's summation order has a negligible effect on the result.
        probabilities = draws.mean(axis=1, dtype=np.float64).astype(np.float32)
        risk = compute_risk(probabilities, self.task)
        member_probabilities = (
            self._head.compute_member_probabilities(features) if self._head else {}
        )
        return Scores(
            probabilities=probabilities,
            draws=draws,
            risk=risk,
            spread=np.ptp(compute_risk(draws, self.task), axis=1),
            predicted=predict_labels(
                probabilities, self.task, self.thresholds.predict, self._class_weights
            ),
            queue=self.thresholds.assign_queues(risk),
            member_probabilities={
                name: member_output + nan_offsets
                for name, member_output in member_probabilities.items()
            },
            is_provisional=features.encoder_features is None,
            signals=self.pack.compute_signals(features, scorable_mask)
            if self.pack.supports_task(self.task)
            else np.full((len(features), len(SIGNALS)), np.nan, dtype=np.float32),
        )
