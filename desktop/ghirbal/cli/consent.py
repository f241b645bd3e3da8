"""Asking before an irreversible change."""

import sys
from typing import Annotated

from typer import Option, confirm

from ghirbal_resources.messages import GhirbalError

YesOption = Annotated[bool, Option("--yes", help="Do not ask.")]


def require_consent(question: str, non_interactive_error: GhirbalError) -> None:
    """Ask `question` and abort unless the answer is yes.

    Raise `non_interactive_error` if standard input is not a terminal.
    """
    if not sys.stdin.isatty():
        raise non_interactive_error
    confirm(question, abort=True, err=True)
