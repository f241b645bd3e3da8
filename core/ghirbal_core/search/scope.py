"""Evaluates a filter's scope: its topic, platform and date range.

None of them depends on scores.
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.project.item_index import NO_TIME, ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.search.full_text import get_word_index, match_indexed_items
from ghirbal_core.search.topics import get_topic
from ghirbal_models.utils.scores import BoolArray

_EPOCH = datetime.fromisoformat("1970-01-01T00:00Z")


def get_day_start(day: date, time_zone: ZoneInfo) -> int:
    """Return the Unix time at which `day` starts in `time_zone`."""
    return (datetime.combine(day, time.min, time_zone) - _EPOCH) // timedelta(seconds=1)


def get_day_range(project: Project) -> tuple[date, date] | None:
    """Return the days of the earliest and latest items, or None if no item is dated."""
    times = project.index.time[project.index.time != NO_TIME]
    if not len(times):
        return None
    first_day, last_day = (
        (_EPOCH + timedelta(seconds=int(seconds))).astimezone(project.time_zone).date()
        for seconds in (times.min(), times.max())
    )
    return first_day, last_day


def list_platforms(project: Project) -> list[str]:
    """Return the platforms of the items, most frequent first; `NO_PLATFORM` for the unknown."""
    index = project.index
    counts = np.bincount(index.platform[index.present])
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [index.platform_names[code] for code in codes]


def iter_scope_masks(project: Project, index: ItemIndex, scope: ItemFilter) -> Iterator[BoolArray]:
    """Yield a mask, by item id, for each condition of `scope`. Unindexed items match no topic."""
    if scope.topic is not None:
        topic = get_topic(project, scope.topic)
        yield match_indexed_items(project, topic.query, len(index), topic.excluded_forms)
    if scope.platform is not None:
        is_selected = [name == scope.platform for name in index.platform_names]
        yield np.array(is_selected)[index.platform]
    if scope.since is not None:
        yield index.time >= get_day_start(scope.since, project.time_zone)
    if scope.before is not None:
        yield (index.time < get_day_start(scope.before, project.time_zone)) & (
            index.time != NO_TIME
        )


class ScopeMaskCache:
    """The mask of one scope, for callers that ask at every key press and cannot wait
    for indexing.
    """

    def __init__(self, project: Project, scope: ItemFilter = NO_FILTER) -> None:
        self.scope = NO_FILTER.with_scope(scope)
        self._project = project
        self._entry: tuple[object, int, BoolArray] | None = None  # (key, last covered id, mask)

    def get_mask(self, index: ItemIndex) -> BoolArray | None:
        """Return a mask of the ids of `index` in the scope, or None if it has no condition."""
        if self.scope == NO_FILTER:
            return None
        project, entry = self._project, self._entry
        topic = self.scope.topic and get_topic(project, self.scope.topic)
        key = index, topic, project.time_zone
        if entry and entry[0] == key and not index.present[entry[1] + 1 :].any():
            return entry[2]
        last_id = get_word_index(project).get_last_indexed_id() if topic else len(index)
        if not entry or entry[:2] != (key, last_id):
            mask = np.logical_and.reduce([*iter_scope_masks(project, index, self.scope)])
            entry = self._entry = key, last_id, mask
        return entry[2]
