"""Which items people have read: labels without those given in bulk, and with those of copies."""

from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.check_sample import fill_missing_keys, get_check_sample
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.decisions import DISPUTED_STATUSES
from ghirbal_core.project.item_index import ItemIndex, ScoringStage
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import get_unreviewed_threat_mask
from ghirbal_core.store import label_sources
from ghirbal_models.metrics.answers import (
    MIN_BULK_TEXT_COUNT,
    get_bulk_label_mask,
    propagate_labels,
)
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray

_MIN_LABELLED_SHARE = 0.9  # of an import's items, for it to be reference data
_MIN_POPULATION_SIZE = 30
_TRACKER_INPUTS = ChangeKind.ITEMS | ChangeKind.CHECK_SAMPLE | ChangeKind.MODEL


@dataclass(frozen=True)
class ReadLabels:
    """Arrays indexed by item id."""

    labels: IntArray
    is_answered: BoolArray  # it has one of `labels`, or its readers could not settle on one


def get_read_labels(
    project: Project, index: ItemIndex, is_needed: BoolArray | None = None
) -> ReadLabels:
    """Return the labels that count as answers. Only items in `is_needed` (default: all) take the
    label of a copy.
    """
    bulk_mask = project.get_cached(_load_bulk_mask, index, _TRACKER_INPUTS | ChangeKind.DECISIONS)
    labels = np.where(bulk_mask, NO_LABEL, index.label)
    is_disputed = np.zeros(len(index), dtype=bool)
    for status in DISPUTED_STATUSES:
        is_disputed |= index.status == status.value
    is_eligible = index.group_answered & ~is_disputed & ~get_unreviewed_threat_mask(index)
    labels = propagate_labels(
        labels, index.group, is_eligible if is_needed is None else is_eligible & is_needed
    )
    return ReadLabels(labels, (labels != NO_LABEL) | is_disputed)


def _load_bulk_mask(project: Project, index: ItemIndex) -> BoolArray:
    return project.get_cached(_BulkLabelTracker, index, _TRACKER_INPUTS).update_bulk_mask()


class _BulkLabelTracker:
    """Follows the action behind each item's latest label, reading only new decisions.

    Hold `Project.lock` to use it.
    """

    def __init__(self, project: Project, index: ItemIndex) -> None:
        self._project, self._index = project, index
        self._last_decision_id = 0
        self._action_indices = np.zeros(len(index), dtype=np.int32)  # 0: not a large action
        self._action_count = 0
        self._was_scored = False
        self._bulk_mask = np.zeros(len(index), dtype=bool)

    def update_bulk_mask(self) -> BoolArray:
        project, index = self._project, self._index
        previous_state = self._action_count, self._was_scored
        self._read_new_actions()
        if self._action_count and not self._was_scored:
            self._was_scored = not (index.stage[index.present] == ScoringStage.UNREAD).any()
        if previous_state != (self._action_count, self._was_scored):
            ids = np.flatnonzero((self._action_indices > 0) & (index.label != NO_LABEL))
            self._bulk_mask[ids] = get_bulk_label_mask(
                self._action_indices[ids],
                fill_missing_keys(index.group[ids], ids),
                np.isin(index.label[ids], project.task.flagged_indices),
                index.risk[ids] < project.get_model().thresholds.low,
                get_check_sample(project, index).is_sampled[ids],
            )
        return self._bulk_mask.copy()

    def _read_new_actions(self) -> None:
        id_limit = len(self._index)
        actions = self._project.read(label_sources.read_actions, self._last_decision_id)
        for last_decision_id, item_ids in actions:
            ids = [item_id for item_id in item_ids if item_id < id_limit]
            is_large = len(ids) >= MIN_BULK_TEXT_COUNT
            self._action_count += is_large
            self._action_indices[ids], self._bulk_mask[ids] = self._action_count * is_large, False
            self._last_decision_id = last_decision_id


def get_reference_mask(project: Project, index: ItemIndex) -> BoolArray:
    """Return a mask by item id of the imports that arrived labelled.

    Such a file was selected for labelling, so it does not show how common a label is.
    """
    return project.get_cached(_load_reference_mask, index, ChangeKind.ITEMS)


def _load_reference_mask(project: Project, index: ItemIndex) -> BoolArray:
    item_counts = dict(enumerate(np.bincount(index.import_id[index.present]).tolist()))
    import_ids = [
        import_id
        for import_id, count in project.read(label_sources.count_labelled_on_arrival).items()
        if count >= _MIN_LABELLED_SHARE * item_counts.get(import_id, 0)
    ]
    mask: BoolArray = np.isin(index.import_id, import_ids) & index.present
    if import_ids:
        repeated_ids = project.read(label_sources.read_repeated_ids, import_ids)
        mask[repeated_ids[repeated_ids < len(index)]] = False
    return mask


def get_population_mask(project: Project, index: ItemIndex) -> BoolArray:
    """Return a mask by item id of the items that estimates describe.

    Reference data is left out, unless the project holds little else.
    """
    mask: BoolArray = index.present & ~get_reference_mask(project, index)
    return mask if np.count_nonzero(mask) >= _MIN_POPULATION_SIZE else index.present.copy()
