"""Queries for imports and their undoing.

`items.import_id` is the first import that holds an item, and `repeats` lists the others. An
import writes in batches, which no query returns until it is finished.
"""

import time
import uuid
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from ghirbal_core.domain.item import ImportRecord
from ghirbal_core.domain.records import ASSIGNMENT, IMPORT_UNDO
from ghirbal_core.store.decisions import recompute_consensus
from ghirbal_core.store.items import add_revision
from ghirbal_core.store.records import write_record
from ghirbal_core.store.schema import decisions, imports, items, records, repeats
from ghirbal_core.store.transaction import Transaction

_RECORD_COLUMNS = imports.c[
    "id", "uuid", "time", "name", "added", "duplicates", "rejected", "author"
]
_IS_UNDONE = imports.c.uuid.in_(select(records.c.subject).where(records.c.type == IMPORT_UNDO.name))
_HAS_ITEMS = exists().where(items.c.import_id == imports.c.id)


def read_imports(connection: Connection) -> list[ImportRecord]:
    """Return the finished imports. An undone one is included while it has decided items."""
    query = select(*_RECORD_COLUMNS).where(imports.c.finished, ~_IS_UNDONE | _HAS_ITEMS)
    return [ImportRecord(*row) for row in connection.execute(query.order_by(imports.c.id))]


def begin_import(transaction: Transaction, name: str, author: str | None) -> ImportRecord:
    statement = insert(imports).values(
        uuid=uuid.uuid4().hex,
        time=int(time.time()),
        name=name,
        finished=False,
        added=0,
        duplicates=0,
        rejected=0,
        author=author,
    )
    return ImportRecord(
        *transaction.connection.execute(statement.returning(*_RECORD_COLUMNS)).one()
    )


def finish_imports(transaction: Transaction, import_records: Sequence[ImportRecord]) -> None:
    """Store the names and counts of `import_records`, and make them visible."""
    for record in import_records:
        statement = update(imports).where(imports.c.id == record.id)
        transaction.connection.execute(
            statement.values(
                finished=True,
                name=record.name,
                added=record.added_count,
                duplicates=record.duplicate_count,
                rejected=record.rejected_count,
            )
        )
    add_revision(transaction, items_removed=False)


def undo_import(transaction: Transaction, import_record: ImportRecord, author: str | None) -> int:
    """Undo `import_record`. Return the number of its items that stay because they are decided."""
    write_record(transaction, IMPORT_UNDO, import_record.uuid, True, author)
    add_revision(transaction, items_removed=True)
    purge_undone_imports(transaction)
    query = select(func.count()).where(items.c.import_id == import_record.id)
    return transaction.connection.scalar(query) or 0


def purge_undone_imports(transaction: Transaction) -> None:
    """Delete what only undone imports hold. Their rows stay, so that a number is never reused."""
    if _purge_imports(transaction, _IS_UNDONE):
        add_revision(transaction, items_removed=True)
    item_count = select(func.count()).where(items.c.import_id == imports.c.id).scalar_subquery()
    transaction.connection.execute(
        update(imports).where(_IS_UNDONE).values(added=item_count, duplicates=0, rejected=0)
    )


def has_unfinished_imports(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(~imports.c.finished))))


def delete_unfinished_imports(transaction: Transaction) -> None:
    _purge_imports(transaction, ~imports.c.finished)
    transaction.connection.execute(delete(imports).where(~imports.c.finished, ~_HAS_ITEMS))


def _purge_imports(transaction: Transaction, condition: ColumnElement[bool]) -> bool:
    """Delete the decisions of the imports that meet `condition`, and the items that neither
    another import nor a person's work refers to. Return whether any item was moved or deleted.
    """
    connection, import_ids = transaction.connection, select(imports.c.id).where(condition)
    is_imported = decisions.c.action.in_(select(imports.c.uuid).where(condition))
    statement = delete(decisions).where(is_imported).returning(*decisions.c["question", "item_id"])
    recompute_consensus(transaction, connection.execute(statement).all())
    connection.execute(delete(repeats).where(repeats.c.import_id.in_(import_ids)))
    is_purged = items.c.import_id.in_(import_ids)
    next_import_query = select(func.min(repeats.c.import_id)).where(repeats.c.item_id == items.c.id)
    next_import_id = next_import_query.scalar_subquery()
    moved_count = connection.execute(
        update(items).where(is_purged, next_import_id.is_not(None)).values(import_id=next_import_id)
    ).rowcount
    has_decisions = exists().where(decisions.c.item_id == items.c.id)
    has_records = exists().where(records.c.item_id == items.c.id, records.c.type != ASSIGNMENT.name)
    deleted_count = connection.execute(
        delete(items).where(is_purged, ~has_decisions, ~has_records)
    ).rowcount
    return moved_count + deleted_count > 0
