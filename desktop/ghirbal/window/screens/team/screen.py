"""Shows the reviewers' progress and agreement, and starts a split or a merge."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QHeaderView,
    QLabel,
    QLineEdit,
    QStackedLayout,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ghirbal.window.components.codebook_formatting import get_title
from ghirbal.window.components.erasure_dialog import ErasurePreviewDialog
from ghirbal.window.screens.team.split_dialog import SplitDialog
from ghirbal.window.state.base_screen import SCREEN_MARGIN, BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, run_job
from ghirbal.window.toolkit.dialogs import select_files
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.notifications import show_error, show_toast, wrap_with_error_dialog
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    EmptyState,
    configure_table,
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
    get_leading_alignment,
)
from ghirbal_core.annotation.question_statistics import (
    QuestionStatistics,
    compute_question_statistics,
)
from ghirbal_core.annotation.team_statistics import (
    ReviewerProgress,
    TeamOverview,
    compute_team_overview,
)
from ghirbal_core.domain.custom_task import split_comma_list
from ghirbal_core.importing.erasure import ErasureConsentError, ErasurePolicy
from ghirbal_core.project.project import PROJECT_SUFFIX
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.team.merging import MergeReport, merge_copies
from ghirbal_resources.messages import GhirbalError


def _create_table(accessible_name: str, headers: Sequence[str]) -> QTableWidget:
    table = QTableWidget(0, len(headers))
    configure_table(table, accessible_name)
    table.setHorizontalHeaderLabels(headers)
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return table


def _populate_table(table: QTableWidget, rows: Sequence[Sequence[str]]) -> None:
    table.setRowCount(len(rows))
    for row_index, cells in enumerate(rows):
        for column_index, text in enumerate(cells):
            cell = QTableWidgetItem(text)
            cell.setTextAlignment(get_leading_alignment())
            table.setItem(row_index, column_index, cell)


def _format_coefficient(value: float | None) -> str:
    return "–" if value is None else f"\u2066{value:.2f}\u2069"


def _format_assignment_progress(reviewer: ReviewerProgress) -> str:
    if not reviewer.assigned_count:
        return "–"
    return tr(
        "{done:,} of {total:,}",
        done=reviewer.assigned_answered_count,
        total=reviewer.assigned_count,
    )


class TeamScreen(BaseScreen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._overview_query = AsyncQuery(self, self._show_overview)
        self.alpha_label, self.shared_count_label, self.disputed_count_label = (
            create_label("–", "figure") for _ in range(3)
        )
        self._agreement_label = create_label(role="muted", wrap=True)
        self.resolve_button = create_button(tr("Settle them in Review"), self._open_disputed_queue)
        self.reviewer_table = _create_table(
            tr("Progress"), [tr("Reviewer"), tr("Role"), tr("Answered"), tr("Of their share")]
        )
        self.pair_table = _create_table(
            tr("Agreement in pairs"),
            [tr("Reviewers"), tr("In common"), tr("Same label"), tr("Cohen’s κ")],
        )
        self._question_query = AsyncQuery(self, self._show_question_statistics)
        self.question_table = _create_table(
            tr("Further questions"),
            [
                tr("Further questions"),
                tr("Answered"),
                tr("In common"),
                tr("Disputed"),
                tr("Agreement (Krippendorff’s α)"),
            ],
        )
        self.question_table.hide()
        self.experts_field = QLineEdit(
            placeholderText=tr("Anyone who was given no share of the work")
        )
        self.experts_field.setAccessibleName(tr("Experts"))
        self.experts_field.editingFinished.connect(wrap_with_error_dialog(self, self._save_experts))
        self._pages = QStackedLayout()
        self._pages.addWidget(self._create_metrics_page())
        self._pages.addWidget(
            EmptyState(
                "team",
                tr("Work as a team, with no server"),
                tr(
                    "Give each reviewer a copy of their share, then merge the copies here. "
                    "Where they disagree, an expert decides."
                ),
            )
        )
        self.split_button = create_button(tr("Share work out…"), self._show_split_dialog)
        self.merge_button = create_button(tr("Merge copies…"), self._select_copies, "primary")
        header_row = create_row(
            create_label(tr("Team"), "title"), STRETCH, self.split_button, self.merge_button
        )
        experts_row = create_row(
            create_label(tr("Experts, who settle disputes")), self.experts_field, spacing=12
        )
        layout = create_column(
            header_row, self._pages, experts_row, spacing=14, margin=SCREEN_MARGIN
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _create_metrics_page(self) -> QWidget:
        def create_tile(title: str, value_label: QLabel, footer: QWidget) -> QWidget:
            return create_card(
                create_label(title, "caption"), value_label, footer, STRETCH, spacing=4
            )

        unanimity_label = create_label(
            tr("Their label stands when it is unanimous."), "muted", wrap=True
        )
        tile_row = create_row(
            create_tile(
                tr("Agreement (Krippendorff’s α)"), self.alpha_label, self._agreement_label
            ),
            create_tile(
                tr("Posts with two or more reviewers"), self.shared_count_label, unanimity_label
            ),
            create_tile(
                tr("Waiting for an expert"), self.disputed_count_label, self.resolve_button
            ),
            spacing=14,
        )
        table_row = create_row(
            *(
                create_card(create_label(table.accessibleName(), "heading"), table)
                for table in (self.reviewer_table, self.pair_table)
            ),
            spacing=14,
        )
        for row_layout in (tile_row, table_row):
            for index in range(row_layout.count()):
                row_layout.setStretch(index, 1)
        page = QWidget()
        layout = create_column(tile_row, table_row, self.question_table, spacing=14)
        layout.setStretch(1, 2)
        layout.setStretch(2, 1)
        page.setLayout(layout)
        return page

    def refresh_view(self) -> None:
        if not self.experts_field.isModified():
            self.experts_field.setText(", ".join(self.project.config.experts))
        self._question_query.submit_request(lambda: compute_question_statistics(self.project))
        self._overview_query.submit_request(lambda: compute_team_overview(self.project))

    def _show_question_statistics(self, all_statistics: Sequence[QuestionStatistics]) -> None:
        rows = [
            [
                get_title(statistics.question),
                f"{statistics.answered_count:,}",
                f"{statistics.shared_item_count:,}",
                f"{statistics.disputed_count:,}",
                _format_coefficient(statistics.alpha),
            ]
            for statistics in all_statistics
            if statistics.answered_count or statistics.disputed_count
        ]
        _populate_table(self.question_table, rows)
        self.question_table.setVisible(bool(rows))

    def _show_overview(self, team_overview: TeamOverview) -> None:
        self._pages.setCurrentIndex(
            0 if team_overview.reviewers or team_overview.disputed_count else 1
        )
        self.alpha_label.setText(_format_coefficient(team_overview.alpha))
        self._agreement_label.setText(translate_message(team_overview.agreement_message))
        self.shared_count_label.setText(f"{team_overview.shared_item_count:,}")
        self.disputed_count_label.setText(f"{team_overview.disputed_count:,}")
        self.resolve_button.setEnabled(team_overview.disputed_count > 0)
        role_names = {True: tr("Expert"), False: tr("Reviewer")}
        _populate_table(
            self.reviewer_table,
            [
                (
                    reviewer.name,
                    role_names[reviewer.is_expert],
                    f"{reviewer.answered_count:,}",
                    _format_assignment_progress(reviewer),
                )
                for reviewer in team_overview.reviewers
            ],
        )
        _populate_table(
            self.pair_table,
            [
                (
                    f"{isolate_text(pair.first_reviewer)} · {isolate_text(pair.second_reviewer)}",
                    f"{pair.item_count:,}",
                    f"{pair.agreed_count / pair.item_count:.0%}",
                    _format_coefficient(pair.kappa),
                )
                for pair in team_overview.pairs
            ],
        )

    def _save_experts(self) -> None:
        if self.experts_field.isModified():
            self.project.update_config(experts=tuple(split_comma_list(self.experts_field.text())))
            self.experts_field.setModified(False)

    def _open_disputed_queue(self) -> None:
        self.workspace.review_session.open_queue(ReviewQueue.DISPUTED)
        self.workspace.navigate_to_screen("review")

    def _show_split_dialog(self) -> None:
        SplitDialog(self, self.workspace).open()

    def _select_copies(self) -> None:
        select_files(self, tr("Merge copies"), self.merge_copies, f"*{PROJECT_SUFFIX}")

    def merge_copies(self, paths: list[Path], erasures: ErasurePolicy = ErasurePolicy.ASK) -> None:
        run_job(
            self,
            tr("Merging…"),
            lambda progress: merge_copies(self.project, paths, progress, erasures=erasures),
            self._on_merged,
            lambda error: self._handle_merge_error(paths, error),
        )

    def _handle_merge_error(self, paths: list[Path], error: GhirbalError) -> None:
        if not isinstance(error, ErasureConsentError):
            show_error(self, translate_message(error.message))
            return
        explanation = tr(
            "Nothing is merged yet. If you erase them here too, they and their labels go from this"
            " project and its backups, and that cannot be undone."
        )
        dialog = ErasurePreviewDialog(
            self, self.workspace, error.plan, tr("Another copy has erased posts"), explanation
        )
        for text, policy in (
            (tr("Merge and keep them"), ErasurePolicy.IGNORE),
            (tr("Merge and erase them"), ErasurePolicy.ACCEPT),
        ):
            dialog.add_choice(
                text,
                partial(self.merge_copies, paths, policy),
                erases=policy is ErasurePolicy.ACCEPT,
            )
        dialog.open()

    def _on_merged(self, report: MergeReport) -> None:
        message = tr(
            "New decisions: {decisions:,}. Disputed posts: {conflicts:,}.",
            decisions=report.added_decision_count,
            conflicts=self.project.count_disputed(),
        )
        if report.erased_count:
            message += " " + tr("Erased, as in another copy: {count:,}.", count=report.erased_count)
        show_toast(self, message)
