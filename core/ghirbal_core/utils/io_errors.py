"""Translation of operating system errors to user-facing messages."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ghirbal_resources.messages import GhirbalError


def build_io_error(path: Path, error_number: int, cause: object) -> GhirbalError:
    """Return the error for the `errno` value `error_number` on `path`."""
    if error_number == errno.ENOSPC:
        return GhirbalError("The disk that holds {path} is full. Free some space.", path=path)
    if error_number in (errno.EACCES, errno.EPERM, errno.EROFS):
        return GhirbalError("{path} or its folder is read-only, or closed to you.", path=path)
    return GhirbalError("{path} could not be read or written: {cause}.", path=path, cause=cause)


@contextmanager
def translate_os_errors(path: Path) -> Iterator[None]:
    """Re-raise an `OSError` that has an `errno` as a `GhirbalError` that names `path`."""
    try:
        yield
    except OSError as error:
        if not error.errno:
            raise
        raise build_io_error(path, error.errno, error.strerror) from error
