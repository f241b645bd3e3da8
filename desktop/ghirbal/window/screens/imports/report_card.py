"""Displays an import report: added, duplicate and rejected rows, with line numbers."""

from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    configure_table,
    create_button,
    create_column,
    create_label,
    create_row,
    get_leading_alignment,
    set_tone,
)
from ghirbal_core.importing.importer import MAX_REPORTED_LINES, ImportReport

MAX_NOTICES = 4


def notify_import_finished(parent: QWidget, workspace: Workspace, report: ImportReport) -> None:
    """Publish `report` and open Review, or open Import if rows were rejected or none was added."""
    workspace.set_import_report(report)
    if report.rejected_count or not report.added_count:
        workspace.navigate_to_screen("imports")
        return
    workspace.navigate_to_screen("review")
    if warnings := _format_warnings(report):
        workspace.import_warning_raised.emit(warnings[0])
    summary = tr(
        "Added: {added:,} · Repeated: {repeated:,}",
        added=report.added_count,
        repeated=report.duplicate_count,
    )
    show_toast(parent, summary)


def build_text_table(
    accessible_name: str, headers: list[str], rows: list[list[str]], stretch_column: int
) -> QTableWidget:
    table = QTableWidget(len(rows), len(headers))
    configure_table(table, accessible_name)
    table.setHorizontalHeaderLabels(headers)
    for row_index, cells in enumerate(rows):
        for column_index, text in enumerate(cells):
            cell = QTableWidgetItem(text)
            cell.setTextAlignment(get_leading_alignment())
            table.setItem(row_index, column_index, cell)
    table.horizontalHeader().setMinimumSectionSize(scale_pixels(100))
    table.horizontalHeader().setMaximumSectionSize(scale_pixels(320))
    table.resizeColumnsToContents()
    table.horizontalHeader().setMaximumSectionSize(-1)
    table.horizontalHeader().setSectionResizeMode(stretch_column, QHeaderView.ResizeMode.Stretch)
    table.setMinimumHeight(scale_pixels(150))
    table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    return table


def _format_warnings(report: ImportReport) -> list[str]:
    warnings = [
        tr("{file}: {notice}", file=notice.file, notice=notice.message)
        for notice in report.notices[:MAX_NOTICES]
    ]
    if report.conflict_count:
        warnings.append(
            tr(
                "Posts with two labels, which wait in Disputed: {count:,}",
                count=report.conflict_count,
            )
        )
    if report.non_levantine_count:
        warnings.append(
            tr("Left out as not Levantine: {count:,}", count=report.non_levantine_count)
        )
    if report.relabelled_count:
        warnings.append(
            tr("Earlier labels that this file replaced: {count:,}", count=report.relabelled_count)
        )
    return warnings


class ImportReportCard(QFrame):
    def __init__(self, workspace: Workspace, report: ImportReport) -> None:
        super().__init__()
        self.setProperty("role", "card")
        counts = {
            tr("Added"): report.added_count,
            tr("Repeated"): report.duplicate_count,
            tr("Left out"): report.rejected_count,
            tr("Labels taken"): report.labelled_count,
        }
        count_layouts = [
            create_column(
                create_label(f"{count:,}", "figure"), create_label(name, "caption"), spacing=0
            )
            for name, count in counts.items()
        ]
        self.review_button = create_button(
            tr("Start reviewing"), lambda: workspace.navigate_to_screen("review"), "primary"
        )
        layout = create_column(
            create_row(*count_layouts, STRETCH, self.review_button, spacing=40),
            spacing=10,
            margin=16,
        )
        for warning in _format_warnings(report):
            notice = create_label(warning, "notice", wrap=True)
            set_tone(notice, "uncertain")
            layout.addWidget(notice)
        duplicate_reason = tr("It repeats a post that the project has.")
        table_rows = [
            *(
                [record.file, str(record.line), translate_message(record.reason)]
                for record in report.rejections
            ),
            *(
                [record.file, "", translate_message(record.message)]
                for record in report.notices[MAX_NOTICES:]
            ),
            *([file, str(line), duplicate_reason] for file, line in report.duplicate_lines),
        ]
        self.lines_table = build_text_table(
            tr("Lines that added nothing"), [tr("File"), tr("Line"), tr("Why")], table_rows, 2
        )
        layout.addWidget(self.lines_table, 1)
        if max(report.rejected_count, report.duplicate_count) > MAX_REPORTED_LINES:
            truncation_note = tr(
                "The first {count:,} lines of each kind are listed.", count=MAX_REPORTED_LINES
            )
            layout.addWidget(create_label(truncation_note, "caption"))
        self.setLayout(layout)
        self.lines_table.setVisible(bool(table_rows))
