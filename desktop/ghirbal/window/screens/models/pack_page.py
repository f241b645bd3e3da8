"""The pack tab: the active pack with its credits, and the other installed packs."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.async_jobs import run_job
from ghirbal.window.toolkit.dialogs import select_directory, select_files
from ghirbal.window.toolkit.localisation import join_isolated, tr, translate_term
from ghirbal.window.toolkit.notifications import show_toast
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    LayoutChild,
    clear_layout,
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    set_tone,
)
from ghirbal_core.inference.packs import get_default_pack_path, list_installed_packs, load_manifest
from ghirbal_models.members.ensemble_members import MEMBER_FILES
from ghirbal_models.pack_format.manifest import MANIFEST_FILE, PackManifest
from ghirbal_models.task import Task
from ghirbal_resources.messages import GhirbalError


def _format_pack_details(manifest: PackManifest, task: Task) -> list[str]:
    members = [
        translate_term(name)
        for name, file_name in MEMBER_FILES.items()
        if file_name in manifest.checksums
    ]
    details = [tr("Members: {names}", names=join_isolated(*members))]
    pack_task = next(
        (candidate for candidate in manifest.tasks if candidate.labels == task.labels), None
    )
    if pack_task is None:
        return [*details, tr("It does not know this project’s labels, so it learns them from you.")]
    if metrics := manifest.metrics.get(pack_task.name):
        details.append(
            tr(
                "On its own training data, by cross-validation: F1 {f1:.2f}, AUC {auc:.2f}."
                " Your posts may differ.",
                f1=metrics["macro_f1"],
                auc=metrics["roc_auc"],
            )
        )
    return details


class PackPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._displayed_paths: object = None
        self.missing_pack_label = create_label("", "notice", wrap=True)
        set_tone(self.missing_pack_label, "uncertain")
        hint = tr("Changing the pack keeps every decision. Each pack keeps its own versions.")
        open_file_dialog = partial(
            select_files, self, tr("Load a pack"), lambda paths: self.activate_pack(paths[0])
        )
        open_directory_dialog = partial(
            select_directory, self, tr("Load a pack"), self.activate_pack
        )
        header_layout = create_row(
            create_label(hint, "muted", wrap=True),
            create_button(tr("Load a pack file…"), open_file_dialog),
            create_button(tr("Load a pack folder…"), open_directory_dialog),
        )
        header_layout.setStretch(0, 1)
        self._cards_layout = create_column(spacing=10)
        self.setLayout(
            create_column(
                self.missing_pack_label,
                header_layout,
                create_scroll_area(create_column(self._cards_layout, STRETCH)),
                spacing=10,
            )
        )

    def refresh_page(self) -> None:
        project = self._workspace.project
        active_path, missing_pack_name = project.get_model().pack_path, project.missing_pack_name
        paths = list(dict.fromkeys([active_path, get_default_pack_path(), *list_installed_packs()]))
        self.missing_pack_label.setVisible(missing_pack_name is not None)
        self.missing_pack_label.setText(
            tr(
                "This project’s pack, “{name}”, is not on this machine. Load it to get its scores"
                " and versions back. Until then the pack below is used.",
                name=missing_pack_name,
            )
        )
        if paths != self._displayed_paths:
            self._displayed_paths = paths
            clear_layout(self._cards_layout)
            for path in paths:
                with suppress(GhirbalError):  # skip a corrupt pack
                    self._cards_layout.addWidget(
                        self._build_pack_card(path, is_active=path == active_path)
                    )

    def _build_pack_card(self, path: Path, *, is_active: bool) -> QFrame:
        manifest = load_manifest(path)
        if is_active:
            status_widget: QWidget = create_label(tr("In use"), "chip")
            set_tone(status_widget, "accent")
        else:
            pack_path = None if path == get_default_pack_path() else path
            status_widget = create_button(
                tr("Use this pack"), partial(self.activate_pack, pack_path)
            )
            status_widget.setAccessibleName(tr("Use the pack “{name}”", name=manifest.name))
        children: list[LayoutChild] = [
            create_row(
                create_label(manifest.name[:80], "heading"),
                create_label(manifest.id[:8], "caption"),
                STRETCH,
                status_widget,
            ),
            *(
                create_label(detail, "muted", wrap=True)
                for detail in _format_pack_details(manifest, self._workspace.task)
            ),
        ]
        if is_active and manifest.credits:
            credits_label = create_label("\n".join(manifest.credits), "caption", wrap=True)
            credits_label.setAlignment(Qt.AlignmentFlag.AlignLeading)
            credits_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
            children += [create_label(tr("Credits"), "strong"), credits_label]
        return create_card(*children, spacing=4)

    def activate_pack(self, pack_path: Path | None) -> None:
        """Switch to the pack at `pack_path`: None is the default pack, and a manifest file means
        its directory.
        """
        workspace = self._workspace
        pack_path = pack_path.parent if pack_path and pack_path.name == MANIFEST_FILE else pack_path

        def load_pack(_: object) -> str:
            workspace.project.set_pack(pack_path)
            pack = workspace.project.get_model().pack
            pack.load_members()
            return pack.name

        def handle_pack_loaded(name: str) -> None:
            show_toast(
                self, tr("“{name}” is now in use, and is scoring the posts again.", name=name)
            )

        run_job(self, tr("Checking the pack…"), load_pack, handle_pack_loaded)
