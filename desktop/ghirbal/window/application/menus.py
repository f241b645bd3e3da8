"""The window-wide commands, grouped by menu."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenuBar, QWidget

from ghirbal.window.application.doctor_dialog import check_installation
from ghirbal.window.application.erasure_request_dialog import ErasureRequestDialog
from ghirbal.window.application.escalation_list_dialog import EscalationListDialog
from ghirbal.window.application.local_data_dialog import LocalDataDialog
from ghirbal.window.application.shell import ApplicationShell
from ghirbal.window.application.shortcuts_dialog import ShortcutsDialog
from ghirbal.window.application.side_bar import SCREEN_TITLES
from ghirbal.window.application.status_bar import JobStatusBar
from ghirbal.window.components import project_opening
from ghirbal.window.components.codebook_revision import open_codebook_editor
from ghirbal.window.components.directory_watching import WatchDialog
from ghirbal.window.components.escalation_dialog import open_escalation_dialog
from ghirbal.window.components.guide_dialog import GuideDialog
from ghirbal.window.components.time_zone_selection import TimeZoneDialog
from ghirbal.window.screens.imports.import_source import (
    open_paste_dialog,
    select_import_directory,
    select_import_files,
)
from ghirbal.window.screens.review.example_dialog import ExampleDialog
from ghirbal.window.screens.trends.report_dialog import ReportDialog
from ghirbal.window.state.preferences import TEXT_SIZES
from ghirbal.window.toolkit.commands import WindowCommand, bind_command
from ghirbal.window.toolkit.dialogs import select_files
from ghirbal.window.toolkit.localisation import LANGUAGE_NAMES, tr, translate_message
from ghirbal.window.toolkit.theme import DARK_THEME, get_colours
from ghirbal_core.project.project import PROJECT_SUFFIX


def select_project(shell: ApplicationShell) -> None:
    name_filter = f"{tr('Ghirbal projects')} (*{PROJECT_SUFFIX})"
    select_files(shell.main_window, tr("Open a project"), shell.open_paths, name_filter)


def switch_language(shell: ApplicationShell) -> None:
    shell.set_preferences(replace(shell.preferences, language=get_other_language(shell)))


def get_other_language(shell: ApplicationShell) -> str:
    return next(code for code in LANGUAGE_NAMES if code != shell.preferences.language)


def _switch_theme(shell: ApplicationShell) -> None:
    theme = "light" if get_colours() == DARK_THEME else "dark"
    shell.set_preferences(replace(shell.preferences, theme=theme))


def _change_text_size(shell: ApplicationShell, step: int) -> None:
    size_index = TEXT_SIZES.index(shell.preferences.text_size) + step
    if 0 <= size_index < len(TEXT_SIZES):
        shell.set_preferences(replace(shell.preferences, text_size=TEXT_SIZES[size_index]))


def _build_file_commands(shell: ApplicationShell) -> list[WindowCommand]:
    commands = [
        WindowCommand(
            tr("Import files…"),
            partial(select_import_files, shell.main_window, shell.preview_import),
            ("Ctrl+I",),
        ),
        WindowCommand(
            tr("Import a folder…"),
            partial(select_import_directory, shell.main_window, shell.preview_import),
        ),
        WindowCommand(
            tr("Paste posts…"),
            partial(open_paste_dialog, shell.main_window, shell.preview_import),
            ("Ctrl+Shift+V",),
        ),
        WindowCommand(tr("Open a project…"), partial(select_project, shell), ("Ctrl+O",)),
        WindowCommand(tr("Open the sample"), shell.open_sample),
    ]
    if shell.project_view and (workspace := shell.workspace):
        path = workspace.project.path
        restore_backup = partial(
            project_opening.show_restore_dialog,
            shell.main_window,
            path,
            shell.attach_project,
            shell.close_project,
        )
        commands += [
            WindowCommand(tr("Export…"), shell.project_view.export_current_filter, ("Ctrl+E",)),
            WindowCommand(tr("Report…"), lambda: ReportDialog(shell.main_window, workspace).open()),
            WindowCommand(
                tr("Watch a folder…"), lambda: WatchDialog(shell.main_window, workspace).open()
            ),
            WindowCommand(
                tr("Escalated posts…"),
                lambda: EscalationListDialog(shell.main_window, workspace).open(),
                ("Ctrl+Shift+K",),
            ),
            WindowCommand(
                tr("Start next month…"),
                lambda: project_opening.start_next_project(
                    shell.main_window, workspace.project, shell.attach_project
                ),
                ("Ctrl+Shift+N",),
            ),
            WindowCommand(tr("Restore a backup…"), restore_backup),
            WindowCommand(tr("Close the project"), shell.close_project, ("Ctrl+W",)),
        ]
    return [
        *commands,
        WindowCommand(tr("Delete backups and caches…"), partial(_show_local_data_dialog, shell)),
        WindowCommand(tr("Quit"), shell.main_window.close, ("Ctrl+Q",)),
    ]


def _show_local_data_dialog(shell: ApplicationShell) -> None:
    project_path = shell.workspace.project.path if shell.workspace else None
    LocalDataDialog(shell.main_window, project_path, shell.close_project).open()


def _build_edit_commands(shell: ApplicationShell) -> list[WindowCommand]:
    settings_command = WindowCommand(tr("Settings…"), shell.show_settings, ("Ctrl+,",))
    view, workspace = shell.project_view, shell.workspace
    if not (view and workspace):
        return [settings_command]
    status_bar = shell.main_window.statusBar()
    assert isinstance(status_bar, JobStatusBar)
    return [
        WindowCommand(tr("Undo"), lambda: view.current_screen.undo_decision(), ("Ctrl+Z",)),
        WindowCommand(
            tr("Redo"), lambda: view.current_screen.redo_decision(), ("Ctrl+Y", "Ctrl+Shift+Z")
        ),
        WindowCommand(
            tr("Escalate…"),
            lambda: open_escalation_dialog(
                shell.main_window, workspace, view.current_screen.get_escalation_ids()
            ),
            ("Ctrl+K",),
        ),
        WindowCommand(
            tr("A new example…"),
            lambda: ExampleDialog(shell.main_window, workspace).open(),
            ("Ctrl+N",),
        ),
        WindowCommand(
            tr("Time zone…"), lambda: TimeZoneDialog(shell.main_window, workspace.project).open()
        ),
        WindowCommand(
            tr("Erase posts…"), lambda: ErasureRequestDialog(shell.main_window, workspace).open()
        ),
        WindowCommand(
            tr("Edit the codebook…"),
            partial(open_codebook_editor, shell.main_window, workspace),
            ("Ctrl+B",),
        ),
        WindowCommand(tr("Pause or resume the background"), status_bar.toggle_pause, ("Ctrl+P",)),
        settings_command,
    ]


def _build_view_commands(shell: ApplicationShell) -> list[WindowCommand]:
    screen_commands = [
        WindowCommand(
            translate_message(title), partial(shell.show_screen, name), (f"Ctrl+{digit}",)
        )
        for digit, (name, title) in enumerate(SCREEN_TITLES.items(), 1)
        if shell.project_view
    ]
    return [
        *screen_commands,
        WindowCommand(
            LANGUAGE_NAMES[get_other_language(shell)], partial(switch_language, shell), ("Ctrl+L",)
        ),
        WindowCommand(tr("Light or dark"), partial(_switch_theme, shell), ("Ctrl+D",)),
        WindowCommand(
            tr("Larger text"), partial(_change_text_size, shell, 1), ("Ctrl++", "Ctrl+=")
        ),
        WindowCommand(tr("Smaller text"), partial(_change_text_size, shell, -1), ("Ctrl+-",)),
    ]


def _build_help_commands(shell: ApplicationShell) -> list[WindowCommand]:
    commands = [
        WindowCommand(tr("Keyboard shortcuts"), partial(_show_shortcuts, shell), ("F1",)),
        WindowCommand(tr("Go to the menus"), partial(_focus_menu_bar, shell), ("F10",)),
        WindowCommand(
            tr("Check this installation…"),
            partial(check_installation, shell.main_window, shell.workspace),
        ),
    ]
    if workspace := shell.workspace:
        guide_command = WindowCommand(
            tr("Labelling guide"),
            lambda: GuideDialog(shell.main_window, workspace).open(),
            ("G", "F2"),
        )
        commands.insert(0, guide_command)
    return commands


def _build_commands_by_menu(shell: ApplicationShell) -> dict[str, list[WindowCommand]]:
    return {
        tr("File"): _build_file_commands(shell),
        tr("Edit"): _build_edit_commands(shell),
        tr("View"): _build_view_commands(shell),
        tr("Help"): _build_help_commands(shell),
    }


def _focus_menu_bar(shell: ApplicationShell) -> None:
    menu_bar = shell.main_window.menuBar()
    menu_bar.setActiveAction(menu_bar.actions()[0])


def _show_shortcuts(shell: ApplicationShell) -> None:
    view = shell.project_view
    screen_commands = (
        {
            translate_message(
                SCREEN_TITLES[view.current_screen_name]
            ): view.current_screen.get_commands()
        }
        if view
        else {}
    )
    ShortcutsDialog(shell.main_window, {**screen_commands, **_build_commands_by_menu(shell)}).open()


def build_menu_bar(shell: ApplicationShell, page: QWidget) -> QMenuBar:
    """Build the menu bar. Its actions are children of `page` and are deleted with it."""
    menu_bar = QMenuBar()
    for title, commands in _build_commands_by_menu(shell).items():
        menu_bar.addMenu(title).addActions([bind_command(page, command) for command in commands])
    return menu_bar
