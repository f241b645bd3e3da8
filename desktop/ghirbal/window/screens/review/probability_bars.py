"""Rows of a name, a bar and a percentage."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtWidgets import QGridLayout, QLabel, QProgressBar

from ghirbal.window.components.review_formatting import format_probability
from ghirbal.window.toolkit.localisation import translate_term
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_label


class ProbabilityBars(QGridLayout):
    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, tuple[QProgressBar, QLabel]] = {}
        self.setHorizontalSpacing(10)
        self.setVerticalSpacing(1)

    def show_probabilities(self, probabilities: Mapping[str, float]) -> None:
        """Display `probabilities` by term. A NaN, or an earlier term that is absent, is a dash."""
        for term in dict.fromkeys([*self.rows, *probabilities]):
            bar, value_label = self.rows.get(term) or self._add_row(term)
            probability = probabilities.get(term, np.nan)
            bar.setUpdatesEnabled(False)  # or setValue repaints synchronously
            bar.setValue(round(100 * np.nan_to_num(probability)))
            bar.setUpdatesEnabled(True)
            value_label.setText("–" if np.isnan(probability) else format_probability(probability))

    def _add_row(self, term: str) -> tuple[QProgressBar, QLabel]:
        bar, value_label = QProgressBar(textVisible=False), create_label("", "caption")
        bar.setAccessibleName(translate_term(term))
        value_label.setFixedWidth(scale_pixels(28))
        widgets = create_label(translate_term(term), "caption"), bar, value_label
        for column_index, widget in enumerate(widgets):
            self.addWidget(widget, len(self.rows), column_index)
        self.rows[term] = bar, value_label
        return bar, value_label
