"""`ghirbal export`"""

from typing import Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.check_queue import DrawOption, export_check_queue
from ghirbal.cli.terminal import print_result, print_warning, show_progress
from ghirbal_resources.messages import GhirbalError

_FORMAT_HELP = "csv, xlsx, jsonl, parquet, label-studio, doccano or prodigy."


def run_command(
    project: o.ProjectArgument,
    output: o.OutputOption,
    include_unlabelled: Annotated[bool, Option("--all", help="Posts without a label too.")] = False,
    predictions: Annotated[
        bool, Option("--predictions", help="Add the model's guesses, in columns of their own.")
    ] = False,
    format: Annotated[str | None, Option(help=_FORMAT_HELP)] = None,
    mask: Annotated[
        bool, Option("--mask", help="Mask contact details, and leave out ids and notes.")
    ] = False,
    include_identities: Annotated[
        bool, Option("--people", help="Add authors and reviewers.")
    ] = False,
    splits: Annotated[
        bool, Option("--splits", help="Write train, validation and test, and a card, to a folder.")
    ] = False,
    search: s.SearchOption = None,
    without: s.WithoutOption = None,
    exact: s.ExactOption = False,
    queue: s.QueuesOption = None,
    draw: DrawOption = None,
    label: s.LabelOption = None,
    topic: s.TopicOption = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    sort: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Likeliest first, by such as signal_threat or p_hate."),
    ] = None,
    seed: o.SeedOption = 0,
    overwrite: o.OverwriteOption = False,
    as_json: o.JsonOption = False,
) -> None:
    """Write a project's labelled posts, in import order."""
    from ghirbal_core.domain.codebook import THREAT_COLUMN
    from ghirbal_core.domain.decisions import ConsensusStatus
    from ghirbal_core.exporting.exporter import export_items, export_splits
    from ghirbal_core.formats.writers.export_columns import WriteOptions
    from ghirbal_core.formats.writers.file_writer import resolve_format

    if splits and (include_unlabelled or queue):
        raise GhirbalError("Splits hold labelled items only. Leave out --all and --queue.")
    if not splits:
        resolve_format(output, format)
    write_options = WriteOptions(
        format=format,
        include_predictions=predictions,
        mask_identifiers=mask,
        include_personal_data=include_identities,
        overwrite=overwrite,
    )
    item_filter = s.build_filter(
        search=search,
        without=without,
        exact=exact,
        label=label,
        topic=topic,
        platform=platform,
        since=since,
        before=before,
    )
    if (queue or "").strip().lower() == "check":
        row_count = export_check_queue(project, output, item_filter, draw, write_options)
        print_result({"rows": row_count, "output": str(output)}, as_json)
        return
    if draw:
        raise GhirbalError("--draw needs --queue check.")
    with o.open_project(project, needs_model=bool(predictions or queue or sort)) as opened_project:
        item_ids = s.select_item_ids(opened_project, item_filter, queue)
        labelled_only = not (include_unlabelled or queue)  # no item in a queue has a label
        if labelled_only:
            item_ids = item_ids[opened_project.index.status[item_ids] == ConsensusStatus.LABELLED]
        if sort_column := sort or ("urgent" in (queue or "").lower() and THREAT_COLUMN):
            item_ids = s.sort_by_score(opened_project, item_ids, sort_column)
        with show_progress("Exporting") as progress_callback:
            if splits:
                split_counts = export_splits(
                    opened_project, output, item_ids, write_options, progress_callback, seed
                )
            else:
                split_counts = {}
                export_items(opened_project, output, item_ids, write_options, progress_callback)
        if labelled_only and (disputed_count := opened_project.count_disputed()):
            print_warning(f"{disputed_count} disputed items stay out until an expert settles them.")
    print_result({"rows": len(item_ids), **split_counts, "output": str(output)}, as_json)
