"""CPU time and peak memory of `ghirbal refine` on a large project. Not for Windows.

    python benchmarks/loop_refine_speed.py LABEL_COUNT [COMMAND...]

COMMAND runs the release to measure, and is `ghirbal` by default. Each post joins halves of two
labelled posts with the same label, so none is a copy of one. One label in twenty is flipped.
"""

import csv
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora
import numpy as np


def write_posts(path: Path, count: int) -> set[str]:
    """Write `count` labelled posts to `path`, and return the ids of the flipped ones."""
    words_by_label: dict[str, list[list[str]]] = {"normal": [], "hate": []}
    for name in ("lhs", "l-hsab", "osact4", "osact5"):
        rows = corpora.LABELLED_CORPORA[name]().train.to_binary_labels()
        for text, label in zip(rows.texts, rows.labels, strict=True):
            words_by_label[label].append(text.split())
    rng, flipped_ids = np.random.default_rng(0), set(map(str, range(0, count, 20)))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        for post_id in map(str, range(count)):
            is_hate = rng.random() < 0.2
            posts = words_by_label["hate" if is_hate else "normal"]
            first, second = (posts[row] for row in rng.integers(len(posts), size=2))
            text = " ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])
            writer.writerow(
                [post_id, text, "hate" if is_hate ^ (post_id in flipped_ids) else "normal"]
            )
    return flipped_ids


def main() -> None:
    count, command = int(sys.argv[1]), sys.argv[2:] or ["ghirbal"]
    with TemporaryDirectory() as directory:
        project, posts, output = (
            Path(directory, name) for name in ("p.ghirbal", "in.csv", "out.csv")
        )
        environment = os.environ | {"GHIRBAL_HOME": directory}
        flipped_ids = write_posts(posts, count)
        subprocess.run([*command, "import", project, posts], env=environment, check=True)
        process = subprocess.Popen([*command, "refine", project, "-o", output], env=environment)
        usage = os.wait4(process.pid, 0)[2]
        with output.open(encoding="utf-8-sig", newline="") as file:
            top_ids = [row["id"] for row in csv.DictReader(file)][: count // 10]
    print(
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB;",
        f"{len(flipped_ids.intersection(top_ids)) / len(flipped_ids):.1%} of flips in the top 10%",
    )


if __name__ == "__main__":
    main()
