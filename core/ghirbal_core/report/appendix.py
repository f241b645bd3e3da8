"""A report's appendix: every figure, the method, agreement, model quality and post properties."""

from collections.abc import Iterator
from itertools import batched

from ghirbal_core.annotation.team_statistics import TeamOverview
from ghirbal_core.evaluation import model_quality
from ghirbal_core.project.project import Project
from ghirbal_core.report.block_builder import BlockBuilder, isolate_name
from ghirbal_core.report.document import ReportBlock, StatisticsBlock
from ghirbal_core.trends import formatting, prevalence_formatting
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.prevalence_formatting import format_interval
from ghirbal_resources.messages import Message

_MAX_CLASSES_PER_TABLE = 7
_WHOLE_PROJECT_NOTE = Message("This is measured on the whole project.")


def iter_breakdown_blocks(builder: BlockBuilder, trends: TrendAnalysis) -> Iterator[ReportBlock]:
    prevalence = trends.prevalence
    if not prevalence.overall.whole.post_count:
        return
    yield builder.build_heading(prevalence_formatting.BREAKDOWN_TITLE)
    yield from builder.iter_tables(
        ["", *prevalence_formatting.BREAKDOWN_HEADERS],
        (
            (
                prevalence_formatting.format_series_title(series, builder.language),
                *prevalence_formatting.build_breakdown_row(prevalence, series),
            )
            for series in prevalence_formatting.list_displayed_series(prevalence)
        ),
        prevalence_formatting.BREAKDOWN_NOTE,
        prevalence_formatting.describe_comparison(prevalence),
    )


def iter_method_blocks(
    builder: BlockBuilder, project: Project, trends: TrendAnalysis
) -> Iterator[ReportBlock]:
    yield builder.build_heading(Message("Method"))
    yield builder.build_paragraph(
        Message(
            "A model gives each post a score, and reviewers label a random sample without seeing "
            "the scores. Each estimate is the sum of the scores, corrected by the model’s "
            "errors in "
            "that sample, so a poor model makes the 95% intervals wider, not wrong. Figures count "
            "posts: a text posted 100 times counts 100 times, and is confirmed with all its copies."
        )
    )
    yield builder.build_paragraph(
        Message(
            "A change is reported only if the 95% interval of the difference excludes zero. Each "
            "row is tested alone, so about one unchanged row in twenty may show a change. A share "
            "also moves when the way of collecting posts changes."
        ),
        Message("Days are in the time zone {zone}.", zone=isolate_name(project.config.time_zone)),
    )
    for caveat in formatting.iter_caveats(trends):
        yield builder.build_paragraph(caveat)


def iter_agreement_blocks(builder: BlockBuilder, team: TeamOverview) -> Iterator[ReportBlock]:
    yield builder.build_heading(Message("Agreement between reviewers"))
    if team.alpha is None:
        yield builder.build_paragraph(team.agreement_message)
        return
    yield builder.build_paragraph(team.agreement_message, _WHOLE_PROJECT_NOTE, keep_with_next=True)
    statistics = (
        (f"\u2066{team.alpha:.2f}\u2069", Message("Krippendorff’s α")),
        (f"{team.shared_item_count:,}", Message("Posts with two or more reviewers")),
        (f"{team.disputed_count:,}", Message("Disputed")),
    )
    yield StatisticsBlock([(value, builder.format_value(caption)) for value, caption in statistics])


def iter_model_quality_blocks(builder: BlockBuilder, project: Project) -> Iterator[ReportBlock]:
    model = project.get_model()
    yield builder.build_heading(Message("Model quality"))
    version = Message(
        "Pack {name}, version {number}.", name=isolate_name(model.pack.name), number=model.version
    )
    if (quality := model_quality.compute_model_quality(project)) is None:
        yield builder.build_paragraph(version, model_quality.INSUFFICIENT_SAMPLE_MESSAGE)
        return
    yield builder.build_paragraph(version, _WHOLE_PROJECT_NOTE, keep_with_next=True)
    rows = (
        (Message("Posts flagged by the model that deserve it (precision)"), quality.precision),
        (Message("Posts deserving a flag that the model flags (recall)"), quality.recall),
        (Message("Macro-F1"), quality.macro_f1),
    )
    yield from builder.iter_tables(
        [Message("Measure"), Message("Estimate (95% interval)")],
        [(name, format_interval(interval)) for name, interval in rows],
        Message(
            "From the part of the random sample that the model was never trained on. Distinct "
            "texts in it: {count:,}.",
            count=quality.sample_size,
        ),
    )


def iter_profile_blocks(builder: BlockBuilder, trends: TrendAnalysis) -> Iterator[ReportBlock]:
    if not trends.profiles:
        return
    yield builder.build_heading(formatting.PROPERTIES_TITLE)
    for profiles in batched(trends.profiles, _MAX_CLASSES_PER_TABLE, strict=False):
        header, rows = formatting.build_property_table(trends, profiles, builder.language)
        # Its row of counts omits the copies of confirmed posts, so it would contradict page 1.
        yield from builder.iter_tables(header, rows[1:], formatting.PROPERTIES_NOTE)
    if word_rows := [
        (
            formatting.format_class_name(trends, profile, builder.language),
            builder.format_words(profile.typical_words),
        )
        for profile in trends.profiles
        if profile.typical_words
    ]:
        yield builder.build_heading(formatting.TYPICAL_WORDS_TITLE)
        yield from builder.iter_tables([Message("Class"), Message("Words")], word_rows)
    if trends.themes:
        yield builder.build_heading(formatting.THEMES_TITLE)
        yield from builder.iter_tables(
            [Message("Words"), Message("Different posts")],
            [(builder.format_words(theme.words), theme.count) for theme in trends.themes],
        )
