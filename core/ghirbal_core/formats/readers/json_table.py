"""Reader for JSON files, which produces a column for each key."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

from ghirbal_core.domain.rows import FileNotice, ReadOptions, RejectedLine
from ghirbal_core.formats.platforms.post import PlatformPost
from ghirbal_core.formats.platforms.tweets import LongPostIndex
from ghirbal_core.formats.readers.json_records import (
    ROOT_PATH,
    count_texts_by_path,
    iter_records_at_path,
    normalise_json_path,
)
from ghirbal_core.formats.streams.decoding import TextSource
from ghirbal_core.formats.streams.json_values import JsonValue, iter_json_values
from ghirbal_core.formats.tables.column_roles import infer_role, names_column
from ghirbal_core.formats.tables.record_table import NumberedRecord, build_record_table
from ghirbal_core.formats.tables.table import SAMPLE_ROW_COUNT, InputTable
from ghirbal_core.formats.values.errors import AmbiguousJsonPathError, truncate_cell
from ghirbal_core.formats.values.text_repair import replace_lone_surrogates
from ghirbal_resources.messages import Message

_CONVERSATION_PATH = re.compile("comment|repl|message|post|tweet|thread|تعليق|ردود", re.IGNORECASE)
_MAX_OFFERED_PATHS = 12


def read_json_table(
    source: TextSource, notes_source: TextSource | None, options: ReadOptions
) -> InputTable:
    json_path = normalise_json_path(options.json_path or ROOT_PATH)
    long_posts = None
    if notes_source:
        notes = iter_json_values(notes_source)
        long_posts = LongPostIndex(entry.value for entry in notes if isinstance(entry, JsonValue))
    required_names = [*options.question_ids, *filter(None, [options.label_column])]

    @lru_cache(maxsize=4096)
    def is_required_key(key: str) -> bool:
        return bool(infer_role(key)) or any(names_column(name, key) for name in required_names)

    table = build_record_table(
        source.name, partial(_iter_numbered_records, source, json_path, long_posts), is_required_key
    )
    return _check_unread_paths(table, source, json_path, is_explicit=bool(options.json_path))


def _iter_numbered_records(
    source: TextSource, json_path: str, long_posts: LongPostIndex | None
) -> Iterator[NumberedRecord | RejectedLine]:
    # Each fragment of a long value repeats the post that encloses its replies.
    previous_keys: set[str] = set()
    is_instagram_file = "instagram" in source.name.lower()  # its messages have Messenger's schema
    for entry in iter_json_values(source):
        if isinstance(entry, RejectedLine):
            yield entry
            continue
        if not isinstance(entry.value, dict | list | str):
            yield RejectedLine(source.name, entry.line, Message("It is not a JSON object."))
        keys = set()
        for path, record in iter_records_at_path(entry.value, json_path):
            if entry.is_fragment and isinstance(record, PlatformPost) and record.id:
                keys.add(key := f"{record.conversation_id} {record.id}")
                if entry.is_continuation and key in previous_keys:
                    continue
            elif entry.is_continuation and path == ROOT_PATH and isinstance(record, dict):
                continue
            if (
                is_instagram_file
                and isinstance(record, PlatformPost)
                and record.platform == "messenger"
            ):
                record.platform = "instagram"
            if long_posts and isinstance(record, dict):
                record = long_posts.restore_full_text(record)
            yield entry.line, record
        previous_keys = keys


def _sample_paths(source: TextSource, json_path: str) -> tuple[Counter[str], Counter[str]]:
    """Return the number of texts, and of records that are read, at each path of a sample."""
    text_counts: Counter[str] = Counter()
    record_counts: Counter[str] = Counter()
    values = (entry.value for entry in iter_json_values(source) if isinstance(entry, JsonValue))
    for value in islice(values, SAMPLE_ROW_COUNT):
        text_counts += count_texts_by_path(value)
        record_counts.update(path for path, _ in iter_records_at_path(value, json_path))
        if max(text_counts.total(), record_counts.total()) >= SAMPLE_ROW_COUNT:
            break
    return text_counts, record_counts


def _check_unread_paths(
    table: InputTable, source: TextSource, json_path: str, *, is_explicit: bool
) -> InputTable:
    """Return `table` with an error or a notice for the texts that are in none of its rows."""
    text_counts, record_counts = _sample_paths(source, json_path)
    unread_paths = [
        path
        for path, count in text_counts.most_common()
        if count > 1
        and path not in (*record_counts, ROOT_PATH)
        and not json_path.startswith(f"{path}.")
    ]
    if not unread_paths and not is_explicit:
        return table
    paths = tuple(
        replace_lone_surrogates(path) for path, _ in text_counts.most_common(_MAX_OFFERED_PATHS)
    )
    table = replace(table, json_paths=paths)
    read_count = sum(text_counts[path] for path in record_counts)
    holds_posts = any(
        text_counts[path] > read_count and (read_count <= 1 or _CONVERSATION_PATH.search(path))
        for path in unread_paths
    )
    if not record_counts if is_explicit else holds_posts:
        error = AmbiguousJsonPathError(
            "{file} is JSON of an unknown shape. Say which path holds the posts (--json-path): "
            "{paths}.",
            file=source.name,
            paths=", ".join(map(truncate_cell, paths)),
        )
        return replace(table, error=error)
    notices = (
        Message(
            "The texts under “{path}” are left out.",
            path=truncate_cell(replace_lone_surrogates(path)),
        )
        for path in unread_paths[:_MAX_OFFERED_PATHS]
    )
    return replace(table, notices=tuple(FileNotice(source.name, notice) for notice in notices))
