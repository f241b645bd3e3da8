"""The form for a decision's optional details: answers, a note and a corrected text."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QTextEdit

from ghirbal.window.screens.review.optional_answer_form import OptionalAnswerForm
from ghirbal.window.toolkit.localisation import get_layout_direction, tr
from ghirbal.window.toolkit.post_rendering import create_text_option
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import create_column, create_label
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.decisions import DecisionDetails
from ghirbal_models.task import Task

FINISH_EDITING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


class DecisionDetailsForm(QFrame):
    """Each field is hidden until the user opens it or it has a value."""

    editing_started = Signal()
    editing_finished = Signal()

    def __init__(self, task: Task, codebook: Codebook) -> None:
        super().__init__()
        self._original_text = ""
        self.answer_form = OptionalAnswerForm(
            codebook, self.editing_started.emit, self.editing_finished.emit
        )
        self.note_field = self._create_text_field(tr("Note"))
        self.note_field.setPlaceholderText(tr("A note for your team"))
        self.correction_field = self._create_text_field(tr("Corrected text"))
        self.correction_field.setLayoutDirection(get_layout_direction(task.is_right_to_left))
        self.correction_field.document().setDefaultTextOption(
            create_text_option(task.is_right_to_left)
        )
        self._hint_label = create_label(
            tr("Press Enter, then a label’s key to save this with it."), "caption"
        )
        self.setLayout(
            create_column(
                self.answer_form,
                self.correction_field,
                self.note_field,
                self._hint_label,
                spacing=4,
            )
        )

    def _create_text_field(self, accessible_name: str) -> QTextEdit:
        field = QTextEdit(acceptRichText=False, tabChangesFocus=True)
        field.setAccessibleName(accessible_name)
        field.setFixedHeight(scale_pixels(62))
        field.installEventFilter(self)
        return field

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in FINISH_EDITING_KEYS:
            return False
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return False
        if event.type() == QEvent.Type.KeyPress:
            self.editing_finished.emit()
        event.accept()
        return True

    def set_details(self, text: str, details: DecisionDetails) -> None:
        self.note_field.setPlainText(details.note or "")
        self._original_text = text
        self.correction_field.setPlainText(details.corrected_text or "")
        self.note_field.setVisible(bool(details.note))
        self.correction_field.setVisible(bool(details.corrected_text))
        self._hint_label.hide()

    def get_details(self) -> DecisionDetails:
        # QTextEdit normalises line endings and no-break spaces, so whitespace is ignored.
        corrected_text = self.correction_field.toPlainText().strip()
        is_unchanged = corrected_text.split() in ([], self._original_text.split())
        return DecisionDetails(
            self.note_field.toPlainText().strip() or None,
            None if is_unchanged else corrected_text,
        )

    def edit_note(self) -> None:
        self._focus_field(self.note_field)

    def edit_correction(self) -> None:
        if not self.correction_field.toPlainText():
            self.correction_field.setPlainText(self._original_text)
        self._focus_field(self.correction_field)

    def _focus_field(self, field: QTextEdit) -> None:
        self._hint_label.show()
        field.show()
        field.setFocus()
        self.editing_started.emit()
        field.moveCursor(field.textCursor().MoveOperation.End)
