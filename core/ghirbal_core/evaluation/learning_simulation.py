"""Simulating active learning on labelled files, and computing its learning curve."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ghirbal_core.domain.rows import FileNotice, InputRow, RejectedLine
from ghirbal_core.inference.learner_inputs import build_learner_inputs, compute_group_keys
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.active_learning.selection import QueryStrategy
from ghirbal_models.active_learning.simulation import SimulationStep, simulate_active_learning
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.metrics.confusion import compute_confusion_matrix, compute_macro_f1
from ghirbal_models.normalise import is_scorable
from ghirbal_models.scorer import compute_risk, predict_labels
from ghirbal_models.task import Task
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class SimulationCorpus:
    texts: PreparedTexts
    labels: IntArray

    def select_rows(self, rows: IntArray) -> SimulationCorpus:
        return SimulationCorpus(self.texts.select_rows(rows), self.labels[rows])


@dataclass(frozen=True)
class LearningCurvePoint:
    label_count: int
    macro_f1: float
    average_precision: float
    rolled_back: bool
    pseudo_label_count: int

    def to_json(self) -> dict[str, object]:
        return {
            "labels": self.label_count,
            "macro_f1": self.macro_f1,
            "average_precision": self.average_precision,
            "rolled_back": self.rolled_back,
            "pseudo_labels": self.pseudo_label_count,
        }


@dataclass(frozen=True)
class SimulationResult:
    curve: list[LearningCurvePoint]
    tested_count: int
    excluded_count: (
        int  # test rows that the pack has seen, or that are near-duplicates of a labelled one
    )

    def to_json(self) -> dict[str, object]:
        return {
            "curve": [point.to_json() for point in self.curve],
            "tested": self.tested_count,
            "left_out": self.excluded_count,
        }


def collect_labelled_texts(
    lines: Iterable[InputRow | RejectedLine | FileNotice],
    task: Task,
    on_warning: Callable[[RejectedLine | FileNotice], None],
) -> tuple[list[str], IntArray]:
    """Return the normalised texts of the labelled, scorable rows in `lines`, and their label
    indices.
    """
    texts, labels = [], []
    for line in lines:
        if not isinstance(line, InputRow):
            on_warning(line)
        elif line.label is not None and is_scorable(
            text := task.normalise_input(line.model_input), task.script
        ):
            texts.append(text)
            labels.append(task.get_label_index(line.label))
    return texts, np.array(labels, dtype=np.int64)


def build_corpus(
    model: ScoringModel,
    learner: AdapterLearner,
    rows: tuple[list[str], IntArray],
    file_name: str,
    progress: ProgressCallback,
) -> SimulationCorpus:
    texts, labels = rows
    if len(np.unique(learner.flagged_mask[labels])) < 2:
        raise GhirbalError(
            "{file} needs both rows with a flagged label and others.", file=file_name
        )
    return SimulationCorpus(build_learner_inputs(model, learner, texts, progress), labels)


def run_simulation(
    learner: AdapterLearner,
    pool: SimulationCorpus,
    test_corpus: SimulationCorpus,
    budget: int,
    strategy: QueryStrategy,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> SimulationResult:
    """Simulate labelling up to `budget` items of `pool`.

    `test_corpus` is used only for evaluation.
    """
    steps = []
    for step in simulate_active_learning(learner, pool.texts, pool.labels, budget, strategy, seed):
        steps.append(step)
        progress(step.label_count, budget)
    queried_groups = compute_group_keys(
        pool.texts.select_rows(steps[-1].labelled_rows).features.texts
    )
    held_out_corpus = test_corpus.select_rows(
        np.flatnonzero(
            ~test_corpus.texts.in_pack_training
            & ~np.isin(compute_group_keys(test_corpus.texts.features.texts), queried_groups)
        )
    )
    if len(np.unique(learner.flagged_mask[held_out_corpus.labels])) < 2:
        raise GhirbalError(
            "Too few test rows are new to the model. Use other rows, or --cold if the pack has "
            "seen these."
        )
    curve = [evaluate_step(learner, step, held_out_corpus) for step in steps]
    return SimulationResult(
        curve, len(held_out_corpus.labels), len(test_corpus.labels) - len(held_out_corpus.labels)
    )


def evaluate_step(
    learner: AdapterLearner, step: SimulationStep, test_corpus: SimulationCorpus
) -> LearningCurvePoint:
    from sklearn.metrics import average_precision_score

    task = learner.task
    probabilities = learner.predict_probabilities(step.adapter, test_corpus.texts)
    threshold = learner.get_thresholds(step.adapter).predict
    y_pred = predict_labels(probabilities, task, threshold, learner.class_weights)
    return LearningCurvePoint(
        step.label_count,
        float(
            compute_macro_f1(compute_confusion_matrix(test_corpus.labels, y_pred, len(task.labels)))
        ),
        float(
            average_precision_score(
                learner.flagged_mask[test_corpus.labels], compute_risk(probabilities, task)
            )
        ),
        step.rolled_back,
        step.pseudo_label_count,
    )
