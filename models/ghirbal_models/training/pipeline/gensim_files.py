"""Reading of words and vectors from a saved gensim model, the format of AraVec.

The file is a pickle, which can reference arbitrary callables. Every reference is resolved to a stub
class, so nothing that the file names is imported or executed.
"""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal_models.utils.scores import FloatArray

# Gensim renamed both attributes between its releases.
_VOCABULARY_ATTRIBUTES = ("index2word", "index_to_key")
_VECTOR_ATTRIBUTES = ("vectors", "syn0")


class _PickleStub:
    """Records the constructor arguments and the state of a pickled object."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __setitem__(self, key: object, value: object) -> None:
        """Discard the item; mapping contents are not needed."""

    def append(self, value: object) -> None:
        """Discard `value`; sequence contents are not needed."""


class _StubUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_PickleStub]:
        # A new subclass each time, because a pickle can set attributes on the class it references.
        return type("Named", (_PickleStub,), {})


def read_gensim_model(directory: Path | zipfile.Path, stem: str) -> tuple[list[str], FloatArray]:
    """Return the words and vectors. A large model stores its vectors in a separate .npy file."""
    with (directory / stem).open("rb") as file:
        fields = _StubUnpickler(file, encoding="latin1").load().state
    if "wv" in fields:
        fields, stem = fields["wv"].state, f"{stem}.wv"
    words = next(fields[name] for name in _VOCABULARY_ATTRIBUTES if name in fields)
    for name in _VECTOR_ATTRIBUTES:
        if name in fields.get("__numpys", ()):
            with (directory / f"{stem}.{name}.npy").open("rb") as file:
                return words, np.lib.format.read_array(file, allow_pickle=False)
    return words, _decode_array(next(fields[name] for name in _VECTOR_ATTRIBUTES if name in fields))


def _decode_array(stub: _PickleStub) -> FloatArray:
    _, shape, _, _, data = stub.state
    if isinstance(data, _PickleStub):  # old protocols write bytes as a call that encodes a string
        data = data.arguments[0]
    raw_bytes = data.encode("latin1") if isinstance(data, str) else data
    return np.frombuffer(raw_bytes, dtype="<f4").reshape(shape)
