"""Identifies the texts that a project's adapter was trained on."""

import numpy as np

from ghirbal_core.annotation.corrected_texts import get_corrected_inputs
from ghirbal_core.annotation.training_status import read_label_training_state
from ghirbal_core.project.project import Project
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.utils.scores import NO_LABEL
from ghirbal_resources.messages import GhirbalError


def get_training_keys(project: Project) -> set[int]:
    """Return the group keys of the original and corrected texts used in any retraining of
    `project`.
    """
    item_ids = np.flatnonzero(read_label_training_state(project, project.index).label != NO_LABEL)
    if not len(item_ids):
        raise GhirbalError(
            "This copy does not hold the texts that its version learnt from, so they cannot be "
            "left out. Use the project that it was copied from."
        )
    texts = [
        *get_corrected_inputs(project, item_ids)[1],
        *(item.model_input for item in project.get_items(item_ids)),
    ]
    return {compute_group_key(project.task.normalise_input(text)) for text in texts}
