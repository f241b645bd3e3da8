"""Calls to the worker process."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ghirbal_core.utils.worker import WorkerDiedError, WorkerProcess
from support.waiting import wait_until


@pytest.fixture
def worker():
    with closing(WorkerProcess()) as new_worker:
        yield new_worker


def start_endless_call(worker, executor, marker_path):
    code = f"import threading; open({str(marker_path)!r}, 'w').close(); threading.Event().wait()"
    future = executor.submit(worker.call_function, exec, code)
    wait_until(marker_path.exists)
    return future


def test_a_call_does_not_wait_for_another_and_closing_ends_both(worker, tmp_path):
    with ThreadPoolExecutor() as executor:
        future = start_endless_call(worker, executor, tmp_path / "started")
        assert worker.call_function(os.getpid) == worker.pid
        worker.close()
        assert isinstance(future.exception(), WorkerDiedError)
    assert worker.call_function(abs, -3) == 3


def test_an_error_is_raised_in_the_caller(worker):
    with pytest.raises(ValueError, match="invalid literal"):
        worker.call_function(int, "x")
    with pytest.raises(TypeError, match="pickle"):
        worker.call_function(eval, "__import__('threading').Lock()")


def test_a_call_is_retried_once_if_the_process_dies(worker, tmp_path):
    path = str(tmp_path / "first-call")
    code = f"import os; os.path.exists({path!r}) or (os.mkdir({path!r}), os._exit(1))"
    assert worker.call_with_retry(exec, code) is None
    with pytest.raises(WorkerDiedError):
        worker.call_with_retry(os._exit, 1)


def test_the_process_does_not_import_the_main_module(worker):
    main_module = sys.modules["__main__"]
    assert not worker.call_function(eval, "'pytest' in __import__('sys').modules")
    assert sys.modules["__main__"] is main_module
