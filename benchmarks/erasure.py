"""Measures the CPU time of erasing one post by id, and checks that no file keeps its text.

python benchmarks/erasure.py [--posts 100000] [--backups 3]
"""

import argparse
import os
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.erasure import apply_erasure
from ghirbal_core.importing.erasure_plan import plan_erasure
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project

WORDS = ("جاري", "زار", "البيت", "اليوم", "ورتب", "الدكان", "وصور", "السوق", "بالصيف", "بكير")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--backups", type=int, default=3)
    arguments, rng = parser.parse_args(), random.Random(0)
    rows = (
        InputRow(" ".join([f"post{index}x", *rng.choices(WORDS, k=18)]), str(index), index)
        for index in range(arguments.posts)
    )
    with TemporaryDirectory() as directory:
        os.environ["GHIRBAL_HOME"] = directory
        with Project.create(Path(directory) / "p.ghirbal") as project:
            import_rows(project, "rows", rows)
            for _ in range(arguments.backups):
                project.create_backup()
            start_time = time.process_time()
            plan = plan_erasure(project, ErasureRequest(source_ids=frozenset({"7"})))
            preview_time = time.process_time()
            erased_count = apply_erasure(project, plan)
            end_time = time.process_time()
        paths = [path for path in Path(directory).rglob("*") if path.is_file()]
        trace_count = sum(b"post7x" in path.read_bytes() for path in paths)
    print(f"preview: {preview_time - start_time:.1f} s, erasure: {end_time - preview_time:.1f} s")
    print(f"erased: {erased_count}, files with its text: {trace_count}")


if __name__ == "__main__":
    main()
