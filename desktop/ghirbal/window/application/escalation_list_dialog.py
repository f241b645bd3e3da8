"""The list of escalated posts, from which they are updated and exported."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from ghirbal.window.components.escalation_dialog import EscalationDialog
from ghirbal.window.components.item_table import ItemTable, ItemTableColumn
from ghirbal.window.components.review_formatting import format_consensus
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog, select_output_path
from ghirbal.window.toolkit.localisation import isolate_text, tr, translate_message
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_button, create_label
from ghirbal_core.annotation.escalation import ESCALATION_TITLES, Escalation, read_escalations
from ghirbal_core.exporting.escalation_export import export_escalations
from ghirbal_core.search.filtering import ItemTableRow


class EscalationListDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, tr("Escalated posts"), 940)
        self._workspace = workspace
        self._escalations: dict[int, Escalation] = {}
        columns = [
            ItemTableColumn(tr("Status"), 140, self._format_status, lambda _: "text"),
            ItemTableColumn(tr("Reference"), 160, self._format_reference),
            ItemTableColumn(tr("Label"), 170, lambda row: format_consensus(row.consensus)),
        ]
        self.table = ItemTable(workspace, tr("Escalated posts"), columns)
        self.table.setMinimumHeight(scale_pixels(340))
        self.table.activated.connect(self._edit_selection)
        self._hint_label = create_label(
            tr("No post is escalated. Press Ctrl+K in Review or Browse after a flagged label."),
            "muted",
            wrap=True,
        )
        self.add_content(self._hint_label, self.table)
        self.change_button = create_button(tr("Change…"), self._edit_selection)
        self.export_button = create_button(tr("Export…"), self._select_output_path, "primary")
        self.button_layout.addWidget(self.change_button)
        self.button_layout.addWidget(self.export_button)
        self.table.selection_updated.connect(self._update_buttons)
        self._load_escalations()
        self.table.setFocus()

    def _format_status(self, row: ItemTableRow) -> str:
        escalation = self._escalations.get(row.item.id)
        return translate_message(ESCALATION_TITLES[escalation.status]) if escalation else ""

    def _format_reference(self, row: ItemTableRow) -> str:
        escalation = self._escalations.get(row.item.id)
        return isolate_text(escalation.reference) if escalation else ""

    def _load_escalations(self) -> None:
        self._escalations = read_escalations(self._workspace.project)
        self.table.show_items(
            np.array(sorted(self._escalations), dtype=np.int64), preserve_state=True
        )
        self._hint_label.setVisible(not self._escalations)
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.change_button.setEnabled(len(self.table.selected_ids) > 0)
        self.export_button.setEnabled(bool(self._escalations))

    def _edit_selection(self) -> None:
        if len(ids := self.table.selected_ids):
            dialog = EscalationDialog(self, self._workspace, ids)
            dialog.accepted.connect(self._load_escalations)
            dialog.open()

    def _select_output_path(self) -> None:
        path = self._workspace.project.path
        default_path = path.with_name(f"{path.stem}-escalations.xlsx")
        select_output_path(self, tr("Export"), default_path, self._export_escalations)

    def _export_escalations(self, path: Path) -> None:
        project, escalations = self._workspace.project, self._escalations
        run_job(
            self,
            tr("Exporting…"),
            lambda _: export_escalations(project, path, escalations, overwrite=True),
            lambda count: show_toast(
                self, tr("Posts written to {name}: {count:,}", name=path.name, count=count)
            ),
        )
