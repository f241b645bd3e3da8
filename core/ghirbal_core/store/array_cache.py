"""A cache of recomputable arrays, tagged with the revision id of the items that they describe."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ghirbal_core.utils.directories import create_private_directory
from ghirbal_models.utils.arrays import NamedArrays
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources.messages import GhirbalError


def save_cached_arrays(path: Path, revision_id: str, arrays: NamedArrays) -> None:
    """Write `arrays` to `path`. Write errors are ignored, since the arrays can be recomputed."""
    with suppress(OSError, GhirbalError):
        create_private_directory(path.parent)
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, allow_pickle=False, stamp=revision_id, **arrays)


def load_cached_arrays(
    path: Path, revision_ids: Sequence[str], names: Sequence[str]
) -> NamedArrays | None:
    """Return the arrays in `names`, or None if the file is unreadable or its revision is not in
    `revision_ids`.
    """
    read_errors = (OSError, ValueError, KeyError, EOFError, BadZipFile)
    with suppress(*read_errors), path.open("rb") as file, np.load(file) as archive:
        if archive["stamp"].item() in revision_ids:
            return {name: archive[name] for name in names}
    return None
