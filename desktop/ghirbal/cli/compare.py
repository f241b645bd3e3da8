"""`ghirbal compare`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, print_warning, show_progress
from ghirbal_models.task import HATE
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.evaluation.classifier_comparison import ClassifierResult

_METRIC_HEADINGS = {
    "accuracy": "accuracy",
    "macro_precision": "precision",
    "macro_recall": "recall",
    "macro_f1": "macro-F1",
    "roc_auc": "ROC AUC",
    "fnc1": "FNC-1",
}


def run_command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled texts.")],
    test: Annotated[
        Path | None, Option(help="Labelled texts to measure on. By default, a fifth is held out.")
    ] = None,
    plots: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write ROC curves and confusion matrices here.")
    ] = None,
    only: Annotated[str, Option(metavar="A,B", help="Train only these classifiers.")] = "",
    vectors: Annotated[
        Path | None, Option(exists=True, help="A word2vec or fastText file, for the networks.")
    ] = None,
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
    seed: Annotated[int, Option(min=0, max=2**31, help="Fixes what is drawn at random.")] = 0,
    as_json: o.JsonOption = False,
) -> None:
    """Train Ghirbal and a paper's classifiers on the same rows, and set them side by side."""
    from ghirbal_core.domain.custom_task import split_comma_list
    from ghirbal_core.evaluation.classifier_comparison import (
        ClassifierComparison,
        resolve_classifier_names,
        split_train_test,
    )
    from ghirbal_core.evaluation.learning_simulation import collect_labelled_texts
    from ghirbal_core.evaluation.plots import write_comparison_plots
    from ghirbal_core.formats.readers.file_reader import read_files
    from ghirbal_models.training.examples import LabelledCorpus

    read_options = o.build_read_options(
        text_column,
        label_column,
        label_map=label_map,
        day_first=day_first,
        claim_column=claim_column,
    )
    task_options = o.parse_task_options(labels, flagged, language, form)
    resolved_task = o.resolve_task(task, template, task_options, files, read_options) or HATE
    requested_names = resolve_classifier_names(resolved_task, split_comma_list(only))
    trainable_names = _filter_trainable_classifiers(requested_names, bool(only))

    def load_corpus(paths: Sequence[Path]) -> LabelledCorpus:
        rows = collect_labelled_texts(
            read_files(paths, resolved_task, read_options), resolved_task, o.print_read_warning
        )
        return LabelledCorpus(paths[0].name, resolved_task, *rows)

    train_corpus, test_corpus = split_train_test(
        load_corpus(files), load_corpus([test]) if test else None
    )
    with show_progress("") as stage_callback:
        results = ClassifierComparison(
            train_corpus, test_corpus, vectors, seed, stage_callback
        ).evaluate_classifiers(trainable_names)
    summary = {
        "trained_on": len(train_corpus.texts),
        "tested_on": len(test_corpus.texts),
        "labels": resolved_task.labels,
        "plots": list(map(str, write_comparison_plots(test_corpus, results, plots)))
        if plots
        else [],
        "classifiers": {name: _serialise_result(result) for name, result in results.items()},
    }
    if unavailable_names := [name for name in requested_names if name not in trainable_names]:
        print_warning(f"Left out, as they need the train extra: {', '.join(unavailable_names)}.")
    print_result(summary, as_json)
    if not as_json:
        _print_table(results)


def _filter_trainable_classifiers(names: Sequence[str], is_explicit: bool) -> list[str]:
    """Return `names` without the networks if the train extra is missing; raise instead if
    `is_explicit`.
    """
    from ghirbal_core.pack_building.build_runner import find_missing_train_modules
    from ghirbal_models.templates.catalogue import NEURAL_CLASSIFIERS

    unavailable_names = [
        name for name in names if name in NEURAL_CLASSIFIERS and find_missing_train_modules()
    ]
    if unavailable_names and is_explicit:
        raise GhirbalError(
            "{names}: a network needs the train extra.", names=", ".join(unavailable_names)
        )
    return [name for name in names if name not in unavailable_names]


def _summarise_metrics(result: ClassifierResult) -> dict[str, float]:
    label_metrics = result.metrics.by_label.values()
    return {
        "accuracy": result.accuracy,
        "macro_precision": sum(metrics.precision.value for metrics in label_metrics)
        / len(label_metrics),
        "macro_recall": sum(metrics.recall.value for metrics in label_metrics) / len(label_metrics),
        "macro_f1": result.metrics.macro_f1.value,
        "roc_auc": result.metrics.roc_auc.value,
        **({} if result.fnc1 is None else {"fnc1": result.fnc1}),
    }


def _serialise_result(result: ClassifierResult) -> dict[str, object]:
    f1, confusion = result.metrics.macro_f1, result.metrics.confusion.tolist()
    return {
        **_summarise_metrics(result),
        "macro_f1_interval": [f1.low, f1.high],
        "confusion": confusion,
    }


def _print_table(results: Mapping[str, ClassifierResult]) -> None:
    from rich.console import Console
    from rich.table import Table

    rows = {name: _summarise_metrics(result) for name, result in results.items()}
    table = Table("", *map(_METRIC_HEADINGS.__getitem__, next(iter(rows.values()))), box=None)
    for name, metrics in rows.items():
        table.add_row(name, *(f"{value:.3f}" for value in metrics.values()))
    Console().print("", table)
