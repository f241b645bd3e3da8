"""Assembles a report's sections."""

from collections.abc import Sequence

from ghirbal_core.annotation.team_statistics import compute_team_overview
from ghirbal_core.domain.item import Item
from ghirbal_core.project.project import Project
from ghirbal_core.report import appendix, incidents
from ghirbal_core.report.anonymisation import build_anonymiser
from ghirbal_core.report.block_builder import BlockBuilder
from ghirbal_core.report.document import PageBreakBlock, ReportBlock, ReportDocument
from ghirbal_core.report.summary import SummaryPage
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import Message


def build_report(
    project: Project,
    trends: TrendAnalysis,
    language: str,
    progress: ProgressCallback = ignore_progress,
    *,
    quoted_items: Sequence[Item] = (),
    shows_obscene_words: bool = False,
) -> ReportDocument:
    """Build the report of `project`. It omits accounts, reviewers and imported file names.

    A file name could contain an account name.
    """
    builder = BlockBuilder(
        language, build_anonymiser(project, language, shows_obscene_words=shows_obscene_words)
    )
    project_name = project.path.stem.replace("_", " ")  # otherwise it is masked as a handle
    title = Message("Ghirbal report: {project}", project=builder.format_words([project_name]))
    blocks: list[ReportBlock] = [
        builder.build_heading(title, 1),
        *SummaryPage(builder, trends).iter_blocks(),
        PageBreakBlock(),
        *incidents.iter_threat_blocks(builder, trends.threats),
        *incidents.iter_campaign_blocks(builder, project, trends.campaigns),
        *incidents.iter_rising_word_blocks(builder, trends),
        *incidents.iter_quotation_blocks(builder, project, quoted_items),
        PageBreakBlock(),
        builder.build_heading(Message("Appendix"), 1),
        *appendix.iter_breakdown_blocks(builder, trends),
        *appendix.iter_method_blocks(builder, project, trends),
        *appendix.iter_agreement_blocks(builder, compute_team_overview(project, progress)),
        *appendix.iter_model_quality_blocks(builder, project),
        *appendix.iter_profile_blocks(builder, trends),
    ]
    return ReportDocument(builder.format_value(title), language, blocks)
