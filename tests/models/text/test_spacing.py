import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers.models import Unigram

from ghirbal_models.text.word_segmentation import WordSegmenter, fit_word_segmenter


@pytest.fixture(scope="module")
def spacing():
    return WordSegmenter(
        fit_word_segmenter(
            ["صباح الخير يا جماعه", "الطقس حلو و المستشفيات قريبه", "ما بدي", "مابدي"]
        )
    )


def test_concatenated_words_are_split(spacing):
    assert spacing.segment_text("🌞 صباحالخيرياجماعه hello") == "🌞 صباح الخير يا جماعه hello"


def test_a_long_run_is_split_even_where_digits_are_joined_to_it(spacing):
    assert spacing.segment_text("صباحالخيرياجماعه2027") == "صباح الخير يا جماعه2027"


@pytest.mark.parametrize("word", ["المستشفيات", "الكهروضوئيات", "ياحلو"])
def test_a_known_a_rare_or_a_short_word_is_left_whole(spacing, word):
    assert spacing.segment_text(word) == word


@pytest.mark.parametrize("cut", ["الط قس حلو", "ال طقس ح لو", "الطقسحلو"])
def test_a_word_that_was_cut_in_two_or_joined_to_the_next_is_restored(spacing, cut):
    assert spacing.segment_text(cut) == "الطقس حلو"


@pytest.mark.parametrize("text", ["ما بدي", "مابدي"])
def test_what_people_write_both_ways_stays_as_it_is(spacing, text):
    assert spacing.segment_text(text) == text


@given(st.lists(st.sampled_from(["ال", "طقس", "حلو", "ح", "لو", "صباحالخير", "🌞", "ok"])))
def test_only_spaces_ever_change(spacing, words):
    assert spacing.segment_text(" ".join(words)).replace(" ", "") == "".join(words)


@given(
    st.lists(st.text("ابتج", min_size=1, max_size=4), min_size=1, max_size=20),
    st.text("ابتجد", min_size=1, max_size=25),
)
def test_runs_are_split_as_by_the_unigram_model_that_stored_packs_were_trained_with(words, run):
    segmenter = WordSegmenter(fit_word_segmenter(words))
    reference = Unigram([("?", 0.0), *segmenter._log_probabilities.items()], unk_id=0)
    expected = [token.value for token in reference.tokenize(run)]
    assert segmenter._find_most_probable_split(run) == expected
