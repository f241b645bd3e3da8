"""Resolution of time zone names and UTC offsets, as exports write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from tzlocal import get_localzone_name

from ghirbal_core.formats.values.parsing import canonicalise_name, normalise_cell
from ghirbal_resources.messages import GhirbalError

_ABBREVIATIONS_BY_OFFSET_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "PDT MST",
    -6: "MDT CST",
    -5: "EST CDT COT PET",
    -4: "EDT AST CLT VET BOT",
    -3: "BRT ART ADT CLST UYT",
    -2: "BRST",
    0: "UTC UT GMT Z WET",
    1: "CET WAT WEST BST IST MEZ",
    2: "EET CEST CAT SAST IST MESZ",
    3: "EEST MSK EAT TRT IDT AST",
    3.5: "IRST",
    4: "GST",
    4.5: "AFT IRDT",
    5: "PKT UZT",
    5.5: "IST",
    6: "ALMT",
    7: "WIB ICT",
    8: "SGT HKT MYT PHT AWST CST",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_ZONES_BY_ARABIC_NAME = {
    canonicalise_name(name): zone_name
    for zone_name, names in {
        "UTC": "غرينتش جرينتش غرينيتش جرينيتش",
        "Asia/Riyadh": "مكة مكة_المكرمة السعودية الرياض",
        "Asia/Amman": "عمان الأردن",
        "Asia/Beirut": "بيروت لبنان",
        "Asia/Damascus": "دمشق سوريا",
        "Asia/Jerusalem": "القدس",
        "Asia/Baghdad": "بغداد العراق",
        "Asia/Qatar": "الدوحة",
        "Asia/Dubai": "دبي أبوظبي الإمارات",
        "Africa/Cairo": "القاهرة مصر",
    }.items()
    for name in names.split()
}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-]?)(\d{1,5})(?::(\d\d)(?::00)?|\.(\d{1,2}))?")
_ZONE_AREAS = (
    "Africa/",
    "America/",
    "Asia/",
    "Atlantic/",
    "Australia/",
    "Europe/",
    "Indian/",
    "Pacific/",
)
_MAX_OFFSET_MINUTES = 14 * 60
_SEASON_WORDS = re.compile(r"(?:Daylight|Summer) Time$")


class UnknownTimeZoneError(Exception):
    """The zone of a time is unknown, or its abbreviation has several meanings."""


def load_time_zone(name: str | None) -> tzinfo:
    """Return the zone with the IANA `name`, in any case. None is UTC."""
    if name is None:
        return UTC
    if (zone := _find_iana_zone(name)) is None:
        raise GhirbalError(
            "“{name}” is not a time zone. Give a name such as Asia/Amman or UTC.", name=name
        )
    return zone


def get_machine_time_zone_name() -> str:
    with suppress(KeyError, ValueError):  # the machine's zone has no IANA name
        return ZoneInfo(get_localzone_name() or "UTC").key
    return "UTC"


@cache
def list_time_zone_titles(language: str) -> dict[str, str]:
    """Return "City (Area/City)" in `language`, by IANA name, for UTC and each zone of a city."""
    from babel.dates import get_timezone_location

    return {"UTC": "UTC"} | {
        name: f"{get_timezone_location(name, language, return_city=True)} ({name})"
        for name in _get_iana_names().values()
        if name.startswith(_ZONE_AREAS)
    }


def resolve_time_zone(name: str, local_time: datetime, default_zone: tzinfo) -> tzinfo | None:
    """Return the zone that `name` gives to the naive `local_time`, or None if it is unknown.

    An ambiguous abbreviation resolves only if one of its offsets is that of `default_zone`.
    """
    candidates = _find_zones(name)
    if len(candidates) > 1:
        default_offset = default_zone.utcoffset(local_time)
        candidates = tuple(zone for zone in candidates if zone.utcoffset(None) == default_offset)
    return candidates[0] if candidates else None


@lru_cache(maxsize=256)
def _find_zones(name: str) -> tuple[tzinfo, ...]:
    name = normalise_cell(name).strip("\"'").replace("\u2212", "-")
    if match := _OFFSET.fullmatch(name):
        minutes = _parse_offset_minutes(*match.groups()[1:])
        if minutes is None or minutes > _MAX_OFFSET_MINUTES:
            return ()
        return (timezone(timedelta(minutes=-minutes if match[1] == "-" else minutes)),)
    if zones := tuple(
        timezone(timedelta(hours=hours))
        for hours, abbreviations in _ABBREVIATIONS_BY_OFFSET_HOURS.items()
        if name.upper() in abbreviations.split()
    ):
        return zones
    zone = _find_iana_zone(
        _get_windows_zone_names().get(_SEASON_WORDS.sub("Standard Time", name))
        or _ZONES_BY_ARABIC_NAME.get(canonicalise_name(name), name)
    )
    return (zone,) if zone else ()


def _parse_offset_minutes(digits: str, minutes: str | None, fraction: str | None) -> int | None:
    """Parse hours, `hhmm` (a spreadsheet saves +0300 as 300), minutes or seconds, in that order."""
    number = int(digits)
    if minutes:
        return 60 * number + int(minutes)
    if len(digits) <= 2 and number <= 14:
        return round(60 * float(f"{digits}.{fraction or 0}"))
    if number <= 1400 and number % 100 in (0, 30, 45):
        return 60 * (number // 100) + number % 100
    if number <= _MAX_OFFSET_MINUTES and number % 15 == 0:
        return number
    return number // 60 if number % 900 == 0 else None


@cache
def _get_iana_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}


def _find_iana_zone(name: str) -> ZoneInfo | None:
    iana_name = "UTC" if name == "UTC" else _get_iana_names().get(name.strip().casefold())
    return ZoneInfo(iana_name) if iana_name else None


@cache
def _get_windows_zone_names() -> dict[str, str]:
    from babel.core import get_global

    return {**get_global("windows_zone_mapping"), "Coordinated Universal Time": "UTC"}
