"""`ghirbal trends`"""

import shlex
from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.terminal import print_result, print_text, show_progress
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.trends.periods import Period, PeriodUnit

if TYPE_CHECKING:
    from ghirbal_core.project.project import Project
    from ghirbal_core.trends.findings import QueueShares, TrendAnalysis
    from ghirbal_core.trends.prevalence import AnswerRequest, PrevalenceSeries
    from ghirbal_core.trends.selection import TimeSpan
    from ghirbal_core.trends.shares import ShareSeries
    from ghirbal_models.metrics.prevalence import PrevalenceEstimate

PeriodUnitOption = Annotated[
    PeriodUnit | None, Option("--by", help="The period; by default, one that suits the data.")
]
MAX_PRINTED_PERIODS = 12


def run_command(
    project: o.ProjectArgument,
    by: PeriodUnitOption = None,
    topic: s.TopicOption = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Show what is changing: estimated prevalence, campaigns, rising words and themes."""
    item_filter = s.build_filter(topic=topic, platform=platform, since=since, before=before)
    with o.open_project(project) as opened_project:
        trends = _compute_final_trends(opened_project, by, item_filter)
    if as_json:
        print_result(_serialise_trends(trends), as_json)
    else:
        print_text("\n".join(_format_trend_lines(trends)))


def _compute_final_trends(
    project: Project, unit: PeriodUnit | None, item_filter: ItemFilter = NO_FILTER
) -> TrendAnalysis:
    """Finish scoring `project`, and return the trends within `item_filter` by `unit`."""
    from ghirbal_core.project.scoring import finish_scoring
    from ghirbal_core.trends.analysis import analyse_trends

    s.validate_platform(project, item_filter)
    with show_progress("Scoring") as progress_callback:
        finish_scoring(project, progress_callback)
    with show_progress("Reading words") as progress_callback:
        return analyse_trends(project, unit, progress_callback, item_filter)


def format_answer_request(
    trends: TrendAnalysis, series: PrevalenceSeries, request: AnswerRequest
) -> str:
    """Return the command that draws the answers of `request`."""
    from ghirbal_core.trends.prevalence import SeriesKind

    selection, span = trends.selection, request.span
    topics = [series.name] if series.kind == SeriesKind.TOPIC else selection.topic_names
    platform = series.name if series.kind == SeriesKind.PLATFORM else selection.item_filter.platform
    arguments = ["--queue", "check", "--draw", str(request.answer_count)]
    if len(topics) == 1:
        arguments += ["--topic", *topics]
    if platform is not None:
        arguments += ["--platform", platform or s.UNKNOWN_PLATFORM_NAME]
    if span.import_range is None and span.last_day < date.max:
        arguments += ["--since", str(span.first_day)]
        arguments += ["--before", str(span.last_day + timedelta(days=1))]
    return f"To draw more answers: ghirbal export PROJECT {shlex.join(arguments)} -o check.xlsx"


def _format_prevalence_lines(trends: TrendAnalysis) -> Iterator[str]:
    from ghirbal_core.trends import prevalence_formatting as formatting

    prevalence, model_flagged = trends.prevalence, trends.shares.model_flagged
    overall, model_shares = prevalence.overall, model_flagged.compute_shares(model_flagged.counts)
    yield (
        f"{trends.unit:<12}{'posts':>9}{'confirmed':>11}{'flagged by the model':>22}"
        "  estimated prevalence"
    )
    for index, period in list(enumerate(trends.periods))[-MAX_PRINTED_PERIODS:]:
        estimate, change = overall.by_period[index], overall.assess_period_change(index)
        yield (
            f"{period.start!s:<12}{estimate.post_count:>9,}{estimate.found_count:>11,}"
            f"{model_shares[index]:>22.1%}  "
            f"{str(formatting.format_interval(estimate.prevalence)).lower()}"
            + (f": {formatting.CHANGE_TITLES[change]}" if change.is_significant else "")
        )
    if overall.period_request:
        yield format_answer_request(trends, overall, overall.period_request)
    yield f"\n{formatting.describe_change(prevalence, overall)}"
    for series in formatting.list_displayed_series(prevalence):
        share = formatting.format_whole_share(prevalence, series)
        change_text = f". Change: {formatting.format_change(series)}" if series.by_span else ""
        yield f"  {formatting.format_series_title(series, 'en')}: {share}{change_text}"
        if series.change_request:
            yield f"    {format_answer_request(trends, series, series.change_request)}"


def _format_trend_lines(trends: TrendAnalysis) -> Iterator[str]:
    from ghirbal_core.trends import formatting

    yield from _format_prevalence_lines(trends)
    yield from map(str, formatting.iter_caveats(trends))
    yield f"\nalerts: {len(trends.alerts)}"
    yield from (f"  {alert.term}: {formatting.describe_alert(alert)}" for alert in trends.alerts)
    yield f"campaigns: {len(trends.campaigns)}"
    yield from (
        f"  {finding.campaign.post_count:,}: {', '.join(finding.words)}"
        for finding in trends.campaigns
        if finding.words
    )
    yield f"drift: {len(trends.drifts)}"
    yield from (f"  {drift.period.start}: {', '.join(drift.words)}" for drift in trends.drifts)
    yield f"themes: {len(trends.themes)}"
    yield from (f"  {theme.count:,}: {', '.join(theme.words)}" for theme in trends.themes)


def _serialise_trends(trends: TrendAnalysis) -> dict[str, object]:
    overall, comparison = trends.prevalence.overall, trends.prevalence.comparison
    alerts = [
        {
            "term": alert.term,
            "start": alert.start.isoformat(),
            "end": alert.end.isoformat(),
            "ongoing": alert.is_ongoing,
            "count": alert.count,
            "expected": alert.expected_count,
            "p_value": alert.p_value,
            "related": alert.related_terms,
        }
        for alert in trends.alerts
    ]
    classes = [
        {
            "name": profile.name,
            "predicted": profile.is_predicted,
            "items": profile.item_count,
            "properties": {
                property_name: share and share.to_json()
                for property_name, share in profile.properties.items()
            },
            "typical_words": profile.typical_words,
        }
        for profile in trends.profiles
    ]
    return {
        "alerts": alerts,
        "drift": [
            {**_serialise_period_range(drift.period), "auc": drift.auc, "words": drift.words}
            for drift in trends.drifts
        ],
        "themes": [
            {"words": theme.words, "count": theme.count, "examples": theme.examples}
            for theme in trends.themes
        ],
        "by": trends.unit,
        "periods": [
            {**period, **estimate}
            for period, estimate in zip(
                _serialise_periods(trends, trends.shares),
                _serialise_period_estimates(trends, overall),
                strict=True,
            )
        ],
        "comparison": comparison
        and {
            "earlier": _serialise_span(comparison.earlier),
            "later": _serialise_span(comparison.later),
        },
        "prevalence": [
            _serialise_prevalence(trends, series)
            for series in (overall, *trends.prevalence.breakdown)
        ],
        "campaigns": [
            {**finding.campaign.to_json(), "words": finding.words} for finding in trends.campaigns
        ],
        "targets": {
            name: _serialise_periods(trends, shares)
            for name, shares in trends.shares_by_target.items()
        },
        "classes": classes,
        "items": trends.item_count,
        "left_out": trends.excluded_count,
    }


def _serialise_span(span: TimeSpan) -> dict[str, object]:
    return {"start": span.first_day.isoformat(), "end": span.last_day.isoformat()}


def _serialise_estimate(estimate: PrevalenceEstimate) -> dict[str, object]:
    from ghirbal_models.metrics.intervals import serialise_share

    return {
        "posts": estimate.post_count,
        "found": estimate.found_count,
        "estimate": serialise_share(estimate.prevalence),
    }


def _serialise_period_estimates(
    trends: TrendAnalysis, series: PrevalenceSeries
) -> list[dict[str, object]]:
    return [
        {
            **_serialise_period_range(period),
            **_serialise_estimate(series.by_period[index]),
            "change": series.assess_period_change(index).value,
        }
        for index, period in enumerate(trends.periods)
    ]


def _serialise_prevalence(trends: TrendAnalysis, series: PrevalenceSeries) -> dict[str, object]:
    earlier, later = map(_serialise_estimate, series.by_span) if series.by_span else (None, None)
    return {
        "kind": series.kind.value,
        "name": series.name,
        "question": series.question and series.question.id,
        **_serialise_estimate(series.whole),
        "earlier": earlier,
        "later": later,
        "change": series.change.value,
        "answers_needed": series.change_request.answer_count if series.change_request else 0,
        "periods": _serialise_period_estimates(trends, series),
    }


def _serialise_period_range(period: Period) -> dict[str, object]:
    date_range = {"start": period.start.isoformat(), "end": period.end.isoformat()}
    return {**date_range, "import": period.import_id} if period.import_id else {**date_range}


def _serialise_periods(trends: TrendAnalysis, shares: QueueShares) -> list[dict[str, object]]:
    flagged, uncertain = (
        _serialise_series(shares.flagged, "confirmed"),
        _serialise_series(shares.uncertain, "labelled"),
    )
    columns = (trends.periods, shares.flagged.totals.tolist(), flagged, uncertain)
    return [
        {
            **_serialise_period_range(period),
            "texts": text_count,
            "flagged": flagged_bar,
            "uncertain": uncertain_bar,
        }
        for period, text_count, flagged_bar, uncertain_bar in zip(*columns, strict=True)
    ]


def _serialise_series(series: ShareSeries, decided_key: str) -> list[dict[str, object]]:
    from ghirbal_models.metrics.intervals import compute_wilson_interval

    keys = (decided_key, "predicted", "share", "low", "high")
    columns = (
        series.decided_counts,
        series.predicted_counts,
        series.compute_shares(series.counts),
        *compute_wilson_interval(series.counts, series.totals),
    )
    bars = zip(*(column.tolist() for column in columns), strict=True)
    return [dict(zip(keys, bar, strict=True)) for bar in bars]
