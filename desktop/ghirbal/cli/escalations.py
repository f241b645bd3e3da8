"""`ghirbal escalations`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result


def run_command(
    project: o.ProjectArgument,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the posts, with context and link.")
    ] = None,
    overwrite: o.OverwriteOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Count the escalated posts by status, list them with --json, or write them to a file."""
    from ghirbal_core.annotation.escalation import EscalationStatus, read_escalations
    from ghirbal_core.exporting.escalation_export import export_escalations
    from ghirbal_core.project.project import Project

    with Project(project, writable=False) as opened_project:
        escalations = read_escalations(opened_project)
        if output:
            export_escalations(opened_project, output, escalations, overwrite=overwrite)
        posts = [
            {
                "id": item.source_id,
                "status": escalations[item.id].status.value,
                "reference": escalations[item.id].reference,
                "link": item.details.link,
            }
            for item in opened_project.get_items(escalations)
        ]
    status_counts = Counter(escalation.status for escalation in escalations.values())
    counts = {status.value: status_counts[status] for status in EscalationStatus}
    print_result({"rows": len(posts), **counts, "posts": posts}, as_json)
