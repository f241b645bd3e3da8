"""The numbers behind a report's chart and tables, as an Excel workbook."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from xlsxwriter import Workbook

from ghirbal_core.formats.values.formulas import escape_workbook_string
from ghirbal_core.formats.writers.output_signatures import REPORT_WORKBOOK_CATEGORY
from ghirbal_core.report.block_builder import TableCell
from ghirbal_core.report.summary import list_chart_bars
from ghirbal_core.trends import formatting, prevalence_formatting
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.prevalence import PrevalenceSeries
from ghirbal_core.trends.prevalence_formatting import CHANGE_TITLES, format_span
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_resources.messages import Message

type _SheetRow = Sequence[TableCell | float | None]  # a float is a share

_ESTIMATE_HEADERS = (
    Message("Posts"),
    formatting.CONFIRMED_LABEL,
    Message("Estimated share"),
    Message("Lower bound (95%)"),
    Message("Upper bound (95%)"),
    Message("Texts in the random sample"),
)


def _build_estimate_cells(estimate: PrevalenceEstimate) -> _SheetRow:
    share = estimate.prevalence
    shares = (share.value, share.low, share.high) if share else (None, None, None)
    return (estimate.post_count, estimate.found_count, *shares, estimate.sample_size or None)


def _iter_span_rows(
    trends: TrendAnalysis, series: PrevalenceSeries, title: Message
) -> Iterator[_SheetRow]:
    span, comparison = trends.prevalence.span, trends.prevalence.comparison
    if comparison is None or comparison.is_internal:
        yield (title, format_span(span) if span else None, *_build_estimate_cells(series.whole))
    if comparison:
        earlier, later = map(_build_estimate_cells, series.by_span)
        yield (title, format_span(comparison.earlier), *earlier)
        yield (title, format_span(comparison.later), *later, CHANGE_TITLES[series.change])


def _iter_period_rows(
    trends: TrendAnalysis, series: PrevalenceSeries, title: Message
) -> Iterator[_SheetRow]:
    for index, (period, estimate) in enumerate(zip(trends.periods, series.by_period, strict=True)):
        yield (
            title,
            formatting.format_period_name(period, trends.unit),
            *_build_estimate_cells(estimate),
            CHANGE_TITLES[series.assess_period_change(index)] if index else None,
        )


def _build_sheets(trends: TrendAnalysis, language: str) -> dict[Message, list[_SheetRow]]:
    titled_series = [
        (series, prevalence_formatting.format_series_title(series, language))
        for series in prevalence_formatting.list_displayed_series(trends.prevalence)
    ]
    header = (Message("Measure"), Message("Period"), *_ESTIMATE_HEADERS, Message("Change"))
    return {
        Message("Chart"): [
            (Message("Period"), *_ESTIMATE_HEADERS),
            *((bar.label, *_build_estimate_cells(bar.estimate)) for bar in list_chart_bars(trends)),
        ],
        Message("Estimates"): [
            header,
            *(row for entry in titled_series for row in _iter_span_rows(trends, *entry)),
        ],
        Message("By period"): [
            header,
            *(row for entry in titled_series for row in _iter_period_rows(trends, *entry)),
        ],
    }


def render_workbook(trends: TrendAnalysis, language: str) -> bytes:
    """Return the workbook. A share that is too little to tell is an empty cell."""
    stream = BytesIO()
    with Workbook(stream, {"in_memory": True}) as workbook:
        workbook.set_properties({"category": REPORT_WORKBOOK_CATEGORY})
        header_format = workbook.add_format({"bold": True})
        share_format = workbook.add_format({"num_format": "0.0%"})
        for name, rows in _build_sheets(trends, language).items():
            sheet = workbook.add_worksheet(name.render_text(language))
            if language == "ar":
                sheet.right_to_left()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(rows[0]) - 1, 26)
            for row_index, row in enumerate(rows):
                for column_index, cell in enumerate(row):
                    if isinstance(cell, Message):
                        text = escape_workbook_string(cell.render_text(language))
                        cell_format = None if row_index else header_format
                        sheet.write_string(row_index, column_index, text, cell_format)
                    elif cell is not None:
                        cell_format = share_format if isinstance(cell, float) else None
                        sheet.write_number(row_index, column_index, cell, cell_format)
    return stream.getvalue()
