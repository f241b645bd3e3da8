"""`ghirbal simulate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, show_progress

_STRATEGY_HELP = (
    "mix, margin, entropy, vote-entropy, bald, random, or published, which takes settings as in "
    "published:beta=867,u=0.8."
)


def run_command(
    file: Annotated[Path, Argument(metavar="FILE", help="Its labels stand in for the expert.")],
    test: Annotated[Path, Option(metavar="FILE", help="Labelled texts that only draw the curve.")],
    budget: Annotated[int, Option(min=1, help="How many labels the expert gives.")],
    cold: Annotated[
        bool, Option("--cold", help="Use nothing of the pack that was fitted to labels.")
    ] = False,
    strategy: Annotated[str | None, Option(help=_STRATEGY_HELP)] = None,
    seed: o.SeedOption = 0,
    task: o.TaskOption = None,
    pack: o.PackOption = None,
    label_map: o.LabelMapOption = None,
    text_column: o.TextColumnOption = None,
    label_column: o.LabelColumnOption = None,
    day_first: o.DayFirstOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Replay the learning loop on a labelled file, and show how quickly it learns."""
    from ghirbal_core.evaluation.learning_simulation import (
        build_corpus,
        collect_labelled_texts,
        run_simulation,
    )
    from ghirbal_core.formats.readers.file_reader import read_files
    from ghirbal_models.active_learning.strategies import DEFAULT_STRATEGY, parse_strategy
    from ghirbal_models.adaptation.learner import AdapterLearner

    strategy_name = strategy or DEFAULT_STRATEGY
    query_strategy = parse_strategy(strategy_name)
    read_options = o.build_read_options(
        text_column, label_column, label_map=label_map, day_first=day_first
    )
    model = o.resolve_model(task, pack, None)
    learner = AdapterLearner(model.pack, model.task, cold_start=cold)
    paths = (file, test)
    rows_by_file = [
        collect_labelled_texts(
            read_files([path], model.task, read_options), model.task, o.print_read_warning
        )
        for path in paths
    ]
    with show_progress("Scoring") as progress_callback:
        pool_corpus, test_corpus = (
            build_corpus(model, learner, file_rows, path.name, progress_callback)
            for file_rows, path in zip(rows_by_file, paths, strict=True)
        )
    with show_progress("Learning") as progress_callback:
        result = run_simulation(
            learner, pool_corpus, test_corpus, budget, query_strategy, seed, progress_callback
        )
    print_result(
        {"strategy": strategy_name, "cold": cold, "seed": seed, **result.to_json()}, as_json
    )
    if not as_json:
        print("labels  macro-F1     AP")
        for point in result.curve:
            note = "  rolled back" if point.rolled_back else ""
            print(
                f"{point.label_count:6}  {point.macro_f1:8.3f}  {point.average_precision:.3f}{note}"
            )
