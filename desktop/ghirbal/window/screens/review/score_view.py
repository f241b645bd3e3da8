"""Shows one text's risk score, its posterior histogram and each ensemble member's score."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ghirbal.window.components.review_formatting import (
    format_flagged_labels,
    format_posterior_summary,
    format_probability,
)
from ghirbal.window.screens.review.probability_bars import ProbabilityBars
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.theme import create_font, get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import create_column, create_label, create_row
from ghirbal_models.scorer import compute_risk
from ghirbal_models.task import Task
from ghirbal_models.utils.scores import FloatArray, RiskThresholds, Scores

BIN_COUNT = 25


class PosteriorHistogram(QWidget):
    """A histogram of posterior risk samples. The dashed line is the prediction threshold.

    It is painted directly, since it changes at every key press.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Posterior histogram"))
        self.setFixedHeight(scale_pixels(112))
        self.bar_heights = np.zeros(BIN_COUNT)  # fractions of the tallest bar
        self._thresholds: RiskThresholds | None = None

    def show_samples(self, risks: FloatArray, thresholds: RiskThresholds) -> None:
        counts, _ = np.histogram(risks.clip(0, 1), BIN_COUNT, (0, 1))
        self.bar_heights, self._thresholds = counts / counts.max(), thresholds
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (thresholds := self._thresholds) is None:
            return
        colours, margin = get_colours(), scale_pixels(24)
        plot_width, axis_y = self.width() - 2 * margin, self.height() - margin
        queue_colours = ("", colours.cleared, colours.uncertain, colours.flagged)
        centres = (np.arange(BIN_COUNT) + 0.5) / BIN_COUNT
        queues, bar_width = thresholds.assign_queues(centres), 0.82 * plot_width / BIN_COUNT
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.edge))
            painter.drawLine(0, axis_y, self.width(), axis_y)
            painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DashLine))
            threshold_x = round(margin + thresholds.predict * plot_width)
            painter.drawLine(threshold_x, 0, threshold_x, axis_y)
            painter.setFont(create_font(12))
            painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            for tick in (0, 0.5, 1):
                tick_rectangle = QRectF(tick * plot_width, axis_y, 2 * margin, margin)
                painter.drawText(tick_rectangle, Qt.AlignmentFlag.AlignCenter, f"{tick:.0%}")
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.8)
            for index in np.flatnonzero(self.bar_heights):
                height = 0.95 * axis_y * self.bar_heights[index]
                left = margin + centres[index] * plot_width - bar_width / 2
                bar_colour = QColor(queue_colours[queues[index]])
                painter.fillRect(QRectF(left, axis_y - height, bar_width, height), bar_colour)


class ScoreView(QWidget):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task
        self.risk_label = create_label("", "figure")
        self.histogram = PosteriorHistogram()
        self.summary_label = create_label("", "caption", wrap=True)
        self.member_bars = ProbabilityBars()
        caption_label = create_label(
            tr("chance of {label}", label=format_flagged_labels(task)), "muted", wrap=True
        )
        header_row = create_row(self.risk_label, caption_label)
        header_row.setStretch(1, 1)
        self.setLayout(
            create_column(
                header_row, self.histogram, self.summary_label, self.member_bars, spacing=6
            )
        )

    def show_scores(self, scores: Scores, thresholds: RiskThresholds) -> None:
        """Display `scores`, which must have one row whose queue is not `UNSCORED`."""
        risks = compute_risk(scores.draws[0], self._task)
        self.risk_label.setText(format_probability(scores.risk[0]))
        self.histogram.show_samples(risks, thresholds)
        self.summary_label.setText(format_posterior_summary(risks, thresholds))
        self.histogram.setAccessibleDescription(self.summary_label.text())
        self.member_bars.show_probabilities(
            {
                member: float(compute_risk(probabilities, self._task)[0])
                for member, probabilities in scores.member_probabilities.items()
            }
        )
