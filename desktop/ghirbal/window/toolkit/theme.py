"""Colours, fonts and icons. Widgets are rebuilt when the theme changes."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from ghirbal_resources import RESOURCES_DIRECTORY

FONT_FAMILY = "IBM Plex Sans Arabic"
ICON_DIRECTORY = RESOURCES_DIRECTORY / "icons"


@dataclass(frozen=True)
class ThemeColours:
    """Text colours have a contrast ratio >= 4.5 on `page`, `card` and their `*_soft` colour."""

    page: str
    card: str
    side: str
    line: str
    edge: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    flagged: str
    flagged_soft: str
    uncertain: str
    uncertain_soft: str
    cleared: str
    cleared_soft: str

    def to_variables(self) -> dict[str, str]:
        """Return the colours under their style sheet variable names."""
        return {
            "page": self.page,
            "card": self.card,
            "side": self.side,
            "line": self.line,
            "edge": self.edge,
            "text": self.text,
            "muted": self.muted,
            "accent": self.accent,
            "accent_soft": self.accent_soft,
            "on_accent": self.on_accent,
            "flagged": self.flagged,
            "flagged_soft": self.flagged_soft,
            "urgent": self.flagged,
            "uncertain": self.uncertain,
            "uncertain_soft": self.uncertain_soft,
            "cleared": self.cleared,
            "cleared_soft": self.cleared_soft,
        }


LIGHT_THEME = ThemeColours(
    page="#f6f5f1",
    card="#ffffff",
    side="#edece6",
    line="#e2e0d8",
    edge="#c6c4ba",
    text="#1e2829",
    muted="#5c6768",
    accent="#146b64",
    accent_soft="#dcece9",
    on_accent="#ffffff",
    flagged="#a8402c",
    flagged_soft="#fae6e0",
    uncertain="#82590a",
    uncertain_soft="#faeecf",
    cleared="#2f6b46",
    cleared_soft="#e1f0e5",
)
DARK_THEME = ThemeColours(
    page="#161b1d",
    card="#1f2629",
    side="#111516",
    line="#2d3639",
    edge="#465255",
    text="#e6eae9",
    muted="#9ca9aa",
    accent="#62c4b8",
    accent_soft="#1e3a39",
    on_accent="#0c1f1d",
    flagged="#f29c88",
    flagged_soft="#482b27",
    uncertain="#e8bf6a",
    uncertain_soft="#41361c",
    cleared="#8dcca3",
    cleared_soft="#20382a",
)

_current_colours = LIGHT_THEME
_text_scale = 1.0


def get_colours() -> ThemeColours:
    return _current_colours


def scale_pixels(size: float) -> int:
    """Return `size`, in pixels, multiplied by the user's text scale."""
    return round(size * _text_scale)


def scale_panel_width(size: float) -> int:
    """Scale `size` at half the rate of the text, to leave space for the central widget."""
    return round(size * (1 + _text_scale) / 2)


@cache
def load_fonts() -> None:
    for path in sorted((RESOURCES_DIRECTORY / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(path))


def create_font(size: float = 14, *, bold: bool = False) -> QFont:
    font = QFont(FONT_FAMILY)
    font.setPixelSize(scale_pixels(size))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def set_theme(colours: ThemeColours, scale: float) -> None:
    global _current_colours, _text_scale
    _current_colours, _text_scale = colours, scale
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    load_fonts()
    font_sizes = {f"px{size}": f"{scale_pixels(size)}px" for size in (12, 14, 16, 20, 22, 30)}
    template = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
    style_sheet = template.substitute(
        colours.to_variables(),
        icons=ICON_DIRECTORY.as_posix(),
        font_family=FONT_FAMILY,
        **font_sizes,
    )
    if style_sheet != application.styleSheet():
        if not application.styleSheet():
            application.setStyle("Fusion")
        application.setFont(create_font())
        application.setPalette(_build_palette(colours))
        application.setStyleSheet(style_sheet)


def _build_palette(colours: ThemeColours) -> QPalette:
    palette = QPalette(QColor(colours.card), QColor(colours.page))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), colours.text),
        ((role.Base, role.ToolTipBase), colours.card),
        ((role.AlternateBase,), colours.page),
        ((role.Highlight,), colours.accent_soft),
        ((role.Accent, role.Link), colours.accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for colour_role in roles:
            palette.setColor(colour_role, QColor(colour))
    return palette


def load_icon(name: str, colour: str | None = None) -> QIcon:
    svg_source = (ICON_DIRECTORY / f"{name}.svg").read_text(encoding="utf-8")
    pixmap = QPixmap(192, 192)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(
            svg_source.replace("currentColor", colour or _current_colours.muted).encode()
        ).render(painter)
    return QIcon(pixmap)
