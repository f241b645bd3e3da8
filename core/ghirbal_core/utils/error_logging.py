"""The log of unexpected errors. It records exception types and stack frames, never messages.

An exception's message, arguments and notes may contain item text, which no filter can detect. An
entry therefore contains only program identifiers: types, modules and functions.
"""

import errno
import logging
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from ghirbal_core.utils.directories import create_private_directory, get_log_directory
from ghirbal_resources.messages import GhirbalError, Message

MAX_LOG_BYTES = 200_000
LOG_BACKUP_COUNT = 2
_MAX_FRAMES = 40
_TRACE_ATTRIBUTE = "ghirbal_trace"
_log_lock = threading.RLock()


def get_log_path() -> Path:
    return get_log_directory() / "errors.log"


def describe_error(error: BaseException) -> Message:
    """Return the user-facing message for `error`. Log it unless it is a `GhirbalError`."""
    if isinstance(error, GhirbalError):
        return error.message
    _append_log_entry("\n".join(_iter_trace_lines(error, set())))
    if isinstance(error, MemoryError):
        return Message("There is not enough memory for this. Close other programs and try again.")
    return Message(
        "Something unexpected went wrong ({kind}). The details, without any post, are in {log}",
        kind=type(error).__name__,
        log=get_log_path(),
    )


def install_exception_hooks(on_error: Callable[[Message], object]) -> None:
    """Call `on_error` with the message of every uncaught exception, on the thread that
    raised it.
    """

    def handle_exception(error: BaseException | None) -> None:
        if isinstance(error, Exception):
            on_error(describe_error(error))

    sys.excepthook = lambda error_type, error, error_traceback: handle_exception(error)
    threading.excepthook = lambda hook_arguments: handle_exception(hook_arguments.exc_value)


def attach_trace(error: Exception) -> Exception:
    """Store the trace on `error` and return it, because pickling drops tracebacks and causes."""
    vars(error)[_TRACE_ATTRIBUTE] = list(_iter_trace_lines(error, set()))
    return error


def read_recent_entries(count: int) -> list[str]:
    """Return the last `count` log entries, oldest first."""
    try:
        entries = get_log_path().read_text(encoding="utf-8", errors="replace").split("\n\n")
    except OSError:
        return []
    return list(filter(None, entries))[-count:]


def _iter_trace_lines(error: BaseException, visited_ids: set[int]) -> Iterator[str]:
    visited_ids.add(id(error))
    errno_name = errno.errorcode.get(error.errno or 0, "") if isinstance(error, OSError) else ""
    yield f"{type(error).__module__}.{type(error).__qualname__} {errno_name}".rstrip()
    for frame, line_number in list(traceback.walk_tb(error.__traceback__))[-_MAX_FRAMES:]:
        yield f"  {frame.f_globals.get('__name__')}:{line_number} in {frame.f_code.co_qualname}"
    if worker_trace := vars(error).get(_TRACE_ATTRIBUTE):
        yield "raised in the worker as"
        yield from worker_trace
    sub_exceptions = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (error.__cause__ or error.__context__, *sub_exceptions):
        if cause is not None and id(cause) not in visited_ids:
            yield "caused by"
            yield from _iter_trace_lines(cause, visited_ids)


def _append_log_entry(trace: str) -> None:
    from importlib.metadata import version
    from logging.handlers import RotatingFileHandler

    entry = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%SZ} Ghirbal {version('ghirbal')} {trace}\n"
    # A log that cannot be written must not hide the error. It stays closed between entries,
    # because Windows cannot rotate a file that another Ghirbal holds open.
    with _log_lock, suppress(OSError):
        create_private_directory(get_log_directory())
        handler = RotatingFileHandler(
            get_log_path(), "a", MAX_LOG_BYTES, LOG_BACKUP_COUNT, encoding="utf-8"
        )
        # logging's own report of a failed write would print the error being handled, text and all.
        logging.raiseExceptions = False
        with closing(handler):
            handler.emit(logging.makeLogRecord({"msg": entry}))
