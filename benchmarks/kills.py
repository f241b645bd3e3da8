"""Kill a process that writes to a project, and check that nothing acknowledged is lost.

    python benchmarks/kills.py [KILL_COUNT]

Each writer is forked from this process and gets SIGKILL after a random delay. The `migrate` job
opens a fresh copy of a format 1 project, and labels it once the migration ends. POSIX only.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.decisions import resolve_consensus
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing import imported_answers, importer
from ghirbal_core.project.project import Project
from ghirbal_core.retraining import orchestration
from ghirbal_core.store.decisions import read_histories
from ghirbal_core.team.merging import merge_copies

FORMAT_1_PATH = Path(__file__).parents[1] / "tests/fixtures/projects/format-1-full.ghirbal"
JOBS = ("label", "migrate", "import", "migrate", "undo", "merge", "retrain", "label")
IMPORT_SIZE = 12
BASE_SIZE = 5 * IMPORT_SIZE
WORDS = ("البيت", "الدكان", "السوق", "البستان", "المطبخ", "المكتب", "السطح", "الملعب")
# What each kind of acknowledgement must be found in.
QUERIES = {
    "decision": "SELECT uuid FROM decisions",
    "import": "SELECT uuid FROM imports WHERE finished",
    "undo": "SELECT subject FROM records WHERE type = 'import_undo'",
    "version": "SELECT number FROM versions",
}

type Acknowledgement = tuple[str, object]


def import_posts(project: Project, name: str, size: int) -> str:
    """Import `size` new labelled posts, and return the import's UUID."""
    rng = random.Random(name)
    rows = [
        InputRow(" ".join(rng.sample(WORDS, 5)), f"{name}-{row}", label=("normal", "hate")[row % 2])
        for row in range(size)
    ]
    return importer.import_rows(project, name, rows).files[0].record.uuid


def label_post(project: Project, item_id: int, reviewer: str, label: str) -> str:
    LabelWriter(project, reviewer).label_items([item_id], label)
    return project.get_decisions(item_id)[-1].uuid


def query_file(path: Path, statement: str) -> list[object]:
    with closing(sqlite3.connect(path)) as connection:
        return [row[0] for row in connection.execute(statement)]


def read_earlier_work(project: Project) -> object:
    ids = project.index.ids
    histories = project.read(read_histories, ids)
    earlier_decisions = [
        [decision for decision in histories[item_id] if decision.reviewer != "Killed"]
        for item_id in ids
    ]
    return project.get_items(ids), earlier_decisions


class KillBenchmark:
    def __init__(self, directory: Path) -> None:
        self.base_path, self.copy_path = directory / "base.ghirbal", directory / "copy.ghirbal"
        self.path = directory / "work.ghirbal"
        self.counts: Counter[str] = Counter()
        with Project.create(self.base_path) as project:
            import_posts(project, "base", BASE_SIZE)
            self.retraining_job = orchestration.prepare_job(project)
            self.retraining_result = self.retraining_job.train_adapter()
        with Project(shutil.copyfile(self.base_path, self.copy_path)) as project:
            import_posts(project, "copy", IMPORT_SIZE)
            self.copy_decision_uuid = label_post(project, 1, "Other", "hate")
        shutil.copyfile(FORMAT_1_PATH, self.path)
        with Project(self.path) as project:
            self.migrated_work = read_earlier_work(project)

    def run_job(self, job: str, rng: random.Random) -> Iterator[Acknowledgement]:
        project = Project(self.path)
        importer.BATCH_SIZE = imported_answers.BATCH_SIZE = 3
        if job == "merge":
            merge_copies(project, [self.copy_path])
            yield "decision", self.copy_decision_uuid
        for name in map(str, count()):
            if job in ("import", "undo"):
                yield "import", import_posts(project, name, IMPORT_SIZE)
            if job == "undo":
                import_record = project.get_imports()[-1]
                importer.undo_import(project, import_record.id)
                yield "undo", import_record.uuid
            elif job == "retrain":
                retraining_job = replace(self.retraining_job, model=project.get_model())
                summary = orchestration.record_result(
                    project, retraining_job, self.retraining_result
                )
                yield "version", summary.number
            elif job != "import":
                item_id, label = int(rng.choice(project.index.ids)), rng.choice(project.task.labels)
                yield "decision", label_post(project, item_id, "Killed", label)

    def kill_job(
        self, job: str, seed: int, delay: float | None
    ) -> tuple[list[Acknowledgement], float]:
        """Kill `job` after `delay` seconds or, if None, its first acknowledgement.

        Return the acknowledgements, and the seconds that it ran.
        """
        shutil.copyfile(FORMAT_1_PATH if job == "migrate" else self.base_path, self.path)
        reader, writer = os.pipe()
        start_time = time.monotonic()
        if (pid := os.fork()) == 0:
            try:
                for acknowledgement in self.run_job(job, random.Random(seed)):
                    os.write(writer, f"{json.dumps(acknowledgement)}\n".encode())
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            lines = [pipe.readline()] if delay is None else []
            time.sleep(delay or 0)
            os.kill(pid, signal.SIGKILL)
            seconds = time.monotonic() - start_time
            assert os.WIFSIGNALED(os.waitpid(pid, 0)[1]), f"the {job} job failed"
            return [tuple(json.loads(line)) for line in [*lines, *pipe]], seconds

    def check_project(self, job: str, acknowledgements: list[Acknowledgement]) -> None:
        self.counts["kills"] += 1
        self.counts["kills inside a transaction"] += Path(f"{self.path}-journal").exists()
        self.counts["kills inside the migration"] += job == "migrate" and any(
            self.path.parent.glob(".*.part*")
        )
        with Project(self.path) as project:
            ids = project.index.ids
            consensus_by_id, histories = (
                project.get_consensus(ids),
                project.read(read_histories, ids),
            )
            assert all(
                consensus_by_id[item_id] == resolve_consensus(histories[item_id]) for item_id in ids
            )
            if job == "migrate":
                assert read_earlier_work(project) == self.migrated_work
            else:
                assert len(ids) >= BASE_SIZE
                assert len(ids) % IMPORT_SIZE == 0, "part of an import"
                assert len(project.index.labelled_ids) == len(ids)
        assert query_file(self.path, "PRAGMA integrity_check") == ["ok"]
        assert query_file(self.path, "PRAGMA foreign_key_check") == []
        stored = {kind: set(query_file(self.path, query)) for kind, query in QUERIES.items()}
        for kind, value in acknowledgements:
            self.counts[f"acknowledged {kind}s"] += 1
            self.counts["lost"] += value not in stored[kind]


def main(kill_count: int) -> None:
    with TemporaryDirectory() as directory:
        os.environ["GHIRBAL_HOME"] = str(Path(directory) / "home")
        benchmark, rng = KillBenchmark(Path(directory)), random.Random(0)
        durations: dict[str, float] = {}
        for seed in range(kill_count):
            job = JOBS[seed % len(JOBS)]
            # A job's first run measures the time to its first acknowledgement.
            delay = rng.uniform(0, 2 * durations[job]) if job in durations else None
            acknowledgements, seconds = benchmark.kill_job(job, seed, delay)
            durations.setdefault(job, seconds)
            benchmark.check_project(job, acknowledgements)
    print(json.dumps(benchmark.counts, indent=2))
    sys.exit(benchmark.counts["lost"] > 0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
