import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghirbal_models.normalise import normalise, normalise_unicode
from ghirbal_models.text.symbols import EMOJI
from ghirbal_models.text.word_segmentation import (
    WordSegmenter,
    enable_symbol_removal,
    fit_word_segmenter,
)

SENTENCE = "جاري زار المدرسه امبارح"
SEGMENTER_DATA = fit_word_segmenter([SENTENCE] * 5)
SEGMENTER = WordSegmenter(enable_symbol_removal(SEGMENTER_DATA, ["hello"]))
# Some symbols, such as ™, are compatibility forms of letters or digits.
SYMBOLS = st.characters(categories=["P", "S"]).filter(
    lambda symbol: normalise_unicode(symbol) == symbol == symbol.lower() and normalise(symbol)
)


def get_words(text):
    return EMOJI.sub("", SEGMENTER.segment_text(normalise(text))).strip()


@settings(derandomize=True)
@given(SYMBOLS)
def test_any_symbol_inside_or_between_words_is_removed(symbol):
    assert get_words(SENTENCE.replace(" ", symbol)) == SENTENCE
    assert get_words(f"جا{symbol}ري زار الم{symbol}در{symbol}سه امبارح") == SENTENCE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hel~lo, you", "hello you"),
        ("🌞 جاري 🌞 زار 🌹", "جاري زار 🌞 🌹"),
        ("برت~قال", "برتقال"),
        ("?!", ""),
    ],
)
def test_latin_words_unknown_words_and_emoji(text, expected):
    assert SEGMENTER.segment_text(normalise(text)) == expected


def test_a_segmenter_of_an_earlier_format_keeps_symbols():
    assert WordSegmenter(SEGMENTER_DATA).segment_text("جاري ! زار") == "جاري ! زار"
