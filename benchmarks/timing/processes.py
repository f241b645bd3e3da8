"""The time and memory of a whole process, with its children."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class ProcessUsage:
    seconds: float
    megabytes: float  # the peak of resident memory, summed over the processes
    output: str
    cpu_seconds: float  # 0 on Windows


def _get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure_python(*arguments: object) -> ProcessUsage:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start_cpu_seconds = _get_child_cpu_seconds()
        start_time, peak_bytes = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                process_tree = [process, *process.children(recursive=True)]
                peak_bytes = max(
                    peak_bytes, sum(member.memory_info().rss for member in process_tree)
                )
                process.wait(0.05)
        seconds = time.perf_counter() - start_time
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, arguments)
        output.seek(0)
        return ProcessUsage(
            seconds, peak_bytes / 1e6, output.read(), _get_child_cpu_seconds() - start_cpu_seconds
        )


def measure_cli(*arguments: object) -> ProcessUsage:
    return measure_python("-m", "ghirbal", *arguments)
