"""Replacement of the files of a set of splits, without touching the user's own files."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ghirbal_core.formats.writers.data_card import (
    CARD_FILENAME,
    PARQUET_DIRECTORY,
    SPLIT_RATIOS,
    is_listed_unchanged,
    read_data_card,
)
from ghirbal_core.formats.writers.file_writer import FORMATS
from ghirbal_core.formats.writers.output_paths import validate_output_path
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_resources.messages import GhirbalError

_STAGING_PREFIX = ".ghirbal-splits-"
_SYSTEM_FILENAMES = ("Thumbs.db", "desktop.ini")
_MANAGED_NAMES = [
    *(name + suffix for name in SPLIT_RATIOS for suffix in dict.fromkeys(FORMATS.values())),
    *(f"{PARQUET_DIRECTORY}/{name}.parquet" for name in SPLIT_RATIOS),
    CARD_FILENAME,
]


def validate_split_directory(
    directory: Path, input_paths: Iterable[Path] = (), *, is_masked: bool, overwrite: bool
) -> None:
    """Raise `GhirbalError` if writing splits to `directory` would replace a file of the user's.

    The card of a masked set vouches for its whole directory, which must hold nothing else.
    """
    if directory.exists() and not directory.is_dir():
        raise GhirbalError(
            "The output path {path} is a file. Expected a directory.", path=directory
        )
    existing_names = _find_managed_names(directory)
    for name in existing_names:
        validate_output_path(directory / name, input_paths, overwrite=True)
    with translate_os_errors(directory):
        card = read_data_card(directory)
        foreign_names = [
            name
            for name in existing_names
            if not (directory / name).is_file()
            or not (overwrite or (card and is_listed_unchanged(card, directory, name)))
        ]
        if is_masked:
            foreign_names += _find_other_names(directory)
    if foreign_names:
        raise GhirbalError(
            "{directory} holds {name}, which is not part of an earlier export or has been edited "
            "since. Choose an empty directory.",
            directory=directory,
            name=foreign_names[0],
        )


def _find_managed_names(directory: Path) -> list[str]:
    return [name for name in _MANAGED_NAMES if (directory / name).exists()]


def _find_other_names(directory: Path) -> list[str]:
    paths = [*directory.glob("[!.]*"), *directory.glob(f"{PARQUET_DIRECTORY}/[!.]*")]
    names = {path.relative_to(directory).as_posix() for path in paths}
    return sorted(names - {*_MANAGED_NAMES, *_SYSTEM_FILENAMES, PARQUET_DIRECTORY})


@contextmanager
def replace_split_files(directory: Path) -> Iterator[Path]:
    """Yield a staging directory whose files replace the set in `directory` if the
    block succeeds.
    """
    is_new = not directory.exists()
    with translate_os_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        for stale_directory in directory.glob(f"{_STAGING_PREFIX}*"):  # left by a killed run
            shutil.rmtree(stale_directory)
        # Not `tempfile`: on Windows, the files would keep the private ACL of its directory.
        staging_directory = directory / f"{_STAGING_PREFIX}{uuid.uuid4().hex}"
        try:
            yield staging_directory / "new"
            _swap_files(directory, staging_directory / "new", staging_directory / "old")
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)
            for empty_directory in [directory / PARQUET_DIRECTORY] + [directory] * is_new:
                with suppress(OSError):
                    empty_directory.rmdir()


def _swap_files(directory: Path, new_directory: Path, old_directory: Path) -> None:
    """Move every old file out before any new file in, so that even a kill cannot mix two sets.

    The card leaves last and arrives first, so it always lists the split files beside it.
    """
    moves = [
        *((directory / name, old_directory / name) for name in _find_managed_names(directory)),
        *(
            (new_directory / name, directory / name)
            for name in reversed(_find_managed_names(new_directory))
        ),
    ]
    completed_moves = []
    try:
        for source, target in moves:
            target.parent.mkdir(exist_ok=True, parents=True)
            source.rename(target)
            completed_moves.append((source, target))
    except BaseException:
        for source, target in reversed(completed_moves):
            target.rename(source)
        raise
