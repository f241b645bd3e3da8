"""Per-user preferences and recent projects, stored in `window.ini`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, QSettings

from ghirbal.window.toolkit.localisation import LANGUAGE_NAMES
from ghirbal_core.utils.directories import create_private_directory, get_data_directory

TEXT_SIZES = (90, 100, 115, 130, 150)
MAX_RECENT_PROJECTS = 6


@dataclass(frozen=True)
class Preferences:
    language: str = "en"
    theme: str = "system"  # or "light" or "dark"
    text_size: int = 100  # in per cent
    reviewer: str = ""
    hide_flagged_text: bool = False
    break_minutes: int = 45  # 0 disables the reminder

    def to_settings(self) -> dict[str, object]:
        """Return the values under their `window.ini` keys, in field order."""
        return {
            "language": self.language,
            "theme": self.theme,
            "text_size": self.text_size,
            "reviewer": self.reviewer,
            "veil": self.hide_flagged_text,
            "break_minutes": self.break_minutes,
        }


def _open_settings() -> QSettings:
    return QSettings(
        str(create_private_directory(get_data_directory()) / "window.ini"),
        QSettings.Format.IniFormat,
    )


def load_preferences() -> Preferences:
    is_arabic_locale = QLocale.system().language() == QLocale.Language.Arabic
    defaults, settings = Preferences(language="ar" if is_arabic_locale else "en"), _open_settings()
    stored_values: list[Any] = [
        settings.value(key, default, type(default))
        for key, default in defaults.to_settings().items()
    ]
    preferences = Preferences(*stored_values)
    return replace(
        preferences,
        language=preferences.language
        if preferences.language in LANGUAGE_NAMES
        else defaults.language,
        text_size=preferences.text_size
        if preferences.text_size in TEXT_SIZES
        else defaults.text_size,
    )


def save_preferences(preferences: Preferences) -> None:
    settings = _open_settings()
    for key, value in preferences.to_settings().items():
        settings.setValue(key, value)


def get_recent_projects() -> list[Path]:
    settings = _open_settings()
    names = [str(settings.value(f"recent/{index}", "")) for index in range(MAX_RECENT_PROJECTS)]
    return [Path(name) for name in names if Path(name).is_file()]


def add_recent_project(path: Path) -> None:
    settings = _open_settings()
    for index, recent_path in enumerate(
        list(dict.fromkeys([path, *get_recent_projects()]))[:MAX_RECENT_PROJECTS]
    ):
        settings.setValue(f"recent/{index}", str(recent_path))
