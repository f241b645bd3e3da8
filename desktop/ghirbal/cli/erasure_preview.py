"""Prints what an erasure would remove."""

import sys
from itertools import islice
from typing import TYPE_CHECKING

from ghirbal.cli.terminal import print_warning

if TYPE_CHECKING:
    from ghirbal_core.importing.erasure_plan import ErasurePlan
    from ghirbal_core.project.project import Project

MAX_PREVIEW_ROWS = 20
_EXCERPT_LENGTH = 100


def print_erasure_preview(
    project: Project, plan: ErasurePlan, as_json: bool, max_row_count: int | None = MAX_PREVIEW_ROWS
) -> None:
    """Print the posts and summary of `plan` on standard error, unless a program is the reader."""
    from ghirbal_core.importing.erasure_preview import describe_plan, iter_preview_rows

    if as_json and not sys.stdin.isatty():
        return
    rows = iter_preview_rows(project, plan)
    for row in islice(rows, max_row_count):
        excerpt = row.text[:_EXCERPT_LENGTH] + "…" * (len(row.text) > _EXCERPT_LENGTH)
        print_warning(f"{row.effect.value:9}  {row.source_id or '-':19}  {excerpt}")
    if next(rows, None):
        print_warning("… and more.")
    for message in describe_plan(plan):
        print_warning(message)
