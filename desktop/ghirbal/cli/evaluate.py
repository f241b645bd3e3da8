"""`ghirbal evaluate`"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.arabic_shaping import shape_for_stream
from ghirbal.cli.terminal import print_result, show_progress

if TYPE_CHECKING:
    from ghirbal_models.metrics.classification import ClassificationMetrics
    from ghirbal_models.metrics.confusion import LabelMetrics
    from ghirbal_models.metrics.intervals import ConfidenceInterval

_METRIC_HEADINGS = {
    "macro_f1": "macro-F1",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "average_precision": "AP",
}


def run_command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Labelled texts.")],
    task: o.TaskOption = None,
    pack: o.PackOption = None,
    project: o.ProjectOption = None,
    plots: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write ROC, PR and calibration curves here.")
    ] = None,
    label_map: o.LabelMapOption = None,
    text_column: o.TextColumnOption = None,
    claim_column: o.ClaimColumnOption = None,
    label_column: o.LabelColumnOption = None,
    day_first: o.DayFirstOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Measure the committee and each member on labelled texts that they have not seen."""
    from ghirbal_core.evaluation.file_evaluation import ENSEMBLE_NAME, evaluate_model
    from ghirbal_core.evaluation.plots import write_evaluation_plots
    from ghirbal_core.evaluation.training_keys import get_training_keys
    from ghirbal_core.formats.readers.file_reader import read_files
    from ghirbal_core.project.project import Project

    read_options = o.build_read_options(
        text_column,
        label_column,
        label_map=label_map,
        day_first=day_first,
        claim_column=claim_column,
    )
    model, training_keys = o.resolve_model(task, pack, project), set()
    if project and model.version:
        with Project(project, writable=False) as opened_project:
            training_keys = get_training_keys(opened_project)
    with show_progress("Scoring") as progress_callback:
        evaluation = evaluate_model(
            model,
            read_files(files, model.task, read_options),
            o.print_read_warning,
            training_keys,
            progress_callback,
        )
    metrics_by_model = {
        name: model_result.metrics for name, model_result in evaluation.results.items()
    }
    excluded_counts = evaluation.excluded_counts.to_json()
    summary = {
        "pack": model.pack.name,
        "task": model.task.name,
        "version": model.version,
        "threshold": model.thresholds.predict,
        "rows": len(evaluation.labels),
        "flagged": int(evaluation.is_flagged.sum()),
        "accuracy": float(
            metrics_by_model[ENSEMBLE_NAME].confusion.trace() / len(evaluation.labels)
        ),
        "plots": [str(path) for path in write_evaluation_plots(evaluation, plots)] if plots else [],
    }
    if evaluation.fnc1 is not None:
        summary["fnc1"] = evaluation.fnc1
    if as_json:
        members = {
            name: _serialise_metrics(metrics)
            for name, metrics in metrics_by_model.items()
            if name != ENSEMBLE_NAME
        }
        details = {
            **_serialise_metrics(metrics_by_model[ENSEMBLE_NAME]),
            "members": members,
            "left_out": excluded_counts,
        }
        print_result(summary | details, as_json)
    else:
        print_result(
            summary
            | {
                f"left out, {reason}": row_count
                for reason, row_count in excluded_counts.items()
                if row_count
            },
            as_json,
        )
        _print_table("", metrics_by_model)
        _print_table("committee", metrics_by_model[ENSEMBLE_NAME].by_label)


def _get_metric_intervals(
    metrics: ClassificationMetrics | LabelMetrics,
) -> dict[str, ConfidenceInterval]:
    """Return the intervals under their `--json` keys, in column order."""
    from ghirbal_models.metrics.confusion import LabelMetrics

    intervals = {"precision": metrics.precision, "recall": metrics.recall, "f1": metrics.f1}
    if isinstance(metrics, LabelMetrics):
        return intervals
    return {
        "macro_f1": metrics.macro_f1,
        **intervals,
        "roc_auc": metrics.roc_auc,
        "average_precision": metrics.average_precision,
    }


def _serialise_intervals(metrics: ClassificationMetrics | LabelMetrics) -> dict[str, object]:
    intervals_by_metric = _get_metric_intervals(metrics)
    intervals = {
        name: [interval.low, interval.high] for name, interval in intervals_by_metric.items()
    }
    return {
        **{name: interval.value for name, interval in intervals_by_metric.items()},
        "intervals": intervals,
    }


def _serialise_metrics(metrics: ClassificationMetrics) -> dict[str, object]:
    labels = {
        name: {"rows": label_metrics.row_count, **_serialise_intervals(label_metrics)}
        for name, label_metrics in metrics.by_label.items()
    }
    return {
        **_serialise_intervals(metrics),
        "labels": labels,
        "confusion": metrics.confusion.tolist(),
    }


def _print_table(
    first_heading: str, rows: Mapping[str, ClassificationMetrics | LabelMetrics]
) -> None:
    """Print `rows` as a table, with each metric's 95% interval below its value."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    intervals_by_row = {name: _get_metric_intervals(metrics) for name, metrics in rows.items()}
    table = Table(
        first_heading,
        *map(_METRIC_HEADINGS.__getitem__, next(iter(intervals_by_row.values()))),
        box=None,
    )
    for name, metrics in intervals_by_row.items():
        cells = (
            f"{interval.value:.3f}\n[dim]{interval.low:.2f}–{interval.high:.2f}"
            for interval in metrics.values()
        )
        table.add_row(Text(shape_for_stream(name, sys.stdout)), *cells)
    Console().print("", table)
