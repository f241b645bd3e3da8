"""`ghirbal time-zone`"""

from typing import Annotated

from typer import Argument

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result


def run_command(
    project: o.ProjectArgument,
    name: Annotated[str | None, Argument(help="Such as Asia/Amman or UTC.")] = None,
    as_json: o.JsonOption = False,
) -> None:
    """Show or set the time zone that a project's days and weeks follow."""
    from ghirbal_core.formats.values.time_zones import load_time_zone
    from ghirbal_core.project.project import Project

    with Project(project, writable=name is not None) as opened_project:
        if name is not None:
            opened_project.update_config(time_zone=str(load_time_zone(name)))
        print_result({"time_zone": opened_project.config.time_zone}, as_json)
