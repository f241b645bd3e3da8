"""Construction of a table from JSON records or platform posts, with a column for each key."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice

from ghirbal_core.domain.rows import RejectedLine
from ghirbal_core.formats.platforms.post import PlatformPost
from ghirbal_core.formats.platforms.tweets import JsonObject
from ghirbal_core.formats.tables.column_roles import ANNOTATION_ROLES, infer_role
from ghirbal_core.formats.tables.parent_texts import ParentTextCache
from ghirbal_core.formats.tables.table import (
    SAMPLE_ROW_COUNT,
    InputTable,
    NumberedCells,
    OmittedRecord,
    format_cell,
)
from ghirbal_core.formats.values import limits
from ghirbal_core.formats.values.errors import truncate_cell
from ghirbal_core.formats.values.text_repair import replace_lone_surrogates
from ghirbal_resources.messages import Message

NumberedRecord = tuple[int, JsonObject | PlatformPost]  # a line number, and the record on it

_NOTICE_MESSAGE = Message("It is a notice, not a post.")
_NO_TEXT_MESSAGE = Message("It has no text.")


def build_record_table(
    file: str,
    iter_records: Callable[[], Iterable[NumberedRecord | RejectedLine]],
    is_required_key: Callable[[str], object] = infer_role,
) -> InputTable:
    """Return the table of `iter_records`.

    A key that first appears after the sampled rows gets a column only if `is_required_key`.
    """
    column_names: list[str] = []
    column_indices: dict[str, int] = {}

    def build_cells(fields: JsonObject, include_unknown_keys: bool) -> list[str]:
        cells = [""] * len(column_names)
        for key, cell in flatten_fields(fields):
            if key in column_indices:
                cells[column_indices[key]] = cell
            elif len(column_names) < limits.MAX_COLUMNS and (
                include_unknown_keys or is_required_key(key)
            ):
                column_indices[key] = len(column_names)
                column_names.append(replace_lone_surrogates(key))
                cells.append(cell)
        return cells

    def iter_lines(*, include_unknown_keys: bool = False) -> Iterator[NumberedCells | RejectedLine]:
        parent_texts = ParentTextCache()
        for entry in iter_records():
            if isinstance(entry, RejectedLine):
                yield entry
                continue
            line_number, record = entry
            if isinstance(record, PlatformPost):
                if record.is_notice or not record.text.strip():
                    yield OmittedRecord(file, line_number, _describe_omission(record))
                    continue
                record = _build_post_fields(record, parent_texts)
            yield line_number, build_cells(record, include_unknown_keys)

    rows = (line[1] for line in iter_lines(include_unknown_keys=True) if isinstance(line, tuple))
    return InputTable(file, column_names, list(islice(rows, SAMPLE_ROW_COUNT)), iter_lines)


def flatten_fields(fields: JsonObject, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in fields.items():
        if value is None:
            yield prefix + key, ""
        elif type(value) is dict:
            yield from flatten_fields(value, f"{prefix}{key}.")
        else:
            cell = value if type(value) is str else format_cell(value)
            yield prefix + key, cell if cell.isascii() else replace_lone_surrogates(cell)


def _describe_omission(post: PlatformPost) -> Message:
    """Return why `post` is left out, with its id: the posts of one JSON value share a line."""
    reason = _NOTICE_MESSAGE if post.is_notice else _NO_TEXT_MESSAGE
    if not post.id:
        return reason
    post_id = truncate_cell(replace_lone_surrogates(str(post.id))[-60:])
    return Message("{reason} Its id is {id}.", reason=reason, id=post_id)


@lru_cache(maxsize=1024)
def _is_extra_key(key: str) -> bool:
    """Return whether `key` could be one that a person added, and cannot replace a post's field."""
    role_match = infer_role(key)
    return role_match is None or role_match[0] in ANNOTATION_ROLES


def _build_post_fields(post: PlatformPost, parent_texts: ParentTextCache) -> JsonObject:
    parent_text = post.parent_id and parent_texts.get_text(
        f"{post.conversation_id} {post.parent_id}"
    )
    if post.id:
        parent_texts.add_text(f"{post.conversation_id} {post.id}", post.text)
    fields = {
        "text": post.text,
        "id": post.id,
        "created_at": post.time,
        "platform": post.platform,
        "context": parent_text or post.context or None,
        "username": post.author or None,
        "likes": post.likes,
        "retweets": post.reposts,
        "link": post.link,
        "lang": post.language,
        "is_reply": True if post.parent_id else None,
        "is_retweet": post.is_repost or None,
        "time_estimated": post.is_time_estimated,
    }
    return {key: value for key, value in fields.items() if value is not None} | {
        key: value
        for key, value in post.record.items()
        if type(value) is not dict and _is_extra_key(key) and value != []
    }
