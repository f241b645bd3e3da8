"""Detection of words unknown to the pack that explain labels which contradict its predictions."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.adaptation.validation_gate import get_label_probabilities
from ghirbal_models.text.ngrams import build_tfidf_matrix
from ghirbal_models.utils.scores import BoolArray, IntArray

_MISPREDICTION_THRESHOLD = 0.2  # on the pack's probability of the given label
_MIN_TEXT_COUNT = 4
_MIN_COVERAGE = 0.1  # fraction of the mispredicted texts with that label
_MIN_PURITY = 0.8
_MAX_WORD_COUNT = 8  # more indicates similar texts, so coverage must then exceed 0.5
# A word is rare if its highest n-gram IDF is within this distance of an unseen n-gram's IDF.
_MAX_IDF_GAP = 4.5


def find_new_words(learner: AdapterLearner, texts: PreparedTexts, labels: IntArray) -> list[str]:
    """Return rare words that are frequent in mispredicted texts and mostly occur with one label."""
    if not learner.head or (idf := learner.idf) is None:
        return []
    normalised_texts = texts.features.texts
    is_mispredicted = (
        get_label_probabilities(learner.predict_probabilities(None, texts), labels)
        < _MISPREDICTION_THRESHOLD
    )
    coverage_by_word = {}
    for label in np.unique(labels[is_mispredicted]):
        rows = np.flatnonzero(is_mispredicted & (labels == label)).tolist()
        counts = Counter(word for row in rows for word in set(normalised_texts[row].split()))
        for word, count in sorted(counts.items()):
            if count < max(_MIN_TEXT_COUNT, _MIN_COVERAGE * len(rows)) or not word.isalpha():
                continue
            is_rare = idf[build_tfidf_matrix([word]).indices].max() > idf.max() - _MAX_IDF_GAP
            if (
                is_rare
                and np.mean(labels[contains_any_word(normalised_texts, [word])] == label)
                >= _MIN_PURITY
            ):
                coverage_by_word[word] = count / len(rows)
    return [
        word
        for word, coverage in coverage_by_word.items()
        if len(coverage_by_word) <= _MAX_WORD_COUNT or coverage > 0.5
    ]


def contains_any_word(texts: Sequence[str], words: Sequence[str]) -> BoolArray:
    """Return whether each of `texts` contains any of `words` as a substring."""
    return np.array([any(word in text for word in words) for text in texts], dtype=bool)
