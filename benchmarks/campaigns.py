"""Measures whether 100 reworded copies of a message, planted among real posts, form one cluster.

python benchmarks/campaigns.py [--first-seed N] [--speed POSTS] [--show]

Each run takes one real post of 12 to 30 words as the message. Every copy replaces, deletes, inserts
or moves words at random, and may gain a mention, an emoji, a hashtag or a truncation. A run
succeeds if one cluster holds 90 copies and at most 5 other posts. The thresholds were set on seeds
from 100.
"""

import argparse
import time
from collections.abc import Sequence
from random import Random

import numpy as np
from corpora import load_search_pool
from disguises import NEUTRAL_EMOJI

from ghirbal_core.search.campaigns import MIN_LARGE_SIZE
from ghirbal_core.search.clustering import MIN_CONTENT_WORDS, cluster_signatures
from ghirbal_core.search.signatures import TextSignatures
from ghirbal_core.search.tokenisation import tokenise_text
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.utils.scores import IntArray

COPY_COUNT = 100
RUN_COUNT = 10
EDIT_RATES = (0.1, 0.2, 0.3, 0.4)  # edits per word of the message


def reword_message(message: str, edit_rate: float, vocabulary: Sequence[str], rng: Random) -> str:
    words = message.split()
    for _ in range(round(edit_rate * len(words))):
        position = rng.randrange(len(words))
        match rng.choice(["replace", "replace", "delete", "insert", "move"]):
            case "replace":
                words[position] = rng.choice(vocabulary)
            case "delete":
                del words[position]
            case "insert":
                words.insert(position, rng.choice(vocabulary))
            case _:
                words = words[position:] + words[:position]
    text = " ".join(words)
    hashtag = "#" + "_".join(rng.sample(vocabulary, 2))
    decorated = [
        f"@user{rng.randrange(999)} {text}",
        f"{text} {hashtag}",
        f"RT @user: {text[:125]}…",
    ]
    return rng.choice([text, text + rng.choice(NEUTRAL_EMOJI), *decorated])


def compute_signatures(texts: Sequence[str]) -> tuple[TextSignatures, IntArray]:
    """Return the signatures of `texts`, and the keys of their exact copies."""
    words_by_text = list(map(tokenise_text, texts))
    exact_keys = np.array([compute_group_key(" ".join(words)) for words in words_by_text])
    return TextSignatures.from_texts(range(len(texts)), texts, words_by_text), exact_keys


def measure_speed(signatures: TextSignatures, post_count: int) -> None:
    """Cluster `post_count` posts: the corpus, repeated with a different vocabulary each time."""
    parts = [
        TextSignatures(
            signatures.ids,
            signatures.lengths,
            signatures.may_be_truncated,
            signatures.keys ^ np.uint32(repeat << 1),
        )
        for repeat in range(-(-post_count // len(signatures.ids)))
    ]
    repeated, start_time = TextSignatures.concatenate_parts(parts), time.process_time()
    cluster_signatures(repeated, np.arange(len(repeated.ids)))
    print(f"{len(repeated.ids):,} posts: {time.process_time() - start_time:.1f} CPU seconds")


def report_natural_clusters(
    texts: Sequence[str], signatures: TextSignatures, exact_keys: IntArray, show: bool
) -> None:
    """Count the campaigns of the corpus itself. Whether each is false needs a reader."""
    clusters = cluster_signatures(signatures, exact_keys)
    sizes = np.bincount(clusters[signatures.count_content_words() >= MIN_CONTENT_WORDS])
    for min_size in (2, 10, MIN_LARGE_SIZE):
        print(f"Unplanted clusters of {min_size} or more: {np.count_nonzero(sizes >= min_size)}")
    for cluster in np.flatnonzero(sizes >= 10) if show else ():
        rows = Random(0).sample(np.flatnonzero(clusters == cluster).tolist(), 3)
        print(sizes[cluster], *(texts[row][:110] for row in rows), sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--speed", type=int, metavar="POSTS")
    parser.add_argument("--show", action="store_true", help="Print posts of unplanted clusters.")
    arguments = parser.parse_args()
    texts = load_search_pool()
    signatures, exact_keys = compute_signatures(texts)
    vocabulary = [word for text in texts[::20] for word in text.split()]
    messages = [text for text in texts if 12 <= len(text.split()) <= 30 and "#" not in text]
    for edit_rate in EDIT_RATES:
        results = []
        for seed in range(arguments.first_seed, arguments.first_seed + RUN_COUNT):
            rng = Random(seed)
            message = rng.choice(messages)
            copies = [
                reword_message(message, edit_rate, vocabulary, rng) for _ in range(COPY_COUNT)
            ]
            copy_signatures, copy_keys = compute_signatures(copies)
            clusters = cluster_signatures(
                TextSignatures.concatenate_parts([signatures, copy_signatures]),
                np.concatenate([exact_keys, copy_keys]),
            )
            copy_counts = np.bincount(clusters[len(texts) :])
            other_rows = np.flatnonzero(clusters[: len(texts)] == copy_counts.argmax())
            results.append((copy_counts.max(), sum(texts[row] != message for row in other_rows)))
        success_count = sum(copies >= 90 and others <= 5 for copies, others in results)
        print(f"Edit rate {edit_rate}: {success_count} of {RUN_COUNT} runs; (copies, other posts):")
        print("   ", *(f"({copies}, {others})" for copies, others in results))
    report_natural_clusters(texts, signatures, exact_keys, arguments.show)
    if arguments.speed:
        measure_speed(signatures, arguments.speed)


if __name__ == "__main__":
    main()
