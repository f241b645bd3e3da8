"""Reading word2vec's text and binary formats, plain or compressed.

Both start with a line of the word count and the vector width. Each entry is a word, a space and
its vector: decimal numbers in the text format, little-endian float32 values in the binary one.
"""

import bz2
import gzip
import lzma
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from ghirbal_models.utils.scores import FloatArray

_OPENERS: dict[str, Callable[..., BufferedIOBase]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_MAX_HEADER_BYTES = 64


def read_word2vec(path: Path) -> tuple[list[str], FloatArray]:
    """Return the words and their vectors. The format is binary if `.bin` is a suffix of path."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    read_entry = _read_binary_entry if ".bin" in suffixes else _read_text_entry
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        word_count, width = map(int, file.readline(_MAX_HEADER_BYTES).split())
        words = []
        vectors = np.empty((word_count, width), dtype=np.float32)
        for index in range(word_count):
            word, vector = read_entry(file, width)
            if len(vector) != width:
                raise ValueError(f"entry {index} has {len(vector)} values, expected {width}")
            # word2vec truncates a long word, sometimes within a UTF-8 sequence.
            words.append(word.decode(errors="ignore"))
            vectors[index] = vector
    return words, vectors


def _read_text_entry(file: BufferedIOBase, width: int) -> tuple[bytes, FloatArray]:
    word, *values = file.readline().rstrip().rsplit(b" ", width)
    return word, np.array(values, dtype=np.float32)


def _read_binary_entry(file: BufferedIOBase, width: int) -> tuple[bytes, FloatArray]:
    word = bytearray()
    while (byte := file.read(1)) not in (b" ", b""):
        word += byte
    # Some writers end each vector with a newline.
    return bytes(word.lstrip(b"\n")), np.frombuffer(file.read(4 * width), dtype="<f4")
