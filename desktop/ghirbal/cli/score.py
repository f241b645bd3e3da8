"""`ghirbal score`"""

from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, show_progress


def run_command(
    files: o.FilesArgument,
    output: o.OutputOption,
    task: o.TaskOption = None,
    pack: o.PackOption = None,
    project: o.ProjectOption = None,
    text_column: o.TextColumnOption = None,
    claim_column: o.ClaimColumnOption = None,
    label_column: o.LabelColumnOption = None,
    id_column: o.IdColumnOption = None,
    time_column: o.TimeColumnOption = None,
    day_first: o.DayFirstOption = None,
    time_zone: o.TimeZoneOption = None,
    json_path: o.JsonPathOption = None,
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler, or `local`. The output is a folder."),
    ] = None,
    overwrite: o.OverwriteOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Score files without importing them: a row for each row, in order."""
    from ghirbal_core.inference.file_scoring import score_files
    from ghirbal_core.project.project import Project

    if project and time_zone is None:
        with Project(project, writable=False) as opened_project:
            time_zone = opened_project.config.time_zone
    read_options = o.build_read_options(
        text_column,
        label_column,
        id_column,
        time_column,
        None,
        day_first,
        claim_column,
        time_zone=time_zone,
        json_path=json_path,
    )
    model = o.resolve_model(task, pack, project)
    with show_progress("Scoring") as progress_callback:
        scoring_arguments = (
            model,
            files,
            output,
            read_options,
            o.print_read_warning,
            progress_callback,
        )
        if cluster is None:
            result: dict[str, object] = {
                "rows": score_files(*scoring_arguments, overwrite=overwrite)
            }
        else:
            from ghirbal_core.inference.cluster import connect_to_cluster, score_files_on_cluster

            with connect_to_cluster(cluster) as client:
                result = score_files_on_cluster(client, *scoring_arguments).to_json()
    print_result({**result, "output": str(output)}, as_json)
