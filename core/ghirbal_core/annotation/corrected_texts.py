"""Model input of items, with reviewers' corrections applied."""

import numpy as np

from ghirbal_core.project.project import Project
from ghirbal_models.text.forms import join_claim
from ghirbal_models.utils.scores import IntArray


def get_corrected_inputs(project: Project, ids: IntArray) -> tuple[IntArray, list[str]]:
    """Return the `ids` that still exist and their model inputs, with reviewers' text corrections
    applied.
    """
    items, consensus_by_id = project.get_items(ids), project.get_consensus(ids)
    texts = [
        join_claim(consensus_by_id[item.id].details.corrected_text or item.text, item.details.claim)
        for item in items
    ]
    return np.array([item.id for item in items], dtype=np.int64), texts
