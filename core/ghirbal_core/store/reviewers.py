"""Reviewers' names. A project stores one spelling for each reviewer key."""

from collections.abc import Iterable

from sqlalchemy import Connection, select, update

from ghirbal_core.domain.decisions import get_reviewer_key
from ghirbal_core.store.database import insert_rows
from ghirbal_core.store.decisions import recompute_consensus
from ghirbal_core.store.schema import decisions, reviewers
from ghirbal_core.store.transaction import Transaction

_NAMES_QUERY = select(reviewers)


def read_reviewer_names(connection: Connection) -> dict[str, str]:
    """Return the stored spelling by reviewer key."""
    return {row[0]: row[1] for row in connection.execute(_NAMES_QUERY)}


def register_reviewer(transaction: Transaction, name: str) -> str:
    """Return the stored spelling of `name`, which is stored first if it is new."""
    key = get_reviewer_key(name)
    if stored_name := read_reviewer_names(transaction.connection).get(key):
        return stored_name
    insert_rows(transaction.connection, reviewers, [(key, name)], "ABORT")
    return name


def unify_reviewer_names(transaction: Transaction, other_names: Iterable[str] = ()) -> None:
    """Register `other_names`, and give each reviewer the spelling that sorts first."""
    connection, column = transaction.connection, decisions.c.reviewer
    used_names = set(connection.scalars(select(column).where(column.is_not(None)).distinct()))
    all_names = {*used_names, *other_names, *read_reviewer_names(connection).values()}
    names_by_key = {get_reviewer_key(name): name for name in sorted(all_names, reverse=True)}
    insert_rows(connection, reviewers, list(names_by_key.items()), "REPLACE")
    for name in used_names - set(names_by_key.values()):
        statement = update(decisions).where(column == name)
        statement = statement.values(reviewer=names_by_key[get_reviewer_key(name)])
        renamed_rows = connection.execute(statement.returning(*decisions.c["question", "item_id"]))
        recompute_consensus(transaction, renamed_rows.all())
