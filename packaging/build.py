"""Builds the installers into dist/, launches each, and writes their checksums.

Runs on Debian or Ubuntu for x86-64. docs/install.md lists the tools that it needs.
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import for_linux
import for_windows
from common import BUILD_DIRECTORY, DIST_DIRECTORY, ROOT, recreate_directory, run_command

MAX_BYTES = 190_000_000
TOOLS = {"linux": for_linux.TOOLS, "windows": for_windows.TOOLS}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TOOLS, help="build for one system")
    parser.add_argument("--pack", type=Path, help="your organisation's pack, to be the default")
    parser.add_argument(
        "--quick", action="store_true", help="compress the Windows installer with zlib"
    )
    arguments = parser.parse_args()
    if arguments.pack and not arguments.pack.exists():
        parser.error(f"there is no pack at {arguments.pack}")
    return arguments


def _build_wheel() -> Path:
    output_directory = recreate_directory(BUILD_DIRECTORY / "wheel")
    run_command("uv", "build", "--quiet", "--wheel", "--out-dir", output_directory, ROOT)
    return next(output_directory.glob("*.whl"))


def _publish_artifacts(files: list[Path]) -> None:
    """Move files, which have passed their launch checks, to dist/ and write SHA256SUMS."""
    DIST_DIRECTORY.mkdir(exist_ok=True)
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {DIST_DIRECTORY / file.name}")
        file.replace(DIST_DIRECTORY / file.name)
    checksums = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(DIST_DIRECTORY.glob("ghirbal[-_]*"))
    ]
    (DIST_DIRECTORY / "SHA256SUMS").write_text("".join(checksums), encoding="utf-8")


def main() -> None:
    arguments = _parse_arguments()
    systems = [arguments.only] if arguments.only else list(TOOLS)
    tools = ["uv", "micromamba", "strip", *(tool for name in systems for tool in TOOLS[name])]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"Install these first (see docs/install.md): {', '.join(missing)}")
    wheel = _build_wheel()
    builders = {
        "linux": partial(for_linux.build_packages, wheel, arguments.pack),
        "windows": partial(
            for_windows.build_installer, wheel, arguments.pack, quick=arguments.quick
        ),
    }
    print("Building for", " and ".join(systems), flush=True)
    with ThreadPoolExecutor() as pool:  # NSIS compresses on one core
        futures = [pool.submit(builders[name]) for name in systems]
    artifacts = [wheel, *(file for future in futures for file in future.result())]
    oversized_files = [file for file in artifacts if file.stat().st_size > MAX_BYTES]
    if oversized_files and not arguments.pack:
        sys.exit(f"Over {MAX_BYTES / 1e6:.0f} MB: {', '.join(map(str, oversized_files))}")
    _publish_artifacts(artifacts)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"Build failed: {error.cmd[0]} exited with status {error.returncode}.")
