"""What a transaction changed."""

from dataclasses import dataclass, field
from enum import Flag, auto

from ghirbal_core.domain.decisions import Consensus


class ChangeKind(Flag):
    NONE = 0
    DECISIONS = auto()
    ITEMS = auto()  # an import, a merge or an erasure
    MODEL = auto()  # another version, pack or threshold
    SETTINGS = auto()  # the project's configuration, such as the experts or the guide
    RECORDS = auto()  # such as assignments
    CHECK_SAMPLE = auto()
    CODEBOOK = auto()  # always with MODEL; the task may have other labels
    ANSWERS = auto()  # always with DECISIONS: some were on further questions
    SCORES = auto()  # background progress, which no transaction stores
    FILTER = auto()  # the window's topic, platform or date range, which is not stored either


@dataclass
class ChangeSet:
    """`consensus_by_id` holds the new consensus on each label that changed.

    It may be incomplete if `kinds` includes `ITEMS`.
    """

    kinds: ChangeKind = ChangeKind.NONE
    items_removed: bool = False
    consensus_by_id: dict[int, Consensus] = field(default_factory=dict)
