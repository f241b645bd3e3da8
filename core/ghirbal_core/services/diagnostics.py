"""Installation checks and a diagnostic report for support requests. Reads no item text."""

import os
import platform
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.inference.packs import get_default_pack_path
from ghirbal_core.project.project import Project
from ghirbal_core.store.database import translate_io_errors
from ghirbal_core.utils import directories, error_logging
from ghirbal_core.utils.worker import WorkerProcess
from ghirbal_models.pack import Pack
from ghirbal_resources import RESOURCES_DIRECTORY
from ghirbal_resources.messages import GhirbalError, Message

FONTS_DIRECTORY = RESOURCES_DIRECTORY / "fonts"
_TRUETYPE_SIGNATURE = b"\0\1\0\0"
_RECENT_ERROR_COUNT = 3
# A missing system library or a virus scanner can prevent these from loading.
_NATIVE_LIBRARIES = ("onnxruntime", "pyarrow.parquet", "python_calamine", "sklearn.linear_model")

DiagnosticProbe = tuple[Message, Callable[[], Message]]
"""A check's name, and a function that returns its result message or raises on failure."""


@dataclass(frozen=True)
class DiagnosticCheck:
    name: Message
    passed: bool
    message: Message


@dataclass(frozen=True)
class DiagnosticReport:
    checks: tuple[DiagnosticCheck, ...]
    versions: Mapping[str, str]
    errors: tuple[str, ...]

    @property
    def is_healthy(self) -> bool:
        return all(check.passed for check in self.checks)

    def format_text(self, language: str = "en") -> str:
        """Return the report as plain text in `language`, for a support request."""
        lines = [
            f"{'✓' if check.passed else '✗'} {check.name.render_text(language)}: "
            + check.message.render_text(language)
            for check in self.checks
        ]
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        heading = (
            [Message("Latest unexpected errors:").render_text(language)] if self.errors else []
        )
        return "\n\n".join(["\n".join(lines), versions, *heading, *self.errors])


def run_diagnostics(
    project_path: Path | None = None, extra_probes: Sequence[DiagnosticProbe] = ()
) -> DiagnosticReport:
    """Run all checks, which takes a few seconds.

    `project_path` is opened read-only, so another process may have it open.
    """
    probes: list[DiagnosticProbe] = [
        (Message("Pack"), _check_pack),
        (Message("Fonts"), _check_fonts),
        (Message("Store"), _check_store),
        (Message("Folders"), _check_directories),
        (Message("Libraries"), _check_libraries),
        (Message("Background work"), _check_worker),
        *extra_probes,
    ]
    if project_path is not None:
        probes.append((Message("Project"), partial(_check_project, project_path)))
    checks = tuple(_run_check(*probe) for probe in probes)
    return DiagnosticReport(
        checks,
        _get_package_versions(),
        tuple(error_logging.read_recent_entries(_RECENT_ERROR_COUNT)),
    )


def _run_check(name: Message, probe: Callable[[], Message]) -> DiagnosticCheck:
    try:
        return DiagnosticCheck(name, True, probe())
    except ImportError as error:  # its message names a library, never item text
        return DiagnosticCheck(
            name, False, Message("A library does not load: {cause}", cause=error)
        )
    except Exception as error:
        return DiagnosticCheck(name, False, error_logging.describe_error(error))


def _check_pack() -> Message:
    pack = Pack.load(get_default_pack_path())
    return Message("“{name}” ({id}) passes its self-test.", name=pack.name, id=pack.id)


def _check_fonts() -> Message:
    font_paths = sorted(FONTS_DIRECTORY.glob("*.ttf"))
    if not font_paths or not all(
        font_path.read_bytes().startswith(_TRUETYPE_SIGNATURE) for font_path in font_paths
    ):
        raise GhirbalError("The Arabic fonts are missing or damaged. Install Ghirbal again.")
    return Message("The Arabic fonts are in place.")


def _check_store() -> Message:
    with TemporaryDirectory() as directory:
        project = Project.create(Path(directory) / "trial.ghirbal")
        try:
            project.check_integrity()
        finally:
            project.close_and_delete()
    return Message("A trial project was created and read back.")


def _check_directories() -> Message:
    for directory in (
        directories.get_data_directory(),
        directories.get_cache_directory(),
        directories.get_log_directory(),
    ):
        with translate_io_errors(directory):
            TemporaryFile(dir=directories.create_private_directory(directory)).close()
    free_bytes = shutil.disk_usage(directories.get_cache_directory()).free
    return Message(
        "Settings, cache and log are writable. Free: {free:,.1f} GB", free=free_bytes / 1e9
    )


def _check_libraries() -> Message:
    for name in _NATIVE_LIBRARIES:
        import_module(name)
    return Message("They all load.")


def _check_worker() -> Message:
    worker = WorkerProcess()
    try:
        core_count = worker.call_function(os.cpu_count)
    finally:
        worker.close()
    return Message("A second process starts and answers. Cores: {cores}", cores=core_count)


def _check_project(path: Path) -> Message:
    with Project(path, writable=False) as project:
        project.check_integrity()
        if pack_name := project.missing_pack_name:
            raise GhirbalError("Its pack, “{name}”, is not on this machine.", name=pack_name)
        return Message(
            "The file is sound. Posts: {items:,}. Labelled: {labelled:,}. Version: {version}.",
            items=project.count_items(),
            labelled=project.count_by_status(ConsensusStatus.LABELLED),
            version=project.get_model().version,
        )


def _get_package_versions() -> dict[str, str]:
    requirements = [
        requirement
        for requirement in metadata.requires("ghirbal") or ()
        if "extra ==" not in requirement
    ]
    names = ["Ghirbal", *(re.split(r"[^\w.-]", requirement)[0] for requirement in requirements)]
    installed_versions = {
        name: distribution.version
        for name in names
        for distribution in metadata.distributions(name=name)
    }
    return {
        "System": platform.platform(),
        "Python": platform.python_version(),
        **installed_versions,
    }
