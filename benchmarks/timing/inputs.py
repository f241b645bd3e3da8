"""Input files of any size with distinct texts, so that caching cannot affect the timings."""

import csv
import json
import random
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import corpora

SECONDS_PER_YEAR = 365 * 86400
START_TIMESTAMP = 1_767_225_600


def _iter_spliced_texts() -> Iterator[str]:
    """The first half of one real tweet, then the second half of another."""
    rng = random.Random(0)
    tweets = [words for text in corpora.load_unlabelled_pool() if len(words := text.split()) > 3]
    seen_hashes: set[int] = set()
    while True:
        first, second = rng.choice(tweets), rng.choice(tweets)
        text = " ".join([*first[: len(first) // 2], *second[len(second) // 2 :]])
        if hash(text) not in seen_hashes:
            seen_hashes.add(hash(text))
            yield text


def generate_texts(count: int) -> list[str]:
    return list(islice(_iter_spliced_texts(), count))


@cache
def write_tweet_file(directory: Path, count: int, *, labelled: bool = False) -> Path:
    """Write `count` tweets with ids and times.

    The labels are arbitrary: use them only to time I/O.
    """
    path = directory / f"{count}{'-labelled' if labelled else ''}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "created_at", "label"])
        for row, text in enumerate(islice(_iter_spliced_texts(), count)):
            label = ("normal" if row % 25 else "hate") if labelled else ""
            writer.writerow(
                [10**18 + row, text, START_TIMESTAMP + row * SECONDS_PER_YEAR // count, label]
            )
    return path


@cache
def convert_to_jsonl(csv_path: Path) -> Path:
    path = csv_path.with_suffix(".jsonl")
    with (
        csv_path.open(encoding="utf-8", newline="") as source,
        path.open("w", encoding="utf-8") as file,
    ):
        file.writelines(
            json.dumps(row, ensure_ascii=False) + "\n" for row in csv.DictReader(source)
        )
    return path


@cache
def write_label_file(directory: Path, count: int) -> Path:
    """Real labels, for retraining. Dev rows come first, since the starter has not seen them."""
    path = directory / f"labels-{count}.csv"
    splits = [load() for load in corpora.LABELLED_CORPORA.values()]
    parts = [*(split.dev for split in splits), *(split.train for split in splits)]
    pairs = (
        pair
        for part in parts
        for pair in zip(part.texts, part.to_binary_labels().labels, strict=True)
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *islice(pairs, count)])
    return path
