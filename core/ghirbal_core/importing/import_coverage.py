"""The platforms and date range of the posts that each import added."""

from dataclasses import dataclass

import numpy as np

from ghirbal_core.project.item_index import NO_TIME
from ghirbal_core.project.project import Project


@dataclass(frozen=True)
class ImportCoverage:
    platforms: tuple[str, ...] = ()
    time_range: tuple[int, int] | None = None  # the earliest and latest Unix times


def compute_import_coverage(project: Project) -> dict[int, ImportCoverage]:
    """Return the coverage of each import that added a post, by import id."""
    with project.lock:
        index = project.index
        ids = index.ids[np.argsort(index.import_id[index.ids], kind="stable")]
        import_ids, starts = np.unique(index.import_id[ids], return_index=True)
        coverage = {}
        for import_id, item_ids in zip(import_ids.tolist(), np.split(ids, starts)[1:], strict=True):
            times = index.time[item_ids]
            times = times[times != NO_TIME]
            platform_indices = np.flatnonzero(np.bincount(index.platform[item_ids]))
            coverage[import_id] = ImportCoverage(
                tuple(sorted(index.platform_names[code] for code in platform_indices if code)),
                (int(times.min()), int(times.max())) if len(times) else None,
            )
        return coverage
