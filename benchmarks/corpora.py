"""Loaders for the public corpora, each split into training rows and dev rows.

The corpora are read from `../shared/data`, or from the directory in GHIRBAL_CORPORA. Where a corpus
has no dev file, every fifth row is a dev row. Texts are as published, not normalised.
"""

import csv
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

CORPORA_DIRECTORY = Path(
    os.environ.get("GHIRBAL_CORPORA", Path(__file__).parents[2] / "shared" / "data")
)


@dataclass(frozen=True)
class CorpusRows:
    texts: list[str]
    labels: list[str]

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> CorpusRows:
        rows = list(pairs)
        return cls([text for text, _ in rows], [label for _, label in rows])

    def __len__(self) -> int:
        return len(self.texts)

    def to_binary_labels(self) -> CorpusRows:
        """Map the labels to those of the task `hate`, in which abuse counts as hate."""
        return CorpusRows(
            self.texts, ["normal" if name == "normal" else "hate" for name in self.labels]
        )


@dataclass(frozen=True)
class CorpusSplit:
    train: CorpusRows
    dev: CorpusRows


@dataclass(frozen=True)
class HateCheckCase:
    """One HateCheck sentence. `group` is empty where it names none."""

    text: str
    is_hateful: bool
    functionality: str
    group: str


def load_lhs() -> CorpusSplit:
    """Labels: normal, hate."""
    label_map = {"0": "normal", "1": "hate"}
    return _split_train_dev(
        (row["FULLTEXT"], label_map[row["ANOMALY"]]) for row in _read_table("lhs/train.csv")
    )


def load_l_hsab() -> CorpusSplit:
    """Labels: normal, abusive, hate."""
    return _split_train_dev((row["Tweet"], row["Class"]) for row in _read_table("l-hsab/train.tsv"))


def load_osact4() -> CorpusSplit:
    """Labels: normal, abusive, hate."""
    return _load_osact("osact4", text_column=0)


def load_osact5() -> CorpusSplit:
    """Labels: normal, abusive, hate."""
    return _load_osact("osact5", text_column=1)


def load_mpold() -> CorpusSplit:
    """Labels: normal, abusive, hate."""
    from python_calamine import CalamineWorkbook

    rows = CalamineWorkbook.from_path(CORPORA_DIRECTORY / "mpold/comments.xlsx").get_sheet_by_index(
        0
    )
    return _split_train_dev(
        (
            str(row[2]).replace("@User.IDX", "@USER"),
            _get_abuse_label(row[3] == "Offensive", row[7] == "HS"),
        )
        for row in rows.to_python()[1:]
    )


def load_mlma() -> CorpusSplit:
    """Labels: normal, hate. Any annotation other than normal maps to hate."""
    return _split_train_dev(
        (row["tweet"], "normal" if row["sentiment"] == "normal" else "hate")
        for row in _read_table("mlma/ar_dataset.csv")
    )


def load_alakrot() -> CorpusSplit:
    """Labels: normal, offensive."""
    return _load_text_label_table("alakrot")


def load_dangerous() -> CorpusSplit:
    """Labels: safe, dangerous. Every text holds a phrase of violence."""
    return _load_text_label_table("dangerous")


def load_sectarian() -> CorpusSplit:
    """Labels: not hate, hate. Plain insults are not hate."""
    return _load_text_label_table("sectarian")


def load_dynahate() -> CorpusSplit:
    """Labels: not hate, hate. In English."""
    return _load_text_label_table("dynahate")


def load_osact5_violent_texts() -> set[str]:
    """Return the texts of OSACT5 that are marked as violent."""
    lines = [*_read_lines("osact5/train.txt"), *_read_lines("osact5/dev.txt")]
    return {line.split("\t")[1] for line in lines if line.split("\t")[-1] == "VIO"}


def load_arabizi_dev() -> CorpusRows:
    """Labels: normal, hate (which includes abuse). For testing only."""
    abusive_highlights = ("Foul language", "Bullying", "Sectarianism", "Sexism", "Racism")
    return CorpusRows.from_pairs(
        (row["text"], "hate" if row["highlight"] in abusive_highlights else "normal")
        for row in _read_table("arabizi/dev.csv")
    )


def load_omcd_split() -> CorpusSplit:
    """Labels: normal, hate (which includes abuse). The starter never trains on either part."""
    tables = (_read_table(f"omcd/{name}.csv") for name in ("pool", "dev"))
    return CorpusSplit(
        *(CorpusRows.from_pairs((row["text"], row["label"]) for row in rows) for rows in tables)
    )


def load_arabizi_word_pairs() -> list[tuple[str, str]]:
    """Return ATAR's (Arabic, Arabizi) spellings of words."""
    return [(row["arabic"], row["arabizi"]) for row in _read_table("atar/pairs.csv")]


def load_keyword_pool() -> list[str]:
    """Return unlabelled tweets that were found by abusive keywords."""
    return _read_lines("keyword-pool/pool.txt")


def load_more_shami() -> list[str]:
    """Return further unlabelled Levantine texts."""
    return _read_lines("shami-more/pool.txt")


def load_aoc() -> CorpusSplit:
    """Labels: msa, gulf, egypt, levant."""
    label_map = {"MSA": "msa", "DIAL_GLF": "gulf", "DIAL_EGY": "egypt", "DIAL_LEV": "levant"}
    return _split_train_dev(
        (row["text"], label_map[row["label"]]) for row in _read_table("aoc/dev.csv")
    )


def load_arsarcasm() -> CorpusSplit:
    """Labels: msa, gulf, egypt, levant, magreb."""
    return _split_train_dev(
        (row["tweet"], row["dialect"]) for row in _read_table("arsarcasm/train.csv")
    )


def load_hatecheck() -> list[HateCheckCase]:
    """For diagnosis only: nothing is ever trained on it."""
    return [
        HateCheckCase(
            row["test_case"],
            row["label_gold"] == "hateful",
            row["functionality"],
            row["target_ident"],
        )
        for row in _read_table("hatecheck/cases.csv")
    ]


def load_unlabelled_pool() -> list[str]:
    """The unlabelled tweets of ATSAD."""
    return _read_lines("atsad/pool.txt")


def load_search_pool() -> list[str]:
    """Unlabelled Levantine text, then unlabelled tweets that were found by abusive keywords."""
    return _read_lines("shami-more/pool.txt") + _read_lines("keyword-pool/pool.txt")


def load_shami() -> list[str]:
    """Unlabelled Levantine sentences."""
    dialects = ("jordanian", "lebanese", "palestinian")
    return [line for dialect in dialects for line in _read_lines(f"shami/{dialect}.txt")]


def load_arsentd_lev() -> list[str]:
    """Tweets from the Levant, without their labels of sentiment."""
    return [row["Tweet"] for row in _read_table("arsentd-lev/tweets.tsv")]


LABELLED_CORPORA: dict[str, Callable[[], CorpusSplit]] = {
    "lhs": load_lhs,
    "l-hsab": load_l_hsab,
    "osact4": load_osact4,
    "osact5": load_osact5,
    "mpold": load_mpold,
    "mlma": load_mlma,
}


def _read_lines(name: str) -> list[str]:
    return [
        line for line in (CORPORA_DIRECTORY / name).read_text("utf-8").split("\n") if line.strip()
    ]


def _read_table(name: str) -> list[dict[str, str]]:
    with (CORPORA_DIRECTORY / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ","))


def _load_text_label_table(name: str) -> CorpusSplit:
    return _split_train_dev((row["text"], row["label"]) for row in _read_table(f"{name}/train.csv"))


def _split_train_dev(pairs: Iterable[tuple[str, str]]) -> CorpusSplit:
    rows = list(pairs)
    train = (row for row_number, row in enumerate(rows, 1) if row_number % 5)
    return CorpusSplit(CorpusRows.from_pairs(train), CorpusRows.from_pairs(rows[4::5]))


def _get_abuse_label(offensive: bool, hateful: bool) -> str:
    return "hate" if hateful else "abusive" if offensive else "normal"


def _load_osact(name: str, text_column: int) -> CorpusSplit:
    def read_split(split_name: str) -> CorpusRows:
        rows = (line.split("\t")[text_column:] for line in _read_lines(f"{name}/{split_name}.txt"))
        return CorpusRows.from_pairs(
            (row[0], _get_abuse_label(row[1] == "OFF", row[2].startswith("HS"))) for row in rows
        )

    return CorpusSplit(read_split("train"), read_split("dev"))
