"""The sections after a report's first page: threats, campaigns, rising words and quotations."""

from collections.abc import Iterator, Sequence

from ghirbal_core.annotation.escalation import ESCALATION_TITLES
from ghirbal_core.domain.item import Item
from ghirbal_core.project.project import Project
from ghirbal_core.report.block_builder import BlockBuilder, TableCell, isolate_name
from ghirbal_core.report.document import QuoteBlock, ReportBlock
from ghirbal_core.trends import formatting
from ghirbal_core.trends.analysis import MAX_DESCRIBED_CAMPAIGNS
from ghirbal_core.trends.findings import CampaignFinding, TrendAnalysis
from ghirbal_core.trends.periods import convert_timestamp_to_local_date
from ghirbal_core.trends.prevalence_formatting import format_day_range
from ghirbal_core.trends.threats import ThreatSummary
from ghirbal_resources.messages import Message

MAX_ALERTS = 14
MAX_DRIFTS = 5
_MAX_CELL_ENTRIES = 3


def iter_threat_blocks(builder: BlockBuilder, threats: ThreatSummary) -> Iterator[ReportBlock]:
    yield builder.build_heading(Message("Threats and their escalation"))
    if threats.labels:
        titles = [option.get_title(builder.language) for option in threats.labels]
        confirmed = Message(
            "Posts that reviewers confirmed as {labels}: {count:,}.",
            labels=builder.join_alternatives(titles),
            count=threats.confirmed_count,
        )
    else:
        confirmed = Message(
            "This project has no label for threats. Confirmed posts that the model marks as "
            "likely threats: {count:,}.",
            count=threats.confirmed_count,
        )
    unread = Message(
        "Posts that the model marks as likely threats and nobody has decided yet: {count:,}.",
        count=threats.unread_count,
    )
    if not (threats.escalation_counts or threats.other_escalation_counts):
        yield builder.build_paragraph(confirmed, unread, Message("No escalation is recorded."))
        return
    yield builder.build_paragraph(confirmed, unread, keep_with_next=True)
    rows: list[Sequence[TableCell]] = [
        (
            title,
            threats.escalation_counts.get(status, 0),
            threats.other_escalation_counts.get(status, 0),
        )
        for status, title in ESCALATION_TITLES.items()
    ]
    remaining_count = threats.confirmed_count - sum(threats.escalation_counts.values())
    rows.append((Message("Not escalated"), remaining_count, "–"))
    column_count = 3 if threats.other_escalation_counts else 2
    yield from builder.iter_tables(
        [Message("Status"), Message("Threats"), Message("Other posts")][:column_count],
        [row[:column_count] for row in rows],
        Message("An escalation is what the team did about a post, such as telling its platform."),
    )


def _build_campaign_row(
    builder: BlockBuilder, project: Project, finding: CampaignFinding
) -> Sequence[TableCell]:
    campaign, label_question = finding.campaign, project.codebook.label_question
    days = [
        convert_timestamp_to_local_date(timestamp, project.time_zone)
        for timestamp in (campaign.first_time, campaign.last_time)
        if timestamp is not None
    ]
    platforms = [
        (formatting.format_platform_name(name), count)
        for name, count in campaign.platform_counts.items()
    ]
    labels = [
        (formatting.format_option(label_question, label, builder.language), count)
        for label, count in sorted(campaign.label_counts.items(), key=lambda entry: -entry[1])
    ]
    platform_text, label_text = (
        builder.join_values(
            Message(
                "{platform}: {count:,}",
                platform=isolate_name(builder.format_value(name)),
                count=count,
            )
            for name, count in entries[:_MAX_CELL_ENTRIES]
        )
        for entries in (platforms, labels)
    )
    return (
        builder.format_words(finding.words),
        campaign.post_count,
        format_day_range(days[0], days[-1]) if days else "–",
        platform_text,
        label_text or Message("Not reviewed"),
    )


def iter_campaign_blocks(
    builder: BlockBuilder, project: Project, campaigns: Sequence[CampaignFinding]
) -> Iterator[ReportBlock]:
    yield builder.build_heading(Message("Campaigns"))
    yield builder.build_paragraph(
        formatting.describe_campaigns(campaigns), keep_with_next=bool(campaigns)
    )
    caption = [formatting.CAMPAIGNS_NOTE]
    if len(campaigns) > MAX_DESCRIBED_CAMPAIGNS:
        caption.append(Message("Only the largest are listed."))
    yield from builder.iter_tables(
        [
            Message("Typical words"),
            Message("Posts"),
            Message("When"),
            Message("Platforms"),
            Message("Labelled"),
        ],
        (
            _build_campaign_row(builder, project, finding)
            for finding in campaigns[:MAX_DESCRIBED_CAMPAIGNS]
        ),
        *caption,
    )


def iter_rising_word_blocks(builder: BlockBuilder, trends: TrendAnalysis) -> Iterator[ReportBlock]:
    yield builder.build_heading(Message("Rising words"))
    if not trends.alerts:
        yield builder.build_paragraph(formatting.describe_no_alerts(trends))
    caption = [formatting.ALERTS_NOTE]
    if (omitted_count := len(trends.alerts) - MAX_ALERTS) > 0:
        caption.append(Message("Further alerts: {count:,}", count=omitted_count))
    yield from builder.iter_tables(
        [
            Message("Rising term"),
            Message("When"),
            Message("Different posts"),
            Message("At the earlier rate"),
        ],
        (
            (
                builder.format_words([alert.term]),
                format_day_range(alert.start, alert.end),
                alert.count,
                round(alert.expected_count),
            )
            for alert in sorted(trends.alerts, key=lambda alert: alert.p_value)[:MAX_ALERTS]
        ),
        *caption,
    )
    for drift in trends.drifts[:MAX_DRIFTS]:
        words = Message("More common: {words}", words=builder.format_words(drift.words))
        description = formatting.describe_drift(drift, trends.unit)
        yield builder.build_paragraph(description, *([words] if drift.words else []))


def iter_quotation_blocks(
    builder: BlockBuilder, project: Project, items: Sequence[Item]
) -> Iterator[ReportBlock]:
    if not items:
        return
    yield builder.build_heading(Message("Examples"))
    note = Message(
        "The team chose these posts. Account names, links and phone numbers are removed."
    )
    yield builder.build_paragraph(note, muted=True, keep_with_next=True)
    consensus_by_id = project.get_consensus([item.id for item in items])
    for item in items:
        label = consensus_by_id[item.id].label or ""
        title = formatting.format_option(project.codebook.label_question, label, builder.language)
        yield builder.build_heading(title, 3)
        yield QuoteBlock(builder.anonymise_text(item.text), project.task.is_right_to_left)
