"""Queries for each label's training status, queries and pseudo-labels."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, delete, select, update

from ghirbal_core.domain.decisions import LABEL_QUESTION, ConsensusStatus
from ghirbal_core.store.database import insert_rows
from ghirbal_core.store.schema import (
    build_in_clause,
    lessons,
    pseudo_labels,
    queries,
    standings,
)
from ghirbal_core.store.transaction import Transaction

# (item id, label, training status, number of the version that set the status)
TrainingStatusRow = tuple[int, str, int, int]


def read_training_statuses(connection: Connection) -> list[TrainingStatusRow]:
    return [(row[0], row[1], row[2], row[3]) for row in connection.execute(select(lessons))]


def write_training_statuses(transaction: Transaction, rows: Iterable[TrainingStatusRow]) -> None:
    insert_rows(transaction.connection, lessons, list(rows), "REPLACE")


def set_status_by_version(
    transaction: Transaction, version_numbers: Iterable[int], status: int
) -> None:
    statement = update(lessons).where(build_in_clause(lessons.c.version, version_numbers))
    transaction.connection.execute(statement.values(fate=int(status)))


def delete_training_statuses(transaction: Transaction, item_ids: Iterable[int]) -> None:
    transaction.connection.execute(
        delete(lessons).where(build_in_clause(lessons.c.item_id, item_ids))
    )


def read_pseudo_labels(connection: Connection) -> dict[int, str]:
    """Return the pseudo-labels of undecided items, by item id."""
    answered_ids = select(standings.c.item_id).where(
        standings.c.question == LABEL_QUESTION, standings.c.status != int(ConsensusStatus.UNDECIDED)
    )
    rows = connection.execute(
        select(pseudo_labels).where(pseudo_labels.c.item_id.not_in(answered_ids))
    )
    return {row[0]: row[1] for row in rows}


def replace_pseudo_labels(transaction: Transaction, labels_by_item_id: Mapping[int, str]) -> None:
    transaction.connection.execute(delete(pseudo_labels))
    insert_rows(transaction.connection, pseudo_labels, list(labels_by_item_id.items()), "ABORT")


def read_query_ids(connection: Connection) -> list[int]:
    """Return the ids of the items that the query strategy selected for labelling, best first."""
    return list(connection.scalars(select(queries.c.item_id).order_by(queries.c.rank)))


def write_query_ids(transaction: Transaction, item_ids: Iterable[int]) -> None:
    transaction.connection.execute(delete(queries))
    rows: list[tuple[object, ...]] = [(item_id, rank) for rank, item_id in enumerate(item_ids)]
    insert_rows(transaction.connection, queries, rows, "IGNORE")
