"""On-disk storage of each completed build step, so that an interrupted build can resume."""

import shutil
from collections.abc import Callable
from pathlib import Path

from ghirbal_models.utils.atomic_write import write_atomically


class CheckpointStore:
    """`build_hash` covers all inputs of the steps. Steps stored under another hash are deleted."""

    def __init__(self, directory: Path, build_hash: str) -> None:
        self._step_directory = directory / build_hash
        self._checkpoint_name = ""

    def run_step(self, name: str, compute_result: Callable[[], bytes]) -> bytes:
        """Return the stored result of step `name`, or call `compute_result` and store
        its result.
        """
        self._checkpoint_name = f"{name}-so-far"
        if not (result := self.read_entry(name)):
            self.write_entry(name, result := compute_result())
        (self._step_directory / self._checkpoint_name).unlink(missing_ok=True)
        return result

    def load_checkpoint(self) -> bytes:
        """Return the last checkpoint of the current step, or empty bytes if there is none."""
        return self.read_entry(self._checkpoint_name)

    def save_checkpoint(self, data: bytes) -> None:
        self.write_entry(self._checkpoint_name, data)

    def read_entry(self, name: str) -> bytes:
        path = self._step_directory / name
        return path.read_bytes() if path.exists() else b""

    def write_entry(self, name: str, data: bytes) -> None:
        if not self._step_directory.is_dir():
            shutil.rmtree(self._step_directory.parent, ignore_errors=True)
        with write_atomically(self._step_directory / name) as temporary_path:
            temporary_path.write_bytes(data)
