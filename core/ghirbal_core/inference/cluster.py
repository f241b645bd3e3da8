"""Scoring files on a Dask cluster into numbered part files. Requires the `cluster` extra.

This process does all file I/O, so workers need no shared disk. A part's file name contains a hash
of its rows and of the model, so a run can resume without other state.
"""

import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ghirbal_core.domain.rows import FileNotice, InputRow, Prediction, ReadOptions, RejectedLine
from ghirbal_core.formats.readers.file_reader import read_files
from ghirbal_core.formats.values.row_adaptation import adapt_rows_to_task
from ghirbal_core.formats.writers.file_writer import resolve_format, write_records
from ghirbal_core.inference.file_scoring import (
    SCORE_WRITE_OPTIONS,
    iter_row_batches,
    iter_scored_records,
    predict_texts,
)
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_models.pack_format.manifest import read_pack, write_pack
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError

try:
    import distributed
    from distributed.comm.core import CommClosedError
except ImportError as error:
    raise GhirbalError("A cluster needs Dask. Install Ghirbal with its `cluster` extra.") from error

LOCAL_ADDRESS = "local"
ROWS_PER_PART = 20_000
CONNECT_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 30  # for a scheduler with no workers, which may be starting some
_POLL_INTERVAL_SECONDS = 0.5
_PART_NAME_PATTERN = re.compile(r"part-\d{6}-[0-9a-f]{12}\.\w+")


@dataclass(frozen=True)
class ClusterScoringResult:
    row_count: int
    part_count: int
    resumed_part_count: int  # parts that an earlier run had written

    def to_json(self) -> dict[str, object]:
        return {
            "rows": self.row_count,
            "parts": self.part_count,
            "resumed": self.resumed_part_count,
        }


class _ModelWorkerPlugin(distributed.WorkerPlugin):
    """Copies the model to every worker, including those that join or restart later."""

    idempotent = True

    def __init__(self, model: ScoringModel) -> None:
        self.name = f"ghirbal-{_compute_digest(model, [])}"
        self.model = model
        self._pack_contents = read_pack(model.pack_path)

    def setup(self, worker: Any) -> None:
        path = Path(worker.local_directory) / self.name
        write_pack(path, *self._pack_contents)
        self.model = replace(self.model, pack_path=path)


def _predict_on_worker(plugin_name: str, texts: Sequence[str]) -> list[Prediction]:
    plugins: dict[str, Any] = distributed.get_worker().plugins
    return predict_texts(plugins[plugin_name].model, texts)


def _compute_digest(model: ScoringModel, rows: Sequence[InputRow]) -> str:
    row_fields = [(row.model_input, row.source_id, row.time, row.details.context) for row in rows]
    payload = ascii((model.fingerprint, model.task, model.thresholds, row_fields))
    return blake2b(payload.encode(), digest_size=6).hexdigest()


def start_local_cluster(worker_count: int) -> distributed.LocalCluster:
    """Start a scheduler and its workers on free loopback ports."""
    return distributed.LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Without a dashboard the scheduler still serves HTTP, by default on port 8787.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


@contextmanager
def connect_to_cluster(address: str) -> Iterator[distributed.Client]:
    """Yield a client of the scheduler at `address`.

    `LOCAL_ADDRESS` starts a cluster on this machine.
    """
    with ExitStack() as stack:
        if address == LOCAL_ADDRESS:
            local_cluster = start_local_cluster(os.cpu_count() or 1)
            address = stack.enter_context(local_cluster).scheduler_address
        try:
            client = stack.enter_context(
                distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS)
            )
        except (OSError, ValueError) as error:
            raise GhirbalError(
                "No Dask scheduler answers at {address}.", address=address
            ) from error
        yield client


def score_files_on_cluster(
    client: distributed.Client,
    model: ScoringModel,
    paths: Sequence[Path],
    output_directory: Path,
    options: ReadOptions,
    on_warning: Callable[[RejectedLine | FileNotice], None],
    progress: ProgressCallback = ignore_progress,
) -> ClusterScoringResult:
    """Write scored parts to `output_directory`, whose suffix selects their format (default:
    Parquet).
    """
    suffix = output_directory.suffix or ".parquet"
    resolve_format(output_directory.with_suffix(suffix))
    _validate_output_directory(output_directory, paths)
    plugin = _ModelWorkerPlugin(model)
    client.register_plugin(plugin)
    pending_parts: deque[tuple[Path, Sequence[InputRow], Any]] = deque()
    part_paths: set[Path] = set()
    row_count = resumed_part_count = 0

    def write_oldest_part() -> None:
        path, rows, future = pending_parts.popleft()
        predictions = _wait_for_predictions(client, future)
        # Without this, a run that stops early would leave two versions of the part.
        _delete_parts(output_directory.glob(f"{path.name.rpartition('-')[0]}-*"))
        write_options = replace(SCORE_WRITE_OPTIONS, questions=model.questions)
        write_records(path, iter_scored_records(rows, predictions), model.task, write_options)
        progress(row_count - sum(len(pending_rows) for _, pending_rows, _ in pending_parts), None)

    lines = adapt_rows_to_task(model.task, read_files(paths, None, options))
    for part_index, rows in enumerate(iter_row_batches(lines, ROWS_PER_PART, on_warning)):
        part_paths.add(
            path := output_directory
            / f"part-{part_index:06}-{_compute_digest(model, rows)}{suffix}"
        )
        row_count += len(rows)
        if path.exists():
            resumed_part_count += 1
            continue
        texts = tuple(row.model_input for row in rows)
        pending_parts.append(
            (path, rows, client.submit(_predict_on_worker, plugin.name, texts, pure=False))
        )
        while len(pending_parts) > 2 * max(1, _count_worker_threads(client)):
            write_oldest_part()
    while pending_parts:
        write_oldest_part()
    _delete_parts(set(output_directory.glob("part-*")) - part_paths)  # of other inputs or models
    return ClusterScoringResult(row_count, len(part_paths), resumed_part_count)


def _delete_parts(paths: Iterable[Path]) -> None:
    for path in paths:
        if _PART_NAME_PATTERN.fullmatch(path.name):
            path.unlink()


@contextmanager
def _translate_cluster_errors() -> Iterator[None]:
    try:
        yield
    except (distributed.KilledWorker, distributed.CancelledError, CommClosedError) as error:
        raise GhirbalError("The cluster stopped. Run this again to resume.") from error


def _count_worker_threads(client: distributed.Client) -> int:
    with _translate_cluster_errors():
        return sum(client.nthreads().values()) if client.status == "running" else 0


def _wait_for_predictions(client: distributed.Client, future: Any) -> list[Prediction]:
    """Return the result of `future`. Raise after `WORKER_TIMEOUT_SECONDS` without any worker."""
    deadline = time.monotonic() + WORKER_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with _translate_cluster_errors(), suppress(TimeoutError):
            predictions: list[Prediction] = future.result(timeout=_POLL_INTERVAL_SECONDS)
            return predictions
        if _count_worker_threads(client):
            deadline = time.monotonic() + WORKER_TIMEOUT_SECONDS
    raise GhirbalError(
        "The cluster has had no workers for {seconds} seconds. Start one with `dask worker`, "
        "and run this again to resume.",
        seconds=WORKER_TIMEOUT_SECONDS,
    )


def _validate_output_directory(output_directory: Path, input_paths: Sequence[Path]) -> None:
    resolved_directory = output_directory.resolve()
    for input_path in map(Path.resolve, input_paths):
        if resolved_directory.is_relative_to(input_path) or input_path.is_relative_to(
            resolved_directory
        ):
            raise GhirbalError(
                "The output directory {path} must be separate from the input paths.",
                path=output_directory,
            )
    if output_directory.is_file():
        raise GhirbalError(
            "The output path {path} is a file. Expected a directory.", path=output_directory
        )
