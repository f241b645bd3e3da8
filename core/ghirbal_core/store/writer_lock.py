"""The two locks that admit one writer to a project file.

The path lock covers creating and replacing the file. The file lock stays with the file when it is
renamed or hard-linked. The operating system releases both on exit, so a crash leaves no stale lock.
"""

import errno
import os
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ghirbal_core.store.database import Inode, get_inode
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_resources.messages import GhirbalError

# Beyond the data and SQLite's own lock bytes, because a lock on Windows also blocks readers. It is
# below the largest offset of any common file system, past which seeking fails.
_LOCKED_BYTE_OFFSET = 1 << 38

# Closing any descriptor of a file drops the process's POSIX locks on it, including SQLite's. A
# second writer in this process is therefore refused before it opens one.
_locked_inodes: set[Inode] = set()
_locked_inodes_mutex = threading.Lock()

if sys.platform == "win32":
    import msvcrt

    def _set_byte_lock(descriptor: int, is_locked: bool) -> None:
        os.lseek(descriptor, _LOCKED_BYTE_OFFSET, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set_byte_lock(descriptor: int, is_locked: bool) -> None:
        """Use an open file description lock, which SQLite's unlocking and closing do not drop."""
        lock_type = fcntl.F_WRLCK if is_locked else fcntl.F_UNLCK
        # The commands are F_OFD_SETLK, which Python omits if built with old system headers.
        if sys.platform == "darwin":
            command, fields = 90, struct.pack("qqihh", _LOCKED_BYTE_OFFSET, 1, 0, lock_type, 0)
        else:
            command, fields = 37, struct.pack("hhqqi0q", lock_type, 0, _LOCKED_BYTE_OFFSET, 1, 0)
        fcntl.fcntl(descriptor, command, fields)


def _build_locked_error(path: Path) -> GhirbalError:
    return GhirbalError("{path} is open in another Ghirbal. Close it there first.", path=path)


@contextmanager
def acquire_path_lock(path: Path) -> Iterator[None]:
    """Hold the exclusive lock on the name `path`, which need not exist."""
    if not path.parent.is_dir():
        raise GhirbalError("The directory {path} does not exist.", path=path.parent)
    resolved_path = path.resolve()
    lock = FileLock(
        resolved_path.with_name(f".{resolved_path.name}.lock"), blocking=False, thread_local=False
    )
    with translate_os_errors(path):
        try:
            lock.acquire()
        except Timeout:
            raise _build_locked_error(path) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses, and there the release itself removes it
            Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def acquire_file_lock(path: Path) -> Iterator[Inode]:
    """Hold the exclusive lock on the file at `path`, and yield its inode.

    Close the file's SQLite connections before the block exits. On Windows the file cannot be
    renamed or replaced while the lock is held.
    """
    with ExitStack() as stack:
        with translate_os_errors(path), _locked_inodes_mutex:
            inode = get_inode(path)
            if inode in _locked_inodes:
                raise _build_locked_error(path)
            _locked_inodes.add(inode)
            stack.callback(_locked_inodes.discard, inode)
            descriptor = os.open(path, os.O_RDWR)
            stack.callback(os.close, descriptor)
            try:
                _set_byte_lock(descriptor, True)
                stack.callback(_release_byte_lock, descriptor)
            except OSError as error:
                if error.errno in (errno.EACCES, errno.EAGAIN):
                    raise _build_locked_error(path) from None
                # A file system without such locks still has the path lock.
        yield inode


def _release_byte_lock(descriptor: int) -> None:
    with suppress(OSError):  # the drive may have been disconnected
        _set_byte_lock(descriptor, False)
