"""Progress reporting and cancellation for long-running jobs."""

from collections.abc import Iterator
from typing import Protocol

from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import Message


class ProgressCallback(Protocol):
    """Receives a job's progress. Raise `JobCancelledError` in it to cancel the job."""

    def __call__(
        self, completed_count: int, total_count: int | None, stage: Message | None = None, /
    ) -> None:
        """`total_count` is None if unknown. A job with several stages names the current `stage`."""


class JobCancelledError(Exception):
    """Raised by a progress callback to cancel a job, which then rolls back its changes."""


def ignore_progress(
    completed_count: int, total_count: int | None, stage: Message | None = None
) -> None:
    """The default `ProgressCallback`, which does nothing."""


def iter_batches(
    ids: IntArray, batch_size: int, progress: ProgressCallback = ignore_progress
) -> Iterator[IntArray]:
    for start in range(0, len(ids), batch_size):
        progress(start, len(ids))
        yield ids[start : start + batch_size]
    progress(len(ids), len(ids))
