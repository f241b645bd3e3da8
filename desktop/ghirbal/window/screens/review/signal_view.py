"""Shows a post's three signals, which of them fired, and the words behind each."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from ghirbal.window.screens.review.probability_bars import ProbabilityBars
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.widgets import create_column, create_label, set_tone
from ghirbal_models.utils.scores import SIGNALS, FloatArray, RiskThresholds, get_fired_signals
from ghirbal_resources.terms import TERMS

MAX_WORD_LENGTH = 24  # a longer word would widen the panel


class SignalView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars = ProbabilityBars()
        self.fired_labels = {signal: create_label("", "notice", wrap=True) for signal in SIGNALS}
        self._headings: dict[str, str] = {}
        self.setLayout(create_column(*reversed(self.fired_labels.values()), self.bars, spacing=4))

    def show_signals(self, signals: FloatArray, thresholds: Sequence[RiskThresholds]) -> None:
        """Display one post's `signals`, with a notice for each that reaches its low threshold."""
        self.bars.show_probabilities(dict(zip(SIGNALS, signals.tolist(), strict=True)))
        self._headings = {}
        for signal, is_likely in get_fired_signals(signals, thresholds).items():
            name = translate_message(TERMS[signal])
            self._headings[signal] = (
                tr("{signal}: likely", signal=name)
                if is_likely
                else tr("{signal}: possible", signal=name)
            )
            set_tone(self.fired_labels[signal], "flagged" if is_likely else "uncertain")
        for signal, label in self.fired_labels.items():
            label.setText(self._headings.get(signal, ""))
            label.setVisible(signal in self._headings)

    def show_words(self, words_by_signal: Mapping[str, Sequence[str]]) -> None:
        for signal, heading in self._headings.items():
            if words := words_by_signal.get(signal):
                word_list = " · ".join(isolate_text(word[:MAX_WORD_LENGTH]) for word in words)
                self.fired_labels[signal].setText(f"{heading}\n{word_list}")
