"""Synthetic corpora whose labels follow a rule that a model can learn."""

import csv

import numpy as np

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_models.task import Task
from support.tweets import TEXTS

WEATHER_TASK = Task("weather", ("fine", "stormy"), ("stormy",), "en", "Latin")
STORM_WORDS = ["thunder", "gale", "hailstone", "blizzard", "downpour"]
_SYLLABLES = [c + v for c in "bdfkmnprsvz" for v in "aeiou"]
_WORDS = [a + b for a in _SYLLABLES[::3] for b in _SYLLABLES[::4]]
_INSULTS = ["يا حمار يا غبي", "يا كلب يا حقير", "يا حيوان يا تافه", "يا جحش يا واطي"]
_SHUFFLED_TEXTS = np.random.default_rng(0).permutation(TEXTS).tolist()


def generate_weather_pairs(count, seed=0, stormy_every=4):
    """Return `count` (text, label) pairs for WEATHER_TASK, which no pack was trained on."""
    rng = np.random.default_rng(seed)
    pairs = []
    for index in range(count):
        words = list(rng.choice(_WORDS, 6))
        if is_stormy := index % stormy_every == 0:
            words[rng.integers(6)] = rng.choice(STORM_WORDS)
        pairs.append((" ".join(words), "stormy" if is_stormy else "fine"))
    return pairs


def generate_tweet_pairs(count, start=0, hate_every=5):
    """Pairs for the task `hate`. The insults are aimed at nobody."""
    return [
        (f"{_SHUFFLED_TEXTS[index]} {_INSULTS[index % 4]}", "hate")
        if index % hate_every == 1
        else (_SHUFFLED_TEXTS[index], "normal")
        for index in range(start, start + count)
    ]


def flip_labels(pairs):
    opposite_label = {"fine": "stormy", "stormy": "fine", "normal": "hate", "hate": "normal"}
    return [(text, opposite_label[label]) for text, label in pairs]


def import_pairs(project, pairs, *, labelled=True, reviewer=None):
    """Import `pairs` and return the new item ids."""
    first_id = len(project.index)
    rows = [InputRow(text, label=label if labelled else None) for text, label in pairs]
    import_rows(project, "invented.csv", rows, reviewer)
    return list(range(first_id, len(project.index)))


def compute_accuracy(project, pairs):
    y_pred = project.get_model().score_texts([text for text, _ in pairs]).predicted
    return np.mean(y_pred == [project.task.get_label_index(label) for _, label in pairs])


def write_pairs(path, pairs):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *pairs])
    return path
