"""Build a BERT-base pack with the CLI, and print the agreement between its export and torch.

Multilingual BERT substitutes for GigaBERT. It is first saved in GigaBERT's layout: a `.bin` file
and `vocab.txt`, with no `tokenizer.json`. The export is checked on unseen dev rows.

python benchmarks/packs_encoder.py bert-base.pack
"""

import csv
import json
import shutil
import sys
from pathlib import Path
from tempfile import gettempdir

import corpora
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from ghirbal.cli.app import execute_command

SUBSTITUTE_MODEL_ID = "google-bert/bert-base-multilingual-cased"
TRAINING_ROW_COUNT = 800


def save_encoder_in_gigabert_layout(directory: Path) -> None:
    directory.mkdir(parents=True)
    for name in ("config.json", "vocab.txt"):
        shutil.copyfile(hf_hub_download(SUBSTITUTE_MODEL_ID, name), directory / name)
    (directory / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": True}))
    torch.save(
        load_file(hf_hub_download(SUBSTITUTE_MODEL_ID, "model.safetensors")),
        directory / "pytorch_model.bin",
    )


def save_rows(path: Path, rows: corpora.CorpusRows, max_rows: int | None = None) -> str:
    with path.open("w", encoding="utf-8", newline="") as file:
        pairs = list(zip(rows.texts, rows.labels, strict=True))
        step = len(pairs) // (max_rows or len(pairs))
        csv.writer(file).writerows([("text", "label"), *pairs[::step][:max_rows]])
    return str(path)


def main(pack: str, *extra_options: str) -> int:
    directory = Path(gettempdir(), "ghirbal-packs-benchmark")
    encoder = directory / "multilingual-bert"
    if not encoder.exists():
        save_encoder_in_gigabert_layout(encoder)
    split = corpora.load_l_hsab()
    train = save_rows(directory / "train.csv", split.train.to_binary_labels(), TRAINING_ROW_COUNT)
    dev = save_rows(directory / "dev.csv", split.dev.to_binary_labels())
    options = ["--encoder", str(encoder), "--epochs", "1", "--rounds", "1", "--unlabelled", dev]
    exit_code = execute_command(["pack", "build", train, "-o", pack, *options, *extra_options])
    return exit_code or execute_command(["evaluate", dev, "--pack", pack])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
