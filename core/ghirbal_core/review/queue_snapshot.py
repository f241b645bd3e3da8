"""The order in which a queue's items are presented to a reviewer."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np

from ghirbal_core.annotation.answers import find_answer_disputes
from ghirbal_core.annotation.check_drawing import get_pending_check_ids
from ghirbal_core.annotation.check_sample import get_check_sample
from ghirbal_core.domain.codebook import THREAT_COLUMN
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.assignments import get_waiting_mask
from ghirbal_core.project.item_index import NO_GROUP, ItemIndex, select_top_k
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import (
    ReviewQueue,
    assign_queues,
    count_items_by_queue,
    get_unreviewed_threat_mask,
)
from ghirbal_core.search.campaigns import get_campaign_members
from ghirbal_core.search.scope import ScopeMaskCache
from ghirbal_core.store.training_state import read_query_ids
from ghirbal_models.metrics.sample_design import hash_to_unit_interval
from ghirbal_models.utils.scores import BoolArray, FloatArray, IntArray, RiskQueue

_MAX_MODEL_QUEUE = max(RiskQueue).value
_UNCERTAIN_INTERVAL = 3
_CAMPAIGN_INTERVAL, _FIRST_CAMPAIGN_POSITION = 6, 2
_CHECK_INTERVAL = 10
_OVERSAMPLING_FACTOR = 50  # candidates per requested item, since the best may be near-duplicates


class QueueSnapshot:
    """A snapshot of the queue membership of every item."""

    def __init__(self, project: Project, scope_cache: ScopeMaskCache | None = None) -> None:
        """With `scope_cache`, every queue but the check sample holds only the items in scope."""
        model = project.get_model()
        self._index: ItemIndex = project.index
        self._scope_mask = scope_cache.get_mask(self._index) if scope_cache else None
        self._thresholds = model.thresholds
        sample = get_check_sample(project, self._index)
        self._is_sampled = sample.is_sampled
        self._is_assigned = get_waiting_mask(project, self._index)
        check_ids = get_pending_check_ids(project, self._index)
        # A requested figure must not wait for a reviewer's copy.
        self._check_ids = check_ids[~self._is_assigned[check_ids] | sample.is_requested[check_ids]]
        self._is_reviewer_copy = bool(project.config.assigned_to)
        self._campaigns = get_campaign_members(project, self._index)
        self._is_blind = not project.shows_scores
        self._item_queues = assign_queues(self._index, model.thresholds)
        self._item_queues[self._is_assigned] = ReviewQueue.ASSIGNED
        if self._is_blind:  # the queue would reveal the score
            undecided_mask = (self._item_queues <= _MAX_MODEL_QUEUE) | (
                self._item_queues == ReviewQueue.UNREAD.value
            )
            self._item_queues[undecided_mask] = ReviewQueue.NEXT
        query_ids = np.array(project.read(read_query_ids), dtype=np.int64)
        query_ids = query_ids[query_ids < len(self._index)]
        self._query_ids = query_ids[self._item_queues[query_ids] <= _MAX_MODEL_QUEUE]
        # With no adapter, head or prior for the task, all items are unscored and any is eligible.
        self._is_untrained = not model.is_trained
        self._project = project

    def _restrict_to_scope(self, mask: BoolArray, queue: ReviewQueue) -> BoolArray:
        """The check sample's queue ignores the scope, since it must represent every item."""
        if self._scope_mask is None or queue == ReviewQueue.CHECK:
            return mask
        return mask & self._scope_mask

    def _select_campaign_ids(self, visited_ids: Sequence[int] = (), *, only_new: bool) -> IntArray:
        """Return an undecided item of each campaign that has none of `visited_ids`, largest first.

        With `only_new`, omit the campaigns in which any item has a decision.
        """
        if self._is_blind or not len(self._campaigns.ids):
            return np.empty(0, dtype=np.int64)
        undecided_mask = (self._item_queues <= ReviewQueue.REPEATS.value) | (
            self._item_queues == ReviewQueue.UNREAD.value
        )
        undecided_mask = self._restrict_to_scope(undecided_mask, ReviewQueue.CAMPAIGNS)
        excluded_mask = np.zeros(len(self._index), dtype=bool)
        excluded_mask[[item_id for item_id in visited_ids if item_id < len(excluded_mask)]] = True
        if only_new:
            excluded_mask |= self._index.status != ConsensusStatus.UNDECIDED.value
        return self._campaigns.exclude_campaigns(excluded_mask).select_representatives(
            undecided_mask
        )

    def _get_queue_mask(self, queue: ReviewQueue) -> BoolArray:
        mask: BoolArray = self._item_queues == queue.value
        if queue == ReviewQueue.DISPUTED:
            mask[find_answer_disputes(self._project, self._index)] = True
        if queue == ReviewQueue.URGENT:
            return (
                mask
                if self._is_blind
                else get_unreviewed_threat_mask(self._index) & ~self._is_assigned
            )
        if self._is_blind:
            return (
                mask
                if ReviewQueue.REPEATS <= queue <= ReviewQueue.LABELLED
                else self._item_queues == ReviewQueue.NEXT.value
            )
        if queue == ReviewQueue.CHECK:
            mask[self._check_ids] = True
        if queue == ReviewQueue.NEXT and self._is_reviewer_copy:
            # All of a reviewer's share is to be read, whatever a later version makes of it.
            mask = (self._item_queues <= _MAX_MODEL_QUEUE) | (
                self._item_queues == ReviewQueue.UNREAD.value
            )
            mask |= self._get_queue_mask(ReviewQueue.URGENT)
        elif queue == ReviewQueue.NEXT:
            mask = (self._item_queues == ReviewQueue.FLAGGED.value) | self._get_informative_mask()
            mask[self._select_campaign_ids(only_new=True)] = True
            mask |= self._get_queue_mask(ReviewQueue.URGENT)
        return mask

    def _get_informative_mask(self) -> BoolArray:
        mask: BoolArray = self._item_queues == int(
            ReviewQueue.UNSCORED if self._is_untrained else ReviewQueue.UNCERTAIN
        )
        mask[self._query_ids] = True
        return mask

    def count_by_queue(self) -> dict[ReviewQueue, int]:
        counts = count_items_by_queue(
            self._item_queues if self._scope_mask is None else self._item_queues[self._scope_mask]
        )
        scored_queues = (ReviewQueue.URGENT, ReviewQueue.NEXT, ReviewQueue.CHECK)
        for queue in (ReviewQueue.DISPUTED, *(() if self._is_blind else scored_queues)):
            counts[queue] = int(
                np.count_nonzero(self._restrict_to_scope(self._get_queue_mask(queue), queue))
            )
        counts[ReviewQueue.CAMPAIGNS] = len(self._select_campaign_ids(only_new=False))
        return counts

    def get_next_item_ids(
        self,
        queue: ReviewQueue,
        item_count: int,
        position: int,
        visited_ids: Sequence[int],
        preceding_ids: Sequence[int],
    ) -> list[int]:
        """Return up to `item_count` ids of `queue` from `position` on, one per group, excluding
        `visited_ids` and the groups of `preceding_ids`.
        """
        campaign_ids = self._select_campaign_ids(
            [*visited_ids, *preceding_ids], only_new=queue != ReviewQueue.CAMPAIGNS
        ).tolist()
        if queue == ReviewQueue.CAMPAIGNS:
            return list(campaign_ids[:item_count])
        pending_mask = self._restrict_to_scope(np.ones(len(self._index), dtype=bool), queue)
        pending_mask[
            [
                item_id
                for item_id in chain(visited_ids, preceding_ids)
                if item_id < len(pending_mask)
            ]
        ] = False
        used_groups = {
            int(self._index.group[item_id])
            for item_id in preceding_ids
            if item_id < len(pending_mask)
        }
        selected_ids: list[int] = []

        def iter_candidates(mask: BoolArray, priority_queue: ReviewQueue) -> Iterator[int]:
            ids = np.flatnonzero(mask & pending_mask)
            priorities = self._compute_priorities(priority_queue, ids)
            yield from iter_unused_ids(
                select_top_k(ids, priorities, _OVERSAMPLING_FACTOR * item_count).tolist()
            )

        def iter_unused_ids(ids: Sequence[int]) -> Iterator[int]:
            for item_id in ids:
                group = int(self._index.group[item_id])
                if item_id not in selected_ids and (group == NO_GROUP or group not in used_groups):
                    used_groups.add(group)
                    yield item_id

        is_interleaved = queue == ReviewQueue.NEXT and not self._is_blind
        primary_queue = (
            ReviewQueue.FLAGGED if is_interleaved and not self._is_reviewer_copy else queue
        )
        primary_candidates = iter_candidates(self._get_queue_mask(primary_queue), primary_queue)
        uncertain_candidates = (
            iter_candidates(self._get_informative_mask(), ReviewQueue.UNCERTAIN)
            if is_interleaved
            else iter(())
        )
        check_candidates = (
            iter_candidates(
                self._get_queue_mask(ReviewQueue.CHECK)
                & (self._item_queues != ReviewQueue.SKIPPED.value),
                ReviewQueue.CHECK,
            )
            if is_interleaved
            else iter(())
        )
        urgent_candidates = (
            iter_candidates(self._get_queue_mask(ReviewQueue.URGENT), ReviewQueue.URGENT)
            if is_interleaved
            else iter(())
        )
        campaign_candidates = iter_unused_ids(campaign_ids if is_interleaved else [])
        for next_position in count(position + 1):
            sources = (
                [uncertain_candidates, primary_candidates]
                if next_position % _UNCERTAIN_INTERVAL == 0
                else [primary_candidates, uncertain_candidates]
            )
            is_campaign_turn = next_position % _CAMPAIGN_INTERVAL == _FIRST_CAMPAIGN_POSITION
            sources.insert(0 if is_campaign_turn else len(sources), campaign_candidates)
            sources = (
                [check_candidates, *sources] if next_position % _CHECK_INTERVAL == 0 else sources
            )
            sources.insert(0, urgent_candidates)
            if len(selected_ids) == item_count or (next_id := next(chain(*sources), None)) is None:
                break
            selected_ids.append(next_id)
        return selected_ids

    def _get_check_ranks(self, ids: IntArray) -> FloatArray:
        """Return the position of each of `ids` in the Check queue; other items come last."""
        ranks = np.full(len(self._index), len(self._check_ids), dtype=np.float32)
        ranks[self._check_ids] = np.arange(len(self._check_ids))
        return ranks[ids]

    def _compute_priorities(self, queue: ReviewQueue, ids: IntArray) -> FloatArray:
        index = self._index
        # A blind copy starts with its part of the check sample, which others' answers wait for.
        if self._is_blind or queue == ReviewQueue.CHECK:
            return -self._get_check_ranks(ids)
        if queue == ReviewQueue.URGENT:
            return index.get_probabilities(THREAT_COLUMN, ids)
        if queue != ReviewQueue.UNCERTAIN:
            return np.asarray(index.risk[ids])
        if self._is_untrained:
            return hash_to_unit_interval(index.group[ids])
        priorities = -np.abs(index.risk[ids] - self._thresholds.predict)
        # Query items rank first. The strategy excludes check items, so add those near the
        # threshold.
        _, rows, ranks = np.intersect1d(
            ids, self._query_ids, assume_unique=True, return_indices=True
        )
        if len(rows):
            nearest_rows = np.argsort(-priorities)[: len(rows)]
            check_ranks = np.flatnonzero(self._is_sampled[ids[nearest_rows]])
            priorities[nearest_rows[check_ranks]] = len(self._query_ids) - check_ranks
            priorities[rows] = len(self._query_ids) - ranks
        return np.asarray(priorities)
