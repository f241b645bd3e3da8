"""The dialog that edits a codebook: a list of its questions and options, and a form for one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ghirbal.window.components.codebook_entry_form import CodebookEntryForm
from ghirbal.window.components.codebook_formatting import format_title_with_severity, get_title
from ghirbal.window.toolkit.dialogs import BaseDialog, select_files, select_output_path
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.notifications import request_confirmation
from ghirbal.window.toolkit.theme import create_font, get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import (
    create_button,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.domain.codebook import Codebook, Option, Question
from ghirbal_core.domain.codebook_draft import CodebookDraft, EntryPath
from ghirbal_core.domain.codebook_validation import complete_revision, validate_codebook
from ghirbal_core.formats.codebook_file import read_codebook_file, write_codebook_file
from ghirbal_core.utils.directories import get_projects_directory
from ghirbal_resources.messages import GhirbalError

_OPTION_INDENT = "\u2003"


class CodebookEditor(BaseDialog):
    def __init__(
        self,
        parent: QWidget,
        codebook: Codebook,
        on_save: Callable[[Codebook], object],
        *,
        is_saved: bool,
    ) -> None:
        """If `is_saved`, `codebook` is a project's, so its entries can be retired but
        not removed.
        """
        super().__init__(parent, tr("Codebook"), 920)
        self._initial, self._on_save = codebook, on_save
        self._saved = codebook if is_saved else None
        self._draft = CodebookDraft(codebook, self._saved)
        self._paths: list[EntryPath] = []
        self.entry_list = QListWidget()
        self.entry_list.setAccessibleName(tr("Questions and options"))
        self.entry_list.setFixedWidth(scale_pixels(320))
        self.entry_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entry_list.currentRowChanged.connect(self._show_current_entry)
        self.form = CodebookEntryForm()
        self.form.edited.connect(self._store_entry)
        self.add_option_button = create_button(
            tr("Add an option"), lambda: self._start_entry(self._draft.add_option(self._path[0]))
        )
        self.add_question_button = create_button(
            tr("Add a question"), lambda: self._start_entry(self._draft.add_question())
        )
        self.remove_button = create_button(
            tr("Remove"), lambda: self._rebuild_list(self._draft.remove_entry(self._path)), "quiet"
        )
        self._move_buttons = [
            create_button(title, partial(self._move_option, offset), "quiet")
            for title, offset in ((tr("Move up"), -1), (tr("Move down"), 1))
        ]
        self.error_label = create_label("", "notice", wrap=True)
        set_tone(self.error_label, "flagged")
        list_column = create_column(
            self.entry_list,
            create_row(self.add_option_button, self.add_question_button),
            create_row(*self._move_buttons, self.remove_button, spacing=0),
            spacing=4,
        )
        columns = create_row(
            list_column, create_scroll_area(create_column(self.form, margin=4)), spacing=16
        )
        columns.setStretch(1, 1)
        self.add_content(columns, self.error_label)
        self.button_layout.insertWidget(
            0, create_button(tr("Load a file…"), self._select_input, "quiet")
        )
        self.button_layout.insertWidget(
            1, create_button(tr("Save to a file…"), self._select_output, "quiet")
        )
        self.save_button = self.add_primary_button(tr("Save"), self._save_codebook)
        self.save_button.setDefault(False)
        self.resize(self.minimumWidth(), min(scale_pixels(720), parent.window().height() - 20))
        self._rebuild_list((0, 0))

    @property
    def _path(self) -> EntryPath:
        return self._paths[self.entry_list.currentRow()]

    def _rebuild_list(self, current_path: EntryPath) -> None:
        self.entry_list.clear()
        self._paths = [
            (question_index, option_index)
            for question_index, question in enumerate(self._draft.questions)
            for option_index in (None, *range(len(question.options)))
        ]
        for _ in self._paths:
            self.entry_list.addItem(QListWidgetItem())
        self._update_list_texts()
        self.entry_list.setCurrentRow(self._paths.index(current_path))

    def _update_list_texts(self) -> None:
        self.error_label.hide()
        for row, path in enumerate(self._paths):
            question, option = self._draft.get_entries(path)
            list_item, colours = self.entry_list.item(row), get_colours()
            is_active = not question.is_retired and (option is None or option.is_active)
            list_item.setText(_format_entry(question, option))
            list_item.setFont(create_font(bold=option is None))
            list_item.setForeground(QColor(colours.text if is_active else colours.muted))

    def _show_current_entry(self, row: int) -> None:
        if row >= 0:
            path, draft = self._paths[row], self._draft
            self.form.show_entry(
                *draft.get_entries(path), is_first=path[0] == 0, is_saved=draft.is_saved(path)
            )
            self.remove_button.setEnabled(draft.can_remove(path))
            for move_button in self._move_buttons:
                move_button.setEnabled(path[1] is not None)

    def _store_entry(self, entry: Question | Option) -> None:
        self._draft.replace_entry(self._path, entry)
        self._update_list_texts()

    def _start_entry(self, path: EntryPath) -> None:
        self._rebuild_list(path)
        self.form.title_input.setFocus()

    def _move_option(self, offset: int) -> None:
        self._rebuild_list(self._draft.move_option(self._path, offset))

    def _build_codebook(self) -> Codebook | None:
        """Return the edited codebook, or show why it is invalid and return None."""
        try:
            return self._draft.build_codebook()
        except GhirbalError as error:
            self.error_label.setText(translate_message(error.message))
            self.error_label.show()
            return None

    def _save_codebook(self) -> None:
        if codebook := self._build_codebook():
            self.accept()
            self._on_save(codebook)

    def _select_input(self) -> None:
        select_files(self, tr("Codebook"), lambda paths: self._load_file(paths[0]), "*.toml")

    def _load_file(self, path: Path) -> None:
        codebook = read_codebook_file(path)
        if self._saved:
            codebook = complete_revision(self._saved, codebook)
        validate_codebook(codebook)
        self._draft = CodebookDraft(codebook, self._saved)
        self._rebuild_list((0, None))

    def _select_output(self) -> None:
        if codebook := self._build_codebook():
            write_file = partial(write_codebook_file, codebook=codebook, overwrite=True)
            default_path = get_projects_directory() / "codebook.toml"
            select_output_path(self, tr("Codebook"), default_path, write_file)

    def reject(self) -> None:
        if tuple(self._draft.questions) == self._initial.questions:
            super().reject()
        else:
            request_confirmation(
                self, tr("Discard your changes to the codebook?"), tr("Discard"), super().reject
            )


def _format_entry(question: Question, option: Option | None) -> str:
    entry = option or question
    title = (
        (format_title_with_severity(option) if option else get_title(question))
        if get_title(entry)
        else tr("Untitled")
    )
    if option and (target := option.merged_into and question.find_option(option.merged_into)):
        title = tr(
            "{title} (merged into {target})", title=get_title(option), target=get_title(target)
        )
    elif entry.is_retired:
        title = tr("{title} (retired)", title=get_title(entry))
    return (_OPTION_INDENT if option else "") + isolate_text(title)
