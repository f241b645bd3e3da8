"""Scoring of labelled rows by a pack or by the lexical baseline, and printing of the results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import corpora
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import Scorer, compute_risk, predict_labels
from ghirbal_models.task import HATE, Task
from ghirbal_models.training.calibration import choose_thresholds
from ghirbal_models.utils.scores import FloatArray, IntArray, Scores


@dataclass(frozen=True)
class ModelPredictions:
    """An unscored text counts as cleared."""

    risk: FloatArray
    predicted: IntArray

    @classmethod
    def from_scores(cls, scores: Scores) -> ModelPredictions:
        return cls(np.nan_to_num(scores.risk), scores.predicted.clip(min=0))


Predictor = Callable[[Sequence[str]], ModelPredictions]


def score_raw_texts(pack: Pack, task: Task, texts: Sequence[str]) -> Scores:
    return Scorer(pack, task).score_texts([normalise(text) for text in texts])


def create_pack_predictor(pack: Pack, task: Task) -> Predictor:
    return lambda texts: ModelPredictions.from_scores(score_raw_texts(pack, task, texts))


def get_label_indices(task: Task, rows: corpora.CorpusRows) -> IntArray:
    labels = rows.to_binary_labels().labels if task == HATE else rows.labels
    return np.array([task.get_label_index(label) for label in labels])


@cache
def fit_lexical_baseline(load: Callable[[], corpora.CorpusSplit], task: Task) -> Predictor:
    """Fit logistic regression on TF-IDF of character 2-5-grams to one corpus's training rows."""
    rows = load().train
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    matrix, labels = ngrams.fit_transform(rows.texts), get_label_indices(task, rows)
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=300)
    held_out = cross_val_predict(model, matrix, labels, cv=3, method="predict_proba")
    threshold = choose_thresholds(compute_risk(held_out, task), labels > 0).predict
    model.fit(matrix, labels)

    def predict_texts(texts: Sequence[str]) -> ModelPredictions:
        probabilities = model.predict_proba(ngrams.transform(texts))
        predicted = predict_labels(probabilities, task, threshold, np.ones(len(task.labels)))
        return ModelPredictions(compute_risk(probabilities, task), predicted)

    return predict_texts


def compute_f1_auc_ap(labels: IntArray, predictions: ModelPredictions) -> list[float]:
    """Return macro-F1, then ROC AUC and average precision for flagged against normal."""
    return [
        f1_score(labels, predictions.predicted, average="macro"),
        roc_auc_score(labels > 0, predictions.risk),
        average_precision_score(labels > 0, predictions.risk),
    ]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (
            f"{cell:.3f}" if isinstance(cell, float | np.floating) else str(cell) for cell in row
        )
        print("|", " | ".join(cells), "|", flush=True)
