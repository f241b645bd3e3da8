"""Creating a project and preloading its model."""

from collections.abc import Callable
from pathlib import Path

from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.importing.erasure import relearn_discarded_version
from ghirbal_core.importing.importer import ImportReport
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import sync_index_with_model
from ghirbal_core.retraining.pack_migration import migrate_to_current_pack
from ghirbal_core.utils.directories import create_private_directory
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_models.task import Task
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress


def preload_model(project: Project, progress: ProgressCallback = ignore_progress) -> Project:
    """Migrate `project` to the current pack and load its model and index, so that the main thread
    does not block on them. Close `project` on failure.
    """
    try:
        relearn_discarded_version(project)
        migrate_to_current_pack(project, progress)
        sync_index_with_model(project)[0].score_texts([""])
    except BaseException:
        project.close()
        raise
    return project


def create_project(
    path: Path,
    task: Task,
    run_import: Callable[[Project], ImportReport],
    codebook: Codebook | None = None,
) -> tuple[Project, ImportReport]:
    """Create a project at `path` and call `run_import` on it.

    Delete the project if that fails or is cancelled.
    """
    with translate_os_errors(path.parent):
        create_private_directory(path.parent)
    project = Project.create(path, task, codebook)
    try:
        report = run_import(project)
    except BaseException:
        project.close_and_delete()
        raise
    return preload_model(project), report
