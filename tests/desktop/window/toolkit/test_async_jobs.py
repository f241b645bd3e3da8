"""Delivery of the results of throttled queries."""

import threading

import pytest
from PySide6.QtWidgets import QWidget

from ghirbal.window.toolkit.async_jobs import ThrottledQuery, join_worker_threads


@pytest.fixture
def results():
    return []


@pytest.fixture
def query(qtbot, results):
    qtbot.addWidget(parent := QWidget())
    yield ThrottledQuery(parent, results.append, delay_ms=0)
    join_worker_threads()


def submit_blocked_request(query, driver):
    """Return the event that lets the running query finish."""
    started, released = threading.Event(), threading.Event()
    query.submit_request(lambda: (started.set(), released.wait()) and "first")
    driver.wait_until(started.is_set)
    return released


def test_a_result_is_delivered_although_newer_requests_wait(query, results, driver):
    released = submit_blocked_request(query, driver)
    query.submit_request(lambda: "second")
    query.submit_request(lambda: "third")
    released.set()
    driver.wait_until(lambda: not query.is_running)
    assert results == ["first", "third"]


def test_cancelling_drops_the_running_and_the_waiting_request(query, results, driver):
    released = submit_blocked_request(query, driver)
    query.submit_request(lambda: "second")
    query.cancel_request()
    released.set()
    driver.wait_until(lambda: not query.is_running)
    query.submit_request(lambda: "third")
    query.cancel_request()
    assert (results, query.is_running) == ([], False)
