"""`ghirbal doctor`"""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, print_text
from ghirbal_resources.messages import GhirbalError, Message

OptionalProjectArgument = Annotated[
    Path | None, typer.Argument(metavar="[PROJECT]", help="Check this .ghirbal file too.")
]


def _check_window_libraries() -> Message:
    import_module("ghirbal.window.toolkit.widgets")
    return Message("Its libraries load.")


def run_command(project: OptionalProjectArgument = None, as_json: o.JsonOption = False) -> None:
    """Check the installation, and print a support summary that holds no post."""
    from ghirbal_core.services.diagnostics import run_diagnostics

    summary = run_diagnostics(project, [(Message("Window"), _check_window_libraries)])
    if as_json:
        checks = [
            {"name": str(check.name), "passed": check.passed, "finding": str(check.message)}
            for check in summary.checks
        ]
        details = {"checks": checks, "versions": summary.versions, "errors": summary.errors}
        print_result({"healthy": summary.is_healthy, **details}, as_json)
    else:
        print_text(summary.format_text())
    if failed_check := next((check for check in summary.checks if not check.passed), None):
        raise GhirbalError(
            "{check}: {finding}", check=failed_check.name, finding=failed_check.message
        )
