"""Which labels count as answers, for estimation."""

import numpy as np

from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray

MIN_BULK_TEXT_COUNT = 100


def get_bulk_label_mask(
    action_indices: IntArray,
    group_keys: IntArray,
    is_flagged: BoolArray,
    is_cleared: BoolArray,
    is_sampled: BoolArray,
) -> BoolArray:
    """Return a mask of the unflagged labels that were presumably given without reading.

    Each argument has one value per labelled post; `action_indices` is equal among the labels of one
    key press or one file. An action is a bulk action if it labels `MIN_BULK_TEXT_COUNT` distinct
    texts, flags none, and is not mostly the check sample. So is the cleared part of an action that
    flags none of that part and leaves out the check sample.
    """
    bulk_mask = np.zeros(len(action_indices), dtype=bool)
    order = np.argsort(action_indices, kind="stable")
    counts = np.bincount(action_indices)
    ends = counts.cumsum()
    for action_index in np.flatnonzero(counts >= MIN_BULK_TEXT_COUNT):
        rows = order[ends[action_index] - counts[action_index] : ends[action_index]]
        if is_flagged[rows].any():
            if is_sampled[rows].any():
                continue
            rows = rows[is_cleared[rows]]
        bulk_mask[rows] = (
            not is_flagged[rows].any()
            and len(np.unique(group_keys[rows])) >= MIN_BULK_TEXT_COUNT
            and is_sampled[rows].mean() < 0.5
        )
    return bulk_mask


def propagate_labels(labels: IntArray, group_keys: IntArray, is_eligible: BoolArray) -> IntArray:
    """Return `labels`, with each unlabelled post in `is_eligible` given the most frequent label
    among the copies of its text.
    """
    labels = labels.copy()
    labelled_rows = np.flatnonzero(labels != NO_LABEL)
    target_rows = np.flatnonzero(is_eligible & (labels == NO_LABEL))
    target_keys, key_indices = np.unique(group_keys[target_rows], return_inverse=True)
    if len(target_rows) and len(labelled_rows):
        source_indices = np.searchsorted(target_keys[:-1], group_keys[labelled_rows])
        is_source = target_keys[source_indices] == group_keys[labelled_rows]
        votes = np.zeros((len(target_keys), labels.max() + 1), dtype=np.int32)
        np.add.at(votes, (source_indices[is_source], labels[labelled_rows[is_source]]), 1)
        labels[target_rows] = np.where(votes.any(axis=1), votes.argmax(axis=1), NO_LABEL)[
            key_indices
        ]
    return labels
