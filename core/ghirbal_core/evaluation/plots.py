"""Writes an evaluation's curves as SVG files, with a line for the ensemble and for each member."""

from collections.abc import Callable, Mapping
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from ghirbal_core.evaluation.confusion_plot import render_confusion_chart
from ghirbal_core.evaluation.file_evaluation import FileEvaluation
from ghirbal_core.formats.writers.output_signatures import is_ghirbal_output
from ghirbal_core.utils.svg import render_line_chart
from ghirbal_models.training.examples import LabelledCorpus
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_models.utils.scores import BoolArray, FloatArray

if TYPE_CHECKING:
    from ghirbal_core.evaluation.classifier_comparison import ClassifierResult

_Points = tuple[FloatArray, FloatArray]
_MAX_POINTS = 1000


def _compute_roc_curve(is_flagged: BoolArray, risk: FloatArray) -> _Points:
    false_positive_rate, recall, _ = roc_curve(is_flagged, risk)
    return false_positive_rate, recall


def _compute_precision_recall_curve(is_flagged: BoolArray, risk: FloatArray) -> _Points:
    precision, recall, _ = precision_recall_curve(is_flagged, risk, drop_intermediate=True)
    return recall, precision


def _compute_calibration_curve(is_flagged: BoolArray, risk: FloatArray) -> _Points:
    flagged_share, mean_risk = calibration_curve(is_flagged, risk, n_bins=5)
    return mean_risk, flagged_share


_PLOTS: dict[str, tuple[Callable[[BoolArray, FloatArray], _Points], str, str]] = {
    "roc": (_compute_roc_curve, "False positive rate", "Recall"),
    "precision-recall": (_compute_precision_recall_curve, "Recall", "Precision"),
    "calibration": (_compute_calibration_curve, "Risk", "Share with a flagged label"),
}


def write_evaluation_plots(evaluation: FileEvaluation, output_directory: Path) -> list[Path]:
    risks = {name: result.risk for name, result in evaluation.results.items()}
    return [
        _write_svg(
            output_directory, plot_name, _render_chart(plot_name, evaluation.is_flagged, risks)
        )
        for plot_name in _PLOTS
    ]


def write_comparison_plots(
    test_corpus: LabelledCorpus, results: Mapping[str, ClassifierResult], output_directory: Path
) -> list[Path]:
    """Write confusion matrices and binary ROC curves (flagged labels against the others)."""
    risks = {name: result.risk for name, result in results.items()}
    matrices = {name: result.metrics.confusion for name, result in results.items()}
    return [
        _write_svg(output_directory, "roc", _render_chart("roc", test_corpus.is_flagged, risks)),
        _write_svg(
            output_directory, "confusion", render_confusion_chart(matrices, test_corpus.task.labels)
        ),
    ]


def _render_chart(plot_name: str, is_flagged: BoolArray, risks: Mapping[str, FloatArray]) -> str:
    compute_curve, x_label, y_label = _PLOTS[plot_name]
    lines = {
        name: _downsample_curve(*compute_curve(is_flagged, risk)) for name, risk in risks.items()
    }
    return render_line_chart(lines, x_label, y_label)


def _write_svg(output_directory: Path, plot_name: str, svg: str) -> Path:
    """Write `svg`, under a numbered name if a file of the user's has the name of the plot."""
    names = chain([plot_name], (f"{plot_name}-{number}" for number in count(2)))
    paths = (output_directory / f"{name}.svg" for name in names)
    path = next(path for path in paths if not path.exists() or is_ghirbal_output(path))
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(svg, encoding="utf-8")
    return path


def _downsample_curve(xs: FloatArray, ys: FloatArray) -> _Points:
    indices = np.linspace(0, len(xs) - 1, min(len(xs), _MAX_POINTS)).round().astype(int)
    return xs[indices], ys[indices]
