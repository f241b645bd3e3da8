"""Translation, text direction and date formatting.

Widgets are rebuilt when the language changes.
"""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QGuiApplication

from ghirbal_core.domain.codebook import Option
from ghirbal_core.domain.item import Item
from ghirbal_resources.messages import Message
from ghirbal_resources.terms import TERMS

LANGUAGE_NAMES = {"en": "English", "ar": "العربية"}
_LOCALES = {"en": QLocale("en_GB"), "ar": QLocale("ar_SY")}
_LEFT_TO_RIGHT_MARK, _RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"
_BIDI_CLASS_IS_RIGHT_TO_LEFT = {"L": False, "R": True, "AL": True}

_current_language = "en"
_label_options: dict[str, Option] = {}


def set_language(language_code: str) -> None:
    global _current_language
    _current_language = language_code
    QGuiApplication.setLayoutDirection(get_layout_direction(is_right_to_left_ui()))
    application = QCoreApplication.instance()
    assert application is not None
    qt_translator = application.findChild(QTranslator) or QTranslator(application)
    qt_translator.load(
        f"qtbase_{language_code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    )
    QCoreApplication.installTranslator(qt_translator)


def get_language() -> str:
    return _current_language


def is_right_to_left_ui() -> bool:
    return _current_language == "ar"


def get_layout_direction(right_to_left: bool) -> Qt.LayoutDirection:
    return Qt.LayoutDirection.RightToLeft if right_to_left else Qt.LayoutDirection.LeftToRight


def _get_strong_directions(text: str) -> list[bool]:
    """Return one flag per strongly directional character of `text`: True for right-to-left."""
    bidi_classes = map(unicodedata.bidirectional, text)
    return [
        _BIDI_CLASS_IS_RIGHT_TO_LEFT[bidi_class]
        for bidi_class in bidi_classes
        if bidi_class in _BIDI_CLASS_IS_RIGHT_TO_LEFT
    ]


def has_right_to_left(text: str) -> bool:
    return any(_get_strong_directions(text))


def isolate_text(text: str) -> str:
    """Wrap `text` in a bidi isolate if it has characters of the direction opposite to the UI's, so
    that it cannot reorder the surrounding text.
    """
    return (
        f"\u2068{text}\u2069"
        if (not is_right_to_left_ui()) in _get_strong_directions(text)
        else text
    )


def tr(template: str, plural: str | None = None, /, **values: object) -> str:
    """Translate a literal English template; with `plural`, the value `count` selects the form."""
    return translate_message(Message(template, plural, **values))


def translate_message(message: Message) -> str:
    values = {name: _format_value(value) for name, value in message.values.items()}
    text = Message(message.template, message.plural, **values).render_text(_current_language)
    # Qt takes a paragraph's direction from its first letter, which may belong to a value.
    if _get_strong_directions(text)[:1] == [not is_right_to_left_ui()]:
        return (_RIGHT_TO_LEFT_MARK if is_right_to_left_ui() else _LEFT_TO_RIGHT_MARK) + text
    return text


def _format_value(value: object) -> object:
    if isinstance(value, Message):
        return translate_message(value)
    return value if isinstance(value, int | float) else isolate_text(str(value))


def set_label_titles(options: Iterable[Option]) -> None:
    """Make `translate_term` use the titles of `options`, which are the open project's labels."""
    global _label_options
    _label_options = {option.id: option for option in options if option.title or option.title_ar}


def translate_term(name: str) -> str:
    """Translate a label, or a built-in target, queue, status or member `name`.

    Return any other unchanged.
    """
    if name in _label_options:
        return _label_options[name].get_title(_current_language)
    return translate_message(TERMS[name]) if name in TERMS else name


def format_timestamp(seconds: float, zone: tzinfo | None = None, *, with_time: bool = True) -> str:
    """Format Unix time `seconds` in `zone` or the machine's, with Levantine month names."""
    timestamp = datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)
    with suppress(OSError, OverflowError, ValueError):  # Windows has no zones before 1970
        timestamp = timestamp.astimezone(zone)
    month = _LOCALES[_current_language].monthName(timestamp.month, QLocale.FormatType.ShortFormat)
    date_text = f"{timestamp.day} {month} {timestamp.year}"
    return f"{date_text} {timestamp:%H:%M}" if with_time else date_text


def format_item_time(item: Item, zone: tzinfo, *, with_time: bool = True) -> str:
    """Return when `item` was posted, or "" if that is unknown. An estimate has no time of day."""
    if item.time is None:
        return ""
    if item.details.is_time_estimated:
        return tr("about {date}", date=format_timestamp(item.time, zone, with_time=False))
    return format_timestamp(item.time, zone, with_time=with_time)


def format_duration(seconds: float) -> str:
    if seconds < 60:
        return tr("under a minute")
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours:
        return tr("{hours} h {minutes} min", hours=hours, minutes=minutes)
    return tr("{minutes} min", minutes=minutes)


def join_isolated(*texts: str, separator: str = "·") -> str:
    """Join the non-empty `texts` in the UI's direction, each in its own bidi isolate."""
    direction_mark = "\u200f" if is_right_to_left_ui() else "\u200e"
    return direction_mark + f"{direction_mark} {separator} ".join(
        f"\u2068{text}\u2069" for text in texts if text
    )
