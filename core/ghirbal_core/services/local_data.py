"""Measuring and deleting the backups and caches that Ghirbal keeps on this machine."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ghirbal_core.store import backups
from ghirbal_core.store.file_identity import find_location, get_file_cache_directory
from ghirbal_core.utils.directories import (
    delete_directory,
    get_backups_directory,
    get_cache_directory,
    get_locations_directory,
)
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class LocalData:
    """The directories to delete, and what they contain. They never include a project or a pack."""

    directories: tuple[Path, ...]
    backup_count: int
    backup_byte_count: int
    cache_byte_count: int

    def to_json(self) -> dict[str, object]:
        return {
            "backups": self.backup_count,
            "backup_bytes": self.backup_byte_count,
            "cache_bytes": self.cache_byte_count,
        }


def find_local_data(project_path: Path | None = None, *, with_backups: bool = True) -> LocalData:
    """Return the data of the project file at `project_path`, or of all projects if it is None.

    The file may be damaged or already deleted.
    """
    if project_path is None:
        backup_directories = [get_backups_directory(), get_locations_directory()]
        cache_directories = [get_cache_directory() / name for name in ("projects", "checked")]
    else:
        with translate_os_errors(project_path):
            location = find_location(project_path)
        if location is None:
            if not project_path.is_file():
                raise GhirbalError("There is no project at {path}.", path=project_path)
            return LocalData((), 0, 0, 0)
        backup_directories = [backups.get_backup_directory(location.file_id)]
        cache_directories = [
            get_file_cache_directory(name) for name in (location.file_id, location.project_uuid)
        ]
    if not with_backups:
        backup_directories = []
    return LocalData(
        (*backup_directories, *cache_directories),
        sum(1 for directory in backup_directories for _ in directory.rglob("*.ghirbal")),
        sum(map(_measure_directory, backup_directories)),
        sum(map(_measure_directory, cache_directories)),
    )


def _measure_directory(directory: Path) -> int:
    byte_count = 0
    for path in directory.rglob("*"):
        with suppress(OSError):  # a cache file may be replaced meanwhile
            byte_count += path.stat().st_size if path.is_file() else 0
    return byte_count


def delete_local_data(local_data: LocalData) -> None:
    """Delete `local_data`. A project that is open makes a new backup and cache afterwards."""
    with backups.backup_lock:
        for directory in local_data.directories:
            delete_directory(directory)
