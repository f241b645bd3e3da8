"""Migrating a project from an earlier release's starter pack to the current one.

An adapter is valid only for the pack that it was trained on, so it is retrained from its labels.
"""

from contextlib import suppress
from dataclasses import replace

from ghirbal_core.project.project import Project
from ghirbal_core.retraining import orchestration
from ghirbal_core.retraining.retraining_job import NoTrainingDataError
from ghirbal_core.store import versions
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress


def migrate_to_current_pack(project: Project, progress: ProgressCallback = ignore_progress) -> None:
    """Retrain the pending version on the current pack.

    A read-only project holds the result in memory only.
    """
    model = project.get_model()
    model.delete_outdated_features()
    if not (version_number := project.pending_migration_version):
        return
    with suppress(NoTrainingDataError):
        job = orchestration.prepare_migration_job(project, version_number)
        result = job.train_adapter(progress)
        if project.is_writable:
            orchestration.record_result(project, job, result)
        elif result.weights:
            project.set_unsaved_model(
                replace(model, version=version_number, weights=result.weights)
            )
    if project.is_writable and not project.get_model().version:
        with project.transaction() as transaction:
            versions.set_active_version(transaction, model.manifest.id, 0)
