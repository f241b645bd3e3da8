"""`ghirbal restore`"""

from datetime import datetime
from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result
from ghirbal_resources.messages import GhirbalError


def run_command(
    project: o.ProjectArgument,
    backup: Annotated[
        int | None, Option(min=1, help="The backup to restore; 1 is the newest.")
    ] = None,
    as_json: o.JsonOption = False,
) -> None:
    """List a project's backups, or put one in its place. The replaced file is kept."""
    from ghirbal_core.project.recovery import list_backups, restore_backup

    backups = list_backups(project)
    if len(backups) < (backup or 1):
        raise GhirbalError(
            "This machine has {count} backups of {path}.", count=len(backups), path=project
        )
    timestamps = [
        datetime.fromtimestamp(entry.time).astimezone().isoformat(" ", "seconds")
        for entry in backups
    ]
    if backup is None:
        print_result(
            {f"backup_{number}": timestamp for number, timestamp in enumerate(timestamps, 1)},
            as_json,
        )
    else:
        replaced_path = restore_backup(project, backups[backup - 1])
        print_result(
            {
                "restored": timestamps[backup - 1],
                "replaced_file": replaced_path and str(replaced_path),
            },
            as_json,
        )
