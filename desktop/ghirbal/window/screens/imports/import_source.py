"""The source of an import (files or pasted text), and the dialogs that select one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ghirbal.window.toolkit.commands import WindowCommand, bind_command
from ghirbal.window.toolkit.dialogs import BaseDialog, select_directory, select_files
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_label
from ghirbal_core.domain.rows import FileNotice, InputRow, ReadOptions, RejectedLine
from ghirbal_core.formats.readers import file_reader
from ghirbal_core.formats.streams.input_files import InputFile, list_input_files
from ghirbal_core.formats.tables.preview import FilePreview
from ghirbal_models.task import Task


@dataclass(frozen=True)
class ImportSource:
    """The files at `paths`, or `pasted_text` if `paths` is empty."""

    paths: tuple[Path, ...] = ()
    pasted_text: str = ""

    @property
    def name(self) -> str:
        if len(self.paths) > 1:
            return tr(
                "{name} and {count:,} other file",
                "{name} and {count:,} other files",
                name=self.paths[0].name,
                count=len(self.paths) - 1,
            )
        return self.paths[0].name if self.paths else tr("Pasted posts")

    @property
    def stem(self) -> str:
        """The default name of a new project, which is also the title of its report."""
        if len(self.paths) > 1:
            return f"{tr('Posts')} {date.today():%Y-%m}"
        return self.paths[0].stem if self.paths else self.name

    def list_files(self) -> list[FileSource]:
        if not self.paths:
            return [FileSource(self.name, pasted_text=self.pasted_text)]
        return [FileSource(file.name, file) for file in list_input_files(self.paths)]


@dataclass(frozen=True)
class FileSource:
    """One file of an import, or `pasted_text` if `input_file` is None."""

    name: str
    input_file: InputFile | None = None
    pasted_text: str = ""

    def read_preview(self, task: Task, options: ReadOptions) -> FilePreview:
        if self.input_file:
            return file_reader.preview_file(self.input_file, task, options)
        return file_reader.preview_pasted_text(self.pasted_text, task, options)

    def read_records(
        self, task: Task | None, options: ReadOptions
    ) -> Iterator[InputRow | RejectedLine | FileNotice]:
        if self.input_file:
            return file_reader.read_input_file(self.input_file, task, options)
        return file_reader.read_pasted_text(self.pasted_text, task, options)


SourceCallback = Callable[[ImportSource], object]


def select_import_files(parent: QWidget, on_selected: SourceCallback) -> None:
    select_files(
        parent, tr("Choose files of posts"), lambda paths: on_selected(ImportSource(tuple(paths)))
    )


def select_import_directory(parent: QWidget, on_selected: SourceCallback) -> None:
    select_directory(
        parent, tr("Choose a folder of posts"), lambda path: on_selected(ImportSource((path,)))
    )


def open_paste_dialog(parent: QWidget, on_selected: SourceCallback) -> None:
    PasteDialog(parent, on_selected).open()


class PasteDialog(BaseDialog):
    def __init__(self, parent: QWidget, on_selected: SourceCallback) -> None:
        super().__init__(parent, tr("Paste posts"), 620)
        self._on_selected = on_selected
        self.text_input = QPlainTextEdit(QGuiApplication.clipboard().text(), tabChangesFocus=True)
        self.text_input.setAccessibleName(tr("Pasted posts"))
        self.text_input.setMinimumHeight(scale_pixels(240))
        hint = tr("One post on each line, or cells copied from a spreadsheet.")
        self.add_content(create_label(hint, "muted", wrap=True), self.text_input)
        self.add_primary_button(tr("Continue"), self._submit_text)
        bind_command(self, WindowCommand(tr("Continue"), self._submit_text, ("Ctrl+Return",)))
        self.text_input.setFocus()

    def _submit_text(self) -> None:
        # toPlainText would replace no-break spaces, and item text must be stored unmodified.
        pasted_text = self.text_input.document().toRawText().replace("\u2029", "\n")
        self.accept()
        if pasted_text.strip():
            self._on_selected(ImportSource(pasted_text=pasted_text))
