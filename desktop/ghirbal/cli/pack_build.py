"""`ghirbal pack build`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.pack_description import print_pack_description
from ghirbal.cli.terminal import print_warning, show_progress
from ghirbal_core.domain.rows import ReadOptions
from ghirbal_models.task import HATE
from ghirbal_models.training.pipeline import config as r
from ghirbal_resources.messages import GhirbalError

_NONE_OPTION_VALUE = "none"


def run_pack_build(
    sources: Annotated[
        list[Path], Argument(metavar="PROJECT|FILE...", help="A project, or labelled files.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The pack, such as ours.pack.")],
    name: Annotated[str | None, Option(help="What the Models screen calls it.")] = None,
    credit: Annotated[list[str] | None, Option(help="Whose data it learns from.")] = None,
    encoder: Annotated[
        str | None,
        Option(
            help="gigabert (the default), arabert, arabicbert, marbert, a hub id, a folder or none."
        ),
    ] = None,
    classifier: Annotated[
        str | None, Option(help="A folder or hub id of a fine-tuned classifier, to take as it is.")
    ] = None,
    trained_on: Annotated[
        list[Path] | None, Option(help="The classifier's training texts, to keep out of figures.")
    ] = None,
    vectors: Annotated[
        str | None,
        Option(help="An AraVec or word2vec file, starter (the default for Arabic) or own."),
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="More texts, for the vectors and the export check.")
    ] = None,
    members: Annotated[str, Option(help="Besides the encoder.")] = ",".join(r.FAST_MEMBERS),
    vote: Annotated[
        r.VotingMethod, Option(help="How the five classifiers vote.")
    ] = r.TrainingConfig.voting,
    augment: Annotated[str, Option(help="Any of swap,edit,smote, or none.")] = _NONE_OPTION_VALUE,
    groups: Annotated[Path | None, Option(help="Your own copy of `pack groups`.")] = None,
    epochs: Annotated[
        int | None, Option(min=1, help="Default: 2, or more for a small set.")
    ] = None,
    batch: Annotated[int, Option(min=1, help="Texts in a step.")] = r.EncoderConfig.batch_size,
    rate: Annotated[
        float, Option(min=0, max=1, help="The learning rate.")
    ] = r.EncoderConfig.learning_rate,
    quantise: Annotated[bool, Option(help="Keep the encoder in int8.")] = True,
    rounds: Annotated[
        int | None,
        Option(min=1, max=5, help="Fifths held out in turn. Default: as few as suffice."),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**31, help="Fixes what is drawn at random.")] = 0,
    task: o.TaskOption = None,
    template: o.TemplateOption = None,
    labels: o.LabelsOption = None,
    flagged: o.FlaggedOption = None,
    language: o.LanguageOption = None,
    form: o.FormOption = None,
    label_map: o.LabelMapOption = None,
    text_column: o.TextColumnOption = None,
    claim_column: o.ClaimColumnOption = None,
    label_column: o.LabelColumnOption = None,
    day_first: o.DayFirstOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Train a pack on a project or on labelled files. Run it again to go on after a stop."""
    from ghirbal_core.formats.readers.file_reader import read_files
    from ghirbal_core.formats.values.row_adaptation import adapt_rows_to_task
    from ghirbal_core.pack_building.build_runner import build_pack, require_train_extra
    from ghirbal_core.pack_building.comparison import compare_with_default_pack
    from ghirbal_core.pack_building.description import describe_pack
    from ghirbal_core.pack_building.project_data import read_project_training_rows
    from ghirbal_core.pack_building.training_data import build_training_data, collect_rows
    from ghirbal_core.project.project import PROJECT_SUFFIX

    require_train_extra()
    if encoder and classifier:
        raise GhirbalError("Give --encoder or --classifier, not both.")
    if trained_on and not classifier:
        raise GhirbalError("--trained-on goes with --classifier.")
    encoder_source = classifier or encoder or r.EncoderConfig.source
    encoder_config = r.EncoderConfig(
        encoder_source, bool(classifier), epochs, batch, rate, quantise
    )
    training_config = r.TrainingConfig(
        encoder=None if encoder_source.lower() == _NONE_OPTION_VALUE else encoder_config,
        members=_parse_names(members),
        vectors=_parse_vector_source(vectors),
        voting=vote,
        augmentations=_parse_augmentations(augment, groups),
        group_names_path=groups or r.GROUP_NAMES_PATH,
        fold_count=rounds,
        seed=seed,
    )
    read_options = o.build_read_options(
        text_column,
        label_column,
        label_map=label_map,
        day_first=day_first,
        claim_column=claim_column,
    )
    if any(path.suffix == PROJECT_SUFFIX for path in sources):
        if len(sources) > 1 or any((task, template, labels, flagged, language, form, label_map)):
            raise GhirbalError("A project has its own task and labels. Give it alone.")
        resolved_task, rows, held_out = read_project_training_rows(sources[0])
    else:
        task_options = o.parse_task_options(labels, flagged, language, form)
        resolved_task = o.resolve_task(task, template, task_options, sources, read_options) or HATE
        rows, held_out = (
            collect_rows(read_files(sources, resolved_task, read_options), o.print_read_warning),
            [],
        )
    unlabelled_rows, classifier_training_rows = (
        collect_rows(
            adapt_rows_to_task(
                resolved_task, read_files(files or [], None, ReadOptions(day_first=day_first))
            ),
            o.print_read_warning,
        )
        for files in (unlabelled, trained_on)
    )
    training_data = build_training_data(
        resolved_task,
        rows + unlabelled_rows,
        held_out,
        (row.model_input for row in classifier_training_rows),
    )
    with show_progress("") as stage_callback:
        pack = build_pack(
            training_data, training_config, output, name, credit or (), stage_callback
        )
    if warning := compare_with_default_pack(pack, training_data.corpus):
        print_warning(warning)
    summary = {
        "output": str(output),
        "rows": len(training_data.corpus.texts),
        "left_out": training_data.exclusion_counts,
    }
    print_pack_description(summary | describe_pack(output), as_json)


def _parse_names(option_value: str) -> tuple[str, ...]:
    from ghirbal_core.domain.custom_task import split_comma_list

    return tuple(sorted(set(split_comma_list(option_value.lower())) - {_NONE_OPTION_VALUE}))


def _parse_vector_source(option_value: str | None) -> Path | r.VectorSource | None:
    if option_value is None:
        return None
    return (
        r.VectorSource(option_value)
        if option_value in list(r.VectorSource)
        else Path(option_value).expanduser()
    )


def _parse_augmentations(
    option_value: str, groups: Path | None
) -> tuple[r.AugmentationMethod, ...]:
    names = _parse_names(option_value)
    if not set(names) <= set(r.AugmentationMethod):
        raise GhirbalError("--augment takes any of swap, edit and smote, or none.")
    if groups and r.AugmentationMethod.SWAP not in names:
        raise GhirbalError("--groups goes with --augment swap.")
    return tuple(map(r.AugmentationMethod, names))
