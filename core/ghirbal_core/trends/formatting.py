"""Formats findings as messages for the screen, the report and the command line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.decisions import TARGETS_QUESTION
from ghirbal_core.search.campaigns import MIN_FAST_SIZE, MIN_LARGE_SIZE
from ghirbal_core.trends.findings import (
    CampaignFinding,
    ClassProfile,
    DriftFinding,
    TrendAlert,
    TrendAnalysis,
)
from ghirbal_core.trends.periods import MAX_PERIODS, Period, PeriodUnit
from ghirbal_core.trends.properties import PropertyShare
from ghirbal_core.trends.shares import ShareSeries
from ghirbal_resources.messages import Message
from ghirbal_resources.terms import TERMS


@dataclass(frozen=True)
class ChartLabels:
    title: Message
    decided: Message
    predicted: Message


CONFIRMED_LABEL = Message("Confirmed by people")
PREVALENCE_CHART_LABELS = ChartLabels(
    Message("Estimated share of all posts that deserve a flag"),
    Message("Found by people"),
    Message("Estimated, not yet found"),
)
FLAGGED_CHART_LABELS = ChartLabels(
    Message("Flagged by the model"), Message("Labelled since"), Message("Still undecided")
)
UNCERTAIN_CHART_LABELS = ChartLabels(
    Message("Uncertain to the model"), Message("Labelled since"), Message("Still undecided")
)
TARGET_HEADERS = (Message("Target"), CONFIRMED_LABEL, Message("Predicted"), Message("Uncertain"))
THEMES_TITLE = Message("Themes among the uncertain posts")
PROPERTIES_TITLE = Message("Post properties by class")
TYPICAL_WORDS_TITLE = Message("Words most typical of each class")
ALERTS_NOTE = Message(
    "Words and phrases that became at least twice as common, beyond chance, in the posts that the "
    "model flags or is unsure of. Copies of a post count once."
)
_MONTH_NAMES = (
    *(Message("Jan"), Message("Feb"), Message("Mar"), Message("Apr")),
    *(Message("May"), Message("Jun"), Message("Jul"), Message("Aug")),
    *(Message("Sep"), Message("Oct"), Message("Nov"), Message("Dec")),
)
UNIT_TITLES = {
    PeriodUnit.DAY: Message("By day"),
    PeriodUnit.WEEK: Message("By week"),
    PeriodUnit.MONTH: Message("By month"),
    PeriodUnit.IMPORT: Message("By import"),
}
_PROPERTY_TITLES = {
    "F": Message("Favourited"),
    "I": Message("Is a reply"),
    "R": Message("Reposted"),
    "M": Message("Has a mention"),
    "T": Message("Truncated"),
    "H": Message("Has a hashtag"),
    "FIRM": Message("Any of the first four"),
    "FIRMTH": Message("Any of the six"),
}
PROPERTIES_NOTE = Message(
    "A dash means that the files do not say. ≥ means that they state only some of the parts."
)
SHARES_NOTE = Message(
    "These shares come from the model alone and count distinct texts. They do not show how much "
    "there is, and have no interval."
)
CAMPAIGNS_NOTE = Message(
    "A campaign is one message, copied or slightly reworded, in {large} or more posts, or in "
    "{fast} within an hour. Repetition alone does not show that it was organised.",
    large=MIN_LARGE_SIZE,
    fast=MIN_FAST_SIZE,
)
TARGETS_NOTE = Message(
    "A target is confirmed where a reviewer named it, and otherwise guessed from the words."
)
_NO_ALERTS_MESSAGE = Message("No word, phrase or hashtag rose beyond chance.")
_TOO_FEW_PERIODS_MESSAGE = Message("Alerts need two or more periods to compare.")


def format_term(name: str) -> Message:
    return TERMS.get(name) or Message("{name}", name=name)


def format_date(value: date) -> Message:
    month = _MONTH_NAMES[value.month - 1]
    return Message("{day} {month} {year}", day=value.day, month=month, year=value.year)


def format_tick_label(period: Period, unit: PeriodUnit) -> Message:
    """Return the short name of `period`, for a chart's axis."""
    month = _MONTH_NAMES[period.start.month - 1]
    if unit == PeriodUnit.MONTH:
        return Message("{month} {year}", month=month, year=period.start.year)
    if unit == PeriodUnit.IMPORT:
        return Message("Import {number}", number=period.import_id)
    return Message("{day} {month}", day=period.start.day, month=month)


def format_period_name(period: Period, unit: PeriodUnit) -> Message:
    if unit == PeriodUnit.WEEK:
        return Message("Week of {day}", day=format_date(period.start))
    if unit == PeriodUnit.IMPORT:
        return Message(
            "Import {number}, {day}", number=period.import_id, day=format_date(period.start)
        )
    return format_date(period.start) if unit == PeriodUnit.DAY else format_tick_label(period, unit)


def format_platform_name(platform: str) -> Message:
    return format_term(platform) if platform else Message("Unknown platform")


def format_option(question: Question | None, option_id: str, language: str) -> Message:
    """Return the codebook's title of `option_id`, or else its built-in name."""
    if question and (option := question.find_option(option_id)):
        return Message("{name}", name=option.get_title(language))
    return format_term(option_id)


def describe_bar(
    trends: TrendAnalysis, series: ShareSeries, chart_labels: ChartLabels, period_index: int
) -> Message:
    period_name = format_period_name(trends.periods[period_index], trends.unit)
    return Message(
        "{period}: {share}. {decided}: {first:,}. {predicted}: {second:,}. Texts: {total:,}.",
        period=period_name,
        share=f"{series.compute_shares(series.counts)[period_index]:.1%}",
        decided=chart_labels.decided,
        first=int(series.decided_counts[period_index]),
        predicted=chart_labels.predicted,
        second=int(series.predicted_counts[period_index]),
        total=int(series.totals[period_index]),
    )


def build_target_rows(
    trends: TrendAnalysis, language: str
) -> dict[str, tuple[Message, int, int, int]]:
    """Return one row for each target, with the columns of `TARGET_HEADERS`."""
    rows, question = {}, trends.codebook.find_question(TARGETS_QUESTION)
    for target, shares in trends.shares_by_target.items():
        counts = (
            shares.flagged.decided_counts,
            shares.flagged.predicted_counts,
            shares.uncertain.predicted_counts,
        )
        confirmed, predicted, uncertain = (int(period_counts.sum()) for period_counts in counts)
        rows[target] = (format_option(question, target, language), confirmed, predicted, uncertain)
    return rows


def describe_alert(alert: TrendAlert) -> Message:
    if alert.expected_count < 1:
        baseline_message = Message("It was almost unseen before.")
    else:
        baseline_message = Message(
            "The earlier rate would give about {count:,.0f}.", count=alert.expected_count
        )
    return Message(
        "Different posts: {count:,}, from {start} to {end}. {usual}",
        count=alert.count,
        start=format_date(alert.start),
        end=format_date(alert.end),
        usual=baseline_message,
    )


def describe_drift(drift: DriftFinding, unit: PeriodUnit) -> Message:
    return Message(
        "{period}: the posts as a whole differ from those before.",
        period=format_period_name(drift.period, unit),
    )


def describe_campaigns(campaigns: Sequence[CampaignFinding]) -> Message:
    if not campaigns:
        return Message("No message was posted often enough to count as a campaign.")
    return Message(
        "Campaigns found: {count:,}. Posts in them: {total:,}.",
        count=len(campaigns),
        total=sum(finding.campaign.post_count for finding in campaigns),
    )


def describe_no_alerts(trends: TrendAnalysis) -> Message:
    has_baseline = len(trends.periods) > 1 or len(trends.selection.history_ids) > trends.item_count
    return _NO_ALERTS_MESSAGE if has_baseline else _TOO_FEW_PERIODS_MESSAGE


def format_class_name(trends: TrendAnalysis, profile: ClassProfile, language: str) -> Message:
    if profile.is_predicted:
        return Message("{name} (predicted)", name=format_term(profile.name))
    title = format_option(trends.codebook.label_question, profile.name, language)
    return Message("{name} (labelled)", name=title)


def _format_property_share(share: PropertyShare | None) -> Message:
    if share is None:
        return Message("–")
    if share.at_least:
        return Message("≥ {share:.0%}", share=share.value)
    return Message("{share:.0%}", share=share.value)


def build_property_table(
    trends: TrendAnalysis, profiles: Sequence[ClassProfile], language: str
) -> tuple[list[Message], list[list[Message | int]]]:
    """Return the headers and rows of the property table, with a column for each of `profiles`."""
    rows: list[list[Message | int]] = [
        [Message("Posts"), *(profile.item_count for profile in profiles)]
    ]
    for code, title in _PROPERTY_TITLES.items():
        shares = (_format_property_share(profile.properties[code]) for profile in profiles)
        rows.append([Message("{name} ({letters})", name=title, letters=code), *shares])
    class_names = (format_class_name(trends, profile, language) for profile in profiles)
    return [Message("Property"), *class_names], rows


def iter_caveats(trends: TrendAnalysis) -> Iterator[Message]:
    if trends.excluded_count:
        yield Message(
            "Posts with no time, or from before the last {most} periods, are left out of the "
            "charts and alerts: {count:,}",
            most=MAX_PERIODS,
            count=trends.excluded_count,
        )
    if count := trends.prevalence.reference_count:
        yield Message(
            "Posts left out of the estimate because they arrived already labelled: {count:,}",
            count=count,
        )
    if trends.provisional_count:
        yield Message(
            "Scores that are still provisional: {count:,}", count=trends.provisional_count
        )
