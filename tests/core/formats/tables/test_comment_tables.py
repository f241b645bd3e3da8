"""Tables from scrapers and vendors: a comment's own fields, time zones and damaged text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.formats.values.errors import AmbiguousColumnError
from ghirbal_core.formats.values.text_repair import repair_text
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"
CAPTION, ISO_TIME = "مقطع جديد من السوق", "2024-03-14T09:05:00Z"


@pytest.mark.parametrize(
    "name", ["context", "parent_text", "note", "corrected_text", "display_name", "user_description"]
)
def test_a_missing_text_column_is_never_replaced_by_another(read_content, name):
    with pytest.raises(AmbiguousColumnError, match="No column"):
        read_content(f"id,{name},label\n1,{TEXT_A},normal\n2,{TEXT_B},hate\n")


def test_a_count_of_comments_is_not_the_text(read_content):
    with pytest.raises(AmbiguousColumnError, match="No column"):
        read_content("id,likes,comments\n1,3,2\n2,4,0\n")


def test_a_comment_takes_none_of_its_posts_fields(read_content):
    result = read_content(
        "post_id,post_date,post,comment,post_url\n"
        + "".join(
            f"7,2024-03-01,{CAPTION},{text},https://www.tiktok.com/v/7\n"
            for text in (TEXT_A, TEXT_B)
        )
    )
    assert result.triples == [(None, TEXT_A, None), (None, TEXT_B, None)]
    assert (result.times, result.contexts, result.platforms) == (
        [None] * 2,
        [CAPTION] * 2,
        {"tiktok"},
    )


def test_a_reply_row_has_its_parent_as_context(read_content):
    result = read_content(f"id,parent_id,text,platform\n1,,{TEXT_A},تيليجرام\n2,1,{TEXT_B},Forum\n")
    assert (result.contexts, result.platforms) == ([None, TEXT_A], {"telegram", "forum"})


def test_google_takeouts_segments_are_joined(read_content):
    cell = f'{{"text":"{TEXT_A}"}},{{"text":"\\n"}},{{"text":"{TEXT_B}"}}'.replace('"', '""')
    result = read_content(
        f'Comment ID,Comment Create Timestamp,Comment Text\nUg1,{ISO_TIME},"{cell}"\n'
    )
    assert (result.triples, result.times) == ([("Ug1", f"{TEXT_A}\n{TEXT_B}", None)], [ISO_TIME])


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        *(
            ("date", f"2024-03-14 {time}")
            for time in (
                *("11:05:00 EET", "12:05:00 +0300", "12:05 GMT+3", "12:05:00 +03", "5:05 AM EDT"),
                *("12:05:00 Asia/Amman", "12:05:00 Arab Standard Time", "12:05:00 +0300 EEST"),
                *("11:05 (EET)", "12:05 م بتوقيت مكة"),
            )
        ),
        ("date", "2024-03-14T12:05:00+03:00[Asia/Amman]"),
        ("date", "Thu Mar 14 11:05:00 EET 2024"),
        *(
            ("date,time,timezone", f"2024-03-14,12:05:00,{zone}")
            for zone in ("+0300", "300", "3", "+03:00", "180", "10800", "Asia/Riyadh")
        ),
        ("date,time,timezone", "2024-03-14T00:00:00,04:05:00,-500"),
        ("created_at,timezone", "2024-03-14 12:05:00 توقيت غير معروف,+0300"),
        *(("date,time", f"{date},18:05") for date in ("14.03.2024", "45365", "20240314")),
        ("Date (GMT+3)", "2024-03-14 12:05"),
        ("date,date_utc", "2024-03-14 12:05,2024-03-14 09:05"),
        ("created_at,timestamp", "2024-03-14 12:05,1710407100"),
        ("date,scraped_time", "2024-03-14 18:05,2024-03-14T20:00:00Z"),
    ],
)
def test_the_true_time_is_read_whatever_the_projects_zone(read_content, names, cells):
    assert read_content(f"text,{names}\n{TEXT_A},{cells}\n", time_zone="Asia/Tokyo").times == [
        ISO_TIME
    ]


@pytest.mark.parametrize("zone", ["AST", "IST", "XYZT", "Mars Standard Time", "بتوقيت الضيعة"])
def test_an_unknown_or_ambiguous_zone_is_reported(read_content, zone):
    result = read_content(f"text,date\n{TEXT_A},2024-03-14 12:05:00 {zone}\n")
    assert result.times == [None]
    assert "time zone is unknown" in result.notices


def test_the_projects_zone_settles_an_ambiguous_abbreviation(read_content):
    content = f"text,date\n{TEXT_A},2024-03-14 12:05:00 AST\n"
    assert read_content(content, time_zone="asia/riyadh").times == [ISO_TIME]
    with pytest.raises(GhirbalError, match="not a time zone"):
        read_content(content, time_zone="../Amman")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.encode().decode("cp1256"),
        lambda text: text.encode().decode("latin-1"),
        lambda text: text.encode().decode("sloppy-windows-1252"),
        lambda text: text.encode().decode("latin-1").encode().decode("latin-1"),
        lambda text: repr(text.encode()),
        lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
        lambda text: "".join(f"\\u{ord(character):04x}" for character in text),
    ],
)
def test_wrongly_decoded_text_is_repaired_and_reported(read_content, damage):
    import ftfy.bad_codecs  # noqa: F401

    result = read_content(f'{damage("النص")},label\n"{damage(TEXT_B)}",{damage("كراهية")}\n')
    assert result.triples == [(None, TEXT_B, "hate")]
    assert "repaired" in result.notices


@given(st.text("طظءايلم ،؟.😀ab<>+U0635\\u&#;", max_size=30))
def test_undamaged_arabic_is_unchanged(suffix):
    assert repair_text(TEXT_A + suffix) == TEXT_A + suffix
