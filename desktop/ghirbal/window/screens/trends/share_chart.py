"""A bar chart of one share series, with its confidence intervals if it has any.

A click or Enter opens a bar's items.
"""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QFrame

from ghirbal.window.toolkit.localisation import is_right_to_left_ui, translate_message
from ghirbal.window.toolkit.notifications import announce_to_screen_reader
from ghirbal.window.toolkit.plots import ThemedPlot
from ghirbal.window.toolkit.theme import get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    LayoutChild,
    create_card,
    create_label,
    create_row,
)
from ghirbal_core.report.charts import compute_share_ticks, select_tick_indices
from ghirbal_core.trends import formatting
from ghirbal_core.trends.findings import TrendAnalysis
from ghirbal_core.trends.shares import ShareSeries
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import Message

_BAR_WIDTH = 0.7
_MAX_TICKS = 5


def _blend_with_background(colour: str) -> QColor:
    """Return `colour` at 40% opacity over the card colour, which suits both themes."""
    background, foreground = (
        np.array(QColor(colour_name).getRgb()) for colour_name in (get_colours().card, colour)
    )
    return QColor(*(background + 0.4 * (foreground - background)).astype(int).tolist())


def _build_legend_entry(colour: QColor, text: str) -> QBoxLayout:
    swatch = QFrame()
    swatch.setFixedSize(scale_pixels(10), scale_pixels(10))
    swatch.setStyleSheet(f"background: {colour.name()}; border-radius: 2px;")
    return create_row(swatch, create_label(text, "caption"), spacing=5)


class ShareChart(ThemedPlot):
    def __init__(
        self,
        trends: TrendAnalysis,
        series: ShareSeries,
        chart_labels: formatting.ChartLabels,
        colour: str,
        on_review: Callable[[IntArray], object],
        describe_bar: Callable[[int], Message],
    ) -> None:
        super().__init__(translate_message(chart_labels.title))
        self._trends, self._series, self._chart_labels, self._on_review = (
            trends,
            series,
            chart_labels,
            on_review,
        )
        self._describe_bar = describe_bar
        self._x_positions = np.array([period.x_position for period in trends.periods])
        self._colours = QColor(colour), _blend_with_background(colour)
        self._marker = pg.BarGraphItem(x=[0], height=1, width=1, pen=pg.mkPen(None))
        self.description_label = create_label(role="caption", wrap=True)
        self.setFixedHeight(scale_pixels(170))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._draw_bars()
        self.select_bar(len(self._x_positions) - 1)

    def build_card(self, *footer: LayoutChild) -> QFrame:
        legend_texts = map(
            translate_message, (self._chart_labels.decided, self._chart_labels.predicted)
        )
        legend = create_row(
            *map(_build_legend_entry, self._colours, legend_texts, strict=True), STRETCH, spacing=14
        )
        title = create_label(translate_message(self._chart_labels.title), "heading")
        return create_card(title, legend, self, self.description_label, *footer, STRETCH, spacing=4)

    def _draw_bars(self) -> None:
        series, x_positions, trends = self._series, self._x_positions, self._trends
        decided_shares, total_shares = (
            series.compute_shares(series.decided_counts),
            series.compute_shares(series.counts),
        )
        self.addItem(self._marker, ignoreBounds=True)
        for bottom, top, colour in zip(
            (0, decided_shares), (decided_shares, total_shares), self._colours, strict=True
        ):
            no_pen = pg.mkPen(None)
            self.addItem(
                pg.BarGraphItem(
                    x=x_positions, y0=bottom, y1=top, width=_BAR_WIDTH, brush=colour, pen=no_pen
                )
            )
        if series.bounds is not None and (has_items := series.totals > 0).any():
            self.plot(
                np.repeat(x_positions[has_items], 2),
                series.bounds.T[has_items].ravel(),
                connect="pairs",
                pen=get_colours().text,
            )
        for x_position in x_positions[series.totals == 0] if series.bounds is not None else ():
            # Without a mark, a period with no estimate would read as a share of zero.
            mark = pg.TextItem("?", get_colours().text, anchor=(0.5, 1))
            mark.setPos(x_position, 0)
            self.addItem(mark, ignoreBounds=True)
        y_ticks = compute_share_ticks(series.axis_maximum or 1)  # an empty chart spans 0 to 100%
        direction_mark = "\u200f" if is_right_to_left_ui() else ""
        x_ticks = [
            (
                x_positions[index],
                direction_mark
                + translate_message(
                    formatting.format_tick_label(trends.periods[index], trends.unit)
                ),
            )
            for index in select_tick_indices(x_positions, _MAX_TICKS)
        ]
        self.getAxis("left").setTicks([y_ticks])
        self.getAxis("left").setWidth(scale_pixels(42))
        self.getAxis("bottom").setTicks([x_ticks])
        margin = max(
            0.6, x_positions[-1] / 14, (4 - x_positions[-1]) / 2
        )  # room for the first label
        self.setXRange(-margin, x_positions[-1] + margin, padding=0)
        self.setYRange(0, y_ticks[-1][0] * 1.08, padding=0)

    def select_bar(self, index: int) -> None:
        self.selected_index = min(max(index, 0), len(self._x_positions) - 1)
        tint = get_colours().accent_soft if self.hasFocus() else get_colours().page
        self._marker.setOpts(x=[self._x_positions[self.selected_index]], brush=tint)
        description = translate_message(self._describe_bar(self.selected_index))
        self.description_label.setText(description)
        self.setAccessibleDescription(description)

    def _select_nearest_bar(self, point: QPointF) -> None:
        x = self.plotItem.vb.mapSceneToView(self.mapToScene(point.toPoint())).x()
        self.select_bar(int(np.abs(self._x_positions - x).argmin()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._select_nearest_bar(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._select_nearest_bar(event.position())
            self._on_review(self._series.get_period_item_ids(self.selected_index))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.select_bar(self.selected_index + (1 if event.key() == Qt.Key.Key_Right else -1))
            announce_to_screen_reader(self, self.description_label.text())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._on_review(self._series.get_period_item_ids(self.selected_index))
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.select_bar(self.selected_index)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.select_bar(self.selected_index)
