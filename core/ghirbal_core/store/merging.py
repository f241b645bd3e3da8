"""Copying from another project file, attached as `other`. Items match by key, never by id."""

import json
from collections.abc import Iterable

from sqlalchemy import func, select

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.decisions import LABEL_QUESTION
from ghirbal_core.domain.records import ASSIGNMENT, IMPORT_UNDO
from ghirbal_core.store.decisions import recompute_consensus
from ghirbal_core.store.deletion import find_erased_content_in_attached
from ghirbal_core.store.items import add_revision, get_last_item_id, set_last_item_id
from ghirbal_core.store.reviewers import unify_reviewer_names
from ghirbal_core.store.schema import decisions
from ghirbal_core.store.transaction import Transaction

# The UUIDs of the imports that are undone in either file, or unfinished.
_DEAD_IMPORTS_SQL = f"""(
    SELECT subject FROM main.records WHERE type = '{IMPORT_UNDO.name}'
    UNION SELECT uuid FROM other.imports WHERE NOT finished
)"""
_LIVE_IMPORT_IDS_SQL = f"(SELECT id FROM other.imports WHERE uuid NOT IN {_DEAD_IMPORTS_SQL})"
_MATCH_ITEMS_SQL = """
CROSS JOIN other.items AS theirs ON theirs.id = source.item_id
CROSS JOIN main.items AS ours ON ours.key = theirs.key
"""

_IMPORT_COLUMNS = "uuid, time, name, finished, added, duplicates, rejected, author"
_COPY_IMPORTS_SQL = f"""
INSERT OR IGNORE INTO main.imports ({_IMPORT_COLUMNS})
SELECT {_IMPORT_COLUMNS} FROM other.imports WHERE finished ORDER BY id
"""
_RECORD_COLUMNS = "uuid, type, subject, author, time, value, replaces"
_COPY_PROJECT_RECORDS_SQL = f"""
INSERT INTO main.records ({_RECORD_COLUMNS})
SELECT {_RECORD_COLUMNS} FROM other.records
WHERE item_id IS NULL AND uuid NOT IN (SELECT uuid FROM main.records WHERE item_id IS NULL)
"""
_COPY_ITEMS_SQL = f"""
INSERT INTO main.items (id, key, import_id, text, source_id, time, details)
SELECT :last_id + row_number() OVER (ORDER BY theirs.id), theirs.key, ours.id,
    theirs.text, theirs.source_id, theirs.time,
    CASE WHEN theirs.id IN (SELECT value FROM json_each(:quoting_ids))
    THEN json_remove(theirs.details, '$.context') ELSE theirs.details END
FROM other.items AS theirs
CROSS JOIN other.imports AS origin ON origin.id = theirs.import_id AND origin.finished
CROSS JOIN main.imports AS ours ON ours.uuid = origin.uuid
WHERE (:ids IS NULL OR theirs.id IN (SELECT value FROM json_each(:ids)))
AND theirs.key NOT IN (SELECT key FROM main.items)
AND theirs.id NOT IN (SELECT value FROM json_each(:erased_ids))
AND (
    origin.id IN {_LIVE_IMPORT_IDS_SQL}
    OR EXISTS (
        SELECT 1 FROM other.repeats
        WHERE item_id = theirs.id AND import_id IN {_LIVE_IMPORT_IDS_SQL}
    ) OR EXISTS (
        SELECT 1 FROM other.decisions
        WHERE item_id = theirs.id AND action NOT IN {_DEAD_IMPORTS_SQL}
    ) OR EXISTS (
        SELECT 1 FROM other.records WHERE item_id = theirs.id AND type != '{ASSIGNMENT.name}'
    )
)
"""
_COPY_REPEATS_SQL = f"""
INSERT OR IGNORE INTO main.repeats
SELECT ours.id, holder.id FROM (
    SELECT id AS item_id, import_id FROM other.items UNION ALL SELECT * FROM other.repeats
) AS source {_MATCH_ITEMS_SQL}
CROSS JOIN other.imports AS origin ON origin.id = source.import_id
CROSS JOIN main.imports AS holder ON holder.uuid = origin.uuid
WHERE holder.id != ours.import_id AND origin.uuid NOT IN {_DEAD_IMPORTS_SQL}
"""
_COPY_CHECK_DRAWS_SQL = """
INSERT OR IGNORE INTO main.check_draws (uuid, time, kind, imports)
SELECT uuid, time, kind, imports FROM other.check_draws ORDER BY id
"""
_COPY_CHECKS_SQL = f"""
INSERT OR IGNORE INTO main.checks
SELECT ours.id, source.draw, source.rate, source.held_out
FROM other.checks AS source {_MATCH_ITEMS_SQL}
"""


def _build_item_copy_sql(table: str, columns: str, condition: str) -> str:
    source_columns = ", ".join(f"source.{column}" for column in columns.split(", "))
    return f"""
    INSERT OR IGNORE INTO main.{table} (item_id, {columns})
    SELECT ours.id, {source_columns} FROM other.{table} AS source {_MATCH_ITEMS_SQL}
    WHERE {condition} ORDER BY source.id
    """


_COPY_ITEM_RECORDS_SQL = _build_item_copy_sql("records", _RECORD_COLUMNS, "true")
_COPY_DECISIONS_SQL = (
    _build_item_copy_sql(
        "decisions",
        "uuid, action, time, reviewer, kind, label, ruling, replaces, remarks, version, "
        "score_visible, question, options, confirmation",
        f"source.action NOT IN {_DEAD_IMPORTS_SQL}",
    )
    # In format 1, only the file in which a label was confirmed recorded that.
    + "ON CONFLICT DO UPDATE SET confirmation = 1 WHERE excluded.confirmation AND NOT confirmation"
)


def copy_items(transaction: Transaction, ids: Iterable[int] | None = None) -> int:
    """Copy the imports, the project's records, its check sample and the items in `ids` (default:
    all).

    Return the number of items inserted. Those that only an undone import holds are omitted.
    """
    connection = transaction.connection
    connection.exec_driver_sql(_COPY_IMPORTS_SQL)
    connection.exec_driver_sql(_COPY_PROJECT_RECORDS_SQL)
    last_id = get_last_item_id(connection)
    erased_content = find_erased_content_in_attached(connection)
    parameters = {
        "ids": None if ids is None else json.dumps(list(map(int, ids))),
        "last_id": last_id,
        "erased_ids": json.dumps(erased_content.item_ids),
        "quoting_ids": json.dumps(erased_content.quoting_ids),
    }
    added_count = connection.exec_driver_sql(_COPY_ITEMS_SQL, parameters).rowcount
    set_last_item_id(transaction, last_id + added_count)
    for statement in (_COPY_REPEATS_SQL, _COPY_CHECK_DRAWS_SQL, _COPY_CHECKS_SQL):
        connection.exec_driver_sql(statement)
    add_revision(transaction, items_removed=False)
    transaction.changes.kinds |= ChangeKind.RECORDS | ChangeKind.CHECK_SAMPLE
    return added_count


def copy_decisions(transaction: Transaction) -> int:
    """Copy the decisions and records on the items that exist here.

    Return the number of decisions on labels that were inserted.
    """
    connection = transaction.connection
    last_decision_id = connection.scalar(select(func.max(decisions.c.id))) or 0
    connection.exec_driver_sql(_COPY_DECISIONS_SQL)
    connection.exec_driver_sql(_COPY_ITEM_RECORDS_SQL)
    query = select(*decisions.c["question", "item_id"]).where(decisions.c.id > last_decision_id)
    added_keys = connection.execute(query).all()
    recompute_consensus(transaction, added_keys)
    other_names = connection.exec_driver_sql("SELECT name FROM other.reviewers").scalars().all()
    unify_reviewer_names(transaction, other_names)
    return sum(question == LABEL_QUESTION for question, _ in added_keys)


def copy_version(transaction: Transaction, version_number: int) -> None:
    transaction.connection.exec_driver_sql(
        "INSERT INTO main.versions SELECT * FROM other.versions WHERE number = ?", (version_number,)
    )


def copy_tombstones(transaction: Transaction) -> None:
    """Make a new copy refuse the posts that its original has erased."""
    transaction.connection.exec_driver_sql("INSERT INTO main.erased SELECT * FROM other.erased")
