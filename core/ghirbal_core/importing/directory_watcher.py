"""Polling of a watched directory, to import each fully written file once."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ghirbal_core.formats.streams.file_selection import partition_data_files
from ghirbal_core.importing.importer import ImportReport, import_files
from ghirbal_core.inference.dialect import require_dialect_classifier
from ghirbal_core.project.project import Project
from ghirbal_core.store.settings import read_setting, write_setting
from ghirbal_core.utils.directories import hash_project_path
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError, Message

POLL_INTERVAL_SECONDS = 2
SETTLE_TIMEOUT_SECONDS = 5
# A line-oriented file with no trailing newline may be a stalled copy.
PARTIAL_LINE_TIMEOUT_SECONDS = 60
_LINE_ORIENTED_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class WatchConfig:
    directory: Path
    levantine_only: bool = False


@dataclass(frozen=True)
class WatchedFileResult:
    path: Path
    outcome: ImportReport | Message  # a message says why the file was not imported

    @property
    def message(self) -> Message:
        name, outcome = self.path.name, self.outcome
        if isinstance(outcome, Message):
            return Message("{file} was not imported. {reason}", file=name, reason=outcome)
        return Message(
            "Imported {file}. Added: {added:,}. Repeats: {repeats:,}. Left out: {left_out:,}.",
            file=name,
            added=outcome.added_count,
            repeats=outcome.duplicate_count,
            left_out=outcome.rejected_count + outcome.non_levantine_count,
        )


def get_watch_config(project: Project) -> WatchConfig | None:
    """Return the watch configuration of `project`; None if unset or set in a copy at
    another path.
    """
    setting = project.read(read_setting, "watch", {})
    if setting.get("copy") != hash_project_path(project.path):
        return None
    return WatchConfig(Path(setting["folder"]), setting["levantine_only"])


def set_watch_config(project: Project, config: WatchConfig | None) -> None:
    if config and not config.directory.is_dir():
        raise GhirbalError("{folder} is not a folder.", folder=config.directory)
    if config and config.levantine_only:
        require_dialect_classifier(project.get_model())
    setting = config and {
        "copy": hash_project_path(project.path),
        "folder": str(config.directory.resolve()),
        "levantine_only": config.levantine_only,
    }
    with project.transaction() as transaction:
        write_setting(transaction.connection, "watch", setting or {})


@dataclass(frozen=True)
class _FileStat:
    size: int
    mtime_ns: int


def _get_settle_timeout(path: Path, size: int) -> float:
    if path.suffix.lower() not in _LINE_ORIENTED_SUFFIXES:
        return SETTLE_TIMEOUT_SECONDS
    with path.open("rb") as file:
        file.seek(max(0, size - 2))
        ends_with_newline = file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    return SETTLE_TIMEOUT_SECONDS if ends_with_newline else PARTIAL_LINE_TIMEOUT_SECONDS


class DirectoryWatcher:
    """Imports the files of a directory, identified by content hash.

    Renaming a file or deleting its import does not import it again. A file that grows is read again
    and adds only its new rows. A file that fails is skipped until it changes or the project is
    reopened.
    """

    def __init__(
        self, project: Project, config: WatchConfig, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.project = project
        self.config = config
        self._clock = clock
        self._pending_files: dict[Path, tuple[_FileStat, float]] = {}
        self._processed_files: dict[Path, _FileStat] = {}

    @property
    def pending_file_count(self) -> int:
        """The number of files that the last poll deferred."""
        return len(self._pending_files)

    def poll_directory(
        self, progress: ProgressCallback = ignore_progress
    ) -> Iterator[WatchedFileResult]:
        """Import the files that have not changed since an earlier poll, oldest first."""
        now, previous_files = self._clock(), self._pending_files
        self._pending_files = {}
        for path, state in self._list_unprocessed_files():
            previous_state, unchanged_since = previous_files.get(path, (state, now))
            self._pending_files[path] = (state, unchanged_since if previous_state == state else now)
        for path, (state, unchanged_since) in list(self._pending_files.items()):
            try:
                if now - unchanged_since < _get_settle_timeout(path, state.size):
                    continue
                report = self._import_file(path, progress)
            except (GhirbalError, OSError) as error:
                self._mark_processed(path, state)
                yield WatchedFileResult(path, _build_error_message(path, error))
            else:
                self._mark_processed(path, state)
                yield from [WatchedFileResult(path, report)] if report else []

    def _mark_processed(self, path: Path, state: _FileStat) -> None:
        self._processed_files[path] = state
        del self._pending_files[path]

    def _list_unprocessed_files(self) -> list[tuple[Path, _FileStat]]:
        try:
            names, _ = partition_data_files(path.name for path in self.config.directory.iterdir())
        except OSError as error:
            raise GhirbalError(
                "The watched folder {folder} cannot be read: {cause}.",
                folder=self.config.directory,
                cause=error.strerror,
            ) from error
        paths = (self.config.directory / name for name in names)
        file_states = [(path, state) for path in paths if (state := _stat_file(path))]
        unprocessed_files = [
            (path, state) for path, state in file_states if self._processed_files.get(path) != state
        ]
        return sorted(unprocessed_files, key=lambda pair: (pair[1].mtime_ns, pair[0]))

    def _import_file(self, path: Path, progress: ProgressCallback) -> ImportReport | None:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]
        imported_digests = self.project.read(read_setting, "watched_files", [])
        if digest in imported_digests:
            return None
        report = import_files(
            self.project, [path], progress=progress, levantine_only=self.config.levantine_only
        )
        with self.project.transaction() as transaction:
            write_setting(transaction.connection, "watched_files", [*imported_digests, digest])
        return report


def _stat_file(path: Path) -> _FileStat | None:
    """Return the size and mtime of `path`; None for a directory or an empty or missing file."""
    try:
        stat_result = path.stat()
    except OSError:
        return None
    return (
        _FileStat(stat_result.st_size, stat_result.st_mtime_ns)
        if path.is_file() and stat_result.st_size
        else None
    )


def _build_error_message(path: Path, error: GhirbalError | OSError) -> Message:
    if isinstance(error, GhirbalError):
        return error.message
    return Message("{file} cannot be read: {cause}.", file=path.name, cause=error.strerror)
