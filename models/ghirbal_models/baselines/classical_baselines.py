"""The papers' non-neural classifiers, over TF-IDF of character n-grams."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ghirbal_models.features.topic_model import fit_topic_model
from ghirbal_models.text.forms import TextForm, split_pair
from ghirbal_models.text.ngrams import build_tfidf_matrix, compute_ngram_idf
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import FloatArray, IntArray

_NEIGHBOUR_COUNT = 15
_MAX_TREE_FEATURES = 3000  # many rare n-grams make trees slow and prone to overfitting


def _add_feature_selection(estimator: Any, rows: sparse.csr_array) -> Any:
    return make_pipeline(SelectKBest(chi2, k=min(_MAX_TREE_FEATURES, rows.shape[1])), estimator)


# Each factory takes the training matrix and a random seed.
BASELINE_FACTORIES: dict[str, Callable[[sparse.csr_array, int], Any]] = {
    "majority": lambda rows, seed: DummyClassifier(),
    "SVM": lambda rows, seed: LinearSVC(C=0.5, class_weight="balanced", random_state=seed),
    "k-NN": lambda rows, seed: KNeighborsClassifier(
        min(_NEIGHBOUR_COUNT, rows.shape[0]), weights="distance", metric="cosine"
    ),
    "naive Bayes": lambda rows, seed: ComplementNB(alpha=0.3),
    "decision tree": lambda rows, seed: _add_feature_selection(
        DecisionTreeClassifier(min_samples_leaf=2, random_state=seed), rows
    ),
    "random forest": lambda rows, seed: _add_feature_selection(
        RandomForestClassifier(class_weight="balanced", random_state=seed), rows
    ),
    "logistic regression": lambda rows, seed: LogisticRegression(
        C=20, solver="newton-cg", tol=1e-3, class_weight="balanced"
    ),
    "L1 logistic regression": lambda rows, seed: OneVsRestClassifier(
        LogisticRegression(C=5, l1_ratio=1, solver="liblinear", max_iter=1000, random_state=seed)
    ),
}


class ClassicalBaselines:
    """Training and test matrices, built once.

    A pair adds its text-claim similarities as features.
    """

    def __init__(
        self, form: TextForm, texts: Sequence[str], labels: IntArray, test_texts: Sequence[str]
    ) -> None:
        all_texts, train_count = [*texts, *test_texts], len(texts)
        ngram_texts = (
            [split_pair(text)[0] for text in all_texts] if form is TextForm.PAIR else all_texts
        )
        matrix = build_tfidf_matrix(ngram_texts, compute_ngram_idf(ngram_texts[:train_count]))
        matrix = matrix[:, np.unique(matrix[:train_count].indices)]
        if form is TextForm.PAIR:
            similarities = fit_topic_model(texts).compute_similarities(all_texts).clip(0)
            matrix = sparse.hstack([matrix, sparse.csr_array(similarities)], format="csr")
        self._train_matrix, self._test_matrix, self._labels = (
            matrix[:train_count],
            matrix[train_count:],
            labels,
        )

    def predict_probabilities(self, name: str, seed: int) -> FloatArray:
        """Fit `name` and return (tests, k) probabilities, uncalibrated for SVM.

        Training needs every label.
        """
        model = BASELINE_FACTORIES[name](self._train_matrix, seed).fit(
            self._train_matrix, self._labels
        )
        if hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(self._test_matrix))
        margins = model.decision_function(self._test_matrix)
        return softmax(margins if margins.ndim == 2 else np.column_stack([-margins, margins]))
