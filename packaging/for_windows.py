"""The Windows installer, built on Linux."""

import shutil
from pathlib import Path

import runtime
from common import (
    BUILD_DIRECTORY,
    ICON_PATH,
    PACKAGING_DIRECTORY,
    VERSION,
    recreate_directory,
    run_command,
)

GCC = "x86_64-w64-mingw32-gcc"
WINDRES = "x86_64-w64-mingw32-windres"
TOOLS = ("makensis", GCC, WINDRES, "rsvg-convert", "icotool", "wine", "xvfb-run", "xdotool")
INSTALLER_NAME = f"ghirbal-{VERSION}-windows-x64-setup.exe"
SOURCE_DIRECTORY = PACKAGING_DIRECTORY / "windows"


def build_installer(wheel: Path, pack: Path | None, *, quick: bool) -> list[Path]:
    build_directory = recreate_directory(BUILD_DIRECTORY / "windows")
    program_directory = build_directory / "program"
    runtime.assemble_runtime(runtime.WINDOWS, wheel, pack, program_directory)
    shutil.copy(SOURCE_DIRECTORY / "user_path.py", program_directory / runtime.DIRECTORY_NAME)
    _render_icon(build_directory)
    _compile_launchers(build_directory, program_directory)
    run_command(
        *("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8"),
        f"-DBUILD_DIRECTORY={build_directory}",
        *(f"-DVERSION={VERSION}", f"-DOUTPUT={build_directory / INSTALLER_NAME}"),
        *(f"-DCOMPRESSOR={'zlib' if quick else 'lzma'}", SOURCE_DIRECTORY / "installer.nsi"),
    )
    run_command(PACKAGING_DIRECTORY / "checks/launch-windows.sh", build_directory / INSTALLER_NAME)
    return [build_directory / INSTALLER_NAME]


def _render_icon(build_directory: Path) -> None:
    images = {size: build_directory / f"icon-{size}.png" for size in (16, 24, 32, 48, 64, 256)}
    for size, image in images.items():
        run_command("rsvg-convert", "--width", size, "--height", size, "--output", image, ICON_PATH)
    run_command(
        "icotool", "--create", "--output", build_directory / "ghirbal.ico", *images.values()
    )


def _compile_launchers(build_directory: Path, program_directory: Path) -> None:
    resources = build_directory / "launcher.o"
    run_command(
        *(WINDRES, "-I", build_directory, "-I", SOURCE_DIRECTORY),
        f"-DNUMBERS={VERSION.replace('.', ',')},0",
        *(SOURCE_DIRECTORY / "launcher.rc", resources),
    )
    compiler = (GCC, "-municode", "-Os", "-s", "-Wall", "-Werror", SOURCE_DIRECTORY / "launcher.c")
    run_command(*compiler, resources, "-o", program_directory / "ghirbal.exe")
    run_command(
        *compiler,
        resources,
        "-mwindows",
        "-DWINDOW",
        "-o",
        program_directory / "ghirbal-window.exe",
    )
