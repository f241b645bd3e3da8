"""The form for one question or option of a codebook."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QTextEdit, QWidget

from ghirbal.window.components.codebook_formatting import get_title
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_column,
    create_combo_box,
    create_form,
)
from ghirbal_core.domain.codebook import CodebookEntry, Option, Question, Severity
from ghirbal_core.domain.codebook_validation import get_available_keys
from ghirbal_core.domain.custom_task import split_comma_list
from ghirbal_models.utils.scores import SIGNALS
from ghirbal_resources.terms import TERMS

_CHECKBOX_ROW = 3  # after the titles and the id


class CodebookEntryForm(QWidget):
    """Emits `edited` with the entry after each change by the user."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._entry: CodebookEntry | None = None
        self.title_input = self._create_line(tr("Title in English"), "title")
        self.arabic_title_input = self._create_line(tr("Title in Arabic"), "title_ar")
        self.id_input = self._create_line(tr("Name in files"), "id")
        self.definition_input = self._create_text(tr("Definition in English"), "definition")
        self.arabic_definition_input = self._create_text(
            tr("Definition in Arabic"), "definition_ar"
        )
        self.examples_input = self._create_text(tr("Examples"), "examples")
        self.examples_input.setPlaceholderText(tr("One on each line"))
        self.keywords_input = self._create_text(tr("Keywords"), "keywords")
        self.keywords_input.setPlaceholderText(
            tr("Words that suggest it until your labels take over, with commas between them")
        )
        self.signal_combo = self._create_combo(tr("Starts from the signal"), "signal")
        self.severity_combo = self._create_combo(tr("Severity"), "stated_severity")
        self.key_combo = self._create_combo(tr("Key"), "key")
        self.merge_combo = self._create_combo(tr("Merge into"), "merged_into")
        self.flagged_checkbox = self._create_checkbox(
            tr("Flagged: Review looks for it"), "is_flagged"
        )
        self.multiple_checkbox = self._create_checkbox(
            tr("Several options may be chosen"), "is_multiple"
        )
        self.condition_checkbox = self._create_checkbox(
            tr("Asked only after a flagged label"), "requires_flagged"
        )
        self.optional_checkbox = self._create_checkbox(
            tr("Optional: Review does not stop to ask it"), "is_optional"
        )
        self.retired_checkbox = self._create_checkbox(
            tr("Retired: no longer offered, and its decisions are kept"), "is_retired"
        )
        self._option_fields = (
            self.examples_input,
            self.signal_combo,
            self.keywords_input,
            self.severity_combo,
            self.key_combo,
            self.merge_combo,
        )
        self._form = create_form(
            self.title_input,
            self.arabic_title_input,
            self.id_input,
            self.definition_input,
            self.arabic_definition_input,
            *self._option_fields,
        )
        self._form.setVerticalSpacing(5)
        self._question_checkboxes = (
            self.multiple_checkbox,
            self.condition_checkbox,
            self.optional_checkbox,
        )
        checkboxes = (self.flagged_checkbox, *self._question_checkboxes, self.retired_checkbox)
        self._form.insertRow(_CHECKBOX_ROW, create_column(*checkboxes, spacing=2))
        tab_order = (self.id_input, *checkboxes, self.definition_input)
        self.setLayout(create_column(self._form, STRETCH))
        for widget, next_widget in pairwise(tab_order):
            QWidget.setTabOrder(widget, next_widget)

    def _update_entry(self, field_name: str, value: Any) -> None:
        if self._entry is not None:
            self._entry = replace(self._entry, **{field_name: value})
            self.edited.emit(self._entry)

    def _create_line(self, name: str, field_name: str) -> QLineEdit:
        field = QLineEdit()
        field.setAccessibleName(name)
        field.textChanged.connect(lambda text: self._update_entry(field_name, text.strip()))
        return field

    def _create_text(self, name: str, field_name: str) -> QTextEdit:
        def read_value() -> str | tuple[str, ...]:
            text = field.toPlainText().strip()
            if field_name == "keywords":
                return split_comma_list(text.replace("\n", ","))
            lines = tuple(filter(None, map(str.strip, text.splitlines())))
            return lines if field_name == "examples" else text

        field = QTextEdit(acceptRichText=False, tabChangesFocus=True)
        field.setAccessibleName(name)
        field.setFixedHeight(scale_pixels(56))
        field.textChanged.connect(lambda: self._update_entry(field_name, read_value()))
        return field

    def _create_combo(self, name: str, field_name: str) -> QComboBox:
        def store_value() -> None:
            value = combo.currentData()
            is_severity = field_name == "stated_severity" and value is not None
            self._update_entry(field_name, Severity(value) if is_severity else value)

        combo = create_combo_box(name, [])
        combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        combo.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        combo.currentIndexChanged.connect(store_value)
        return combo

    def _create_checkbox(self, text: str, field_name: str) -> QCheckBox:
        checkbox = QCheckBox(text)
        checkbox.toggled.connect(lambda is_checked: self._update_entry(field_name, is_checked))
        return checkbox

    def show_entry(
        self, question: Question, option: Option | None, *, is_first: bool, is_saved: bool
    ) -> None:
        """Display `option`, or `question` if it is None. The id of a saved entry is fixed."""
        entry, self._entry = option or question, None  # None suppresses `edited`
        self.title_input.setText(entry.title)
        self.arabic_title_input.setText(entry.title_ar)
        is_built_in = entry.id in TERMS
        self.title_input.setPlaceholderText(entry.get_title("en") if is_built_in else "")
        self.arabic_title_input.setPlaceholderText(entry.get_title("ar") if is_built_in else "")
        self.id_input.setText(entry.id)
        self.id_input.setPlaceholderText(tr("Made from the title"))
        self.id_input.setEnabled(not is_saved and (option is not None or not is_first))
        self.definition_input.setPlainText(entry.definition)
        self.arabic_definition_input.setPlainText(entry.definition_ar)
        for field in self._option_fields:
            self._form.setRowVisible(field, option is not None)
        for checkbox in self._question_checkboxes:
            checkbox.setVisible(option is None and not is_first)
        self.multiple_checkbox.setChecked(question.is_multiple)
        self.multiple_checkbox.setEnabled(not is_saved)
        self.condition_checkbox.setChecked(question.requires_flagged)
        self.optional_checkbox.setChecked(question.is_optional)
        self.flagged_checkbox.setVisible(option is not None and is_first)
        self.retired_checkbox.setVisible(is_saved and (option is not None or not is_first))
        self.retired_checkbox.setChecked(entry.is_retired)
        if option is not None:
            self._show_option(question, option)
            self._form.setRowVisible(self.merge_combo, is_saved)
        self._entry = entry

    def _show_option(self, question: Question, option: Option) -> None:
        self.examples_input.setPlainText("\n".join(option.examples))
        self.keywords_input.setPlainText("، ".join(option.keywords))
        self.flagged_checkbox.setChecked(option.is_flagged)
        signals = [(translate_message(TERMS[signal]), signal) for signal in SIGNALS]
        _fill_combo(self.signal_combo, [(tr("None"), None), *signals], option.signal)
        severities = [(translate_message(level.title), level.value) for level in Severity]
        _fill_combo(
            self.severity_combo, [(tr("By its signal"), None), *severities], option.stated_severity
        )
        keys = [(key, key) for key in get_available_keys(question)]
        _fill_combo(self.key_combo, [(tr("By its position"), ""), *keys], option.key)
        targets = [
            (get_title(other), other.id)
            for other in question.options
            if other.id not in ("", option.id)
            and (other.is_active or other.id == option.merged_into)
        ]
        _fill_combo(self.merge_combo, [(tr("Not merged"), None), *targets], option.merged_into)


def _fill_combo(combo: QComboBox, entries: list[tuple[str, Any]], current_value: object) -> None:
    combo.clear()
    for text, value in entries:
        combo.addItem(text, value)
        if value == current_value:
            combo.setCurrentIndex(combo.count() - 1)
