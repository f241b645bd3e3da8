"""The “Why this score” panel: the score, and the most similar labelled items."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QFrame

from ghirbal.window.components.review_formatting import get_label_tone
from ghirbal.window.screens.review.score_view import ScoreView
from ghirbal.window.screens.review.signal_view import SignalView
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import tr, translate_message, translate_term
from ghirbal.window.toolkit.post_rendering import PostExcerpt
from ghirbal.window.toolkit.theme import scale_panel_width, scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    clear_layout,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.review.sentence_classification import SentenceClassification
from ghirbal_models.task import BUILT_IN_TASKS
from ghirbal_models.utils.scores import RiskQueue, Scores


class ExplanationPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setProperty("role", "card")
        self.setFixedWidth(scale_panel_width(310))
        self.score_view = ScoreView(workspace.task)
        self.signal_view = SignalView()
        self.no_score_label = create_label("", "muted", wrap=True)
        self.prediction_label = create_label("", "notice", wrap=True)
        self.sentence_count_label = create_label("", "notice", wrap=True)
        self._similar_items_title = create_label(tr("Similar, already decided"), "strong")
        self.similar_items_layout = create_column(spacing=4)
        layout = create_column(
            create_label(tr("Why this score"), "strong"),
            self.signal_view,
            self.prediction_label,
            self.sentence_count_label,
            self.score_view,
            self.no_score_label,
            margin=16,
        )
        layout.addSpacing(6)
        layout.addLayout(
            create_column(self._similar_items_title, self.similar_items_layout, STRETCH), 1
        )
        self.setLayout(create_column(create_scroll_area(layout), margin=1))

    def show_scores(self, scores: Scores | None) -> None:
        """Display `scores`. None means that the score is hidden for a blind review."""
        is_scored = scores is not None and RiskQueue(scores.queue[0]) != RiskQueue.UNSCORED
        self.score_view.setVisible(is_scored)
        self.no_score_label.setVisible(not is_scored)
        self.sentence_count_label.hide()
        self.prediction_label.hide()
        self.show_similar_items([])
        self._show_signals(scores)
        if scores is None:
            self.no_score_label.setText(
                tr(
                    "The score is hidden for this post. Labels given without it show how well "
                    "the model really does."
                )
            )
        elif is_scored:
            self.score_view.show_scores(scores, self._workspace.project.get_model().thresholds)
            self._show_predicted_label(scores)
        else:
            self.no_score_label.setText(get_unscored_message())

    def _show_signals(self, scores: Scores | None) -> None:
        self.signal_view.hide()
        if scores is not None and np.isfinite(scores.signals).all():
            thresholds = self._workspace.project.get_model().signal_thresholds
            self.signal_view.show_signals(scores.signals[0], thresholds)
            self.signal_view.show()

    def _show_predicted_label(self, scores: Scores) -> None:
        """Show the predicted label of a custom multi-class task, which the risk does
        not identify.
        """
        task, label_index = self._workspace.task, scores.predicted[0]
        if len(task.labels) > 2 and task not in BUILT_IN_TASKS.values():
            severity = self._workspace.project.codebook.get_severity(task.labels[label_index])
            set_tone(self.prediction_label, get_label_tone(task, task.labels[label_index]))
            label_name, probability = (
                translate_term(task.labels[label_index]),
                float(scores.probabilities[0, label_index]),
            )
            self.prediction_label.setText(
                tr("Guess: {label} ({chance:.0%})", label=label_name, chance=probability)
                + (f"\n{translate_message(severity.title)}" if severity else "")
            )
            self.prediction_label.show()

    def show_sentence_count(self, sentences: SentenceClassification) -> None:
        non_native_count, sentence_count = len(sentences.non_native_spans), sentences.sentence_count
        if sentence_count:
            self.sentence_count_label.setText(
                tr(
                    "Sentences that read as non-native: {marked:,} of {count:,} ({share:.0%})",
                    marked=non_native_count,
                    count=sentence_count,
                    share=non_native_count / sentence_count,
                )
            )
            self.sentence_count_label.show()

    def show_similar_items(self, labelled_texts: Sequence[tuple[str, str]]) -> None:
        """Display `labelled_texts`, a sequence of (text, label name) pairs."""
        task = self._workspace.task
        clear_layout(self.similar_items_layout)
        self._similar_items_title.setVisible(bool(labelled_texts))
        for text, label_name in labelled_texts:
            chip = create_label(translate_term(label_name), "chip")
            chip.setMaximumWidth(scale_pixels(110))
            set_tone(chip, get_label_tone(task, label_name))
            item_row = create_row(
                create_column(STRETCH, chip, STRETCH, spacing=0),
                PostExcerpt(text, task.is_right_to_left),
            )
            item_row.setStretch(1, 1)
            self.similar_items_layout.addLayout(item_row)


def get_unscored_message() -> str:
    return tr(
        "The model cannot judge this text. It may have no words or be in another script, or the "
        "model may need more of your labels first."
    )
