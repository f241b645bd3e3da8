"""Atomic file replacement: a failed write leaves the existing file intact."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from ghirbal_resources.messages import GhirbalError


def _get_partial_prefix(target_path: Path) -> str:
    return f".{blake2b(os.fsencode(target_path.name), digest_size=8).hexdigest()}-"


def delete_partial_files(path: Path) -> None:
    """Delete the temporary files that a killed `write_atomically(path)` left behind."""
    target_path = path.resolve()
    for partial_path in target_path.parent.glob(f"{_get_partial_prefix(target_path)}*.part*"):
        partial_path.unlink(missing_ok=True)


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block exits without an exception."""
    target_path = path.resolve()
    temporary_path = target_path.with_name(
        f"{_get_partial_prefix(target_path)}{uuid.uuid4().hex[:16]}.part"
    )
    try:
        if target_path.exists() and not target_path.is_file():
            raise GhirbalError("{file} is a folder or a device. Give a file's name.", file=path)
        target_path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path.touch()
        if target_path.exists():
            shutil.copymode(target_path, temporary_path)
        yield temporary_path
        with temporary_path.open("rb+") as stream:
            os.fsync(stream.fileno())
        temporary_path.replace(target_path)
    except OSError as error:
        raise GhirbalError(
            "{file} cannot be written: {cause}.", file=path, cause=error.strerror or error
        ) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()
