"""`ghirbal clean`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.consent import YesOption, require_consent
from ghirbal.cli.terminal import print_result
from ghirbal_resources.messages import GhirbalError


def run_command(
    project: Annotated[
        Path | None, Argument(metavar="[PROJECT]", help="A .ghirbal file, even a deleted one.")
    ] = None,
    all_projects: Annotated[bool, Option("--all", help="Those of every project.")] = False,
    cache_only: Annotated[bool, Option("--cache-only", help="Keep the backups.")] = False,
    yes: YesOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Delete backups and caches from this machine. Projects and packs stay."""
    from ghirbal_core.services.local_data import delete_local_data, find_local_data

    if all_projects == (project is not None):
        raise GhirbalError("Give either a project or --all.")
    local_data = find_local_data(project, with_backups=not cache_only)
    if local_data.backup_count and not yes:
        require_consent(
            f"Backups: {local_data.backup_count}. Delete them for good?",
            GhirbalError(
                "Backups: {count}. Add --yes to delete them.", count=local_data.backup_count
            ),
        )
    delete_local_data(local_data)
    print_result(local_data.to_json(), as_json)
