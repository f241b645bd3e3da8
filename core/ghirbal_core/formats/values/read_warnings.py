"""Warnings that apply to many rows of a file, each reported once with a row count."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum

from ghirbal_core.domain.rows import FileNotice
from ghirbal_resources.messages import Message


class ReadWarning(Enum):
    ROUNDED_ID = Message("A spreadsheet has rounded the ids, so they are left out.")
    UNREADABLE_TIME = Message("Dates that cannot be read are left out.")
    AMBIGUOUS_TIME = Message("Dates whose day and month cannot be told apart are left out.")
    UNKNOWN_TIME_ZONE = Message("Dates whose time zone is unknown or ambiguous are left out.")
    ESTIMATED_TIME = Message(
        "The times are estimates, worked out from words such as “3 months ago”."
    )
    DIFFERING_LABELS = Message("A text with labels that disagree is read once for each label.")
    MODEL_LABEL = Message("Labels that a model gave are left out.")
    UNSUBMITTED_LABEL = Message("Labels that were not submitted, such as drafts, are left out.")
    OTHER_CATEGORY = Message("Labels for categories that are not this project's are left out.")
    REPAIRED_TEXT = Message("Text that was garbled before the file came here has been repaired.")
    DAMAGED_TEXT = Message("Some letters were lost before the file came here, and show as � or ?.")


class ReadWarningCounter:
    def __init__(self, file: str) -> None:
        self._file = file
        self._counts: Counter[ReadWarning] = Counter()
        self._first_lines: dict[ReadWarning, int] = {}

    def add_warning(self, warning: ReadWarning, line: int) -> None:
        self._counts[warning] += 1
        self._first_lines.setdefault(warning, line)

    def iter_notices(self) -> Iterator[FileNotice]:
        for warning, count in self._counts.items():
            message = Message(
                "{remark} Rows: {count:,}, the first on line {line}.",
                remark=warning.value,
                count=count,
                line=self._first_lines[warning],
            )
            yield FileNotice(self._file, message)
