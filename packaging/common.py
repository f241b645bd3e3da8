"""Paths, project metadata and helpers that the build scripts share."""

import shutil
import subprocess
import tomllib
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
ROOT = PACKAGING_DIRECTORY.parent
BUILD_DIRECTORY = ROOT / "build"
DIST_DIRECTORY = ROOT / "dist"

_METADATA = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = _METADATA["version"]
DESCRIPTION: str = _METADATA["description"]
REQUIREMENTS: list[str] = _METADATA["dependencies"]
ICON_PATH = ROOT / "resources/ghirbal_resources/icons/ghirbal.svg"


def run_command(*command: object, cwd: Path | None = None) -> None:
    subprocess.run([str(part) for part in command], cwd=cwd, check=True)


def recreate_directory(directory: Path) -> Path:
    if directory.exists():
        shutil.rmtree(directory)
    directory.mkdir(parents=True)
    return directory


def read_entries(path: Path) -> list[str]:
    """Return the lines of path, without blank lines and comments."""
    lines = (line.partition("#")[0].strip() for line in path.read_text("utf-8").splitlines())
    return [line for line in lines if line]
