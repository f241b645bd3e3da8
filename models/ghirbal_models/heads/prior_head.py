"""Logits for a task that the pack was not trained on, from signals and keywords alone."""

import numpy as np
import scipy

from ghirbal_models.features.keywords import KeywordMatcher
from ghirbal_models.heads.encoder_gate import EncoderGate
from ghirbal_models.heads.ensemble_head import EnsembleHead
from ghirbal_models.heads.signals import SignalHead
from ghirbal_models.task import LabelHint, Task
from ghirbal_models.utils.scores import (
    DRAW_COUNT,
    SIGNALS,
    FloatArray,
    RiskThresholds,
    TextFeatures,
)

COLD_START_THRESHOLDS = RiskThresholds(low=0.25, predict=0.4, high=0.6)
_NO_EVIDENCE_LOG_ODDS = -4.0
_KEYWORD_LOG_ODDS = 1.0
_MIN_SHARE = 0.02
_MAX_LOG_ODDS = 24


def compute_signal_margins(signal_head: SignalHead, features: TextFeatures) -> FloatArray:
    """Return (n, signals) log odds, shifted so that each signal fires at 0."""
    cutoffs = scipy.special.logit([thresholds.predict for thresholds in signal_head.thresholds])
    return np.asarray(signal_head.compute_log_odds(features) - cutoffs)


class PriorHead:
    """`harm_head` is the pack's head for normal against harmful posts, if the task's are Arabic.

    If the flagged labels cover harm as a whole, the risk is that of `harm_head`, and the signals
    only divide it among them. Otherwise each label follows its own signal.
    """

    def __init__(
        self, task: Task, harm_head: EnsembleHead | None, signal_head: SignalHead | None
    ) -> None:
        hints = task.hints or (LabelHint(),) * len(task.labels)
        self._harm_head, self._signal_head = harm_head, signal_head
        self._matcher = KeywordMatcher(hints, task)
        self.thresholds = harm_head.thresholds if harm_head else COLD_START_THRESHOLDS
        is_active = ~np.isin(task.labels, task.retired)
        is_flagged = np.isin(task.labels, task.flagged) & is_active
        # (signals, k): the active labels that start from each signal
        self._signal_mask = is_active & np.array(
            [[signal in hint.signals for hint in hints] for signal in SIGNALS]
        )
        has_signal = self._signal_mask.any(axis=0)
        has_keywords = np.array([bool(hint.keywords) for hint in hints])
        self._baseline_mask = is_active & ~is_flagged & ~has_signal
        self._unhinted_mask = is_flagged & ~has_signal & ~has_keywords
        self._harm_mask = is_flagged & has_signal | self._unhinted_mask
        self._is_active, self._is_flagged = is_active, is_flagged
        insult_is_flagged, hate_is_flagged, _ = (self._signal_mask & is_flagged).any(axis=1)
        self._covers_harm = not (has_signal & ~is_flagged).any() and bool(
            self._unhinted_mask.any() or (insult_is_flagged and hate_is_flagged)
        )
        # The gate rules out harm only, so any other label needs the encoder for every text.
        self.encoder_gate: EncoderGate | None = (
            harm_head.encoder_gate if harm_head and has_signal[is_flagged].all() else None
        )

    def compute_logits(self, features: TextFeatures) -> FloatArray:
        """Return (n, DRAW_COUNT, k) logits, as log odds against all baseline labels together."""
        cutoff = float(scipy.special.logit(self.thresholds.predict))
        baseline = -np.log(max(1, int(self._baseline_mask.sum())))
        logits = np.empty((len(features), DRAW_COUNT, len(self._is_active)), dtype=np.float32)
        logits[:] = np.where(self._baseline_mask, baseline, cutoff + _NO_EVIDENCE_LOG_ODDS)
        if self._harm_head:
            self._apply_signals(logits, self._harm_head, features, cutoff)
        rows, labels = np.nonzero(self._matcher.match_texts(features.texts) & self._is_active)
        # A keyword lifts its label above the threshold, and above the other labels of its side.
        side_mask = np.equal.outer(self._is_flagged[labels], self._is_flagged)[:, None]
        rival_logits = np.where(side_mask, logits[rows], -np.inf).max(axis=2, initial=cutoff)
        logits[rows, :, labels] = rival_logits + _KEYWORD_LOG_ODDS
        return logits.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)

    def _apply_signals(
        self, logits: FloatArray, harm_head: EnsembleHead, features: TextFeatures, cutoff: float
    ) -> None:
        harm_draws = np.diff(harm_head.compute_logits(features), axis=2)
        mean_harm = harm_draws.mean(axis=1, dtype=np.float64)
        margins = (
            compute_signal_margins(self._signal_head, features)
            if self._signal_head
            else np.repeat(mean_harm - cutoff, len(SIGNALS), axis=1)
        )
        log_shares = np.log(self._compute_shares(scipy.special.expit(margins)))
        if self._covers_harm:
            log_shares = log_shares[:, self._harm_mask]
            log_shares -= scipy.special.logsumexp(log_shares, axis=1, keepdims=True)
            logits[:, :, self._harm_mask] = harm_draws + log_shares[:, None]
            return
        noise = harm_draws - mean_harm[:, None]
        margins = margins + cutoff - np.log(np.maximum(1, self._signal_mask.sum(axis=1)))
        for label_index in np.flatnonzero(self._signal_mask.any(axis=0)):
            log_odds = margins[:, self._signal_mask[:, label_index]].max(axis=1)
            logits[:, :, label_index] = log_odds[:, None] + noise[:, :, 0]

    def _compute_shares(self, strengths: FloatArray) -> FloatArray:
        """Return (n, k) unnormalised shares of the risk.

        A threat is often also hate and an insult, so a graver signal takes its share first.
        """
        shares = np.full((len(strengths), len(self._is_active)), _MIN_SHARE)
        remainder = np.ones(len(strengths))
        for strength, label_mask in zip(strengths.T[::-1], self._signal_mask[::-1], strict=True):
            recipients = label_mask if label_mask.any() else self._unhinted_mask
            if recipients.any():
                shares[:, recipients] += (remainder * strength / recipients.sum())[:, None]
                remainder *= 1 - strength
        return shares
