"""Bulk actions on the selected items: label, open in Review and erase."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ghirbal.window.components.erasure_dialog import preview_erasure
from ghirbal.window.components.item_table import ItemTable
from ghirbal.window.components.label_buttons import (
    BULK_CONFIRMATION_THRESHOLD,
    build_label_commands,
    create_label_buttons,
)
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.commands import WindowCommand
from ghirbal.window.toolkit.localisation import tr, translate_term
from ghirbal.window.toolkit.notifications import (
    request_confirmation,
    show_toast,
)
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_label,
    create_row,
)
from ghirbal_core.annotation.check_sample import get_hidden_score_mask
from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import IntArray


class SelectionBar(QWidget):
    def __init__(self, workspace: Workspace, table: ItemTable) -> None:
        super().__init__()
        self._workspace = workspace
        self._table = table
        self._count_label = create_label("", "muted")
        self._buttons = create_label_buttons(workspace.task, self._label_selected_items)
        self._buttons.append(create_button(tr("Open in Review"), self.review_selected_items))
        self._buttons.append(create_button(tr("Erase…"), self._erase_selected_items, "danger"))
        for action_button in self._buttons:
            action_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        *leading_buttons, erase_button = self._buttons
        self.setLayout(create_row(*leading_buttons, self._count_label, STRETCH, erase_button))
        table.selection_updated.connect(self._on_selection_changed)
        self._on_selection_changed()

    def _on_selection_changed(self) -> None:
        selected_count = len(self._table.selected_ids)
        hint = tr("Select rows to label them together.")
        self._count_label.setText(
            tr("Selected: {count:,}", count=selected_count) if selected_count else hint
        )
        for action_button in self._buttons:
            action_button.setEnabled(selected_count > 0)

    def get_commands(self) -> list[WindowCommand]:
        return [
            *build_label_commands(self._workspace.task, self._label_selected_items),
            WindowCommand(tr("Open in Review"), self.review_selected_items, ("R",)),
            WindowCommand(tr("Erase…"), self._erase_selected_items, ("Del",)),
        ]

    def review_selected_items(self) -> None:
        if len(ids := self._table.selected_ids):
            self._workspace.review_items(ids)

    def _label_selected_items(self, label_name: str) -> None:
        ids = self._table.selected_ids
        if len(ids) > BULK_CONFIRMATION_THRESHOLD:
            question = tr(
                "Label all the selected posts ({count:,}) as {label}? One undo takes it back.",
                count=len(ids),
                label=translate_term(label_name),
            )
            request_confirmation(
                self, question, tr("Label them"), partial(self._save_label, ids, label_name)
            )
        elif len(ids):
            self._save_label(ids, label_name)

    def _save_label(self, ids: IntArray, label_name: str) -> None:
        workspace = self._workspace
        is_score_visible = not get_hidden_score_mask(
            workspace.project, workspace.project.index, ids
        ).all()

        def on_labelled(changed_ids: list[int]) -> None:
            changed_count, label_text = len(changed_ids), translate_term(label_name)
            show_toast(
                self,
                tr(
                    "Labelled {label}: {count:,}. Ctrl+Z undoes it.",
                    label=label_text,
                    count=changed_count,
                ),
            )

        def label_items(progress: ProgressCallback) -> list[int]:
            return workspace.labelling.label_items(
                ids, label_name, score_visible=is_score_visible, progress=progress
            )

        run_job(self, tr("Labelling…"), label_items, on_labelled)

    def _erase_selected_items(self) -> None:
        if len(ids := self._table.selected_ids):
            preview_erasure(self, self._workspace, ErasureRequest(item_ids=ids.tolist()))
