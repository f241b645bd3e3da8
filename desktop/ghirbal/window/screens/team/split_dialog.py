"""The dialog that selects the reviewers, items and overlap of a project split."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from ghirbal.window.components.filter_notice import create_filter_notice
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog, select_directory
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.domain.custom_task import split_comma_list
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.team.splitting import (
    ReviewerCopy,
    SplitPlan,
    get_flagged_or_uncertain_ids,
    split_project,
)
from ghirbal_models.utils.progress import ProgressCallback


class SplitDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, tr("Share work out"), 540)
        self._parent_widget, self._workspace = parent, workspace
        self._flagged_or_uncertain_ids = workspace.restrict_to_filter(
            get_flagged_or_uncertain_ids(workspace.project)
        )
        self.names_field = QLineEdit(placeholderText=tr("Names, with commas between them"))
        self.names_field.setAccessibleName(tr("Reviewers"))
        self.scope_box = create_combo_box(
            tr("Posts"),
            [
                (
                    tr(
                        "Flagged and uncertain ({count:,})",
                        count=len(self._flagged_or_uncertain_ids),
                    ),
                    "likely",
                ),
                (tr("All undecided posts"), "all"),
            ],
            "likely" if len(self._flagged_or_uncertain_ids) else "all",
        )
        self.size_box = QSpinBox(minimum=0, maximum=1_000_000, singleStep=50)
        self.size_box.setSpecialValueText(tr("No limit"))
        self.size_box.setAccessibleName(tr("Posts for each reviewer"))
        self.overlap_box = QSpinBox(minimum=0, maximum=100, value=10, singleStep=5, suffix="%")
        self.overlap_box.setAccessibleName(tr("Overlap"))
        self.blind_checkbox = QCheckBox(tr("Blind: hide the scores and other people’s labels"))
        explanation = tr(
            "Each reviewer gets a project file to work on anywhere. "
            "Everyone gets the overlap, which shows how far they agree."
        )
        form_layout = create_form(self.names_field, self.scope_box, self.size_box, self.overlap_box)
        self.add_content(
            create_label(explanation, "muted", wrap=True),
            *create_filter_notice(workspace.item_filter),
            form_layout,
            self.blind_checkbox,
        )
        primary_button = self.add_primary_button(
            tr("Choose a folder…"), self._select_output_directory
        )
        primary_button.setEnabled(False)
        self.names_field.textChanged.connect(
            lambda text: primary_button.setEnabled(bool(split_comma_list(text)))
        )
        self.names_field.setFocus()

    def _select_output_directory(self) -> None:
        select_directory(self, tr("Share work out"), self.write_copies)

    def write_copies(self, output_directory: Path) -> None:
        project = self._workspace.project
        names = split_comma_list(self.names_field.text())
        plan = SplitPlan(
            names,
            self.overlap_box.value() / 100,
            self.blind_checkbox.isChecked(),
            author=self._workspace.reviewer,
            size=self.size_box.value() or None,
        )
        item_filter, is_likely_only = (
            self._workspace.item_filter,
            self.scope_box.currentData() == "likely",
        )

        def write_filtered_copies(progress: ProgressCallback) -> list[ReviewerCopy]:
            ids = scope_ids = filter_items(project, item_filter, progress=progress)
            if is_likely_only:
                ids = np.intersect1d(ids, get_flagged_or_uncertain_ids(project))
            return split_project(project, output_directory, plan, ids, progress, scope_ids)

        run_job(
            self,
            tr("Writing the copies…"),
            write_filtered_copies,
            self._on_copies_written,
        )

    def _on_copies_written(self, copies: list[ReviewerCopy]) -> None:
        output_directory = copies[0].path.parent
        show_toast(self._parent_widget, tr("The copies are in {folder}", folder=output_directory))
        self.accept()
