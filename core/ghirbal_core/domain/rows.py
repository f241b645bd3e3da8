"""Value types that file readers yield and file writers accept."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ghirbal_models.text.forms import join_claim
from ghirbal_resources.messages import Message

# The stored key of each metadata field, in field order.
_METADATA_KEYS = (
    "language",
    "author",
    "followers",
    "likes",
    "retweets",
    "is_reply",
    "is_retweet",
    "truncated",
    "context",
    "link",
    "claim",
    "platform",
    "is_time_estimated",
)


@dataclass(frozen=True, slots=True)
class ItemMetadata:
    """A tweet's attributes other than its text, id and time. None means absent from the source."""

    language: str | None = None
    author: str | None = None
    followers: int | None = None
    likes: int | None = None
    retweets: int | None = None
    is_reply: bool | None = None
    is_retweet: bool | None = None
    truncated: bool | None = None
    context: str | None = None  # the quoted or parent tweet's text
    link: str | None = None
    claim: str | None = None  # the claim that the text is classified against, in a pair task
    platform: str | None = None  # in lower case, such as "telegram"
    is_time_estimated: bool | None = None  # derived from a relative time, such as "3 months ago"

    def to_json(self) -> dict[str, object]:
        """Return the stated fields under their stored keys."""
        fields = {
            "language": self.language,
            "author": self.author,
            "followers": self.followers,
            "likes": self.likes,
            "retweets": self.retweets,
            "is_reply": self.is_reply,
            "is_retweet": self.is_retweet,
            "truncated": self.truncated,
            "context": self.context,
            "link": self.link,
            "claim": self.claim,
            "platform": self.platform,
            "is_time_estimated": self.is_time_estimated,
        }
        return {key: value for key, value in fields.items() if value is not None}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> ItemMetadata:
        return cls(*map(fields.get, _METADATA_KEYS))


EMPTY_METADATA = ItemMetadata()


@dataclass(frozen=True, slots=True)
class InputRow:
    """One unmodified input text. `text` may be empty, so that scoring outputs every input row."""

    text: str
    source_id: str | None = None
    time: int | None = None  # Unix seconds
    label: str | None = None  # a human label; one of the task's labels
    details: ItemMetadata = EMPTY_METADATA
    file: str = ""
    line: int = 0
    # Option ids by question id, as the file spells them. A row with no label may have them.
    answers: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    note: str | None = None
    corrected_text: str | None = None
    label_source: str | None = None
    reviewers: tuple[str, ...] = ()

    @property
    def model_input(self) -> str:
        """The text to classify, preceded by its claim if it has one."""
        return join_claim(self.text, self.details.claim)


@dataclass(frozen=True, slots=True)
class RejectedLine:
    """An input line that could not be parsed into a row."""

    file: str
    line: int
    reason: Message


@dataclass(frozen=True, slots=True)
class FileNotice:
    """A warning about a file, such as ids that a spreadsheet rounded."""

    file: str
    message: Message


@dataclass(frozen=True)
class ReadOptions:
    """Options for reading a file. A column is a name or a 1-based number; None means detect it."""

    text_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None
    label_map: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    claim_column: str | None = None
    time_zone: str | None = None  # of times that name no zone; None is the project's, or UTC
    json_path: str | None = None  # the keys that lead to the records, joined by "."
    question_ids: tuple[str, ...] = ("targets",)  # the columns to read into `InputRow.answers`


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's output for one text. Without a score, only `queue` and `signals` may be set."""

    predicted: str | None
    probabilities: tuple[float, ...] | None  # in the order of the task's labels
    spread: float | None
    queue: str
    non_native_share: float | None = None  # of an essay's sentences
    signals: tuple[float, ...] | None = None  # in the order of `SIGNALS`
    # The probabilities of further questions' options, by column name. NaN means unknown.
    answers: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ExportRecord:
    """One row to export. `label` is a human label; model output is only in `prediction`."""

    text: str
    source_id: str | None = None
    time: int | None = None
    label: str | None = None
    label_source: str | None = None  # "reviewer" or "imported"
    reviewers: tuple[str, ...] = ()
    answers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by question id
    note: str | None = None
    corrected_text: str | None = None
    details: ItemMetadata = EMPTY_METADATA
    prediction: Prediction | None = None
    suspicion: float | None = None
    escalation_status: str | None = None
    escalation_reference: str | None = None
