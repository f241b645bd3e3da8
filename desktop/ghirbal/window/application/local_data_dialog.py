"""The dialog that deletes this machine's backups and caches."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from ghirbal.window.toolkit.async_jobs import AsyncQuery, run_job
from ghirbal.window.toolkit.dialogs import BaseDialog
from ghirbal.window.toolkit.localisation import tr
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.widgets import create_combo_box, create_form, create_label
from ghirbal_core.services.local_data import LocalData, delete_local_data, find_local_data

_BYTES_PER_MEGABYTE = 1e6


class LocalDataDialog(BaseDialog):
    """`project_path` is that of the open project, if any."""

    def __init__(
        self, parent: QWidget, project_path: Path | None, close_project: Callable[[], None]
    ) -> None:
        super().__init__(parent, tr("Delete backups and caches"), 520)
        self._parent_widget, self._close_project = parent, close_project
        self._local_data: LocalData | None = None
        scopes: list[tuple[str, object]] = [(tr("Every project on this machine"), None)]
        if project_path:
            scopes.insert(0, (tr("The open project"), project_path))
        self.scope_box = create_combo_box(tr("Whose data"), scopes, project_path)
        self.backups_box = QCheckBox(tr("Delete the backups too"))
        self.backups_box.setChecked(True)
        self.size_label = create_label(" ", wrap=True)
        explanation = tr(
            "Backups and caches are made from your posts. Projects and packs stay. A cache is"
            " rebuilt when it is needed, but a deleted backup cannot be restored."
        )
        self.add_content(
            create_label(explanation, wrap=True),
            create_form(self.scope_box),
            self.backups_box,
            self.size_label,
        )
        if project_path:
            self.add_content(create_label(tr("The open project is closed first."), "muted"))
        self.delete_button = self.add_danger_button(tr("Delete them"), self._delete_data)
        self._query = AsyncQuery(self, self._show_data)
        self.scope_box.currentIndexChanged.connect(self._measure_data)
        self.backups_box.toggled.connect(self._measure_data)
        self._measure_data()

    def _measure_data(self) -> None:
        path, with_backups = self.scope_box.currentData(), self.backups_box.isChecked()
        self.delete_button.setEnabled(False)
        self._query.submit_request(lambda: find_local_data(path, with_backups=with_backups))

    def _show_data(self, local_data: LocalData) -> None:
        self._local_data = local_data
        self.size_label.setText(
            tr(
                "Backups: {count:,} ({backup_size:,.1f} MB). Caches: {cache_size:,.1f} MB.",
                count=local_data.backup_count,
                backup_size=local_data.backup_byte_count / _BYTES_PER_MEGABYTE,
                cache_size=local_data.cache_byte_count / _BYTES_PER_MEGABYTE,
            )
        )
        self.delete_button.setEnabled(True)

    def _delete_data(self) -> None:
        parent, local_data = self._parent_widget, self._local_data
        assert local_data is not None
        self.accept()
        self._close_project()  # closing writes a backup and the cache
        run_job(
            parent,
            tr("Deleting…"),
            lambda _: delete_local_data(local_data),
            lambda _: show_toast(parent, tr("They are deleted from this machine.")),
        )
