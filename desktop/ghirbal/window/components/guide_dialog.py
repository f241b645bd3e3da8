"""Shows and edits the labelling guide, which is stored in the project."""

from PySide6.QtWidgets import QTextEdit, QWidget

from ghirbal.window.components.codebook_formatting import format_definitions, get_title
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.commands import WindowCommand, bind_command
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import request_confirmation
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal_core.domain.codebook import Codebook


def build_default_guide(codebook: Codebook) -> str:
    """Return the guide that is shown while the project has no custom guide."""
    definitions = []
    for question in (codebook.label_question, *codebook.further_questions):
        if question_definitions := format_definitions(question, with_examples=True):
            definitions += [get_title(question), *question_definitions]
    placeholder = tr("say here when this label applies.")
    definitions = definitions or [
        f"{get_title(option)}: {placeholder}" for option in codebook.label_question.active_options
    ]
    instructions = [
        tr("Judge the post, not the person. Quoting an insult to object to it is not an attack."),
        tr("The score is a guess. Where you disagree with it, your label is what counts."),
        tr("If you cannot decide, choose “Can’t tell”, and an expert will look at it."),
    ]
    return "\n\n".join([*definitions, *instructions])


class GuideDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, tr("Labelling guide"), 620)
        self._workspace = workspace
        self.text_edit = QTextEdit(acceptRichText=False, readOnly=True, tabChangesFocus=True)
        self.text_edit.setAccessibleName(tr("Labelling guide"))
        self.text_edit.setPlainText(
            workspace.project.config.guide or build_default_guide(workspace.project.codebook)
        )
        self.text_edit.document().setModified(False)
        self.text_edit.setMinimumHeight(min(scale_pixels(360), parent.height() // 2))
        self.add_content(self.text_edit)
        self.primary_button = self.add_primary_button(tr("Edit"), self._edit_or_save_guide)
        self.primary_button.setDefault(False)
        self.close_button.setText(tr("Close"))
        bind_command(self, WindowCommand(tr("Close"), self.reject, ("G", "F2")))
        self.text_edit.setFocus()

    def _edit_or_save_guide(self) -> None:
        if self.text_edit.isReadOnly():
            self.text_edit.setReadOnly(False)
            self.text_edit.setFocus()
            self.primary_button.setText(tr("Save"))
            return
        self._workspace.project.update_config(guide=self.text_edit.toPlainText().strip())
        self.accept()

    def reject(self) -> None:
        if self.text_edit.document().isModified():
            request_confirmation(
                self, tr("Discard your changes to the guide?"), tr("Discard"), super().reject
            )
        else:
            super().reject()
