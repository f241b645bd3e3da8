"""The Refine screen: finds label issues and lists them in a `LabelIssuePanel`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from ghirbal.window.screens.refine.label_issue_panel import LabelIssuePanel
from ghirbal.window.screens.refine.summary_panel import RefinementSummaryPanel
from ghirbal.window.state.base_screen import SCREEN_MARGIN, BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import is_job_running, run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    EmptyState,
    create_button,
    create_column,
    create_combo_box,
    create_label,
    create_row,
)
from ghirbal_core.annotation.labelling import is_expert
from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.review.label_issues import (
    IssueRankingMethod,
    LabelErrorEstimate,
    LabelIssue,
    estimate_label_errors,
    find_label_issues,
    get_quarantined_ids,
    select_likely_errors,
)
from ghirbal_models.utils.scores import IntArray


def _format_estimate(estimate: LabelErrorEstimate | None) -> str:
    if estimate is None:
        return tr("There are too few labels to estimate how many are wrong.")
    total = tr(
        "Estimated wrong labels: {wrong:,} of {total:,}.",
        wrong=estimate.wrong_count,
        total=estimate.tested_count,
    )
    if not estimate.read_count:
        return f"{total} {tr('None is suspect enough to be worth reading.')}"
    advice = tr(
        "Read down to row {row:,} to find about {found:,}. Further on, fewer than one in ten is "
        "wrong.",
        row=estimate.read_count,
        found=estimate.wrong_read_count,
    )
    return f"{total} {advice}"


class RefineScreen(BaseScreen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._ranked_issues: list[LabelIssue] | None = None
        self._is_stale = True
        self._is_blind = not self.project.shows_scores
        self.panel = LabelIssuePanel(workspace)
        self.summary_panel = RefinementSummaryPanel(workspace)
        method_options = [
            (tr("Best ranking"), IssueRankingMethod.HELD_OUT),
            (tr("Four quarters"), IssueRankingMethod.QUARTERS),
        ]
        self.method_box = create_combo_box(tr("Method"), method_options)
        self.show_all_checkbox = QCheckBox(tr("Show every label"))
        self.rescan_button = create_button(tr("Look again"), self.scan_labels)
        self.experts_only_label = create_label(
            tr("Only this project’s experts can confirm or change these labels."),
            "notice",
            wrap=True,
        )
        self.estimate_label = create_label("", "muted", wrap=True)
        self._scan_button = create_button(
            tr("Look for suspect labels"), self.scan_labels, "primary"
        )
        self._review_button = create_button(
            tr("Review"), partial(workspace.navigate_to_screen, "review"), "primary"
        )
        self.empty_view = EmptyState("refine", "", "", self._scan_button, self._review_button)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty_view)
        self._pages.addWidget(self.panel)
        header_row = create_row(
            create_label(tr("Refine"), "title"),
            STRETCH,
            self.show_all_checkbox,
            self.method_box,
            self.rescan_button,
            spacing=12,
        )
        layout = create_column(
            header_row,
            self.estimate_label,
            self.experts_only_label,
            self._pages,
            self.summary_panel,
            spacing=10,
            margin=SCREEN_MARGIN,
        )
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self.method_box.currentIndexChanged.connect(self.scan_labels)
        self.show_all_checkbox.toggled.connect(self._show_issues)
        self.panel.counts_changed.connect(self.summary_panel.show_counts)
        workspace.changed.connect(self._invalidate_issues)

    def get_commands(self) -> Sequence[WindowCommand]:
        rescan_command = WindowCommand(tr("Look again"), self.scan_labels, ("F5",))
        return [*self.panel.get_commands(), rescan_command, self.summary_panel.retraining.command]

    def get_filtered_ids(self) -> IntArray | None:
        return self.panel.table.ids if len(self.panel.table.ids) else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        has_newly_quarantined = not np.isin(
            get_quarantined_ids(self.project), self.panel.table.ids
        ).all()
        if self._is_stale or has_newly_quarantined:
            QTimer.singleShot(0, self, self.scan_labels)

    def refresh_view(self) -> None:
        self.experts_only_label.setVisible(not is_expert(self.project, self.workspace.reviewer))
        self.panel.refresh_table()
        self.summary_panel.refresh_comparison()
        self._update_page()

    def _invalidate_issues(self, change: ChangeKind) -> None:
        """Mark the list stale if items changed, or if decisions changed while the screen was
        hidden.
        """
        if change & ChangeKind.ITEMS:
            self._is_stale = True
            self._set_issues(None)
        elif change & ChangeKind.DECISIONS and not self.isVisible():
            self._is_stale = True

    def _get_method(self) -> IssueRankingMethod:
        return IssueRankingMethod(self.method_box.currentData())

    def scan_labels(self) -> None:
        if len(self.project.index.labelled_ids) and not (self._is_blind or is_job_running()):
            self._is_stale = False
            find_issues = partial(find_label_issues, self.project, self._get_method())
            run_job(self, tr("Looking for suspect labels…"), find_issues, self._set_issues)

    def _set_issues(self, ranked_issues: list[LabelIssue] | None) -> None:
        self._ranked_issues = ranked_issues
        self.summary_panel.reset_baseline()
        self._show_issues()

    def _show_issues(self) -> None:
        issues = ranked_issues = self._ranked_issues or []
        if not self.show_all_checkbox.isChecked():
            issues = select_likely_errors(self.project, ranked_issues, self._get_method())
        self.estimate_label.setText(_format_estimate(estimate_label_errors(ranked_issues, issues)))
        self.panel.show_issues(issues)
        self._update_page()
        if self.isVisible() and len(self.panel.table.ids):
            self.panel.table.setFocus()

    def _update_page(self) -> None:
        issue_count, labelled_count = (
            len(self.panel.table.ids),
            len(self.project.index.labelled_ids),
        )
        self._pages.setCurrentWidget(self.panel if issue_count else self.empty_view)
        self.summary_panel.setVisible(issue_count > 0)
        for control in (
            self.show_all_checkbox,
            self.method_box,
            self.rescan_button,
            self.estimate_label,
        ):
            control.setVisible(self._ranked_issues is not None)
        self._review_button.setVisible(self._is_blind or not labelled_count)
        self._scan_button.setVisible(self._review_button.isHidden() and self._ranked_issues is None)
        if self._is_blind:
            self.empty_view.set_message(
                tr("This copy is blind"),
                tr("It hides what the model thinks. Refine the labels once the copies are merged."),
            )
        elif not labelled_count:
            self.empty_view.set_message(
                tr("No labels to refine yet"),
                tr(
                    "Label some posts, or import labelled ones."
                    " Any that look wrong will be listed here."
                ),
            )
        elif self._ranked_issues is None:
            self.empty_view.set_message(
                tr("Which labels look wrong?"),
                tr("Each label is tested by a model that has not seen it."),
            )
        else:
            self.empty_view.set_message(
                tr("No label looks wrong"),
                tr("Labels tested: {count:,}", count=len(self._ranked_issues)),
            )
