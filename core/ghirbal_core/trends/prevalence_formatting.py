"""Formats estimated prevalence and its changes, for the screen, the report and the command line."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ghirbal_core.evaluation.formatting import round_percentages
from ghirbal_core.trends.changes import ChangeDirection
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.formatting import (
    CONFIRMED_LABEL,
    format_date,
    format_period_name,
    format_platform_name,
)
from ghirbal_core.trends.prevalence import PrevalenceSeries, PrevalenceTrends, SeriesKind
from ghirbal_core.trends.selection import TimeSpan
from ghirbal_models.metrics.intervals import ConfidenceInterval
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_resources.messages import Message

TOO_LITTLE_MESSAGE = Message("Too little to tell")
BREAKDOWN_TITLE = Message("By label, target, topic and platform")
BREAKDOWN_HEADERS = (
    Message("Posts"),
    CONFIRMED_LABEL,
    Message("Estimated share (95% interval)"),
    Message("Change"),
)
BREAKDOWN_NOTE = Message(
    "Each share is of the posts in its row. A post can have several targets and topics."
)
CHANGE_TITLES = {
    ChangeDirection.RISE: Message("Rose beyond the uncertainty"),
    ChangeDirection.FALL: Message("Fell beyond the uncertainty"),
    ChangeDirection.WITHIN_UNCERTAINTY: Message("No clear change"),
    ChangeDirection.UNKNOWN: TOO_LITTLE_MESSAGE,
}
_PERIOD_CHANGE_MESSAGES = {
    ChangeDirection.RISE: Message(
        "It is higher than in the period before, beyond the uncertainty."
    ),
    ChangeDirection.FALL: Message("It is lower than in the period before, beyond the uncertainty."),
    ChangeDirection.WITHIN_UNCERTAINTY: Message(
        "Any change from the period before is within the uncertainty."
    ),
}
_DISPLAY_SCALE = 1000  # shares are shown in tenths of a percent


def format_interval(interval: ConfidenceInterval | None) -> Message:
    if interval is None:
        return TOO_LITTLE_MESSAGE
    share, low, high = round_percentages(interval, 1)
    if low == high:
        return Message("{percentage}%", percentage=share)
    return Message("{share}% ({low}% to {high}%)", share=share, low=low, high=high)


def format_span(span: TimeSpan) -> Message:
    if span.import_range:
        first, last = span.import_range
        if first == last:
            return Message("Import {number}", number=first)
        return Message("Imports {first} to {last}", first=first, last=last)
    return format_day_range(span.first_day, span.last_day)


def format_day_range(first_day: date, last_day: date) -> Message:
    if first_day == last_day:
        return format_date(first_day)
    if first_day.replace(day=1) == last_day.replace(day=1):
        return Message("{day}–{end}", day=first_day.day, end=format_date(last_day))
    return Message("{start} – {end}", start=format_date(first_day), end=format_date(last_day))


def format_series_name(series: PrevalenceSeries, language: str) -> str:
    if series.option:
        return series.option.get_title(language)
    if series.kind == SeriesKind.PLATFORM:
        return format_platform_name(series.name).render_text(language)
    return series.name or Message("All flagged labels").render_text(language)


def format_series_title(series: PrevalenceSeries, language: str) -> Message:
    """Return the name of `series` with its kind."""
    name = format_series_name(series, language)
    match series.kind:
        case SeriesKind.LABEL:
            return Message("Label “{name}”", name=name)
        case SeriesKind.TARGET:
            return Message("Target “{name}”", name=name)
        case SeriesKind.TOPIC:
            return Message("Topic “{name}”", name=name)
        case SeriesKind.PLATFORM if series.name:
            return Message("Platform “{name}”", name=name)
        case SeriesKind.ANSWER if series.question:
            question_title = series.question.get_title(language)
            return Message("{question} “{name}”", question=question_title, name=name)
        case _:
            return Message("{name}", name=name)


def list_displayed_series(prevalence: PrevalenceTrends) -> list[PrevalenceSeries]:
    """Return the overall series and its breakdown, without a platform that has all the posts."""
    has_platforms = len(prevalence.get_series(SeriesKind.PLATFORM)) > 1
    return [
        series
        for series in (prevalence.overall, *prevalence.breakdown)
        if has_platforms or series.kind != SeriesKind.PLATFORM
    ]


def apportion_shares(shares: Sequence[float], total: float) -> list[float]:
    """Round `shares`, which sum to `total`, for display by the largest remainder method."""
    scaled = np.array(shares) * _DISPLAY_SCALE
    rounded = np.floor(scaled)
    shortfall = max(round(total * _DISPLAY_SCALE) - int(rounded.sum()), 0)
    rounded[np.argsort(rounded - scaled, kind="stable")[:shortfall]] += 1
    return [float(value) / _DISPLAY_SCALE for value in rounded]


def format_whole_share(prevalence: PrevalenceTrends, series: PrevalenceSeries) -> Message:
    """Return the share of `series`. Those of the labels are rounded to sum to the overall one."""
    interval, overall = series.whole.prevalence, prevalence.overall.whole.prevalence
    if series.kind == SeriesKind.LABEL and interval and overall:
        shares = {
            other.name: other.whole.prevalence.value
            for other in prevalence.get_series(SeriesKind.LABEL)
            if other.whole.prevalence
        }
        rounded_shares = apportion_shares(list(shares.values()), overall.value)
        interval = replace(interval, value=rounded_shares[list(shares).index(series.name)])
    return format_interval(interval)


def format_change(series: PrevalenceSeries) -> Message:
    """Return the change of `series` in a few words, for a table."""
    if not series.change.is_significant:
        return CHANGE_TITLES[series.change]
    earlier, later = (format_point_estimate(estimate) for estimate in series.by_span)
    if series.change == ChangeDirection.RISE:
        return Message("Rose from {earlier} to {later}", earlier=earlier, later=later)
    return Message("Fell from {earlier} to {later}", earlier=earlier, later=later)


def format_point_estimate(estimate: PrevalenceEstimate) -> str:
    return f"{round_percentages(estimate.prevalence, 1)[0]}%" if estimate.prevalence else "?"


def build_breakdown_row(
    prevalence: PrevalenceTrends, series: PrevalenceSeries
) -> tuple[int, int, Message, Message]:
    """Return the cells under `BREAKDOWN_HEADERS`."""
    return (
        series.whole.post_count,
        series.whole.found_count,
        format_whole_share(prevalence, series),
        format_change(series) if prevalence.comparison else Message("–"),
    )


def describe_comparison(prevalence: PrevalenceTrends) -> Message:
    if (comparison := prevalence.comparison) is None:
        return Message("There is no earlier period to compare with.")
    return Message(
        "Changes compare {later} with {earlier}.",
        later=format_span(comparison.later),
        earlier=format_span(comparison.earlier),
    )


def describe_change(prevalence: PrevalenceTrends, series: PrevalenceSeries) -> Message:
    """Say in a sentence whether the change of `series` exceeds its uncertainty."""
    if (comparison := prevalence.comparison) is None:
        return describe_comparison(prevalence)
    earlier_span, later_span = format_span(comparison.earlier), format_span(comparison.later)
    if series.change == ChangeDirection.UNKNOWN:
        return Message(
            "There is too little to tell whether the share changed between {earlier} and {later}.",
            earlier=earlier_span,
            later=later_span,
        )
    figures = Message(
        "It was {earlier} in {earlier_span}, and {later} in {later_span}.",
        earlier=format_interval(series.by_span[0].prevalence),
        later=format_interval(series.by_span[1].prevalence),
        earlier_span=earlier_span,
        later_span=later_span,
    )
    if series.change == ChangeDirection.RISE:
        return Message("The share rose, by more than the uncertainty. {figures}", figures=figures)
    if series.change == ChangeDirection.FALL:
        return Message("The share fell, by more than the uncertainty. {figures}", figures=figures)
    return Message(
        "The share shows no clear change: the difference is within the uncertainty. {figures}",
        figures=figures,
    )


def describe_period(trends: TrendAnalysis, series: PrevalenceSeries, period_index: int) -> Message:
    period_name = format_period_name(trends.periods[period_index], trends.unit)
    estimate = series.by_period[period_index]
    if not trends.prevalence.overall.by_period[period_index].post_count:
        return Message(
            "{period}: no estimate, since its posts arrived already labelled.", period=period_name
        )
    if not estimate.post_count:
        return Message("{period}: no posts.", period=period_name)
    if estimate.prevalence is None:
        return Message(
            "{period}: too little of the check sample is answered to tell.", period=period_name
        )
    description = Message(
        "{period}: {share}. Posts: {total:,}. Found by people: {found:,}.",
        period=period_name,
        share=format_interval(estimate.prevalence),
        total=estimate.post_count,
        found=estimate.found_count,
    )
    if change := _PERIOD_CHANGE_MESSAGES.get(series.assess_period_change(period_index)):
        return Message("{description} {change}", description=description, change=change)
    return description
