"""Application directories. If `GHIRBAL_HOME` is set, all of them are subdirectories of it."""

import hashlib
import os
import shutil
from pathlib import Path

import platformdirs

from ghirbal_core.utils.io_errors import translate_os_errors


def _resolve_directory(name: str, default: Path) -> Path:
    home = os.environ.get("GHIRBAL_HOME")
    return Path(home) / name if home else default


def get_cache_directory() -> Path:
    return _resolve_directory("cache", platformdirs.user_cache_path("ghirbal", appauthor=False))


def get_data_directory() -> Path:
    return _resolve_directory("data", platformdirs.user_data_path("ghirbal", appauthor=False))


def get_log_directory() -> Path:
    return _resolve_directory("logs", platformdirs.user_log_path("ghirbal", appauthor=False))


def get_projects_directory() -> Path:
    """Return the default directory for projects created in the window.

    It is outside Documents and Desktop, which OneDrive and iCloud synchronise by default.
    """
    return _resolve_directory("projects", Path.home() / "Ghirbal")


def get_backups_directory() -> Path:
    return get_data_directory() / "backups"


def get_locations_directory() -> Path:
    """Return the directory that records where each project file was last seen."""
    return get_data_directory() / "locations"


def create_private_directory(directory: Path) -> Path:
    """Create `directory` with mode 0700, since it will contain item text, and return it."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory


def delete_directory(directory: Path) -> None:
    """Delete `directory` and its contents, if it exists."""
    with translate_os_errors(directory):
        if directory.exists():
            shutil.rmtree(directory)


def hash_project_path(project_path: Path) -> str:
    """Return a short hash of the resolved `project_path`, which distinguishes copies of
    a project.
    """
    return hashlib.blake2b(os.fsencode(project_path.resolve()), digest_size=6).hexdigest()
