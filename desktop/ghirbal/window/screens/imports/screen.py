"""The Import screen: imports into the open project, the latest report and the import history."""

from collections import defaultdict
from functools import partial

from PySide6.QtWidgets import QStackedLayout, QTableWidget, QWidget

from ghirbal.window.screens.imports.formatting import format_platforms, format_time_range
from ghirbal.window.screens.imports.import_page import ImportPage
from ghirbal.window.screens.imports.import_source import (
    ImportSource,
    open_paste_dialog,
    select_import_directory,
    select_import_files,
)
from ghirbal.window.screens.imports.report_card import (
    ImportReportCard,
    build_text_table,
    notify_import_finished,
)
from ghirbal.window.state.base_screen import SCREEN_MARGIN, BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.commands import WindowCommand, bind_command
from ghirbal.window.toolkit.localisation import format_timestamp, tr
from ghirbal.window.toolkit.notifications import request_confirmation, show_toast
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    clear_layout,
    create_button,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
)
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item import ImportRecord
from ghirbal_core.importing.import_coverage import ImportCoverage, compute_import_coverage
from ghirbal_core.importing.importer import ImportReport, undo_import

MAX_VISIBLE_FILES = 10


class ImportsScreen(BaseScreen):
    observed_changes = ChangeKind.ITEMS | ChangeKind.SETTINGS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.import_page: ImportPage | None = None
        self.report_card: ImportReportCard | None = None
        self.history_table = QTableWidget()
        self._imports: list[ImportRecord] = []
        self._content_layout = create_column(spacing=12)
        heading = create_row(
            create_label(tr("Import"), "title"),
            STRETCH,
            create_button(
                tr("Paste posts…"), partial(open_paste_dialog, self, self.preview_import)
            ),
            create_button(
                tr("Choose a folder…"), partial(select_import_directory, self, self.preview_import)
            ),
            create_button(
                tr("Choose files…"), partial(select_import_files, self, self.preview_import)
            ),
        )
        hint = tr("You can also drop files anywhere on the window. Importing twice adds nothing.")
        layout = create_column(
            heading,
            create_label(hint, "muted", wrap=True),
            self._content_layout,
            margin=SCREEN_MARGIN,
        )
        layout.setStretchFactor(self._content_layout, 1)
        overview = QWidget()
        overview.setLayout(create_column(create_scroll_area(layout)))
        self._page_stack = QStackedLayout(self)
        self._page_stack.addWidget(overview)

    def refresh_view(self) -> None:
        clear_layout(self._content_layout)
        self._imports = self.project.get_imports()[::-1]
        latest_report, self.report_card = self.workspace.last_import_report, None
        if latest_report and any(
            import_record.id == latest_report.import_id for import_record in self._imports
        ):
            self.report_card = ImportReportCard(self.workspace, latest_report)
            self._content_layout.addWidget(
                self.report_card, 2 * bool(self.report_card.lines_table.rowCount())
            )
        coverage, zone = (
            defaultdict(ImportCoverage, compute_import_coverage(self.project)),
            self.project.time_zone,
        )
        rows = [
            [
                record.name,
                format_platforms(coverage[record.id].platforms),
                format_time_range(coverage[record.id].time_range, zone)
                if record.added_count
                else "",
                format_timestamp(record.time),
                f"{record.added_count:,}",
                f"{record.duplicate_count:,}",
                f"{record.rejected_count:,}",
            ]
            for record in self._imports
        ]
        headers = [
            tr("Source"),
            tr("Platform"),
            tr("Dates"),
            tr("Imported on"),
            tr("Added"),
            tr("Repeated"),
            tr("Left out"),
        ]
        self.history_table = build_text_table(tr("Imports so far"), headers, rows, 0)
        self.history_table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.history_table.selectRow(0)
        file_count = len(latest_report.files) if latest_report and self.report_card else 0
        if file_count > 1:  # each file's counts are visible without scrolling the table
            row_height = self.history_table.verticalHeader().defaultSectionSize()
            self.history_table.setMinimumHeight(
                row_height * (min(file_count, MAX_VISIBLE_FILES) + 2)
            )
        self.undo_button = create_button(tr("Undo this import…"), self._confirm_undo_import)
        self.undo_button.setEnabled(bool(rows))
        self._content_layout.addLayout(
            create_row(create_label(tr("Imports so far"), "heading"), STRETCH, self.undo_button)
        )
        self._content_layout.addWidget(self.history_table, 1)
        if self.report_card:
            bind_command(
                self.report_card,
                WindowCommand("", self.report_card.review_button.click, ("Return", "Enter")),
            )

    def preview_import(self, source: ImportSource) -> None:
        self._close_import_page()
        self.import_page = ImportPage(
            source,
            self.project.task,
            self.project.codebook,
            self.project.config.time_zone,
            tr("Import"),
            self._start_import,
            self._close_import_page,
        )
        self._page_stack.setCurrentIndex(self._page_stack.addWidget(self.import_page))
        self.import_page.setFocus()

    def _close_import_page(self) -> None:
        if self.import_page:
            self._page_stack.removeWidget(self.import_page)
            self.import_page.deleteLater()
            self.import_page = None

    def _start_import(self) -> None:
        assert self.import_page is not None
        job = partial(self.import_page.build_import_job(), self.project)
        run_job(
            self,
            tr("Importing…"),
            job,
            self._handle_import_finished,
            self.import_page.show_read_error,
        )

    def _handle_import_finished(self, report: ImportReport) -> None:
        self._close_import_page()
        notify_import_finished(self, self.workspace, report)

    def _confirm_undo_import(self) -> None:
        import_record = self._imports[max(0, self.history_table.currentRow())]
        question = tr(
            "Take the posts and labels of “{name}” out of the project? "
            "Posts that someone has decided since will stay.",
            name=import_record.name,
        )
        request_confirmation(
            self, question, tr("Undo the import"), partial(self._undo_import, import_record)
        )

    def _undo_import(self, import_record: ImportRecord) -> None:
        run_job(
            self,
            tr("Undoing…"),
            lambda _: undo_import(self.project, import_record.id, self.workspace.reviewer),
            self._handle_undo_finished,
        )

    def _handle_undo_finished(self, retained_count: int) -> None:
        self.workspace.set_import_report(None)
        retained_message = tr(
            "The import was undone. Decided posts that stay: {count:,}", count=retained_count
        )
        show_toast(self, retained_message if retained_count else tr("The import was undone."))
