"""The dialog that selects a report's topics, quotations, language and format, and writes it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from ghirbal.window.components.filter_notice import create_filter_notice
from ghirbal.window.screens.trends.quotation_picker import QuotationPicker
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog, select_output_path
from ghirbal.window.toolkit.localisation import LANGUAGE_NAMES, get_language, tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.report.request import ReportRequest, get_workbook_path
from ghirbal_core.search.topics import list_topics
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_models.utils.progress import ProgressCallback


class ReportDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, unit: PeriodUnit | None = None
    ) -> None:
        super().__init__(parent, tr("Report"), 660)
        self._window, self._project, self._unit = parent.window(), workspace.project, unit
        self._item_filter = replace(workspace.item_filter, topic=None)  # `topic_list` has it
        self.language_combo = create_combo_box(
            tr("Language"), [(name, code) for code, name in LANGUAGE_NAMES.items()], get_language()
        )
        self.format_combo = create_combo_box(
            tr("Format"), [("PDF", ".pdf"), (tr("Web page (HTML)"), ".html")]
        )
        self.topic_list = self._create_topic_list(workspace.item_filter.topic)
        self.obscenity_box = QCheckBox(tr("Show obscene words"))
        self.quotation_box = QCheckBox(tr("Quote posts that I choose"))
        self.quotation_picker = QuotationPicker(self._project, workspace.item_filter)
        self.quotation_box.toggled.connect(self._toggle_quotation_picker)
        description = tr(
            "A first page for a director, then threats, campaigns, rising words and an appendix. "
            "Its numbers go in a workbook beside it. The filter above Trends sets its dates and "
            "platform."
        )
        topic_label = create_label(tr("Only these topics (none ticked: all posts)"), "caption")
        self.add_content(
            create_label(description, "muted", wrap=True),
            *create_filter_notice(self._item_filter),
            create_form(self.language_combo, self.format_combo),
            *([topic_label, self.topic_list] if self.topic_list.count() else []),
            self.obscenity_box,
            self.quotation_box,
            self.quotation_picker,
        )
        self.quotation_picker.hide()
        self.add_primary_button(tr("Save…"), self._select_output_path)

    def _create_topic_list(self, checked_name: str | None) -> QListWidget:
        topic_list = QListWidget()
        topic_list.setAccessibleName(tr("Only these topics (none ticked: all posts)"))
        for topic in list_topics(self._project):
            QListWidgetItem(topic.name, topic_list).setCheckState(
                Qt.CheckState.Checked if topic.name == checked_name else Qt.CheckState.Unchecked
            )
        topic_list.setFixedHeight(scale_pixels(12 + 24 * min(topic_list.count(), 3)))
        return topic_list

    def _toggle_quotation_picker(self, is_visible: bool) -> None:
        self.quotation_picker.setVisible(is_visible)
        if is_visible:
            self.quotation_picker.load_items()
        # `adjustSize` stops at two thirds of the screen, where the widgets overlap.
        height = min(self.heightForWidth(self.width()), self.screen().availableSize().height() - 40)
        self.resize(self.width(), height)

    def _build_request(self) -> ReportRequest:
        rows = map(self.topic_list.item, range(self.topic_list.count()))
        return ReportRequest(
            self.language_combo.currentData(),
            self._item_filter,
            tuple(row.text() for row in rows if row.checkState() == Qt.CheckState.Checked),
            self._unit,
            self.quotation_picker.selected_ids if self.quotation_box.isChecked() else (),
            self.obscenity_box.isChecked(),
        )

    def _select_output_path(self) -> None:
        window, project, request = self._window, self._project, self._build_request()
        default_path = project.path.with_suffix(self.format_combo.currentData())

        def start_report_job(path: Path) -> None:
            def write_files(progress: ProgressCallback) -> None:
                # Deferred imports: the menu bar imports this module at start-up.
                from ghirbal.window.screens.trends.pdf_renderer import render_pdf
                from ghirbal_core.report.pipeline import write_report

                # The save dialog has asked about the report, but not about the workbook.
                write_report(project, request, path, render_pdf, progress, overwrite_report=True)

            message = tr(
                "Saved the report as {file}, and its numbers as {workbook}.",
                file=path.name,
                workbook=get_workbook_path(path).name,
            )
            run_job(
                window,
                tr("Writing the report…"),
                write_files,
                lambda _: show_toast(window, message),
            )

        self.accept()
        select_output_path(window, tr("Save the report"), default_path, start_report_job)
