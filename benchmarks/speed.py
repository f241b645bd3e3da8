"""Time scoring and the commands beside their baselines, and print the tables of the manual.

python benchmarks/speed.py [PART...] [--bert-pack PACK] [--peer CHECKOUT] [--label-studio PROGRAM]

It needs the `train` and `benchmark` extras, the corpora, and an idle machine.
"""

import argparse
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from timing import inputs, peers
from timing.processes import measure_cli
from timing.throughput import Throughput, measure_throughput
from trends_speed import assign_random_scores
from window_speed import CHECKOUT, PACKAGE_DIRECTORIES, print_table

from ghirbal_core.project import scoring
from ghirbal_core.project.project import Project

CODEBOOK_OPTION = ("--codebook", "monitoring")


def print_row(*cells: object) -> None:
    formatted_numbers = (
        f"{cell:,.0f}" if cell >= 100 else f"{cell:.1f}"
        for cell in cells
        if not isinstance(cell, str)
    )
    print(
        "|",
        " | ".join(cell if isinstance(cell, str) else next(formatted_numbers) for cell in cells),
        "|",
        flush=True,
    )


def print_comparison(peer_name: str, peer: Throughput, results: dict[str, Throughput]) -> None:
    print_row("Job", "Posts a second", "Times as fast", "Posts a CPU second", "Times")
    for name, result in {peer_name: peer, **results}.items():
        rate, cpu_rate = result.posts_per_second, result.posts_per_cpu_second
        ratios = rate / peer.posts_per_second, cpu_rate / peer.posts_per_cpu_second
        print_row(name, rate, f"{ratios[0]:.2f}", cpu_rate, f"{ratios[1]:.2f}")


def create_project(directory: Path, name: str, count: int, pack: Path | None) -> Path:
    path = directory / f"{name}.ghirbal"
    measure_cli("import", path, inputs.write_tweet_file(directory, count), *CODEBOOK_OPTION)
    if pack:
        measure_cli("pack", "use", path, pack)
    return path


def benchmark_scoring(directory: Path, options: argparse.Namespace) -> None:
    project = create_project(directory, "codebook", 10, options.pack)
    runs = [("starter", options.score_rows, ["--project", project])]
    if options.bert_pack:
        runs.append(("BERT-base pack", options.bert_rows, ["--pack", options.bert_pack]))
    results = {}
    for name, count, model_options in runs:
        posts_path = inputs.write_tweet_file(directory, count)
        usage = measure_cli("score", posts_path, "-o", directory / f"{name}.csv", *model_options)
        results[f"`score`, {name}, {count:,} posts"] = Throughput(
            count, usage.seconds, usage.cpu_seconds
        )
    peer = peers.measure_bert_scoring(inputs.generate_texts(options.torch_rows))
    print_comparison("BERT-base in PyTorch", peer, results)


def run_scoring_job(project: Project) -> int:
    """Run the background scheduler's next job in this process. Return its number of posts."""
    score_batch = scoring.get_next_scoring_job(project, encode_first=False).compute_scores()
    scoring.store_scores(project, score_batch)
    return len(score_batch.ids)


def draft_all_posts(project: Project) -> int:
    post_count = 0
    while len(scoring.find_ids_to_draft(project)):
        post_count += run_scoring_job(project)
    return post_count


def rank_all_posts(project: Project) -> int:
    post_count = 0
    while not project.index.stage[1:].all():
        post_count += run_scoring_job(project)
    return post_count


def score_with_fast_members(project: Project, texts: list[str]) -> int:
    model = project.get_model()
    for start in range(0, len(texts), scoring.QUICK_BATCH_SIZE):
        batch = map(model.task.normalise_input, texts[start : start + scoring.QUICK_BATCH_SIZE])
        model.scorer.score_features(model.pack.compute_features(list(batch), use_encoder=False))
    return len(texts)


def benchmark_ranking(directory: Path, options: argparse.Namespace) -> None:
    """The first two rows include reading the posts from the project and storing their scores."""
    texts, results = inputs.generate_texts(2 * options.rank_rows), {}
    with Project(create_project(directory, "ranking", options.rank_rows, options.pack)) as project:
        run_scoring_job(project)  # the first batch, which loads the pack
        if (draft_result := measure_throughput(partial(draft_all_posts, project))).post_count:
            results["Draft"] = draft_result
        results["All fast members, dialect, groups and cache"] = measure_throughput(
            partial(rank_all_posts, project)
        )
        results["All fast members alone"] = measure_throughput(
            partial(score_with_fast_members, project, texts[options.rank_rows :])
        )
    print_comparison("TF-IDF", peers.measure_tfidf_scoring(texts[: options.rank_rows]), results)


def benchmark_retraining(directory: Path, options: argparse.Namespace) -> None:
    print_row("Seconds", "Ghirbal", "BERT-base, 2 epochs", "Times")
    training_rate = peers.measure_bert_training_rate(inputs.generate_texts(96))
    for count in (500, 14_000):
        project = directory / f"labels-{count}.ghirbal"
        measure_cli("import", project, inputs.write_label_file(directory, count))
        ghirbal_seconds, baseline_seconds = (
            measure_cli("retrain", project).seconds,
            2 * count / training_rate,
        )
        print_row(
            f"{count:,} labels",
            ghirbal_seconds,
            baseline_seconds,
            baseline_seconds / ghirbal_seconds,
        )


def benchmark_file_io(directory: Path, options: argparse.Namespace) -> None:
    count, project = options.file_rows, directory / "labelled.ghirbal"
    ghirbal_seconds = (
        measure_cli(
            "import", project, inputs.write_tweet_file(directory, count, labelled=True)
        ).seconds,
        measure_cli("export", project, "-o", directory / "out.jsonl").seconds,
    )
    baseline_seconds = (float("nan"),) * 2
    if options.label_studio:
        baseline_seconds = peers.time_label_studio(
            options.label_studio, directory / "peer", inputs.generate_texts(count)
        )
    print_row("Seconds", "Ghirbal", "Label Studio", "Times")
    for name, ghirbal_time, baseline_time in zip(
        ("import", "export"), ghirbal_seconds, baseline_seconds, strict=True
    ):
        print_row(name, ghirbal_time, baseline_time, baseline_time / ghirbal_time)


def measure_commands(checkout: Path, posts_path: Path) -> dict[str, float]:
    """Return the figures of the code in `checkout`.

    `trends` and `report` get random scores, since scoring would take nearly all of their time.
    """
    python_path = os.pathsep.join(str(checkout / name) for name in PACKAGE_DIRECTORIES)
    codebook_option, figures = CODEBOOK_OPTION if checkout == CHECKOUT else (), {}

    def time_command(name: str, *arguments: object) -> None:
        usage = measure_cli(*arguments)
        figures[f"{name}, ms"] = 1000 * usage.seconds
        figures[f"{name}, CPU ms"] = 1000 * usage.cpu_seconds
        figures[f"{name}, MB"] = usage.megabytes

    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, GHIRBAL_HOME=home, PYTHONPATH=python_path),
    ):
        path, jsonl_path = Path(home, "posts.ghirbal"), inputs.convert_to_jsonl(posts_path)
        time_command("--help", "--help")
        time_command("import of CSV", "import", path, posts_path, *codebook_option)
        time_command(
            "import of JSONL", "import", Path(home, "lines.ghirbal"), jsonl_path, *codebook_option
        )
        time_command("status", "status", path)
        time_command("export --all", "export", path, "--all", "-o", Path(home, "posts.csv"))
        time_command("split", "split", path, "--reviewers", "A,B,C", "-o", Path(home, "copies"))
        if checkout == CHECKOUT:
            with Project(path) as project:
                assign_random_scores(project)
                project.index.has_new_scores = True
            time_command("trends", "trends", path)
            time_command("report", "report", path, "-o", Path(home, "report.pdf"))
    return figures


def benchmark_commands(directory: Path, options: argparse.Namespace) -> None:
    columns = {}
    for count in options.sizes:
        posts_path = inputs.write_tweet_file(directory, count)
        columns[f"{count:,}"] = measure_commands(CHECKOUT, posts_path)
        if options.peer:
            columns[f"{count:,}, 0.2.0"] = measure_commands(options.peer.resolve(), posts_path)
    print_table(columns)


BENCHMARKS = {
    "ranking": benchmark_ranking,
    "scoring": benchmark_scoring,
    "commands": benchmark_commands,
    "retraining": benchmark_retraining,
    "files": benchmark_file_io,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=BENCHMARKS, help="all of them by default")
    parser.add_argument("--pack", type=Path, help="a pack to use in place of the starter")
    parser.add_argument("--bert-pack", type=Path, help="a BERT-base pack from `pack build`")
    parser.add_argument("--peer", type=Path, help="a checkout of release 0.2.0")
    parser.add_argument("--label-studio", type=Path, default=shutil.which("label-studio"))
    parser.add_argument("--sizes", type=int, nargs="+", default=(10_000, 100_000, 1_000_000))
    parser.add_argument("--rank-rows", type=int, default=100_000)
    parser.add_argument("--score-rows", type=int, default=100_000)
    parser.add_argument("--bert-rows", type=int, default=3_000)
    parser.add_argument("--torch-rows", type=int, default=496)
    parser.add_argument("--file-rows", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GHIRBAL_HOME"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for name in arguments.parts or BENCHMARKS:
            print(f"\n{name}")
            BENCHMARKS[name](Path(scratch), arguments)
