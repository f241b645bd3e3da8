"""The three templates on their corpora's dev rows, through the commands that a user runs.

    python benchmarks/templates.py [project] [compare] [pack] [CORPUS...]

`project` is import, retrain and evaluate, with plain labels and then with the template. `compare`
is the paper's table, and `pack` builds a pack with no encoder. Those two need the train extra.
"""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora

METRIC_NAMES = ("accuracy", "macro_f1", "roc_auc", "fnc1")


@dataclass(frozen=True)
class TemplateBenchmark:
    plain_options: tuple[str, ...]
    template_options: tuple[str, ...]
    label_map_options: tuple[str, ...] = ()  # of the corpus's labels to the template's


TEMPLATE_BENCHMARKS = {
    "kazakh": TemplateBenchmark(
        ("--labels", "neutral,bullying,racism,nazism,violent"), ("--template", "kazakh")
    ),
    "persian-stance": TemplateBenchmark(
        ("--labels", "Agree,Disagree,Discuss,Unrelated"), ("--template", "persian-stance")
    ),
    "cowsl2h": TemplateBenchmark(
        ("--labels", "english,spanish"),
        ("--template", "native-writing", "--language", "es"),
        ("--label-map", "spanish=native,english=non-native"),
    ),
}


def write_split(name: str, directory: Path) -> None:
    """Essays by speakers of Mandarin are left out."""
    with (corpora.CORPORA_DIRECTORY / name / "train.csv").open(
        encoding="utf-8-sig", newline=""
    ) as file:
        rows = [row for row in csv.DictReader(file) if row.get("l1") != "mandarin"]
    splits = [
        row.get("split", "train" if row_number % 5 else "dev")
        for row_number, row in enumerate(rows, 1)
    ]
    for split in ("train", "dev"):
        with (directory / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(
                row for row, row_split in zip(rows, splits, strict=True) if row_split == split
            )


def run_cli(directory: Path, *arguments: str) -> dict:
    command = [sys.executable, "-m", "ghirbal", *arguments, "--json"]
    environment = os.environ | {"GHIRBAL_HOME": str(directory)}
    process = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, encoding="utf-8"
    )
    if process.returncode:
        sys.exit(process.stderr)
    return json.loads(process.stdout)


def print_metrics(name: str, result: dict) -> None:
    metrics = (f"{metric} {result[metric]:.3f}" for metric in METRIC_NAMES if metric in result)
    print(f"  {name:26}", *metrics, sep="  ", flush=True)


def benchmark_project(case: TemplateBenchmark, directory: Path) -> None:
    for name, task, mapping in (
        ("plain", case.plain_options, ()),
        ("template", case.template_options, case.label_map_options),
    ):
        path = f"{name}.ghirbal"
        run_cli(directory, "import", path, "train.csv", *task, *mapping)
        run_cli(directory, "retrain", path)
        print_metrics(
            f"project, {name}",
            run_cli(directory, "evaluate", "dev.csv", "--project", path, *mapping),
        )


def benchmark_compare(case: TemplateBenchmark, directory: Path) -> None:
    comparison = run_cli(
        directory,
        "compare",
        "train.csv",
        "--test",
        "dev.csv",
        *case.template_options,
        *case.label_map_options,
    )
    for name, result in comparison["classifiers"].items():
        print_metrics(name, result)


def benchmark_pack(case: TemplateBenchmark, directory: Path) -> None:
    build_options = (
        "--encoder",
        "none",
        "--members",
        "lexical,bilstm",
        *case.template_options,
        *case.label_map_options,
    )
    run_cli(directory, "pack", "build", "train.csv", "-o", "own.pack", *build_options)
    print_metrics(
        "pack",
        run_cli(directory, "evaluate", "dev.csv", "--pack", "own.pack", *case.label_map_options),
    )


if __name__ == "__main__":
    steps = [
        step
        for name, step in {
            "project": benchmark_project,
            "compare": benchmark_compare,
            "pack": benchmark_pack,
        }.items()
        if name in sys.argv[1:]
    ]
    for corpus in [
        name for name in TEMPLATE_BENCHMARKS if name in sys.argv[1:]
    ] or TEMPLATE_BENCHMARKS:
        print(corpus)
        with TemporaryDirectory() as temporary:
            write_split(corpus, Path(temporary))
            for step in steps or (benchmark_project, benchmark_compare, benchmark_pack):
                step(TEMPLATE_BENCHMARKS[corpus], Path(temporary))
