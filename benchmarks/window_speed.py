"""Time the window by size of project, with the monitoring codebook, and print a table.

python benchmarks/window_speed.py [--sizes N...] [--peer CHECKOUT] [--features]

`--peer` is a checkout of release 0.2.0, which runs its own benchmark on the same posts with its
default task. It needs the `benchmark` extra, the corpora, and an idle machine.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from timing import inputs
from timing.processes import measure_cli, measure_python

CHECKOUT = Path(__file__).parents[1]
PACKAGE_DIRECTORIES = ("desktop", "core", "models", "resources")
PEER_NAMES = {"first tweet of a new project, ms": "first post of a new project, ms"}


def name_timings(output: str) -> dict[str, float]:
    timings = {f"{name}, ms": value for name, value in json.loads(output)["milliseconds"].items()}
    return {PEER_NAMES.get(name, name): value for name, value in timings.items()}


def measure_release(
    checkout: Path, posts_path: Path, options: argparse.Namespace
) -> dict[str, float]:
    """Return the figures of the code in `checkout` on a new project of `posts_path`."""
    is_peer = checkout != CHECKOUT
    python_path = os.pathsep.join(str(checkout / name) for name in PACKAGE_DIRECTORIES)
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, GHIRBAL_HOME=home, PYTHONPATH=python_path),
    ):
        project, scripts = Path(home) / "posts.ghirbal", checkout / "benchmarks" / "timing"
        codebook_option = () if is_peer else ("--codebook", "monitoring")
        usage = measure_cli("import", project, posts_path, *codebook_option)
        figures = {"import, ms": 1000 * usage.seconds, "import, MB": usage.megabytes}
        if options.pack:
            measure_cli("pack", "use", project, options.pack)
        figures["status, ms"] = 1000 * measure_cli("status", project).seconds
        usage = measure_python(scripts / "window.py", project, time.time())
        figures |= name_timings(usage.output)
        figures["retrainings during the key presses"] = json.loads(usage.output)["versions"]
        figures["window and worker, MB"] = usage.megabytes
        if options.features and not is_peer:
            usage = measure_python(scripts / "window_features.py", project)
            figures |= name_timings(usage.output)
            figures["window and worker through all features, MB"] = usage.megabytes
    return figures


def print_table(columns: dict[str, dict[str, float]]) -> None:
    print("| Posts |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in dict.fromkeys(name for column in columns.values() for name in column):
        cells = (f"{column[name]:,.0f}" if name in column else "" for column in columns.values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=(10_000, 100_000, 1_000_000))
    parser.add_argument("--peer", type=Path, help="a checkout of release 0.2.0")
    parser.add_argument("--pack", type=Path, help="a pack to use in place of the starter")
    parser.add_argument("--features", action="store_true", help="also time every other feature")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    columns = {}
    with tempfile.TemporaryDirectory() as directory:
        for count in options.sizes:
            posts_path = inputs.write_tweet_file(Path(directory), count)
            columns[f"{count:,}"] = measure_release(CHECKOUT, posts_path, options)
            if options.peer:
                peer_figures = measure_release(options.peer.resolve(), posts_path, options)
                columns[f"{count:,}, 0.2.0"] = peer_figures
    print_table(columns)


if __name__ == "__main__":
    main()
