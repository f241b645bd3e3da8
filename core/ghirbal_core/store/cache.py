"""SQLite caches of recomputable data. A missing or corrupt file is recreated."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Column, Connection, Integer, LargeBinary, MetaData, Table, select

from ghirbal_core.store.database import (
    CorruptDatabaseError,
    Database,
    insert_rows,
    translate_io_errors,
)
from ghirbal_core.store.schema import build_in_clause
from ghirbal_core.utils.directories import create_private_directory


@lru_cache(maxsize=16)
def _get_database(path: Path) -> Database:
    """Building an engine takes longer than most queries. It keeps no file open."""
    return Database(path, writable=True, keep_open=False)


class CacheDatabase:
    def __init__(self, path: Path, *create_statements: str) -> None:
        self._database = _get_database(path)
        self._create_statements = create_statements

    def run_transaction[T](self, operation: Callable[[Connection], T]) -> T:
        try:
            return self._run_transaction_once(operation)
        except CorruptDatabaseError:
            self.delete_file()
            return self._run_transaction_once(operation)

    def _run_transaction_once[T](self, operation: Callable[[Connection], T]) -> T:
        path = self._database.path
        with translate_io_errors(path):
            create_private_directory(path.parent)
            path.touch()
        with self._database.open_connection() as connection:
            connection.exec_driver_sql("PRAGMA synchronous=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            for statement in self._create_statements:
                connection.exec_driver_sql(statement)
            result = operation(connection)
            connection.commit()
            return result

    def delete_file(self) -> None:
        with translate_io_errors(self._database.path):
            self._database.path.unlink(missing_ok=True)


_features_table = Table(
    "features", MetaData(), Column("fingerprint", Integer), Column("value", LargeBinary)
)


class FeatureCache:
    """Cached features of one kind, keyed by the fingerprint of the normalised text."""

    def __init__(self, path: Path) -> None:
        self._database = CacheDatabase(
            path, "CREATE TABLE IF NOT EXISTS features (fingerprint INTEGER UNIQUE, value BLOB)"
        )

    def read_features(self, fingerprints: Iterable[int]) -> dict[int, bytes]:
        query = select(_features_table).where(
            build_in_clause(_features_table.c.fingerprint, fingerprints)
        )
        return self._database.run_transaction(
            lambda connection: {row[0]: row[1] for row in connection.execute(query)}
        )

    def write_features(self, values: Mapping[int, bytes]) -> None:
        rows: list[tuple[object, ...]] = list(values.items())
        self._database.run_transaction(
            lambda connection: insert_rows(connection, _features_table, rows, "IGNORE")
        )

    def delete_file(self) -> None:
        self._database.delete_file()
