"""Opens a project or the sample, and restores a backup of a corrupt project."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog, select_output_path
from ghirbal.window.toolkit.localisation import format_timestamp, tr, translate_message
from ghirbal.window.toolkit.notifications import show_error
from ghirbal.window.toolkit.widgets import create_label
from ghirbal_core.domain.codebook_catalogue import get_monitoring_codebook
from ghirbal_core.domain.custom_task import TaskOptions, build_custom_task
from ghirbal_core.importing.importer import import_files
from ghirbal_core.project.project import PROJECT_SUFFIX, Project
from ghirbal_core.project.recovery import Backup, CorruptDatabaseError, list_backups, restore_backup
from ghirbal_core.services.project_loading import create_project, preload_model
from ghirbal_core.team.next_project import create_next_project
from ghirbal_core.utils.directories import get_data_directory
from ghirbal_models.task import HATE
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_resources import SAMPLE_POSTS_PATH
from ghirbal_resources.messages import GhirbalError

ProjectOpenedCallback = Callable[[Project], None]


def open_project(parent: QWidget, path: Path, on_opened: ProjectOpenedCallback) -> None:
    def handle_error(error: GhirbalError) -> None:
        if isinstance(error, CorruptDatabaseError) and list_backups(path):
            RestoreBackupDialog(
                parent, path, translate_message(error.message), on_opened, lambda: None
            ).open()
        else:
            show_error(parent, translate_message(error.message))

    title = tr("Opening {name}…", name=path.stem)
    run_job(
        parent,
        title,
        lambda progress: preload_model(Project(path), progress),
        on_opened,
        handle_error,
    )


def open_sample(parent: QWidget, on_opened: ProjectOpenedCallback) -> None:
    """Open the sample project, creating it on first use. Its labels persist."""
    path = get_data_directory() / f"sample{PROJECT_SUFFIX}"

    def create_sample_project(progress: ProgressCallback) -> Project:
        run_import = partial(import_files, paths=[SAMPLE_POSTS_PATH], progress=progress)
        codebook = get_monitoring_codebook()
        task = codebook.build_task(build_custom_task(TaskOptions(HATE.labels), rows=()))
        return create_project(path, task, run_import, codebook)[0]

    if path.exists():
        open_project(parent, path, on_opened)
    else:
        run_job(parent, tr("Opening the sample…"), create_sample_project, on_opened)


def start_next_project(parent: QWidget, source: Project, on_opened: ProjectOpenedCallback) -> None:
    """Ask for a path, and create the next period's project there."""

    def create_at(path: Path) -> None:
        run_job(
            parent,
            tr("Starting the new project…"),
            lambda progress: preload_model(create_next_project(source, path, progress), progress),
            on_opened,
        )

    month = datetime.now(source.time_zone).strftime("%Y-%m")
    stem = re.sub(r" \d{4}-\d\d$", "", source.path.stem)
    default_path = source.path.with_name(f"{stem} {month}{PROJECT_SUFFIX}")
    select_output_path(parent, tr("Start next month"), default_path, create_at)


def show_restore_dialog(
    parent: QWidget, path: Path, on_opened: ProjectOpenedCallback, close_project: Callable[[], None]
) -> None:
    if list_backups(path):
        warning = tr("The project goes back to how it was at the time you choose.")
        RestoreBackupDialog(parent, path, warning, on_opened, close_project).open()
    else:
        show_error(parent, tr("This project has no backup yet. Ghirbal makes them as you work."))


class RestoreBackupDialog(BaseDialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        reason: str,
        on_opened: ProjectOpenedCallback,
        close_project: Callable[[], None],
    ) -> None:
        super().__init__(parent, tr("Restore a backup"))
        self._parent_widget, self._project_path, self._on_opened, self._close_project = (
            parent,
            path,
            on_opened,
            close_project,
        )
        self._backups = list_backups(path)
        self._backup_list = QListWidget()
        self._backup_list.setAccessibleName(tr("Backups"))
        self._backup_list.addItems([format_timestamp(backup.time) for backup in self._backups])
        self._backup_list.setCurrentRow(0)
        retention_note = tr("The file that it replaces is kept beside the backups.")
        self.add_content(
            create_label(reason, wrap=True),
            self._backup_list,
            create_label(retention_note, "muted", wrap=True),
        )
        self.add_primary_button(
            tr("Restore"),
            lambda: self._restore_backup(self._backups[self._backup_list.currentRow()]),
        )
        self._backup_list.setFocus()

    def _restore_backup(self, backup: Backup) -> None:
        parent, path, on_opened = self._parent_widget, self._project_path, self._on_opened
        self.accept()
        self._close_project()
        run_job(
            parent,
            tr("Restoring…"),
            lambda _: restore_backup(path, backup),
            lambda _: open_project(parent, path, on_opened),
        )
