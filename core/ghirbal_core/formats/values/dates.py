"""Parsing of common timestamp formats."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo

from ghirbal_core.formats.values.parsing import normalise_cell, tokenise_name
from ghirbal_core.formats.values.time_zones import UnknownTimeZoneError, resolve_time_zone

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)
_EPOCH_SERIAL_DAY = 25_569  # spreadsheets count days from the end of 1899
_NUMBER = re.compile(r"\d{5,19}(?:[.,]\d+)?|\d\.\d+[eE]\+?\d\d?")
_UNIX_SECONDS = re.compile(r"[1-3][0-9]{9}")  # the most frequent `_NUMBER`, which needs no datetime
_DAY_AND_MONTH = re.compile(r"(?<![\d:/.+-])(\d\d?) ?([/.-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d/])")
_YEAR = re.compile(r"(?:19|20)\d\d|\d[ -][A-Za-z]{3,9}[ -]\d\d")
_TWITTER_TIMESTAMP = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})")
_ISO_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?", re.ASCII)
# The zone that follows a time of day: an offset, with any name beside it, or a name alone.
_ZONE_SUFFIX = re.compile(
    r"(?P<time>\d:\d\d(?::\d\d(?:[.,]\d+)?)?+"
    r"(?: ?(?:[AaPp]\.? ?[Mm]\b\.?|[صم]\b|صباح\S*|مساء\S*))?+)"
    r" *[(\[]?(?:"
    r"(?:[A-Z]{2,5} ?)?(?P<offset>[+-]\d\d?(?::?\d\d)?)(?![\d/.-])"
    r"(?: ?[(\[].*| [A-Z]{2,5}\b| [+-]\d+$)?"
    r"|(?P<name>[A-Z][a-z]+(?:/[\w+-]+)+|[A-Z][\w. ]+ Time\b|[A-Z]{1,5}\b(?![ -]\d\d?\b))"
    r"|ب?(?:ال)?توقيت (?P<arabic_name>.+?)(?: الرسمي| الصيفي)?$"
    r")[)\]]?"
)
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|ص|م)?")
_MONTH_NAMES = (
    "Jan يناير جانفي كانون_الثاني كانون_ثاني",
    "Feb فبراير فيفري شباط",
    "Mar مارس آذار",
    "Apr أبريل أفريل نيسان",
    "May مايو ماي أيار",
    "Jun يونيو يونيه جوان حزيران",
    "Jul يوليو يوليه جويلية تموز",
    "Aug أغسطس أوت آب",
    "Sep سبتمبر أيلول",
    "Oct أكتوبر تشرين_الأول تشرين_أول",
    "Nov نوفمبر تشرين_الثاني تشرين_ثاني",
    "Dec ديسمبر كانون_الأول كانون_أول",
)
_MONTH_NUMBERS = {names[:3]: number for number, names in enumerate(_MONTH_NAMES, 1)}
_ARABIC_TO_ENGLISH = {
    " ".join(tokenise_name(name)): english
    for english, *names in map(str.split, (*_MONTH_NAMES, "AM ص صباحاً", "PM م مساءً"))
    for name in names
}
_ARABIC_WORD = re.compile("(?:(?:كانون|تشرين) )?[\u0621-\u065f]+")


class UnknownDayOrderError(Exception):
    """The date is valid both day-first and month-first, and `day_first` is None."""


def parse_timestamp(
    value: str, day_first: bool | None, default_zone: tzinfo = UTC, row_zone_name: str = ""
) -> int | None:
    """Return `value` as Unix seconds, or None if it is not a timestamp.

    Its zone is the one that it names, else `row_zone_name`, else `default_zone`. Raise
    `UnknownTimeZoneError` if a zone is named and none resolves.
    """
    if _UNIX_SECONDS.fullmatch(value):
        return int(value)
    parsed_time = _parse_local_time(value, day_first)
    if parsed_time is None:
        return None
    local_time, zone_name = parsed_time
    if local_time.tzinfo is None:
        zone_names = [name for name in (zone_name, row_zone_name) if name]
        zones = (resolve_time_zone(name, local_time, default_zone) for name in zone_names)
        zone = next(filter(None, zones), None) if zone_names else default_zone
        if zone is None:
            raise UnknownTimeZoneError
        local_time = local_time.replace(tzinfo=zone)
    return (local_time - _EPOCH) // _SECOND


def _parse_local_time(value: str, day_first: bool | None) -> tuple[datetime, str] | None:
    """Return the time in `value` and its unresolved zone name (or ""), or None if it is invalid."""
    if len(value) > 100:
        return None
    try:
        if _ISO_TIMESTAMP.fullmatch(value):
            return datetime.fromisoformat(value), ""
        value = normalise_cell(value).strip("\"'")
        if _NUMBER.fullmatch(value):
            return _parse_number(value), ""
        if (match := _TWITTER_TIMESTAMP.fullmatch(value)) and match[1] in _MONTH_NUMBERS:
            month, day, time_of_day, offset, year = match.groups()
            iso_value = f"{year}-{_MONTH_NUMBERS[month]:02}-{day}T{time_of_day}{offset}"
            return datetime.fromisoformat(iso_value), ""
        zone_name = ""
        if match := _ZONE_SUFFIX.search(value):
            zone_name = match["offset"] or match["name"] or match["arabic_name"]
            value = value[: match.end("time")] + value[match.end() :]
        return _parse_datetime(value, day_first), zone_name
    except ValueError, OverflowError:
        return None


def format_iso_timestamp(timestamp: int) -> str:
    return (_EPOCH + timestamp * _SECOND).isoformat().replace("+00:00", "Z")


def is_timestamp(value: str) -> bool:
    return any(_parse_local_time(value, day_first) for day_first in (True, False))


def is_day_order_ambiguous(value: str) -> bool:
    return _parse_local_time(value, True) != _parse_local_time(value, False)


def has_time_zone(value: str) -> bool:
    """Return whether `value` is a Unix time, or a time with a known zone."""
    parsed_time = _parse_local_time(value, True)
    if parsed_time is None:
        return False
    local_time, zone_name = parsed_time
    return bool(local_time.tzinfo or (zone_name and resolve_time_zone(zone_name, local_time, UTC)))


def is_time_of_day(value: str) -> bool:
    """Return whether `value` is a time of day with no date."""
    return _TIME_OF_DAY.fullmatch(normalise_cell(value)) is not None


def infer_day_first(values: Iterable[str]) -> bool | None:
    """Return whether the dates in `values` are day-first; None if all are ambiguous or they
    conflict.
    """
    detected_orders = set(map(_detect_day_first, values)) - {None}
    return detected_orders.pop() if len(detected_orders) == 1 else None


def _detect_day_first(value: str) -> bool | None:
    """Return True for 31/01/2024, False for 01/31/2024, and None if `value` shows neither order."""
    match = _DAY_AND_MONTH.search(normalise_cell(value))
    if not match or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[1]) > 12


def _parse_number(value: str) -> datetime:
    if len(value) in (8, 14) and value.isdigit() and value.startswith(("19", "20")):
        return datetime.fromisoformat(f"{value[:8]}T{value[8:] or '00'}")
    number = float(value.replace(",", "."))
    if _EPOCH_SERIAL_DAY < number < 80_000:
        return _EPOCH.replace(tzinfo=None) + round((number - _EPOCH_SERIAL_DAY) * 86_400) * _SECOND
    for units_per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / units_per_second < 2**32:
            return _EPOCH + int(number / units_per_second) * _SECOND
    raise ValueError(f"number {value} is neither a Unix time nor a serial day")


def _parse_datetime(value: str, day_first: bool | None) -> datetime:
    if not value[:4].isdigit() and (match := _DAY_AND_MONTH.search(value)):
        remainder = f"{value[: match.start()]} {value[match.end() :]}".strip(" ,T")
        value = f"{_format_iso_date(match, day_first)} {remainder}".strip()
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        if not _YEAR.search(value):
            raise
    return _parse_with_dateutil(value)


def _format_iso_date(match: re.Match[str], day_first: bool | None) -> str:
    first_number, second_number, year = int(match[1]), int(match[3]), int(match[4])
    if (detected_day_first := _detect_day_first(match[0])) is not None:
        day_first = detected_day_first
    elif day_first is None and first_number != second_number:
        raise UnknownDayOrderError
    if 100 <= year < 1900:
        raise ValueError(f"year {year} is not a Gregorian year from 1900")
    day, month = (first_number, second_number) if day_first else (second_number, first_number)
    return f"{year if year >= 100 else 2000 + year}-{month:02}-{day:02}"


def _parse_with_dateutil(value: str) -> datetime:
    from dateutil import parser

    value = _ARABIC_WORD.sub(lambda match: f" {_translate_date_word(match[0])} ", value)
    parsed_datetime = parser.parse(
        re.sub("[·،@]", " ", value), default=datetime(1, 1, 1), tzinfos=_reject_zone_name
    )
    if parsed_datetime.year < 1900:
        raise ValueError(f"value {value!r} has no year from 1900")
    return parsed_datetime


def _translate_date_word(word: str) -> str:
    return _ARABIC_TO_ENGLISH.get(" ".join(tokenise_name(word)), "")


def _reject_zone_name(name: str | None, offset: int | None) -> int | None:
    """Stop dateutil from ignoring a zone name that `_ZONE_SUFFIX` did not match."""
    if name and offset is None:
        raise ValueError(f"zone name {name} is in an unexpected position")
    return offset
