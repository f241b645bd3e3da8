"""Queries for records of every `RecordType`."""

import json
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, exists, func, select

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.records import Record, RecordType, resolve_records
from ghirbal_core.store.database import insert_rows
from ghirbal_core.store.schema import build_in_clause, records
from ghirbal_core.store.transaction import Transaction


def write_record(
    transaction: Transaction,
    record_type: RecordType,
    subject: str,
    value: object,
    author: str | None,
    item_ids: Iterable[int] | None = None,
) -> None:
    """Store the JSON `value` for `subject`, superseding its earlier records. None removes it.

    With `item_ids`, store one record for each item.
    """
    query = select(records.c.item_id, records.c.uuid).where(
        records.c.type == record_type.name, records.c.subject == subject
    )
    target_ids = [None] if item_ids is None else list(dict.fromkeys(map(int, item_ids)))
    superseded_uuids: dict[int | None, list[str]] = defaultdict(list)
    for item_id, record_uuid in transaction.connection.execute(query):
        superseded_uuids[item_id].append(record_uuid)
    value_json = None if value is None else json.dumps(value, ensure_ascii=False)
    fields = (uuid.uuid4().hex, record_type.name, subject, author, int(time.time()), value_json)
    rows: list[tuple[object, ...]] = [
        (None, item_id, *fields, " ".join(superseded_uuids.get(item_id, ())))
        for item_id in target_ids
    ]
    insert_rows(transaction.connection, records, rows, "ABORT")
    transaction.changes.kinds |= ChangeKind.RECORDS


def read_records(
    connection: Connection, record_type: RecordType, item_ids: Iterable[int] | None = None
) -> list[Record]:
    """Return the active records of `record_type`, oldest first; if given, only of `item_ids`."""
    query = select(records).where(records.c.type == record_type.name)
    if item_ids is not None:
        query = query.where(build_in_clause(records.c.item_id, item_ids))
    history = (
        Record(
            row.uuid,
            row.subject,
            row.item_id,
            row.author,
            row.time,
            tuple(row.replaces.split()),
            row.value and json.loads(row.value),
        )
        for row in connection.execute(query).all()
    )
    return resolve_records(history, record_type.conflict_rule)


def read_record_item_ids(connection: Connection, record_type: RecordType) -> list[int]:
    """Return the ids of the items that have any record of `record_type`, active or not."""
    query = select(func.json_group_array(records.c.item_id.distinct())).where(
        records.c.type == record_type.name
    )
    return list(json.loads(connection.execute(query).scalar_one()))


def has_records(connection: Connection, record_type: RecordType, subject: str) -> bool:
    """Return whether `subject` has any record, active or not."""
    conditions = records.c.type == record_type.name, records.c.subject == subject
    return bool(connection.scalar(select(exists().where(*conditions))))
