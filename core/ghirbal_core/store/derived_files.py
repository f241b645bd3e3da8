"""The backups and caches on this machine that derive from one project file, and erasing in them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from ghirbal_core.store import backups, format_upgrade
from ghirbal_core.store.database import CorruptDatabaseError, Database, is_project_file
from ghirbal_core.store.deletion import compact_if_needed
from ghirbal_core.store.file_identity import (
    FileLocation,
    get_file_cache_directory,
    is_file_missing,
    read_locations,
)
from ghirbal_core.store.schema import imports
from ghirbal_core.store.settings import read_setting
from ghirbal_core.store.transaction import Transaction
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_resources.messages import GhirbalError

# In a reviewer's copy: the file id of the project that it was split from.
SPLIT_FROM_SETTING = "split_from"


@dataclass(frozen=True)
class DerivedFiles:
    """`backup_paths` includes replaced and partial files, which may be damaged."""

    backup_paths: list[Path]
    cache_directories: list[Path]


@dataclass(frozen=True)
class _Provenance:
    is_reviewer_copy: bool
    split_from: str | None
    import_uuids: frozenset[str]


def _read_provenance(connection: Connection) -> _Provenance:
    return _Provenance(
        bool(read_setting(connection, "assigned_to")),
        read_setting(connection, SPLIT_FROM_SETTING),
        frozenset(connection.scalars(select(imports.c.uuid))),
    )


def find_derived_files(connection: Connection, file_id: str, path: Path) -> DerivedFiles:
    """Return the backups and caches of the file `file_id` at `path`, and of its reviewers' copies.

    Those of a plain copy are its own.
    """
    locations = read_locations()
    provenance, current_location = _read_provenance(connection), FileLocation(file_id)
    file_ids = [file_id]
    for location in locations:
        if location.project_uuid != current_location.project_uuid:
            is_derived = _is_reviewer_copy_of(location, file_id, provenance, locations)
        else:  # release 0.2.0 started a new backup directory whenever the file moved
            is_derived = location.path is None and is_file_missing(location, path)
        if is_derived and location.file_id != file_id:
            file_ids.append(location.file_id)
    backup_directories = [backups.get_backup_directory(name).resolve() for name in file_ids]
    opened_backup_ids = [
        location.file_id
        for location in locations
        if location.path and location.path.parent in backup_directories
    ]
    # Release 0.2.0 named a cache directory by the project's UUID.
    project_uuids = {FileLocation(name).project_uuid for name in file_ids}
    return DerivedFiles(
        [path for directory in backup_directories for path in sorted(directory.glob("*"))],
        list(map(get_file_cache_directory, [*file_ids, *opened_backup_ids, *project_uuids])),
    )


def _is_reviewer_copy_of(
    location: FileLocation,
    file_id: str,
    provenance: _Provenance,
    locations: Collection[FileLocation],
) -> bool:
    copy_provenance = next(_iter_backup_provenances(location.file_id), None)
    if copy_provenance is None or not copy_provenance.is_reviewer_copy:
        return False
    if any(other.file_id == copy_provenance.split_from for other in locations):
        return copy_provenance.split_from == file_id
    # The copy was made on another machine, or by release 0.2.0.
    return not provenance.is_reviewer_copy and bool(
        provenance.import_uuids & copy_provenance.import_uuids
    )


def _iter_backup_provenances(file_id: str) -> Iterator[_Provenance]:
    for backup in backups.read_backups(file_id):
        provenance = None
        with suppress(GhirbalError):  # another project's backup must not block an erasure
            provenance = read_backup(backup.path, _read_provenance)
        if provenance:
            yield provenance


def _is_complete_backup(path: Path) -> bool:
    return path.suffix == ".ghirbal" and path.is_file() and is_project_file(path)


def read_backup[T](path: Path, query: Callable[[Connection], T]) -> T | None:
    """Return `query(connection)` on the backup at `path`, or None if it is damaged or partial."""
    with suppress(CorruptDatabaseError), closing(Database(path, writable=False)) as database:
        if _is_complete_backup(path):
            with database.open_connection() as connection:
                return query(connection)
    return None


def erase_in_backup(path: Path, erase_content: Callable[[Transaction], None]) -> None:
    """Call `erase_content` on the backup at `path`, migrated to the current format, and compact it.

    A damaged or partial backup cannot be queried and may contain the text, so it is deleted.
    """
    with suppress(CorruptDatabaseError), closing(Database(path, writable=True)) as database:
        if _is_complete_backup(path):
            database.check_integrity()
            if format_upgrade.is_format_outdated(database):
                format_upgrade.upgrade_database(database, path)
            with database.begin_transaction() as connection:
                erase_content(Transaction(connection))
            compact_if_needed(database)
            return
    with translate_os_errors(path):
        path.unlink(missing_ok=True)
