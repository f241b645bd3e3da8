"""Extraction of a pack's training rows from a project."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from ghirbal_core.annotation import check_sample
from ghirbal_core.annotation.check_drawing import extend_sample
from ghirbal_core.annotation.corrected_texts import get_corrected_inputs
from ghirbal_core.annotation.training_status import TrainingStatus, read_label_training_state
from ghirbal_core.domain.decisions import DISPUTED_STATUSES
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.project.project import Project
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import NO_LABEL
from ghirbal_resources.messages import GhirbalError


def read_project_training_rows(path: Path) -> tuple[Task, list[InputRow], list[str]]:
    """Return the task, a row for every item, and the texts to exclude from training.

    Excluded are the check sample, the disputed items, and any item whose label caused a rollback.
    """
    # The sample has to be drawn before a pack sees every label. A project that cannot be written
    # to is open in the window, which draws it.
    with suppress(GhirbalError), Project(path) as project:
        extend_sample(project)
    with Project(path, writable=False) as project:
        index, label_names = project.index, project.task.labels
        check_sample_mask = check_sample.get_held_out_mask(project, index)
        disputed_mask = np.isin(index.status, DISPUTED_STATUSES)
        quarantined_mask = read_label_training_state(project, index).get_status_mask(
            TrainingStatus.QUARANTINED, index.label
        )
        excluded_ids = np.flatnonzero(check_sample_mask | disputed_mask | quarantined_mask)
        excluded_texts = [
            *get_corrected_inputs(project, excluded_ids)[1],
            *(item.model_input for item in project.get_items(excluded_ids)),
        ]
        item_ids, texts = get_corrected_inputs(project, index.ids)
        rows = [
            InputRow(text, label=None if label_index == NO_LABEL else label_names[label_index])
            for text, label_index in zip(texts, index.label[item_ids], strict=True)
        ]
        return project.task, rows, excluded_texts
