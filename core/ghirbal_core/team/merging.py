"""Merging project copies.

A merge is a set union: commutative, idempotent and independent of clocks.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ghirbal_core.annotation.answers import find_answer_disputes
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.importing.erasure import ErasurePolicy, propagate_erasures
from ghirbal_core.project.codebook_changes import adopt_missing_entries, update_derived_data
from ghirbal_core.project.locks import item_write_lock
from ghirbal_core.project.project import Project
from ghirbal_core.store import imports, merging
from ghirbal_core.store.codebook import read_initial_task
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class MergeReport:
    added_item_count: int
    added_decision_count: int
    erased_count: int  # items deleted because another copy had erased them
    conflict_count: int  # items whose labels or answers differ, in the whole project

    def to_json(self) -> dict[str, object]:
        return {
            "items": self.added_item_count,
            "decisions": self.added_decision_count,
            "erased": self.erased_count,
            "conflicts": self.conflict_count,
        }


def merge_copies(
    project: Project,
    paths: Sequence[Path],
    progress: ProgressCallback = ignore_progress,
    *,
    erasures: ErasurePolicy = ErasurePolicy.ASK,
) -> MergeReport:
    """Merge the copies at `paths` into `project`.

    All are validated first, and each is merged atomically.
    """
    with item_write_lock, ExitStack() as stack:
        copies = [stack.enter_context(Project(path, writable=False)) for path in paths]
        for project_copy in copies:
            if not _has_compatible_labels(project, project_copy):
                raise GhirbalError(
                    "{path} has other labels ({labels}), so it is not a copy of this project.",
                    path=project_copy.path,
                    labels=", ".join(project_copy.task.labels),
                )
            if (project_copy.task.name, project_copy.task.form) != (
                project.task.name,
                project.task.form,
            ):
                raise GhirbalError(
                    "{path} has another task, so it is not a copy of this project.",
                    path=project_copy.path,
                )
        copies = [
            project_copy for project_copy in copies if not project_copy.path.samefile(project.path)
        ]
        erased_count = propagate_erasures(project, copies, erasures, progress)
        project.create_backup()
        item_count = decision_count = 0
        for completed_count, project_copy in enumerate(copies):
            progress(completed_count, len(copies))
            with project.transaction(attach=project_copy) as transaction:
                previous_codebook = project.codebook
                item_count += merging.copy_items(transaction)
                adopt_missing_entries(transaction, project_copy.codebook)
                update_derived_data(transaction, previous_codebook)
                decision_count += merging.copy_decisions(transaction)
                imports.purge_undone_imports(transaction)
    conflict_count = project.count_by_status(ConsensusStatus.DISPUTED)
    conflict_count += len(find_answer_disputes(project, project.index))
    return MergeReport(item_count, decision_count, erased_count, conflict_count)


def _has_compatible_labels(project: Project, project_copy: Project) -> bool:
    """Return whether both have the same labels now, or had them when they were created."""
    labels, copy_labels = (
        {frozenset(task.labels) for task in (opened.task, opened.read(read_initial_task))}
        for opened in (project, project_copy)
    )
    return not labels.isdisjoint(copy_labels)
