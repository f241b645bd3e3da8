"""Queries for items."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from sqlalchemy import Connection, func, select

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.item import Item
from ghirbal_core.domain.rows import EMPTY_METADATA, InputRow, ItemMetadata
from ghirbal_core.store.database import insert_rows
from ghirbal_core.store.schema import (
    IS_VISIBLE_ITEM,
    UNFINISHED_ITEM_IDS,
    build_id_parameters,
    build_in_clause,
    items,
    repeats,
)
from ghirbal_core.store.settings import read_setting, write_setting
from ghirbal_core.store.transaction import Transaction

_TEXT_HASH_BYTES = 10
_ITEM_COLUMNS = items.c["id", "import_id", "text", "source_id", "time", "details"]
_ITEMS_JSON_QUERY = select(func.json_group_array(func.json_array(*_ITEM_COLUMNS))).where(
    build_in_clause(items.c.id)
)
_JSON_CHUNK_SIZE = 512  # items; keeps a chunk within SQLite's string length limit


def compute_item_key(model_input: str, source_id: str | None, time: int | None) -> bytes:
    """Return an item's unique key.

    It hashes the exact `model_input`, so a change of normalisation cannot split or merge items.

    The prefix depends only on `model_input`, so items with equal text are adjacent in the SQL
    index.
    """
    return blake2b(model_input.encode(), digest_size=_TEXT_HASH_BYTES).digest() + _hash_origin(
        source_id, time
    )


def _compute_row_key(row: InputRow) -> bytes:
    # An estimated time depends on the day of the import.
    time = None if row.details.is_time_estimated else row.time
    return compute_item_key(row.model_input, row.source_id, time)


def _hash_origin(source_id: str | None, time: int | None) -> bytes:
    origin = f"id {source_id}" if source_id else f"time {time}"
    return blake2b(origin.encode(), digest_size=8).digest()


def compute_key_without_source_id(key: bytes, time: int | None) -> bytes:
    """Return the key of a duplicate row with the same text and `time` but no source id."""
    return key[:_TEXT_HASH_BYTES] + _hash_origin(None, time)


def _serialise_metadata(details: ItemMetadata) -> str | None:
    if details is EMPTY_METADATA:
        return None
    present_fields = details.to_json()
    return json.dumps(present_fields, ensure_ascii=False) if present_fields else None


def read_ids_by_key(connection: Connection, keys: Sequence[bytes]) -> dict[bytes, int]:
    placeholders = ",".join("?" * len(keys))
    result = connection.exec_driver_sql(
        f"SELECT key, id FROM items WHERE key IN ({placeholders})", (*keys,)
    )
    return {row[0]: row[1] for row in result.all()}


def _read_ids_ignoring_source_id(connection: Connection, keys: Sequence[bytes]) -> dict[bytes, int]:
    """Return the lowest item id for each text and time, ignoring source ids, for the texts of
    `keys`.
    """
    prefixes = {key[:_TEXT_HASH_BYTES] for key in keys}
    if not prefixes:
        return {}
    result = connection.exec_driver_sql(
        f"SELECT column1, time, min(id) FROM (VALUES {','.join(['(?,?)'] * len(prefixes))})"
        " CROSS JOIN items ON key BETWEEN column1 AND column2 GROUP BY column1, time",
        tuple(bound for prefix in prefixes for bound in (prefix, prefix + b"\xff" * 8)),
    )
    return {
        compute_key_without_source_id(prefix, time): item_id
        for prefix, time, item_id in result.all()
    }


def _compute_distinct_keys(connection: Connection, rows: Sequence[InputRow]) -> list[bytes]:
    """Return the key of each row. One that would repeat another platform's post gets its own.

    Otherwise the platform is no part of a key, so that a table without it finds the same items.
    """
    keys = [_compute_row_key(row) for row in rows]
    indices = [index for index, row in enumerate(rows) if row.details.platform]
    if not indices:
        return keys
    stored_ids = _find_existing_ids(
        connection, [keys[index] for index in indices], [rows[index] for index in indices]
    )
    query = select(items.c.id, func.json_extract(items.c.details, "$.platform"))
    result = connection.execute(
        query.where(build_in_clause(items.c.id)), build_id_parameters(list(stored_ids.values()))
    )
    platforms_by_id = {row[0]: row[1] for row in result}
    platforms = {key: platforms_by_id[item_id] for key, item_id in stored_ids.items()}
    for index in indices:
        key, row, platform = keys[index], rows[index], rows[index].details.platform
        if platforms.setdefault(key, platform) not in (platform, None):
            keys[index] = key[:_TEXT_HASH_BYTES] + _hash_origin(f"{platform} {key.hex()}", None)
        elif row.source_id:
            platforms.setdefault(compute_key_without_source_id(key, row.time), platform)
    return keys


def _find_existing_ids(
    connection: Connection, keys: Sequence[bytes], rows: Sequence[InputRow]
) -> dict[bytes, int]:
    """Map each of `keys` that is already stored to its item id."""
    existing_ids = read_ids_by_key(connection, keys)
    pairs = zip(keys, rows, strict=True)
    unmatched_keys = [key for key, row in pairs if not row.source_id and key not in existing_ids]
    duplicate_ids = _read_ids_ignoring_source_id(connection, unmatched_keys)
    return existing_ids | {
        key: duplicate_ids[key] for key in unmatched_keys if key in duplicate_ids
    }


def add_items(
    transaction: Transaction, import_id: int, rows: Sequence[InputRow]
) -> list[tuple[int, bool]]:
    """Insert the new `rows`.

    Return (item id, is new) for each row.
    """
    connection = transaction.connection
    keys = _compute_distinct_keys(connection, rows)
    existing_ids = _find_existing_ids(connection, keys, rows)
    repeat_rows: list[tuple[object, ...]] = [
        (item_id, import_id) for item_id in existing_ids.values()
    ]
    insert_rows(connection, repeats, repeat_rows, "IGNORE")
    any_source_id_missing = not all(row.source_id for row in rows)
    last_id = get_last_item_id(connection)
    new_rows: list[tuple[object, ...]] = []
    results = []
    for key, row in zip(keys, rows, strict=True):
        is_new = key not in existing_ids
        if is_new:
            existing_ids[key] = last_id = last_id + 1
            if any_source_id_missing and row.source_id:
                existing_ids.setdefault(compute_key_without_source_id(key, row.time), last_id)
            new_rows.append(
                (
                    last_id,
                    key,
                    import_id,
                    row.text,
                    row.source_id,
                    row.time,
                    _serialise_metadata(row.details),
                )
            )
        results.append((existing_ids[key], is_new))
    insert_rows(connection, items, new_rows, "ABORT")
    set_last_item_id(transaction, last_id)
    return results


def get_last_item_id(connection: Connection) -> int:
    """Return the highest id that an item has ever had. Ids are never reused."""
    return int(read_setting(connection, "last_item_id", 0))


def set_last_item_id(transaction: Transaction, item_id: int) -> None:
    write_setting(transaction.connection, "last_item_id", item_id)


def count_items(connection: Connection) -> int:
    stored_count, unfinished_count = (
        select(func.count()).select_from(source).scalar_subquery()
        for source in (items, UNFINISHED_ITEM_IDS.subquery())
    )
    return connection.scalar(select(stored_count - unfinished_count)) or 0


@dataclass(frozen=True)
class SerialisedItems:
    """Items as JSON from SQLite.

    Deserialising is most of the cost, so it can be left to a worker.
    """

    ids: Sequence[int]
    json_chunks: Sequence[str]

    def deserialise_items(self) -> list[Item]:
        """Return the items in the order of `ids`, omitting deleted ones."""
        rows_by_id = {row[0]: row for chunk in self.json_chunks for row in json.loads(chunk)}
        ordered_rows = filter(None, map(rows_by_id.get, self.ids))
        return [
            Item(row[0], row[1], row[2], row[3], row[4], _deserialise_metadata(row[5]))
            for row in ordered_rows
        ]


def read_items(connection: Connection, ids: Sequence[int]) -> SerialisedItems:
    batches = (
        ids[start : start + _JSON_CHUNK_SIZE] for start in range(0, len(ids), _JSON_CHUNK_SIZE)
    )
    results = (
        connection.execute(_ITEMS_JSON_QUERY, build_id_parameters(batch_ids))
        for batch_ids in batches
    )
    return SerialisedItems(ids, [result.scalar_one() for result in results])


def _deserialise_metadata(metadata_json: str | None) -> ItemMetadata:
    return ItemMetadata.from_json(json.loads(metadata_json)) if metadata_json else EMPTY_METADATA


def read_index_columns(connection: Connection, after_id: int, default_time: int) -> list[list[int]]:
    """Return the id, import id and time columns of finished imports' items with an id above
    `after_id`.
    """
    columns = (items.c.id, items.c.import_id, func.coalesce(items.c.time, default_time))
    query = select(*map(func.json_group_array, columns)).where(
        items.c.id > after_id, IS_VISIBLE_ITEM
    )
    return [json.loads(column) for column in connection.execute(query).one()]


def group_ids_by_platform(connection: Connection, after_id: int) -> dict[str, list[int]]:
    """Return the ids above `after_id` by platform, omitting items that have none."""
    platform = func.json_extract(items.c.details, "$.platform").label("platform")
    query = select(platform, func.json_group_array(items.c.id)).where(
        items.c.id > after_id, IS_VISIBLE_ITEM, items.c.details.is_not(None)
    )
    return {
        name: json.loads(ids) for name, ids in connection.execute(query.group_by(platform)) if name
    }


def read_import_ids(connection: Connection) -> list[list[int]]:
    """Return the id and import id columns of all items."""
    query = select(*map(func.json_group_array, items.c["id", "import_id"]))
    return [json.loads(column) for column in connection.execute(query).one()]


def find_item_id(connection: Connection, row: InputRow) -> int:
    """Return the id of the item that the imported `row` created or duplicated."""
    (item_id,) = _find_existing_ids(connection, [_compute_row_key(row)], [row]).values()
    return int(item_id or 0)


def read_revision_ids(connection: Connection) -> list[str]:
    """Return the revisions since the last deletion.

    A cache built at one of them lacks only newer items.
    """
    return list(read_setting(connection, "stamps", [""]))


def add_revision(transaction: Transaction, *, items_removed: bool) -> None:
    valid_revision_ids = [] if items_removed else read_revision_ids(transaction.connection)[-200:]
    write_setting(transaction.connection, "stamps", [*valid_revision_ids, uuid.uuid4().hex])
    transaction.changes.items_removed |= items_removed
    transaction.changes.kinds |= ChangeKind.ITEMS
