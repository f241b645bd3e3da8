"""A self-contained runtime directory: Python, the pinned libraries and the wheel."""

import fnmatch
import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import licences
from common import (
    BUILD_DIRECTORY,
    PACKAGING_DIRECTORY,
    REQUIREMENTS,
    ROOT,
    read_entries,
    recreate_directory,
    run_command,
)

DIRECTORY_NAME = "ghirbal-runtime"
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
PYTHON = f"bin/python{PYTHON_VERSION}"
CONSTRAINTS = ROOT / "constraints.txt"
UNUSED_FILES = PACKAGING_DIRECTORY / "unused-files.txt"
UNUSED_LIBRARIES = PACKAGING_DIRECTORY / "unused-libraries.txt"


@dataclass(frozen=True)
class TargetPlatform:
    name: str
    conda_platform: str
    wheel_platform: str
    site_packages: str

    @property
    def pins_path(self) -> Path:
        return PACKAGING_DIRECTORY / self.name / "conda.txt"


WINDOWS = TargetPlatform("windows", "win-64", "x86_64-pc-windows-msvc", "Lib/site-packages")
LINUX = TargetPlatform(
    "linux", "linux-64", "x86_64-manylinux_2_34", f"lib/python{PYTHON_VERSION}/site-packages"
)


def assemble_runtime(
    target: TargetPlatform, wheel: Path, pack: Path | None, program_directory: Path
) -> None:
    """Install everything except the launcher into program_directory.

    Bytecode would add a sixth to the size, so it is compiled where Ghirbal is installed.
    """
    runtime = program_directory / DIRECTORY_NAME
    shutil.copytree(_build_base_runtime(target), runtime, symlinks=True, copy_function=os.link)
    site_packages = runtime / target.site_packages
    _install_wheels(target, site_packages, "--no-deps", "--no-cache", wheel)
    if pack is not None:
        copy = shutil.copytree if pack.is_dir() else shutil.copyfile
        copy(pack, site_packages / "ghirbal_resources/organisation-pack")
    (program_directory / licences.FILE_NAME).write_text(
        licences.collect_licences(runtime, site_packages), encoding="utf-8"
    )
    shutil.rmtree(runtime / licences.CONDA_LICENCE_DIRECTORY)


def _build_base_runtime(target: TargetPlatform) -> Path:
    """Return the runtime without Ghirbal, which is cached by a hash of its input files."""
    input_files = (CONSTRAINTS, UNUSED_FILES, UNUSED_LIBRARIES, target.pins_path, Path(__file__))
    key = hashlib.sha256(repr([REQUIREMENTS, *map(Path.read_bytes, input_files)]).encode())
    base = BUILD_DIRECTORY / f"{target.name}-base" / key.hexdigest()[:12]
    if base.exists():
        return base
    staging_directory = recreate_directory(base.parent) / "staging"
    run_command(
        *("micromamba", "create", "--yes", "--quiet", "--no-deps", "--no-pyc", "--always-copy"),
        *("--override-channels", "--channel", "conda-forge", "--platform", target.conda_platform),
        *("--prefix", staging_directory, "--relocate-prefix", f"/opt/ghirbal/{DIRECTORY_NAME}"),
        *read_entries(target.pins_path),
    )
    licences.copy_conda_licences(staging_directory)
    site_packages = staging_directory / target.site_packages
    options = ("--constraints", CONSTRAINTS, "--excludes", UNUSED_LIBRARIES)
    _install_wheels(target, site_packages, *options, *REQUIREMENTS)
    if target is WINDOWS:
        _configure_windows_runtime(staging_directory)
    else:
        _configure_linux_runtime(staging_directory, site_packages)
    _remove_unused_files(staging_directory)
    return staging_directory.rename(base)


def _install_wheels(target: TargetPlatform, site_packages: Path, *arguments: object) -> None:
    run_command(
        *("uv", "pip", "install", "--quiet", "--target", site_packages, "--link-mode", "copy"),
        *("--python-version", PYTHON_VERSION, "--python-platform", target.wheel_platform),
        *("--only-binary", ":all:", *arguments),
    )
    # These files contain the absolute path of the build directory.
    shutil.rmtree(site_packages / "bin")
    for metadata_file in site_packages.glob("*.dist-info/direct_url.json"):
        metadata_file.unlink()


def _configure_windows_runtime(runtime: Path) -> None:
    """Make Python load its DLLs and modules from runtime, regardless of PATH and PYTHONPATH."""
    for library in (runtime / "Library/bin").glob("*.dll"):
        if not (runtime / library.name).exists():
            library.rename(runtime / library.name)
    search_path = runtime / f"python{PYTHON_VERSION.replace('.', '')}._pth"
    search_path.write_text(f"Lib\nDLLs\n{WINDOWS.site_packages}\n", encoding="utf-8")


def _configure_linux_runtime(runtime: Path, site_packages: Path) -> None:
    """Bundle the XCB libraries that many desktops lack, and strip debugging symbols."""
    for link in runtime.glob("lib/libxcb-*.so.?"):
        shutil.copyfile(link, site_packages / "PySide6/Qt/lib" / link.name)
    # Stripping can break the libraries that NumPy and SciPy have patched, so those are skipped.
    patterns = ("../lib-dynload/*.so", "pyarrow/lib*.so*", "sqlalchemy/**/*.so", "tokenizers/*.so")
    libraries = [library for pattern in patterns for library in site_packages.glob(pattern)]
    run_command("strip", "--strip-unneeded", runtime / PYTHON, *libraries)


def _remove_unused_files(runtime: Path) -> None:
    rules = read_entries(UNUSED_FILES)
    unused_pattern = _compile_globs([rule for rule in rules if not rule.startswith("!")])
    exception_pattern = _compile_globs([rule[1:] for rule in rules if rule.startswith("!")])
    for path in sorted(runtime.rglob("*"), reverse=True):  # a directory sorts after its contents
        name = path.relative_to(runtime).as_posix()
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif unused_pattern.match(name) and not exception_pattern.match(name):
            path.unlink()


def _compile_globs(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))
