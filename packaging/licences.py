"""The licences of every component of an installer, collected into one file."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

FILE_NAME = "LICENCES.txt"
CONDA_LICENCE_DIRECTORY = "conda-licences"
_COMMON_LICENCE_DIRECTORY = Path("/usr/share/common-licenses")
_LICENCE_FILE_PATTERN = re.compile(
    r"(licen[cs]e|copying|notice|thirdpartynotices|ofl)", re.IGNORECASE
)
_LICENCES_MISSING_FROM_WHEELS = {
    "pyside6_essentials": ("LGPL-3", "GPL-3"),
    "shiboken6": ("LGPL-3", "GPL-3"),
    "tokenizers": ("Apache-2.0",),
}
_PREFACE = """\
Ghirbal, and the work of others that is installed with it

Qt and PySide6, by The Qt Company, are used unchanged under the LGPL, version 3. They are separate
files in the folders PySide6 and shiboken6, which you may replace. The Qt Company publishes their
source, with the licences of the libraries within them, such as ICU, FreeType and HarfBuzz.
"""


def copy_conda_licences(runtime: Path) -> None:
    """Copy each package's licence from conda's package cache into runtime."""
    (runtime / CONDA_LICENCE_DIRECTORY).mkdir()
    for record in runtime.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        files = Path(package["extracted_package_dir"]).glob("info/licenses/**/*")
        title = f"{package['name']} {package['version']} ({package['license']})"
        (runtime / CONDA_LICENCE_DIRECTORY / record.stem).write_text(
            _format_section(title, files), encoding="utf-8"
        )


def collect_licences(runtime: Path, site_packages: Path) -> str:
    libraries = sorted(
        distributions(path=[str(site_packages)]), key=lambda library: library.name.lower()
    )
    sections = [
        _format_section(
            f"{library.name} {library.version}", _find_licence_files(library, site_packages)
        )
        for library in libraries
    ]
    conda_sections = [
        path.read_text("utf-8") for path in sorted((runtime / CONDA_LICENCE_DIRECTORY).iterdir())
    ]
    starter = json.loads((site_packages / "ghirbal_resources/starter/manifest.json").read_bytes())
    credits = _format_section("The starter pack", []) + "\n".join(starter["credits"]) + "\n"
    return "\n".join([_PREFACE, credits, *sections, *conda_sections])


def _find_licence_files(library: Distribution, site_packages: Path) -> list[Path]:
    bundled = [site_packages / file for file in library.files or () if _is_licence_file(Path(file))]
    standard = [
        _COMMON_LICENCE_DIRECTORY / name
        for name in _LICENCES_MISSING_FROM_WHEELS.get(library.name.lower(), ())
    ]
    if not (files := [file for file in bundled + standard if file.is_file()]):
        raise SystemExit(f"{library.name} has no licence file. Add it to {__file__}.")
    return files


def _is_licence_file(file: Path) -> bool:
    matches = _LICENCE_FILE_PATTERN.match(file.name) or "licenses" in file.parts
    return bool(matches) and file.suffix not in (".py", ".pyc")


def _format_section(title: str, files: Iterable[Path]) -> str:
    return "\n".join(["=" * 79, title, "=" * 79, *_read_texts(files), ""])


def _read_texts(files: Iterable[Path]) -> Iterator[str]:
    for file in sorted(files):
        if file.is_file() and file.suffix.lower() not in (".docx", ".rtf"):
            yield file.read_text("utf-8", errors="replace")
