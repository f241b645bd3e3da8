import random
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.domain.item import Item
from ghirbal_core.domain.rows import ItemMetadata
from ghirbal_core.project.item_index import NO_TIME
from ghirbal_core.trends.periods import (
    MAX_PERIODS,
    NO_PERIOD,
    SECONDS_PER_DAY,
    PeriodUnit,
    build_timeline,
    convert_timestamp_to_date,
)
from ghirbal_core.trends.properties import PropertyShare, compute_property_shares
from ghirbal_core.trends.term_matrix import TermMatrix
from ghirbal_core.trends.themes import cluster_texts
from ghirbal_core.trends.typical_words import find_typical_words
from ghirbal_core.trends.word_keys import (
    SEPARATOR_KEY,
    WordKeySequences,
    compute_text_keys,
    find_surface_form,
)
from support.streams import MONDAY_TIMESTAMP, VOCABULARY, WEEK_SECONDS, generate_text


def test_a_word_is_the_same_under_its_article_a_hashtag_or_obfuscation():
    spellings = ["زرنبوعة", "الزرنبوعه", "وبالزرنبوعة", "#زرنبوعة", "زرنبـــوعة", "ز.ر.ن.ب.و.ع.ة"]
    assert len({tuple(compute_text_keys(variant)) for variant in spellings}) == 1


def test_mentions_and_links_are_not_words():
    text_with_accounts = (
        "@someone @سمير @one@social.example https://example.org/someone x.com/someone"
    )
    assert set(compute_text_keys(text_with_accounts)) <= {SEPARATOR_KEY}


def test_a_term_is_spelt_as_most_people_write_it_with_the_words_that_always_join_it():
    texts = [f"{word} يا شلة الزرنبوعة الخضراء في {word}" for word in VOCABULARY[:9]]
    (key,) = compute_text_keys("زرنبوعه")
    assert find_surface_form(key, [*texts, "زرنبوعه"]) == "الزرنبوعة"
    assert find_surface_form(key, texts, whole_phrase=True) == "شلة الزرنبوعة الخضراء"


@given(st.lists(st.text(), max_size=6), st.data())
def test_any_texts_can_be_read_and_taken_in_any_order(texts, data):
    rows = data.draw(st.permutations(range(len(texts))))
    reordered_words = WordKeySequences.from_texts(texts).take_rows(np.array(rows, dtype=int))
    assert reordered_words.keys.tolist() == [
        key for row in rows for key in compute_text_keys(texts[row])
    ]
    assert len(TermMatrix.from_word_keys(reordered_words)) == len(texts)


def test_themes_gather_the_texts_that_share_their_words():
    rng = random.Random(0)
    topics = [["كهرباء", "مولدة", "انقطاع"], ["ملعب", "حكم", "مباراة"], ["خبز", "فرن", "طابور"]]
    texts = [generate_text(rng, *rng.sample(topic, 2)) for topic in topics for _ in range(40)]
    terms = TermMatrix.from_word_keys(WordKeySequences.from_texts(texts))
    theme_clusters = cluster_texts(terms.word_matrix)
    for index, topic in enumerate(topics):
        keys = set(compute_text_keys(" ".join(topic)))
        topic_rows = [
            cluster.rows for cluster in theme_clusters if terms.keys[cluster.columns[0]] in keys
        ]
        assert np.mean(np.concatenate(topic_rows) // 40 == index) > 0.9
        assert sum(map(len, topic_rows)) >= 30


def test_typical_words_are_the_distinctive_ones_and_not_the_commonest():
    rng = random.Random(0)
    texts = [generate_text(rng, "شائعة", *["مميزة"] * (index < 30)) for index in range(600)]
    terms = TermMatrix.from_word_keys(WordKeySequences.from_texts(texts))
    typical_keys = terms.keys[
        find_typical_words(terms.word_matrix[:100], terms.word_matrix[100:], 5)
    ].tolist()
    assert typical_keys[:1] == compute_text_keys("مميزة")
    assert compute_text_keys("شائعة")[0] not in typical_keys


def test_properties_are_shares_of_the_tweets_that_state_them():
    metadata = [
        ItemMetadata(likes=2, is_reply=False),
        ItemMetadata(likes=0),
        ItemMetadata(is_reply=True),
        ItemMetadata(),
    ]
    texts = ["نص", "نص #وسم", "@someone نص", "a@example.org رقم #1"]
    items = [
        Item(0, 0, item_text, None, None, item_metadata)
        for item_text, item_metadata in zip(texts, metadata, strict=True)
    ]
    assert compute_property_shares(items) == {
        "F": PropertyShare(0.5),
        "I": PropertyShare(0.5),
        "R": None,
        "M": PropertyShare(0.25),
        "T": None,
        "H": PropertyShare(0.25),
        "FIRM": PropertyShare(0.5, at_least=True),
        "FIRMTH": PropertyShare(0.75, at_least=True),
    }


def build_single_timeline(times, unit=None):
    return build_timeline(
        np.array(times, dtype=np.int64), np.ones(len(times), int), {1: MONDAY_TIMESTAMP}, unit
    )


@pytest.mark.parametrize(
    ("days", "unit"), [(10, PeriodUnit.DAY), (84, PeriodUnit.WEEK), (2000, PeriodUnit.MONTH)]
)
def test_the_period_suits_the_span_whatever_an_outlier_date_is(days, unit):
    assert (
        build_single_timeline(
            [0, *np.linspace(MONDAY_TIMESTAMP, MONDAY_TIMESTAMP + days * SECONDS_PER_DAY, 500)]
        ).unit
        == unit
    )


@given(st.lists(st.integers(-(10**10), 253_402_300_799), min_size=1, max_size=20), st.data())
def test_every_item_lies_within_its_period(times, data):
    result = build_single_timeline(
        times, data.draw(st.sampled_from([PeriodUnit.DAY, PeriodUnit.WEEK, PeriodUnit.MONTH]))
    )
    for time, period_index in zip(times, result.period_indices, strict=True):
        assert (
            result.periods[period_index].start
            <= convert_timestamp_to_date(time)
            <= result.periods[period_index].end
        )


def test_weeks_start_on_monday_and_a_gap_in_time_leaves_a_gap():
    result = build_single_timeline(
        [MONDAY_TIMESTAMP - 1, MONDAY_TIMESTAMP, MONDAY_TIMESTAMP + 2 * WEEK_SECONDS, NO_TIME],
        PeriodUnit.WEEK,
    )
    assert [period.start for period in result.periods[:2]] == [date(2024, 12, 30), date(2025, 1, 6)]
    assert [period.x_position for period in result.periods] == [0, 1, 3]
    assert result.period_indices[-1] == NO_PERIOD


def test_only_the_latest_periods_are_kept():
    result = build_single_timeline(
        MONDAY_TIMESTAMP + SECONDS_PER_DAY * np.arange(MAX_PERIODS + 5), PeriodUnit.DAY
    )
    assert result.period_indices.tolist() == [NO_PERIOD] * 5 + list(range(MAX_PERIODS))
