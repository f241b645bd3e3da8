"""The page for a first import, which also sets the new project's task and file path."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from ghirbal.window.components.project_opening import open_project
from ghirbal.window.screens.imports.import_page import ImportPage
from ghirbal.window.screens.imports.import_source import ImportSource
from ghirbal.window.screens.imports.task_editor import TaskEditor
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import select_output_path
from ghirbal.window.toolkit.localisation import set_label_titles, tr
from ghirbal.window.toolkit.widgets import create_button, create_label, create_row, format_tooltip
from ghirbal_core.domain.codebook_catalogue import build_task_codebook
from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.formats.values.time_zones import get_machine_time_zone_name
from ghirbal_core.importing.answer_parsing import adapt_read_options
from ghirbal_core.importing.importer import ImportReport
from ghirbal_core.project.project import PROJECT_SUFFIX, Project
from ghirbal_core.services.project_loading import create_project
from ghirbal_core.utils.directories import get_projects_directory
from ghirbal_models.task import HATE

ProjectCallback = Callable[[Project, ImportReport | None], None]


def find_unused_path(default_path: Path) -> Path:
    candidates = (default_path.with_stem(f"{default_path.stem} {number}") for number in count(2))
    return (
        next(path for path in candidates if not path.exists())
        if default_path.exists()
        else default_path
    )


class NewProjectPage(ImportPage):
    def __init__(
        self, source: ImportSource, on_project_ready: ProjectCallback, on_cancel: Callable[[], None]
    ) -> None:
        super().__init__(
            source,
            HATE,
            build_task_codebook(HATE),
            get_machine_time_zone_name(),
            tr("Start reviewing"),
            self._create_project,
            on_cancel,
        )
        self._on_project_ready = on_project_ready
        self.task_editor = TaskEditor()
        self.task_editor.changed.connect(self._handle_task_change)
        self.changed.connect(self._handle_preview_change)
        self.extras_layout.addWidget(self.task_editor)
        default_path = get_projects_directory() / f"{source.stem}{PROJECT_SUFFIX}"
        if default_path.exists():
            open_button = create_button(
                tr("Open it"),
                lambda: open_project(self, default_path, self._attach_existing_project),
                "quiet",
            )
            self.task_editor.header_layout.addLayout(
                create_row(
                    create_label(tr("You have a project of this name."), "muted"), open_button
                )
            )
        self._path_label = create_label("", "caption")
        self.footer_layout.insertWidget(0, self._path_label)
        self.footer_layout.insertWidget(1, create_button(tr("Change…"), self._select_path, "quiet"))
        self._set_path(find_unused_path(default_path))

    def update_start_button(self) -> None:
        self.start_button.setEnabled(self.is_ready and self.task_editor.task is not None)

    def _attach_existing_project(self, project: Project) -> None:
        self._on_project_ready(project, None)

    def _set_path(self, path: Path) -> None:
        self.path = path
        short_path = Path(*path.parts[-3:])
        self._path_label.setText(tr("Saved as you work, in {path}", path=short_path))
        self._path_label.setToolTip(format_tooltip(str(path)))

    def _select_path(self) -> None:
        def apply_path(path: Path) -> None:
            project_path = (
                path
                if path.suffix == PROJECT_SUFFIX
                else path.with_name(path.name + PROJECT_SUFFIX)
            )
            self._set_path(find_unused_path(project_path))

        select_output_path(self, tr("Where to keep the project"), self.path, apply_path)

    def _handle_preview_change(self) -> None:
        previews = (form.preview for form in self.list_included_forms())
        if preview := next(previews, None):
            self.task_editor.update_from_preview(preview)

    def _handle_task_change(self) -> None:
        # Keys and hints do not affect parsing, and reloading the preview resets the label map.
        codebook = self.task_editor.codebook
        task = self.task_editor.task and replace(self.task_editor.task, keys=(), hints=())
        read_options, new_read_options = (
            adapt_read_options(ReadOptions(), entry) for entry in (self.codebook, codebook)
        )
        set_label_titles(codebook.label_question.options)
        if task and (task != self.task or read_options != new_read_options):
            self.set_task(task, codebook)
        self.update_start_button()

    def _create_project(self) -> None:
        task, path, import_job = self.task_editor.task, self.path, self.build_import_job()
        codebook = self.task_editor.codebook
        assert task is not None
        run_job(
            self,
            tr("Importing…"),
            lambda progress: create_project(
                path, task, lambda project: import_job(project, progress), codebook
            ),
            lambda result: self._on_project_ready(*result),
            self.show_read_error,
        )
