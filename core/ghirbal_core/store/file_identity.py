"""The identity of a project file on this machine, which names its backups and its cache.

A project's UUID is shared by plain copies, and its path changes with a move. A file id is neither:
a record of where each file was last seen distinguishes a moved file from a copy.
"""

import json
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path

from ghirbal_core.store.database import CorruptDatabaseError, Database, Inode, get_inode
from ghirbal_core.store.settings import read_setting
from ghirbal_core.utils.directories import (
    create_private_directory,
    get_backups_directory,
    get_cache_directory,
    get_locations_directory,
    get_projects_directory,
    hash_project_path,
)
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources.messages import GhirbalError

type FileSignature = tuple[int, int]  # size and mtime in nanoseconds

# The number of directory entries examined under each root, in a search for a file that has moved.
MAX_SEARCHED_ENTRIES = 2000
_UUID_SETTING_PATTERN = re.compile(rb'uuid"([0-9a-f]{32})"')
_DAMAGED_FILE_SEARCH_BYTES = 4 << 20


@dataclass(frozen=True)
class FileLocation:
    """Where the file with `file_id` was last seen.

    Release 0.2.0 recorded only a hash of the path, so `path` is None for its backup directories.
    """

    file_id: str  # "UUID-HASH" or "UUID-HASH-N", with the hash of the file's first path
    path: Path | None = None
    inode: Inode | None = None
    mount_point: Path | None = None
    signature: FileSignature | None = None  # when Ghirbal last closed it

    @property
    def project_uuid(self) -> str:
        return self.file_id.partition("-")[0]

    def has_path(self, path: Path) -> bool:
        if self.path is None:
            return self.file_id.endswith(f"-{hash_project_path(path)}")
        return self.path == path.resolve()


def get_signature(path: Path) -> FileSignature:
    file_stat = path.stat()
    return file_stat.st_size, file_stat.st_mtime_ns


def get_file_cache_directory(file_id: str) -> Path:
    return get_cache_directory() / "projects" / file_id


def read_locations(project_uuid: str = "*") -> list[FileLocation]:
    """Return the locations of the files of `project_uuid` (default: all), latest first."""
    modification_times: dict[str, float] = {}
    for pattern, directory in (
        (f"{project_uuid}-*", get_backups_directory()),
        (f"{project_uuid}-*.json", get_locations_directory()),
    ):
        for path in directory.glob(pattern):
            with suppress(OSError):
                modification_times[path.stem] = path.stat().st_mtime
    file_ids = sorted(modification_times, key=modification_times.__getitem__, reverse=True)
    return [_read_location(file_id) for file_id in file_ids]


def _read_location(file_id: str) -> FileLocation:
    with suppress(OSError, ValueError, KeyError, TypeError):
        fields = json.loads((get_locations_directory() / f"{file_id}.json").read_bytes())
        return FileLocation(
            file_id,
            Path(fields["path"]),
            tuple(fields["inode"]),
            Path(fields["mount_point"]),
            fields["signature"] and tuple(fields["signature"]),
        )
    with suppress(OSError, ValueError):
        # Release 0.2.0 stored the signature under the hash of the path.
        marker_path = get_cache_directory() / "checked" / file_id.partition("-")[2]
        size, modification_time = map(int, marker_path.read_bytes().split())
        return FileLocation(file_id, signature=(size, modification_time))
    return FileLocation(file_id)


def record_location(location: FileLocation, path: Path, *, is_verified: bool = False) -> None:
    """Record that the file of `location` is at `path`.

    If `is_verified`, also record its signature. Errors are ignored, so that a project opens even if
    the data directory is not writable.
    """
    with suppress(OSError, GhirbalError):
        path = path.resolve()
        mount_point = next(filter(os.path.ismount, path.parents), Path(path.anchor))
        signature = get_signature(path) if is_verified else location.signature
        current_location = replace(
            location, path=path, inode=get_inode(path), mount_point=mount_point, signature=signature
        )
        if current_location == _read_location(location.file_id):
            return
        fields = {
            "path": str(path),
            "inode": current_location.inode,
            "mount_point": str(mount_point),
            "signature": signature,
        }
        directory = create_private_directory(get_locations_directory())
        with write_atomically(directory / f"{location.file_id}.json") as temporary_path:
            temporary_path.write_text(json.dumps(fields), encoding="ascii")


def read_project_uuid(path: Path) -> str | None:
    """Return the UUID of the project at `path`, or None if it is missing or damaged."""
    with suppress(CorruptDatabaseError), closing(Database(path, writable=False)) as database:
        if path.is_file() and database.has_table("settings"):
            with database.open_connection() as connection:
                return str(read_setting(connection, "uuid"))
    return None


def identify_file(path: Path, project_uuid: str) -> FileLocation:
    """Return the last location of the file now at `path`, or one with a new file id."""
    locations = read_locations(project_uuid)
    if location := _match_location(path, locations):
        return location
    first_id = f"{project_uuid}-{hash_project_path(path)}"
    used_ids = {location.file_id for location in locations}
    candidate_ids = (f"{first_id}-{number}" if number else first_id for number in count())
    return FileLocation(next(file_id for file_id in candidate_ids if file_id not in used_ids))


def find_location(path: Path) -> FileLocation | None:
    """Return the last location of the project file at `path`, which may be damaged or missing."""
    if project_uuid := read_project_uuid(path) or _search_damaged_file_for_uuid(path):
        return _match_location(path, read_locations(project_uuid))
    return next(
        (
            location
            for location in read_locations()
            if location.has_path(path) and not _exists_at_another_path(location, path)
        ),
        None,
    )


def _search_damaged_file_for_uuid(path: Path) -> str | None:
    """SQLite cannot read the file, so it holds no lock that closing the file could drop."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                match = _UUID_SETTING_PATTERN.search(file.read(_DAMAGED_FILE_SEARCH_BYTES))
            return match[1].decode() if match else None
    return None


def _match_location(path: Path, locations: Sequence[FileLocation]) -> FileLocation | None:
    """Return the one of `locations`, all of one project UUID, that describes the file at `path`."""
    inode, signature = get_inode(path), get_signature(path)
    for location in locations:
        if location.inode == inode and location.has_path(path):
            return location
    if path.resolve().is_relative_to(get_backups_directory().resolve()):
        return None
    for location in locations:
        # A rename keeps the inode, but a copy may also reuse that of a file that was replaced.
        if location.inode == inode and (
            location.signature == signature or not _is_path_in_use(location, path)
        ):
            return location
    for location in locations:
        # Synchronisation tools replace a file, and removable drives renumber their inodes.
        if location.has_path(path) and not _exists_at_another_path(location, path):
            return location
    for location in locations:
        if _resembles_moved_file(location, path, signature) and is_file_missing(location, path):
            return location
    return None


def _is_path_in_use(location: FileLocation, current_path: Path) -> bool:
    """Return whether a file of the project, other than `current_path`, is at `location`."""
    return (
        location.path is not None
        and _may_be_file_of(location, location.path)
        and not location.path.samefile(current_path)
    )


def _may_be_file_of(location: FileLocation, path: Path) -> bool:
    try:
        project_uuid = read_project_uuid(path) or _search_damaged_file_for_uuid(path)
    except GhirbalError:  # the file exists, but is inaccessible
        return True
    return project_uuid == location.project_uuid


def _resembles_moved_file(location: FileLocation, path: Path, signature: FileSignature) -> bool:
    """Return whether `path` has the name, or the size and mtime, that a move preserves."""
    if location.signature is None or (location.path and location.path.name == path.name):
        return True
    (size, modification_time), (last_size, last_modification_time) = signature, location.signature
    # FAT stores times to 2 s, and exFAT to 10 ms.
    tolerance_ns = 2 * 10**9 if modification_time % 10**9 == 0 else 10**7
    return size == last_size and abs(modification_time - last_modification_time) <= tolerance_ns


def is_file_missing(location: FileLocation, current_path: Path) -> bool:
    """Return whether the file of `location` is neither there nor nearby, except at `current_path`.

    A file on a drive that is not mounted is not gone.
    """
    mount_point = location.mount_point
    if mount_point and not (mount_point.exists() and os.path.ismount(mount_point)):
        return False
    return not _is_path_in_use(location, current_path) and not _exists_at_another_path(
        location, current_path
    )


def _exists_at_another_path(location: FileLocation, current_path: Path) -> bool:
    current_path = current_path.resolve()
    last_path = location.path or current_path
    roots = [
        last_path.parent,
        current_path.parent,
        get_projects_directory(),
        last_path.parent.parent,
    ]
    for entry in chain.from_iterable(
        islice(_iter_directory_entries(root), MAX_SEARCHED_ENTRIES) for root in dict.fromkeys(roots)
    ):
        path = Path(entry.path)
        if path.suffix not in (last_path.suffix, ".ghirbal") or path == current_path:
            continue
        with suppress(OSError):
            if location.inode is None:
                is_match = location.has_path(path)
            else:
                is_match = get_inode(path) == location.inode
            if is_match and _may_be_file_of(location, path):
                return True
    return False


def _iter_directory_entries(root: Path) -> Iterator[os.DirEntry[str]]:
    """Yield the entries under `root` breadth first, except those of the backups directory."""
    pending_directories = deque([root])
    backups_directory = get_backups_directory().resolve()
    while pending_directories:
        directory = pending_directories.popleft()
        if directory == backups_directory:
            continue
        with suppress(OSError), os.scandir(directory) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                    pending_directories.append(Path(entry.path))
