"""Rows of a snapshot, with the words and phrases of their texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ghirbal_core.project.project import Project
from ghirbal_core.search.near_duplicates import update_clusters
from ghirbal_core.trends.deduplication import deduplicate_by_period
from ghirbal_core.trends.snapshot import TrendSnapshot
from ghirbal_core.trends.term_matrix import TermMatrix
from ghirbal_core.trends.word_cache import load_word_keys
from ghirbal_core.trends.word_keys import find_surface_form
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import IntArray

_SURFACE_FORM_SAMPLE_SIZE = 15


@dataclass(frozen=True)
class TermSample:
    """Some `rows` of a snapshot, with their terms. Its methods take `indices` into `rows`."""

    project: Project
    snapshot: TrendSnapshot
    rows: IntArray
    terms: TermMatrix
    cluster_ids: IntArray  # equal among near-duplicates

    @cached_property
    def period_indices(self) -> IntArray:
        return self.snapshot.timeline.period_indices[self.rows]

    def deduplicate_indices(self, indices: IntArray) -> IntArray:
        return indices[deduplicate_by_period(self.cluster_ids[indices], np.zeros_like(indices))]

    def take_rows(self, indices: IntArray) -> TermSample:
        return TermSample(
            self.project,
            self.snapshot,
            self.rows[indices],
            self.terms.take_rows(indices),
            self.cluster_ids[indices],
        )

    def get_visible_ids(self, indices: IntArray) -> IntArray:
        return self.snapshot.get_visible_ids(self.rows[indices])

    def format_term(
        self, column: int, row_indices: IntArray | None = None, *, whole_phrase: bool = False
    ) -> str:
        indices = self.terms.get_rows_with_term(column) if row_indices is None else row_indices
        indices = indices[:: max(1, len(indices) // _SURFACE_FORM_SAMPLE_SIZE)]
        texts = (
            item.text for item in self.project.get_items(self.snapshot.ids[self.rows[indices]])
        )
        return find_surface_form(int(self.terms.keys[column]), texts, whole_phrase=whole_phrase)

    def format_terms(self, columns: Sequence[int] | IntArray) -> tuple[str, ...]:
        return tuple(filter(None, map(self.format_term, columns)))


def load_term_samples(
    project: Project,
    row_sets: Sequence[tuple[TrendSnapshot, IntArray]],
    progress: ProgressCallback,
) -> list[TermSample]:
    """Return a sample for each (snapshot, rows) pair, reading all of their words in one pass."""
    id_sets = [snapshot.ids[rows] for snapshot, rows in row_sets]
    word_keys = load_word_keys(project, np.concatenate(id_sets), progress)
    cluster_ids = update_clusters(project, progress).cluster_ids
    starts = np.cumsum([0, *map(len, id_sets)])
    return [
        TermSample(
            project,
            snapshot,
            rows,
            TermMatrix.from_word_keys(word_keys.take_rows(start + np.arange(len(rows)))),
            cluster_ids[ids],
        )
        for start, ids, (snapshot, rows) in zip(starts, id_sets, row_sets, strict=False)
    ]
