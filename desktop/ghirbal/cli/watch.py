"""`ghirbal watch`"""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, print_warning
from ghirbal_resources.messages import GhirbalError, Message


def run_command(
    project: o.ProjectArgument,
    directory: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="By default, the one last watched.")
    ] = None,
    once: Annotated[bool, Option("--once", help="Stop when no file is waiting.")] = False,
    levantine_only: Annotated[
        bool, Option("--levantine-only", help="Leave out texts that are probably not Levantine.")
    ] = False,
    as_json: o.JsonOption = False,
) -> None:
    """Import each finished file that appears in a folder, once."""
    from ghirbal_core.importing import directory_watcher
    from ghirbal_core.project.project import Project

    totals = dict.fromkeys(("files", "added", "duplicates", "rejected", "failed"), 0)
    with Project(project) as opened_project:
        watch_config = (
            directory_watcher.WatchConfig(directory)
            if directory
            else directory_watcher.get_watch_config(opened_project)
        )
        if watch_config is None:
            raise GhirbalError("This project watches no folder yet. Name one.")
        watch_config = directory_watcher.WatchConfig(
            watch_config.directory, watch_config.levantine_only or levantine_only
        )
        directory_watcher.set_watch_config(opened_project, watch_config)
        watcher = directory_watcher.DirectoryWatcher(opened_project, watch_config)
        while True:
            for file_result in watcher.poll_directory():
                print_warning(file_result.message)
                if isinstance(file_result.outcome, Message):
                    totals["failed"] += 1
                    continue
                totals["files"] += 1
                totals["added"] += file_result.outcome.added_count
                totals["duplicates"] += file_result.outcome.duplicate_count
                totals["rejected"] += file_result.outcome.rejected_count
            if once and not watcher.pending_file_count:
                break
            time.sleep(directory_watcher.POLL_INTERVAL_SECONDS)
    print_result(totals, as_json)
