"""The table of label issues, and the commands that confirm or change their labels."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ghirbal.window.components.item_detail_panel import ItemDetailPanel
from ghirbal.window.components.item_formatting import format_label_or_queue
from ghirbal.window.components.item_table import ItemTable, ItemTableColumn
from ghirbal.window.components.label_buttons import (
    BULK_CONFIRMATION_THRESHOLD,
    build_label_commands,
    create_label_buttons,
)
from ghirbal.window.components.review_formatting import format_probability, get_label_tone
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import AsyncQuery, run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr, translate_term
from ghirbal.window.toolkit.notifications import request_confirmation
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_row,
    escape_mnemonics,
)
from ghirbal_core.annotation.labelling import is_expert
from ghirbal_core.review import label_issues
from ghirbal_core.review.label_issues import LabelIssue
from ghirbal_core.search.filtering import ItemTableRow
from ghirbal_models.utils.scores import BoolArray, IntArray


def _format_label_issue(issue: LabelIssue) -> str:
    original_label = translate_term(issue.label)
    if issue.predicted_label is None or issue.predicted_label == issue.label:
        description = tr(
            "It was labelled “{given}”, and the model has no better idea.", given=original_label
        )
    else:
        description = tr(
            "It was labelled “{given}”, but the model says “{predicted}”.",
            given=original_label,
            predicted=translate_term(issue.predicted_label),
        )
    quarantine_note = tr("Since a rollback, it is out of training until you answer.")
    return f"{description} {quarantine_note}" if issue.is_quarantined else description


class LabelIssuePanel(QWidget):
    """Resolved issues keep their rows, so that the expert can check them again."""

    counts_changed = Signal(int, int, int)  # confirmed, changed, remaining

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._issues_by_id: dict[int, LabelIssue] = {}
        self._original_labels: IntArray = np.empty(0, dtype=np.int64)
        self._resolved_mask: BoolArray = np.empty(0, dtype=bool)
        self._confirmed_ids: set[int] = set()
        self._resolution_query = AsyncQuery(self, self._show_resolutions)
        self.table = ItemTable(workspace, tr("Suspect labels"), self._build_columns())
        self.issue_label = create_label("", "notice", wrap=True)
        self.confirm_button = create_button("", partial(self._resolve_selected_issues, None))
        self._buttons = [
            self.confirm_button,
            *create_label_buttons(workspace.task, self._resolve_selected_issues),
        ]
        for label_button in self._buttons:
            label_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.detail_panel = ItemDetailPanel(workspace, self.table, self.issue_label)
        self.detail_panel.setFixedWidth(min(scale_pixels(360), 400))
        self.setLayout(
            create_row(
                create_column(self.table, create_row(*self._buttons, STRETCH)),
                self.detail_panel,
                spacing=12,
            )
        )
        self.table.selection_updated.connect(self._on_selection_changed)

    def _build_columns(self) -> list[ItemTableColumn]:
        def get_tone(item_row: ItemTableRow) -> str:
            return get_label_tone(self._workspace.task, item_row.consensus.label) or "muted"

        def format_suspicion(item_row: ItemTableRow) -> str:
            return format_probability(self._issues_by_id[item_row.item.id].suspicion)

        return [
            ItemTableColumn(tr("Label"), 96, format_label_or_queue, get_tone, lambda _: True),
            ItemTableColumn(tr("State"), 104, self._format_state, is_bold=self._is_resolved),
            ItemTableColumn(tr("Suspicion"), 84, format_suspicion),
        ]

    def _is_resolved(self, item_row: ItemTableRow) -> bool:
        return item_row.item.id in self._confirmed_ids or self._is_changed(item_row)

    def _is_changed(self, item_row: ItemTableRow) -> bool:
        return item_row.consensus.label != self._issues_by_id[item_row.item.id].label

    def _format_state(self, item_row: ItemTableRow) -> str:
        if self._is_changed(item_row):
            return tr("Changed")
        if item_row.item.id in self._confirmed_ids:
            return tr("Confirmed")
        return tr("Held back") if self._issues_by_id[item_row.item.id].is_quarantined else ""

    def show_issues(self, issues: Sequence[LabelIssue]) -> None:
        self._issues_by_id |= {issue.item_id: issue for issue in issues}
        self.table.show_items(np.array([issue.item_id for issue in issues], dtype=np.int64))
        get_label_index = self._workspace.task.get_label_index
        self._original_labels = np.array(
            [get_label_index(issue.label) for issue in issues], dtype=np.int64
        )
        self._resolved_mask = np.zeros(len(issues), dtype=bool)
        self.table.select_row(0)
        self.refresh_table()

    def refresh_table(self) -> None:
        self.table.reload_rows()
        self._resolution_query.submit_request(
            partial(
                label_issues.get_resolution_masks,
                self._workspace.project,
                self.table.ids,
                self._original_labels,
            )
        )

    def _show_resolutions(self, masks: tuple[BoolArray, BoolArray]) -> None:
        confirmed_mask, changed_mask = masks
        previous_resolved_mask, self._resolved_mask = (
            self._resolved_mask,
            confirmed_mask | changed_mask,
        )
        self._confirmed_ids = set(self.table.ids[confirmed_mask].tolist())
        if len(undone_rows := np.flatnonzero(previous_resolved_mask & ~self._resolved_mask)):
            self.table.select_row(int(undone_rows[0]))
        self.table.viewport().update()
        self.counts_changed.emit(
            *(int(mask.sum()) for mask in (confirmed_mask, changed_mask, ~self._resolved_mask))
        )

    def _on_selection_changed(self) -> None:
        item_row = self.table.current_row
        self.issue_label.setVisible(item_row is not None)
        if item_row:
            self.issue_label.setText(_format_label_issue(self._issues_by_id[item_row.item.id]))
            self.confirm_button.setText(
                escape_mnemonics(
                    tr("Confirm “{label}” (Enter)", label=format_label_or_queue(item_row))
                )
            )
        for label_button in self._buttons:
            label_button.setEnabled(item_row is not None and self._can_resolve)

    @property
    def _can_resolve(self) -> bool:
        return is_expert(self._workspace.project, self._workspace.reviewer)

    def _resolve_selected_issues(self, label_name: str | None) -> None:
        """Assign `label_name` to the selected items; None confirms their labels.

        If the current text is hidden, reveal it instead.
        """
        ids, item_row = self.table.selected_ids, self.table.current_row
        if item_row and self.table.is_text_hidden(item_row):
            self.table.toggle_text_visibility()
        elif len(ids) > BULK_CONFIRMATION_THRESHOLD:
            question = tr(
                "Give one answer for all the selected labels ({count:,})?", count=len(ids)
            )
            request_confirmation(
                self,
                question,
                tr("Answer for all"),
                partial(self._save_resolution, ids, label_name),
            )
        elif len(ids):
            self._save_resolution(ids, label_name)

    def _save_resolution(self, ids: IntArray, label_name: str | None) -> None:
        workspace = self._workspace

        def on_saved(_: None) -> None:
            self.table.select_row(int(np.flatnonzero(self.table.ids == ids[-1])[0]) + 1)

        save_labels = partial(
            label_issues.confirm_labels, workspace.project, workspace.reviewer, ids, label_name
        )
        run_job(self, tr("Labelling…"), lambda _: save_labels(), on_saved)

    def _skip_issue(self) -> None:
        self.table.select_row(self.table.currentIndex().row() + 1)

    def get_commands(self) -> list[WindowCommand]:
        return [
            WindowCommand(
                tr("Confirm the label"),
                partial(self._resolve_selected_issues, None),
                ("Return", "Enter"),
            ),
            *build_label_commands(self._workspace.task, self._resolve_selected_issues),
            WindowCommand(tr("Skip"), self._skip_issue, ("Space",)),
            WindowCommand(tr("Lift or lower the veil"), self.table.toggle_text_visibility, ("V",)),
        ]
