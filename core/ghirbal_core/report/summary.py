"""The first page of a report, for a reader who has never seen Ghirbal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from ghirbal_core.domain.decisions import TARGETS_QUESTION
from ghirbal_core.report.block_builder import BlockBuilder, isolate_name
from ghirbal_core.report.charts import ChartBar, render_estimate_chart
from ghirbal_core.report.document import ChartBlock, ReportBlock
from ghirbal_core.trends import formatting, prevalence_formatting
from ghirbal_core.trends.changes import ChangeDirection, assess_change
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_core.trends.prevalence import PrevalenceSeries, SeriesKind
from ghirbal_core.trends.prevalence_formatting import format_interval, format_span
from ghirbal_resources.messages import Message

MAX_LISTED_SERIES = 4  # in one sentence; the appendix has the rest


def list_chart_bars(trends: TrendAnalysis) -> list[ChartBar]:
    """Return a bar for each period, after one for the span before the report if there is one.

    If most periods lack an estimate, return the two compared spans instead.
    """
    overall, comparison = trends.prevalence.overall, trends.prevalence.comparison
    bars = [
        ChartBar(formatting.format_tick_label(period, trends.unit), period.x_position, estimate)
        for period, estimate in zip(trends.periods, overall.by_period, strict=True)
        if estimate.post_count
    ]
    if comparison is None:
        return bars
    earlier, later = overall.by_span
    if 2 * sum(bar.estimate.total is not None for bar in bars) <= len(bars):
        return [
            ChartBar(format_span(comparison.earlier), 0, earlier, not comparison.is_internal),
            ChartBar(format_span(comparison.later), 1, later),
        ]
    if comparison.is_internal:
        return bars
    gap = 1 + (bars[-1].x_position - bars[0].x_position) // 7
    return [ChartBar(Message("Period before"), bars[0].x_position - gap, earlier, True), *bars]


def _rank_series(series_list: Sequence[PrevalenceSeries]) -> list[PrevalenceSeries]:
    """Sort by estimated share, and those with none last, by their confirmed posts."""
    return sorted(
        series_list,
        key=lambda series: (
            series.whole.prevalence.value if series.whole.prevalence else -1,
            series.whole.found_count,
        ),
        reverse=True,
    )


@dataclass(frozen=True)
class SummaryPage:
    builder: BlockBuilder
    trends: TrendAnalysis

    def iter_blocks(self) -> Iterator[ReportBlock]:
        yield self.builder.build_paragraph(*self._iter_scope(), muted=True)
        if not self.trends.prevalence.overall.whole.post_count:
            yield self.builder.build_paragraph(Message("There are no posts to estimate from."))
            return
        for lead, sentences in (
            (Message("How much?"), self._iter_amount()),
            (Message("What kind?"), self._iter_kinds()),
            (Message("Against whom?"), self._iter_targets()),
            (Message("Where?"), self._iter_locations()),
            (Message("On which topics?"), self._iter_topics()),
            (Message("What changed?"), self._iter_changes()),
        ):
            if sentence_list := list(sentences):
                yield self.builder.build_paragraph(*sentence_list, lead=lead)
        for change in self._iter_series_changes():
            yield self.builder.build_paragraph(Message("• {text}", text=change))
        yield self.builder.build_paragraph(
            *self._iter_certainty(), lead=Message("How sure are we?")
        )
        yield from self._iter_chart_blocks()

    def _format_flagged_labels(self) -> str:
        options = self.trends.codebook.label_question.unmerged_options
        return self.builder.join_alternatives(
            [option.get_title(self.builder.language) for option in options if option.is_flagged]
        )

    def _describe_series(self, series_list: Sequence[PrevalenceSeries], base: Message) -> Message:
        """List the largest shares after their `base`, or confirmed counts if there is no share."""
        has_shares, entries = any(series.whole.total for series in series_list), []
        for series in _rank_series(series_list)[:MAX_LISTED_SERIES]:
            name = prevalence_formatting.format_series_name(series, self.builder.language)
            figure = Message("{number:,}", number=series.whole.found_count)
            if series.whole.total:
                figure = prevalence_formatting.format_whole_share(self.trends.prevalence, series)
            elif has_shares:
                figure = Message("too little to tell")
            entries.append(Message("{name}, {figure}", name=isolate_name(name), figure=figure))
        if (omitted_count := len(series_list) - MAX_LISTED_SERIES) > 0:
            entries.append(Message("{count:,} more in the appendix", count=omitted_count))
        figures = self.builder.join_values(entries)
        if has_shares:
            return Message("{base}: {figures}.", base=base, figures=figures)
        return Message("Posts confirmed so far: {figures}.", figures=figures)

    def _iter_scope(self) -> Iterator[Message]:
        selection = self.trends.selection
        if span := self.trends.prevalence.span:
            first, last = map(formatting.format_date, (span.first_day, span.last_day))
            yield Message("From {first} to {last}.", first=first, last=last)
        if names := selection.topic_names:
            yield Message(
                "Only posts on the topic {names}.", names=self.builder.join_alternatives(names)
            )
        if (platform := selection.item_filter.platform) is not None:
            yield Message("Platform: {name}.", name=formatting.format_platform_name(platform))
        yield Message(
            "Made on {day}. It names no account.", day=formatting.format_date(date.today())
        )

    def _iter_amount(self) -> Iterator[Message]:
        whole, labels = self.trends.prevalence.overall.whole, self._format_flagged_labels()
        yield Message(
            "This report covers {count:,} collected post.",
            "This report covers {count:,} collected posts.",
            count=whole.post_count,
        )
        share = format_interval(whole.prevalence)
        if whole.total is None:
            yield Message(
                "Reviewers have confirmed {count:,} of them as {labels}. There is too little to "
                "tell how many more there are.",
                count=whole.found_count,
                labels=labels,
            )
        elif not whole.unread_count:
            yield Message(
                "Reviewers read them all, and confirmed {count:,} as {labels}. That is {share}.",
                count=whole.found_count,
                labels=labels,
                share=share,
            )
        else:
            yield Message(
                "An estimated {share} of them count as {labels}. That is about {total:,}, of "
                "which reviewers have confirmed {count:,}.",
                share=share,
                labels=labels,
                total=round(whole.total.value),
                count=whole.found_count,
            )

    def _iter_kinds(self) -> Iterator[Message]:
        if labels := self.trends.prevalence.get_series(SeriesKind.LABEL):
            yield self._describe_series(labels, Message("Out of all the posts"))

    def _iter_targets(self) -> Iterator[Message]:
        targets = self.trends.prevalence.get_series(SeriesKind.TARGET)
        if named_targets := [series for series in targets if series.whole.found_count]:
            base = Message("The groups attacked, out of all the posts")
            yield self._describe_series(named_targets, base)
        elif self.trends.codebook.find_question(TARGETS_QUESTION):
            yield Message("Reviewers have not recorded any group as a target.")

    def _iter_locations(self) -> Iterator[Message]:
        platforms = self.trends.prevalence.get_series(SeriesKind.PLATFORM)
        if len(platforms) > 1:
            yield self._describe_series(platforms, Message("Out of each platform’s posts"))
            first, second = (series.whole for series in _rank_series(platforms)[:2])
            if assess_change(second, first) == ChangeDirection.WITHIN_UNCERTAINTY:
                yield Message("No platform is clearly the highest.")
        elif platforms[0].name:
            name = formatting.format_platform_name(platforms[0].name)
            yield Message("All of the posts are from {name}.", name=name)
        else:
            yield Message("The files do not say which platform the posts are from.")

    def _iter_topics(self) -> Iterator[Message]:
        topics = self.trends.prevalence.get_series(SeriesKind.TOPIC)
        if topics := [series for series in topics if series.whole.post_count]:
            yield self._describe_series(topics, Message("Out of each topic’s posts"))

    def _iter_changes(self) -> Iterator[Message]:
        prevalence = self.trends.prevalence
        is_internal = prevalence.comparison and prevalence.comparison.is_internal
        if is_internal and prevalence.overall.change != ChangeDirection.UNKNOWN:
            yield Message(
                "With no earlier period to compare, we compare the two parts of this one."
            )
        yield prevalence_formatting.describe_change(prevalence, prevalence.overall)

    def _iter_series_changes(self) -> Iterator[Message]:
        """Describe the clear changes in the breakdown, those of topics and targets first."""
        changed_series = sorted(
            (
                series
                for series in prevalence_formatting.list_displayed_series(self.trends.prevalence)[
                    1:
                ]
                if series.change.is_significant
            ),
            key=lambda series: (series.kind != SeriesKind.TOPIC, series.kind != SeriesKind.TARGET),
        )
        for series in changed_series[:MAX_LISTED_SERIES]:
            name = prevalence_formatting.format_series_name(series, self.builder.language)
            earlier, later = (format_interval(side.prevalence) for side in series.by_span)
            change = (
                Message("clearly rose from {earlier} to {later}", earlier=earlier, later=later)
                if series.change == ChangeDirection.RISE
                else Message("clearly fell from {earlier} to {later}", earlier=earlier, later=later)
            )
            if series.kind == SeriesKind.TOPIC:
                yield Message("In posts on “{name}”, the share {change}.", name=name, change=change)
            elif series.kind == SeriesKind.TARGET:
                yield Message("The share aimed at “{name}” {change}.", name=name, change=change)
            elif series.kind == SeriesKind.PLATFORM:
                yield Message("On “{name}”, the share {change}.", name=name, change=change)
            else:
                yield Message("The share of “{name}” {change}.", name=name, change=change)

    def _iter_certainty(self) -> Iterator[Message]:
        overall = self.trends.prevalence.overall
        if overall.whole.total is None:
            yield Message(
                "Reviewers must read more randomly drawn posts before there is a figure to quote. "
                "The confirmed posts are only a minimum."
            )
        elif overall.whole.unread_count:
            yield Message(
                "Software sorted the posts, and reviewers checked it by reading {count:,} drawn "
                "at random. Each range in brackets holds the true share 19 times out of 20.",
                count=overall.whole.sample_size,
            )
        yield Message("The figures describe the collected posts, not everything posted online.")

    def _iter_chart_blocks(self) -> Iterator[ReportBlock]:
        bars, builder = list_chart_bars(self.trends), self.builder
        if not any(bar.estimate.total for bar in bars):
            return
        title = Message(
            "Share of posts that count as {labels}", labels=self._format_flagged_labels()
        )
        caption = [Message("A bar is the estimate, and the line through it is its range.")]
        if self.trends.unit == PeriodUnit.WEEK and len(bars) > 2:
            caption.append(Message("Each date starts a week, or the part of it in this report."))
        if not all(bar.estimate.total for bar in bars):
            caption.append(Message("A question mark means too little to tell."))
        yield builder.build_heading(title, 3)
        yield ChartBlock(
            builder.format_value(title),
            render_estimate_chart(bars, builder.language),
            " ".join(map(builder.format_value, caption)),
        )
