from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_models.normalise import (
    _FOLDING_TABLE,
    _SEPARATED_LETTERS,
    _TWO_SINGLE_LETTERS,
    compute_group_key,
    fold_characters,
    is_scorable,
    normalise,
)

WORD_LISTS = st.lists(st.sampled_from(["مرحبا", "الطقس", "حلو", "اليوم", "بكره"]), min_size=1)


def test_spellings_that_look_the_same_become_one_text():
    lines = Path(__file__).with_name("same-text.txt").read_text("utf-8").splitlines()
    assert len(set(lines)) == 6
    assert {normalise(line) for line in lines} == {"شو هالحكي الفاضي يا غبي"}


@given(WORD_LISTS)
def test_retweet_marks_mentions_and_links_leave_no_trace(words):
    text = " ".join(words)
    assert normalise(f"RT @some_one: {text} @other https://example.org/a?b=1") == text


def test_emoji_and_the_words_of_hashtags_are_kept():
    assert normalise("#صباح_الخير😍😍👍🏽 &amp; مسا") == "صباح الخير 😍 👍 & مسا"


@pytest.mark.parametrize(
    "disguised",
    [
        "ح م ا ر",
        "ح  م  ا  ر",
        "ح.م.ا.ر",
        "ح*م*ا*ر",
        "ح.مار",
        "حمااااار",
        "حماار",
        "7مار",
        "7mار",
        "حمaر",
    ],
)
def test_an_obfuscated_word_is_normalised(disguised):
    assert normalise(f"يا {disguised} انت") == "يا حمار انت"


@pytest.mark.parametrize("disguised", ["ح.م.ا.ر ك.ب.ي.ر", "ح م ا ر  ك ب ي ر", "ح م ا ر ك.ب.ي.ر"])
def test_adjacent_obfuscated_words_stay_two_words(disguised):
    assert normalise(disguised) == "حمار كبير"


@pytest.mark.parametrize(
    "text", ["الله معك", "اللبنانيين", "عمره 10سنوات", "شاي و قهوه", "جهاز iphone"]
)
def test_ordinary_spelling_is_not_treated_as_obfuscation(text):
    assert normalise(text) == text


@given(st.text(st.characters(codec=None)))
def test_any_text_becomes_words_with_single_spaces(text):
    normalised = normalise(text)
    assert normalised == " ".join(normalised.split())
    assert normalised.encode().decode() == normalised


def test_near_duplicates_share_a_key():
    assert (
        compute_group_key("صباح الخير 🌞 2")
        == compute_group_key("صباح الخير !")
        != compute_group_key("مسا الخير")
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("مرحبا", True),
        ("مرحبا my friend", True),
        ("", False),
        ("🌞 123", False),
        ("a long line و", False),
    ],
)
def test_only_text_in_the_script_is_scorable(text, expected):
    assert is_scorable(text, "Arabic") is expected


def test_folding_a_text_equals_folding_each_character_by_the_table():
    text = "".join(map(chr, range(0x900)))
    assert fold_characters(text) == text.translate(_FOLDING_TABLE)


@given(st.text("ابو .*-!\n\t", max_size=14))
def test_the_prefilter_passes_every_text_with_separated_letters(text):
    assert _TWO_SINGLE_LETTERS.search(text) or not _SEPARATED_LETTERS.search(text)
