"""`ghirbal merge`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.consent import require_consent
from ghirbal.cli.erasure_preview import print_erasure_preview
from ghirbal.cli.terminal import print_result, show_progress
from ghirbal_resources.messages import GhirbalError


def run_command(
    project: o.ProjectArgument,
    others: Annotated[list[Path], Argument(metavar="OTHER...", help="Copies of the project.")],
    accept_erasures: Annotated[
        bool, Option("--accept-erasures", "--yes", help="Erase here what the copies have erased.")
    ] = False,
    ignore_erasures: Annotated[
        bool, Option("--ignore-erasures", help="Keep here what the copies have erased.")
    ] = False,
    as_json: o.JsonOption = False,
) -> None:
    """Join reviewers' copies into a project. Labels that differ become disputed."""
    from ghirbal_core.annotation.team_statistics import compute_team_overview
    from ghirbal_core.importing.erasure import ErasureConsentError, ErasurePolicy
    from ghirbal_core.project.project import Project
    from ghirbal_core.team.merging import MergeReport, merge_copies

    if accept_erasures and ignore_erasures:
        raise GhirbalError("Give either --accept-erasures or --ignore-erasures.")
    policy = ErasurePolicy.ASK
    if accept_erasures or ignore_erasures:
        policy = ErasurePolicy.ACCEPT if accept_erasures else ErasurePolicy.IGNORE

    def run_merge(erasures: ErasurePolicy) -> MergeReport:
        with show_progress("Merging") as progress_callback:
            return merge_copies(opened_project, others, progress_callback, erasures=erasures)

    with Project(project) as opened_project:
        try:
            merge_report = run_merge(policy)
        except ErasureConsentError as error:
            print_erasure_preview(opened_project, error.plan, as_json)
            require_consent(
                f"{error} Erase them here too, for good, and merge?",
                GhirbalError(
                    "{reason} Nothing was merged. Add --accept-erasures to erase them here too,"
                    " or --ignore-erasures to keep them.",
                    reason=error.message,
                ),
            )
            merge_report = run_merge(ErasurePolicy.ACCEPT)
        with show_progress("Measuring agreement") as progress_callback:
            team_overview = compute_team_overview(opened_project, progress_callback)
    pairs = [pair.to_json() for pair in team_overview.pairs]
    print_result(
        {**merge_report.to_json(), "krippendorff_alpha": team_overview.alpha, "pairs": pairs},
        as_json,
    )
