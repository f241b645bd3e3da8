"""The dialog that scores a new example as it is typed and adds it with a label."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QTextEdit, QWidget

from ghirbal.window.screens.review.explanation_panel import get_unscored_message
from ghirbal.window.screens.review.score_view import ScoreView
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, run_job
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import get_layout_direction, tr, translate_term
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.post_rendering import create_text_option
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_card,
    create_column,
    create_combo_box,
    create_form,
    create_label,
    create_row,
)
from ghirbal_core.importing.importer import add_example
from ghirbal_models.text.forms import TextForm, join_claim
from ghirbal_models.utils.scores import RiskQueue, Scores

DEBOUNCE_MS = 150


class ExampleDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, tr("A new example"), 720)
        self._workspace = workspace
        task = workspace.task
        self.text_edit = QTextEdit(acceptRichText=False, tabChangesFocus=True)
        self.text_edit.setAccessibleName(tr("The example’s text"))
        self.text_edit.setLayoutDirection(get_layout_direction(task.is_right_to_left))
        self.text_edit.document().setDefaultTextOption(create_text_option(task.is_right_to_left))
        self.claim_field = QLineEdit()
        self.claim_field.setLayoutDirection(get_layout_direction(task.is_right_to_left))
        self.claim_field.setAccessibleName(tr("Claim"))
        claim_forms = [create_form(self.claim_field)] if task.form is TextForm.PAIR else []
        label_options = [(translate_term(name), name) for name in task.active_labels]
        self.label_box = create_combo_box(tr("Label"), [(tr("Choose…"), None), *label_options])
        self.score_view = ScoreView(task)
        self._no_score_label = create_label("", "muted", wrap=True)
        score_panel = create_card(self.score_view, self._no_score_label, STRETCH)
        score_panel.setFixedWidth(scale_pixels(300))
        score_panel.setMinimumHeight(scale_pixels(340))
        self.add_content(
            create_row(
                create_column(*claim_forms, self.text_edit, create_form(self.label_box)),
                score_panel,
                spacing=14,
            )
        )
        self.primary_button = self.add_primary_button(tr("Add to the project"), self._add_example)
        self._score_query = AsyncQuery(self, self._show_scores)
        debounce_timer = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        debounce_timer.timeout.connect(self._request_scores)
        self.text_edit.textChanged.connect(debounce_timer.start)
        self.claim_field.textChanged.connect(debounce_timer.start)
        self.text_edit.textChanged.connect(self._validate_input)
        self.label_box.currentIndexChanged.connect(self._validate_input)
        self._show_scores(None)
        self._validate_input()
        self.text_edit.setFocus()

    def _get_claim(self) -> str | None:
        return (
            self.claim_field.text().strip() if self._workspace.task.form is TextForm.PAIR else None
        )

    def _validate_input(self) -> None:
        self.primary_button.setEnabled(
            bool(self.text_edit.toPlainText().strip() and self.label_box.currentData())
        )

    def _request_scores(self) -> None:
        text = self.text_edit.toPlainText().strip()
        compute_scores = partial(
            self._workspace.project.get_model().score_texts, [join_claim(text, self._get_claim())]
        )
        self._score_query.submit_request(lambda: compute_scores() if text else None)

    def _show_scores(self, scores: Scores | None) -> None:
        is_scored = scores is not None and RiskQueue(scores.queue[0]) != RiskQueue.UNSCORED
        self.score_view.setVisible(is_scored)
        self._no_score_label.setVisible(not is_scored)
        self._no_score_label.setText(
            get_unscored_message() if scores else tr("Its score appears as you type.")
        )
        if scores and is_scored:
            self.score_view.show_scores(scores, self._workspace.project.get_model().thresholds)

    def _add_example(self) -> None:
        labelling, label_name = self._workspace.labelling, self.label_box.currentData()
        text, claim = self.text_edit.toPlainText().strip(), self._get_claim()
        run_job(
            self,
            tr("Adding…"),
            lambda _: labelling.label_items(
                [add_example(labelling.project, text, claim)], label_name
            ),
            lambda _: self._on_example_added(),
        )

    def _on_example_added(self) -> None:
        show_toast(self.parentWidget() or self, tr("The example was added."))
        self.accept()
