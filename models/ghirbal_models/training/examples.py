"""Merging of labelled corpora into one training table for all members.

A member has several binary *outputs*: whether a text is flagged in each task, each label of a task
with more than two, and whether it is flagged in any task. A text trains only the outputs of the
tasks that it is labelled for, so corpora with different definitions of hate can share a member.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ghirbal_models.normalise import compute_group_key
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray
from ghirbal_resources.messages import GhirbalError

FOLD_COUNT = 5
ANY_TASK_OUTPUT = "any/flagged"


@dataclass(frozen=True)
class LabelledCorpus:
    """Normalised texts with label indices.

    Synthetic texts list their source texts in `origins`. Each is assigned to its origin's fold to
    prevent leakage, and none contributes to thresholds or metrics.
    """

    name: str
    task: Task
    texts: Sequence[str]
    labels: IntArray
    weight: float = 1.0
    origins: Sequence[str] | None = None

    @property
    def is_flagged(self) -> BoolArray:
        return np.isin(self.labels, self.task.flagged_indices)

    def build_targets(self) -> dict[str, BoolArray]:
        targets = {ANY_TASK_OUTPUT: self.is_flagged, f"{self.task.name}/flagged": self.is_flagged}
        for label_index, label in enumerate(self.task.labels):
            flagged_by_label = [(name in self.task.flagged) for name in self.task.labels]
            if flagged_by_label.count(flagged_by_label[label_index]) > 1:
                targets[f"{self.task.name}={label}"] = self.labels == label_index
        return targets


@dataclass(frozen=True)
class TrainingExamples:
    """One row per distinct text."""

    texts: Sequence[str]
    outputs: tuple[str, ...]
    targets: FloatArray  # (n, outputs) from 0 to 1, and NaN where the text has no label
    weights: FloatArray  # (n,)
    folds: IntArray  # (n,)

    def __len__(self) -> int:
        return len(self.texts)

    def filter_rows(self, mask: BoolArray) -> TrainingExamples:
        return replace(
            self,
            texts=list(compress(self.texts, mask)),
            targets=self.targets[mask],
            weights=self.weights[mask],
            folds=self.folds[mask],
        )

    def find_rows(self, texts: Sequence[str]) -> IntArray:
        row_by_text = {text: row for row, text in enumerate(self.texts)}
        return np.array([row_by_text[text] for text in texts], dtype=np.int64)


def merge_corpora(corpora: Sequence[LabelledCorpus]) -> TrainingExamples:
    """Merge `corpora`. The target of a text with conflicting labels is their mean."""
    folds = _assign_folds(corpora)
    row_by_text = {text: row for row, text in enumerate(folds)}
    outputs = list(dict.fromkeys(name for corpus in corpora for name in corpus.build_targets()))
    if len({corpus.task for corpus in corpora}) == 1:
        outputs.remove(ANY_TASK_OUTPUT)
    sums, counts = np.zeros((2, len(row_by_text), len(outputs)), dtype=np.float32)
    weights = np.zeros(len(row_by_text), dtype=np.float32)
    for corpus in corpora:
        corpus_rows = [row_by_text[text] for text in corpus.texts]
        np.maximum.at(weights, corpus_rows, corpus.weight)
        for name, values in corpus.build_targets().items():
            if name in outputs:
                np.add.at(sums[:, outputs.index(name)], corpus_rows, values)
                np.add.at(counts[:, outputs.index(name)], corpus_rows, 1)
    targets = sums / np.where(counts > 0, counts, np.nan)
    return TrainingExamples(
        list(row_by_text), tuple(outputs), targets, weights, np.array(list(folds.values()))
    )


def _assign_folds(corpora: Sequence[LabelledCorpus]) -> dict[str, int]:
    """Assign each label's texts to folds round-robin, keeping near-duplicates in one fold."""
    fold_by_key: dict[int, int] = {}
    fold_by_text: dict[str, int] = {}
    for corpus in sorted(corpora, key=lambda corpus: corpus.origins is not None):
        keys = np.array([compute_group_key(text) for text in corpus.origins or corpus.texts])
        for label_index in range(len(corpus.task.labels)):
            for index, key in enumerate(np.unique(keys[corpus.labels == label_index]).tolist()):
                fold_by_key.setdefault(key, index % FOLD_COUNT)
        for text, key in zip(corpus.texts, keys.tolist(), strict=True):
            fold_by_text.setdefault(
                text, fold_by_key.get(compute_group_key(text), fold_by_key[key])
            )
    return fold_by_text


def validate_label_counts(task: Task, corpora: Sequence[LabelledCorpus]) -> None:
    """Raise `GhirbalError` if a label of `task` has fewer than 2 * `FOLD_COUNT` distinct texts."""
    original_corpora = [
        corpus for corpus in corpora if corpus.task == task and corpus.origins is None
    ]
    for label_index, label in enumerate(task.labels):
        texts = (
            text
            for task_corpus in original_corpora
            for text in compress(task_corpus.texts, task_corpus.labels == label_index)
        )
        distinct_count = len(set(map(compute_group_key, texts)))
        if distinct_count < 2 * FOLD_COUNT:
            raise GhirbalError(
                "A pack needs {needed} different texts for each label, and “{label}” has {found}.",
                needed=2 * FOLD_COUNT,
                label=label,
                found=distinct_count,
            )
