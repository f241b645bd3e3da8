"""`ghirbal codebook`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, print_text, print_warning, show_progress

if TYPE_CHECKING:
    from ghirbal_core.project.project import Project


def run_command(
    project: o.ProjectArgument,
    revision_path: Annotated[
        Path | None,
        Option("--set", metavar="FILE", help="Change it to this. What it omits is retired."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write it to this TOML file.")
    ] = None,
    reviewer: Annotated[str | None, Option(help="Record a change as this person's.")] = None,
    overwrite: o.OverwriteOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Show, write out or change a project's questions and options."""
    from ghirbal_core.domain.codebook_format import format_codebook_toml, serialise_codebook
    from ghirbal_core.formats.codebook_file import write_codebook_file
    from ghirbal_core.formats.writers.output_paths import validate_output_path

    if output:
        validate_output_path(output, [project], overwrite=overwrite)
    is_changing = revision_path is not None
    with o.open_project(project, writable=is_changing, needs_model=False) as opened_project:
        result = _apply_revision(opened_project, revision_path, reviewer) if revision_path else {}
        codebook = opened_project.codebook
    if output:
        write_codebook_file(output, codebook, [project], overwrite=overwrite)
        result["output"] = str(output)
    if as_json:
        print_result(result | {"questions": serialise_codebook(codebook)["question"]}, as_json)
    elif result:
        print_result(result, as_json)
    else:
        print_text(format_codebook_toml(codebook), end="")


def _apply_revision(project: Project, path: Path, reviewer: str | None) -> dict[str, object]:
    from contextlib import suppress

    from ghirbal_core.formats.codebook_file import read_codebook_file
    from ghirbal_core.project.codebook_changes import revise_codebook
    from ghirbal_core.retraining.orchestration import retrain_model
    from ghirbal_core.retraining.retraining_job import NoTrainingDataError

    previous_columns = project.codebook.options_by_column
    previous_digest = project.get_model().codebook_digest
    is_changed = revise_codebook(project, read_codebook_file(path), reviewer)
    columns, model = project.codebook.options_by_column, project.get_model()
    if removed_ids := [
        option.id for column, (_, option) in previous_columns.items() if column not in columns
    ]:
        print_warning(f"No longer offered, with their decisions kept: {', '.join(removed_ids)}.")
    if model.version and model.codebook_digest != previous_digest and project.shows_scores:
        with suppress(NoTrainingDataError), show_progress("Retraining") as progress_callback:
            retrain_model(project, progress_callback)
    return {"changed": is_changed}
