"""A subprocess for CPU-heavy jobs, which keeps the UI responsive and isolates crashes."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import count
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from ghirbal_core.utils.allocator import configure_allocator, release_memory_if_slow
from ghirbal_core.utils.error_logging import attach_trace
from ghirbal_resources.messages import GhirbalError

_MAX_CONCURRENT_CALLS = 8
_SWITCH_INTERVAL_SECONDS = 0.0001  # a short call waits this long each time it needs the GIL


class WorkerDiedError(GhirbalError):
    pass


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _lower_process_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        current_process, below_normal_priority = ctypes.c_void_p(-1), 0x4000
        ctypes.windll.kernel32.SetPriorityClass(current_process, below_normal_priority)
    else:
        os.nice(10)


def _serve_calls(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _lower_process_priority()
    configure_allocator()
    # Before NumPy loads. BLAS threads each keep a buffer, and spin on the core that review needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    executor, send_lock = ThreadPoolExecutor(_MAX_CONCURRENT_CALLS), threading.Lock()

    def run_call(call_id: int, request: bytes) -> None:
        try:
            function, arguments = pickle.loads(request)
            with release_memory_if_slow():
                response = pickle.dumps((function(*arguments), None))
        except Exception as error:
            response = pickle.dumps((None, attach_trace(error)))
        with send_lock:
            pipe.send((call_id, response))

    def exit_if_unanswered(future: Future[None]) -> None:
        if future.exception():  # otherwise the caller would wait forever
            os._exit(1)

    with suppress(EOFError, OSError):
        while True:
            executor.submit(run_call, *pipe.recv()).add_done_callback(exit_if_unanswered)
    os._exit(0)


def _start_lean_process(process: BaseProcess) -> None:
    """Start `process` without two things that `multiprocessing` would add.

    One is an import of the main module, with all that it imports. The other is the resource
    tracker, a third interpreter, which has no semaphore or shared memory to clean up.
    """
    main_module, get_tracker_descriptor = sys.modules["__main__"], resource_tracker.getfd
    with Path(os.devnull).open("wb") as null_file:
        sys.modules["__main__"], resource_tracker.getfd = ModuleType("__main__"), null_file.fileno
        try:
            process.start()
        finally:
            sys.modules["__main__"], resource_tracker.getfd = main_module, get_tracker_descriptor


class _WorkerConnection:
    """One run of the worker process, and the calls that await its responses."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, child_pipe = context.Pipe()
        self.process = context.Process(target=_serve_calls, args=(child_pipe,), daemon=True)
        _start_lean_process(self.process)
        child_pipe.close()
        self.is_open = True
        self._call_ids = count()
        self._responses: dict[int, Future[bytes | None]] = {}
        self._send_lock = threading.Lock()
        self._reader = threading.Thread(target=self._read_responses, daemon=True)
        self._reader.start()

    def send_request(self, request: bytes) -> bytes | None:
        """Return the response to `request`, or None if the process exits first."""
        response: Future[bytes | None] = Future()
        with self._send_lock:
            if not self.is_open:
                return None
            self._responses[call_id := next(self._call_ids)] = response
            with suppress(OSError):  # the reader reports it
                self._pipe.send((call_id, request))
        return response.result()

    def _read_responses(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                call_id, response = self._pipe.recv()
                self._responses.pop(call_id).set_result(response)
        self.process.kill()
        self.process.join()
        with self._send_lock:
            self.is_open = False
            self._pipe.close()
        for pending_response in self._responses.values():
            pending_response.set_result(None)

    def close(self) -> None:
        self.process.kill()
        self._reader.join()


class WorkerProcess:
    """Thread-safe. Concurrent calls run on threads of one process, so a short call does not wait
    for a long one.

    The process starts lazily and restarts if it dies.
    """

    def __init__(self) -> None:
        self._connection: _WorkerConnection | None = None
        self._lock = threading.Lock()

    @property
    def pid(self) -> int | None:
        connection = self._connection
        return connection.process.pid if connection and connection.is_open else None

    def call_function[T](self, function: Callable[..., T], *arguments: object) -> T:
        request = pickle.dumps((function, arguments))
        with self._lock:
            if not (self._connection and self._connection.is_open):
                self._connection = _WorkerConnection()
            connection = self._connection
        if (response := connection.send_request(request)) is None:
            raise WorkerDiedError(
                "The background work stopped, perhaps for lack of memory. Your labels are safe."
            )
        result, error = pickle.loads(response)
        if error:
            raise error
        return cast(T, result)

    def call_with_retry[T](self, function: Callable[..., T], *arguments: object) -> T:
        """Call `function`, and once more if the process dies, as when another call is cancelled."""
        try:
            return self.call_function(function, *arguments)
        except WorkerDiedError:
            return self.call_function(function, *arguments)

    def close(self) -> None:
        """Kill the process, so that the running calls raise `WorkerDiedError`."""
        with self._lock:
            if self._connection:
                self._connection.close()


@cache
def get_shared_worker() -> WorkerProcess:
    """Return the worker that outlives each project, so that it loads a pack only once."""
    return WorkerProcess()
