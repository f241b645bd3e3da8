"""Creating, opening and restoring project files, with one writer at a time."""

import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal_core.store import backups, format_upgrade
from ghirbal_core.store.database import (
    Database,
    ProjectDatabase,
    build_corruption_error,
    create_database_atomically,
    get_inode,
    is_project_file,
)
from ghirbal_core.store.deletion import compact_if_needed
from ghirbal_core.store.file_identity import (
    FileLocation,
    get_file_cache_directory,
    get_signature,
    identify_file,
    record_location,
)
from ghirbal_core.store.settings import read_setting, write_setting
from ghirbal_core.store.writer_lock import acquire_file_lock, acquire_path_lock
from ghirbal_core.utils.directories import create_private_directory
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_resources.messages import GhirbalError


@contextmanager
def create_project_database(path: Path, settings: Mapping[str, object]) -> Iterator[Database]:
    """Yield a new project database, which is moved to `path` when the block exits."""
    with acquire_path_lock(path):
        if path.exists():
            raise GhirbalError("{path} exists already. Choose another name.", path=path)
        with create_database_atomically(path) as database:
            format_upgrade.run_migrations(database)
            with database.begin_transaction() as connection:
                for name, value in {**settings, "uuid": uuid.uuid4().hex}.items():
                    write_setting(connection, name, value)
            yield database


@contextmanager
def open_project_database(path: Path, *, writable: bool) -> Iterator[ProjectDatabase]:
    """Yield the verified database at `path` in the current format.

    Unless `writable`, an older format is migrated in a temporary copy.
    """
    if not path.is_file():
        raise GhirbalError("There is no project at {path}.", path=path)
    if not is_project_file(path):
        if backups.list_backups(path):
            raise build_corruption_error(path)
        raise GhirbalError("{path} is not a Ghirbal project, or its start is damaged.", path=path)
    with ExitStack() as stack:
        if writable:
            stack.enter_context(acquire_path_lock(path))
        file_lock_stack = stack.enter_context(ExitStack())
        locked_inode = file_lock_stack.enter_context(acquire_file_lock(path)) if writable else None
        location, needs_upgrade = _verify_and_identify(path)
        cache_directory = _prepare_cache_directory(location)
        database_path = path
        if needs_upgrade:
            source = ProjectDatabase(path, location.file_id, cache_directory, writable=False)
            with closing(source):
                if writable:
                    backups.create_backup(source)
                    source.close()
                    file_lock_stack.close()  # Windows does not replace an open file
                    format_upgrade.upgrade_database(source, path)
                    locked_inode = file_lock_stack.enter_context(acquire_file_lock(path))
                    record_location(location, path)
                else:
                    # In the cache directory, erasure finds a copy that a crash leaves behind.
                    with translate_os_errors(cache_directory):
                        directory = TemporaryDirectory(
                            dir=create_private_directory(cache_directory),
                            ignore_cleanup_errors=True,
                        )
                    database_path = Path(stack.enter_context(directory)) / path.name
                    format_upgrade.upgrade_database(source, database_path)
        inode = get_inode(path)
        database = ProjectDatabase(
            database_path, location.file_id, cache_directory, writable=writable, inode=locked_inode
        )
        stack.enter_context(closing(database))
        if writable:
            with suppress(GhirbalError):  # a full disk must not prevent opening
                compact_if_needed(database)  # completes an erasure that was interrupted
        yield database
        with suppress(OSError):
            if get_inode(path) == inode:
                record_location(location, path, is_verified=True)


def _verify_and_identify(path: Path) -> tuple[FileLocation, bool]:
    """Return the last location of the file at `path`, and whether its format is outdated.

    The integrity check, which can take seconds, is skipped if the file is as Ghirbal closed it.
    """
    with translate_os_errors(path), closing(Database(path, writable=False)) as database:
        needs_upgrade = format_upgrade.is_format_outdated(database)
        with database.open_connection() as connection:
            project_uuid = read_setting(connection, "uuid")
        # The UUID becomes part of directory names.
        if not (isinstance(project_uuid, str) and project_uuid.isalnum()):
            raise build_corruption_error(path)
        location = identify_file(path, project_uuid)
        if (location.inode, location.signature) != (get_inode(path), get_signature(path)):
            database.check_integrity()
    record_location(location, path)
    return location, needs_upgrade


def _prepare_cache_directory(location: FileLocation) -> Path:
    """Return the file's cache directory, taking over the one that release 0.2.0 named by UUID."""
    cache_directory = get_file_cache_directory(location.file_id)
    with suppress(OSError):
        get_file_cache_directory(location.project_uuid).rename(cache_directory)
    return cache_directory


def restore_backup(path: Path, backup: backups.Backup) -> Path | None:
    """Replace the closed project at `path` with `backup`.

    Return the path of a copy of the replaced file, if any.
    """
    archive_path = None
    with acquire_path_lock(path), closing(Database(backup.path, writable=False)) as source:
        if not is_project_file(backup.path):
            raise build_corruption_error(backup.path)
        format_upgrade.is_format_outdated(source)  # raises for a newer format
        source.check_integrity()
        with create_database_atomically(path, source):
            if path.exists():
                with acquire_file_lock(path):
                    archive_path = backup.path.with_name(f"replaced-{time.time_ns()}.ghirbal")
                    shutil.copyfile(path, archive_path)
        record_location(FileLocation(backup.path.parent.name), path)
    return archive_path
