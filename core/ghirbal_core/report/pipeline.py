"""Writes a report and its workbook. The window and the command line both call `write_report`."""

from collections.abc import Callable
from pathlib import Path

from ghirbal_core.formats.writers.output_paths import validate_output_path
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.report.document import ReportDocument
from ghirbal_core.report.html_renderer import render_html
from ghirbal_core.report.quotations import get_quoted_items
from ghirbal_core.report.request import ReportRequest, get_workbook_path, is_pdf_path
from ghirbal_core.report.sections import build_report
from ghirbal_core.report.workbook import render_workbook
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress

type PdfRenderer = Callable[[ReportDocument], bytes]


def write_report(
    project: Project,
    request: ReportRequest,
    path: Path,
    render_pdf: PdfRenderer,
    progress: ProgressCallback = ignore_progress,
    *,
    overwrite_report: bool = False,
    overwrite_workbook: bool = False,
) -> TrendAnalysis:
    """Write the report to `path` and its workbook beside it. Return the analysis behind them."""
    is_pdf, workbook_path = is_pdf_path(path), get_workbook_path(path)
    validate_output_path(path, [project.path], overwrite=overwrite_report)
    validate_output_path(workbook_path, [project.path], overwrite=overwrite_workbook)
    finish_scoring(project, progress)
    trends = analyse_trends(
        project, request.unit, progress, request.item_filter, request.topic_names
    )
    document = build_report(
        project,
        trends,
        request.language,
        progress,
        quoted_items=get_quoted_items(project, request.quoted_ids, trends.selection.ids),
        shows_obscene_words=request.shows_obscene_words,
    )
    content = render_pdf(document) if is_pdf else render_html(document).encode(errors="replace")
    with write_atomically(path) as report_file, write_atomically(workbook_path) as workbook_file:
        report_file.write_bytes(content)
        workbook_file.write_bytes(render_workbook(trends, request.language))
    return trends
