"""Deciding when an open project is due for retraining."""

import numpy as np

from ghirbal_core.annotation import check_sample
from ghirbal_core.annotation.training_status import LabelTrainingState, read_label_training_state
from ghirbal_core.domain.changes import ChangeKind, ChangeSet
from ghirbal_core.project.item_index import ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.retraining import orchestration
from ghirbal_models.active_learning.simulation import compute_round_size
from ghirbal_models.utils.scores import NO_LABEL, IntArray


class RetrainingSchedule:
    """Polled after every decision, so it caches the training state until `reset_state` or a new
    index.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._cached_state: tuple[ItemIndex, LabelTrainingState] | None = None
        self._labels_at_postponement: IntArray | None = None
        self._new_answer_count, self._is_codebook_changed = 0, False
        project.subscribe(self._record_changes)

    def _record_changes(self, changes: ChangeSet) -> None:
        self._new_answer_count += ChangeKind.ANSWERS in changes.kinds
        self._is_codebook_changed |= ChangeKind.CODEBOOK in changes.kinds

    def reset_state(self) -> None:
        self._new_answer_count, self._is_codebook_changed = 0, False
        self._cached_state = self._labels_at_postponement = None

    def postpone_retraining(self) -> None:
        """Postpone retraining until a full round of further labels exists."""
        self._new_answer_count, self._is_codebook_changed = 0, False
        self._labels_at_postponement = orchestration.get_training_labels(
            self._project, self._project.index
        )

    def count_new_labels(self) -> int:
        index = self._project.index
        labels = orchestration.get_training_labels(self._project, index)
        if self._labels_at_postponement is not None and len(self._labels_at_postponement) == len(
            labels
        ):
            return int(np.count_nonzero(labels != self._labels_at_postponement))
        if self._cached_state is None or self._cached_state[0] is not index:
            self._cached_state = index, read_label_training_state(self._project, index)
        trainable_mask = ~check_sample.get_held_out_mask(self._project, index)
        return int(
            np.count_nonzero(self._cached_state[1].get_changed_mask(labels) & trainable_mask)
        )

    def is_due(self) -> bool:
        if not self._project.shows_scores:
            return False
        if self._is_codebook_changed and self._project.get_model().version:
            return True
        total_count, new_count = (
            np.count_nonzero(self._project.index.label != NO_LABEL),
            self.count_new_labels(),
        )
        return max(new_count, self._new_answer_count) >= compute_round_size(
            int(total_count) - new_count
        )
