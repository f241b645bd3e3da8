"""A consistent snapshot of every item's period, queue and human label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ghirbal_core.annotation.check_sample import get_hidden_score_mask
from ghirbal_core.annotation.read_labels import get_population_mask
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.item_index import NO_GROUP, ItemIndex, ScoringStage
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue, assign_queues
from ghirbal_core.project.scoring import sync_index_with_model
from ghirbal_core.search.clustering import hash_integers
from ghirbal_core.trends.deduplication import deduplicate_by_period
from ghirbal_core.trends.periods import NO_PERIOD, PeriodUnit, Timeline, build_timeline
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray, RiskQueue
from ghirbal_resources.messages import GhirbalError


class MixedScoresError(GhirbalError):
    """Items were scored by different versions, so a model change would appear as a trend."""


def _count_pending_scores(index: ItemIndex) -> int:
    return int(
        np.count_nonzero(index.present & (index.stale | (index.stage == ScoringStage.UNREAD)))
    )


@dataclass(frozen=True)
class TrendSnapshot:
    """Every array has one value for each of `ids`. A row is an index into these arrays."""

    ids: IntArray
    timeline: Timeline
    group: IntArray  # equal among near-duplicates, and otherwise different
    queue: IntArray  # from the score alone, regardless of later decisions
    label: IntArray
    is_confirmed: BoolArray  # a reviewer gave it a flagged label
    is_pending: BoolArray  # undecided in the uncertain queue
    is_hidden: BoolArray  # its score is hidden, so it is counted but never listed
    is_reference: BoolArray  # it arrived labelled, so it does not show what is common
    provisional_count: int

    @classmethod
    def from_project(
        cls, project: Project, unit: PeriodUnit | None, ids: IntArray, item_filter: ItemFilter
    ) -> TrendSnapshot:
        """Take a snapshot of the sorted `ids`, which are within the dates of `item_filter`."""
        if not project.shows_scores:
            raise GhirbalError("A blind copy has no trends, as they would give the scores away.")
        import_times = {
            import_record.id: import_record.time for import_record in project.get_imports()
        }
        with project.lock:
            model, index = sync_index_with_model(project)
            if pending_count := _count_pending_scores(index):
                raise MixedScoresError(
                    "Trends wait until one version has scored every post. Posts left: {count:,}",
                    count=pending_count,
                )
            ids = ids[index.present[ids]]
            return cls(
                ids,
                build_timeline(
                    index.time[ids], index.import_id[ids], import_times, unit, project.time_zone
                ).clip_periods(item_filter.since, item_filter.before),
                np.where(index.group[ids] == NO_GROUP, ids, index.group[ids]),
                model.thresholds.assign_queues(index.risk[ids]),
                index.label[ids],
                np.isin(index.label[ids], project.task.flagged_indices),
                assign_queues(index, model.thresholds, ids) == ReviewQueue.UNCERTAIN,
                get_hidden_score_mask(project, index, ids),
                ~get_population_mask(project, index)[ids],
                int(np.count_nonzero(index.stage == ScoringStage.PROVISIONAL)),
            )

    @cached_property
    def is_labelled(self) -> BoolArray:
        return np.asarray(self.label != NO_LABEL)

    @cached_property
    def counted_rows(self) -> IntArray:
        """The rows counted in shares: one per duplicate group and period, preferring a labelled
        row.
        """
        has_label_or_score = self.is_labelled | (self.queue != RiskQueue.UNSCORED)
        rows = np.flatnonzero(has_label_or_score & (self.timeline.period_indices != NO_PERIOD))
        rows = np.concatenate([rows[self.is_labelled[rows]], rows[~self.is_labelled[rows]]])
        return rows[deduplicate_by_period(self.group[rows], self.timeline.period_indices[rows])]

    @cached_property
    def candidate_rows(self) -> IntArray:
        """The flagged, uncertain and confirmed rows, in chronological order."""
        rows = np.flatnonzero(self.is_confirmed | (self.queue >= RiskQueue.UNCERTAIN))
        return rows[
            np.lexsort((self.timeline.timestamps[rows], self.timeline.period_indices[rows]))
        ]

    @cached_property
    def is_monitored(self) -> BoolArray:
        """Mask of the rows tested for alerts: selected by the model, or by a human label if
        unscored.

        Using human labels elsewhere would make reviewed periods differ from unreviewed ones.
        """
        is_selected = np.where(
            self.queue == RiskQueue.UNSCORED, self.is_confirmed, self.queue != RiskQueue.CLEARED
        )
        return np.asarray(is_selected & (self.timeline.period_indices != NO_PERIOD))

    def sample_rows(self, rows: IntArray, size: int) -> IntArray:
        """Return up to `size` of `rows` in pseudo-random order, stable so that cached word keys are
        reused.
        """
        hashes = hash_integers(self.ids[rows])
        if len(rows) > size:
            smallest_indices = np.argpartition(hashes, size)[:size]
            rows, hashes = rows[smallest_indices], hashes[smallest_indices]
        return rows[np.argsort(hashes)]

    def get_visible_ids(self, rows: IntArray) -> IntArray:
        """Return the item ids of the `rows` whose score is not hidden."""
        return self.ids[rows[~self.is_hidden[rows]]]
