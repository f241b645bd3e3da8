"""Pytest fixtures for building and evaluating packs. Loaded as a plugin by tests/conftest.py."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from ghirbal_models.pack_format.manifest import compute_checksum, read_pack, write_pack
from ghirbal_resources import STARTER_PACK
from support.tweets import TEXTS

SIGNAL_PACK = Path(__file__).parents[1] / "fixtures" / "packs" / "format-3.pack"
INSULTS = ["يا غبي", "يا حمار", "يا تافه"]


@pytest.fixture(scope="session")
def labelled_pairs():
    """Synthetic (text, label) pairs, of which every third ends in a mild insult."""
    texts = Random(0).sample(TEXTS, 300)
    return [
        (f"{text} {INSULTS[row // 3 % 3]}", "hate") if row % 3 == 0 else (text, "normal")
        for row, text in enumerate(texts)
    ]


@pytest.fixture(scope="session")
def write_rows(tmp_path_factory):
    def write_csv(pairs):
        path = tmp_path_factory.mktemp("rows") / "rows.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *pairs])
        return path

    return write_csv


@pytest.fixture(scope="session")
def training_file(labelled_pairs, write_rows):
    return write_rows(labelled_pairs[:90])


@pytest.fixture(scope="session")
def held_out_file(labelled_pairs, write_rows):
    return write_rows(labelled_pairs[200:])


@pytest.fixture(scope="session")
def train_extra():
    torch = pytest.importorskip("torch")
    pytest.importorskip("catboost")
    # Thread contention outweighs parallelism on models this small.
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(thread_count)


@pytest.fixture(scope="session")
def tiny_bert(train_extra, tmp_path_factory):
    """Random weights in GigaBERT's layout: a .bin file and vocab.txt, with no tokenizer.json."""
    import torch
    from transformers import BertConfig, BertForMaskedLM

    from ghirbal_models.normalise import normalise

    directory = tmp_path_factory.mktemp("encoders") / "tiny-bert"
    words = sorted(set(normalise(" ".join([*TEXTS, *INSULTS])).replace("ئ", "ي").split()))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    config.save_pretrained(directory)
    torch.manual_seed(0)
    torch.save(BertForMaskedLM(config).state_dict(), directory / "pytorch_model.bin")
    (directory / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    (directory / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": True}))
    return directory


@pytest.fixture
def write_modified_starter(tmp_path):
    """Return a function that copies the starter with `changed_files` and updated checksums."""

    def write_modified_pack(**changed_files):
        manifest, files = read_pack(STARTER_PACK)
        files |= changed_files
        checksums = {name: compute_checksum(data) for name, data in files.items()}
        write_pack(tmp_path / "other", replace(manifest, name="Other", checksums=checksums), files)
        return tmp_path / "other"

    return write_modified_pack
