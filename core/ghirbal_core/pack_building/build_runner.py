"""Execution of a pack build. The pack is written atomically."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ghirbal_core.pack_building.training_data import TrainingData
from ghirbal_models.pack import Pack
from ghirbal_models.pack_format.manifest import read_manifest
from ghirbal_models.training.examples import validate_label_counts
from ghirbal_models.training.pipeline.config import TrainingConfig
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError

_TRAIN_EXTRA_MODULES = (
    "torch",
    "transformers",
    "onnx",
    "xgboost",
    "catboost",
    "imblearn",
    "skl2onnx",
    "onnxmltools",
)


def find_missing_train_modules() -> list[str]:
    return [name for name in _TRAIN_EXTRA_MODULES if find_spec(name) is None]


def require_train_extra() -> None:
    if missing_modules := find_missing_train_modules():
        raise GhirbalError(
            "Building a pack needs the train extra, and this installation lacks {names}. "
            'In Ghirbal\'s source folder, run: pip install ".[train]"',
            names=", ".join(missing_modules),
        )


def get_checkpoint_directory(path: Path) -> Path:
    """Return the directory that stores build checkpoints until the pack at `path` is written."""
    return path.with_name(f"{path.name}.unfinished")


def build_pack(
    training_data: TrainingData,
    config: TrainingConfig,
    path: Path,
    name: str | None = None,
    credits: Sequence[str] = (),
    progress: ProgressCallback = ignore_progress,
) -> Pack:
    """Build a pack and write it to `path`.

    An interrupted build resumes from its last checkpoint.
    """
    require_train_extra()
    validate_label_counts(training_data.corpus.task, [training_data.corpus])
    _check_output_path(path)
    from ghirbal_models.training.pipeline.build import BuildRequest, build_pack

    request = BuildRequest(
        name or path.stem,
        training_data.corpus,
        config,
        training_data.unlabelled_texts,
        training_data.classifier_training_texts,
        tuple(credits),
    )
    with write_atomically(path) as temporary_path:
        build_pack(request, temporary_path, get_checkpoint_directory(path), progress)
        pack = Pack.load(temporary_path)
    shutil.rmtree(get_checkpoint_directory(path))
    return pack


def _check_output_path(path: Path) -> None:
    if path.is_file():
        try:
            read_manifest(path)
        except GhirbalError as error:
            raise GhirbalError(
                "{path} exists and is not a pack. Write to another file.", path=path
            ) from error
