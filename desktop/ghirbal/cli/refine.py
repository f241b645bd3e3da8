"""`ghirbal refine`"""

from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, show_progress


def run_command(
    project: o.ProjectArgument,
    output: o.OutputOption,
    quarters: Annotated[
        bool, Option("--quarters", help="Rank by the published four-quarter procedure.")
    ] = False,
    overwrite: o.OverwriteOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Write every labelled post, the likeliest to be mislabelled first, and estimate how
    many are.
    """
    from ghirbal_core.review.label_issues import (
        SUSPICION_THRESHOLD,
        IssueRankingMethod,
        estimate_label_errors,
        export_label_issues,
    )

    method = IssueRankingMethod.QUARTERS if quarters else IssueRankingMethod.HELD_OUT
    with (
        o.open_project(project) as opened_project,
        show_progress("Testing labels") as progress_callback,
    ):
        label_issues = export_label_issues(
            opened_project, output, method, progress_callback, overwrite=overwrite
        )
    estimate = estimate_label_errors(label_issues, label_issues)
    result = {
        "rows": len(label_issues),
        "doubted": sum(issue.suspicion > SUSPICION_THRESHOLD for issue in label_issues),
        "held": sum(issue.is_quarantined for issue in label_issues),
        "estimated_wrong": estimate and estimate.wrong_count,
        "worth_reading": estimate and estimate.read_count,
        "estimated_wrong_worth_reading": estimate and estimate.wrong_read_count,
    }
    print_result(result, as_json)
