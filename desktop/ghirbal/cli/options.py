"""Arguments and options shared by several commands, and their conversion to core types."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ghirbal.cli.terminal import print_warning, show_progress
from ghirbal_core.domain.rows import FileNotice, InputRow, ReadOptions, RejectedLine
from ghirbal_models.task import HATE, Task, TextDirection, get_built_in_task
from ghirbal_models.text.forms import TextForm
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.domain.custom_task import TaskOptions
    from ghirbal_core.inference.scoring_model import ScoringModel
    from ghirbal_core.project.project import Project

TEXT_SAMPLE_SIZE = 500
_COLUMN_HELP = "column, by name or by number from 1."

ProjectArgument = Annotated[Path, Argument(metavar="PROJECT", help="A .ghirbal file.")]
FilesArgument = Annotated[
    list[Path], Argument(metavar="FILE...", help="Files or folders of texts.")
]
OutputOption = Annotated[Path, Option("--output", "-o", help="Its ending picks the format.")]
OverwriteOption = Annotated[
    bool, Option("--overwrite", help="Replace a file that is not an earlier output.")
]
JsonOption = Annotated[bool, Option("--json", help="Print the result as JSON.")]
SeedOption = Annotated[int, Option("--seed", help="Fixes what is drawn at random.")]
TaskOption = Annotated[str | None, Option("--task", help="hate (the default) or abuse.")]
LabelsOption = Annotated[
    str | None, Option("--labels", metavar="A,B,C", help="Labels of your own.")
]
FlaggedOption = Annotated[
    str | None,
    Option("--flagged", metavar="B,C", help="By default, all but the first label."),
]
LanguageOption = Annotated[
    str | None, Option("--language", help="The texts' language, such as kk.")
]
TemplateOption = Annotated[
    str | None, Option("--template", help="Start from kazakh, persian-stance or native-writing.")
]
FormOption = Annotated[
    TextForm | None, Option("--form", help="What a post is. By default, what the file suggests.")
]
PackOption = Annotated[Path | None, Option("--pack", help="Use this pack, not the starter.")]
ProjectOption = Annotated[
    Path | None, Option("--project", help="Use this project's task, pack and version.")
]
TextColumnOption = Annotated[str | None, Option("--text-column", help=f"The text {_COLUMN_HELP}")]
LabelColumnOption = Annotated[
    str | None, Option("--label-column", help=f"The label {_COLUMN_HELP}")
]
IdColumnOption = Annotated[str | None, Option("--id-column", help=f"The id {_COLUMN_HELP}")]
TimeColumnOption = Annotated[str | None, Option("--time-column", help=f"The time {_COLUMN_HELP}")]
ClaimColumnOption = Annotated[
    str | None, Option("--claim-column", help=f"The claim {_COLUMN_HELP}")
]
LabelMapOption = Annotated[
    list[str] | None,
    Option("--label-map", metavar="X=A,...", help="Read X as A. X= leaves it unlabelled."),
]
DayFirstOption = Annotated[
    bool | None, Option("--day-first/--month-first", help="How to read a date such as 03/04/2026.")
]
JsonPathOption = Annotated[
    str | None,
    Option("--json-path", metavar="A.B", help="The keys that lead to a JSON file's posts."),
]
TimeZoneOption = Annotated[
    str | None,
    Option("--time-zone", metavar="Asia/Amman", help="The zone of times that name none."),
]


def build_read_options(
    text_column: str | None = None,
    label_column: str | None = None,
    id_column: str | None = None,
    time_column: str | None = None,
    label_map: list[str] | None = None,
    day_first: bool | None = None,
    claim_column: str | None = None,
    *,
    time_zone: str | None = None,
    json_path: str | None = None,
) -> ReadOptions:
    from ghirbal_core.domain.custom_task import split_comma_list
    from ghirbal_core.formats.values.time_zones import load_time_zone

    mapping = {}
    for pair in split_comma_list(",".join(label_map or [])):
        source_label, separator, label = pair.rpartition("=")
        if not separator:
            raise GhirbalError("--label-map takes pairs such as OFF=hate, not “{pair}”.", pair=pair)
        mapping[source_label.strip()] = label.strip()
    return ReadOptions(
        text_column,
        label_column,
        id_column,
        time_column,
        mapping,
        day_first,
        claim_column,
        time_zone=None if time_zone is None else str(load_time_zone(time_zone)),
        json_path=json_path,
    )


def parse_task_options(
    labels: str | None,
    flagged: str | None,
    language: str | None,
    form: TextForm | None,
    keys: str | None = None,
    direction: TextDirection | None = None,
) -> TaskOptions:
    from ghirbal_core.domain.custom_task import TaskOptions, split_comma_list

    label_names, flagged_labels, shortcut_keys = (
        split_comma_list(option_value or "") for option_value in (labels, flagged, keys)
    )
    if labels is not None and not label_names:
        raise GhirbalError("--labels takes two or more names, with commas between them.")
    return TaskOptions(label_names, flagged_labels, shortcut_keys, language, direction, form)


def resolve_task(
    task_name: str | None,
    template: str | None,
    task_options: TaskOptions,
    files: Sequence[Path],
    read_options: ReadOptions,
) -> Task | None:
    """Return the task that `task_name`, `template` or `task_options` specifies, or None if none
    does.
    """
    from itertools import islice

    from ghirbal_core.domain.custom_task import build_custom_task, parse_language_code
    from ghirbal_core.formats.readers.file_reader import read_files
    from ghirbal_models.templates.catalogue import get_template

    if not (task_options.labels or template):
        for option in ("flagged", "keys", "direction", "form"):
            if getattr(task_options, option):
                raise GhirbalError("--{option} goes with --labels or --template.", option=option)
        if task_options.language and parse_language_code(task_options.language) != HATE.language:
            raise GhirbalError("Another language needs labels of its own. Add --labels.")
        return get_built_in_task(task_name) if task_name else None
    if task_name:
        conflicting_option = "--template" if template else "--labels"
        raise GhirbalError("Give --task or {option}, not both.", option=conflicting_option)
    template_task = get_template(template).task if template else None
    rows = (
        record for record in read_files(files, None, read_options) if isinstance(record, InputRow)
    )
    return build_custom_task(task_options, list(islice(rows, TEXT_SAMPLE_SIZE)), template_task)


def print_read_warning(record: RejectedLine | FileNotice) -> None:
    if isinstance(record, RejectedLine):
        print_warning(f"{record.file}, line {record.line}, left out: {record.reason}")
    else:
        print_warning(f"{record.file}: {record.message}")


@contextmanager
def open_project(
    path: Path, *, writable: bool = False, needs_model: bool = True
) -> Iterator[Project]:
    """Yield the project at `path`; if `needs_model`, after any pending pack migration.

    A missing pack is then an error, since a command cannot show that a fallback pack is in use.
    """
    from ghirbal_core.project.project import Project

    with Project(path, writable=writable) as project:
        if needs_model and (pack_name := project.missing_pack_name):
            raise GhirbalError(
                "This project uses the pack “{name}”, which is not on this machine. "
                "Load it, or choose another, on the Models screen.",
                name=pack_name,
            )
        if needs_model:
            migrate_pack(project)
        yield project


def migrate_pack(project: Project) -> None:
    if project.pending_migration_version:
        from ghirbal_core.retraining.pack_migration import migrate_to_current_pack

        with show_progress("Learning again on this release's starter") as progress_callback:
            migrate_to_current_pack(project, progress_callback)


def resolve_model(
    task_name: str | None, pack_path: Path | None, project_path: Path | None
) -> ScoringModel:
    """Return the model that --task, --pack and --project specify, with no feature cache."""
    from dataclasses import replace

    from ghirbal_core.inference.scoring_model import load_pack_model

    if project_path is None:
        return load_pack_model(pack_path, task_name)
    with open_project(project_path) as project:
        if pack_path or task_name not in (None, project.task.name):
            raise GhirbalError("A project has its own task and pack. Leave out --task and --pack.")
        model = project.get_model()
    if not model.scorer.is_trained:
        raise GhirbalError("This project has learnt nothing yet. Label some items and retrain.")
    return replace(model, cache_directory=None)
