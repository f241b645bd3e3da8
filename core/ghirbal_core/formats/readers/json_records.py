"""Extraction of records from JSON values, and discovery of the paths that hold texts.

A path is the keys that lead to an array, joined by ".". `*` is every key of an object whose keys
are ids, and `$` is the top level.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ghirbal_core.formats.platforms import annotation_tools, tweets
from ghirbal_core.formats.platforms.post import PlatformPost, get_first_text
from ghirbal_core.formats.platforms.registry import read_platform_posts
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects
from ghirbal_core.formats.tables.column_roles import ColumnRole, get_exact_role
from ghirbal_core.formats.tables.record_table import flatten_fields

JsonRecord = JsonObject | PlatformPost

ROOT_PATH = "$"
_ANY_KEY = "*"
_REPLY_KEYS = frozenset({"replies", "comments", "children", "reply_comments", "latestComments"})
# These arrays describe a text, and are not further texts.
_DESCRIPTIVE_KEYS = frozenset(
    {"spans", "tokens", "options", "entities", "hashtags", "relations", "Comments", "errors"}
)
_ARRAY_SYNTAX = re.compile(r"\[\*?\]")
_PROSE = re.compile(r"[^\W\d]\S*+\s++[^\W\d]\S*+\s++[^\W\d]")
_DIGIT = re.compile(r"\d")
_MAX_SAMPLED_ELEMENTS = 1000


def normalise_json_path(path: str) -> str:
    """Return `path` without JSONPath's and jq's syntax, as in `$.data[*].items[]`."""
    return _ARRAY_SYNTAX.sub("", path).strip().removeprefix(ROOT_PATH).strip(".") or ROOT_PATH


def _join_path(path: str, key: str) -> str:
    return key if path == ROOT_PATH else f"{path}.{key}"


def iter_records(value: Any, path: str = ROOT_PATH) -> Iterator[tuple[str, JsonRecord]]:
    """Yield the records in `value`, each with its path: usually `value` itself."""
    if isinstance(value, str):
        yield path, {"text": value}
    elif isinstance(value, list):
        if value and not any(isinstance(child, dict) for child in value):
            yield path, {str(column_number): child for column_number, child in enumerate(value, 1)}
        for child in get_json_objects(value):
            yield from iter_records(child, path)
    elif not isinstance(value, dict):
        return
    elif (records := _read_known_schema(value)) is not None:
        yield from ((path, record) for record in records)
    elif (text_key := _find_text_key(value)) or (children := _unwrap_records(value)) is None:
        yield path, annotation_tools.filter_tool_fields(value)
        if text_key and not _REPLY_KEYS.isdisjoint(value):
            yield from _iter_replies(value, text_key, path)
    else:
        for key, child in children:
            yield from iter_records(child, _join_path(path, key))


def iter_records_at_path(value: Any, target_path: str) -> Iterator[tuple[str, JsonRecord]]:
    """Yield the records at `target_path`. The text of the object around them is their context."""
    if target_path == ROOT_PATH or (
        isinstance(value, dict) and _read_known_schema(value) is not None
    ):
        return iter_records(value)
    return _iter_nested_records(value, target_path)


def _iter_nested_records(value: Any, target_path: str) -> Iterator[tuple[str, JsonRecord]]:
    for element, context in _iter_elements(value, f"{target_path}.", ""):
        for path, record in iter_records(element, target_path):
            if context and isinstance(record, PlatformPost):
                record.context = record.context or context
            elif context and isinstance(record, dict):
                record = {"context": context} | record
            yield path, record


def _iter_elements(value: Any, remaining_path: str, context: str) -> Iterator[tuple[Any, str]]:
    if isinstance(value, list):
        for element in value:
            yield from _iter_elements(element, remaining_path, context)
    elif not remaining_path:
        yield value, context
    elif isinstance(value, dict):
        context = (
            value.get(_find_text_key(value) or "") or get_first_text(value, "title") or context
        )
        for key, child in value.items():
            # A key may itself contain ".".
            for prefix in (f"{key}.", f"{_ANY_KEY}."):
                if remaining_path.startswith(prefix):
                    yield from _iter_elements(child, remaining_path.removeprefix(prefix), context)
                    break


def _read_known_schema(value: JsonObject) -> Iterable[JsonRecord] | None:
    """Return the records of a platform's, tool's or pandas' schema; None for any other `value`."""
    if tweets.is_stream_control_message(value):
        return ()
    if (
        record := annotation_tools.extract_label_studio_fields(value)
        or annotation_tools.extract_argilla_fields(value)
    ) is not None:
        return [record]
    if (
        not tweets.has_exclusive_tweet_key(value)
        and (posts := read_platform_posts(value)) is not None
    ):
        return posts
    if tweets.is_v2_response(value):
        return tweets.iter_response_tweets(value)
    if (tweet := tweets.extract_tweet_fields(value)) is not None:
        return [annotation_tools.filter_tool_fields(tweet)]
    return None if type(value.get("text")) is str else _read_data_frame(value)


def _is_text_key(key: str) -> bool:
    return get_exact_role(key) is ColumnRole.TEXT


def _find_text_key(value: JsonObject) -> str | None:
    if type(value.get("text")) is str:
        return "text"
    return next(
        (key for key, child in value.items() if type(child) is str and _is_text_key(key)), None
    )


def _has_text(value: Any) -> bool:
    return isinstance(value, dict) and bool(_find_text_key(value) or _read_known_schema(value))


def _iter_replies(parent: JsonObject, text_key: str, path: str) -> Iterator[tuple[str, JsonRecord]]:
    """Yield the nested replies that have the schema of `parent`, with its text as their context."""
    for key in sorted(_REPLY_KEYS.intersection(parent)):
        replies, reply_path = parent[key], _join_path(path, key)
        if isinstance(replies, dict):  # Meta's Graph API
            replies, reply_path = replies.get("data"), f"{reply_path}.data"
        for reply in get_json_objects(replies):
            if text_key in reply:
                yield from iter_records({"context": parent[text_key]} | reply, reply_path)


def _is_keyed_by_id(value: JsonObject) -> bool:
    return len(value) > 1 and (
        all(_DIGIT.search(key) for key in value) or all(map(_has_text, value.values()))
    )


def _unwrap_records(value: JsonObject) -> list[tuple[str, Any]] | None:
    """Return each record, with its key, in a wrapper such as `{"statuses": [...]}`; or None."""
    lists = {key: child for key, child in value.items() if isinstance(child, list)}
    is_keyed = _is_keyed_by_id(value)
    if records := [
        (_ANY_KEY if is_keyed else key, record)
        for key, child in lists.items()
        if key not in _DESCRIPTIVE_KEYS and any(map(_has_text, child[:20]))
        for record in child
    ]:
        return records
    if len(value) > 1 and all(map(_has_text, value.values())):
        return [(_ANY_KEY, child) for child in value.values()]
    if len(value) == 1 and lists:
        return [(key, record) for key, child in lists.items() for record in child]
    return None


def _read_data_frame(value: JsonObject) -> list[JsonObject] | None:
    """Convert pandas' split or column-oriented JSON to records; None if `value` is neither."""
    if isinstance(names := value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = [row for row in value["data"] if isinstance(row, list)]
        return [dict(zip(map(str, names), row, strict=False)) for row in rows] or None
    if not all(isinstance(column, dict | list) for column in value.values()):
        return None
    columns = {
        key: {str(row_index): cell for row_index, cell in enumerate(column)}
        if isinstance(column, list)
        else column
        for key, column in value.items()
    }
    texts = next((column for key, column in columns.items() if _is_text_key(key)), None)
    if (
        not texts
        or not all(map(str.isdigit, texts))
        or any(isinstance(text, dict | list) for text in texts.values())
    ):
        return None
    return [{key: column.get(row_key) for key, column in columns.items()} for row_key in texts]


def count_texts_by_path(value: Any) -> Counter[str]:
    """Count the texts in each array of `value`, up to a sample of each.

    Known schemas count whole.
    """
    counts: Counter[str] = Counter()
    _count_texts(value, ROOT_PATH, "", counts, is_element=True)
    return counts


def _count_texts(
    value: Any, path: str, parent_text: str, counts: Counter[str], *, is_element: bool
) -> None:
    if isinstance(value, list):
        for element in value[:_MAX_SAMPLED_ELEMENTS]:
            _count_texts(element, path, parent_text, counts, is_element=True)
    elif isinstance(value, str):
        if is_element and _is_text(path, value, parent_text):
            counts[path] += 1
    elif not isinstance(value, dict):
        return
    elif is_element and (records := _read_known_schema(value)) is not None:
        counts[path] += sum(1 for _ in islice(records, _MAX_SAMPLED_ELEMENTS))
    elif _is_keyed_by_id(value):
        _count_texts(
            list(value.values()), _join_path(path, _ANY_KEY), parent_text, counts, is_element=True
        )
    else:
        if is_element and _has_flattened_text(value, parent_text):
            counts[path] += 1
        text = value.get(_find_text_key(value) or "") or parent_text
        for key, child in value.items():
            if key not in _DESCRIPTIVE_KEYS and isinstance(child, dict | list):
                _count_texts(child, _join_path(path, key), text, counts, is_element=False)


def _has_flattened_text(value: JsonObject, parent_text: str) -> bool:
    fields = {key: child for key, child in value.items() if not isinstance(child, list)}
    return any(_is_text(key, cell, parent_text) for key, cell in flatten_fields(fields))


def _is_text(path: str, value: str, parent_text: str) -> bool:
    """Return whether `value` is a text of its own, and not a name, a code or an excerpt."""
    is_prose = _PROSE.search(value, 0, 300) or (
        value.strip() and _is_text_key(path.rpartition(".")[2])
    )
    return bool(is_prose) and value not in parent_text
