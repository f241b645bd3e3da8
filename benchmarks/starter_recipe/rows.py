"""Construction of the table's rows from the corpora and the model-written sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from random import Random

import corpora

from ghirbal_models.normalise import compute_group_key
from ghirbal_models.text.symbols import EMOJI
from ghirbal_models.utils.scores import SIGNALS
from starter_recipe.overlap import get_overlap_mask
from starter_recipe.sentences import GROUP_NAMES, generate_sentences
from starter_recipe.table import FOLD_COUNT, OUTPUTS, RecipeRow, Targets

Preprocess = Callable[[str], str]

# The loader, the output that it teaches, its positive label and the weight of a row.
_SINGLE_OUTPUT_CORPORA = {
    "alakrot": (corpora.load_alakrot, "insult", "offensive", 0.4),
    "dangerous": (corpora.load_dangerous, "threat", "dangerous", 2),
    "sectarian": (corpora.load_sectarian, "hate", "hate", 1.5),
    "dynahate": (corpora.load_dynahate, "hate", "hate", 1),
}
_AMBIGUOUS_EMOJI = "🖕💩🔪🗡🔫💣👞👠👟🐷🐖🐕🐶🐒🐸🐑🐏🐐🐄🐂🐃🤬🤮👊⚔"
_INSULTING_EMOJI_TEXTS = ("🖕", "🖕 😡", "🖕 💩", "😂 🖕", "🤬 🖕", "🖕 🐷")
_MUTATED_TEXT_COUNT = 130_000


def build_rows(preprocess: Preprocess) -> list[RecipeRow]:
    """Return all rows, the dev rows last. No other row is a near-copy of an evaluation text."""
    random = Random(0)
    labelled_rows = [replace(row, text=preprocess(row.text)) for row in iter_labelled_rows()]
    real_rows = [row for row in labelled_rows if row.split == "train" and row.text]
    real_rows += _build_pool_rows(preprocess, {compute_group_key(row.text) for row in real_rows})
    real_rows = [replace(row, fold=_get_fold(row.text)) for row in real_rows]
    word_counts = Counter(word for row in real_rows for word in row.text.split())
    written_rows = _build_written_rows(preprocess, random)
    mutated_texts = _iter_mutated_texts(real_rows, written_rows, word_counts, preprocess, random)
    rows = [
        *real_rows,
        *written_rows,
        *_iter_emoji_rows(word_counts),
        *(RecipeRow(text, "mutated", "transfer") for text in dict.fromkeys(mutated_texts)),
    ]
    usable_mask = ~get_overlap_mask([row.text for row in rows], preprocess)
    return [*compress(rows, usable_mask), *(row for row in labelled_rows if row.split == "dev")]


def iter_labelled_rows() -> Iterator[RecipeRow]:
    """Yield the training and dev rows of the labelled corpora, with their texts as published."""
    violent_texts = corpora.load_osact5_violent_texts()
    for source, load in corpora.LABELLED_CORPORA.items():
        for split, text, label in _iter_split_rows(load()):
            yield RecipeRow(
                text, source, split, _get_abuse_targets(source, label, text in violent_texts)
            )
    for source, (load, output, positive_label, weight) in _SINGLE_OUTPUT_CORPORA.items():
        for split, text, label in _iter_split_rows(load()):
            yield RecipeRow(text, source, split, {output: (int(label == positive_label), weight)})
    for case in corpora.load_hatecheck():
        yield RecipeRow(case.text, "hatecheck", "dev", {"hate": (int(case.is_hateful), 1)})
    test_sets = {"arabizi": corpora.load_arabizi_dev(), "omcd": corpora.load_omcd_split().dev}
    for source, rows in test_sets.items():
        for text, label in zip(rows.texts, rows.labels, strict=True):
            yield RecipeRow(text, source, "dev", {"insult": (int(label == "hate"), 1)})


def _iter_split_rows(split: corpora.CorpusSplit) -> Iterator[tuple[str, str, str]]:
    for name, rows in (("train", split.train), ("dev", split.dev)):
        for text, label in zip(rows.texts, rows.labels, strict=True):
            yield name, text, label


def _get_abuse_targets(source: str, label: str, is_violent: bool) -> Targets:
    """A target that a corpus only implies, such as no threat in a normal text, has a low weight."""
    flagged, hateful = int(label != "normal"), int(label == "hate")
    implied = {"threat": (0, 0.05 if flagged else 0.2)}
    stated = implied | {"insult": (flagged, 1), "hate": (hateful, 1)}
    match source:
        case "lhs":
            corpus_targets = {"lhs": (flagged, 2), "insult": (flagged, 0.3)}
            return implied | corpus_targets | ({} if flagged else {"hate": (0, 0.2)})
        case "mlma":
            return {"insult": (flagged, 0.2)}
        case "l-hsab":
            return stated | {"l-hsab/offensive": (flagged, 1.5), "l-hsab/hate": (hateful, 1)}
        case "osact4":
            return stated | {"osact4/offensive": (flagged, 1.5)}
        case "osact5":
            return stated | {"threat": (1, 2) if is_violent else (0, 0.3)}
        case _:
            return stated


def _get_fold(text: str) -> int:
    return compute_group_key(text) % FOLD_COUNT


def _build_pool_rows(preprocess: Preprocess, labelled_keys: set[int]) -> list[RecipeRow]:
    pools = {
        "atsad": corpora.load_unlabelled_pool(),
        "shami": [*corpora.load_shami(), *corpora.load_more_shami(), *corpora.load_arsentd_lev()],
        "keyword-pool": corpora.load_keyword_pool(),
        "dialects": [*corpora.load_aoc().train.texts, *corpora.load_arsarcasm().train.texts],
    }
    row_by_key: dict[int, RecipeRow] = {}
    for source, texts in pools.items():
        for text in map(preprocess, texts):
            if len(text) > 2 and (key := compute_group_key(text)) not in labelled_keys:
                row_by_key.setdefault(key, RecipeRow(text, source, "pool"))
    return list(row_by_key.values())


def _weigh_written_targets(targets: Mapping[str, int]) -> Targets:
    """A harmless sentence is also negative for every corpus-specific output."""
    other_outputs = () if any(targets.values()) else OUTPUTS[len(SIGNALS) :]
    weighted_targets = {output: (target, 0.6) for output, target in targets.items()}
    return weighted_targets | dict.fromkeys(other_outputs, (0, 0.2))


def _build_written_rows(preprocess: Preprocess, random: Random) -> list[RecipeRow]:
    """All sentences of one pattern share a fold, so a held-out sentence has an unseen pattern."""
    row_by_text: dict[str, RecipeRow] = {}
    for split, multiplier in (("train", 1), ("transfer", 4)):
        for sentence in generate_sentences(multiplier, random):
            text = preprocess(sentence.text)
            targets = _weigh_written_targets(sentence.targets) if split == "train" else {}
            row = RecipeRow(text, "written", split, targets, _get_fold(sentence.pattern))
            row_by_text.setdefault(text, row)
    return list(row_by_text.values())


def _iter_emoji_rows(word_counts: Counter[str]) -> Iterator[RecipeRow]:
    harmless_targets = _weigh_written_targets(dict.fromkeys(SIGNALS, 0))
    for word, count in word_counts.items():
        if count >= 5 and EMOJI.match(word) and word not in _AMBIGUOUS_EMOJI:
            yield RecipeRow(word, "emoji", "train", harmless_targets, _get_fold(word))
    for index, text in enumerate(_INSULTING_EMOJI_TEXTS * 2):
        yield RecipeRow(text, "written", "train", {"insult": (1, 2)}, index % FOLD_COUNT)


def _iter_mutated_texts(
    real_rows: Sequence[RecipeRow],
    written_rows: Sequence[RecipeRow],
    word_counts: Counter[str],
    preprocess: Preprocess,
    random: Random,
) -> Iterator[str]:
    """Yield texts for the teacher to label: real words in written sentences, and group names in
    real ones.
    """
    names = [(preprocess(f"ال{plural}"), preprocess(singular)) for plural, singular in GROUP_NAMES]
    name_words = {word for forms in names for word in " ".join(forms).split()}
    words_by_shape = defaultdict(list)
    for word, _ in word_counts.most_common(40_000):
        if re.fullmatch("[ء-ي]{3,}", word):
            words_by_shape[word[:2] == "ال", word[-2:]].append(word)
    arabic_rows = [row for row in real_rows if row.fold and re.match("[ء-ي]", row.text)]
    hostile_rows = [row for row in arabic_rows if row.source == "keyword-pool" or row.is_positive]

    def mutate_written_text() -> list[str]:
        words = random.choice(written_rows).text.split()
        for index in random.choices(range(len(words)), k=random.randint(1, 2)):
            similar_words = words_by_shape.get((words[index][:2] == "ال", words[index][-2:]))
            if similar_words and words[index] not in name_words:
                words[index] = random.choice(similar_words)
        if random.random() < 0.3:
            context = random.choice(arabic_rows).text.split()[: random.randint(2, 8)]
            return words + context if random.random() < 0.5 else context + words
        return words

    def insert_group_name(row: RecipeRow) -> list[str]:
        words = row.text.split()
        start = random.randrange(max(1, len(words) - 5)) if random.random() < 0.5 else 0
        words = words[start : start + random.randint(3, 14)]
        plural, singular = random.choice(names)
        if nouns := [i for i, word in enumerate(words) if re.match("ال(?!لهم$)...", word)]:
            words[random.choice(nouns)] = plural
        else:
            name = singular if random.random() < 0.25 else plural
            words.insert(random.choice([0, len(words)]), name)
        return words

    for index in range(_MUTATED_TEXT_COUNT):
        if index % 13 < 6:
            yield " ".join(mutate_written_text())
        else:
            yield " ".join(
                insert_group_name(random.choice(hostile_rows if index % 2 else arabic_rows))
            )
