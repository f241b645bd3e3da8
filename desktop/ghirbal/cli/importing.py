"""`ghirbal import`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, print_warning, show_progress
from ghirbal_models.task import HATE, Task, TextDirection
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.domain.codebook import Codebook
    from ghirbal_core.domain.custom_task import TaskOptions
    from ghirbal_core.importing.importer import ImportReport
    from ghirbal_core.project.project import Project

MAX_PRINTED_REJECTIONS = 20


def run_command(
    project: o.ProjectArgument,
    files: o.FilesArgument,
    task: o.TaskOption = None,
    template: o.TemplateOption = None,
    codebook_path: Annotated[
        Path | None,
        Option(
            "--codebook", metavar="FILE", help="A TOML codebook, or “monitoring” for the ready one."
        ),
    ] = None,
    labels: o.LabelsOption = None,
    flagged: o.FlaggedOption = None,
    language: o.LanguageOption = None,
    keys: Annotated[
        str | None, Option(metavar="1,2,3", help="The key for each label in the window.")
    ] = None,
    direction: Annotated[
        TextDirection | None, Option(help="By default, that of the script.")
    ] = None,
    form: o.FormOption = None,
    source_path: Annotated[
        Path | None,
        Option(
            "--from-project",
            metavar="OTHER",
            help="Start with that project's codebook, topics, team and learning, but no posts.",
        ),
    ] = None,
    label_map: o.LabelMapOption = None,
    reviewer: Annotated[
        str | None, Option(help="Record the labels as this person's decisions.")
    ] = None,
    text_column: o.TextColumnOption = None,
    claim_column: o.ClaimColumnOption = None,
    label_column: o.LabelColumnOption = None,
    id_column: o.IdColumnOption = None,
    time_column: o.TimeColumnOption = None,
    day_first: o.DayFirstOption = None,
    time_zone: o.TimeZoneOption = None,
    json_path: o.JsonPathOption = None,
    levantine_only: Annotated[
        bool, Option("--levantine-only", help="Leave out texts that are probably not Levantine.")
    ] = False,
    as_json: o.JsonOption = False,
) -> None:
    """Import texts and their labels, creating the project if needed."""
    from ghirbal_core.formats.streams.file_selection import READABLE_SUFFIXES
    from ghirbal_core.importing.importer import import_files
    from ghirbal_core.project.project import Project
    from ghirbal_models.features.style_features import describe_unavailable_features
    from ghirbal_models.templates.catalogue import is_author_profiling_task

    read_options = o.build_read_options(
        text_column,
        label_column,
        id_column,
        time_column,
        label_map,
        day_first,
        claim_column,
        time_zone=time_zone,
        json_path=json_path,
    )
    task_options = o.parse_task_options(labels, flagged, language, form, keys, direction)
    codebook = None
    if codebook_path:
        if task or template or labels or flagged or keys:
            raise GhirbalError(
                "--codebook sets the labels. Leave out --task, --template, --labels, --flagged "
                "and --keys."
            )
        codebook = _load_codebook(codebook_path)
        label_task = codebook.build_task(HATE)
        task_options = replace(task_options, labels=label_task.labels, flagged=label_task.flagged)
        read_options = replace(read_options, question_ids=codebook.answer_columns)
    requested_task = o.resolve_task(task, template, task_options, files, read_options)
    is_new = not project.exists()
    if is_new and project.suffix.lower() in READABLE_SUFFIXES:
        raise GhirbalError("The project comes first, with a name such as work.ghirbal.")
    if source_path:
        opened_project = _create_from_project(source_path, project)
    else:
        opened_project = (
            Project.create(project, requested_task or HATE, codebook)
            if is_new
            else Project(project)
        )
    try:
        if is_new and read_options.time_zone:
            opened_project.update_config(time_zone=read_options.time_zone)
        if codebook and codebook != opened_project.codebook:
            raise GhirbalError(
                "This project has another codebook. Change it with `codebook --set`."
            )
        if requested_task:
            _validate_task_matches(requested_task, opened_project.task, task_options, template)
        with show_progress("Importing") as progress_callback:
            import_report = import_files(
                opened_project,
                files,
                read_options,
                reviewer,
                progress_callback,
                levantine_only=levantine_only,
            )
    except BaseException:
        opened_project.close_and_delete() if is_new else opened_project.close()
        raise
    opened_project.close()
    if (
        is_new
        and is_author_profiling_task(opened_project.task)
        and (
            missing_features_warning := describe_unavailable_features(opened_project.task.language)
        )
    ):
        print_warning(missing_features_warning)
    _print_import_report(import_report, as_json)


def _load_codebook(path: Path) -> Codebook:
    from ghirbal_core.domain.codebook_catalogue import get_monitoring_codebook
    from ghirbal_core.domain.codebook_validation import validate_codebook
    from ghirbal_core.formats.codebook_file import read_codebook_file

    if str(path) == "monitoring" and not path.is_file():
        return get_monitoring_codebook()
    validate_codebook(codebook := read_codebook_file(path))
    return codebook


def _create_from_project(source_path: Path, path: Path) -> Project:
    from ghirbal_core.team.next_project import create_next_project

    if path.exists():
        raise GhirbalError("--from-project creates a project, but {path} exists.", path=path)
    with (
        o.open_project(source_path, needs_model=False) as source,
        show_progress("Learning") as progress,
    ):
        return create_next_project(source, path, progress)


def _validate_task_matches(
    requested_task: Task, project_task: Task, task_options: TaskOptions, template: str | None
) -> None:
    """Raise if `requested_task` differs from `project_task` in an explicit option.

    Inferred values are ignored, since a later file may suggest another language or form.
    """
    flags_differ = task_options.flagged and set(requested_task.flagged) != set(project_task.flagged)
    if set(requested_task.labels) != set(project_task.labels) or flags_differ:
        raise GhirbalError(
            "This project's labels are {labels}, with {flagged} flagged. "
            "Change them with `codebook --set`, or make a new project.",
            labels=", ".join(project_task.labels),
            flagged=", ".join(project_task.flagged),
        )
    mismatches = {
        "template": template and requested_task.name != project_task.name,
        "language": task_options.language and requested_task.language != project_task.language,
        "form": task_options.form and requested_task.form != project_task.form,
        "direction": task_options.direction
        and requested_task.is_right_to_left != project_task.is_right_to_left,
        "keys": task_options.keys
        and (requested_task.labels, requested_task.keys)
        != (project_task.labels, project_task.keys),
    }
    if option := next((name for name, differs in mismatches.items() if differs), None):
        raise GhirbalError(
            "This project was not made with that --{option}. Another task needs a new project.",
            option=option,
        )


def _print_import_report(import_report: ImportReport, as_json: bool) -> None:
    for notice in import_report.notices:
        o.print_read_warning(notice)
    for line in import_report.rejections[:MAX_PRINTED_REJECTIONS]:
        o.print_read_warning(line)
    if import_report.rejected_count > MAX_PRINTED_REJECTIONS:
        print_warning(
            f"{import_report.rejected_count - MAX_PRINTED_REJECTIONS} more lines were left out."
        )
    if import_report.conflict_count:
        print_warning(
            f"{import_report.conflict_count} items have two different labels, and wait in Disputed."
        )
    result = {
        "added": import_report.added_count,
        "duplicates": import_report.duplicate_count,
        "rejected": import_report.rejected_count,
        "not_levantine": import_report.non_levantine_count,
        "labelled": import_report.labelled_count,
        "relabelled": import_report.relabelled_count,
        "conflicts": import_report.conflict_count,
        "import": import_report.import_id,
        "files": [
            {
                "import": file.record.id,
                "name": file.record.name,
                "added": file.added_count,
                "duplicates": file.duplicate_count,
                "rejected": file.rejected_count,
            }
            for file in import_report.files
        ],
        "duplicate_lines": [
            {"file": file, "line": line} for file, line in import_report.duplicate_lines
        ],
        "rejected_lines": [
            {"file": rejection.file, "line": rejection.line, "reason": str(rejection.reason)}
            for rejection in import_report.rejections
        ],
    }
    print_result(result, as_json)
