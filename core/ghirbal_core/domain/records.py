"""Records: whatever a person made other than decisions and imports.

Records are only ever added. An edit or a removal is a further record that lists those it
supersedes, so a merge is a union, and its result does not depend on the order of the copies.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class ConflictRule(Enum):
    """Which of the records that different copies made for one subject stay active.

    Under either rule, an edit outweighs a concurrent removal.
    """

    LATEST = auto()  # the one with the latest time; ties go to the higher UUID
    UNION = auto()  # all of them


@dataclass(frozen=True)
class RecordType:
    name: str  # stored in project files
    conflict_rule: ConflictRule


@dataclass(frozen=True, slots=True)
class Record:
    uuid: str  # shared by the records that one action made for several items
    subject: str
    item_id: int | None  # None for a record about the whole project
    author: str | None
    time: int
    superseded_uuids: tuple[str, ...]
    value: Any  # a JSON value; None removes the subject


# The subject is an import's UUID. Nothing supersedes it: the file is imported again instead.
IMPORT_UNDO = RecordType("import_undo", ConflictRule.UNION)
# One for each item. The subject is the reviewer's key.
ASSIGNMENT = RecordType("assignment", ConflictRule.UNION)


def resolve_records(records: Iterable[Record], conflict_rule: ConflictRule) -> list[Record]:
    """Return the active ones of `records`, which are of one type, oldest first."""
    histories: dict[tuple[str, int | None], list[Record]] = defaultdict(list)
    for record in sorted(records, key=_get_sort_key):
        histories[record.subject, record.item_id].append(record)
    active_records = []
    for history in histories.values():
        superseded_uuids = {uuid for record in history for uuid in record.superseded_uuids}
        heads = [
            record
            for record in history
            if record.uuid not in superseded_uuids and record.value is not None
        ]
        active_records += heads[-1:] if conflict_rule == ConflictRule.LATEST else heads
    return sorted(active_records, key=_get_sort_key)


def _get_sort_key(record: Record) -> tuple[int, str]:
    return record.time, record.uuid
