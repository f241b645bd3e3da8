"""A sentence-level logistic regression, and the fraction of a text's sentences that
is non-native.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ghirbal_models.features.pos_tagger import find_tagger, tag_sentences
from ghirbal_models.features.style_features import extract_style_features
from ghirbal_models.features.terms import build_hashed_matrix
from ghirbal_models.normalise import hash_text
from ghirbal_models.text.sentences import is_word, split_sentences, tokenise_text
from ghirbal_models.utils.arrays import NamedArrays
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray

NON_NATIVE_THRESHOLD = 0.5
# Large enough for stable weights, and small enough to keep retraining fast.
_MAX_SENTENCES_PER_CLASS = 12_000  # native and non-native


@dataclass(frozen=True)
class StyleClassifier:
    """Word ranks come from the user's corpus, whose words are stored only as hashes."""

    language: str
    tagged: bool
    words: IntArray  # hashes, in descending order of frequency
    weights: FloatArray
    bias: float

    @cached_property
    def ranks(self) -> Mapping[int, int]:
        return {word_hash: rank for rank, word_hash in enumerate(self.words.tolist(), 1)}

    @property
    def is_usable(self) -> bool:
        """False if it was trained with part-of-speech tags and no tagger is installed."""
        return not self.tagged or find_tagger(self.language) is not None

    def build_feature_matrix(self, sentences: Sequence[str]) -> scipy.sparse.csr_array:
        tagger = find_tagger(self.language) if self.tagged else None
        tags = tag_sentences(tagger, sentences) if tagger else [[]] * len(sentences)
        return build_hashed_matrix(
            extract_style_features(
                sentence, self.language, lambda word: self.ranks.get(hash_text(word)), sentence_tags
            )
            for sentence, sentence_tags in zip(sentences, tags, strict=True)
        )

    def predict_risks(self, sentences: Sequence[str]) -> FloatArray:
        """Return the probability that each of the normalised `sentences` is non-native."""
        return np.asarray(
            (1 + np.tanh((self.build_feature_matrix(sentences) @ self.weights + self.bias) / 2)) / 2
        )

    def compute_non_native_shares(self, texts: Sequence[str]) -> FloatArray:
        """Return the fraction of non-native sentences per normalised text; NaN if it has no
        sentence.
        """
        sentences, text_indices = _flatten_sentences(texts)
        sentence_counts = np.bincount(text_indices, minlength=len(texts))
        non_native_counts = np.bincount(
            text_indices,
            self.predict_risks(sentences) >= NON_NATIVE_THRESHOLD,
            minlength=len(texts),
        )
        return np.asarray(non_native_counts / np.where(sentence_counts, sentence_counts, np.nan))

    def to_arrays(self) -> NamedArrays:
        values = {
            "language": self.language,
            "tagged": self.tagged,
            "words": self.words,
            "weights": self.weights,
            "bias": self.bias,
        }
        return {key: np.asarray(value) for key, value in values.items()}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> StyleClassifier:
        language, tagged, bias = (arrays[name].item() for name in ("language", "tagged", "bias"))
        return cls(language, tagged, arrays["words"], arrays["weights"], bias)


def _flatten_sentences(texts: Sequence[str]) -> tuple[list[str], IntArray]:
    """Return the sentences of `texts`, and the index of each sentence's text."""
    sentences_by_text = list(map(split_sentences, texts))
    text_indices = np.repeat(np.arange(len(texts)), list(map(len, sentences_by_text)) or 0)
    return [
        sentence for text_sentences in sentences_by_text for sentence in text_sentences
    ], text_indices


def fit_style_classifier(
    language: str, texts: Sequence[str], is_non_native: BoolArray
) -> StyleClassifier | None:
    """Fit with balanced class weights. Return None unless both classes have sentences."""
    from sklearn.linear_model import LogisticRegression

    sentences, text_indices = _flatten_sentences(texts)
    sentence_labels = is_non_native[text_indices]
    if sentence_labels.all() or not sentence_labels.any():
        return None
    order = np.random.default_rng(0).permutation(len(sentence_labels))
    rows = np.hstack(
        [
            order[sentence_labels[order] == label][:_MAX_SENTENCES_PER_CLASS]
            for label in (False, True)
        ]
    )
    # A word that occurs in only one text is treated as unknown, as it would be in an unseen text.
    counts = Counter(
        word for text in texts for word in set(tokenise_text(text.lower())) if is_word(word)
    )
    vocabulary = sorted(
        (word for word in counts if counts[word] > 1), key=lambda w: (-counts[w], w)
    )
    word_hashes = np.array(list(map(hash_text, vocabulary)), dtype=np.int64)
    unfitted_classifier = StyleClassifier(
        language, find_tagger(language) is not None, word_hashes, np.empty(0), 0
    )
    model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
    model.fit(
        unfitted_classifier.build_feature_matrix([sentences[row] for row in rows]),
        sentence_labels[rows],
    )
    weights = model.coef_[0].astype(np.float32)
    return replace(unfitted_classifier, weights=weights, bias=float(model.intercept_[0]))
