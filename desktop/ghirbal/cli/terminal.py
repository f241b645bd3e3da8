"""Terminal output: results on standard output, progress and warnings on standard error."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ghirbal.cli.arabic_shaping import shape_for_stream

if TYPE_CHECKING:
    from ghirbal_models.utils.progress import ProgressCallback
    from ghirbal_resources.messages import Message

# A terminal would execute these as escape sequences. `json` escapes only those below U+0020.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_text(text: str, end: str = "\n") -> None:
    """Print human-readable text, never JSON, on standard output."""
    print(shape_for_stream(_CONTROL_CHARACTER.sub(" ", text), sys.stdout), end=end)


def print_warning(message: object) -> None:
    """Print `message` as one line on standard error, replacing control characters with spaces."""
    line = "".join(character if character.isprintable() else " " for character in str(message))
    print(shape_for_stream(line, sys.stderr), file=sys.stderr)


def print_result(result: Mapping[str, object], as_json: bool) -> None:
    """Print `result` as JSON if `as_json`, or else as one line for each scalar value."""
    if as_json:
        line = json.dumps(result, ensure_ascii=False, allow_nan=False)
        print(_CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", line))
        return
    for name, value in result.items():
        if value is not None and not isinstance(value, Mapping | list | tuple):
            formatted_value = f"{value:.4g}" if isinstance(value, float) else value
            print_text(f"{name.replace('_', ' ')}: {formatted_value}")


@contextmanager
def show_progress(description: str) -> Iterator[ProgressCallback]:
    """Show a progress bar, and print the name of each new stage above it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress_bar:
        task_id = progress_bar.add_task(description, total=None)
        current_stage: Message | None = None

        def update_bar(completed: int, total: int | None, stage: Message | None = None) -> None:
            nonlocal current_stage
            if stage is not None and stage != current_stage:
                print_warning(current_stage := stage)
                progress_bar.reset(task_id, total=total)
            progress_bar.update(task_id, completed=completed, total=total)

        yield update_bar
