"""The rule for replacing an existing file, which every command that writes one applies."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ghirbal_core.formats.writers.output_signatures import is_ghirbal_output
from ghirbal_resources.messages import GhirbalError

_SQLITE_SIGNATURE = b"SQLite format 3\0"


def validate_output_path(
    output_path: Path, input_paths: Iterable[Path] = (), *, overwrite: bool = False
) -> None:
    """Raise `GhirbalError` unless `output_path` is new or holds an earlier output of Ghirbal's.

    `overwrite` allows any other file, except a project and a file of `input_paths`. An open project
    must be in `input_paths`: reading its header here would release SQLite's locks on it.
    """
    with suppress(OSError):  # the write itself reports an inaccessible path
        if not output_path.is_file():
            return
        if any(_contains_file(input_path, output_path) for input_path in input_paths):
            raise GhirbalError(
                "The output path {path} is also an input file. Choose another output path.",
                path=output_path,
            )
        with output_path.open("rb") as stream:
            if stream.read(len(_SQLITE_SIGNATURE)) == _SQLITE_SIGNATURE:
                raise GhirbalError(
                    "The output path {path} is a project or another database. "
                    "Choose another output path.",
                    path=output_path,
                )
    if not overwrite and not is_ghirbal_output(output_path):
        raise GhirbalError(
            "{path} was not written by Ghirbal, or has been edited since. "
            "Choose another output path, or replace it (--overwrite).",
            path=output_path,
        )


def _contains_file(input_path: Path, file_path: Path) -> bool:
    """Return whether `input_path` is `file_path` or a directory with it, following links."""
    candidates = input_path.rglob("*") if input_path.is_dir() else [input_path]
    return any(candidate.exists() and candidate.samefile(file_path) for candidate in candidates)
