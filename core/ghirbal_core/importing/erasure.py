"""Permanent deletion of posts from a project file, and from its versions, caches and backups."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto

from ghirbal_core.importing.erasure_plan import (
    ErasurePlan,
    ErasureSelection,
    plan_selection,
)
from ghirbal_core.project.locks import item_write_lock
from ghirbal_core.project.project import Project
from ghirbal_core.retraining import orchestration
from ghirbal_core.retraining.retraining_job import NoTrainingDataError
from ghirbal_core.store import backups, deletion, derived_files
from ghirbal_core.store.deletion import ErasedContent
from ghirbal_core.store.transaction import Transaction
from ghirbal_core.utils.directories import delete_directory
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_models.utils.atomic_write import delete_partial_files
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError


class ErasurePolicy(Enum):
    """What a merge does with erasures that were made in another copy."""

    ASK = auto()  # raise `ErasureConsentError` if they would remove anything
    ACCEPT = auto()
    IGNORE = auto()


class ErasureConsentError(GhirbalError):
    """A merge would erase posts, and nothing has been changed."""

    def __init__(self, plan: ErasurePlan) -> None:
        super().__init__("Another copy has erased posts that this project or its backups hold.")
        self.plan = plan


def propagate_erasures(
    project: Project,
    copies: Sequence[Project],
    policy: ErasurePolicy,
    progress: ProgressCallback = ignore_progress,
) -> int:
    """Apply the erasures of `copies` that `project` lacks. Return the number of items deleted."""
    if policy is ErasurePolicy.IGNORE:
        return 0
    tombstones = set[bytes]().union(*(copy.read(deletion.read_tombstones) for copy in copies))
    tombstones -= project.read(deletion.read_tombstones)
    plan = plan_selection(project, ErasureSelection(tombstones), progress)
    if plan.removes_content and policy is ErasurePolicy.ASK:
        raise ErasureConsentError(plan)
    return apply_erasure(project, plan, progress)


def apply_erasure(
    project: Project, plan: ErasurePlan, progress: ProgressCallback = ignore_progress
) -> int:
    """Carry out `plan`, and return the number of items deleted from `project`.

    The project file is modified last, so a failed or cancelled call can be repeated.
    """
    if not plan.tombstones:
        return 0

    def erase_content(transaction: Transaction, content: ErasedContent | None = None) -> None:
        if content is None:
            content = plan.finder.find_content(transaction.connection)
        deletion.delete_content(transaction, plan.tombstones, content)
        if plan.content.item_ids or plan.backup_posts:
            deletion.discard_weights(transaction, plan.first_training_time)

    with item_write_lock, backups.backup_lock:
        files = project.read(derived_files.find_derived_files, project.file_id, project.path)
        for completed_count, path in enumerate(files.backup_paths):
            progress(completed_count, len(files.backup_paths) + 1)
            derived_files.erase_in_backup(path, erase_content)
        content = plan.content
        if project.get_revision_ids()[-1] != plan.revision_id:  # a watched directory was imported
            content = project.read(plan.finder.find_content)
        with project.lock:
            with translate_os_errors(project.path):
                delete_partial_files(project.path)
            for directory in files.cache_directories:
                delete_directory(directory)
            with project.transaction() as transaction:
                erase_content(transaction, content)
            project.compact_if_needed()
            delete_directory(project.cache_directory)  # a background job may have written to it
    relearn_discarded_version(project)
    return len(content.item_ids)


def relearn_discarded_version(project: Project) -> None:
    """If an erasure deleted the active version's weights, train on its remaining labels again."""
    numbers_by_pack_id = project.read(deletion.read_versions_to_relearn)
    if not (numbers_by_pack_id and project.is_writable) or project.missing_pack_name:
        return
    pack_ids = project.get_model().pack_id_history
    numbers = [numbers_by_pack_id.pop(key) for key in pack_ids if key in numbers_by_pack_id]
    if numbers and project.shows_scores and project.get_model().version < numbers[0]:
        with suppress(NoTrainingDataError, orchestration.StaleResultError):
            job = orchestration.prepare_migration_job(project, numbers[0])
            orchestration.record_result(project, job, job.train_adapter())
    with project.transaction() as transaction:
        deletion.write_versions_to_relearn(transaction, numbers_by_pack_id)
