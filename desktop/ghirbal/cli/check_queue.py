"""`export --queue check`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli.options import open_project
from ghirbal.cli.selection import select_item_ids
from ghirbal.cli.terminal import show_progress
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.domain.item_filter import ItemFilter
    from ghirbal_core.formats.writers.export_columns import WriteOptions
    from ghirbal_models.utils.scores import IntArray

DrawOption = Annotated[
    int | None,
    Option("--draw", min=1, help="With --queue check: draw until this many are unanswered."),
]


def export_check_queue(
    path: Path,
    output_path: Path,
    item_filter: ItemFilter,
    answer_count: int | None,
    options: WriteOptions,
) -> int:
    """Write the check sample's unanswered posts that match `item_filter`; return their number."""
    from ghirbal_core.domain.item_filter import NO_FILTER
    from ghirbal_core.exporting.exporter import export_answer_sheet

    if options.include_predictions or options.mask_identifiers or item_filter.label:
        raise GhirbalError(
            "The check sample is answered without scores and imported again. "
            "Leave out --predictions, --mask and --label."
        )
    with open_project(path) as project:
        selection = None if item_filter == NO_FILTER else select_item_ids(project, item_filter)
    item_ids = _draw_check_ids(path, selection, answer_count)
    with open_project(path, needs_model=False) as project:
        return export_answer_sheet(project, output_path, item_ids, options)


def _draw_check_ids(path: Path, selection: IntArray | None, answer_count: int | None) -> IntArray:
    """Draw what the check sample lacks, and return its unanswered posts in order.

    The project is opened for writing only if there is something to draw, since the window may have
    it open.
    """
    from ghirbal_core.annotation.check_drawing import (
        extend_sample,
        has_unsampled_items,
        request_answers,
    )
    from ghirbal_core.evaluation.check_export import count_answers_to_draw, select_check_ids
    from ghirbal_core.project.scoring import finish_scoring

    with open_project(path) as project:
        with show_progress("Scoring") as progress_callback:
            finish_scoring(project, progress_callback)
        if not (
            answer_count
            or has_unsampled_items(project)
            or count_answers_to_draw(project, selection)
        ):
            return select_check_ids(project, selection, 0)
    with open_project(path, writable=True) as project:
        finish_scoring(project)
        extend_sample(project, include_small_imports=True)
        if draw_count := answer_count or count_answers_to_draw(project, selection):
            request_answers(project, draw_count, selection)
        return select_check_ids(project, selection, draw_count)
