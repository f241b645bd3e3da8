"""The packs on this machine: the bundled pack and those that the user installed."""

import shutil
import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ghirbal_core.utils.directories import create_private_directory, get_data_directory
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_core.utils.worker import get_shared_worker
from ghirbal_models.pack_format.manifest import (
    MANIFEST_FILE,
    PackManifest,
    read_manifest,
    write_archive,
)
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources import ORGANISATION_PACK, PREVIOUS_STARTER_PACK_IDS, STARTER_PACK

if TYPE_CHECKING:
    from ghirbal_models.pack import Pack

_pack_lock = threading.Lock()
_are_members_in_worker = False


def get_default_pack_path() -> Path:
    return ORGANISATION_PACK if ORGANISATION_PACK.exists() else STARTER_PACK


def load_pack(path: Path) -> Pack:
    """Return the pack at `path`, whose members load on first use."""
    with _pack_lock:  # two threads would each load a copy
        return _open_pack(path, _are_members_in_worker)


def keep_members_in_worker(is_enabled: bool = True) -> None:
    """Make this process run the members of every pack in the shared worker, and load none."""
    global _are_members_in_worker
    _are_members_in_worker = is_enabled


@lru_cache(maxsize=2)
def _open_pack(path: Path, are_members_in_worker: bool) -> Pack:
    # Slow imports, needed only for scoring.
    from ghirbal_core.inference.remote_pack import RemotePack
    from ghirbal_models.pack import Pack

    return RemotePack.connect(path, load_pack) if are_members_in_worker else Pack.open(path)


@lru_cache(maxsize=16)
def load_manifest(path: Path) -> PackManifest:
    """Return the manifest of the pack at `path`, which is much faster than loading the pack."""
    return read_manifest(path)


def get_pack_id_history(path: Path) -> tuple[str, ...]:
    """Return the id of the pack at `path`, followed by the ids of the packs that it supersedes."""
    return load_manifest(path).id, *(PREVIOUS_STARTER_PACK_IDS if path == STARTER_PACK else ())


def find_installed_pack(pack_id: str) -> Path | None:
    return next((path for path in list_installed_packs() if path.name == pack_id), None)


def list_installed_packs() -> list[Path]:
    """Return the paths of the installed packs. Each file name is a pack id."""
    return sorted((get_data_directory() / "packs").glob("[0-9a-f]" * 16))


def _validate_pack(path: Path) -> PackManifest:
    from ghirbal_models.pack import Pack

    return Pack.load(path).manifest  # uncached: the file may have been replaced


def install_pack(source: Path) -> PackManifest:
    """Validate the pack at `source` and copy it to the data directory, so `source` may
    be removed.
    """
    manifest = (
        get_shared_worker().call_with_retry(_validate_pack, source)
        if _are_members_in_worker
        else _validate_pack(source)
    )
    packs_directory = get_data_directory() / "packs"
    with translate_os_errors(packs_directory):
        target = create_private_directory(packs_directory) / manifest.id
        if source.resolve() == target.resolve():
            return manifest
        if target.is_dir():
            shutil.rmtree(target)
        if source.is_dir():
            names = [MANIFEST_FILE, *manifest.checksums]
            write_archive(target, {name: (source / name).read_bytes() for name in names})
        else:
            with write_atomically(target) as temporary_path:
                shutil.copyfile(source, temporary_path)
    return manifest
