"""The expensive parts of a score explanation: word attributions and similar labelled items."""

from dataclasses import dataclass

from ghirbal_core.project.project import Project
from ghirbal_core.review.sentence_classification import SentenceClassification, classify_sentences
from ghirbal_core.review.session import ReviewItem
from ghirbal_core.review.word_attribution import WordAttribution, compute_word_attributions
from ghirbal_core.search.similarity import SimilarLabelledItem, find_similar_labelled_items


@dataclass(frozen=True)
class ScoreEvidence:
    attributions: list[WordAttribution]
    similar_items: list[SimilarLabelledItem]
    sentences: SentenceClassification | None  # for an essay, replaces `attributions`
    words_by_signal: dict[str, list[str]]  # for each signal that fired


def compute_evidence(project: Project, review_item: ReviewItem) -> ScoreEvidence:
    """Explain the score of `review_item`.

    Call only if its score is visible; otherwise the evidence would bias a blind review.
    """
    model, item = project.get_model(), review_item.item
    sentences = classify_sentences(model, item.text)
    attributions = (
        [] if sentences else compute_word_attributions(model, item.text, item.details.claim)
    )
    words_by_signal: dict[str, list[str]] = {}
    for attribution in attributions:
        word = item.text[attribution.start : attribution.end]
        for signal in attribution.signals:
            if word not in words_by_signal.setdefault(signal, []):
                words_by_signal[signal].append(word)
    similar_items = find_similar_labelled_items(project, item)
    return ScoreEvidence(attributions, similar_items, sentences, words_by_signal)
