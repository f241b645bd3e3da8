"""Conversion of a word vector file to compact `LexiconVectors`."""

import pickle
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ghirbal_models.members.lexicon import (
    MAX_PHRASE_WORDS,
    LexiconVectors,
    apply_aravec_normalisation,
)
from ghirbal_models.normalise import normalise
from ghirbal_models.training.pipeline.gensim_files import read_gensim_model
from ghirbal_models.training.pipeline.word2vec_files import read_word2vec
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray
from ghirbal_resources.messages import GhirbalError, Message

FREQUENT_ENTRY_COUNT = 200_000
_GENSIM_SUFFIXES = (".mdl", ".model", ".kv")
_MIN_COVERAGE = 0.5


def import_vectors(
    path: Path, texts: Sequence[str], progress: ProgressCallback = ignore_progress
) -> LexiconVectors:
    """Import the first `FREQUENT_ENTRY_COUNT` entries of `path`, and any others that occur in
    `texts`.
    """
    words, table = _read_vectors(path)
    used_phrases = {phrase for text in texts for phrase in _iter_phrases(text)}
    row_by_entry: dict[str, int] = {}
    for row, word in enumerate(words):
        if not row % 10_000:
            progress(row, len(words), Message("Converting the word vectors"))
        entry = apply_aravec_normalisation(normalise(word))
        if entry and (row < FREQUENT_ENTRY_COUNT or entry in used_phrases):
            row_by_entry.setdefault(entry, row)
    coverage = np.mean([not row_by_entry.keys().isdisjoint(_iter_phrases(text)) for text in texts])
    if coverage < _MIN_COVERAGE:
        raise GhirbalError(
            "The vectors in {path} know no word of most of these texts. "
            "Are they for another language?",
            path=path,
        )
    vectors = np.nan_to_num(table[list(row_by_entry.values())], posinf=0, neginf=0)
    # Skip-gram vectors share one direction, which says nothing about a word (Mu 2018).
    vectors -= vectors.mean(axis=0)
    vectors *= 127 / (np.abs(vectors).max(axis=1, keepdims=True) + 1e-12)
    return LexiconVectors(list(row_by_entry), np.rint(vectors).astype(np.int8))


def _iter_phrases(text: str) -> Iterable[str]:
    words = apply_aravec_normalisation(text).split()
    sizes = range(1, MAX_PHRASE_WORDS + 1)
    return (" ".join(words[start : start + size]) for start in range(len(words)) for size in sizes)


def _read_vectors(path: Path) -> tuple[Sequence[str], FloatArray]:
    try:
        words, table = _read_vectors_by_suffix(path)
        if table.ndim != 2 or len(table) != len(words):
            raise ValueError("not one vector for each word")
    except FileNotFoundError as error:
        raise GhirbalError(
            "{file} is missing. A gensim model needs the .npy files that came with it.",
            file=error.filename or error,
        ) from error
    # A damaged pickle can raise nearly anything.
    except Exception as error:
        raise GhirbalError(
            "{path} cannot be read as word vectors. Give AraVec's zip or its .mdl file, or a "
            "word2vec file: binary if it ends in .bin, and otherwise text.",
            path=path,
        ) from error
    return words, table


def _read_vectors_by_suffix(path: Path) -> tuple[Sequence[str], FloatArray]:
    suffix = path.suffix.lower()
    if path.is_dir():
        files = {file.name: file for file in path.iterdir() if file.is_file()}
        return read_gensim_model(path, _find_model_name(files))
    if suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            root = zipfile.Path(archive)
            entries = {name: root / name for name in archive.namelist() if not name.endswith("/")}
            return read_gensim_model(root, _find_model_name(entries))
    if _is_gensim_model(path):
        return read_gensim_model(path.parent, path.name)
    return read_word2vec(path)


def _find_model_name(files: Mapping[str, Path | zipfile.Path]) -> str:
    """Archives made on a Mac have a hidden copy of each file, which is skipped."""
    visible = (name for name, file in files.items() if not file.name.startswith("."))
    (name,) = (name for name in visible if _is_gensim_model(files[name]))
    return name


def _is_gensim_model(path: Path | zipfile.Path) -> bool:
    """Match by suffix, excluding the hidden metadata files that macOS adds to archives."""
    if path.name.lower().endswith(_GENSIM_SUFFIXES):
        return True
    with path.open("rb") as file:
        return file.read(1) == pickle.PROTO
