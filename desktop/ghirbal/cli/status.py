"""`ghirbal status`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.terminal import print_result, print_text, show_progress

if TYPE_CHECKING:
    from ghirbal_core.evaluation.stopping import StoppingAssessment
    from ghirbal_core.project.project import Project
    from ghirbal_models.metrics.intervals import ConfidenceInterval
    from ghirbal_models.utils.scores import IntArray


def run_command(
    project: o.ProjectArgument,
    topic: s.TopicOption = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Show what a project holds, how much of it deserves a flagged label, and how much is found."""
    item_filter = s.build_filter(topic=topic, platform=platform, since=since, before=before)
    with o.open_project(project, needs_model=False) as opened_project:
        item_ids = s.select_item_ids(opened_project, item_filter)
        result = _describe_project(opened_project, item_ids)
        assessment = _assess_project(opened_project, item_ids)
        labels = dict.fromkeys(opened_project.task.labels) | {
            label: assessment.serialise_estimate(estimate)
            for label, estimate in assessment.by_label.items()
        }
    if as_json:
        print_result({**result, "labels": labels, **assessment.to_json()}, as_json)
    else:
        print_result(result, as_json)
        print_text("\n".join(_format_assessment(assessment)))


def _describe_project(project: Project, item_ids: IntArray) -> dict[str, object]:
    import numpy as np

    from ghirbal_core.annotation.question_statistics import compute_question_statistics
    from ghirbal_core.domain.decisions import DISPUTED_STATUSES, ConsensusStatus

    model, statuses = project.get_model(), project.index.status[item_ids]
    return {
        "items": len(item_ids),
        "labelled": int(np.count_nonzero(statuses == ConsensusStatus.LABELLED)),
        "disputed": int(np.count_nonzero(np.isin(statuses, list(DISPUTED_STATUSES)))),
        "skipped": int(np.count_nonzero(statuses == ConsensusStatus.SKIPPED)),
        "task": project.task.name,
        "questions": {
            statistics.question.id: statistics.to_json()
            for statistics in compute_question_statistics(project, item_ids)
        },
        "pack": model.manifest.name,
        "missing_pack": project.missing_pack_name,
        "version": model.version or project.pending_migration_version,
        "retrainings": project.count_retrainings(),
        "imports": [
            {
                "import": import_record.id,
                "name": import_record.name,
                "added": import_record.added_count,
            }
            for import_record in project.get_imports()
        ],
    }


def _assess_project(project: Project, item_ids: IntArray) -> StoppingAssessment:
    """Score the project first only if the check sample has answers, since that can take long."""
    from ghirbal_core.annotation.check_drawing import has_check_answers
    from ghirbal_core.evaluation.stopping import assess_stopping
    from ghirbal_core.project.scoring import finish_scoring

    if has_check_answers(project) and not project.missing_pack_name:
        o.migrate_pack(project)
        with show_progress("Scoring") as progress_callback:
            finish_scoring(project, progress_callback)
    return assess_stopping(project, item_ids)


def _format_assessment(assessment: StoppingAssessment) -> Iterator[str]:
    from ghirbal_core.evaluation.formatting import round_percentages

    def format_share(interval: ConfidenceInterval | None, decimals: int) -> str:
        if interval is None:
            return "too little to tell"
        return "{}% ({}–{}%)".format(*round_percentages(interval, decimals))

    yield f"\nOf {assessment.overall.post_count:,} posts, copies included, with 95% intervals:"
    rows = list(assessment.by_label.items())
    for label, estimate in (
        rows if len(rows) == 1 else [*rows, ("all of these", assessment.overall)]
    ):
        yield (
            f"  {label}: prevalence {format_share(estimate.prevalence, 1)}; "
            f"found {estimate.found_count:,}; recall {format_share(estimate.recall, 0)}"
        )
    if assessment.reference_count:
        yield f"Left out because they arrived already labelled: {assessment.reference_count:,}"
    yield str(assessment.advice)
    if assessment.needed_answer_count:
        yield "`ghirbal export --queue check` writes them to a file."
