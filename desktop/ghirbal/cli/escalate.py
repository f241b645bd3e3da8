"""`ghirbal escalate`"""

from typing import Annotated, Literal

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result


def run_command(
    project: o.ProjectArgument,
    source_ids: Annotated[list[str], Option("--id", metavar="A,B", help="The posts' own ids.")],
    status: Annotated[
        Literal["pending", "reported", "resolved", "declined", "none"],
        Option(help="What has been done; none withdraws the escalation."),
    ] = "reported",
    reference: Annotated[str | None, Option(help="Such as a platform's ticket number.")] = None,
    reviewer: Annotated[str | None, Option(help="Who did it.")] = None,
    as_json: o.JsonOption = False,
) -> None:
    """Record what was done outside Ghirbal about posts that have a flagged label."""

    from ghirbal_core.annotation import escalation
    from ghirbal_core.domain.erasure_request import parse_source_ids
    from ghirbal_core.project.project import Project

    with Project(project) as opened_project:
        ids = escalation.find_confirmed_ids(opened_project, parse_source_ids(",".join(source_ids)))
        if status == "none":
            escalation.withdraw_escalation(opened_project, reviewer, ids)
        else:
            new_status = escalation.EscalationStatus(status)
            escalation.set_escalation(opened_project, reviewer, ids, new_status, reference)
    print_result({"posts": len(ids), "status": status}, as_json)
