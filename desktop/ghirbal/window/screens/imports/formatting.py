"""Formats the platforms and date range of a file or an import."""

from collections.abc import Sequence
from datetime import tzinfo

from ghirbal.window.toolkit.localisation import (
    format_timestamp,
    join_isolated,
    tr,
    translate_term,
)


def format_platforms(platforms: Sequence[str]) -> str:
    return join_isolated(*map(translate_term, platforms)) if platforms else ""


def format_time_range(time_range: tuple[int, int] | None, zone: tzinfo) -> str:
    if time_range is None:
        return tr("No dates")
    first, last = (format_timestamp(time, zone, with_time=False) for time in time_range)
    return first if first == last else tr("{first} to {last}", first=first, last=last)
