"""Filtering and sorting a project's items, using the arrays of the item index."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from ghirbal_core.annotation.answers import find_answer_disputes
from ghirbal_core.annotation.check_sample import get_hidden_score_mask
from ghirbal_core.domain.codebook import SIGNAL_COLUMNS, THREAT_COLUMN
from ghirbal_core.domain.decisions import Consensus, ConsensusStatus
from ghirbal_core.domain.item import Item
from ghirbal_core.domain.item_filter import NO_REVIEWER, ItemFilter
from ghirbal_core.project.assignments import get_waiting_mask
from ghirbal_core.project.item_index import ALL_IDS, NO_TIME, ScoringStage
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue, assign_queues, get_urgent_mask
from ghirbal_core.search.full_text import match_indexed_items, update_word_index
from ghirbal_core.search.scope import iter_scope_masks
from ghirbal_core.search.similarity import find_similar_ids
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, FloatArray, IntArray, RiskQueue
from ghirbal_resources.messages import GhirbalError


class SortKey(StrEnum):
    NATURAL = "natural"  # import order, or similarity order
    RISK = "risk"
    CONSENSUS = "standing"  # labels, then the queues
    REVIEWER = "reviewer"
    TIME = "time"


@dataclass(frozen=True)
class SortOrder:
    """Items with no value sort last in both directions, and ties keep their natural order."""

    key: SortKey = SortKey.NATURAL
    descending: bool = False
    column: str | None = None  # with `SortKey.RISK`, an option or signal in place of the risk


NATURAL_ORDER = SortOrder()


@dataclass(frozen=True)
class ItemTableRow:
    """One row of the item table. `risk` is None if the item is unscored or its score is hidden."""

    item: Item
    consensus: Consensus
    queue: ReviewQueue
    risk: float | None
    may_be_flagged: bool  # for hiding flagged text; also True if the score is hidden


class _VisibleScores:
    """The risks and queues of `ids`, with hidden scores masked."""

    def __init__(self, project: Project, ids: IntArray | slice = ALL_IDS) -> None:
        self._project, self._ids = project, ids
        self.index = project.index

    @cached_property
    def _hidden_mask(self) -> BoolArray:
        return get_hidden_score_mask(self._project, self.index, self._ids)

    @cached_property
    def risk(self) -> FloatArray:
        risk: FloatArray = self.index.risk[self._ids].copy()
        risk[self._hidden_mask] = np.nan
        return risk

    @cached_property
    def queues(self) -> IntArray:
        item_queues = assign_queues(self.index, self._project.get_model().thresholds, self._ids)
        item_queues[get_waiting_mask(self._project, self.index)[self._ids]] = ReviewQueue.ASSIGNED
        placeholder_queue = ReviewQueue.CHECK if self._project.shows_scores else ReviewQueue.UNREAD
        item_queues[self._hidden_mask & (item_queues <= int(max(RiskQueue)))] = placeholder_queue
        return item_queues


def get_ranking_scores(
    project: Project, column: str, *, reveal_check_sample: bool = False
) -> FloatArray:
    """Return the probability of an option or signal by item id; NaN where it is hidden.

    The probability of a conditional question's option includes that of its being asked.
    """
    options_by_column = project.codebook.options_by_column
    if column not in (*SIGNAL_COLUMNS, *options_by_column):
        raise GhirbalError(
            "There is no score called “{name}”. The scores are: {names}.",
            name=column,
            names=", ".join((*SIGNAL_COLUMNS, *options_by_column)),
        )
    index = project.index
    scores = index.get_probabilities(column)
    # A likely threat in the check sample must still come first.
    is_exempt = get_urgent_mask(index) & (column == THREAT_COLUMN) | reveal_check_sample
    scores[get_hidden_score_mask(project, index, ALL_IDS) & ~(is_exempt & project.shows_scores)] = (
        np.nan
    )
    if column in options_by_column and options_by_column[column][0].requires_flagged:
        is_flagged = np.isin(index.label, project.task.flagged_indices)
        scores *= np.where(index.label == NO_LABEL, index.risk, is_flagged)
    return scores


def get_filter_mask(
    project: Project, item_filter: ItemFilter, progress: ProgressCallback = ignore_progress
) -> BoolArray:
    """Return a mask of the item ids that match `item_filter`, ignoring its `similar_to_id`."""
    return _compute_filter_mask(project, _VisibleScores(project), item_filter, progress)


def _compute_filter_mask(
    project: Project,
    visible_scores: _VisibleScores,
    item_filter: ItemFilter,
    progress: ProgressCallback,
) -> BoolArray:
    if item_filter.uses_word_index:
        update_word_index(project, progress)
    match_mask: BoolArray = visible_scores.index.present.copy()
    for condition in _iter_condition_masks(project, visible_scores, item_filter):
        match_mask &= condition
    return match_mask


def filter_items(
    project: Project,
    item_filter: ItemFilter,
    sort_order: SortOrder = NATURAL_ORDER,
    progress: ProgressCallback = ignore_progress,
) -> IntArray:
    """Return the ids of the items that match `item_filter`, sorted by `sort_order`."""
    visible_scores = _VisibleScores(project)
    ids: IntArray = np.flatnonzero(
        _compute_filter_mask(project, visible_scores, item_filter, progress)
    )
    if item_filter.similar_to_id is not None:
        reference_items = project.get_items([item_filter.similar_to_id])
        ids = find_similar_ids(project, reference_items[0], ids) if reference_items else ids[:0]
    if sort_order.column:
        scores = get_ranking_scores(project, sort_order.column)[ids]
        return ids[np.argsort(-scores if sort_order.descending else scores, kind="stable")]
    return _sort_ids(visible_scores, ids, sort_order)


def _iter_condition_masks(
    project: Project, visible_scores: _VisibleScores, item_filter: ItemFilter
) -> Iterator[BoolArray]:
    index = visible_scores.index
    if item_filter.query.strip():
        yield match_indexed_items(
            project,
            item_filter.query,
            len(index),
            item_filter.excluded_forms,
            is_exact=item_filter.is_exact,
        )
    if item_filter.queue == ReviewQueue.URGENT:
        yield get_urgent_mask(index) & ~get_waiting_mask(project, index) & project.shows_scores
    elif item_filter.queue == ReviewQueue.DISPUTED:
        disputed_mask = visible_scores.queues == ReviewQueue.DISPUTED.value
        disputed_mask[find_answer_disputes(project, index)] = True
        yield disputed_mask
    elif item_filter.queue is not None:
        yield visible_scores.queues == int(item_filter.queue)
    if item_filter.label is not None:
        yield index.label == project.task.get_label_index(item_filter.label)
    if item_filter.reviewer == NO_REVIEWER:
        yield (index.reviewer_set_index == 0) & (index.status == ConsensusStatus.LABELLED)
    elif item_filter.reviewer is not None:
        yield np.array(
            [item_filter.reviewer in reviewer_set for reviewer_set in index.reviewer_sets]
        )[index.reviewer_set_index]
    yield from iter_scope_masks(project, index, item_filter)
    if item_filter.import_id is not None:
        yield index.import_id == item_filter.import_id
    if item_filter.risk_range is not None:
        yield (visible_scores.risk >= item_filter.risk_range[0]) & (
            visible_scores.risk <= item_filter.risk_range[1]
        )
    if item_filter.levantine is not None:
        yield (index.levantine == item_filter.levantine) & (index.stage != ScoringStage.UNREAD)


def _sort_ids(visible_scores: _VisibleScores, ids: IntArray, sort_order: SortOrder) -> IntArray:
    if sort_order.key == SortKey.NATURAL:
        return ids[::-1] if sort_order.descending else ids
    values, has_value = _get_sort_values(visible_scores, ids, sort_order.key)
    rows = np.flatnonzero(has_value)
    keys = values[rows].astype(np.int64) * (-1 if sort_order.descending else 1)
    # Sorting a value and its row as one number is several times quicker than `argsort`.
    row_bits = len(ids).bit_length()
    return np.concatenate(
        [ids[np.sort(keys << row_bits | rows) & ((1 << row_bits) - 1)], ids[~has_value]]
    )


def _get_sort_values(
    visible_scores: _VisibleScores, ids: IntArray, key: SortKey
) -> tuple[IntArray, BoolArray]:
    """Return an integer sort value for each of `ids`, and a mask of the items that have one."""
    index = visible_scores.index
    match key:
        case SortKey.RISK:
            risk = visible_scores.risk[ids]
            return risk.view(np.int32), risk >= 0  # the bits of a positive float rise with it
        case SortKey.TIME:
            return (times := index.time[ids]), times != NO_TIME
        case SortKey.REVIEWER:
            set_indices, sorted_sets = index.reviewer_set_index[ids], sorted(index.reviewer_sets)
            return np.array(
                [sorted_sets.index(reviewer_set) for reviewer_set in index.reviewer_sets]
            )[set_indices], set_indices != 0
        case _:
            item_queues, labels = visible_scores.queues[ids], index.label[ids]
            return np.where(
                labels == NO_LABEL, item_queues, len(ReviewQueue) + labels
            ), item_queues != ReviewQueue.UNREAD


def get_table_rows(project: Project, ids: IntArray) -> list[ItemTableRow]:
    """Return the table rows of one page of `ids`, omitting deleted items."""
    items, consensus_by_id = project.get_items(ids), project.get_consensus(ids)
    visible_scores = _VisibleScores(project, np.array([item.id for item in items], dtype=np.int64))
    low_threshold, table_rows = project.get_model().thresholds.low, []
    for row_index, item in enumerate(items):
        consensus, risk, queue = (
            consensus_by_id[item.id],
            float(visible_scores.risk[row_index]),
            ReviewQueue(visible_scores.queues[row_index]),
        )
        if consensus.label:
            may_be_flagged = consensus.label in project.task.flagged
        else:
            may_be_flagged = queue != ReviewQueue.UNSCORED and (
                not risk < low_threshold or visible_scores.index.threat_level[item.id] > 0
            )
        table_rows.append(
            ItemTableRow(item, consensus, queue, risk if risk >= 0 else None, bool(may_be_flagged))
        )
    return table_rows


def list_reviewers(project: Project) -> list[str]:
    """Return the names of the reviewers who contribute to any item's consensus."""
    index = project.index
    used_set_indices = np.flatnonzero(np.bincount(index.reviewer_set_index)).tolist()
    return sorted(
        {name for set_index in used_set_indices for name in index.reviewer_sets[set_index]}
    )
