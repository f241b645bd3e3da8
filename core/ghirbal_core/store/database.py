"""Connections to one SQLite file, and translation of its errors to user-facing messages."""

import errno
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, create_engine, inspect
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import NullPool, QueuePool

from ghirbal_core.utils.io_errors import build_io_error, translate_os_errors
from ghirbal_models.utils.atomic_write import delete_partial_files, write_atomically
from ghirbal_resources.messages import GhirbalError

type Inode = tuple[int, int]  # device and inode numbers

BUSY_TIMEOUT_SECONDS = 60
APPLICATION_ID = b"GHRB"
_HEAP_LIMIT_BYTES = 48 << 20  # for the page caches of all connections together

_ERRNO_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_READONLY: errno.EROFS,
    sqlite3.SQLITE_IOERR: errno.EIO,
    sqlite3.SQLITE_CANTOPEN: errno.EIO,
}


class CorruptDatabaseError(GhirbalError):
    """The database file is corrupt. A backup may be intact."""


def build_corruption_error(path: Path) -> CorruptDatabaseError:
    return CorruptDatabaseError("{path} is damaged. Restore one of its backups.", path=path)


def _build_moved_error(path: Path) -> GhirbalError:
    return GhirbalError(
        "{path} was moved, renamed or replaced while it was open, so the last change was not saved."
        " Close the project and open it again.",
        path=path,
    )


def _translate_sqlite_error(error: BaseException | None, path: Path) -> GhirbalError | None:
    extended_code = getattr(error, "sqlite_errorcode", 0)
    code = extended_code & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return build_corruption_error(path)
    if extended_code == sqlite3.SQLITE_READONLY_DBMOVED:
        return _build_moved_error(path)
    if code == sqlite3.SQLITE_BUSY:
        return GhirbalError("Another program is holding {path}. Close it and try again.", path=path)
    if code in _ERRNO_BY_SQLITE_CODE:
        return build_io_error(path, _ERRNO_BY_SQLITE_CODE[code], error)
    return None


@contextmanager
def translate_io_errors(path: Path) -> Iterator[None]:
    """Re-raise recognised SQLite and OS errors as a `GhirbalError` that names `path`."""
    try:
        with translate_os_errors(path):
            yield
    except (DBAPIError, sqlite3.Error) as error:
        translated_error = _translate_sqlite_error(
            error.orig if isinstance(error, DBAPIError) else error, path
        )
        if translated_error is None:
            raise
        raise translated_error from error


def is_project_file(path: Path) -> bool:
    """Return whether `path` is a project file, possibly a damaged one.

    SQLite reads the header, because closing a descriptor of our own would drop its POSIX locks.
    """
    with translate_io_errors(path):
        path.stat()  # SQLite would create a missing file
        try:
            with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
                (application_id,) = connection.execute("PRAGMA application_id").fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise
            return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    return bool(application_id == int.from_bytes(APPLICATION_ID))


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[object, ...]], on_conflict: str
) -> int:
    """Insert tuples in column order, several times faster than SQLAlchemy's dictionaries."""
    if not rows:
        return 0
    placeholders = ", ".join("?" * len(table.columns))
    statement = f"INSERT OR {on_conflict} INTO {table.name} VALUES ({placeholders})"
    return connection.exec_driver_sql(statement, list(rows)).rowcount


class Database:
    """An existing SQLite file. Thread-safe.

    It uses the rollback journal, which unlike WAL is safe on a network drive and leaves a complete
    file after every commit. Reads must therefore be short, because they block writes.
    """

    def __init__(self, path: Path, *, writable: bool, keep_open: bool = True) -> None:
        self.path = path
        self.writable = writable
        self._write_lock = threading.RLock()
        pool_options = (
            {"poolclass": QueuePool, "max_overflow": -1} if keep_open else {"poolclass": NullPool}
        )
        # Hiding parameters keeps tweets out of error messages, and so out of logs.
        self._engine = create_engine(
            "sqlite://", creator=self._create_connection, hide_parameters=True, **pool_options
        )

    def _create_connection(self) -> sqlite3.Connection:
        self.path.stat()  # SQLite would create a missing file
        connection = sqlite3.connect(
            self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(
                "PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;"
                f"PRAGMA cache_size=-40000; PRAGMA query_only={not self.writable};"
                f"PRAGMA soft_heap_limit={_HEAP_LIMIT_BYTES}"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def open_connection(self) -> Iterator[Connection]:
        with translate_io_errors(self.path), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def begin_transaction(self) -> Iterator[Connection]:
        """Yield a connection in a transaction that is durably committed when the block exits."""
        with self._write_lock, self.open_connection() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def begin_attached_transaction(self, other: Database) -> Iterator[Connection]:
        """Begin a transaction in which the tables of `other` are readable as `other.NAME`."""
        try:
            with self.begin_transaction() as connection:
                connection.exec_driver_sql("ATTACH ? AS other", (str(other.path),))
                yield connection
        finally:
            self.close()  # detaches `other`; the next use reconnects

    def read_pragma(self, name: str) -> object:
        with self.open_connection() as connection:
            return connection.exec_driver_sql(f"PRAGMA {name}").scalar()

    def has_table(self, name: str) -> bool:
        with self.open_connection() as connection:
            return inspect(connection).has_table(name)

    def check_integrity(self) -> None:
        if self.read_pragma("quick_check(1)") != "ok":
            raise build_corruption_error(self.path)

    def vacuum_file(self) -> None:
        with self._write_lock, self.open_connection() as connection:
            connection.exec_driver_sql("VACUUM")

    def copy_to(self, target_path: Path) -> None:
        with (
            translate_io_errors(target_path),
            closing(self._create_connection()) as source_connection,
            closing(sqlite3.connect(target_path)) as target_connection,
        ):
            source_connection.backup(target_connection)

    def close(self) -> None:
        self._engine.dispose()


class ProjectDatabase(Database):
    """A project file, with the `file_id` that names its backups and `cache_directory`.

    If `inode` is given, no connection is made to another file that takes the place of this one.
    """

    def __init__(
        self,
        path: Path,
        file_id: str,
        cache_directory: Path,
        *,
        writable: bool,
        inode: Inode | None = None,
    ) -> None:
        super().__init__(path, writable=writable)
        self.file_id, self.cache_directory, self._inode = file_id, cache_directory, inode

    def _create_connection(self) -> sqlite3.Connection:
        if self._inode and not (self.path.exists() and get_inode(self.path) == self._inode):
            raise _build_moved_error(self.path)
        return super()._create_connection()


def get_inode(path: Path) -> Inode:
    file_stat = path.stat()
    return file_stat.st_dev, file_stat.st_ino


@contextmanager
def create_database_atomically(path: Path, source: Database | None = None) -> Iterator[Database]:
    """Yield a temporary database, empty or copied from `source`, that replaces `path` after an
    integrity check. The caller must be the only writer of `path`.
    """
    with translate_io_errors(path):
        delete_partial_files(path)
    with write_atomically(path) as temporary_path, translate_io_errors(path):
        temporary_database = Database(temporary_path, writable=True, keep_open=False)
        try:
            if source is not None:
                source.copy_to(temporary_path)
            yield temporary_database
            temporary_database.check_integrity()
        finally:
            _get_journal_path(temporary_path).unlink(missing_ok=True)
        # SQLite would apply the journal of the old file to the new one.
        _get_journal_path(path.resolve()).unlink(missing_ok=True)


def _get_journal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")
