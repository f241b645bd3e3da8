from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.formats.values.dates import format_iso_timestamp, parse_timestamp
from ghirbal_core.formats.values.errors import AmbiguousDateError


def to_timestamp(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(
    "spelling",
    [
        "2023-10-21T13:30:00.000Z",
        "2023-10-21 16:30:00+03:00",
        "2023-10-21 13:30:00 UTC",
        "2023-10-21 16:30:00 EEST",
        "2023/10/21 13:30",
        "Sat Oct 21 13:30:00 +0000 2023",
        "Sat, 21 Oct 2023 13:30:00 GMT",
        "Sat Oct 21 2023 16:30:00 GMT+0300 (Eastern European Summer Time)",
        "Oct 21, 2023 · 1:30 PM UTC",
        "21-Oct-23 13:30",
        "21/10/2023 13:30",
        "10/21/23 1:30 PM",
        "21.10.2023, 13:30:00",
        "13:30 21-10-2023",
        "٢١\u200f/١٠\u200f/٢٠٢٣ ١:٣٠ م",
        "السبت، 21 تشرين الأول 2023 الساعة 1:30 مساءً",
        "21 أكتوبر 2023 13:30",
        "1697895000",
        "1697895000000",
        "1697895000.0",
        "20231021133000",
        "45220.5625",
    ],
)
def test_the_usual_spellings_of_a_time_are_read(spelling):
    assert parse_timestamp(spelling, None) == to_timestamp(2023, 10, 21, 13, 30)


@pytest.mark.parametrize("spelling", ["yesterday", "13:30", "Oct 21", "12", "21/10/1445", "3h"])
def test_what_is_no_whole_date_is_not_guessed(spelling):
    assert parse_timestamp(spelling, True) is None


@given(st.integers(to_timestamp(1, 1, 2), to_timestamp(9999, 1, 1)))
def test_a_written_time_reads_back(time):
    assert parse_timestamp(format_iso_timestamp(time), None) == time


def test_one_unambiguous_date_determines_the_order_however_late_it_comes(read_content):
    result = read_content("text,date\n" + "مرحبا,1-02-2024\n" * 1500 + "مرحبا,13-02-2024\n")
    assert result.rows[0].time == to_timestamp(2024, 2, 1)


@pytest.mark.parametrize("others", ["", "مرحبا,13/01/2024\nمرحبا,01/13/2024\n"])
def test_day_and_month_are_ambiguous_when_no_date_determines_their_order(read_content, others):
    content = "text,date\nمرحبا,01/02/2024\n" + others
    with pytest.raises(AmbiguousDateError, match=r"line 2.*01/02/2024"):
        read_content(content)
    assert read_content(content, day_first=True).rows[0].time == to_timestamp(2024, 2, 1)
    assert read_content(content, day_first=False).rows[0].time == to_timestamp(2024, 1, 2)


def test_an_ambiguous_date_does_not_stop_scoring(read_content):
    result = read_content("text,date\nمرحبا,01/02/2024\n", task=None)
    assert result.rows[0].time is None
    assert "day and month" in result.notices


def test_a_date_and_a_time_in_two_columns_are_joined(read_content):
    result = read_content("date,time,tweet\n2023-10-21,13:30:00,مرحبا\n")
    assert result.rows[0].time == to_timestamp(2023, 10, 21, 13, 30)


def test_an_unreadable_date_keeps_the_row_without_a_time(read_content):
    result = read_content("text,created_at\nمرحبا,2023-10-21\nأهلا,soon\n")
    assert [row.time for row in result.rows] == [to_timestamp(2023, 10, 21), None]
    assert "line 3" in result.notices
