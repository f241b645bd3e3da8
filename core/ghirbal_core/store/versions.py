"""Queries for model versions: one record per retraining."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, true, update

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.store.schema import build_in_clause, versions
from ghirbal_core.store.settings import read_setting, write_setting
from ghirbal_core.store.transaction import Transaction

_RECORD_COLUMNS = [
    *(column for column in versions.c if column is not versions.c.weights),
    versions.c.weights.is_not(None),
]
# Weights take up to 1 MB, so only the latest N versions and every Nth earlier one retain them.
_WEIGHT_RETENTION_COUNT = 10


@dataclass(frozen=True)
class VersionRecord:
    number: int
    time: int
    pack_id: str
    label_count: int
    promoted: bool
    report: Mapping[str, Any]
    has_weights: bool

    @property
    def is_inherited(self) -> bool:
        """Whether its weights were copied from an earlier project instead of trained here."""
        return "inherited_from" in self.report


def read_versions(connection: Connection, pack_id: str | None = None) -> list[VersionRecord]:
    """Return the versions of `pack_id` (default: all packs), oldest first."""
    condition = true() if pack_id is None else versions.c.pack_id == pack_id
    rows = connection.execute(select(*_RECORD_COLUMNS).where(condition).order_by(versions.c.number))
    return [VersionRecord(*row) for row in rows]


def add_version(
    transaction: Transaction,
    pack_id: str,
    label_count: int,
    report: Mapping[str, Any],
    weights: bytes | None,
) -> VersionRecord:
    """Record a retraining. If `weights` is not None, the version is promoted and activated."""
    connection = transaction.connection
    statement = insert(versions).values(
        time=int(time.time()),
        pack_id=pack_id,
        labels=label_count,
        promoted=weights is not None,
        report=dict(report),
        weights=weights,
    )
    version_number = connection.scalar(statement.returning(versions.c.number))
    result = connection.execute(select(*_RECORD_COLUMNS).where(versions.c.number == version_number))
    record = VersionRecord(*result.one())
    if record.promoted:
        set_active_version(transaction, pack_id, record.number)
        _prune_weights(connection, pack_id)
    return record


def _prune_weights(connection: Connection, pack_id: str) -> None:
    promoted_numbers = [
        record.number for record in read_versions(connection, pack_id) if record.promoted
    ]
    pruned_numbers = set(promoted_numbers[:-_WEIGHT_RETENTION_COUNT]) - set(
        promoted_numbers[::_WEIGHT_RETENTION_COUNT]
    )
    conditions = build_in_clause(versions.c.number, pruned_numbers), versions.c.weights.is_not(None)
    connection.execute(update(versions).where(*conditions).values(weights=None))


def read_weights(connection: Connection, version_number: int) -> bytes | None:
    query = select(versions.c.weights).where(versions.c.number == version_number)
    weights: bytes | None = connection.scalar(query)
    return weights


def read_inherited_weights(connection: Connection, version_number: int) -> bytes | None:
    """Return the earlier project's weights that `version_number` is or descends from, if any."""
    records = {record.number: record for record in read_versions(connection)}
    if version_number not in records or not records[version_number].report.get("inherits"):
        return None
    return read_weights(connection, next(n for n, record in records.items() if record.is_inherited))


def set_active_version(transaction: Transaction, pack_id: str, version_number: int) -> None:
    """Activate `version_number` for `pack_id`.

    It is stored per pack, so a change of pack is reversible.
    """
    active_versions = read_active_versions(transaction.connection)
    write_setting(
        transaction.connection, "versions_in_use", {**active_versions, pack_id: version_number}
    )
    transaction.changes.kinds |= ChangeKind.MODEL


def read_active_versions(connection: Connection) -> dict[str, int]:
    """Return the number of the active version by pack id."""
    return dict(read_setting(connection, "versions_in_use", {}))


def read_active_version(connection: Connection, pack_id: str) -> tuple[int, bytes | None]:
    """Return the number and weights of the active version of `pack_id`.

    Version 0 has no weights.
    """
    version_number = read_active_versions(connection).get(pack_id, 0)
    return version_number, read_weights(connection, version_number)
