"""Sets up .venv with the pinned versions, and the system libraries that Qt needs on Linux.

Run as a script, it also installs the extras that its arguments name. It uses only the standard
library of Python 3.9, since it runs before the required Python version is found.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
UV_VERSION = "0.14.1"
UV_DIRECTORY = ROOT / "build" / f"uv-{UV_VERSION}"

# Each shared library, with the Debian or Ubuntu package that provides it.
QT_LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "glib-2.0": "libglib2.0-0",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "xkbcommon": "libxkbcommon0",
}
X11_LIBRARIES = {
    "xkbcommon-x11": "libxkbcommon-x11-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-image": "libxcb-image0",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-render-util": "libxcb-render-util0",
    "xcb-shape": "libxcb-shape0",
    "xcb-xkb": "libxcb-xkb1",
}


def install_libraries(libraries: dict[str, str]) -> None:
    if sys.platform != "linux":
        return
    missing = [package for name, package in libraries.items() if not find_library(name)]
    if not missing:
        return
    error_message = f"Qt needs these system libraries. Install them first: {' '.join(missing)}"
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    if not all(map(shutil.which, apt)):
        sys.exit(error_message)
    _log_step(f"Installing the system libraries that Qt needs: {' '.join(missing)}")
    _run_command(*apt, "update", "-qq")
    if not _run_command(*apt, "install", "-y", "-qq", *missing):
        sys.exit(error_message)


def install_ghirbal(extras: Iterable[str] = ()) -> None:
    """Install the checkout and extras into VENV. If it is up to date, no network is used."""
    if _get_python_version(PYTHON) != PYTHON_VERSION:
        _create_venv()
    inputs = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    # An editable install records ROOT, so a moved checkout is installed again.
    digest = hashlib.sha256(b"".join([os.fsencode(ROOT), *inputs])).hexdigest()
    stamp_file = VENV / "ghirbal-install.stamp"
    stamp = stamp_file.read_text(encoding="utf-8").split() if stamp_file.exists() else []
    all_extras = sorted({*stamp[1:], *extras})
    expected_stamp = [digest, *all_extras]
    if stamp == expected_stamp:
        return
    _log_step("Installing Ghirbal's packages.")
    requirement = f".[{','.join(all_extras)}]" if all_extras else "."
    command = [_get_uv(), "pip", "install", "--python", PYTHON, "--only-binary", ":all:"]
    command.append("--compile-bytecode")  # unlike pip, uv leaves that to each first import
    if not _run_command(*command, "--constraints", "constraints.txt", "--editable", requirement):
        sys.exit("Installing the packages failed. It needs PyPI, and wheels for this platform.")
    stamp_file.write_text(" ".join(expected_stamp), encoding="utf-8")


def _create_venv() -> None:
    """Create VENV. An existing one is removed only after an interpreter has been found."""
    uv = _get_uv()
    interpreter = _get_interpreter(uv)
    _log_step(f"{'Replacing' if VENV.exists() else 'Creating'} .venv, on Python {PYTHON_VERSION}.")
    if not _run_command(uv, "venv", "--quiet", "--clear", "--seed", "--python", interpreter, VENV):
        sys.exit(f"Creating {VENV} failed. Delete it, check the network, and try again.")


def _get_interpreter(uv: str) -> str:
    """Return the path of an interpreter of PYTHON_VERSION, downloading one if there is none."""
    if _get_python_version(sys.executable) == PYTHON_VERSION:
        return sys.executable
    find_command = [uv, "python", "find", "--system", "--no-project", PYTHON_VERSION]
    if interpreter := _read_output(*find_command):
        return interpreter
    _log_step(f"Downloading Python {PYTHON_VERSION}.")
    _read_output(uv, "python", "install", "--no-bin", "--no-registry", PYTHON_VERSION)
    return _read_output(*find_command) or sys.exit(
        f"Install Python {PYTHON_VERSION} and try again: it could not be found or downloaded, "
        "and onnxruntime has no wheel for a later version."
    )


def _get_uv() -> str:
    """Return the path of uv: UV_VERSION in UV_DIRECTORY or, if pip cannot install it, PATH's."""
    search_path = os.pathsep.join(str(UV_DIRECTORY / name) for name in ("bin", "Scripts"))
    if not shutil.which("uv", path=search_path):
        _log_step(f"Downloading uv {UV_VERSION}.")
        pip = [sys.executable, "-m", "pip", "install", "--only-binary", ":all:"]
        _read_output(*pip, "--upgrade", "--target", UV_DIRECTORY, f"uv=={UV_VERSION}")
    return (
        shutil.which("uv", path=search_path)
        or shutil.which("uv")
        or sys.exit("Install uv and try again: pip is missing or could not download it from PyPI.")
    )


def _get_python_version(interpreter: str | Path) -> str:
    """Return the major and minor version, or an empty string if interpreter does not run."""
    return _read_output(interpreter, "-Ic", "import sys; print(*sys.version_info[:2], sep='.')")


def _log_step(message: str) -> None:
    """Write to standard error, since standard output belongs to the command being started."""
    print(message, file=sys.stderr, flush=True)


def _get_process_environment() -> dict[str, str]:
    """Make uv trust the system's certificates, as pip does, so that it works behind a proxy."""
    return {"UV_SYSTEM_CERTS": "1", **os.environ}


def _run_command(*command: str | Path) -> bool:
    """Run command with its output on standard error, and return whether it succeeded."""
    return not subprocess.call(command, cwd=ROOT, env=_get_process_environment(), stdout=sys.stderr)


def _read_output(*command: str | Path) -> str:
    """Return the standard output of command, or an empty string if it fails."""
    try:
        output = subprocess.check_output(
            command, cwd=ROOT, env=_get_process_environment(), stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return ""
    return output.decode(errors="surrogateescape").strip()


if __name__ == "__main__":
    install_libraries(QT_LIBRARIES | X11_LIBRARIES)
    install_ghirbal(sys.argv[1:])
