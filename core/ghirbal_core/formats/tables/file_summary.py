"""The counts, platforms and date range of a file's posts, shown before it is imported."""

from collections.abc import Iterable
from dataclasses import dataclass

from ghirbal_core.domain.rows import FileNotice, InputRow, RejectedLine
from ghirbal_resources.messages import Message


@dataclass(frozen=True)
class FileSummary:
    post_count: int
    rejected_count: int
    platforms: tuple[str, ...]
    time_range: tuple[int, int] | None  # the earliest and latest Unix times
    has_estimated_times: bool
    notices: tuple[Message, ...]
    is_complete: bool  # False if it describes only the start of the file


def summarise_rows(
    entries: Iterable[InputRow | RejectedLine | FileNotice], max_row_count: int
) -> FileSummary:
    """Summarise `entries`, up to `max_row_count` rows and rejected lines."""
    post_count = rejected_count = 0
    platforms: set[str] = set()
    times: list[int] = []
    notices: list[Message] = []
    has_estimated_times, is_complete = False, True
    for entry in entries:
        if isinstance(entry, FileNotice):
            notices.append(entry.message)
        elif post_count + rejected_count >= max_row_count:
            is_complete = False
            break
        elif isinstance(entry, RejectedLine) or not entry.text.strip():
            rejected_count += 1
        else:
            post_count += 1
            platforms.add(entry.details.platform or "")
            times += [] if entry.time is None else [entry.time]
            has_estimated_times |= bool(entry.details.is_time_estimated)
    return FileSummary(
        post_count,
        rejected_count,
        tuple(sorted(platforms - {""})),
        (min(times), max(times)) if times else None,
        has_estimated_times,
        tuple(notices),
        is_complete,
    )
