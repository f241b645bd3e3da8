"""Near-duplicate groups, computed on demand for items that are not yet scored."""

import numpy as np

from ghirbal_core.project.item_index import NO_GROUP
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import QUICK_BATCH_SIZE, get_text_group
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import IntArray


def get_group_keys(
    project: Project, ids: IntArray, progress: ProgressCallback = ignore_progress
) -> IntArray:
    """Return the group key of each item in `ids`: equal among near-duplicates, or `NO_GROUP`."""
    groups = project.index.group.copy()
    for batch_ids in iter_batches(
        np.sort(ids[groups[ids] == NO_GROUP]), QUICK_BATCH_SIZE, progress
    ):
        for item in project.get_items(batch_ids):
            groups[item.id] = get_text_group(project.task.normalise_input(item.model_input))
    return groups[ids]
