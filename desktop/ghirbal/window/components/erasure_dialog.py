"""Dialogs that preview an erasure and ask for consent."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableView, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import format_timestamp, tr, translate_message
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.post_rendering import EXCERPT_LENGTH, PostDelegate
from ghirbal.window.toolkit.theme import scale_pixels
from ghirbal.window.toolkit.widgets import (
    configure_table,
    create_button,
    create_label,
    get_leading_alignment,
)
from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_core.importing.erasure import apply_erasure
from ghirbal_core.importing.erasure_plan import ErasurePlan, plan_erasure
from ghirbal_core.importing.erasure_preview import (
    ErasureEffect,
    ErasurePreviewRow,
    describe_plan,
    iter_preview_rows,
)

_PAGE_SIZE = 200
_COLUMN_WIDTHS = (170, 205, 170)
_ROOT_INDEX = QModelIndex()

type _Index = QModelIndex | QPersistentModelIndex


def _get_effect_name(effect: ErasureEffect) -> str:
    return {
        ErasureEffect.SELECTED: tr("Erased"),
        ErasureEffect.COPY: tr("Erased as a copy"),
        ErasureEffect.QUOTATION: tr("Quotation removed"),
        ErasureEffect.BACKUP: tr("Erased from backups"),
        ErasureEffect.RETAINED: tr("Stays"),
    }[effect]


class _ErasurePreviewModel(QAbstractTableModel):
    """Fetches rows as the table scrolls, since a plan may cover a whole project."""

    def __init__(self, parent: QWidget, rows: Iterator[ErasurePreviewRow]) -> None:
        super().__init__(parent)
        self._remaining_rows = rows
        self._rows = list(islice(rows, _PAGE_SIZE))
        self._is_complete = len(self._rows) < _PAGE_SIZE
        self._is_text_visible = True

    def set_text_visible(self, is_visible: bool) -> None:
        self.beginResetModel()
        self._is_text_visible = is_visible
        self.endResetModel()

    def canFetchMore(self, parent: _Index) -> bool:
        return not (parent.isValid() or self._is_complete)

    def fetchMore(self, parent: _Index) -> None:
        rows = list(islice(self._remaining_rows, _PAGE_SIZE))
        self._is_complete = len(rows) < _PAGE_SIZE
        if rows:
            self.beginInsertRows(_ROOT_INDEX, len(self._rows), len(self._rows) + len(rows) - 1)
            self._rows += rows
            self.endInsertRows()

    def rowCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else 1 + len(_COLUMN_WIDTHS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return (tr("Post"), tr("What happens"), tr("Source id"), tr("Date"))[section]
        return None

    def data(self, index: _Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return get_leading_alignment()
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        row = self._rows[index.row()]
        return (
            row.text[:EXCERPT_LENGTH] if self._is_text_visible else "…",
            _get_effect_name(row.effect),
            row.source_id or "",
            "" if row.time is None else format_timestamp(row.time, with_time=False),
        )[index.column()]


class ErasurePreviewDialog(BaseDialog):
    """Lists the posts of `plan`. The caller adds the buttons."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, plan: ErasurePlan, title: str, explanation: str
    ) -> None:
        super().__init__(parent, title, 980)
        self.table = QTableView()
        model = _ErasurePreviewModel(self.table, iter_preview_rows(workspace.project, plan))
        self.table.setModel(model)
        configure_table(self.table, title)
        self.table.setItemDelegateForColumn(
            0, PostDelegate(self.table, workspace.task.is_right_to_left)
        )
        self.table.setMinimumHeight(scale_pixels(190))
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column_index, width in enumerate(_COLUMN_WIDTHS, 1):
            header.resizeSection(column_index, scale_pixels(width))
        self.summary_label = create_label(
            "\n".join(map(translate_message, describe_plan(plan))), wrap=True
        )
        self.add_content(self.summary_label, self.table)
        if workspace.preferences.hide_flagged_text:
            model.set_text_visible(False)
            visibility_box = QCheckBox(tr("Show the texts"))
            visibility_box.toggled.connect(model.set_text_visible)
            self.add_content(visibility_box)
        self.add_content(create_label(explanation, "muted", wrap=True))

    def add_choice(self, text: str, on_click: Callable[[], object], *, erases: bool) -> None:
        """Add a button that closes the dialog and calls `on_click`."""

        def choose_policy() -> None:
            self.accept()
            on_click()

        if erases:
            self.erase_button = self.add_danger_button(text, choose_policy)
        else:
            self.button_layout.addWidget(create_button(text, choose_policy))


def preview_erasure(parent: QWidget, workspace: Workspace, request: ErasureRequest) -> None:
    """Show what `request` would erase, and erase it if the user consents."""
    project = workspace.project

    def erase_posts(plan: ErasurePlan) -> None:
        run_job(
            parent,
            tr("Erasing…"),
            lambda progress: apply_erasure(project, plan, progress),
            lambda count: show_toast(parent, tr("Posts erased for good: {count:,}", count=count)),
        )

    def show_plan(plan: ErasurePlan) -> None:
        explanation = tr(
            "They and their labels go from the project, its model, its cache and its backups, and"
            " no import brings them back. This cannot be undone. Files that you exported and other"
            " copies of the project are not changed."
        )
        dialog = ErasurePreviewDialog(parent, workspace, plan, tr("Erase for good"), explanation)
        if plan.same_text_ids:
            wider_request = replace(request, include_same_text=True)
            dialog.add_choice(
                tr("Include posts with the same text"),
                lambda: preview_erasure(parent, workspace, wider_request),
                erases=False,
            )
        if plan.undated_count:
            undated_request = replace(request, include_undated=True)
            dialog.add_choice(
                tr("Include undated posts"),
                lambda: preview_erasure(parent, workspace, undated_request),
                erases=False,
            )
        if plan.tombstones:
            dialog.add_choice(tr("Erase for good"), lambda: erase_posts(plan), erases=True)
        dialog.open()

    run_job(
        parent,
        tr("Finding the posts…"),
        lambda progress: plan_erasure(project, request, progress),
        show_plan,
    )
