"""The items that are shared out to reviewers, and so wait in no queue of this project."""

import numpy as np

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.domain.records import ASSIGNMENT
from ghirbal_core.project.item_index import ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.store.records import read_record_item_ids
from ghirbal_models.utils.scores import BoolArray


def _load_assigned_mask(project: Project, index: ItemIndex) -> BoolArray:
    mask = np.zeros(len(index), dtype=bool)
    if not project.config.assigned_to:
        ids = np.array(project.read(read_record_item_ids, ASSIGNMENT), dtype=np.int64)
        mask[ids[ids < len(mask)]] = True
    return mask


def get_assigned_mask(project: Project, index: ItemIndex) -> BoolArray:
    """Return, by item id, whether an item is shared out. It is all False in a reviewer's copy."""
    return project.get_cached(_load_assigned_mask, index, ChangeKind.RECORDS)


def get_waiting_mask(project: Project, index: ItemIndex) -> BoolArray:
    """Return a mask of the assigned items for which no reviewer's answer has been merged yet."""
    mask = get_assigned_mask(project, index).copy()
    ids = np.flatnonzero(mask)
    mask[ids] = np.isin(index.status[ids], [ConsensusStatus.UNDECIDED, ConsensusStatus.SKIPPED])
    return mask
