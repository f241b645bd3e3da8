"""Polling for a condition, in tests and in the processes that they start."""

import time

TIMEOUT_SECONDS = 120


def wait_until(condition, pause=lambda: time.sleep(0.01)):
    """Return the first true result of `condition`, calling `pause` between attempts."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out after {TIMEOUT_SECONDS} s"
        pause()
    return result
