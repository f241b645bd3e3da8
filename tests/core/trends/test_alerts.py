import random

import numpy as np
import pytest

from ghirbal_core.trends.drift import detect_shifts
from ghirbal_core.trends.rising_terms import (
    FALSE_ALARM_RATE,
    compute_significance_level,
    detect_rises,
)
from ghirbal_core.trends.word_keys import compute_text_keys
from support.streams import NEW_WORD, VOCABULARY, build_stream, generate_text, generate_weeks


def find_rises(texts_by_week):
    """Each rise's key, with the weeks of its first and last texts."""
    stream = build_stream(texts_by_week)
    return [
        (stream.terms.keys[rise.column], *stream.period_indices[rise.rows[[0, -1]]].tolist())
        for rise in detect_rises(stream)
    ]


def get_word_key(word):
    return compute_text_keys(word)[0]


@pytest.mark.parametrize(
    ("start", "count", "rate"), [(8, 12, 12), (8, 9, 12), (3, 12, 8), (8, 12, 5)]
)
def test_a_new_word_raises_one_alert_dated_to_its_first_week(start, count, rate):
    injected_weeks = generate_weeks(start, count, word=NEW_WORD, start=start, rate=rate)
    assert find_rises(injected_weeks) == [(get_word_key(NEW_WORD), start, count - 1)]


def test_a_known_word_that_grows_common_is_dated_to_its_growth():
    word = VOCABULARY[20]
    assert find_rises(generate_weeks(1, word=word, start=7, rate=30)) == [
        (get_word_key(word), 7, 11)
    ]


def test_each_burst_of_a_word_is_an_alert_with_its_own_end():
    first = generate_weeks(1, 20, 60, word=NEW_WORD, start=6, end=7, rate=20)
    second = generate_weeks(2, 20, 60, word=NEW_WORD, start=16, end=17, rate=25)
    assert sorted(find_rises(first + second)) == [
        (get_word_key(NEW_WORD), 6, 6),
        (get_word_key(NEW_WORD), 36, 36),
    ]


def test_streams_in_which_nothing_changes_rarely_alert():
    false_alarm_count = 0
    for seed in range(20):
        injected_weeks = generate_weeks(seed, week_size=60, word=NEW_WORD, start=8, rate=15)
        texts = [item_text for week in injected_weeks for item_text in week]
        random.Random(seed).shuffle(texts)
        false_alarm_count += bool(find_rises([texts[week::12] for week in range(12)]))
    assert false_alarm_count <= 1


def test_more_tweets_are_not_a_rise():
    assert find_rises(generate_weeks(1, 8, 40) + generate_weeks(2, 2, 900)) == []


@pytest.mark.parametrize(
    "copy",
    [
        lambda original, rng, index: f"RT @user{index}: {original}",
        lambda original, rng, index: f"{original} {rng.choice(VOCABULARY)} #{index}",
        lambda original, rng, index: f"{original[: rng.randint(40, 60)]}…",
        lambda original, rng, index: f"{generate_text(rng)} {original}",
        lambda original, rng, index: " ".join(original.split()[:4] + rng.sample(VOCABULARY, 3)),
    ],
    ids=["retweeted", "with a word added", "cut short", "quoted at length", "short"],
)
def test_a_burst_of_duplicates_counts_once(copy):
    rng, burst_weeks = random.Random(0), generate_weeks(0)
    original = " ".join([NEW_WORD, *rng.sample(VOCABULARY[500:], 10)])
    for week in burst_weeks[8:10]:
        week += [copy(original, rng, index) for index in range(250)]
    assert find_rises(burst_weeks) == []


def test_a_duplicate_burst_neither_hides_a_new_word_nor_makes_later_weeks_look_new():
    rng, burst_weeks = random.Random(0), generate_weeks(0, word=NEW_WORD, start=8, rate=12)
    for week in (burst_weeks[1], burst_weeks[8]):
        original = " ".join(rng.sample(VOCABULARY, 12))
        week += [f"{original} {rng.choice(VOCABULARY)}" for _ in range(1500)]
    assert find_rises(burst_weeks) == [(get_word_key(NEW_WORD), 8, 11)]


def test_a_word_added_to_earlier_tweets_is_not_lost_as_their_copy():
    texts_by_week = generate_weeks(0)
    texts_by_week[11] += [f"{earlier_text} {NEW_WORD}" for earlier_text in texts_by_week[2][:15]]
    assert find_rises(texts_by_week) == [(get_word_key(NEW_WORD), 11, 11)]


def test_a_long_hashtag_does_not_make_its_tweets_copies():
    hashtag = "#" + "_".join(VOCABULARY[900:908])
    assert find_rises(generate_weeks(0, word=hashtag, start=9, rate=12)) == [
        (get_word_key(hashtag), 9, 11)
    ]


def test_words_that_rise_together_make_one_alert_and_separate_ones_two():
    rng, texts_by_week = random.Random(0), generate_weeks(0, word="طرنبخ", start=6, rate=10)
    texts_by_week[10] += [generate_text(rng, NEW_WORD, "شنقلوب") for _ in range(15)]
    stream = build_stream(texts_by_week)
    key_sets = [
        set(stream.terms.keys[[rise.column, *rise.related_columns]])
        for rise in detect_rises(stream)
    ]
    assert key_sets == [{get_word_key("طرنبخ")}, {get_word_key(NEW_WORD), get_word_key("شنقلوب")}]


def test_the_level_allows_for_the_tests_that_could_reach_it_and_no_others():
    reachable_bounds, unreachable_bounds = (
        np.full(1000, np.log(1e-12)),
        np.full(100_000, np.log(0.01)),
    )
    assert (
        FALSE_ALARM_RATE / 1200
        < compute_significance_level(iter([reachable_bounds, unreachable_bounds]))
        <= FALSE_ALARM_RATE / 1000
    )


@pytest.mark.parametrize("few", [[], [[]], [["نص"]], [["نص واحد"], [], ["!!"]]])
def test_a_nearly_empty_stream_raises_no_alert(few):
    assert find_rises(few) == []


def find_drift_periods(texts_by_week):
    stream = build_stream(texts_by_week)
    return [shift.period_index for shift in detect_shifts(stream.terms, stream.period_indices)]


def test_a_lasting_change_of_vocabulary_is_one_drift():
    rng, other_vocabulary = random.Random(0), VOCABULARY[::-1]
    drifted_weeks = [
        [generate_text(rng, vocabulary=other_vocabulary) for _ in range(120)] for _ in range(4)
    ]
    assert find_drift_periods(generate_weeks(0, 6) + drifted_weeks) == [6]


def test_steady_texts_do_not_drift():
    assert [find_drift_periods(generate_weeks(seed)) for seed in range(5)] == [[]] * 5
