"""The .deb and the portable archive, which contain the same directory."""

from pathlib import Path
from string import Template

import licences
import runtime
from common import (
    BUILD_DIRECTORY,
    DESCRIPTION,
    ICON_PATH,
    PACKAGING_DIRECTORY,
    VERSION,
    recreate_directory,
    run_command,
)

TOOLS = ("ar", "dpkg-deb", "tar", "xz", "xvfb-run", "xdotool")
DEB_NAME = f"ghirbal_{VERSION}_amd64.deb"
ARCHIVE_NAME = f"ghirbal-{VERSION}-linux-x86_64.tar.xz"
SOURCE_DIRECTORY = PACKAGING_DIRECTORY / "linux"
# The x86 BCJ filter compresses nearly as well as a preset that takes four times as long.
XZ_COMMAND = "xz --threads=0 --x86 --lzma2=preset=1,dict=2MiB"


def build_packages(wheel: Path, pack: Path | None) -> list[Path]:
    build_directory = recreate_directory(BUILD_DIRECTORY / "linux")
    package_root = build_directory / "root"
    program_directory = package_root / "opt/ghirbal"
    runtime.assemble_runtime(runtime.LINUX, wheel, pack, program_directory)
    run_command("install", SOURCE_DIRECTORY / "ghirbal", program_directory)
    _install_desktop_files(package_root)
    _write_control_files(package_root, recreate_directory(build_directory / "control"))

    # dpkg-deb cannot be given xz's filter, so the package's three members are joined here.
    (build_directory / "debian-binary").write_text("2.0\n", encoding="utf-8")
    _create_archive(build_directory / "control.tar.xz", build_directory / "control", ".")
    _create_archive(build_directory / "data.tar.xz", package_root, ".")
    run_command(
        "ar", "rcD", DEB_NAME, "debian-binary", "control.tar.xz", "data.tar.xz", cwd=build_directory
    )
    _create_archive(
        build_directory / ARCHIVE_NAME, program_directory.parent, program_directory.name
    )
    run_command(
        PACKAGING_DIRECTORY / "checks/launch-linux.sh",
        build_directory / DEB_NAME,
        build_directory / ARCHIVE_NAME,
    )
    return [build_directory / DEB_NAME, build_directory / ARCHIVE_NAME]


def _create_archive(archive: Path, directory: Path, member: str) -> None:
    run_command(
        *("tar", "--create", "--file", archive, f"--use-compress-program={XZ_COMMAND}"),
        *("--sort=name", "--format=gnu", "--owner=root:0", "--group=root:0", "--mode=u+w,go=u-w"),
        *("--directory", directory, member),
    )


def _install_desktop_files(package_root: Path) -> None:
    for source, target in (
        (SOURCE_DIRECTORY / "ghirbal.desktop", "applications/ghirbal.desktop"),
        (SOURCE_DIRECTORY / "mime.xml", "mime/packages/ghirbal.xml"),
        (ICON_PATH, "icons/hicolor/scalable/apps/ghirbal.svg"),
        (package_root / "opt/ghirbal" / licences.FILE_NAME, "doc/ghirbal/copyright"),
    ):
        run_command("install", "-D", "--mode=644", source, package_root / "usr/share" / target)
    (package_root / "usr/bin").mkdir()
    (package_root / "usr/bin/ghirbal").symlink_to("/opt/ghirbal/ghirbal")


def _write_control_files(package_root: Path, control_directory: Path) -> None:
    size_bytes = sum(path.lstat().st_size for path in package_root.rglob("*"))
    control = Template((SOURCE_DIRECTORY / "control").read_text(encoding="utf-8"))
    run_command(
        "install", SOURCE_DIRECTORY / "postinst", SOURCE_DIRECTORY / "prerm", control_directory
    )
    (control_directory / "control").write_text(
        control.substitute(version=VERSION, kibibytes=size_bytes // 1024, description=DESCRIPTION),
        encoding="utf-8",
    )
