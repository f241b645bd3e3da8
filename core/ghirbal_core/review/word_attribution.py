"""Leave-one-out word attribution: a word's weight is the drop in log odds when it is removed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.pack import Pack
from ghirbal_models.text.forms import join_claim
from ghirbal_models.utils.scores import SIGNALS, FloatArray, Scores, get_fired_signals

MAX_WORDS = 120
MAX_ATTRIBUTIONS = 5
# In log odds. A word that moves the score less than this, or far less than the strongest, is noise.
MIN_WEIGHT = 0.3
MIN_RELATIVE_WEIGHT = 0.25


@dataclass(frozen=True)
class WordAttribution:
    """A whole word, as offsets in code points. A positive weight, in log odds, raises the risk."""

    start: int
    end: int
    weight: float
    signals: tuple[str, ...] = ()  # those that fired, and that this word raises


def _score_variants(_: Pack, model: ScoringModel, model_inputs: Sequence[str]) -> Scores:
    """Unlike `score_texts`, run the encoder only where it affects the score."""
    texts = list(map(model.task.normalise_input, model_inputs))
    return replace(model, cache_directory=None).score_batch(texts)


def compute_word_attributions(
    model: ScoringModel, text: str, claim: str | None = None
) -> list[WordAttribution]:
    """Return the words behind the risk of `text` and behind each fired signal, in text order."""
    words = list(re.finditer(r"\S+", text))[:MAX_WORDS]
    if not words:
        return []
    text = text[: words[-1].end()]
    # Remove all occurrences of a word together, since one would mask the weight of another.
    distinct_words = list(dict.fromkeys(word[0] for word in words))
    ablated_texts = [
        " ".join(word[0] for word in words if word[0] != removed_word)
        for removed_word in distinct_words
    ]
    model_inputs = [join_claim(variant, claim) for variant in (text, *ablated_texts)]
    scores = model.pack.call_with_members(_score_variants, model, model_inputs)
    fired_signals = get_fired_signals(scores.signals[0], model.signal_thresholds)
    weights_by_signal = {
        signal: _select_word_weights(
            distinct_words, scores.signals[:, index], model.signal_thresholds[index].low
        )
        for index, signal in enumerate(SIGNALS)
        if signal in fired_signals
    }
    weights_by_word = _select_word_weights(distinct_words, scores.risk, model.thresholds.low)
    if any(weights_by_signal.values()):
        # All highlights share one colour, so the words that lower the risk are left out.
        weights_by_word = {word: weight for word, weight in weights_by_word.items() if weight > 0}
        for signal_weights in weights_by_signal.values():
            weights_by_word = signal_weights | weights_by_word
    return [
        WordAttribution(
            *word.span(),
            weights_by_word[word[0]],
            tuple(signal for signal, weights in weights_by_signal.items() if word[0] in weights),
        )
        for word in words
        if word[0] in weights_by_word
    ]


def _select_word_weights(
    words: Sequence[str], probabilities: FloatArray, threshold: float
) -> dict[str, float]:
    """Return the weights of the `words` that most push a text to its side of `threshold`.

    `probabilities` has the score of the whole text, then its score without each of `words`.
    """
    probabilities = probabilities.clip(1e-5, 1 - 1e-5)
    if np.isnan(probabilities[0]):
        return {}
    # Treat a text with no scorable words left as low risk.
    probabilities = np.nan_to_num(probabilities, nan=min(float(probabilities[0]), threshold / 4))
    log_odds = np.log(probabilities / (1 - probabilities))
    weights = log_odds[0] - log_odds[1:]
    signed_weights = weights if probabilities[0] >= threshold else -weights
    min_weight = max(MIN_WEIGHT, MIN_RELATIVE_WEIGHT * signed_weights.max())
    top_rows = np.argsort(-signed_weights)[:MAX_ATTRIBUTIONS]
    return {
        words[row]: float(weights[row]) for row in top_rows if signed_weights[row] >= min_weight
    }
