"""The dialog that selects the items, format and options of an export."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from ghirbal.window.application.masking_preview import MaskingPreviewPanel
from ghirbal.window.components.filter_notice import create_filter_notice
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog, select_output_path
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.exporting.exporter import export_items, export_splits
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import FORMATS
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import IntArray

FORMAT_NAMES = {
    "xlsx": "Excel",
    "csv": "CSV",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
    "label-studio": "Label Studio",
    "doccano": "doccano",
    "prodigy": "Prodigy",
}


class ExportDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, filtered_ids: IntArray | None
    ) -> None:
        super().__init__(parent, tr("Export"), 640)
        self._project = workspace.project
        index = self._project.index
        self._id_sets = [
            workspace.restrict_to_filter(ids) for ids in (index.labelled_ids, index.ids)
        ]
        titles = [
            tr("Labelled posts ({count:,})", count=len(self._id_sets[0])),
            tr("All posts ({count:,})", count=len(self._id_sets[1])),
        ]
        if filtered_ids is not None:
            self._id_sets.append(filtered_ids)
            titles.append(tr("The current filter ({count:,})", count=len(filtered_ids)))
        self.scope_box = create_combo_box(tr("Posts"), [(title, None) for title in titles])
        self.scope_box.setCurrentIndex(0 if filtered_ids is None else 2)
        self.format_box = create_combo_box(
            tr("Format"), [(name, key) for key, name in FORMAT_NAMES.items()]
        )
        self.mask_checkbox = QCheckBox(tr("Mask handles, links, email addresses and phone numbers"))
        self.splits_checkbox = QCheckBox(
            tr("Split the labelled posts into train, validation and test")
        )
        self.predictions_checkbox = QCheckBox(
            tr("Add the model’s guesses, in columns of their own")
        )
        self.names_checkbox = QCheckBox(tr("Add the names of authors and reviewers"))
        self._empty_label = create_label(tr("There are no such posts yet."), "notice")
        self.add_content(
            *create_filter_notice(workspace.item_filter),
            create_form(self.scope_box, self.format_box),
            self.mask_checkbox,
            self.splits_checkbox,
            self.predictions_checkbox,
        )
        self.masking_preview = MaskingPreviewPanel(self._project)
        self.add_content(self.names_checkbox, self._empty_label, self.masking_preview)
        self.primary_button = self.add_primary_button(tr("Export…"), self._select_output_path)
        self.scope_box.currentIndexChanged.connect(self._validate_selection)
        self.splits_checkbox.toggled.connect(self._validate_selection)
        self.mask_checkbox.toggled.connect(self._validate_selection)
        self._validate_selection()
        self.scope_box.setFocus()

    def _get_selected_ids(self) -> IntArray:
        """Return the ids to export. Data set splits include only labelled items."""
        ids, labelled_ids = self._id_sets[self.scope_box.currentIndex()], self._id_sets[0]
        return np.intersect1d(ids, labelled_ids) if self.splits_checkbox.isChecked() else ids

    def _validate_selection(self) -> None:
        has_items = len(self._get_selected_ids()) > 0
        self.primary_button.setEnabled(has_items)
        self._empty_label.setVisible(not has_items)
        is_masked = self.mask_checkbox.isChecked()
        self.names_checkbox.setEnabled(not is_masked)
        self.masking_preview.setVisible(is_masked and has_items)
        if is_masked:
            self.names_checkbox.setChecked(False)
            self.masking_preview.load_preview(self._get_selected_ids())
        QTimer.singleShot(0, self, self.adjustSize)

    def _select_output_path(self) -> None:
        path = self._project.path
        suffix = "" if self.splits_checkbox.isChecked() else FORMATS[self.format_box.currentData()]
        default_path = path.with_name(f"{path.stem}-{'export' if suffix else 'splits'}{suffix}")
        select_output_path(self, tr("Export"), default_path, self.export_items)

    def export_items(self, output_path: Path) -> None:
        selected_format = self.format_box.currentData()
        # The suffix of another format overrides the selected format.
        has_other_suffix = output_path.suffix.lower() in set(FORMATS.values()) - {
            FORMATS[selected_format]
        }
        options = WriteOptions(
            format=None if has_other_suffix else selected_format,
            include_predictions=self.predictions_checkbox.isChecked(),
            mask_identifiers=self.mask_checkbox.isChecked(),
            include_personal_data=self.names_checkbox.isChecked(),
            # The save dialog asks before replacing a file, but not the files of a directory.
            overwrite=not self.splits_checkbox.isChecked(),
        )
        project, ids, as_splits = (
            self._project,
            self._get_selected_ids(),
            self.splits_checkbox.isChecked(),
        )

        def write_items(progress: ProgressCallback) -> int:
            if as_splits:
                return sum(export_splits(project, output_path, ids, options, progress).values())
            return export_items(project, output_path, ids, options, progress)

        run_job(self, tr("Exporting…"), write_items, partial(self._on_exported, output_path))

    def _on_exported(self, output_path: Path, item_count: int) -> None:
        message = tr("Posts written to {name}: {count:,}", name=output_path.name, count=item_count)
        show_toast(self.parentWidget() or self, message)
        self.accept()
