"""The export dialog's table of texts before and after masking."""

from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from ghirbal.window.toolkit.async_jobs import AsyncQuery
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.post_rendering import PostDelegate
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    configure_table,
    create_column,
    create_label,
    get_absolute_alignment,
)
from ghirbal_core.exporting.project_masking import MaskingPreview, preview_masking
from ghirbal_core.project.project import Project
from ghirbal_models.utils.scores import IntArray

_LINE_COUNT = 3


class MaskingPreviewPanel(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._query = AsyncQuery(self, self._show_preview)
        self.summary_label = create_label(role="muted", wrap=True)
        self.table = QTableWidget(0, 2)
        configure_table(self.table, tr("Masking preview"))
        self.table.setHorizontalHeaderLabels([tr("In the project"), tr("In the export")])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(
            get_absolute_alignment(project.task.is_right_to_left)
        )
        self.table.verticalHeader().setDefaultSectionSize(scale_pixels(76))
        self.table.setItemDelegate(
            PostDelegate(self.table, project.task.is_right_to_left, _LINE_COUNT)
        )
        self.table.setMinimumHeight(scale_pixels(190))
        self.setLayout(create_column(self.summary_label, self.table))

    def load_preview(self, ids: IntArray) -> None:
        project = self._project
        self.summary_label.setText(tr("Preparing the preview…"))
        self.table.setRowCount(0)
        self._query.submit_request(lambda: preview_masking(project, ids))

    def _show_preview(self, preview: MaskingPreview) -> None:
        self.summary_label.setText(
            tr(
                "Posts previewed: {checked_count:,}. Changed by masking: {changed_count:,}. "
                "Post ids, notes and file names are left out too.",
                checked_count=preview.checked_count,
                changed_count=len(preview.changed_texts),
            )
        )
        self.table.setRowCount(len(preview.changed_texts))
        for row_index, texts in enumerate(preview.changed_texts):
            for column_index, text in enumerate(texts):
                self.table.setItem(row_index, column_index, QTableWidgetItem(text))
