"""Editor for a project's task: a codebook, a built-in task, a template or custom labels."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from ghirbal.window.components.codebook_editor import CodebookEditor
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    clear_layout,
    create_button,
    create_column,
    create_combo_box,
    create_label,
    create_row,
    escape_mnemonics,
)
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.codebook_catalogue import build_task_codebook, get_monitoring_codebook
from ghirbal_core.domain.custom_task import TaskOptions, build_custom_task, split_comma_list
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.formats.tables.preview import FilePreview
from ghirbal_core.formats.values.errors import truncate_cell
from ghirbal_models.features.style_features import describe_unavailable_features
from ghirbal_models.task import ABUSE, AVAILABLE_SHORTCUT_KEYS, HATE, Task
from ghirbal_models.templates.catalogue import TEMPLATES, TaskTemplate, is_author_profiling_task
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError

GRID_COLUMN_COUNT = 4


def _build_labelled_field(field: QWidget) -> list[QWidget]:
    return [create_label(field.accessibleName(), "muted"), field]


class TaskEditor(QWidget):
    """Edits a task. `task` is None while the inputs are invalid.

    The first preview selects the monitoring codebook for Arabic posts that have no other labels.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.task: Task | None = HATE
        self._sample_rows: Sequence[InputRow] = ()
        self.codebook = build_task_codebook(HATE)
        self._is_selection_final = False
        self._edited_base_task: Task | None = None  # None: inferred from the texts
        self.edit_button = create_button(tr("Edit the codebook…"), self._open_editor, "quiet")
        self.edit_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Enter starts the import
        task_entries = [
            (tr("Insult, hatred or incitement, and the target"), get_monitoring_codebook()),
            (tr("Normal or hate"), HATE),
            (tr("Normal, abusive or hate"), ABUSE),
            (tr("Labels of my own"), None),
            *((translate_message(template.title), template) for template in TEMPLATES.values()),
        ]
        self.task_combo = create_combo_box(tr("Sort the posts into"), task_entries, HATE)
        self.labels_input = QLineEdit(
            placeholderText=tr("Commas between them, the harmless one first")
        )
        self.labels_input.setAccessibleName(tr("Labels of my own"))
        self.language_input = QLineEdit()
        self.language_input.setMaximumWidth(scale_pixels(70))
        self.language_input.setAccessibleName(tr("Language code"))
        default_entry = (tr("As the texts suggest"), None)
        directions = [default_entry, (tr("Left to right"), "ltr"), (tr("Right to left"), "rtl")]
        self.direction_combo = create_combo_box(tr("Text direction"), directions)
        forms = [
            (tr("A short text"), TextForm.POST),
            (tr("A claim and a text"), TextForm.PAIR),
            (tr("An essay"), TextForm.ESSAY),
        ]
        self.form_combo = create_combo_box(tr("Each post is"), [default_entry, *forms])
        self.flag_checkboxes: dict[str, QCheckBox] = {}
        self.key_combos: dict[str, QComboBox] = {}
        self.notice_label = create_label("", "muted", wrap=True)
        self._build_layout()
        self.task_combo.currentIndexChanged.connect(self._handle_task_selection)
        self.labels_input.textChanged.connect(self._rebuild_label_controls)
        self.language_input.textChanged.connect(self._update_task)
        for combo in (self.direction_combo, self.form_combo):
            combo.currentIndexChanged.connect(self._update_task)

    def _build_layout(self) -> None:
        self.header_layout = create_row(
            create_label(self.task_combo.accessibleName()),
            self.task_combo,
            self.labels_input,
            self.edit_button,
            STRETCH,
        )
        self.header_layout.setStretchFactor(self.labels_input, 3)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(scale_pixels(28))
        self._grid.setColumnStretch(GRID_COLUMN_COUNT, 1)
        fields = (self.language_input, self.direction_combo, self.form_combo)
        self._details_panel = QWidget()
        fields_layout = create_row(
            *(widget for field in fields for widget in _build_labelled_field(field)), STRETCH
        )
        self._details_panel.setLayout(create_column(self._grid, fields_layout, self.notice_label))
        self.setLayout(create_column(self.header_layout, self._details_panel))
        self.labels_input.hide()
        self._details_panel.hide()

    def update_from_preview(self, preview: FilePreview) -> None:
        """Infer the script, language and form from the texts of `preview`, unless
        set explicitly.
        """

        def get_column_cells(column_name: str | None) -> list[str | None]:
            column_index = preview.columns.index(column_name) if column_name else None
            return [
                None if column_index is None else preview_row[column_index]
                for preview_row in preview.rows
            ]

        pairs = zip(
            get_column_cells(preview.text_column),
            get_column_cells(preview.claim_column),
            strict=True,
        )
        rows = [InputRow(text or "", details=ItemMetadata(claim=claim)) for text, claim in pairs]
        if rows != self._sample_rows:
            self._sample_rows = rows
            self._update_task()
        if not self._is_selection_final and any(row.text for row in rows):
            self._is_selection_final = True
            if self._fits_monitoring_codebook(preview):
                self.task_combo.setCurrentIndex(0)

    def _fits_monitoring_codebook(self, preview: FilePreview) -> bool:
        task = self._infer_base_task(get_monitoring_codebook())
        spellings = {spelling.casefold() for spelling in preview.labels if spelling}
        has_its_labels = spellings <= set(task.labels) and not spellings <= set(HATE.labels)
        has_labels = bool(preview.label_column or (preview.text_column and preview.column_errors))
        is_arabic_post = task.language == HATE.language and task.has_same_preprocessing(HATE)
        return is_arabic_post and (has_its_labels or not has_labels)

    def _infer_base_task(self, codebook: Codebook) -> Task:
        task = codebook.build_task(HATE)
        return build_custom_task(TaskOptions(task.labels, task.flagged), self._sample_rows)

    def _open_editor(self) -> None:
        CodebookEditor(self, self.codebook, self._select_edited_codebook, is_saved=False).open()

    def _select_edited_codebook(self, codebook: Codebook) -> None:
        if self._details_panel.isVisibleTo(self):
            self._edited_base_task = self.task
        if (index := self.task_combo.findText(title := tr("My own codebook"))) < 0:
            self.task_combo.addItem(title)
            index = self.task_combo.count() - 1
        self.task_combo.setItemData(index, codebook)
        self.task_combo.setCurrentIndex(index)
        self._update_task()

    @property
    def _template_task(self) -> Task | None:
        selection = self.task_combo.currentData()
        return selection.task if isinstance(selection, TaskTemplate) else None

    def _handle_task_selection(self) -> None:
        self._is_selection_final = True
        is_editable = not isinstance(self.task_combo.currentData(), Task | Codebook)
        self.labels_input.setVisible(is_editable)
        self._details_panel.setVisible(is_editable)
        self.form_combo.setEnabled(self._template_task is None)
        self.form_combo.setCurrentIndex(0)
        self.labels_input.setText(
            ", ".join(self._template_task.labels) if self._template_task else ""
        )
        if is_editable:
            self.labels_input.setFocus()
        self._update_task()

    def _rebuild_label_controls(self) -> None:
        """Rebuild the controls of each label.

        A label whose index is unchanged keeps its flag and key.
        """
        previous_values = {
            (index, name): (checkbox.isChecked(), self.key_combos[name].currentData())
            for index, (name, checkbox) in enumerate(self.flag_checkboxes.items())
        }
        clear_layout(self._grid)
        self.flag_checkboxes, self.key_combos = {}, {}
        previous_widget: QWidget = self.labels_input
        for index, name in enumerate(dict.fromkeys(split_comma_list(self.labels_input.text()))):
            is_flagged, key = previous_values.get(
                (index, name), (index > 0, AVAILABLE_SHORTCUT_KEYS[index : index + 1])
            )
            display_name = isolate_text(truncate_cell(name))
            key_entries = [(free_key, free_key) for free_key in AVAILABLE_SHORTCUT_KEYS]
            combo = self.key_combos[name] = create_combo_box(
                tr("Key for {label}", label=display_name), key_entries, key
            )
            checkbox = self.flag_checkboxes[name] = QCheckBox(
                escape_mnemonics(tr("Flag {label}", label=display_name))
            )
            checkbox.setChecked(is_flagged)
            checkbox.toggled.connect(self._update_task)
            combo.currentIndexChanged.connect(self._update_task)
            self._grid.addLayout(
                create_row(create_label(tr("Key"), "muted"), combo, checkbox, STRETCH),
                *divmod(index, GRID_COLUMN_COUNT),
            )
            QWidget.setTabOrder(previous_widget, combo)
            QWidget.setTabOrder(combo, previous_widget := checkbox)
        self._update_task()

    def _build_custom_task(self) -> Task:
        keys = "".join(combo.currentData() for combo in self.key_combos.values())
        form = self.form_combo.currentData()
        task_options = TaskOptions(
            split_comma_list(self.labels_input.text()),
            # With more labels than keys, the first labels get the digit keys.
            keys=() if len(keys) > len(AVAILABLE_SHORTCUT_KEYS) else tuple(keys),
            language=self.language_input.text().strip(),
            direction=self.direction_combo.currentData(),
            form=form and TextForm(form),
        )
        flagged_labels = tuple(
            name for name, checkbox in self.flag_checkboxes.items() if checkbox.isChecked()
        )
        return replace(
            build_custom_task(task_options, self._sample_rows, self._template_task),
            flagged=flagged_labels,
        )

    def _update_task(self) -> None:
        selection = self.task_combo.currentData()
        try:
            if isinstance(selection, Codebook):
                base_task = self._edited_base_task if self.task_combo.currentIndex() else None
                self.codebook = selection
                self.task = selection.build_task(base_task or self._infer_base_task(selection))
            else:
                self.task = selection if isinstance(selection, Task) else self._build_custom_task()
                self.codebook = build_task_codebook(self.task)
        except GhirbalError as error:
            self.task = None
            self.notice_label.setText(translate_message(error.message))
        else:
            self.language_input.setPlaceholderText(self.task.language)
            missing_features_warning = (
                describe_unavailable_features(self.task.language)
                if is_author_profiling_task(self.task)
                else None
            )
            self.notice_label.setText(
                translate_message(missing_features_warning) if missing_features_warning else ""
            )
        self.notice_label.setVisible(bool(self.notice_label.text()))
        self.changed.emit()
