"""A collection's saved state. It is in the data directory, since people carry the batches away."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ghirbal_core.collectors.cursor import CollectionCursor
from ghirbal_core.formats.platforms.tweets import JsonObject
from ghirbal_core.utils.directories import create_private_directory, get_data_directory
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources.messages import GhirbalError

_STATE_FORMAT_VERSION = 2
# State format 1 kept these in the output directory.
_FORMAT_1_FILENAME = ".collection.json"
_FORMAT_1_LOCK_FILENAME = ".collection.lock"


@dataclass
class CollectionState:
    feed_name: str
    directory: Path  # resolved
    # Part of every batch file name, so that collections can be merged into one directory.
    tag: str = field(default_factory=lambda: uuid.uuid4().hex[:6])
    batch_number: int = 1
    cursor: CollectionCursor = field(default_factory=CollectionCursor)
    pending_records: list[JsonObject] = field(default_factory=list)  # not yet in a batch file

    @property
    def path(self) -> Path:
        key = json.dumps([self.feed_name, str(self.directory)]).encode()
        name = hashlib.blake2b(key, digest_size=8).hexdigest()
        return get_data_directory() / "collections" / f"{name}.json"

    @property
    def batch_prefix(self) -> str:
        return f"batch-{self.tag}-"

    def has_batches_in(self, directory: Path) -> bool:
        return any(path.name.startswith(self.batch_prefix) for path in directory.iterdir())


def save_state(state: CollectionState) -> None:
    fields = {
        "format": _STATE_FORMAT_VERSION,
        "source": state.feed_name,
        "directory": str(state.directory),
        "tag": state.tag,
        "number": state.batch_number,
        "place": state.cursor.to_json(),
        "waiting": state.pending_records,
    }
    with write_atomically(state.path) as temporary_path:
        temporary_path.write_text(json.dumps(fields), encoding="ascii")


def _read_state(path: Path) -> CollectionState:
    with suppress(OSError, ValueError, KeyError, TypeError):
        fields = json.loads(path.read_bytes())
        if fields["format"] in (1, _STATE_FORMAT_VERSION):
            return CollectionState(
                fields["source"],
                Path(fields.get("directory", path.parent)),
                str(fields["tag"]),
                int(fields["number"]),
                CollectionCursor.from_json(fields["place"]),
                list(fields["waiting"]),
            )
    raise GhirbalError(
        "{file} is damaged, or from a later Ghirbal. Collect into a new folder.", file=path
    )


@contextmanager
def open_state(directory: Path, feed_name: str) -> Iterator[CollectionState]:
    """Yield the state of `feed_name` in the output `directory`, locked against other runs."""
    new_state = CollectionState(feed_name, directory.resolve())
    lock = FileLock(new_state.path.with_suffix(".lock"), blocking=False)
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GhirbalError(
            "{folder} cannot be used as a folder: {cause}.", folder=directory, cause=error.strerror
        ) from error
    with translate_os_errors(new_state.path):
        create_private_directory(new_state.path.parent)
        try:
            lock.acquire()
        except Timeout:
            raise GhirbalError(
                "Another run is collecting into {folder}.", folder=directory
            ) from None
    try:
        with translate_os_errors(directory):
            state = _load_state(new_state)
        yield state
    finally:
        lock.release()


def _load_state(new_state: CollectionState) -> CollectionState:
    """Return the saved state for the feed and directory of `new_state`, or else `new_state`."""
    saved_state = _read_state(new_state.path) if new_state.path.exists() else None
    if (format_1_path := new_state.directory / _FORMAT_1_FILENAME).exists():
        state = _read_state(format_1_path)
        if saved_state and saved_state.tag == state.tag:  # migrated already
            state = saved_state
        _move_state(state, format_1_path, new_state)
        format_1_path.with_name(_FORMAT_1_LOCK_FILENAME).unlink(missing_ok=True)
        return state
    if saved_state:
        return saved_state
    for path in new_state.path.parent.glob("*.json"):
        try:
            state = _read_state(path)
        except GhirbalError:
            continue
        was_moved = not state.directory.exists()
        if (was_moved or state.directory == new_state.directory) and state.has_batches_in(
            new_state.directory
        ):
            _move_state(state, path, new_state)
            return state
    return new_state


def _move_state(state: CollectionState, old_path: Path, new_state: CollectionState) -> None:
    """Save `state` at the path of `new_state`, whose feed it must have, and delete `old_path`."""
    if state.feed_name != new_state.feed_name:
        raise GhirbalError(
            "{folder} holds another collection ({source}). Give this one a folder of its own.",
            folder=new_state.directory,
            source=state.feed_name,
        )
    state.directory = new_state.directory
    save_state(state)
    old_path.unlink()
