"""Selects the near-duplicates that one decision may cover."""

import numpy as np

from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.project import Project
from ghirbal_core.search.near_duplicates import get_latest_clusters
from ghirbal_models.utils.scores import SIGNALS, IntArray

_THREAT_COLUMN = SIGNALS.index("threat")


def find_pending_near_duplicates(project: Project, item_id: int) -> IntArray:
    """Return the undecided or skipped near-duplicates of `item_id`.

    A rewording that adds a likely threat is omitted, so that a reviewer must read it.
    """
    index, clusters = project.index, get_latest_clusters(project)
    copy_ids = index.get_near_duplicates(item_id)
    member_ids = clusters.get_member_ids(item_id) if clusters else copy_ids
    member_ids = member_ids[(member_ids != item_id) & (member_ids < len(index))]
    if signal_thresholds := project.get_model().signal_thresholds:
        thresholds, threats = signal_thresholds[_THREAT_COLUMN], index.signals[:, _THREAT_COLUMN]
        if not threats[item_id] >= thresholds.low:
            member_ids = member_ids[~(threats[member_ids] >= thresholds.predict)]
    ids = np.union1d(copy_ids, member_ids)
    is_pending = np.isin(index.status[ids], [ConsensusStatus.UNDECIDED, ConsensusStatus.SKIPPED])
    return ids[is_pending & index.present[ids]]
