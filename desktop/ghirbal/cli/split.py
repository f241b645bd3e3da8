"""`ghirbal split`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.terminal import print_result, show_progress


def run_command(
    project: o.ProjectArgument,
    reviewers: Annotated[str, Option(metavar="A,B,C", help="Each gets a copy.")],
    output_directory: Annotated[Path, Option("--output", "-o", help="The folder for the copies.")],
    overlap: Annotated[float, Option(help="The share, from 0 to 1, that everyone gets.")] = 0.1,
    size: Annotated[
        int | None, Option(help="So many posts each, threats and the likeliest first.")
    ] = None,
    blind: Annotated[bool, Option("--blind", help="Hide scores and others' labels.")] = False,
    experts: Annotated[str | None, Option(metavar="A,B", help="Who settles disputes.")] = None,
    queue: s.QueuesOption = None,
    search: s.SearchOption = None,
    topic: s.TopicOption = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    seed: o.SeedOption = 0,
    as_json: o.JsonOption = False,
) -> None:
    """Share a project's undecided posts out among reviewers' copies."""
    from ghirbal_core.domain.custom_task import split_comma_list
    from ghirbal_core.team.splitting import SplitPlan, split_project

    expert_names = None if experts is None else split_comma_list(experts)
    plan = SplitPlan(split_comma_list(reviewers), overlap, blind, seed, expert_names, size=size)
    item_filter = s.build_filter(
        search=search, topic=topic, platform=platform, since=since, before=before
    )
    with o.open_project(project, writable=True, needs_model=bool(queue or size)) as opened_project:
        o.migrate_pack(opened_project)  # the copies start from the active version
        item_ids = s.select_item_ids(opened_project, item_filter, queue)
        scope_ids = s.select_item_ids(opened_project, item_filter) if queue else None
        with show_progress("Splitting") as progress_callback:
            copies = split_project(
                opened_project, output_directory, plan, item_ids, progress_callback, scope_ids
            )
    copy_records = [
        {"reviewer": copy.reviewer, "path": str(copy.path), "items": copy.item_count}
        for copy in copies
    ]
    print_result(
        {"folder": str(output_directory), "reviewers": len(copies), "copies": copy_records}, as_json
    )
