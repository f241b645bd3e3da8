"""The dialog that selects posts to erase by id, by exact words or by date."""

from datetime import date

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QCheckBox, QDateEdit, QLineEdit, QPlainTextEdit, QWidget

from ghirbal.window.components.erasure_dialog import preview_erasure
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    configure_spin_box,
    create_form,
    create_label,
    create_row,
)
from ghirbal_core.domain.erasure_request import ErasureRequest, parse_source_ids
from ghirbal_core.importing.erasure_plan import get_day_start


class ErasureRequestDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, tr("Erase posts"), 560)
        self._parent_widget, self._workspace = parent, workspace
        self.ids_field = QPlainTextEdit(tabChangesFocus=True)
        self.ids_field.setAccessibleName(tr("Source ids"))
        self.ids_field.setPlaceholderText(tr("One on each line, or separated by commas"))
        self.ids_field.setFixedHeight(scale_pixels(80))
        self.words_field = QLineEdit()
        self.words_field.setAccessibleName(tr("Exact words"))
        self.date_box = QCheckBox(tr("Posted before"))
        self.date_edit = QDateEdit(QDate.currentDate().addYears(-1))
        configure_spin_box(self.date_edit, tr("Posted before"))
        self.date_edit.setCalendarPopup(True)
        self.date_edit.setDisplayFormat("yyyy-MM-dd")
        self.date_edit.setEnabled(False)
        self.date_box.toggled.connect(self.date_edit.setEnabled)
        explanation = tr(
            "For a takedown notice or a retention rule. A post must meet every condition that you"
            " give. You see the posts before anything is erased."
        )
        self.add_content(
            create_label(explanation, wrap=True),
            create_form(self.ids_field, self.words_field),
            create_row(self.date_box, self.date_edit, STRETCH),
        )
        self.add_primary_button(tr("Show the posts"), self._preview_erasure)
        self.ids_field.setFocus()

    def _preview_erasure(self) -> None:
        parent, workspace, day = self._parent_widget, self._workspace, self.date_edit.date()
        before = get_day_start(workspace.project, date(day.year(), day.month(), day.day()))
        request = ErasureRequest(
            source_ids=parse_source_ids(self.ids_field.toPlainText()),
            query=self.words_field.text().strip() or None,
            before=before if self.date_box.isChecked() else None,
        )
        request.validate_conditions()
        self.accept()
        preview_erasure(parent, workspace, request)
