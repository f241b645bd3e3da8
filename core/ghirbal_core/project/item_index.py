"""Per-item columns held in memory as arrays, for fast queues and filters.

Every array is indexed by item id and can be recomputed from the project file. Compare whole columns
with an enum's `.value`: NumPy widens them to 64 bits for the enum member.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.codebook import SIGNAL_COLUMNS
from ghirbal_core.domain.decisions import Consensus, ConsensusStatus
from ghirbal_core.store.array_cache import load_cached_arrays, save_cached_arrays
from ghirbal_models.utils.scores import (
    NO_LABEL,
    SIGNALS,
    BoolArray,
    FloatArray,
    IntArray,
    ThreatLevel,
)

NO_TIME = -(2**62)
NO_GROUP = 0
ALL_IDS = slice(None)
_MAX_SCANNED_GROUP_COUNT = 8  # NumPy scans a column once for each of so few values


class ScoringStage(IntEnum):
    UNREAD = 0  # it may have a draft score; a batch of drafts is at this stage too
    PROVISIONAL = 1
    FINAL = 2


@dataclass(frozen=True)
class ItemAttributes:
    """Attributes that do not depend on the model version, computed when an item is first scored."""

    group: IntArray
    levantine: BoolArray


@dataclass(frozen=True)
class ScoreBatch:
    """The model outputs that the index stores for a batch of items."""

    ids: IntArray
    model_fingerprint: str
    stage: ScoringStage
    risk: FloatArray
    spread: FloatArray
    signals: FloatArray  # (items, signals)
    attributes: ItemAttributes | None
    threat_levels: IntArray
    option_probabilities: Mapping[str, FloatArray]  # by column name
    is_cleared: BoolArray | None = None  # given for drafts, whose low scores are not published


# Each column's value for an id with no item. These columns are cached between runs.
_CACHED_COLUMN_DEFAULTS: dict[str, np.generic | FloatArray] = {
    "present": np.False_,
    "time": np.int64(NO_TIME),
    "import_id": np.int32(0),
    "platform": np.int32(0),
    "group": np.int64(NO_GROUP),
    "stage": np.int8(ScoringStage.UNREAD),
    "stale": np.False_,
    "risk": np.float32("nan"),
    "draft_risk": np.float16("nan"),
    "spread": np.float32("nan"),
    "signals": np.full(len(SIGNALS), np.nan, dtype=np.float32),
    "threat_level": np.int8(ThreatLevel.NONE),
    "levantine": np.False_,
}
# These columns derive from decisions, so they are always read from the project file.
_CONSENSUS_COLUMN_DEFAULTS: dict[str, np.generic] = {
    "status": np.int8(ConsensusStatus.UNDECIDED),
    "label": np.int16(NO_LABEL),
    "reviewer_set_index": np.int32(0),
    "group_answered": np.False_,
}
_COLUMN_DEFAULTS = _CACHED_COLUMN_DEFAULTS | _CONSENSUS_COLUMN_DEFAULTS


class ItemIndex:
    """Array lengths are fixed: adding items returns a new index.

    Hold `Project.lock` to modify it.
    """

    present: BoolArray
    time: IntArray  # Unix seconds, or NO_TIME
    import_id: IntArray
    platform: IntArray  # index in `platform_names`
    group: IntArray  # equal among near-duplicates; NO_GROUP until the item is first scored
    stage: IntArray
    stale: BoolArray  # scored by a model earlier than `model_fingerprint`
    risk: FloatArray  # NaN where unscored, or unread and not put in a review queue by a draft
    draft_risk: FloatArray  # orders the unread items; NaN where there is no draft
    spread: FloatArray
    signals: FloatArray  # (ids, signals) in `SIGNALS` order; NaN where unread or unscorable
    threat_level: IntArray
    levantine: BoolArray  # predicted; False until the item is first scored
    status: IntArray
    label: IntArray  # the consensus label, as a label index
    reviewer_set_index: IntArray  # index in `reviewer_sets` of the label's reviewers
    group_answered: BoolArray  # it, or a near-duplicate, has been answered

    def __init__(self, size: int = 1) -> None:
        for name, default in _COLUMN_DEFAULTS.items():
            setattr(self, name, np.full((size, *default.shape), default))
        self.option_probabilities: dict[str, FloatArray] = {}  # float16, by column name
        self.model_fingerprint = ""
        self.has_new_scores = False
        self.reviewer_sets: list[tuple[str, ...]] = [()]
        self.platform_names = [""]  # the first stands for an unknown platform
        self.cache: dict[tuple[object, ChangeKind], object] = {}  # of `Project.get_cached`

    def __len__(self) -> int:
        return len(self.present)

    @property
    def ids(self) -> IntArray:
        return np.flatnonzero(self.present)

    @property
    def labelled_ids(self) -> IntArray:
        return np.flatnonzero(self.status == ConsensusStatus.LABELLED.value)

    def get_probabilities(self, column: str, ids: IntArray | slice = ALL_IDS) -> FloatArray:
        """Return the export column of a signal or an option for `ids`; NaN where unscored."""
        if column in SIGNAL_COLUMNS:
            return self.signals[ids, SIGNAL_COLUMNS.index(column)].copy()
        probabilities = self.option_probabilities.get(column)
        return np.where(
            self.present[ids],
            np.nan if probabilities is None else probabilities[ids],
            np.float32("nan"),
        )

    def _ensure_option_column(self, column: str) -> FloatArray:
        if column not in self.option_probabilities:
            self.option_probabilities[column] = np.full(len(self), np.nan, dtype=np.float16)
        return self.option_probabilities[column]

    def get_near_duplicates(self, item_id: int) -> IntArray:
        """Return the ids of the other items in the group of `item_id`."""
        member_ids = self._get_group_members(self.group[[item_id]])
        other_ids: IntArray = member_ids[member_ids != item_id]
        return other_ids

    def copy_with_items(self, rows: NDArray[Any]) -> ItemIndex:
        """Return a copy extended with `rows` of (id, import id, time)."""
        ids = rows[:, 0]
        extended_index = ItemIndex(max(len(self), int(ids.max(initial=0)) + 1))
        extended_index.model_fingerprint, extended_index.reviewer_sets = (
            self.model_fingerprint,
            self.reviewer_sets,
        )
        extended_index.platform_names = self.platform_names
        for name in _COLUMN_DEFAULTS:
            getattr(extended_index, name)[: len(self)] = getattr(self, name)
        for column, probabilities in self.option_probabilities.items():
            extended_index._ensure_option_column(column)[: len(self)] = probabilities
        extended_index.present[ids], extended_index.import_id[ids], extended_index.time[ids] = (
            True,
            rows[:, 1],
            rows[:, 2],
        )
        return extended_index

    def set_platforms(self, ids_by_platform: Mapping[str, Sequence[int]]) -> None:
        self.platform_names = list(dict.fromkeys([*self.platform_names, *ids_by_platform]))
        for platform_index, name in enumerate(self.platform_names):
            if item_ids := ids_by_platform.get(name):
                ids = np.array(item_ids)
                self.platform[ids[ids < len(self)]] = platform_index

    def retain_items(self, stored_ids: IntArray, import_ids: IntArray) -> None:
        """Remove the items that are not in `stored_ids`, and update the others' `import_ids`."""
        indexed_mask = stored_ids < len(self)
        self.import_id[stored_ids[indexed_mask]] = import_ids[indexed_mask]
        ids = np.setdiff1d(self.ids, stored_ids, assume_unique=True)
        groups = self.group[ids]
        for name, default in _COLUMN_DEFAULTS.items():
            getattr(self, name)[ids] = default
        self._update_group_answered(groups)

    def update_consensus(
        self, consensus_by_id: Mapping[int, Consensus], labels: Sequence[str]
    ) -> None:
        ids_by_consensus: dict[Consensus, list[int]] = defaultdict(list)
        for item_id, consensus in consensus_by_id.items():
            ids_by_consensus[consensus].append(item_id)
        if ids_by_consensus:
            self.set_consensus(ids_by_consensus.items(), labels)

    def set_consensus(
        self, consensus_groups: Iterable[tuple[Consensus, Sequence[int]]], labels: Sequence[str]
    ) -> None:
        changed_mask = np.zeros(len(self), dtype=bool)
        for consensus, item_ids in consensus_groups:
            ids = np.asarray(item_ids, dtype=np.int64)
            ids = ids[ids < len(self)]
            ids = ids[self.present[ids]]  # an import may be under way
            if consensus.reviewers not in self.reviewer_sets:
                self.reviewer_sets.append(consensus.reviewers)
            self.status[ids] = consensus.status
            self.label[ids] = NO_LABEL if consensus.label is None else labels.index(consensus.label)
            self.reviewer_set_index[ids] = self.reviewer_sets.index(consensus.reviewers)
            changed_mask[ids] = True
        self._update_group_answered(self.group[changed_mask])

    def _get_group_members(self, groups: IntArray) -> IntArray:
        """Return the ids of the items in `groups`."""
        groups = groups[groups != NO_GROUP]
        if len(groups) <= _MAX_SCANNED_GROUP_COUNT:
            return np.flatnonzero(np.isin(self.group, groups, kind="sort"))
        # A filter on the low bits spares sorting the whole column.
        is_possible = np.zeros(1 << 16, dtype=bool)
        is_possible[groups.astype(np.uint16)] = True
        ids = np.flatnonzero(is_possible[self.group.astype(np.uint16)])
        return ids[np.isin(self.group[ids], groups, kind="sort")]

    def _update_group_answered(self, groups: IntArray) -> None:
        ids = self._get_group_members(groups)
        answered_ids = ids[self.status[ids] != ConsensusStatus.UNDECIDED]
        self.group_answered[ids] = np.isin(self.group[ids], self.group[answered_ids])

    def switch_model(self, model_fingerprint: str) -> None:
        """Mark scores stale if `model_fingerprint` is new.

        They still order the queues until rescored.
        """
        if model_fingerprint == self.model_fingerprint:
            return
        pack_changed = model_fingerprint.split()[:1] != self.model_fingerprint.split()[:1]
        self.stage[np.isnan(self.risk) | pack_changed] = ScoringStage.UNREAD
        self.stale[:] = self.stage != ScoringStage.UNREAD.value
        self.model_fingerprint = model_fingerprint

    def set_scores(self, score_batch: ScoreBatch) -> None:
        """Store `score_batch` for items that still exist and are not at a later scoring stage."""
        if score_batch.model_fingerprint != self.model_fingerprint:
            return
        stage = self.stage[score_batch.ids]
        update_mask = self.present[score_batch.ids] & (stage <= score_batch.stage)
        if score_batch.is_cleared is None:
            update_mask &= bool(score_batch.attributes) | (stage != ScoringStage.UNREAD)
            self.draft_risk[score_batch.ids[update_mask]] = np.nan
        else:
            draft_risk = np.nan_to_num(score_batch.risk[update_mask])
            self.draft_risk[score_batch.ids[update_mask]] = draft_risk
            update_mask &= ~score_batch.is_cleared
        ids, self.has_new_scores = score_batch.ids[update_mask], True
        self.stage[ids], self.stale[ids] = score_batch.stage, False
        self.risk[ids], self.spread[ids] = (
            score_batch.risk[update_mask],
            score_batch.spread[update_mask],
        )
        self.signals[ids] = score_batch.signals[update_mask]
        self.threat_level[ids] = score_batch.threat_levels[update_mask]
        for column, probabilities in score_batch.option_probabilities.items():
            self._ensure_option_column(column)[ids] = probabilities[update_mask]
        if attributes := score_batch.attributes:
            new_groups = attributes.group[update_mask][
                self.group[ids] != attributes.group[update_mask]
            ]
            self.group[ids], self.levantine[ids] = (
                attributes.group[update_mask],
                attributes.levantine[update_mask],
            )
            answered_groups = self.group[self.status != ConsensusStatus.UNDECIDED.value]
            self._update_group_answered(answered_groups[np.isin(answered_groups, new_groups)])

    def save(self, path: Path, revision_id: str) -> None:
        columns = {name: getattr(self, name) for name in _CACHED_COLUMN_DEFAULTS}
        save_cached_arrays(
            path,
            revision_id,
            {
                "token": np.array(self.model_fingerprint),
                "platforms": np.array(self.platform_names),
                "option_columns": np.array(list(self.option_probabilities), dtype=str),
                "option_probabilities": np.array(list(self.option_probabilities.values())),
                **columns,
            },
        )

    @classmethod
    def load(cls, path: Path, revision_ids: Sequence[str]) -> ItemIndex:
        """Load the index at `path` if it was saved at one of `revision_ids`; otherwise return an
        empty one.
        """
        names = ["token", "platforms", "option_columns", "option_probabilities"]
        arrays = load_cached_arrays(path, revision_ids, [*names, *_CACHED_COLUMN_DEFAULTS])
        index = cls()
        if arrays:
            for name, default in _CONSENSUS_COLUMN_DEFAULTS.items():
                setattr(index, name, np.full(len(arrays["present"]), default))
            index.model_fingerprint = arrays["token"].item()
            index.platform_names = arrays["platforms"].tolist()
            index.option_probabilities = dict(
                zip(arrays["option_columns"].tolist(), arrays["option_probabilities"], strict=True)
            )
            for name in _CACHED_COLUMN_DEFAULTS:
                setattr(index, name, arrays[name])
        return index


def select_top_k(ids: IntArray, values: FloatArray, count: int) -> IntArray:
    """Return the `count` ids with the highest `values`, in descending order.

    Ties go to the lower id.
    """
    negated_values = -np.nan_to_num(values, nan=-np.inf)
    if len(ids) > count:
        cutoff = np.partition(negated_values, count - 1)[count - 1]
        tied_rows = np.flatnonzero(negated_values == cutoff)[:count]
        rows = np.concatenate([np.flatnonzero(negated_values < cutoff), tied_rows])
        ids, negated_values = ids[rows], negated_values[rows]
    return ids[np.lexsort((ids, negated_values))[:count]]
