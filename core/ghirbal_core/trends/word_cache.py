"""A disk cache of the word keys of a project's items. It stores no text."""

import numpy as np

from ghirbal_core.project.project import Project
from ghirbal_core.store.array_cache import load_cached_arrays, save_cached_arrays
from ghirbal_core.trends.word_keys import WORD_KEYS_VERSION, WordKeySequences
from ghirbal_core.utils.directories import hash_project_path
from ghirbal_models.normalise import NORMALISER_VERSION
from ghirbal_models.utils.progress import ProgressCallback, iter_batches
from ghirbal_models.utils.scores import IntArray

_BATCH_SIZE = 2000


def load_word_keys(
    project: Project, item_ids: IntArray, progress: ProgressCallback
) -> WordKeySequences:
    """Return the word keys of `item_ids`, in that order. A deleted item has none."""
    path = (
        project.cache_directory
        / f"words-{hash_project_path(project.path)}-{NORMALISER_VERSION}-{WORD_KEYS_VERSION}.npz"
    )
    revision_ids = project.get_revision_ids()
    cached_ids: IntArray = np.empty(0, dtype=np.int64)
    sequences = WordKeySequences.from_texts([])
    if cached_arrays := load_cached_arrays(path, revision_ids, ["ids", "keys", "lengths"]):
        cached_ids, sequences = (
            cached_arrays["ids"],
            WordKeySequences(cached_arrays["keys"], cached_arrays["lengths"]),
        )
    missing_ids, parts = np.setdiff1d(item_ids, cached_ids), [sequences]
    try:
        parts.extend(
            _compute_item_word_keys(project, batch)
            for batch in iter_batches(missing_ids, _BATCH_SIZE, progress)
        )
    finally:  # cache the completed batches even after cancellation
        sequences = WordKeySequences.concatenate_parts(parts)
        cached_ids = np.concatenate([cached_ids, missing_ids])[: len(sequences.lengths)]
        # A concurrent erasure changes the revision ids; its items must not be cached.
        if len(parts) > 1 and revision_ids[-1] in project.get_revision_ids():
            save_cached_arrays(
                path,
                revision_ids[-1],
                {"ids": cached_ids, "keys": sequences.keys, "lengths": sequences.lengths},
            )
    order = np.argsort(cached_ids)
    return sequences.take_rows(order[np.searchsorted(cached_ids, item_ids, sorter=order)])


def _compute_item_word_keys(project: Project, item_ids: IntArray) -> WordKeySequences:
    texts = {item.id: item.text for item in project.get_items(item_ids)}
    return WordKeySequences.from_texts(texts.get(item_id, "") for item_id in item_ids.tolist())
