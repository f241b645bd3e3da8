import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.domain.erasure_request import ErasureRequest
from ghirbal_core.domain.tombstones import (
    PostContent,
    TombstoneSet,
    build_tombstones,
    compute_post_hashes,
)

TEXT = "جاري زار البيت اليوم ورتب الدكان وصور السوق ووصف البستان ورسم المطبخ ونظف المكتب ودهن السطح"
DAY = 86400


def is_covered(erased_post, post):
    tombstones = TombstoneSet(build_tombstones(erased_post))
    return tombstones.covers_post(post, compute_post_hashes(post))


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        (PostContent(f"\u200f{TEXT} ", "1"), True),
        (PostContent(TEXT.replace(" ", "\u00a0\n"), None, 10 * DAY - 7200), True),
        (PostContent(TEXT), True),
        (PostContent(f"RT @a: {TEXT}", "2", 99 * DAY), True),
        (PostContent(f"صحيح RT @a: RT @b: {TEXT}", "2"), True),
        (PostContent(f"RT @a: {TEXT[:85]}…", "2"), True),
        (PostContent(f"RT @a: {TEXT[:40]}... https://t.co/a", "2"), True),
        (PostContent(f"{TEXT[:85]}…", "1"), True),
        (PostContent(TEXT, "2", is_retweet=True), True),
        (PostContent(TEXT, "2", 10 * DAY), False),
        (PostContent(TEXT, None, 11 * DAY), False),
        (PostContent("نص آخر", "1", 10 * DAY), False),
        (PostContent(f"{TEXT[:40]} وبس..."), False),
        (PostContent(f"RT @a: {TEXT[:85]} وبس", "2"), False),
    ],
)
def test_an_erased_post_covers_its_copies_and_no_other_post(post, expected):
    assert is_covered(PostContent(TEXT, "1", 10 * DAY), post) == expected


@pytest.mark.parametrize(
    "retweet", [PostContent(f"RT @a: {TEXT}", "2"), PostContent(TEXT, "2", is_retweet=True)]
)
def test_an_erased_retweet_does_not_cover_its_original_or_other_retweets(retweet):
    assert is_covered(retweet, retweet)
    assert not is_covered(retweet, PostContent(TEXT, "1"))
    assert not is_covered(retweet, retweet._replace(source_id="3"))


@given(
    st.builds(
        PostContent,
        st.text(st.sampled_from("RT @a:.… \u200fن\ud800"), min_size=1),
        st.none() | st.text(min_size=1),
        st.none() | st.integers(-(2**62), 2**62),
        st.booleans(),
    )
)
def test_every_erased_post_covers_itself(post):
    assert is_covered(post, post)


def test_the_stored_encoding_is_stable():
    (tombstone,) = build_tombstones(PostContent(" نص  واحد", "1", DAY))
    assert tombstone.hex() == "361ec037cd4c678581d201b60c56e01a97d1f200000018"


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("علي", "قال عَلِـيّ، نعم", True),
        ("علي", "#علي_حسن", True),
        ("علي", "على الطاولة", False),
        ("علي", "سلم عليه", False),
        ("حسن علي", "علي بن حسن", True),
        ('"علي حسن"', "علي بن حسن", False),
        ("@Some", "@some: نعم", True),
        ("@some", "@some_one نعم", False),
        ("a.*", "abc", False),
    ],
)
def test_words_match_letter_for_letter(query, text, expected):
    assert ErasureRequest(query=query).matches_text(text) == expected
