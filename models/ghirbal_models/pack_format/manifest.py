"""The pack manifest, and reading and writing the files that it lists."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ghirbal_models.normalise import NORMALISER_VERSION
from ghirbal_models.task import Task
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources.messages import GhirbalError

# Format 2 adds the word list and bigrams; format 3 adds signals, further scripts and symbol
# removal.
PACK_FORMAT_VERSION = 3
MANIFEST_FILE = "manifest.json"
ENCODER_FILE = "encoder.onnx"
SIGNALS_FILE = "signals.npz"
DRAFT_FILE = "draft.npz"
MAX_PACK_BYTES = 4 << 30


@dataclass(frozen=True)
class PackManifest:
    name: str
    tasks: tuple[Task, ...]
    outputs: tuple[str, ...]  # the name of each logit column of a member
    checksums: Mapping[str, str]  # SHA-256 by file name
    credits: tuple[str, ...]
    metrics: Mapping[str, Mapping[str, float]]  # by task, from cross-validation
    extra_scripts: tuple[str, ...] = ()  # scored besides that of the tasks; with any, emoji are too

    @property
    def id(self) -> str:
        """A hash of the name and checksums only. Projects store it, so no release may change it."""
        return compute_checksum(json.dumps([self.name, sorted(self.checksums.items())]).encode())[
            :16
        ]

    @property
    def has_encoder(self) -> bool:
        return ENCODER_FILE in self.checksums

    @property
    def has_signals(self) -> bool:
        return SIGNALS_FILE in self.checksums

    @property
    def has_draft_layer(self) -> bool:
        return DRAFT_FILE in self.checksums

    def to_bytes(self) -> bytes:
        fields = {
            "format": PACK_FORMAT_VERSION,
            "normaliser": NORMALISER_VERSION,
            "name": self.name,
            "tasks": [task.to_json() for task in self.tasks],
            "outputs": self.outputs,
            "checksums": self.checksums,
            "credits": self.credits,
            "figures": self.metrics,
            "extra_scripts": self.extra_scripts,
        }
        return (json.dumps(fields, ensure_ascii=False, indent=1) + "\n").encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> PackManifest:
        fields = json.loads(data)
        if (
            fields["format"] not in range(1, PACK_FORMAT_VERSION + 1)
            or fields["normaliser"] != NORMALISER_VERSION
        ):
            raise GhirbalError(
                "The pack “{name}” was built for another release of Ghirbal.", name=fields["name"]
            )
        tasks = tuple(map(Task.from_fields, fields["tasks"]))
        checksums, credits = dict(fields["checksums"]), tuple(fields["credits"])
        outputs = tuple(fields["outputs"])
        extra_scripts = tuple(fields.get("extra_scripts", ()))
        return cls(
            fields["name"], tasks, outputs, checksums, credits, fields["figures"], extra_scripts
        )


def compute_checksum(data: bytes) -> str:
    return sha256(data).hexdigest()


def read_manifest(path: Path) -> PackManifest:
    """Return the manifest of the pack at `path`, without reading or verifying its other files."""
    with _open_pack_entries(path) as entries:
        return PackManifest.from_bytes(entries[MANIFEST_FILE].read_bytes())


def read_pack(path: Path) -> tuple[PackManifest, dict[str, bytes]]:
    """Return the manifest of the directory or zip file `path`, and its checksum-verified files."""
    files = PackFiles(path)
    return files.manifest, dict(files)


class PackFiles(Mapping[str, bytes]):
    """The files of the pack at `path`. Each lookup reads one and verifies its checksum."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = read_manifest(path)

    def __getitem__(self, name: str) -> bytes:
        expected_checksum = self.manifest.checksums[name]
        with _open_pack_entries(self.path) as entries:
            data = entries[name].read_bytes() if name in entries else None
        if data is None or compute_checksum(data) != expected_checksum:
            raise GhirbalError(
                "The pack {path} is damaged: {file} is missing or has changed.",
                path=self.path,
                file=name,
            )
        return data

    def __contains__(self, name: object) -> bool:
        return name in self.manifest.checksums

    def __iter__(self) -> Iterator[str]:
        return iter(self.manifest.checksums)

    def __len__(self) -> int:
        return len(self.manifest.checksums)


@contextmanager
def translate_pack_errors(path: Path) -> Iterator[None]:
    """Re-raise any other exception as a `GhirbalError` that reports the pack at `path`
    as damaged.
    """
    try:
        yield
    except GhirbalError:
        raise
    # ONNX Runtime and the tokenizer raise errors with no narrower common base.
    except Exception as error:
        raise GhirbalError(
            "The pack {path} is damaged or cannot be read: {reason}",
            path=path,
            reason=" ".join(str(error).split()),
        ) from error


@contextmanager
def _open_pack_entries(path: Path) -> Iterator[Mapping[str, Path | zipfile.Path]]:
    """Yield the files of the pack at `path` by name. Raise `GhirbalError` if it has no manifest."""
    if not path.exists():
        raise GhirbalError("There is no pack at {path}.", path=path)
    with translate_pack_errors(path), ExitStack() as stack:
        entries: Iterable[Path | zipfile.Path] = ()
        if path.is_dir():
            entries = path.iterdir()
        elif zipfile.is_zipfile(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            if sum(entry.file_size for entry in archive.infolist()) > MAX_PACK_BYTES:
                raise GhirbalError("The pack {path} is over the limit of 4 GB.", path=path)
            # A zipped pack directory has its files in a subdirectory.
            manifest_paths = [
                name for name in archive.namelist() if Path(name).name == MANIFEST_FILE
            ]
            root_directory = min(manifest_paths, key=len, default="").removesuffix(MANIFEST_FILE)
            entries = zipfile.Path(archive, root_directory).iterdir()
        files = {entry.name: entry for entry in entries if entry.is_file()}
        if MANIFEST_FILE not in files:
            raise GhirbalError("{path} is not a pack, or is only part of one.", path=path)
        yield files


def write_pack(path: Path, manifest: PackManifest, files: Mapping[str, bytes]) -> None:
    """Write a zip file if `path` has a suffix, and a directory otherwise."""
    contents = {**files, MANIFEST_FILE: manifest.to_bytes()}
    if path.suffix:
        write_archive(path, contents)
    else:
        path.mkdir(parents=True, exist_ok=True)
        for name, data in contents.items():
            (path / name).write_bytes(data)


def write_archive(path: Path, contents: Mapping[str, bytes]) -> None:
    """Replace `path` atomically with a zip file of `contents`, keyed by file name."""
    with (
        write_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, data in contents.items():
            archive.writestr(name, data)
