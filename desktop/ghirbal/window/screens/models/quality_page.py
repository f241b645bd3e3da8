"""The quality tab: metrics, curves and the confusion matrix on the check sample."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QStackedWidget, QWidget

from ghirbal.window.components.check_sample_request import open_check_queue
from ghirbal.window.components.review_formatting import format_flagged_labels
from ghirbal.window.screens.models.curve_chart import CurveChart
from ghirbal.window.screens.models.estimates_page import build_share_cell
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr, translate_message, translate_term
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    EmptyState,
    clear_layout,
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.annotation.check_drawing import get_pending_check_ids
from ghirbal_core.evaluation.model_quality import (
    INSUFFICIENT_SAMPLE_MESSAGE,
    MIN_CLASS_COUNT,
    MIN_CURVE_CLASS_COUNT,
    MIN_CURVE_SAMPLE_SIZE,
    ModelQuality,
    QualityCurves,
    compute_model_quality,
)
from ghirbal_core.project.project import Project
from ghirbal_models.metrics.prevalence import MIN_SAMPLE_SIZE
from ghirbal_models.utils.scores import IntArray


def _populate_metrics_grid(
    grid: QGridLayout, model_quality: ModelQuality, flagged_label_text: str
) -> None:
    metrics = [
        (
            tr("Recall"),
            tr("How much “{label}” the model flags by itself", label=flagged_label_text),
            model_quality.recall,
        ),
        (tr("Precision"), tr("How often a flag is right"), model_quality.precision),
        (tr("F1"), tr("Both kinds of mistake, weighed"), model_quality.macro_f1),
    ]
    clear_layout(grid)
    for row_index, (name, description, interval) in enumerate(metrics):
        grid.addLayout(
            create_column(
                STRETCH,
                create_label(name, "strong"),
                create_label(description, "caption", wrap=True),
                STRETCH,
                spacing=0,
            ),
            row_index,
            0,
        )
        grid.addLayout(build_share_cell(interval), row_index, 1)
    grid.setColumnStretch(0, 1)


def _populate_confusion_grid(grid: QGridLayout, labels: Sequence[str], counts: IntArray) -> None:
    clear_layout(grid)
    for true_index, true_label in enumerate(labels):
        grid.addWidget(
            create_label(translate_term(true_label), "caption", centred=True), 0, true_index + 1
        )
        grid.addWidget(create_label(translate_term(true_label), "caption"), true_index + 1, 0)
        grid.setColumnStretch(true_index + 1, 1)
        grid.setRowStretch(true_index + 1, 1)
        for predicted_index, predicted_label in enumerate(labels):
            count = int(counts[true_index, predicted_index])
            cell = create_label(f"{count:,}", "notice", centred=True)
            set_tone(cell, "accent" if true_index == predicted_index else "")
            cell.setAccessibleName(
                tr(
                    "Labelled {given}, predicted {predicted}: {count:,}",
                    given=translate_term(true_label),
                    predicted=translate_term(predicted_label),
                    count=count,
                )
            )
            grid.addWidget(cell, true_index + 1, predicted_index + 1)


class QualityPage(QStackedWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._quality_query = AsyncQuery(self, self._show_quality)
        self.metrics_grid, self.confusion_grid = QGridLayout(), QGridLayout()
        self.metrics_grid.setVerticalSpacing(2)
        self.sample_size_label = create_label("", "muted", wrap=True)
        self.learning_curve_chart = CurveChart(
            tr("Learning curve"),
            tr("Labels learnt from"),
            tr("F1 of each version"),
            count_axis="bottom",
        )
        self.roc_chart = CurveChart(tr("ROC"), tr("False alarms"), tr("Recall; higher is better"))
        self.precision_recall_chart = CurveChart(
            tr("Precision and recall"), tr("Recall"), tr("Precision; higher is better")
        )
        self.calibration_chart = CurveChart(
            tr("Calibration"), tr("Score"), tr("True share; best on the dashed line")
        )
        self.roc_chart.add_diagonal()
        self.calibration_chart.add_diagonal()
        self._curve_charts = [
            self.learning_curve_chart,
            self.precision_recall_chart,
            self.roc_chart,
            self.calibration_chart,
        ]
        self.curves_notice = create_label(
            tr(
                "Curves appear once the check sample has {answers} answers, with {each} flagged "
                "and {each} not.",
                answers=MIN_CURVE_SAMPLE_SIZE,
                each=MIN_CURVE_CLASS_COUNT,
            ),
            "muted",
            wrap=True,
            centred=True,
        )
        self._check_sample_buttons = [
            create_button(tr("Label the check sample"), partial(open_check_queue, workspace), role)
            for role in ("primary", "quiet")
        ]
        self.empty_state = EmptyState("models", "", "", self._check_sample_buttons[0])
        self._metrics_view = self._build_metrics_view()
        for page in (QFrame(), self.empty_state, self._metrics_view):
            self.addWidget(page)

    def _build_metrics_view(self) -> QWidget:
        legend = create_label(
            tr("Estimated posts. Rows are people’s labels, columns the model’s"),
            "caption",
            wrap=True,
        )
        confusion_card = create_card(
            create_column(create_label(tr("Confusion matrix"), "strong"), legend, spacing=0),
            self.confusion_grid,
            margin=12,
        )
        cards = [
            create_card(self.metrics_grid, margin=12),
            confusion_card,
            *self._curve_charts,
        ]
        grid = QGridLayout()
        grid.setSpacing(10)
        for index, widget in enumerate(cards):
            grid.addWidget(widget, *divmod(index, 3))
            grid.setColumnStretch(index % 3, 1)
            grid.setRowStretch(index // 3, 1)
        grid.addWidget(self.curves_notice, 1, 0, 1, 3)
        header_layout = create_row(self.sample_size_label, self._check_sample_buttons[1])
        header_layout.setStretch(0, 1)
        scroll_area = create_scroll_area(create_column(header_layout, grid, spacing=6))
        scroll_area.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # large text makes it scroll
        scroll_area.setAccessibleName(tr("Quality"))
        return scroll_area

    def refresh_page(self) -> None:
        self._quality_query.submit_request(partial(_load_quality, self._workspace.project))

    def _show_quality(self, result: tuple[ModelQuality | None, int]) -> None:
        model_quality, pending_count = result
        for check_button in self._check_sample_buttons:
            check_button.setVisible(pending_count > 0)
        self.setCurrentWidget(self._metrics_view if model_quality else self.empty_state)
        if model_quality is None:
            self.empty_state.set_message(tr("No figures yet"), _describe_shortage(pending_count))
            return
        self.sample_size_label.setText(_describe_sample(model_quality))
        task = self._workspace.task
        _populate_metrics_grid(self.metrics_grid, model_quality, format_flagged_labels(task))
        _populate_confusion_grid(self.confusion_grid, task.labels, model_quality.confusion)
        curves = model_quality.curves
        self.curves_notice.setVisible(curves is None)
        for chart in self._curve_charts:
            chart.setVisible(curves is not None)
        if curves:
            self._draw_curves(curves)

    def _draw_curves(self, curves: QualityCurves) -> None:
        learning_curve, calibration = curves.learning_curve, curves.calibration
        self.learning_curve_chart.draw_curve(learning_curve.x, learning_curve.y, show_markers=True)
        self.learning_curve_chart.fit_y_range(learning_curve.y)
        self.roc_chart.draw_curve(curves.roc.x, curves.roc.y)
        self.precision_recall_chart.draw_curve(curves.precision_recall.x, curves.precision_recall.y)
        self.calibration_chart.draw_curve(calibration.x, calibration.y, show_markers=True)


def _load_quality(project: Project) -> tuple[ModelQuality | None, int]:
    """Return the model's quality and the number of unanswered texts in the check sample."""
    return compute_model_quality(project), len(get_pending_check_ids(project, project.index))


def _describe_shortage(pending_count: int) -> str:
    requirement = tr(
        "It takes {answers} answers in the queue’s order, {each} of them flagged.",
        answers=MIN_SAMPLE_SIZE,
        each=MIN_CLASS_COUNT,
    )
    remainder = (
        tr("Left to answer: {count:,}.", count=pending_count)
        if pending_count
        else tr("None of it is left to answer. It grows as you import more posts.")
    )
    return f"{translate_message(INSUFFICIENT_SAMPLE_MESSAGE)} {requirement} {remainder}"


def _describe_sample(model_quality: ModelQuality) -> str:
    text = tr(
        "From the check sample, which is drawn at random and never trained on. "
        "Distinct texts: {count:,}. Ranges are 95% intervals.",
        count=model_quality.sample_size,
    )
    if model_quality.is_reference:
        text += " " + tr("These are posts that arrived already labelled; others may differ.")
    return text
