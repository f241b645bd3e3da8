"""A non-interactive, themed pyqtgraph plot that supports right-to-left layouts and Arabic ticks."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from ghirbal.window.toolkit.theme import create_font, get_colours


class _BidirectionalAxis(pg.AxisItem):  # type: ignore[misc]
    def paint(self, painter: QPainter, *_: Any) -> None:
        # AxisItem replays a cached QPicture, which renders bidirectional text incorrectly.
        painter.setFont(self.style["tickFont"])
        if (specs := self.generateDrawSpecs(painter)) is not None:
            self.drawPicture(painter, *specs)


class ThemedPlot(pg.PlotWidget):  # type: ignore[misc]
    """pyqtgraph parses titles and legends as HTML: put user input in ticks or labels instead."""

    def __init__(self, accessible_name: str) -> None:
        axes = {side: _BidirectionalAxis(side) for side in ("left", "bottom")}
        super().__init__(background=get_colours().card, axisItems=axes, enableMenu=False)
        self.setAccessibleName(accessible_name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.plotItem.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.plotItem.setMouseEnabled(x=False, y=False)
        self.plotItem.hideButtons()
        for axis in axes.values():
            axis.setPen(get_colours().edge)
            axis.setTextPen(get_colours().muted)
            axis.setStyle(tickFont=create_font(12), tickLength=0, tickTextOffset=5)
