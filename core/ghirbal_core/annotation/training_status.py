"""The training status of each label, as set by the latest retraining that processed it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ghirbal_core.project.item_index import ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions, training_state
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray


class TrainingStatus(IntEnum):
    """The values are stored in project files."""

    NEW = 0
    TRAINED = 1
    QUARANTINED = 2  # caused a rollback; excluded from training until an expert confirms it
    CONFIRMED = 3  # overrides the stored status, which an undo restores


@dataclass(frozen=True)
class LabelTrainingState:
    """Arrays indexed by item id.

    An entry applies to one label, and is invalid once the item is relabelled.
    """

    label: IntArray
    status: IntArray
    version: IntArray

    def get_status_mask(self, status: TrainingStatus, labels: IntArray) -> BoolArray:
        return np.asarray((self.status == status) & (self.label == labels))

    def get_validated_mask(self, labels: IntArray, active_version: int) -> BoolArray:
        """Return a mask of the `labels` that need no validation: confirmed, or trained on by
        `active_version` or earlier.
        """
        trained_mask = self.get_status_mask(TrainingStatus.TRAINED, labels) & (
            self.version <= active_version
        )
        return np.asarray(trained_mask | self.get_status_mask(TrainingStatus.CONFIRMED, labels))

    def get_relabelled_mask(self, labels: IntArray) -> BoolArray:
        """Return a mask of the items that were trained on with a label other than that
        in `labels`.
        """
        return np.asarray((self.status == TrainingStatus.TRAINED) & self.get_changed_mask(labels))

    def get_changed_mask(self, labels: IntArray) -> BoolArray:
        """Return a mask of the `labels` added, changed or withdrawn since a retraining last
        processed them.
        """
        return np.asarray(self.label != labels)


def read_label_training_state(project: Project, index: ItemIndex) -> LabelTrainingState:
    rows = [
        row for row in project.read(training_state.read_training_statuses) if row[0] < len(index)
    ]
    confirmations = project.read(decisions.read_confirmations)
    state = LabelTrainingState(
        np.full(len(index), NO_LABEL, dtype=np.int16),
        np.full(len(index), TrainingStatus.NEW, dtype=np.int8),
        np.zeros(len(index), dtype=np.int32),
    )
    if rows:
        ids, labels, statuses, version_numbers = map(list, zip(*rows, strict=True))
        state.label[ids] = [project.task.get_label_index(label) for label in labels]
        state.status[ids], state.version[ids] = statuses, version_numbers
    for item_id, label in confirmations:
        if item_id < len(index) and index.label[item_id] == project.task.get_label_index(label):
            state.label[item_id], state.status[item_id] = (
                index.label[item_id],
                TrainingStatus.CONFIRMED,
            )
    return state
