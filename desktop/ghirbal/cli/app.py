"""The command registry, and the conversion of exceptions to error messages and exit codes."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from ghirbal.cli.terminal import print_warning
from ghirbal_resources.messages import GhirbalError

# Command name to module name. Each module defines `run_command`: a function or a Typer group.
COMMANDS = {
    "score": "score",
    "import": "importing",
    "status": "status",
    "search": "search",
    "topic": "topic",
    "campaigns": "campaigns",
    "codebook": "codebook",
    "export": "export",
    "retrain": "retrain",
    "evaluate": "evaluate",
    "compare": "compare",
    "simulate": "simulate",
    "refine": "refine",
    "trends": "trends",
    "report": "report",
    "escalate": "escalate",
    "escalations": "escalations",
    "merge": "merge",
    "split": "split",
    "undo-import": "undo_import",
    "time-zone": "time_zone",
    "erase": "erase",
    "restore": "restore",
    "clean": "clean",
    "pack": "pack",
    "collect": "collect",
    "watch": "watch",
    "doctor": "doctor",
}


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"Ghirbal {version('ghirbal')}")
        raise typer.Exit


def _handle_global_options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version)
    ] = False,
) -> None:
    """Sifts Arabic posts for insults, hatred and threats, offline.

    With no command, or with a project or files, opens the window.
    """


def build_app(command_names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_handle_global_options,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in command_names:
        command = import_module(f"ghirbal.cli.{COMMANDS[name]}").run_command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _open_window(arguments: Sequence[str]) -> int:
    paths = [Path(argument) for argument in arguments]
    for path in paths:
        if not path.exists():
            raise GhirbalError(
                "“{name}” is neither a file nor a command. See: ghirbal --help", name=path
            )
    from ghirbal.window.application.app import run_application as run_window

    return run_window(paths)


def execute_command(arguments: Sequence[str]) -> int:
    """Run the command in `arguments`, or open the window. Return the exit code."""
    first_argument = arguments[0] if arguments else ""
    try:
        if first_argument not in COMMANDS and not first_argument.startswith("-"):
            return _open_window(arguments)
        app = build_app([first_argument] if first_argument in COMMANDS else list(COMMANDS))
        return int(app(list(arguments), prog_name="ghirbal", standalone_mode=False) or 0)
    except GhirbalError as error:
        print_warning(f"Error: {error}")
        return 1
    except typer.TyperException as error:
        print_warning(f"Error: {error.format_message()}")
        return 2
    except typer.Abort, KeyboardInterrupt:
        print_warning("Stopped.")
        return 130


def run_cli() -> NoReturn:
    gc.set_threshold(100_000)  # rows are allocated in bulk and form no reference cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows encodes pipes in the ANSI code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(execute_command(sys.argv[1:]))
    except Exception as error:
        from ghirbal_core.utils.error_logging import describe_error

        print_warning(f"Error: {describe_error(error)}")
        sys.exit(1)
