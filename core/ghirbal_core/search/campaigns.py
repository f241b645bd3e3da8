"""Campaigns: large or fast-growing clusters of near-duplicate posts. They describe no account."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ghirbal_core.project.item_index import NO_TIME, ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.search.near_duplicates import (
    ItemClusters,
    get_exact_keys,
    get_latest_clusters,
    update_clusters,
)
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray

MIN_LARGE_SIZE = 20
MIN_FAST_SIZE = 10  # posts within `GROWTH_WINDOW_SECONDS`
GROWTH_WINDOW_SECONDS = 3600


@dataclass(frozen=True, eq=False)
class Campaign:
    """Times are Unix seconds, or None if no post is dated."""

    item_ids: IntArray
    representative_id: int  # the first post with the most common wording
    wording_count: int
    first_time: int | None
    last_time: int | None
    peak_hour_count: int  # the most posts within one hour
    platform_counts: Mapping[str, int]  # most frequent first; `NO_PLATFORM` where unknown
    label_counts: Mapping[str, int]  # human labels only

    @property
    def post_count(self) -> int:
        return len(self.item_ids)

    @property
    def is_fast_growing(self) -> bool:
        return self.peak_hour_count >= MIN_FAST_SIZE

    def to_json(self) -> dict[str, object]:
        return {
            "posts": self.post_count,
            "wordings": self.wording_count,
            "first": _format_time(self.first_time),
            "last": _format_time(self.last_time),
            "peak_hour_posts": self.peak_hour_count,
            "fast_growing": self.is_fast_growing,
            "platforms": {name or "unknown": count for name, count in self.platform_counts.items()},
            "labels": dict(self.label_counts),
        }


def _format_time(seconds: int | None) -> str | None:
    return None if seconds is None else f"{np.datetime64(seconds, 's')}Z"


def _count_peak_posts(times: IntArray) -> int:
    sorted_times = np.sort(times[times != NO_TIME])
    window_ends = np.searchsorted(sorted_times, sorted_times + GROWTH_WINDOW_SECONDS)
    return int((window_ends - np.arange(len(sorted_times))).max(initial=0))


def _group_campaign_ids(index: ItemIndex, clusters: ItemClusters, ids: IntArray) -> list[IntArray]:
    """Return the sorted members, among `ids`, of each campaign, largest first."""
    ids = ids[ids < len(clusters.cluster_ids)]
    cluster_ids = clusters.cluster_ids[ids]
    sizes = np.bincount(cluster_ids)
    message_counts = np.bincount(cluster_ids, clusters.is_message[ids])
    ids = ids[((sizes >= MIN_FAST_SIZE) & (2 * message_counts > sizes))[cluster_ids]]
    ids = ids[np.lexsort((ids, clusters.cluster_ids[ids]))]
    groups = np.split(ids, np.flatnonzero(np.diff(clusters.cluster_ids[ids])) + 1)
    campaigns = [
        group
        for group in groups
        if len(group) >= MIN_LARGE_SIZE or _count_peak_posts(index.time[group]) >= MIN_FAST_SIZE
    ]
    return sorted(campaigns, key=len, reverse=True)


def _order_by_wording_frequency(ids: IntArray, exact_keys: IntArray) -> IntArray:
    _, inverse, counts = np.unique(exact_keys, return_inverse=True, return_counts=True)
    return ids[np.argsort(-counts[inverse], kind="stable")]


def _describe_campaign(
    project: Project, index: ItemIndex, ids: IntArray, exact_keys: IntArray
) -> Campaign:
    times, labels = index.time[ids], index.label[ids]
    times = times[times != NO_TIME]
    platform_counts = Counter(index.platform_names[code] for code in index.platform[ids].tolist())
    return Campaign(
        item_ids=ids,
        representative_id=int(_order_by_wording_frequency(ids, exact_keys)[0]),
        wording_count=len(np.unique(exact_keys)),
        first_time=int(times.min()) if len(times) else None,
        last_time=int(times.max()) if len(times) else None,
        peak_hour_count=_count_peak_posts(times),
        platform_counts=dict(platform_counts.most_common()),
        label_counts=Counter(project.task.labels[label] for label in labels[labels != NO_LABEL]),
    )


def find_campaigns(
    project: Project, ids: IntArray | None = None, progress: ProgressCallback = ignore_progress
) -> list[Campaign]:
    """Return the campaigns among `ids` (default: all items), largest first."""
    clusters, index = update_clusters(project, progress), project.index
    groups = _group_campaign_ids(index, clusters, index.ids if ids is None else ids)
    exact_keys = np.zeros(len(index), dtype=np.int64)
    if groups:
        member_ids = np.concatenate(groups)
        exact_keys[member_ids] = get_exact_keys(project, member_ids, progress)
    return [_describe_campaign(project, index, group, exact_keys[group]) for group in groups]


@dataclass(frozen=True, eq=False)
class CampaignMembers:
    """The items of all campaigns: largest campaign first, and most common wording first in each."""

    ids: IntArray
    campaign_indices: IntArray  # non-decreasing

    def select_representatives(self, candidate_mask: BoolArray) -> IntArray:
        """Return the first item of each campaign that `candidate_mask`, indexed by id, includes."""
        rows = np.flatnonzero(candidate_mask[self.ids])
        return self.ids[rows[np.diff(self.campaign_indices[rows], prepend=-1) > 0]]

    def exclude_campaigns(self, item_mask: BoolArray) -> CampaignMembers:
        """Return the campaigns that have no item in `item_mask`, which is indexed by id."""
        is_retained = np.isin(
            self.campaign_indices,
            self.campaign_indices[item_mask[self.ids]],
            invert=True,
            kind="table",
        )
        return CampaignMembers(self.ids[is_retained], self.campaign_indices[is_retained])

    def get_campaign_ids(self, item_id: int) -> IntArray:
        """Return the sorted ids of the campaign of `item_id`; empty if it is in none."""
        campaign_index = self.campaign_indices[self.ids == item_id].max(initial=-1)
        return np.sort(self.ids[self.campaign_indices == campaign_index])


_NO_MEMBERS = CampaignMembers(np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64))
_members_by_clusters: WeakKeyDictionary[ItemClusters, CampaignMembers] = WeakKeyDictionary()


def get_campaign_members(project: Project, index: ItemIndex) -> CampaignMembers:
    """Return the campaigns of the latest clusters, without computing any clusters."""
    clusters = get_latest_clusters(project)
    if clusters is None or len(clusters.cluster_ids) > len(index):
        return _NO_MEMBERS
    if clusters not in _members_by_clusters:
        groups = _group_campaign_ids(index, clusters, index.ids)
        ordered_groups = [_order_by_wording_frequency(ids, index.group[ids]) for ids in groups]
        _members_by_clusters[clusters] = CampaignMembers(
            np.concatenate([_NO_MEMBERS.ids, *ordered_groups]),
            np.repeat(np.arange(len(groups)), np.array([*map(len, groups)], dtype=np.int64)),
        )
    return _members_by_clusters[clusters]


def find_item_campaign(project: Project, item_id: int) -> Campaign | None:
    """Return the campaign of `item_id` in the latest clusters, or None."""
    index = project.index
    ids = get_campaign_members(project, index).get_campaign_ids(item_id)
    return _describe_campaign(project, index, ids, index.group[ids]) if len(ids) else None
