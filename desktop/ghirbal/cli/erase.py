"""`ghirbal erase`"""

from datetime import datetime
from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.consent import YesOption, require_consent
from ghirbal.cli.erasure_preview import print_erasure_preview
from ghirbal.cli.terminal import print_result, print_warning, show_progress
from ghirbal_resources.messages import GhirbalError


def run_command(
    project: o.ProjectArgument,
    source_ids: Annotated[
        list[str] | None, Option("--id", metavar="A,B", help="Posts with these source ids.")
    ] = None,
    search: Annotated[
        str | None, Option("--search", help="Posts with exactly these words, in no other form.")
    ] = None,
    before: Annotated[
        datetime | None,
        Option("--before", formats=["%Y-%m-%d"], help="Posts from before this day."),
    ] = None,
    undated: Annotated[
        bool, Option("--undated", help="With --before, posts that have no date too.")
    ] = False,
    same_text: Annotated[
        bool, Option("--same-text", help="Other posts that have or contain their text too.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List the posts and erase nothing.")] = False,
    yes: YesOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Erase posts for good, with their labels: from the project, its cache and its backups."""
    from ghirbal_core.domain.erasure_request import ErasureRequest, parse_source_ids
    from ghirbal_core.importing.erasure import apply_erasure
    from ghirbal_core.importing.erasure_plan import get_day_start, plan_erasure
    from ghirbal_core.importing.erasure_preview import describe_omissions, iter_preview_rows
    from ghirbal_core.project.project import Project

    parsed_ids = parse_source_ids(",".join(source_ids or ()))
    if source_ids and not parsed_ids:
        raise GhirbalError("--id needs an id.")
    if not (parsed_ids or search is not None or before):
        raise GhirbalError("Say which items to erase, with --id, --search or --before.")
    if undated and not before:
        raise GhirbalError("--undated needs --before.")
    with Project(project, writable=not dry_run) as opened_project:
        request = ErasureRequest(
            source_ids=parsed_ids,
            query=search,
            before=get_day_start(opened_project, before.date()) if before else None,
            include_undated=undated,
            include_same_text=same_text,
        )
        with show_progress("Finding posts") as progress_callback:
            plan = plan_erasure(opened_project, request, progress_callback)
        result = plan.to_json()
        if dry_run and as_json:
            result["posts"] = [row.to_json() for row in iter_preview_rows(opened_project, plan)]
        elif dry_run:
            print_erasure_preview(opened_project, plan, as_json, None)
        elif plan.tombstones and not yes:
            print_erasure_preview(opened_project, plan, as_json)
        else:
            for message in describe_omissions(plan):
                print_warning(message)
        if plan.same_text_ids and not as_json:
            print_warning("To erase the posts with the same text too, add --same-text.")
        if plan.undated_count and not as_json:
            print_warning("To erase the posts without a date too, add --undated.")
        if dry_run:
            result["to_erase"], result["erased"] = result["erased"], 0
        else:
            if plan.tombstones and not yes:
                require_consent(
                    "Erase them for good?",
                    GhirbalError(
                        "Items that match: {count}. Add --yes to erase, or --dry-run to list them.",
                        count=len(plan.content.item_ids),
                    ),
                )
            with show_progress("Erasing") as progress_callback:
                result["erased"] = apply_erasure(opened_project, plan, progress_callback)
    print_result(result, as_json)
