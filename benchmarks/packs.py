"""Packs built from few rows, with and without each augmentation, measured on dev rows.

    python benchmarks/packs.py

The packs have no encoder, so that the whole table takes minutes. Each figure is a mean over samples
of the training rows. The starter's word vectors have seen those rows' texts, but no dev row's.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import corpora
import numpy as np
from pack_evaluation import (
    Predictor,
    compute_f1_auc_ap,
    create_pack_predictor,
    fit_lexical_baseline,
    get_label_indices,
    print_table,
)

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.pack_building.build_runner import build_pack
from ghirbal_core.pack_building.training_data import build_training_data
from ghirbal_models.pack import Pack
from ghirbal_models.task import HATE
from ghirbal_models.training.pipeline.config import AugmentationMethod, TrainingConfig

# A corpus, the rows in a sample, and the number of samples.
SAMPLE_SETTINGS = {"l-hsab": (corpora.load_l_hsab, 300, 2), "lhs": (corpora.load_lhs, 600, 2)}
TRAINING_CONFIGS = {
    "pack": TrainingConfig(encoder=None),
    **{
        kind.value: TrainingConfig(encoder=None, augmentations=(kind,))
        for kind in AugmentationMethod
    },
}


def iter_samples(
    load: Callable[[], corpora.CorpusSplit], size: int, count: int
) -> Iterator[corpora.CorpusSplit]:
    split = load()
    train = split.train.to_binary_labels()
    pairs = list(zip(train.texts, train.labels, strict=True))
    for seed in range(count):
        yield corpora.CorpusSplit(
            corpora.CorpusRows.from_pairs(Random(seed).sample(pairs, size)), split.dev
        )


def build_sample_pack(split: corpora.CorpusSplit, config: TrainingConfig, path: Path) -> Pack:
    pairs = zip(split.train.texts, split.train.labels, strict=True)
    training_data = build_training_data(
        HATE, [InputRow(text, label=label) for text, label in pairs]
    )
    return build_pack(training_data, config, path)


def build_sample_model(split: corpora.CorpusSplit, config: TrainingConfig) -> Predictor:
    with TemporaryDirectory() as directory:
        return create_pack_predictor(
            build_sample_pack(split, config, Path(directory, "sample.pack")), HATE
        )


def iter_table_rows(splits: list[corpora.CorpusSplit]) -> Iterator[list[object]]:
    dev = splits[0].dev

    def build_table_row(name: str, models: list[Predictor]) -> list[object]:
        sample_metrics = np.array(
            [compute_f1_auc_ap(get_label_indices(HATE, dev), model(dev.texts)) for model in models]
        )
        return [
            name,
            *sample_metrics.mean(axis=0).tolist(),
            " ".join(f"{ap:.3f}" for ap in sample_metrics[:, 2]),
        ]

    yield build_table_row(
        "lexical baseline",
        [fit_lexical_baseline(lambda split=split: split, HATE) for split in splits],
    )
    for name, config in TRAINING_CONFIGS.items():
        yield build_table_row(name, [build_sample_model(split, config) for split in splits])


if __name__ == "__main__":
    for corpus, (load, size, count) in SAMPLE_SETTINGS.items():
        header = ["", "F1", "AUC", "AP", "AP by sample"]
        print_table(
            f"{corpus}, {size} rows", header, iter_table_rows(list(iter_samples(load, size, count)))
        )
