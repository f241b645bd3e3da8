"""Classifying an essay's sentences as native or non-native."""

from dataclasses import dataclass

from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.features.style_classifier import NON_NATIVE_THRESHOLD
from ghirbal_models.text.sentences import find_sentence_spans


@dataclass(frozen=True)
class SentenceClassification:
    """`non_native_spans` are offsets in the unnormalised text."""

    sentence_count: int
    non_native_spans: list[tuple[int, int]]


def classify_sentences(model: ScoringModel, text: str) -> SentenceClassification | None:
    """Classify the sentences of `text`.

    Return None until a version is trained on both classes of essay.
    """
    if (style_model := model.style_model) is None:
        return None
    spans = find_sentence_spans(text)
    risks = style_model.predict_risks(
        [model.task.normalise_input(text[start:end]) for start, end in spans]
    )
    return SentenceClassification(
        len(spans),
        [span for span, risk in zip(spans, risks, strict=True) if risk >= NON_NATIVE_THRESHOLD],
    )
