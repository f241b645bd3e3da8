"""Trains several classifiers on one training set, and evaluates them on one test set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ghirbal_core.inference.learner_inputs import build_learner_inputs, compute_group_keys
from ghirbal_core.inference.packs import get_default_pack_path
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.active_learning.selection import create_empty_indices
from ghirbal_models.active_learning.strategies import CandidatePool
from ghirbal_models.active_learning.training_iteration import (
    VERIFIED_BATCH_ID,
    LabelledExamples,
    run_training_iteration,
)
from ghirbal_models.adaptation.cross_validation import build_fold_masks
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.baselines.classical_baselines import BASELINE_FACTORIES, ClassicalBaselines
from ghirbal_models.features.style_classifier import NON_NATIVE_THRESHOLD
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.metrics.classification import ClassificationMetrics, compute_metrics
from ghirbal_models.metrics.stance_score import compute_fnc1_score
from ghirbal_models.scorer import compute_risk, predict_labels
from ghirbal_models.task import Task
from ghirbal_models.templates.catalogue import (
    NEURAL_CLASSIFIERS,
    SENTENCE_STYLE,
    get_classifier_names,
)
from ghirbal_models.text.forms import split_pair
from ghirbal_models.training.examples import LabelledCorpus
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray
from ghirbal_resources.messages import GhirbalError, Message

if TYPE_CHECKING:
    from ghirbal_models.baselines.neural_baselines import NeuralBaselines

RETRAINING_CLASSIFIER = "retraining"


@dataclass(frozen=True)
class ClassifierResult:
    risk: FloatArray
    metrics: ClassificationMetrics
    accuracy: float
    fnc1: float | None


def _filter_corpus(corpus: LabelledCorpus, row_mask: BoolArray) -> LabelledCorpus:
    return LabelledCorpus(
        corpus.name, corpus.task, list(compress(corpus.texts, row_mask)), corpus.labels[row_mask]
    )


def split_train_test(
    corpus: LabelledCorpus, test_corpus: LabelledCorpus | None
) -> tuple[LabelledCorpus, LabelledCorpus]:
    """Return training and test corpora, with near-duplicates of training rows removed from the test
    corpus.

    If `test_corpus` is None, a fifth of `corpus` is held out, and the pairs of one claim stay in
    one split.
    """
    if test_corpus is None:
        grouping_texts = [split_pair(text)[1] or text for text in corpus.texts]
        is_held_out = build_fold_masks(compute_group_keys(grouping_texts))[0]
        corpus, test_corpus = (
            _filter_corpus(corpus, ~is_held_out),
            _filter_corpus(corpus, is_held_out),
        )
    test_corpus = _filter_corpus(
        test_corpus,
        ~np.isin(compute_group_keys(test_corpus.texts), compute_group_keys(corpus.texts)),
    )
    for label_index, label in enumerate(corpus.task.labels):
        if label_index not in corpus.labels:
            raise GhirbalError("No row to train on has the label “{label}”.", label=label)
    if test_corpus.is_flagged.all() or not test_corpus.is_flagged.any():
        raise GhirbalError("The test needs new rows with a flagged label, and others too.")
    return corpus, test_corpus


def resolve_classifier_names(task: Task, requested_names: Sequence[str] = ()) -> list[str]:
    """Return the canonical form of `requested_names`, or all the classifiers of `task` if it is
    empty.
    """
    default_names = [RETRAINING_CLASSIFIER, *get_classifier_names(task)]
    canonical_names = {name.casefold(): name for name in [*default_names, *BASELINE_FACTORIES]}
    for name in requested_names:
        if name.casefold() not in canonical_names:
            raise GhirbalError(
                "There is no classifier called “{name}” for this task. There are: {names}.",
                name=name,
                names=", ".join(canonical_names.values()),
            )
    return (
        list(dict.fromkeys(canonical_names[name.casefold()] for name in requested_names))
        or default_names
    )


@dataclass(frozen=True)
class ClassifierComparison:
    """`vectors_path` is a word vector file for the neural baselines, which need the train extra."""

    train_corpus: LabelledCorpus
    test_corpus: LabelledCorpus
    vectors_path: Path | None = None
    seed: int = 0
    progress: ProgressCallback = ignore_progress

    def evaluate_classifiers(self, names: Sequence[str]) -> Mapping[str, ClassifierResult]:
        return dict(zip(names, self._iter_results(names), strict=True))

    def _iter_results(self, names: Sequence[str]) -> Iterator[ClassifierResult]:
        task, y_true = self.test_corpus.task, self.test_corpus.labels
        for name in names:
            self.progress(0, 1, Message("Training: {name}", name=name))
            risk, y_pred = self._predict_with_classifier(name)
            metrics = compute_metrics(task, y_true, y_pred, risk)
            yield ClassifierResult(
                risk,
                metrics,
                float(np.mean(y_pred == y_true)),
                compute_fnc1_score(task, y_true, y_pred),
            )

    def _predict_with_classifier(self, name: str) -> tuple[FloatArray, IntArray]:
        """Return each test row's risk and predicted label from the classifier called `name`."""
        if name == RETRAINING_CLASSIFIER:
            return self._predict_with_adapter()
        if name == SENTENCE_STYLE:
            return self._predict_with_style_model()
        if name in NEURAL_CLASSIFIERS:
            probabilities = self._neural_baselines.predict_probabilities(
                name, self.test_corpus.texts, self.seed
            )
        else:
            probabilities = self._baselines.predict_probabilities(name, self.seed)
        return compute_risk(probabilities, self.test_corpus.task), probabilities.argmax(axis=1)

    @cached_property
    def _baselines(self) -> ClassicalBaselines:
        corpus = self.train_corpus
        return ClassicalBaselines(
            corpus.task.form, corpus.texts, corpus.labels, self.test_corpus.texts
        )

    @cached_property
    def _neural_baselines(self) -> NeuralBaselines:
        from ghirbal_models.baselines.neural_baselines import NeuralBaselines

        return NeuralBaselines(self.train_corpus, self.vectors_path, self.progress)

    @cached_property
    def _model(self) -> ScoringModel:
        return ScoringModel(get_default_pack_path(), self.train_corpus.task)

    @cached_property
    def _learner(self) -> AdapterLearner:
        """A cold-start learner, so that it uses only the labels that the baselines have."""
        return AdapterLearner(self._model.pack, self.train_corpus.task, cold_start=True)

    @cached_property
    def _adapter(self) -> Adapter:
        corpus = self.train_corpus
        texts = build_learner_inputs(self._model, self._learner, corpus.texts)
        batches = np.full(len(texts), VERIFIED_BATCH_ID)
        examples = LabelledExamples(texts, corpus.labels, compute_group_keys(corpus.texts), batches)
        pool = CandidatePool(texts.select_rows(create_empty_indices()), np.zeros(0))
        adapter = run_training_iteration(
            self._learner, None, examples, pool, create_empty_indices()
        ).adapter
        assert adapter is not None  # vetted labels are never rolled back
        return adapter

    def _predict_with_adapter(self) -> tuple[FloatArray, IntArray]:
        learner, task = self._learner, self.train_corpus.task
        test_texts = build_learner_inputs(self._model, learner, self.test_corpus.texts)
        probabilities = learner.predict_probabilities(self._adapter, test_texts)
        threshold = learner.get_thresholds(self._adapter).predict
        return compute_risk(probabilities, task), predict_labels(
            probabilities, task, threshold, learner.class_weights
        )

    def _predict_with_style_model(self) -> tuple[FloatArray, IntArray]:
        if (style_model := self._adapter.style_classifier) is None:
            raise GhirbalError("Both kinds of essay need sentences of three words or more.")
        shares = np.nan_to_num(style_model.compute_non_native_shares(self.test_corpus.texts))
        # The style model is binary, so predict the most frequent flagged or unflagged label.
        is_allowed_label = self._learner.flagged_mask == (shares >= NON_NATIVE_THRESHOLD)[:, None]
        return shares, (is_allowed_label * np.bincount(self.train_corpus.labels)).argmax(axis=1)
