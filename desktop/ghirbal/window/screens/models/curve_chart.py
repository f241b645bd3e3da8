"""A card that plots one curve, with a title and axis captions."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from ghirbal.window.toolkit.plots import ThemedPlot
from ghirbal.window.toolkit.theme import get_colours, scale_pixels
from ghirbal.window.toolkit.widgets import create_column, create_label
from ghirbal_models.utils.scores import FloatArray, IntArray

MAX_MARKERS = 30


def _build_percent_ticks(low: float, high: float) -> list[list[tuple[float, str]]]:
    return [[(tick, f"{tick:.0%}") for tick in (low, (low + high) / 2, high)]]


class CurveChart(QFrame):
    """Both axes span 0 to 100%, except `count_axis` ("left" or "bottom"), which shows counts."""

    def __init__(self, title: str, x_label: str, y_label: str, *, count_axis: str = "") -> None:
        super().__init__()
        self._count_axis = count_axis
        self.plot = ThemedPlot(title)
        self.plot.setMinimumSize(scale_pixels(150), scale_pixels(110))
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setAccessibleDescription(f"{y_label}; {x_label}")
        self.plot.showGrid(x=False, y=True, alpha=0.3)
        self.curve = self.plot.plot(pen=pg.mkPen(get_colours().accent, width=2), antialias=True)
        self._dashed_pen = pg.mkPen(get_colours().muted, style=Qt.PenStyle.DashLine)
        self._marker_line = pg.InfiniteLine(pen=self._dashed_pen)
        self._marker_line.hide()
        self.plot.addItem(self._marker_line)
        for axis_name in ("left", "bottom"):
            self.plot.getAxis(axis_name).setTicks(_build_percent_ticks(0, 1))
        self.plot.getAxis("left").setWidth(scale_pixels(46))
        self.plot.getAxis("left").setStyle(hideOverlappingLabels=False)
        self.plot.plotItem.setContentsMargins(0, scale_pixels(6), 0, 0)
        self.plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.09)
        header_layout = create_column(
            create_label(title, "strong"), create_label(y_label, "caption", wrap=True), spacing=0
        )
        layout = create_column(
            header_layout,
            self.plot,
            create_label(x_label, "caption", wrap=True, centred=True),
            spacing=0,
            margin=12,
        )
        layout.setStretch(1, 1)
        self.setProperty("role", "card")
        self.setLayout(layout)

    def add_diagonal(self) -> None:
        self.plot.plot([0, 1], [0, 1], pen=self._dashed_pen, antialias=True)

    def fit_y_range(self, values: FloatArray) -> None:
        """Limit the y axis to the range of `values`, rounded outwards to tenths."""
        low = min(float(np.floor(10 * values.min())), 9) / 10
        high = max(float(np.ceil(10 * values.max())) / 10, low + 0.1)
        self.plot.setYRange(low, high, padding=0.09)
        self.plot.getAxis("left").setTicks(_build_percent_ticks(low, high))

    def set_marker(self, x: float) -> None:
        self._marker_line.setValue(x)
        self._marker_line.show()

    def draw_curve(
        self, x: FloatArray | IntArray, y: FloatArray | IntArray, *, show_markers: bool = False
    ) -> None:
        symbol = "o" if show_markers and len(x) <= MAX_MARKERS else None
        self.curve.setData(
            x, y, symbol=symbol, symbolSize=6, symbolPen=None, symbolBrush=get_colours().accent
        )
        if self._count_axis:
            max_count = max(2, int(np.max(x if self._count_axis == "bottom" else y, initial=0)))
            ticks = [(tick, f"{tick:,}") for tick in (0, max_count // 2, max_count)]
            self.plot.getAxis(self._count_axis).setTicks([ticks])
            if self._count_axis == "bottom":
                self.plot.setXRange(0, max_count, padding=0.09)
            else:
                self.plot.setYRange(0, max_count, padding=0.09)
                self.plot.getAxis("left").setWidth(scale_pixels(14 + 8 * len(ticks[-1][1])))
