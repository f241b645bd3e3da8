"""Helpers shared by the active-learning benchmarks."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import corpora
import numpy as np

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.evaluation.learning_simulation import (
    SimulationCorpus,
    build_corpus,
    collect_labelled_texts,
)
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.project import Project
from ghirbal_models.adaptation.learner import AdapterLearner
from ghirbal_models.task import HATE, Task
from ghirbal_models.utils.progress import ignore_progress

SEEDS = range(5)


def load_simulation_corpus(
    model: ScoringModel, learner: AdapterLearner, rows: corpora.CorpusRows
) -> SimulationCorpus:
    """Build a corpus from `rows`, with the labels of the task `hate`."""
    rows = rows.to_binary_labels()
    input_rows = (
        InputRow(text, label=label) for text, label in zip(rows.texts, rows.labels, strict=True)
    )
    return build_corpus(
        model, learner, collect_labelled_texts(input_rows, HATE, print), "corpus", ignore_progress
    )


def select_rows(
    rows: corpora.CorpusRows, indices: Sequence[int] | np.ndarray
) -> corpora.CorpusRows:
    return corpora.CorpusRows(
        [rows.texts[row] for row in indices], [rows.labels[row] for row in indices]
    )


def flip_labels(
    rows: corpora.CorpusRows, indices: Sequence[int] | np.ndarray
) -> corpora.CorpusRows:
    labels = list(rows.labels)
    for row in indices:
        labels[row] = "hate" if labels[row] == "normal" else "normal"
    return corpora.CorpusRows(rows.texts, labels)


def import_corpus_rows(project: Project, rows: corpora.CorpusRows) -> None:
    """Each row becomes an item, in order, even if its text repeats."""
    first_id = len(project.index)
    pairs = enumerate(zip(rows.texts, rows.labels, strict=True), first_id)
    import_rows(
        project,
        "rows",
        [InputRow(text, str(source_id), label=label) for source_id, (text, label) in pairs],
    )


@contextmanager
def open_temporary_project(rows: corpora.CorpusRows, task: Task = HATE) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(Path(directory) / "benchmark.ghirbal", task)
        try:
            import_corpus_rows(project, rows)
            yield project
        finally:
            project.close_and_delete()
