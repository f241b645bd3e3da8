"""Time the trend analysis of a million scored items.

The items are a year of 14-word texts, sampled from the words of the unlabelled pool. Scores are
assigned at random, 13% of them flagged or uncertain, so that inference is not timed.

python benchmarks/trends_speed.py
"""

import os
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import corpora
import numpy as np

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.grouping import get_group_keys
from ghirbal_core.project.item_index import ScoringStage
from ghirbal_core.project.project import Project
from ghirbal_core.project.scoring import sync_index_with_model
from ghirbal_core.trends.analysis import analyse_trends

ITEM_COUNT = 1_000_000
START_TIMESTAMP, INTERVAL_SECONDS = 1_736_121_600, 31


def iter_rows() -> Iterator[InputRow]:
    rng, words = (
        random.Random(0),
        [word for text in corpora.load_unlabelled_pool() for word in text.split()],
    )
    for index in range(ITEM_COUNT):
        text = " ".join(rng.choices(words, k=14))
        yield InputRow(text, str(index), START_TIMESTAMP + index * INTERVAL_SECONDS)


def assign_random_scores(project: Project) -> None:
    model, index = sync_index_with_model(project)
    risks = [0, (model.thresholds.low + model.thresholds.high) / 2, 1]
    index.risk[:] = np.random.default_rng(0).choice(risks, len(index), p=[0.87, 0.1, 0.03])
    index.group[index.ids] = get_group_keys(project, index.ids)
    index.stage[:] = ScoringStage.FINAL


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["GHIRBAL_HOME"] = directory
        with Project.create(Path(directory) / "million.ghirbal") as project:
            import_rows(project, "million", iter_rows())
            assign_random_scores(project)
            for name in ("First time", "Again, with the words cached"):
                start_time = time.process_time()
                alert_count = len(analyse_trends(project).alerts)
                print(
                    f"{name}: {time.process_time() - start_time:.1f} s of CPU, {alert_count} alerts"
                )


if __name__ == "__main__":
    main()
