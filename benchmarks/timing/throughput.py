"""The elapsed and CPU time that a number of posts take."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Throughput:
    post_count: int
    seconds: float
    cpu_seconds: float

    @property
    def posts_per_second(self) -> float:
        return self.post_count / self.seconds

    @property
    def posts_per_cpu_second(self) -> float:
        return self.post_count / self.cpu_seconds if self.cpu_seconds else float("nan")


def measure_throughput(process_posts: Callable[[], int]) -> Throughput:
    """Time `process_posts` in this process. It returns the number of posts."""
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    post_count = process_posts()
    return Throughput(
        post_count, time.perf_counter() - start_time, time.process_time() - start_cpu_time
    )
