"""Assignment of items to review queues, computed from the item index."""

from enum import IntEnum

import numpy as np

from ghirbal_core.domain.decisions import DISPUTED_STATUSES, ConsensusStatus
from ghirbal_core.project.item_index import ALL_IDS, ItemIndex, ScoringStage
from ghirbal_models.utils.scores import (
    BoolArray,
    IntArray,
    RiskQueue,
    RiskThresholds,
    ThreatLevel,
    retain_threats,
)


class ReviewQueue(IntEnum):
    """The model's four queues, followed by those determined by reviewers' decisions."""

    UNSCORED = RiskQueue.UNSCORED
    CLEARED = RiskQueue.CLEARED
    UNCERTAIN = RiskQueue.UNCERTAIN
    FLAGGED = RiskQueue.FLAGGED
    REPEATS = 4  # undecided, but a near-duplicate has been answered
    SKIPPED = 5
    DISPUTED = 6  # or a reviewer could not tell: for an expert either way
    LABELLED = 7
    UNREAD = 8  # not yet ranked by all fast members, which alone may clear it
    NOWHERE = 9  # an id with no item
    # Virtual queues that draw from the queues above. `assign_queues` never returns them.
    NEXT = 10  # flagged, uncertain and check sample items, interleaved
    CHECK = 11  # the check sample alone
    URGENT = 12  # undecided likely threats, whatever their risk
    CAMPAIGNS = 13  # one undecided item of each campaign, whatever its score
    ASSIGNED = 14  # undecided, and in a reviewer's copy; see `assignments.get_waiting_mask`


_QUEUE_BY_STATUS = {
    ConsensusStatus.LABELLED: ReviewQueue.LABELLED,
    ConsensusStatus.SKIPPED: ReviewQueue.SKIPPED,
    **dict.fromkeys(DISPUTED_STATUSES, ReviewQueue.DISPUTED),
}
_QUEUE_LOOKUP_TABLE = np.array(
    [_QUEUE_BY_STATUS.get(status, ReviewQueue.NOWHERE) for status in ConsensusStatus], dtype=np.int8
)


def assign_queues(
    index: ItemIndex, thresholds: RiskThresholds, ids: IntArray | slice = ALL_IDS
) -> IntArray:
    """Return the `ReviewQueue` value of each item in `ids`."""
    item_queues = retain_threats(thresholds.assign_queues(index.risk[ids]), index.threat_level[ids])
    status = index.status[ids]
    item_queues[
        (index.stage[ids] == ScoringStage.UNREAD.value) & (item_queues <= ReviewQueue.CLEARED.value)
    ] = ReviewQueue.UNREAD
    item_queues[index.group_answered[ids]] = ReviewQueue.REPEATS
    answered_rows = np.flatnonzero(status != ConsensusStatus.UNDECIDED.value)
    item_queues[answered_rows] = _QUEUE_LOOKUP_TABLE[status[answered_rows]]
    item_queues[~index.present[ids]] = ReviewQueue.NOWHERE
    return item_queues


def get_urgent_mask(index: ItemIndex) -> BoolArray:
    """Return a mask of the undecided items that are likely threats."""
    return np.asarray(
        (index.threat_level == ThreatLevel.LIKELY.value)
        & (index.status == ConsensusStatus.UNDECIDED.value)
    )


def get_unreviewed_threat_mask(index: ItemIndex) -> BoolArray:
    """Return `get_urgent_mask` without the repeats of a likely threat that has a decision.

    Other repeats stay, since an emoji can turn a harmless text into a threat.
    """
    urgent_mask = get_urgent_mask(index)
    decided_groups = index.group[(index.threat_level == ThreatLevel.LIKELY.value) & ~urgent_mask]
    repeat_ids = np.flatnonzero(urgent_mask & index.group_answered)
    urgent_mask[repeat_ids[np.isin(index.group[repeat_ids], decided_groups)]] = False
    return urgent_mask


def count_items_by_queue(item_queues: IntArray) -> dict[ReviewQueue, int]:
    return {queue: int(np.count_nonzero(item_queues == queue.value)) for queue in ReviewQueue}
