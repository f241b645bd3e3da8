"""The page shown when no project is open: a drop target, recent projects and the sample."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QSizePolicy, QWidget

from ghirbal.window.application.menus import get_other_language, select_project, switch_language
from ghirbal.window.application.shell import ApplicationShell
from ghirbal.window.screens.imports.import_source import open_paste_dialog, select_import_files
from ghirbal.window.state.preferences import get_recent_projects
from ghirbal.window.toolkit.localisation import LANGUAGE_NAMES, format_timestamp, tr
from ghirbal.window.toolkit.theme import ICON_DIRECTORY, get_colours, load_icon, scale_pixels
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_card,
    create_column,
    create_label,
    create_row,
    create_scroll_area,
    format_tooltip,
)


class StartPage(QWidget):
    def __init__(self, shell: ApplicationShell) -> None:
        super().__init__()
        self._shell = shell
        self.recent_project_buttons: list[QPushButton] = []
        logo = create_label()
        logo.setPixmap(QIcon(str(ICON_DIRECTORY / "ghirbal.svg")).pixmap(scale_pixels(56)))
        tagline = tr("Find the hate in Arabic posts while reading as few as you can.")
        title_layout = create_column(
            create_label(tr("Ghirbal"), "hero"), create_label(tagline, "muted"), spacing=0
        )
        drop_target = self._create_drop_target()
        action_row = create_row(
            create_button(tr("Try the sample"), shell.open_sample),
            create_button(tr("Open a project…"), partial(select_project, shell)),
            STRETCH,
            create_button(
                LANGUAGE_NAMES[get_other_language(shell)], partial(switch_language, shell), "quiet"
            ),
        )
        content = create_column(
            create_row(logo, title_layout, STRETCH, spacing=16), drop_target, action_row, spacing=18
        )
        if recent_paths := get_recent_projects():
            recent_rows = map(self._create_recent_project_row, recent_paths)
            content.addLayout(
                create_column(
                    create_label(tr("Recent projects"), "caption"), *recent_rows, spacing=0
                )
            )
        container = QWidget()
        container.setFixedWidth(scale_pixels(640))
        container.setLayout(content)
        centred_layout = create_column(
            STRETCH, create_row(STRETCH, container, STRETCH), STRETCH, margin=16
        )
        self.setLayout(create_column(create_scroll_area(centred_layout)))

    def _create_drop_target(self) -> QFrame:
        icon_label = create_label(centred=True)
        icon_label.setPixmap(load_icon("import", get_colours().accent).pixmap(scale_pixels(40)))
        preview_import = self._shell.preview_import
        select_button = create_button(
            tr("Choose files…"), partial(select_import_files, self, preview_import), "primary"
        )
        paste_button = create_button(
            tr("Paste posts…"), partial(open_paste_dialog, self, preview_import)
        )
        self.setFocusProxy(select_button)
        formats_text = tr(
            "Excel, CSV, text, JSON, Parquet or an archive. Nothing leaves this computer."
        )
        return create_card(
            icon_label,
            create_label(tr("Drop a file of posts here"), "heading", centred=True),
            create_label(formats_text, "muted", wrap=True, centred=True),
            create_row(STRETCH, select_button, paste_button, STRETCH, margin=6),
            margin=28,
            role="drop",
        )

    def _create_recent_project_row(self, path: Path) -> QLayout:
        name = self.fontMetrics().elidedText(
            path.stem, Qt.TextElideMode.ElideMiddle, scale_pixels(400)
        )
        project_button = create_button(name, partial(self._shell.open_project, path), "quiet")
        self.recent_project_buttons.append(project_button)
        project_button.setToolTip(format_tooltip(str(path)))
        project_button.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        return create_row(
            project_button, STRETCH, create_label(format_timestamp(path.stat().st_mtime), "caption")
        )
