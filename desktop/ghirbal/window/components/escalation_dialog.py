"""The dialog that sets the escalation status and reference of some posts."""

from PySide6.QtWidgets import QLineEdit, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.post_rendering import PostExcerpt
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.annotation import escalation
from ghirbal_core.annotation.escalation import ESCALATION_TITLES, EscalationStatus
from ghirbal_models.utils.scores import IntArray

_WITHDRAWN = "none"


def open_escalation_dialog(parent: QWidget, workspace: Workspace, ids: IntArray) -> None:
    escalation.validate_confirmed(workspace.project, ids)
    EscalationDialog(parent, workspace, ids).open()


class EscalationDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, ids: IntArray) -> None:
        title = tr("Escalate {count:,} post", "Escalate {count:,} posts", count=len(ids))
        super().__init__(parent, title, 520)
        self._parent_widget, self._workspace, self._ids = parent, workspace, ids
        existing = list(escalation.read_escalations(workspace.project, ids).values())
        choices = [
            (translate_message(status_title), status.value)
            for status, status_title in ESCALATION_TITLES.items()
        ]
        if existing:
            choices.append((tr("Not escalated"), _WITHDRAWN))
        initial_status = existing[0].status if existing else EscalationStatus.PENDING
        self.status_box = create_combo_box(tr("Status"), choices, initial_status.value)
        self.reference_field = QLineEdit(placeholderText=tr("Such as a platform’s ticket number"))
        self.reference_field.setAccessibleName(tr("Reference"))
        if len(existing) == len(ids) and len({entry.reference for entry in existing}) == 1:
            self.reference_field.setText(existing[0].reference)
        self._initial_reference = self.reference_field.text()
        if len(ids) == 1 and not workspace.preferences.hide_flagged_text:
            (item,) = workspace.project.get_items(ids)
            self.add_content(PostExcerpt(item.text, workspace.task.is_right_to_left))
        explanation = tr("Record what the team has done outside Ghirbal. Nothing is sent.")
        self.add_content(
            create_label(explanation, "muted", wrap=True),
            create_form(self.status_box, self.reference_field),
        )
        self.add_primary_button(tr("Save"), self._save_escalation)
        self.status_box.setFocus()

    def _save_escalation(self) -> None:
        project, reviewer = self._workspace.project, self._workspace.reviewer
        status, reference = self.status_box.currentData(), self.reference_field.text()
        if status == _WITHDRAWN:
            escalation.withdraw_escalation(project, reviewer, self._ids)
        else:
            new_reference = None if reference == self._initial_reference else reference
            escalation.set_escalation(
                project, reviewer, self._ids, EscalationStatus(status), new_reference
            )
        show_toast(self._parent_widget, tr("Saved. File › Escalated posts lists them all."))
        self.accept()
