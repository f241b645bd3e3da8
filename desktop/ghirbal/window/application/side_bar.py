"""The screen registry and the navigation side bar."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QPushButton

from ghirbal.window.state.base_screen import BaseScreen
from ghirbal.window.state.workspace import Workspace
from ghirbal.window.toolkit.localisation import tr, translate_message
from ghirbal.window.toolkit.theme import (
    ICON_DIRECTORY,
    get_colours,
    load_icon,
    scale_panel_width,
    scale_pixels,
)
from ghirbal.window.toolkit.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_row,
)
from ghirbal_resources.messages import Message

SCREEN_TITLES = {
    "review": Message("Review"),
    "browse": Message("Browse"),
    "refine": Message("Refine"),
    "trends": Message("Trends"),
    "models": Message("Models"),
    "team": Message("Team"),
    "imports": Message("Import"),
}


def build_screen(name: str, workspace: Workspace) -> BaseScreen:
    """Import and instantiate the screen called `name`. The lazy import reduces start-up time."""
    screen: BaseScreen = resolve_name(f"ghirbal.window.screens.{name}.screen:{name.title()}Screen")(
        workspace
    )
    screen.setAccessibleName(translate_message(SCREEN_TITLES[name]))
    return screen


def _create_navigation_button(
    icon_name: str, title: str, on_click: Callable[[], object]
) -> QPushButton:
    navigation_button = create_button(f" {title}", on_click, "place")
    button_icon = load_icon(icon_name)
    button_icon.addPixmap(
        load_icon(icon_name, get_colours().accent).pixmap(192), state=QIcon.State.On
    )
    navigation_button.setIcon(button_icon)
    navigation_button.setIconSize(QSize(scale_pixels(20), scale_pixels(20)))
    navigation_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return navigation_button


class SideBar(QFrame):
    def __init__(
        self,
        workspace: Workspace,
        show_export_dialog: Callable[[], None],
        show_settings: Callable[[], None],
    ):
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(scale_panel_width(160))
        self._screen_buttons = {
            name: _create_navigation_button(
                name.replace("imports", "import"),
                translate_message(title),
                partial(workspace.navigate_to_screen, name),
            )
            for name, title in SCREEN_TITLES.items()
        }
        for navigation_button in self._screen_buttons.values():
            navigation_button.setCheckable(True)
        logo = create_label()
        logo.setPixmap(QIcon(str(ICON_DIRECTORY / "ghirbal.svg")).pixmap(scale_pixels(28)))
        *screen_buttons, import_button = self._screen_buttons.values()
        self.setLayout(
            create_column(
                create_row(logo, create_label(tr("Ghirbal"), "heading"), STRETCH, margin=10),
                *screen_buttons,
                STRETCH,
                import_button,
                _create_navigation_button("export", tr("Export"), show_export_dialog),
                _create_navigation_button("settings", tr("Settings"), show_settings),
                spacing=2,
                margin=10,
            )
        )

    def set_current_screen(self, current_name: str) -> None:
        for name, navigation_button in self._screen_buttons.items():
            navigation_button.setChecked(name == current_name)
