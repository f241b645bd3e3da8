"""Rolling project backups, stored in the user's data directory to survive loss of the project's
drive.

A *periodic* backup is made as people work. A *checkpoint* is made before a merge, a migration or
the undoing of an import. They rotate separately, so a series of merges evicts no earlier state.
"""

import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path

from ghirbal_core.store.database import ProjectDatabase, create_database_atomically
from ghirbal_core.store.file_identity import find_location
from ghirbal_core.utils.directories import create_private_directory, get_backups_directory
from ghirbal_core.utils.io_errors import translate_os_errors

RETAINED_LATEST_COUNT = 5
RETAINED_DAILY_COUNT = 5
RETAINED_SERIES_COUNT = 3
BACKUP_INTERVAL_SECONDS = 15 * 60

_CHECKPOINT_SUFFIX = "-checkpoint"
_BACKUP_NAME_PATTERN = re.compile(rf"([0-9]+)({_CHECKPOINT_SUFFIX})?\.ghirbal")

# A backup made while items are being erased would keep them.
backup_lock = threading.RLock()


@dataclass(frozen=True)
class Backup:
    path: Path
    time: float
    is_checkpoint: bool = False

    @property
    def local_date(self) -> date:
        return datetime.fromtimestamp(self.time).astimezone().date()


def get_backup_directory(file_id: str) -> Path:
    return get_backups_directory() / file_id


def read_backups(file_id: str) -> list[Backup]:
    """Return the backups of the project file `file_id`, newest first."""
    backups = [
        Backup(path, int(match[1]) / 1e9, bool(match[2]))
        for path in get_backup_directory(file_id).glob("*")
        if (match := _BACKUP_NAME_PATTERN.fullmatch(path.name))
    ]
    return sorted(backups, key=lambda backup: backup.time, reverse=True)


def list_backups(project_path: Path) -> list[Backup]:
    """Return the backups of the project file at `project_path`, newest first.

    The file may be damaged or missing.
    """
    with translate_os_errors(project_path):
        location = find_location(project_path)
    return read_backups(location.file_id) if location else []


def is_backup_due(database: ProjectDatabase) -> bool:
    existing_backups = read_backups(database.file_id)
    if not existing_backups:
        return True
    with translate_os_errors(database.path):
        is_modified = database.path.stat().st_mtime > existing_backups[0].time
    return is_modified and time.time() - existing_backups[0].time > BACKUP_INTERVAL_SECONDS


def create_backup_if_due(database: ProjectDatabase) -> None:
    """Create a periodic backup if the project has changed and the latest backup is old."""
    if is_backup_due(database):
        create_backup(database, is_checkpoint=False)


def create_backup(database: ProjectDatabase, *, is_checkpoint: bool = True) -> None:
    """Create a verified backup, then delete those that `select_retained_backups` omits."""
    directory = get_backup_directory(database.file_id)
    with backup_lock, translate_os_errors(directory):
        for temporary_path in create_private_directory(directory).glob(".*"):
            temporary_path.unlink()
        name = f"{time.time_ns()}{_CHECKPOINT_SUFFIX if is_checkpoint else ''}.ghirbal"
        with create_database_atomically(directory / name, database):
            pass
        backups = read_backups(database.file_id)
        for backup in set(backups) - select_retained_backups(backups):
            backup.path.unlink()


def select_retained_backups(backups: Sequence[Backup]) -> set[Backup]:
    """Return which of `backups`, given newest first, to retain.

    These are the latest of each kind, the last of each recent day of work, and the checkpoints
    that precede a series of operations: the first of the latest day, and the first after a pause.
    """
    oldest_first = backups[::-1]
    periodic_backups = [backup for backup in oldest_first if not backup.is_checkpoint]
    checkpoints = [backup for backup in oldest_first if backup.is_checkpoint]
    last_backup_by_date = {backup.local_date: backup for backup in oldest_first}
    series_starts = checkpoints[:1] + [
        checkpoint
        for previous_checkpoint, checkpoint in pairwise(checkpoints)
        if checkpoint.time - previous_checkpoint.time > BACKUP_INTERVAL_SECONDS
    ]
    latest_day_checkpoints = [
        checkpoint
        for checkpoint in checkpoints
        if checkpoint.local_date == checkpoints[-1].local_date
    ]
    return {
        *periodic_backups[-RETAINED_LATEST_COUNT:],
        *list(last_backup_by_date.values())[-RETAINED_DAILY_COUNT:],
        *checkpoints[-RETAINED_LATEST_COUNT:],
        *series_starts[-RETAINED_SERIES_COUNT:],
        *latest_day_checkpoints[:1],
    }
