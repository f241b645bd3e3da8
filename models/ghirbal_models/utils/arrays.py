"""Serialisation of named arrays to and from npz bytes, with pickle disabled."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

NamedArrays = Mapping[str, NDArray[Any]]


def dump_arrays(arrays: NamedArrays) -> bytes:
    buffer = BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def load_arrays(data: bytes) -> NamedArrays:
    with np.load(BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)


def add_key_prefix(prefix: str, arrays: NamedArrays) -> NamedArrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def select_by_key_prefix(prefix: str, arrays: NamedArrays) -> NamedArrays:
    """Return the arrays whose key starts with `prefix` and a dot, with that part removed."""
    key_prefix = f"{prefix}."
    return {
        name[len(key_prefix) :]: array
        for name, array in arrays.items()
        if name.startswith(key_prefix)
    }
