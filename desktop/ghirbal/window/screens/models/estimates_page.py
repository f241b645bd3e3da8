"""The estimates tab: each flagged label's prevalence and recall, and the recall goal."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from ghirbal.window.components.check_sample_request import CheckSampleRequestButton
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import get_language, tr, translate_message, translate_term
from ghirbal.window.toolkit.notifications import wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    clear_layout,
    create_card,
    create_column,
    create_label,
    create_percent_spin_box,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.evaluation.formatting import round_percentages
from ghirbal_core.evaluation.stopping import (
    StoppingAssessment,
    assess_stopping,
    get_recall_goal,
    set_recall_goal,
)
from ghirbal_models.metrics.intervals import ConfidenceInterval
from ghirbal_models.metrics.prevalence import PrevalenceEstimate

_EXTRA_ANSWER_COUNT = 100


def build_share_cell(interval: ConfidenceInterval | None, decimals: int = 0) -> QLayout:
    if interval is None:
        return create_row(create_label(tr("Too little to tell"), "muted", wrap=True))
    value, low, high = round_percentages(interval, decimals)
    return create_row(
        create_label(f"\u2066{value}%\u2069", "heading"),
        create_label(f"\u2066{low}–{high}%\u2069", "caption"),
        STRETCH,
    )


class EstimatesPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._query = AsyncQuery(self, self._show_assessment)
        self.grid = QGridLayout()
        self.grid.setHorizontalSpacing(18)
        self.grid.setVerticalSpacing(10)
        self.method_label = create_label("", "caption", wrap=True)
        self.summary_label = create_label("", "strong", wrap=True)
        self.advice_label = create_label("", "muted", wrap=True)
        self.request_button = CheckSampleRequestButton(workspace)
        self.narrow_button = CheckSampleRequestButton(workspace, "plain")
        self._narrow_label = create_label(
            tr("More random answers make the ranges narrower."), "muted"
        )
        self.goal_input = create_percent_spin_box(tr("Recall goal"), 100)
        self.goal_input.setMinimum(1)
        self.goal_input.valueChanged.connect(wrap_with_error_dialog(self, self._save_recall_goal))
        advice_layout = create_row(
            create_column(self.summary_label, self.advice_label, spacing=0),
            self.request_button,
            create_label(tr("Recall goal"), "strong"),
            self.goal_input,
            spacing=14,
        )
        advice_layout.setStretch(0, 1)
        layout = create_column(
            create_card(advice_layout, margin=12),
            create_card(self.grid, self.method_label, spacing=14, margin=12),
            create_row(self.narrow_button, self._narrow_label, STRETCH, spacing=14),
            STRETCH,
            spacing=10,
        )
        self.setLayout(create_column(create_scroll_area(layout)))

    def refresh_page(self) -> None:
        project = self._workspace.project
        with QSignalBlocker(self.goal_input):
            self.goal_input.setValue(round(100 * get_recall_goal(project)))
        self._query.submit_request(partial(assess_stopping, project, language=get_language()))

    def _save_recall_goal(self) -> None:
        set_recall_goal(self._workspace.project, self.goal_input.value() / 100)

    def _show_assessment(self, assessment: StoppingAssessment) -> None:
        self.summary_label.setText(translate_message(assessment.summary))
        self.advice_label.setText(translate_message(assessment.advice))
        self.request_button.set_request(assessment.needed_answer_count)
        can_narrow = assessment.overall.total is not None and not assessment.needed_answer_count
        extra_count = min(_EXTRA_ANSWER_COUNT, assessment.overall.unread_count) if can_narrow else 0
        self.narrow_button.set_request(extra_count)
        self._narrow_label.setVisible(extra_count > 0)
        self.method_label.setText(_describe_method(assessment))
        clear_layout(self.grid)
        titles = (
            tr("Label"),
            tr("Share of all posts"),
            tr("Posts in all"),
            tr("Posts found"),
            tr("Share found"),
            tr("Safe to stop"),
        )
        for column, title in enumerate(titles):
            self.grid.addWidget(create_label(title, "caption", wrap=True), 0, column)
            self.grid.setColumnStretch(column, 1)
        for row, (label, estimate) in enumerate(assessment.by_label.items(), 1):
            is_safe = estimate.meets_recall_goal(assessment.goal)
            self._add_row(row, translate_term(label), estimate, is_safe)
        if (label_count := len(assessment.by_label)) > 1:
            self._add_row(
                label_count + 1, tr("All of these"), assessment.overall, assessment.safe_to_stop
            )

    def _add_row(self, row: int, title: str, estimate: PrevalenceEstimate, is_safe: bool) -> None:
        verdict = create_label(tr("Yes") if is_safe else tr("Not yet"), "chip")
        set_tone(verdict, "cleared" if is_safe else "uncertain")
        total_text = (
            tr("about {count:,}", count=round(estimate.total.value)) if estimate.total else "–"
        )
        self.grid.addWidget(create_label(title, "strong", wrap=True), row, 0)
        self.grid.addLayout(build_share_cell(estimate.prevalence, decimals=1), row, 1)
        self.grid.addWidget(create_label(total_text), row, 2)
        self.grid.addWidget(create_label(f"{estimate.found_count:,}"), row, 3)
        self.grid.addLayout(build_share_cell(estimate.recall), row, 4)
        self.grid.addWidget(
            verdict, row, 5, Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignVCenter
        )


def _describe_method(assessment: StoppingAssessment) -> str:
    text = tr(
        "These figures count posts, read or not, and every copy of a text. Posts: {posts:,}. "
        "Distinct texts answered in the random check sample: {answers:,}. Ranges are 95% "
        "intervals.",
        posts=assessment.overall.post_count,
        answers=assessment.overall.sample_size,
    )
    if assessment.reference_count:
        text += " " + tr(
            "Posts left out because they arrived already labelled: {count:,}.",
            count=assessment.reference_count,
        )
    return text
