"""Settings of the C allocator that keep a long-running process's resident memory low."""

import ctypes
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# Parameters of glibc's `mallopt`.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MMAP_THRESHOLD_BYTES = 1 << 20
_TRIM_THRESHOLD_BYTES = 16 << 20
_SLOW_SECONDS = 0.5  # trimming takes a few milliseconds, and makes later allocations slower


@cache
def _load_glibc() -> ctypes.CDLL | None:
    return (
        ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None
    )


def configure_allocator() -> None:
    """Make glibc share one heap among threads, and return large blocks to the system when freed.

    By default each thread keeps the peak of its own heap, including blocks of up to 32 MB.
    """
    if glibc := _load_glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)
        glibc.mallopt(_M_MMAP_THRESHOLD, _MMAP_THRESHOLD_BYTES)
        glibc.mallopt(_M_TRIM_THRESHOLD, _TRIM_THRESHOLD_BYTES)


def release_free_memory() -> None:
    """Return the free pages within glibc's heap to the system."""
    if glibc := _load_glibc():
        glibc.malloc_trim(0)


@contextmanager
def release_memory_if_slow() -> Iterator[None]:
    """Call `release_free_memory` after a block that took long."""
    start_time = time.monotonic()
    try:
        yield
    finally:
        if time.monotonic() - start_time > _SLOW_SECONDS:
            release_free_memory()
