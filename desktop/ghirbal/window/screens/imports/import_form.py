"""The form for a file's read options: column roles, label mapping and date order."""

import re
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from ghirbal.window.components.time_zone_selection import create_time_zone_combo
from ghirbal.window.screens.imports.formatting import format_platforms, format_time_range
from ghirbal.window.screens.imports.import_source import FileSource
from ghirbal.window.screens.imports.preview_table import PreviewTable
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import join_isolated, tr, translate_message, translate_term
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    clear_layout,
    create_column,
    create_combo_box,
    create_label,
    create_row,
    set_tone,
)
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.rows import ReadOptions
from ghirbal_core.formats.readers.json_records import ROOT_PATH
from ghirbal_core.formats.tables.file_summary import FileSummary, summarise_rows
from ghirbal_core.formats.tables.preview import FilePreview
from ghirbal_core.formats.values.errors import AmbiguousDateError, UnknownLabelError, truncate_cell
from ghirbal_core.formats.values.time_zones import load_time_zone
from ghirbal_core.importing.answer_parsing import adapt_read_options
from ghirbal_models.task import Task
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError, Message

GRID_COLUMN_COUNT = 4
MAX_PREVIEW_NOTICES = 3
# Matches the command-line hint in a core error message. The form has a combo box instead.
_CLI_OPTION_PATTERN = re.compile(r"\s*\([^()]*--[a-z][^()]*\)")


def _wrap_with_caption(field: QWidget) -> QWidget:
    if isinstance(field, QComboBox):
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    container = QWidget()
    container.setLayout(
        create_column(create_label(field.accessibleName(), "caption", wrap=True), field, spacing=2)
    )
    return container


class ImportForm(QWidget):
    """The options of one file, with a preview of what they give."""

    changed = Signal()
    preview_failed = Signal()

    def __init__(
        self,
        source: FileSource,
        task: Task,
        codebook: Codebook,
        time_zone: str,
        max_counted_rows: int,
    ) -> None:
        super().__init__()
        self.source, self.task, self.codebook = source, task, codebook
        self.options = ReadOptions(time_zone=time_zone)
        self.preview: FilePreview | None = None
        self.summary: FileSummary | None = None
        self.is_ready = False
        self.status_text = ""  # why the form is not ready
        self.label_combos: dict[str, QComboBox] = {}
        self.time_zone_combo: QComboBox | None = None  # created for a file that needs it
        self._project_zone, self._max_counted_rows = load_time_zone(time_zone), max_counted_rows
        self._labels_outside_preview: list[str] = []  # found in rows after the preview
        self.column_combos = {
            "text_column": create_combo_box(tr("Text"), []),
            "claim_column": create_combo_box(tr("Claim"), []),
            "label_column": create_combo_box(tr("Label"), []),
            "id_column": create_combo_box(tr("Id"), []),
            "time_column": create_combo_box(tr("Time"), []),
        }
        for column_role, combo in self.column_combos.items():
            combo.currentIndexChanged.connect(partial(self._handle_column_change, column_role))
        self.json_path_combo = create_combo_box(tr("Where the posts are"), [])
        self.json_path_combo.currentIndexChanged.connect(self._handle_json_path_change)
        date_orders = [(tr("Choose…"), None), (tr("Day first"), True), (tr("Month first"), False)]
        self.date_order_combo = create_combo_box(tr("Dates"), date_orders)
        self.date_order_combo.currentIndexChanged.connect(self._handle_date_order_change)
        self.notice_label = create_label(tr("Reading the file…"), "notice", wrap=True)
        self.summary_label = create_label("", "strong", wrap=True)
        self.warnings_label = create_label("", "muted", wrap=True)
        self.table = PreviewTable()
        self._label_grid = QGridLayout()
        self._json_path_field = _wrap_with_caption(self.json_path_combo)
        self._date_order_field = _wrap_with_caption(self.date_order_combo)
        containers = {
            column_role: _wrap_with_caption(combo)
            for column_role, combo in self.column_combos.items()
        }
        self._claim_field = containers["claim_column"]
        self._fields_layout = create_row(
            self._json_path_field, *containers.values(), self._date_order_field
        )
        for index in range(self._fields_layout.count()):
            self._fields_layout.setStretch(index, 1)
        layout = create_column(
            self.notice_label,
            self.summary_label,
            self.warnings_label,
            self._fields_layout,
            self._label_grid,
            self.table,
            spacing=12,
        )
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        for widget in (self._json_path_field, self._date_order_field, self.warnings_label):
            widget.hide()
        self._preview_query = AsyncQuery(self, self._show_preview, self._handle_preview_error)
        # The import reports any error in the rows after the preview.
        self._summary_query = AsyncQuery(self, self._show_summary, lambda _: None)
        self.set_task(task)

    def set_task(self, task: Task) -> None:
        self.task = task
        self._claim_field.setVisible(task.form is TextForm.PAIR)
        self.set_options(replace(self.options, label_map={}))

    def set_options(self, options: ReadOptions) -> None:
        clear_layout(self._label_grid)
        self.label_combos.clear()
        self._reload_preview(options)

    def format_summary(self) -> tuple[str, str, str, str]:
        """Return the platforms, post count, rejected count and dates, or blanks until known."""
        if (summary := self.summary) is None:
            return "", "", "", ""
        post_count, rejected_count = (
            f"{count:,}" if summary.is_complete else tr("at least {count:,}", count=count)
            for count in (summary.post_count, summary.rejected_count)
        )
        dates = format_time_range(summary.time_range, self._project_zone)
        if summary.has_estimated_times:
            dates = tr("{dates} (estimated)", dates=dates)
        if not summary.is_complete and summary.time_range:
            dates = tr("{dates}, so far", dates=dates)
        return format_platforms(summary.platforms), post_count, rejected_count, dates

    def show_read_error(self, error: GhirbalError) -> None:
        """Show `error`, and the control that resolves it."""
        if isinstance(error, UnknownLabelError):
            self._labels_outside_preview.append(error.label)
            self._add_label_combo(error.label, None)
        if isinstance(error, AmbiguousDateError):
            self._date_order_field.show()
        self._set_notice(_format_without_cli_hint(error.message), "flagged")
        self._set_ready(
            self.is_ready and not isinstance(error, UnknownLabelError | AmbiguousDateError)
        )

    def _handle_preview_error(self, error: GhirbalError) -> None:
        self.show_read_error(error)
        if self.preview is None:
            self.preview_failed.emit()

    def _reload_preview(self, options: ReadOptions) -> None:
        self.options = options
        self._summary_query.cancel_request()
        self._set_ready(False)
        self._preview_query.submit_request(
            partial(self.source.read_preview, self.task, adapt_read_options(options, self.codebook))
        )

    def _set_ready(self, is_ready: bool) -> None:
        self.is_ready = is_ready
        self.changed.emit()

    def _set_notice(self, text: str, tone: str) -> None:
        self.status_text = text
        self.notice_label.setText(text)
        self.notice_label.setVisible(bool(text))
        set_tone(self.notice_label, tone)

    def _handle_column_change(self, column_role: str, _: int) -> None:
        options = replace(
            self.options, **{column_role: self.column_combos[column_role].currentData()}
        )
        if column_role == "label_column":
            self._labels_outside_preview.clear()
            self.options = options
            self.set_task(self.task)
        else:
            self._reload_preview(options)

    def _handle_json_path_change(self) -> None:
        # Another path has other columns.
        json_path = self.json_path_combo.currentData()
        self.set_options(
            ReadOptions(
                time_zone=self.options.time_zone,
                json_path=json_path,
                question_ids=self.options.question_ids,
            )
        )

    def _handle_time_zone_change(self) -> None:
        assert self.time_zone_combo is not None
        self._reload_preview(replace(self.options, time_zone=self.time_zone_combo.currentData()))

    def _handle_date_order_change(self) -> None:
        self._reload_preview(replace(self.options, day_first=self.date_order_combo.currentData()))

    def _handle_label_mapping_change(self, source_label: str, _: int) -> None:
        label_map = {
            **self.options.label_map,
            source_label: self.label_combos[source_label].currentData(),
        }
        resolved_label_map = {
            key: target_label for key, target_label in label_map.items() if target_label is not None
        }
        self._reload_preview(replace(self.options, label_map=resolved_label_map))

    def _show_preview(self, preview: FilePreview) -> None:
        self.preview = preview
        role_titles = {}
        for column_role, combo in self.column_combos.items():
            if selected_column := getattr(preview, column_role):
                role_titles[selected_column] = combo.accessibleName()
            # While a column is ambiguous, the user must select "None" explicitly.
            requires_selection = column_role == "text_column" or (
                preview.column_errors and column_role == "label_column"
            )
            combo.blockSignals(True)
            combo.clear()
            if (
                requires_selection
                and not selected_column
                and getattr(self.options, column_role) is None
            ):
                combo.addItem(tr("Choose…"), None)
            if column_role != "text_column":
                combo.addItem(tr("None"), "")
            for name in preview.columns:
                combo.addItem(truncate_cell(name), name)
            combo.setCurrentIndex(max(0, combo.findData(selected_column)) if selected_column else 0)
            combo.blockSignals(False)
        self.table.show_preview(
            preview, role_titles, self.task.is_right_to_left, self._project_zone
        )
        extra_label_map = {
            extra_label: self.options.label_map.get(extra_label)
            for extra_label in self._labels_outside_preview
        }
        for source_label, target_label in {**preview.labels, **extra_label_map}.items():
            self._add_label_combo(source_label, target_label)
        self._show_json_paths(preview)
        self._show_time_options(preview)
        self._show_summary(None)
        if not preview.column_errors:
            records = self.source.read_records(None, self.options)
            self._summary_query.submit_request(
                partial(summarise_rows, records, self._max_counted_rows)
            )
        prompt = self._get_pending_prompt(preview)
        self._set_notice(prompt, "uncertain")
        self._set_ready(not prompt)

    def _show_json_paths(self, preview: FilePreview) -> None:
        with QSignalBlocker(self.json_path_combo):
            self.json_path_combo.clear()
            if self.options.json_path is None:
                self.json_path_combo.addItem(tr("Choose…"), None)
            for path in preview.json_paths:
                self.json_path_combo.addItem(
                    tr("The top level") if path == ROOT_PATH else truncate_cell(path), path
                )
            self.json_path_combo.setCurrentIndex(
                max(0, self.json_path_combo.findData(self.options.json_path))
            )
        self._json_path_field.setVisible(bool(preview.json_paths))

    def _show_time_options(self, preview: FilePreview) -> None:
        if preview.ambiguous_date or self.options.day_first is not None:
            with QSignalBlocker(self.date_order_combo):
                self.date_order_combo.setCurrentIndex(
                    [None, True, False].index(self.options.day_first)
                )
            self._date_order_field.show()
        if preview.uses_default_zone and self.time_zone_combo is None:
            self.time_zone_combo = create_time_zone_combo(
                tr("Its times are those of"), str(self._project_zone)
            )
            self.time_zone_combo.currentIndexChanged.connect(self._handle_time_zone_change)
            self._fields_layout.addWidget(_wrap_with_caption(self.time_zone_combo), 1)
            QWidget.setTabOrder(self.date_order_combo, self.time_zone_combo)
        if self.time_zone_combo:
            with QSignalBlocker(self.time_zone_combo):
                self.time_zone_combo.setCurrentIndex(
                    self.time_zone_combo.findData(self.options.time_zone)
                )

    def _show_summary(self, summary: FileSummary | None) -> None:
        self.summary = summary
        platforms, post_count, rejected_count, dates = self.format_summary()
        counts = [
            tr("Posts: {count}", count=post_count),
            tr("Left out: {count}", count=rejected_count),
        ]
        self.summary_label.setText(join_isolated(platforms, *counts, dates) if summary else "")
        notices = summary.notices[:MAX_PREVIEW_NOTICES] if summary else ()
        self.warnings_label.setText("\n".join(map(translate_message, notices)))
        self.warnings_label.setVisible(bool(notices))
        self.changed.emit()

    def _add_label_combo(self, source_label: str, target_label: str | None) -> None:
        if source_label in self.label_combos or not source_label:
            return
        entries: list[tuple[str, object]] = [(tr("Choose…"), None)] if target_label is None else []
        entries += [
            *((translate_term(name), name) for name in self.task.labels),
            (tr("No label"), ""),
        ]
        combo = create_combo_box(
            tr("“{spelling}” means", spelling=truncate_cell(source_label)), entries, target_label
        )
        combo.setMinimumWidth(scale_pixels(120))
        combo.currentIndexChanged.connect(partial(self._handle_label_mapping_change, source_label))
        self._label_grid.addWidget(
            _wrap_with_caption(combo), *divmod(len(self.label_combos), GRID_COLUMN_COUNT)
        )
        for index in range(GRID_COLUMN_COUNT):
            self._label_grid.setColumnStretch(index, 1)
        QWidget.setTabOrder(
            [self.time_zone_combo or self.date_order_combo, *self.label_combos.values()][-1], combo
        )
        self.label_combos[source_label] = combo

    def _get_pending_prompt(self, preview: FilePreview) -> str:
        if preview.column_errors:
            return _format_without_cli_hint(preview.column_errors[0])
        if any(combo.currentData() is None for combo in self.label_combos.values()):
            return tr("Some of the file’s labels are not this project’s. Say what each means.")
        if preview.ambiguous_date:
            return tr(
                "In a date such as {date}, does the day or the month come first?",
                date=preview.ambiguous_date,
            )
        return ""


def _format_without_cli_hint(message: Message) -> str:
    return _CLI_OPTION_PATTERN.sub("", translate_message(message))
