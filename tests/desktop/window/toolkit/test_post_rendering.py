import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QTextCursor

from ghirbal.window.toolkit.post_rendering import PostView, isolate_links, map_to_display_spans
from ghirbal_core.review.variants import compare_texts

WORDS = ["RT", "@name", "@name:", "https://example.org/a", "مَرحبا", "😂", "👨‍👩‍👧", "#وسم", "a@b"]


@given(st.lists(st.sampled_from(WORDS), min_size=1), st.data())
def test_a_span_covers_the_same_word_once_the_text_is_bidi_isolated(words, data):
    index = data.draw(st.integers(0, len(words) - 1))
    text, start = " ".join(words), sum(len(word) + 1 for word in words[:index])
    ((first, last),) = map_to_display_spans(text, [(start, start + len(words[index]))])
    span_text = isolate_links(text).encode("utf-16-le")[2 * first : 2 * last].decode("utf-16-le")
    assert span_text.replace("\u2066", "").replace("\u2069", "") == words[index]


def get_cursor_x_positions(view):
    """Return the x coordinate of the cursor at each position of the text."""
    cursor, x_positions = QTextCursor(view.document()), []
    for position in range(view.document().characterCount()):
        cursor.setPosition(position)
        x_positions.append(view.cursorRect(cursor).x())
    return x_positions


@pytest.fixture
def view(start_window, qtbot):
    post_view = PostView(right_to_left=True)
    qtbot.addWidget(post_view)
    post_view.resize(900, 200)
    post_view.show()
    return post_view


def test_a_retweet_starts_on_the_right_with_its_mention_left_to_right(view):
    view.set_text("RT @name: صباح الخير")
    x = dict(zip(view.toPlainText(), get_cursor_x_positions(view), strict=False))
    assert x["خ"] < x["ب"] < x["T"] < x["@"] < x["m"]


def test_marking_part_of_a_word_moves_no_letter(view):
    view.set_text("مستقبلهم جميل")
    before = get_cursor_x_positions(view)
    view.highlight_spans([(2, 5)])
    assert get_cursor_x_positions(view) == before


def test_a_tweets_own_direction_overrides_are_not_obeyed():
    assert "\u202e" not in isolate_links("صباح \u202eالخير")


def test_a_variant_names_what_it_adds_and_lacks():
    variant = compare_texts("صباح الخير 🙂", "RT صباح الخير")
    assert (variant.added_spans, variant.missing_words) == (((0, 2),), ("🙂",))
