"""The table's texts as token ids, and batches of them on the training device."""

import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from starter_recipe.table import OUTPUTS, RecipeRow

PAD_ID, MASK_ID, MAX_TOKENS = 1, 4, 128
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_random = np.random.default_rng(0)


class TokenTable:
    """The output of `write_token_table`, with its token ids on the device."""

    def __init__(self, work_directory: Path) -> None:
        arrays = np.load(work_directory / "tokens.npz")
        self.lengths, self.folds, self.origins = (
            arrays[k] for k in ("lengths", "folds", "origins")
        )
        self.sources, self.splits = arrays["sources"], arrays["splits"]
        self.targets, self.weights = arrays["targets"], arrays["weights"]
        self._token_ids = to_device(arrays["token_ids"])

    def get_batch(self, rows: np.ndarray) -> Tensor:
        return self._token_ids[to_device(rows), : self.lengths[rows].max()].long()

    def get_source_factors(self, factor_by_source: Mapping[str, float]) -> np.ndarray:
        """Return each row's factor, which is 1 for a source that `factor_by_source` lacks."""
        masks = [self.sources == source for source in factor_by_source]
        return np.select(masks, list(factor_by_source.values()), 1.0)

    def create_batches(self, rows: np.ndarray, token_count: int) -> list[np.ndarray]:
        """Return shuffled batches of about `token_count` tokens, each of rows of similar length."""
        rows = rows[np.argsort(self.lengths[rows] + _random.uniform(0, 3, len(rows)))]
        batch_numbers = np.cumsum(self.lengths[rows]) // token_count
        batches = np.split(rows, np.flatnonzero(np.diff(batch_numbers)) + 1)
        return [batches[index] for index in _random.permutation(len(batches))]

    def sample_batches(
        self, repeats: np.ndarray, token_count: int, seconds: float
    ) -> Iterator[tuple[float, np.ndarray]]:
        """Yield (fraction of `seconds` used, rows). An epoch has each row `repeats` times."""
        start = time.monotonic()
        while True:
            counts = (repeats + _random.random(len(repeats))).astype(int)
            for rows in self.create_batches(np.repeat(np.arange(len(counts)), counts), token_count):
                if (fraction := (time.monotonic() - start) / seconds) >= 1:
                    return
                yield fraction, rows
            print(f"Epoch ended at {fraction:.0%} of the time", flush=True)


def to_device(values: np.ndarray) -> Tensor:
    tensor = torch.from_numpy(values)
    return tensor.pin_memory().to(DEVICE, non_blocking=True) if DEVICE == "cuda" else tensor


def write_token_table(work_directory: Path, rows: Sequence[RecipeRow]) -> None:
    tokenizer = Tokenizer.from_file(str(work_directory / "tokenizer.json"))
    token_ids = np.full((len(rows), MAX_TOKENS), PAD_ID, np.int16)
    for index, encoding in enumerate(tokenizer.encode_batch_fast([row.text for row in rows])):
        token_ids[index, : len(encoding)] = encoding.ids
    labels = np.array([[row.targets.get(name, (0, 0)) for name in OUTPUTS] for row in rows], "f")
    np.savez(
        work_directory / "tokens.npz",
        token_ids=token_ids,
        lengths=(token_ids != PAD_ID).sum(1),
        targets=labels[..., 0].copy(),
        weights=labels[..., 1].copy(),
        sources=[row.source for row in rows],
        splits=[row.split for row in rows],
        folds=[row.fold for row in rows],
        origins=[index if row.origin < 0 else row.origin for index, row in enumerate(rows)],
    )
