"""The threshold tab: estimated recall and review workload by threshold."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from ghirbal.window.components.review_formatting import format_flagged_labels
from ghirbal.window.screens.models.curve_chart import CurveChart
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import get_colours
from ghirbal.window.toolkit.widgets import (
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
)
from ghirbal_core.evaluation.threshold_curve import (
    ThresholdCurve,
    compute_threshold_curve,
    set_threshold,
)

_SLIDER_STYLE = """
QSlider {{ min-height: 22px; }}
QSlider::groove {{ height: 6px; border-radius: 3px; background: {edge}; }}
QSlider::handle {{ width: 14px; margin: -6px 0; border-radius: 9px; background: {accent}; }}
QSlider::handle {{ border: 2px solid {card}; }}
QSlider::handle:focus {{ border-color: {text}; }}
"""


def _build_slider() -> QSlider:
    """Return a slider that is left-to-right in every language, as the charts are."""
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setPageStep(5)
    slider.setAccessibleName(tr("Threshold"))
    slider.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    slider.setStyleSheet(_SLIDER_STYLE.format_map(get_colours().to_variables()))
    return slider


class ThresholdPage(QWidget):
    """Moving the slider previews a threshold; `apply_button` applies it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._curve: ThresholdCurve | None = None
        self._curve_query = AsyncQuery(self, self._show_curve)
        self._flagged_label_text = format_flagged_labels(workspace.task)
        self.recall_chart = CurveChart(
            tr("“{label}” above the threshold", label=self._flagged_label_text),
            tr("Threshold"),
            tr("Estimated from the check sample"),
        )
        self.workload_chart = CurveChart(
            tr("Posts to read"),
            tr("Threshold"),
            tr("Those that score this much or more"),
            count_axis="left",
        )
        self.slider = _build_slider()
        self.preview_label = create_label("", "strong", wrap=True)
        self.active_threshold_label = create_label("", "caption", wrap=True)
        self.apply_button = create_button(
            tr("Use this threshold"),
            lambda: self._apply_threshold(self._selected_threshold),
            "primary",
        )
        self.reset_button = create_button(
            tr("Let the model choose"), partial(self._apply_threshold, None)
        )
        self._build_layout()
        self.slider.valueChanged.connect(self._update_preview)

    def _build_layout(self) -> None:
        threshold_layout = create_row(
            create_column(self.preview_label, self.active_threshold_label, spacing=0),
            self.reset_button,
            self.apply_button,
        )
        threshold_layout.setStretch(0, 1)
        layout = create_column(
            create_card(threshold_layout, self.slider, margin=12),
            create_row(self.recall_chart, self.workload_chart, spacing=10),
            spacing=10,
        )
        layout.setStretch(1, 1)
        self.setLayout(create_column(create_scroll_area(layout)))
        self.apply_button.setEnabled(False)

    def refresh_page(self) -> None:
        project = self._workspace.project
        self._curve_query.submit_request(partial(compute_threshold_curve, project))

    @property
    def _selected_threshold(self) -> float | None:
        return float(self._curve.thresholds[self.slider.value()]) if self._curve else None

    def _show_curve(self, curve: ThresholdCurve) -> None:
        is_previewing, self._curve = self.apply_button.isEnabled(), curve
        self.workload_chart.draw_curve(curve.thresholds, curve.review_counts)
        self.recall_chart.setVisible(curve.recall is not None)
        if curve.recall is not None:
            self.recall_chart.draw_curve(curve.thresholds, curve.recall)
        self.reset_button.setEnabled(curve.is_overridden)
        self.active_threshold_label.setText(
            tr("In use: {share:.0%}, set by hand.", share=curve.current_threshold)
            if curve.is_overridden
            else tr(
                "In use: {share:.0%}, which the model chose for the best F1.",
                share=curve.current_threshold,
            )
        )
        self.slider.setMaximum(len(curve.thresholds) - 1)
        if not is_previewing:
            self.slider.setValue(_get_active_threshold_index(curve))
        self._update_preview()

    def _update_preview(self) -> None:
        if (curve := self._curve) is None:
            return
        index = self.slider.value()
        threshold, review_count = float(curve.thresholds[index]), int(curve.review_counts[index])
        if curve.recall is None:
            text = tr(
                "At {threshold:.0%}, posts to read: {count:,}."
                " It is too early to tell how much they hold.",
                threshold=threshold,
                count=review_count,
            )
        else:
            text = tr(
                "At {threshold:.0%}, posts to read: {count:,}."
                " They hold about {share:.0%} of “{label}”.",
                threshold=threshold,
                count=review_count,
                share=float(curve.recall[index]),
                label=self._flagged_label_text,
            )
        self.preview_label.setText(text)
        self.slider.setAccessibleDescription(text)
        self.apply_button.setEnabled(index != _get_active_threshold_index(curve))
        for chart in (self.recall_chart, self.workload_chart):
            chart.set_marker(threshold)

    def _apply_threshold(self, threshold: float | None) -> None:
        set_threshold(self._workspace.project, threshold)
        self.slider.setFocus()
        self.apply_button.setEnabled(False)
        show_toast(self, tr("The queues now follow the new threshold."))


def _get_active_threshold_index(curve: ThresholdCurve) -> int:
    return int(np.abs(curve.thresholds - curve.current_threshold).argmin())
