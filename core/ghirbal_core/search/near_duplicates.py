"""Near-duplicate clusters of a project's items, shared by splits, review, trends and campaigns."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ghirbal_core.project.grouping import get_group_keys
from ghirbal_core.project.item_index import NO_GROUP
from ghirbal_core.project.project import Project
from ghirbal_core.search.clustering import MIN_CONTENT_WORDS, ClusteringInput, cluster_signatures
from ghirbal_core.search.full_text import BATCH_SIZE, get_word_index, update_word_index
from ghirbal_core.search.signatures import TextSignatures
from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_core.store.array_cache import load_cached_arrays, save_cached_arrays
from ghirbal_core.store.fts_index import WordIndex
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import BoolArray, IntArray

# Increment when the signatures or the clustering change, to invalidate caches.
_CLUSTERS_VERSION = 1


@dataclass(frozen=True, eq=False)
class ItemClusters:
    """The arrays are indexed by item id, and cover the items that existed at `revision_id`."""

    revision_id: str
    cluster_ids: IntArray  # the lowest item id in the cluster
    is_message: BoolArray  # a post with enough words for its copies to be no coincidence

    def get_member_ids(self, item_id: int) -> IntArray:
        """Return the ids in the cluster of `item_id`, including itself."""
        if item_id >= len(self.cluster_ids):
            return np.array([item_id])
        return np.flatnonzero(self.cluster_ids == self.cluster_ids[item_id])


_clusters_by_project: WeakKeyDictionary[Project, ItemClusters] = WeakKeyDictionary()


def get_exact_keys(project: Project, ids: IntArray, progress: ProgressCallback) -> IntArray:
    """Return a key for each of `ids` that is equal among texts with the same letters."""
    group_keys = get_group_keys(project, ids, progress)
    return np.where(group_keys == NO_GROUP, ids, group_keys)


def _assign_cluster_ids(
    signatures: TextSignatures, exact_keys: IntArray, form: TextForm
) -> IntArray:
    """Return the id of the first item in each item's cluster.

    Only posts are clustered by wording: a pair's label depends on its claim, and an essay's on its
    writer.
    """
    if form is TextForm.POST:
        return signatures.ids[cluster_signatures(signatures, exact_keys)]
    _, first_rows, inverse = np.unique(exact_keys, return_index=True, return_inverse=True)
    return signatures.ids[first_rows[inverse]]


def cluster_items(
    project: Project, ids: IntArray, progress: ProgressCallback = ignore_progress
) -> IntArray:
    """Return a cluster id for each of `ids`, equal among near-duplicates.

    Reads only those items.
    """
    parts = []
    for batch_ids in iter_batches(np.unique(ids), BATCH_SIZE, progress):
        items = project.get_items(batch_ids)
        parts.append(
            TextSignatures.from_texts(
                [item.id for item in items],
                [item.text for item in items],
                [tokenise_text(item.text) for item in items],
            )
        )
    signatures = TextSignatures.concatenate_parts(parts)
    exact_keys = get_exact_keys(project, signatures.ids, progress)
    cluster_ids = np.arange(ids.max(initial=0) + 1)
    cluster_ids[signatures.ids] = _assign_cluster_ids(signatures, exact_keys, project.task.form)
    return cluster_ids[ids]


@dataclass(frozen=True)
class _ClusteringJob:
    """Picklable, so that a worker process can run it. `exact_keys` is indexed by item id."""

    word_index: WordIndex
    exact_keys: IntArray
    form: TextForm

    def compute_clusters(self) -> ItemClusters:
        size = len(self.exact_keys)
        signatures = TextSignatures.concatenate_parts(
            list(map(TextSignatures.from_bytes, self.word_index.read_signatures()))
        )
        signatures = signatures.select_texts(signatures.ids < size)  # an import may have followed
        cluster_ids, is_message = np.arange(size), np.zeros(size, dtype=bool)
        ids, exact_keys = signatures.ids, self.exact_keys[signatures.ids]
        if self.form is TextForm.POST:
            is_message[ids] = signatures.count_content_words() >= MIN_CONTENT_WORDS
            clustering_input = ClusteringInput.from_signatures(signatures, exact_keys)
            del signatures, exact_keys  # a third of the peak memory
            cluster_ids[ids] = ids[clustering_input.compute_clusters()]
        else:
            cluster_ids[ids] = _assign_cluster_ids(signatures, exact_keys, self.form)
        return ItemClusters(self.word_index.revision_ids[-1], cluster_ids, is_message)


def _get_cache_path(project: Project) -> Path:
    return get_word_index(project).path.with_suffix(f".clusters-{_CLUSTERS_VERSION}.npz")


def get_latest_clusters(project: Project) -> ItemClusters | None:
    """Return the clusters last computed, which may lack recent imports. Never computes any."""
    revision_ids, clusters = project.get_revision_ids(), _clusters_by_project.get(project)
    if clusters and clusters.revision_id in revision_ids:
        return clusters
    names = ["stamp", "cluster_ids", "is_message"]
    if not (arrays := load_cached_arrays(_get_cache_path(project), revision_ids, names)):
        return None
    clusters = ItemClusters(arrays["stamp"].item(), arrays["cluster_ids"], arrays["is_message"])
    _clusters_by_project[project] = clusters
    return clusters


def are_clusters_current(project: Project) -> bool:
    clusters = get_latest_clusters(project)
    return not project.index.present[len(clusters.cluster_ids) if clusters else 0 :].any()


def update_clusters(
    project: Project,
    progress: ProgressCallback = ignore_progress,
    executor: Callable[[Callable[[], ItemClusters]], Any] = lambda run: run(),
) -> ItemClusters:
    """Return the clusters of all items. `executor` may compute them in a worker process."""
    clusters = get_latest_clusters(project)
    if clusters and are_clusters_current(project):
        return clusters
    index = project.index
    update_word_index(project, progress)
    ids, exact_keys = index.ids, np.arange(len(index))
    exact_keys[ids] = get_exact_keys(project, ids, progress)
    job = _ClusteringJob(get_word_index(project), exact_keys, project.task.form)
    new_clusters: ItemClusters = executor(job.compute_clusters)
    with project.lock:
        if new_clusters.revision_id in project.get_revision_ids():  # no item was removed meanwhile
            _clusters_by_project[project] = new_clusters
            arrays = {
                "cluster_ids": new_clusters.cluster_ids,
                "is_message": new_clusters.is_message,
            }
            save_cached_arrays(_get_cache_path(project), new_clusters.revision_id, arrays)
    return new_clusters
