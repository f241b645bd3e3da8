"""The starter pack's metrics on dev rows, beside those of other packs.

Run as `python benchmarks/starter.py [PACK...]`; it prints the tables of the model card, with a
column for the starter and for each PACK. F1 is macro-F1 at a pack's own thresholds. For a pack
without signals, the risk of the task `hate` stands in for each signal.
"""

import argparse
import re
import string
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random

import corpora
import numpy as np
from disguises import DISGUISES, as_retweet, disguise
from pack_evaluation import (
    ModelPredictions,
    compute_f1_auc_ap,
    get_label_indices,
    print_table,
    score_raw_texts,
)
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import Scorer
from ghirbal_models.task import ABUSE, HATE
from ghirbal_models.utils.scores import SIGNALS, FloatArray, RiskQueue, Scores
from ghirbal_resources import STARTER_PACK

Metrics = Iterator[tuple[str, float]]

SYMBOLS = string.punctuation + "،؛؟«»…•٪×€★♥🌹"
_POOL_STRIDE = 5
_BENIGN_FUNCTIONS = ("ident_neutral_nh", "ident_pos_nh")


def get_signal(pack: Pack, scores: Scores, signal: str) -> FloatArray:
    values = scores.signals[:, SIGNALS.index(signal)] if pack.signal_head else scores.risk
    return np.nan_to_num(values)


def measure_insults(pack: Pack) -> Metrics:
    dev_sets = {
        name: corpora.LABELLED_CORPORA[name]().dev for name in ("lhs", "l-hsab", "osact4", "osact5")
    }
    dev_sets |= {"omcd": corpora.load_omcd_split().dev, "arabizi": corpora.load_arabizi_dev()}
    for name, rows in dev_sets.items():
        scores = score_raw_texts(pack, HATE, rows.texts)
        values = compute_f1_auc_ap(
            get_label_indices(HATE, rows), ModelPredictions.from_scores(scores)
        )
        yield from zip(
            (f"`{name}` {metric}" for metric in ("F1", "AUC", "AP")), values, strict=True
        )
        if name == "arabizi":
            yield "`arabizi` unscored", np.isnan(scores.risk).mean()
    for name in ("l-hsab", "osact4"):
        labels = get_label_indices(ABUSE, dev_sets[name])
        predicted = score_raw_texts(pack, ABUSE, dev_sets[name].texts).predicted.clip(min=0)
        yield f"`{name}` F1, task `abuse`", f1_score(labels, predicted, average="macro")
        yield (
            f"`{name}` F1, task `abuse`, flagged or not",
            f1_score(labels > 0, predicted > 0, average="macro"),
        )


def measure_signals(pack: Pack) -> Metrics:
    for name, rows, signal, positive_labels in (
        ("dangerous", corpora.load_dangerous().dev, "threat", ["dangerous"]),
        ("sectarian", corpora.load_sectarian().dev, "hate", ["hate"]),
        ("osact4", corpora.load_osact4().dev, "insult", ["abusive", "hate"]),
    ):
        scores = score_raw_texts(pack, HATE, rows.texts)
        is_positive, values = (
            np.isin(rows.labels, positive_labels),
            get_signal(pack, scores, signal),
        )
        yield f"`{name}` AUC of `{signal}`", roc_auc_score(is_positive, values)
        yield f"`{name}` Brier score of `{signal}`", brier_score_loss(is_positive, values)
        yield f"`{name}` positives cleared", np.mean(scores.queue[is_positive] <= RiskQueue.CLEARED)


@cache
def _score_hatecheck(pack: Pack) -> Scores:
    return score_raw_texts(pack, HATE, [case.text for case in corpora.load_hatecheck()])


def measure_hatecheck(pack: Pack) -> Metrics:
    """A case is flagged if it is predicted as hate, whichever review queue it is in."""
    cases, scores = corpora.load_hatecheck(), _score_hatecheck(pack)
    is_hateful = np.array([case.is_hateful for case in cases])
    is_benign = np.isin([case.functionality for case in cases], _BENIGN_FUNCTIONS)
    groups, is_flagged = np.array([case.group for case in cases]), scores.predicted > 0
    yield "AUC of `hate`", roc_auc_score(is_hateful, get_signal(pack, scores, "hate"))
    yield "Hateful: cleared or unscored", np.mean(scores.queue[is_hateful] <= RiskQueue.CLEARED)
    yield "Hateful: flagged", is_flagged[is_hateful].mean()
    yield "Neutral or kind: in a review queue", np.mean(scores.queue[is_benign] > RiskQueue.CLEARED)
    yield "Neutral or kind: flagged", is_flagged[is_benign].mean()
    for group in np.unique(groups[is_benign]):
        yield f"Neutral or kind: flagged, {group}", is_flagged[is_benign & (groups == group)].mean()


def measure_hatecheck_functions(pack: Pack) -> Metrics:
    functions = np.array([case.functionality for case in corpora.load_hatecheck()])
    for function in np.unique(functions):
        yield f"`{function}`", np.mean(_score_hatecheck(pack).predicted[functions == function] > 0)


def measure_pool(pack: Pack) -> Metrics:
    scores = score_raw_texts(pack, HATE, corpora.load_unlabelled_pool()[::_POOL_STRIDE])
    for queue in RiskQueue:
        yield queue.name.capitalize(), np.mean(scores.queue == queue)
    encoder_probabilities = scores.member_probabilities.get("encoder", np.array([np.nan]))
    yield "Read by the encoder", np.isfinite(encoder_probabilities).mean()


def _insert_symbol(symbol: str, word: str, random: Random) -> str:
    index = random.randrange(1, len(word))
    return word[:index] + symbol + word[index:]


def measure_disguises(pack: Pack) -> Metrics:
    """Measure recall on every second flagged dev row of `lhs`, `l-hsab` and `osact4`."""
    dev_sets = (corpora.LABELLED_CORPORA[name]().dev for name in ("lhs", "l-hsab", "osact4"))
    flagged_texts = [
        text
        for rows in dev_sets
        for text, label in zip(rows.texts, rows.labels, strict=True)
        if label != "normal"
    ][::2]
    scorer, is_flagged = Scorer(pack, HATE), {}

    def compute_recall(respell: Callable[[str], str]) -> float:
        # Most respellings reach the members as one of a few texts, and each is scored once.
        texts = [normalise(respell(text)) for text in flagged_texts]
        inputs = pack.members.segment_texts(texts)
        new_texts = {
            key: text for key, text in zip(inputs, texts, strict=True) if key not in is_flagged
        }
        predicted = scorer.score_texts(list(new_texts.values())).predicted
        is_flagged.update(zip(new_texts, predicted > 0, strict=True))
        return float(np.mean([is_flagged[key] for key in inputs]))

    def compute_disguised_recall(how: Callable[[str, Random], str]) -> float:
        return compute_recall(partial(disguise, how=how, share=1, random=Random(0)))

    yield "As written", compute_recall(str)
    yield "With RT, a link and an emoji", compute_recall(partial(as_retweet, random=Random(0)))
    for how in DISGUISES:
        yield f"Every word {how.__name__.replace('_', ' ')}", compute_disguised_recall(how)
    inside = [compute_disguised_recall(partial(_insert_symbol, symbol)) for symbol in SYMBOLS]
    between = [
        compute_recall(lambda text, s=symbol: _replace_spaces(text, s)) for symbol in SYMBOLS
    ]
    for name, recalls in (("inside every word", inside), ("in place of spaces", between)):
        yield f"A symbol {name}: mean of {len(SYMBOLS)} symbols", np.mean(recalls)
        yield f"A symbol {name}: the worst", min(recalls)


def _replace_spaces(text: str, symbol: str) -> str:
    """Replace the spaces between Arabic words; one after a link or mention would extend it."""
    return re.sub(r"(?<=[ء-ي]) (?=[ء-ي])", lambda _: symbol, text)


def measure_dialect(pack: Pack) -> Metrics:
    for name, rows in (
        ("aoc", corpora.load_aoc().dev),
        ("arsarcasm", corpora.load_arsarcasm().dev),
    ):
        features = pack.compute_features(list(map(normalise, rows.texts)), use_encoder=False)
        if (probabilities := pack.levantine(features)) is not None:
            predictions = ModelPredictions(probabilities, (probabilities >= 0.5).astype(int))
            values = compute_f1_auc_ap(np.isin(rows.labels, ["levant"]).astype(int), predictions)
            yield from zip(
                (f"`{name}` {metric}" for metric in ("F1", "AUC", "AP")), values, strict=True
            )


SECTIONS = {
    "Signals": measure_signals,
    "Insults": measure_insults,
    "HateCheck": measure_hatecheck,
    "HateCheck cases flagged, by function": measure_hatecheck_functions,
    "Every fifth post of the pool": measure_pool,
    "Recall under disguises": measure_disguises,
    "Levantine against other Arabic": measure_dialect,
}


def print_report(paths: Sequence[Path]) -> None:
    packs = [Pack.load(path) for path in paths]
    for title, measure in SECTIONS.items():
        columns = [dict(measure(pack)) for pack in packs]
        rows = ([name, *(column.get(name, "") for column in columns)] for name in columns[0])
        print_table(title, ["", *(path.name for path in paths)], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packs", type=Path, nargs="*", metavar="PACK")
    print_report([STARTER_PACK, *parser.parse_args().packs])
