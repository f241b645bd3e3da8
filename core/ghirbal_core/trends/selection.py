"""The posts that a trend analysis covers, and the two spans of time that it compares."""

from calendar import monthrange
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.item_index import NO_TIME
from ghirbal_core.project.project import Project
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.search.topics import get_topic, list_topics
from ghirbal_core.trends.periods import Period, convert_timestamp_to_date, convert_to_local_times
from ghirbal_models.metrics.prevalence import MIN_SAMPLE_SIZE
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import IntArray

_ONE_DAY = timedelta(days=1)


def intersect_ids(ids: IntArray, other_ids: IntArray) -> IntArray:
    """Return those of `ids` that are in `other_ids`, in their order."""
    return ids[np.isin(ids, other_ids)]


@dataclass(frozen=True)
class TrendSelection:
    """Every array of ids is sorted."""

    item_filter: ItemFilter
    topic_names: tuple[str, ...]  # a selected post is in at least one; empty: no such condition
    ids: IntArray
    history_ids: IntArray  # `ids`, and the matching posts from before `item_filter.since`
    ids_by_topic: Mapping[str, IntArray]  # the topics to break down by, in the whole project

    @classmethod
    def from_filter(
        cls,
        project: Project,
        item_filter: ItemFilter,
        topic_names: Sequence[str],
        progress: ProgressCallback,
    ) -> TrendSelection:
        """Select the posts that match `item_filter` and any of `topic_names` or its own topic."""
        names = [*topic_names, *([] if item_filter.topic is None else [item_filter.topic])]
        selected_names = tuple(dict.fromkeys(get_topic(project, name).name for name in names))
        ids_by_topic = {
            name: filter_items(project, ItemFilter(topic=name), progress=progress)
            for name in selected_names or [topic.name for topic in list_topics(project)]
        }
        ids, history_ids = (
            filter_items(project, replace(item_filter, topic=None, since=since), progress=progress)
            for since in (item_filter.since, None)
        )
        if selected_names:
            topic_ids = np.concatenate(list(ids_by_topic.values()))
            ids, history_ids = intersect_ids(ids, topic_ids), intersect_ids(history_ids, topic_ids)
        if len(selected_names) == 1:
            ids_by_topic = {}
        return cls(item_filter, selected_names, ids, history_ids, ids_by_topic)


@dataclass(frozen=True)
class TimeSpan:
    first_day: date
    last_day: date
    ids: IntArray
    import_range: tuple[int, int] | None = None  # the first and last import, if periods are imports

    @classmethod
    def from_period(cls, period: Period, ids: IntArray) -> TimeSpan:
        import_range = (period.import_id, period.import_id) if period.import_id else None
        return cls(period.start, period.end, ids, import_range)


@dataclass(frozen=True)
class SpanComparison:
    earlier: TimeSpan
    later: TimeSpan
    is_internal: bool  # the spans are two halves of the selection, as nothing precedes it


def _get_local_times(project: Project, ids: IntArray) -> tuple[IntArray, IntArray]:
    """Return the dated `ids` and their times in the project's time zone."""
    times = project.index.time[ids]
    return ids[times != NO_TIME], convert_to_local_times(times[times != NO_TIME], project.time_zone)


def find_covered_span(project: Project, item_filter: ItemFilter, ids: IntArray) -> TimeSpan | None:
    """Return the days of `item_filter`. An open end is the day of the first or last of `ids`."""
    times = _get_local_times(project, ids)[1]
    first_day = item_filter.since
    last_day = item_filter.before and max(item_filter.before, date.min + _ONE_DAY) - _ONE_DAY
    if len(times):
        first_day = first_day or convert_timestamp_to_date(times.min())
        last_day = last_day or convert_timestamp_to_date(times.max())
    return TimeSpan(first_day, last_day, ids) if first_day and last_day else None


def get_previous_start(first_day: date, last_day: date) -> date:
    """Return the first day of the equally long range before; in months, for whole months."""
    if first_day.day == 1 and last_day.day == monthrange(last_day.year, last_day.month)[1]:
        first_month, last_month = (12 * day.year + day.month - 1 for day in (first_day, last_day))
        year, month_index = divmod(max(2 * first_month - last_month - 1, 12), 12)
        return date(year, month_index + 1, 1)
    return date.fromordinal(max(2 * first_day.toordinal() - last_day.toordinal() - 1, 1))


def compare_with_previous_span(
    project: Project, span: TimeSpan, history_ids: IntArray
) -> SpanComparison | None:
    """Return None if too few of `history_ids` are in the range before `span`."""
    ids, times = _get_local_times(project, history_ids)
    days = times.astype("datetime64[s]").astype("datetime64[D]")
    start = get_previous_start(span.first_day, span.last_day)
    is_previous = (days >= np.datetime64(start)) & (days < np.datetime64(span.first_day))
    if np.count_nonzero(is_previous) < MIN_SAMPLE_SIZE:
        return None
    first_day = max(start, convert_timestamp_to_date(times.min()))
    previous_span = TimeSpan(first_day, span.first_day - _ONE_DAY, ids[is_previous])
    return SpanComparison(previous_span, span, is_internal=False)


def compare_halves(
    periods: Sequence[Period], ids_by_period: Sequence[IntArray], span: TimeSpan | None
) -> SpanComparison | None:
    """Split `periods` at the boundary that best balances their posts.

    The boundary does not depend on labels, so the comparison needs no correction for its choice.
    """
    indices = [index for index, ids in enumerate(ids_by_period) if len(ids)]
    if len(indices) < 2:
        return None
    cumulative_counts = np.cumsum([len(ids_by_period[index]) for index in indices])
    boundary = int(np.abs(cumulative_counts[:-1] - cumulative_counts[-1] / 2).argmin()) + 1

    def build_span(span_indices: Sequence[int]) -> TimeSpan:
        first, last = periods[span_indices[0]], periods[span_indices[-1]]
        ids = np.sort(np.concatenate([ids_by_period[index] for index in span_indices]))
        if first.import_id and last.import_id:
            return TimeSpan(first.start, last.end, ids, (first.import_id, last.import_id))
        assert span is not None
        return TimeSpan(max(first.start, span.first_day), min(last.end, span.last_day), ids)

    return SpanComparison(
        build_span(indices[:boundary]), build_span(indices[boundary:]), is_internal=True
    )
