"""The page that previews the selected files, each with its own form, before they are imported."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from ghirbal.window.screens.imports.file_list import ImportFileList
from ghirbal.window.screens.imports.import_form import ImportForm
from ghirbal.window.screens.imports.import_source import FileSource, ImportSource
from ghirbal.window.state.base_screen import SCREEN_MARGIN
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.commands import WindowCommand, bind_command
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
)
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.rows import FileNotice, InputRow, RejectedLine
from ghirbal_core.importing.answer_parsing import adapt_read_options
from ghirbal_core.importing.importer import ImportReport, import_rows
from ghirbal_core.project.project import Project
from ghirbal_models.task import Task
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_resources.messages import GhirbalError

# The files share this many rows for their counts, so that a preview takes a few seconds at most.
MAX_COUNTED_ROWS = 60_000
MIN_COUNTED_ROWS_PER_FILE = 1000


class ImportPage(QWidget):
    """Shows an `ImportForm` for each file. Enter starts the import, and Escape cancels it."""

    changed = Signal()

    def __init__(
        self,
        source: ImportSource,
        task: Task,
        codebook: Codebook,
        time_zone: str,
        action_text: str,
        on_start: Callable[[], None],
        on_cancel: Callable[[], None],
    ) -> None:
        super().__init__()
        self.source, self.task, self._time_zone = source, task, time_zone
        self.forms: list[ImportForm] = []
        self._last_read_index = 0  # written by the import job
        self.file_list = ImportFileList()
        self._form_stack = QStackedWidget()
        self.file_list.currentCellChanged.connect(self._show_current_form)
        self.file_list.inclusion_changed.connect(self._handle_change)
        self.levantine_checkbox = QCheckBox(tr("Keep only Levantine texts"))
        self.reviewer_input = QLineEdit(placeholderText=tr("Optional"))
        self.reviewer_input.setAccessibleName(tr("Who gave these labels?"))
        self.reviewer_input.setMaximumWidth(scale_pixels(200))
        self._reviewer_field = QWidget()
        self._reviewer_field.setLayout(
            create_row(create_label(self.reviewer_input.accessibleName()), self.reviewer_input)
        )
        self.copy_button = create_button(
            tr("Use these choices for files with the same columns"), self._copy_options, "quiet"
        )
        self.start_button = create_button(action_text, on_start, "primary")
        self.extras_layout = create_column()
        self.footer_layout = create_row(
            STRETCH, create_button(tr("Cancel"), on_cancel), self.start_button
        )
        self._hint_label = create_label(tr("Reading the file…"), "muted")
        body_layout = create_column(
            self.file_list,
            self._form_stack,
            create_row(
                self.levantine_checkbox, self._reviewer_field, STRETCH, self.copy_button, spacing=24
            ),
            spacing=12,
        )
        body_layout.setStretchFactor(self._form_stack, 1)
        body = create_scroll_area(body_layout)
        heading = create_column(
            create_label(source.name, "title", wrap=True), self._hint_label, spacing=0
        )
        layout = create_column(
            heading, self.extras_layout, body, self.footer_layout, spacing=14, margin=SCREEN_MARGIN
        )
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        for widget in (self.file_list, self._reviewer_field, self.copy_button):
            widget.hide()
        self.start_button.setEnabled(False)
        self.set_task(task, codebook)
        bind_command(self, WindowCommand(action_text, self.start_button.click, ("Return", "Enter")))
        bind_command(self, WindowCommand(tr("Cancel"), on_cancel, ("Esc",)))
        AsyncQuery(self, self._create_forms).submit_request(source.list_files)

    @property
    def form(self) -> ImportForm:
        """The form of the selected file."""
        return self.forms[self._form_stack.currentIndex()]

    @property
    def is_ready(self) -> bool:
        forms = self.list_included_forms()
        return bool(forms) and all(form.is_ready for form in forms)

    def list_included_forms(self) -> list[ImportForm]:
        return [form for row, form in enumerate(self.forms) if self.file_list.is_included(row)]

    def set_task(self, task: Task, codebook: Codebook) -> None:
        self.task, self.codebook = task, codebook
        self.levantine_checkbox.setVisible(task.language == "ar")
        for form in self.forms:
            form.codebook = codebook
            form.set_task(task)

    def update_start_button(self) -> None:
        self.start_button.setEnabled(self.is_ready)

    def build_import_job(self) -> Callable[[Project, ProgressCallback], ImportReport]:
        """Return a function that imports with the current options, to run in another thread."""
        files = [
            (self.forms.index(form), form.source, form.options)
            for form in self.list_included_forms()
        ]
        name = (
            self.source.name
            if len(self.forms) == 1
            else ", ".join(file.name for _, file, _ in files)
        )
        reviewer = self.reviewer_input.text().strip() if self._reviewer_field.isVisible() else ""
        levantine_only = self.levantine_checkbox.isVisible() and self.levantine_checkbox.isChecked()

        def iter_lines(project: Project) -> Iterator[InputRow | RejectedLine | FileNotice]:
            for index, file, options in files:
                self._last_read_index = index
                yield from file.read_records(
                    project.task, adapt_read_options(options, project.codebook)
                )

        return lambda project, progress: import_rows(
            project,
            name,
            iter_lines(project),
            reviewer or None,
            progress,
            levantine_only=levantine_only,
        )

    def show_read_error(self, error: GhirbalError) -> None:
        """Show `error` in the form of the file that was being read."""
        self.file_list.setCurrentCell(self._last_read_index, 0)
        self.form.show_read_error(error)

    def _create_forms(self, files: list[FileSource]) -> None:
        max_row_count = max(MIN_COUNTED_ROWS_PER_FILE, MAX_COUNTED_ROWS // len(files))
        self.forms = [
            ImportForm(file, self.task, self.codebook, self._time_zone, max_row_count)
            for file in files
        ]
        has_several_files = len(files) > 1
        for form in self.forms:
            form.summary_label.setVisible(not has_several_files)
            form.changed.connect(self._handle_change)
            self._form_stack.addWidget(form)
        self.file_list.show_forms(self.forms)
        self.file_list.setVisible(has_several_files)
        self._hint_label.setText(
            tr("Select a file to check its columns. Untick a file to leave it out.")
            if has_several_files
            else tr("Check that Ghirbal has found the right columns.")
        )

    def _show_current_form(self, row: int) -> None:
        self._form_stack.setCurrentIndex(row)
        self._handle_change()

    def _list_similar_forms(self) -> list[ImportForm]:
        """Return the forms of the files with the selected file's columns, and other options."""
        return [
            form
            for form in self.forms
            if form.preview
            and self.form.preview
            and form.preview.columns == self.form.preview.columns
            and form.options != self.form.options
        ]

    def _copy_options(self) -> None:
        for form in self._list_similar_forms():
            form.set_options(self.form.options)
        self.setFocus()  # the button is hidden now, and the focus would move to Cancel

    def _handle_change(self) -> None:
        has_labels = any(
            form.preview and form.preview.label_column for form in self.list_included_forms()
        )
        self._reviewer_field.setVisible(has_labels)
        self.copy_button.setVisible(self.form.is_ready and bool(self._list_similar_forms()))
        self.update_start_button()
        self.changed.emit()
