"""Threads for NumPy, SciPy and ONNX Runtime calls, which release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor


def count_available_cpus() -> int:
    return os.process_cpu_count() or 1


def map_in_parallel[Job, Result](
    function: Callable[[Job], Result], jobs: Sequence[Job]
) -> list[Result]:
    if len(jobs) == 1:
        return [function(jobs[0])]
    with ThreadPoolExecutor(count_available_cpus()) as executor:
        return list(executor.map(function, jobs))


def split_into_batches[Row](rows: Sequence[Row], batch_size: int) -> list[Sequence[Row]]:
    return [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]
