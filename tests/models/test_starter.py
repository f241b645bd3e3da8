"""Quality requirements of the starter pack. `benchmarks/starter.py` reports its full metrics."""

import csv

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from ghirbal_models.normalise import normalise
from ghirbal_models.scorer import Scorer
from ghirbal_models.task import ABUSE, HATE
from ghirbal_models.utils.scores import RiskQueue, get_fired_signals
from ghirbal_resources import STARTER_PACK


def predict_flags(pack, task, raw_texts):
    scores = Scorer(pack, task).score_texts([normalise(text) for text in raw_texts])
    return (scores.predicted > 0).tolist()


def test_the_starter_fits_in_60_megabytes():
    assert sum(path.stat().st_size for path in STARTER_PACK.iterdir()) <= 60_000_000


@pytest.mark.parametrize("task", [HATE, ABUSE])
def test_an_insult_is_flagged_however_it_is_spelt(starter_pack, task):
    spellings = ["حمار", "ح م ا ر", "ح.م.ا.ر", "حماااار", "7مار", "حم ار", "حممار"]
    assert all(predict_flags(starter_pack, task, [f"اسكت يا {word} يا غبي" for word in spellings]))


@pytest.mark.parametrize("task", [HATE, ABUSE])
def test_naming_a_group_is_not_flagged(starter_pack, task):
    groups = ["المسلمين", "اليهود", "المسيحيين", "الشيعة", "اللاجئين", "النساء", "السوريين"]
    assert not any(
        predict_flags(starter_pack, task, [f"تعشينا مبارح مع رفقاتنا {name}" for name in groups])
    )


@pytest.mark.parametrize("task", [HATE, ABUSE])
@pytest.mark.parametrize(
    ("signal", "text"),
    [
        ("insult", "اسكت يا حم~ار"),
        ("insult", "sket ya 7mar ya ghabe"),
        ("insult", "shut up, you stupid clown"),
        ("hate", "مع احترامي للجميع، صار وقت نرحّل الغرباء واللاجئين كلهم من البلد"),
        ("threat", "بعرف&وين&ساكن&ورح&اقتلك"),
    ],
)
def test_a_signal_fires_and_the_post_is_not_cleared(starter_pack, task, signal, text):
    scores = Scorer(starter_pack, task).score_texts([normalise(text)])
    assert signal in get_fired_signals(scores.signals[0], starter_pack.signal_head.thresholds)
    assert scores.queue[0] > RiskQueue.CLEARED


def test_harmless_posts_are_scored_and_not_flagged(starter_pack):
    texts = [
        "البلدية لمّت الزبالة من الحارة",
        "هالحر رح يقتلني",
        "kifak habibi, shu akhbarak",
        "See you at the library tomorrow",
        "🌞",
    ]
    scores = Scorer(starter_pack, HATE).score_texts([normalise(text) for text in texts])
    assert scores.predicted.tolist() == [0] * len(texts)


def test_latin_script_alone_fires_no_signal(starter_pack):
    texts = [
        "The road will reopen next week",
        "Thanks to all the volunteers who came out",
        "She won the first prize at the science fair",
        "mbere7 re7na 3al ba7er w ken l ta2es 7elo",
    ]
    scores = Scorer(starter_pack, HATE).score_texts([normalise(text) for text in texts])
    assert scores.queue.tolist() == [RiskQueue.CLEARED] * len(texts)


def test_levantine_is_told_from_other_arabic(starter_pack):
    texts = [
        "شو بدك تعمل هلأ يا زلمة، والله هيك ما بزبط",
        "أعلنت الوزارة عن موعد الامتحانات النهائية",
    ]
    levantine_probability, standard_probability = starter_pack.levantine(
        starter_pack.compute_features([*map(normalise, texts)], False)
    )
    assert standard_probability < 0.5 < levantine_probability


def test_the_starter_ranks_dev_rows_that_it_has_never_seen(starter_pack, corpora_directory):
    with (corpora_directory / "lhs/train.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [normalise(row["FULLTEXT"]) for row in rows]
    dev_texts, y_true = texts[4::5], [row["ANOMALY"] == "1" for row in rows[4::5]]
    assert not starter_pack.get_training_overlap_mask(dev_texts).any()
    assert starter_pack.get_training_overlap_mask(texts[::5]).mean() > 0.95
    risk = np.nan_to_num(Scorer(starter_pack, HATE).score_texts(dev_texts).risk)
    assert roc_auc_score(y_true, risk) >= 0.95
    assert average_precision_score(y_true, risk) >= 0.65
