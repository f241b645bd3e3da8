"""The cards of the Trends screen that show estimated prevalence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from ghirbal.window.components.check_sample_request import CheckSampleRequestButton
from ghirbal.window.screens.trends.cards import GridCell, build_caption, build_grid, build_heading
from ghirbal.window.screens.trends.share_chart import ShareChart
from ghirbal.window.screens.trends.tiles import ReviewCallback
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import get_language, tr, translate_message
from ghirbal.window.toolkit.theme import get_colours
from ghirbal.window.toolkit.widgets import STRETCH, create_card, create_label, create_row
from ghirbal_core.trends import formatting, prevalence_formatting
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.prevalence import AnswerRequest, PrevalenceSeries, SeriesKind
from ghirbal_resources.messages import Message


def _build_request_row(workspace: Workspace, request: AnswerRequest) -> QWidget:
    row, button = QWidget(), CheckSampleRequestButton(workspace, "plain")
    span_name = translate_message(prevalence_formatting.format_span(request.span))
    label = create_label(tr("to estimate: {period}", period=span_name), "muted")
    row.setLayout(create_row(button, label, STRETCH))
    button.set_request(request.answer_count, request.span.ids)
    return row


def build_estimate_card(
    workspace: Workspace, trends: TrendAnalysis, series: PrevalenceSeries, on_review: ReviewCallback
) -> QFrame:
    chart_labels = formatting.PREVALENCE_CHART_LABELS
    if series.kind != SeriesKind.OVERALL:
        name = prevalence_formatting.format_series_title(series, get_language())
        chart_labels = replace(chart_labels, title=Message("Estimated share: {name}", name=name))
    chart = ShareChart(
        trends,
        trends.shares.flagged.apply_estimates(series.by_period, series.member_ids),
        chart_labels,
        get_colours().flagged,
        on_review,
        partial(prevalence_formatting.describe_period, trends, series),
    )
    change = prevalence_formatting.describe_change(trends.prevalence, series)
    request = series.period_request
    return chart.build_card(
        *([_build_request_row(workspace, request)] if request else []),
        create_label(translate_message(change), "strong", wrap=True),
    )


def build_breakdown_card(workspace: Workspace, trends: TrendAnalysis) -> QFrame:
    prevalence = trends.prevalence
    rows: list[Sequence[GridCell]] = []
    for series in prevalence_formatting.list_displayed_series(prevalence):
        title = prevalence_formatting.format_series_title(series, get_language())
        rows.append([title, *prevalence_formatting.build_breakdown_row(prevalence, series)])
    grid = build_grid([Message("Measure"), *prevalence_formatting.BREAKDOWN_HEADERS], rows)
    card = create_card(
        build_heading(prevalence_formatting.BREAKDOWN_TITLE),
        grid,
        build_caption(prevalence_formatting.BREAKDOWN_NOTE),
        build_caption(prevalence_formatting.describe_comparison(prevalence)),
    )
    for row_index, series in enumerate(prevalence_formatting.list_displayed_series(prevalence), 1):
        if request := series.change_request:
            button = CheckSampleRequestButton(workspace, "quiet")
            grid.addWidget(button, row_index, len(rows[0]))
            button.set_request(request.answer_count, request.span.ids)
    return card
