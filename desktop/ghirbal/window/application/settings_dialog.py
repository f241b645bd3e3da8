"""The preferences dialog and the reviewer name prompt."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from ghirbal.window.state.preferences import TEXT_SIZES, Preferences
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import LANGUAGE_NAMES, tr
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.annotation.labelling import normalise_reviewer_name

BREAK_INTERVALS_MINUTES = (20, 30, 45, 60, 90)
MAX_NAME_LENGTH = 60

SavePreferencesCallback = Callable[[Preferences], None]


def _create_name_field(name: str) -> QLineEdit:
    field = QLineEdit(name, maxLength=MAX_NAME_LENGTH)
    field.setAccessibleName(tr("Your name"))
    return field


class ReviewerNameDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, assigned_to: str, on_submitted: Callable[[str], None]
    ) -> None:
        """`assigned_to` is the assignee of a reviewer copy, or empty for any other project."""
        super().__init__(parent, tr("What is your name?"), 420)
        self._on_submitted = on_submitted
        self.name_field = _create_name_field(assigned_to)
        explanation = tr("It goes with your decisions, so that a team can tell whose they are.")
        if assigned_to:
            explanation = f"{tr('This copy was made for {name}.', name=assigned_to)} {explanation}"
        self.add_content(create_label(explanation, "muted", wrap=True), self.name_field)
        start_button = self.add_primary_button(tr("Start reviewing"), self._submit_name)
        start_button.setEnabled(bool(assigned_to))
        self.name_field.textChanged.connect(
            lambda text: start_button.setEnabled(bool(text.strip()))
        )
        self.name_field.setFocus()

    def _submit_name(self) -> None:
        name = normalise_reviewer_name(self.name_field.text())
        self.accept()
        self._on_submitted(name)


class SettingsDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, preferences: Preferences, on_save: SavePreferencesCallback
    ) -> None:
        super().__init__(parent, tr("Settings"))
        self._preferences, self._on_save = preferences, on_save
        self.name_field = _create_name_field(preferences.reviewer)
        languages = [(name, code) for code, name in LANGUAGE_NAMES.items()]
        self.language_box = create_combo_box(tr("Language"), languages, preferences.language)
        themes = [(tr("As the system"), "system"), (tr("Light"), "light"), (tr("Dark"), "dark")]
        self.theme_box = create_combo_box(tr("Theme"), themes, preferences.theme)
        sizes = [(f"{size}%", size) for size in TEXT_SIZES]
        self.text_size_box = create_combo_box(tr("Text size"), sizes, preferences.text_size)
        self.hide_flagged_checkbox = QCheckBox(tr("Veil flagged text until I press a key"))
        self.hide_flagged_checkbox.setChecked(preferences.hide_flagged_text)
        break_options = [
            (tr("After {count} minute", "After {count} minutes", count=minutes), minutes)
            for minutes in BREAK_INTERVALS_MINUTES
        ]
        self.break_interval_box = create_combo_box(
            tr("Suggest a break"), [(tr("Never"), 0), *break_options], preferences.break_minutes
        )
        self.add_content(
            create_form(self.name_field, self.language_box, self.theme_box, self.text_size_box),
            create_label(tr("Well-being"), "strong"),
            self.hide_flagged_checkbox,
            create_form(self.break_interval_box),
        )
        self.add_primary_button(tr("Save"), self._submit_preferences)
        self.name_field.setFocus()

    def _submit_preferences(self) -> None:
        name_text = self.name_field.text()
        preferences = Preferences(
            language=self.language_box.currentData(),
            theme=self.theme_box.currentData(),
            text_size=self.text_size_box.currentData(),
            reviewer=normalise_reviewer_name(name_text)
            if name_text or self._preferences.reviewer
            else "",
            hide_flagged_text=self.hide_flagged_checkbox.isChecked(),
            break_minutes=self.break_interval_box.currentData(),
        )
        self.accept()
        self._on_save(preferences)
