"""The interface between each platform's reader and the table that is built from its posts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ghirbal_core.formats.platforms.tweets import JsonObject, get_nested_value


@dataclass(slots=True)
class PlatformPost:
    """One post, comment or message. `text` is plain text, and is empty for a photo or a sticker."""

    platform: str
    text: str
    id: object = None
    time: object = None  # in any form that `parse_timestamp` reads
    author: object = None
    context: str | None = None  # the parent's text, or the caption
    parent_id: object = None  # its text replaces `context`, if it is earlier in the file
    conversation_id: object = None  # the scope of `id` and `parent_id`, where ids repeat
    likes: object = None
    reposts: object = None
    link: object = None
    language: object = None
    is_repost: bool | None = None
    is_time_estimated: bool | None = None
    is_notice: bool = False  # written by the platform, such as "X joined the group"
    record: JsonObject = field(default_factory=dict)  # the source, which may have a label added


# Returns the posts in a JSON object, or None if the object does not have the platform's schema.
PlatformReader = Callable[[JsonObject], Iterable[PlatformPost] | None]


def get_first_value(record: Any, *paths: str) -> Any:
    """Return the first value in `record` that is neither null nor "".

    A path joins keys with ".".
    """
    for path in paths:
        value = _get_value(record, path)
        if value is not None and value != "":
            return value
    return None


def get_first_text(record: Any, *paths: str) -> str:
    """Return the first non-empty string at one of `paths` in `record`, or ""."""
    for path in paths:
        if isinstance(value := _get_value(record, path), str) and value:
            return value
    return ""


def _get_value(record: Any, path: str) -> Any:
    if "." in path:
        return get_nested_value(record, *path.split("."))
    return record.get(path) if isinstance(record, dict) else None


def get_first_object(values: Any) -> JsonObject:
    """Return the first element of `values` if it is an array of objects, or else `{}`."""
    is_object_array = isinstance(values, list) and values and isinstance(values[0], dict)
    return values[0] if is_object_array else {}
