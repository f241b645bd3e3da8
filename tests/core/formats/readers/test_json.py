import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.domain.rows import ItemMetadata
from ghirbal_core.formats.streams import json_values
from ghirbal_core.formats.streams.decoding import build_pasted_source
from ghirbal_models.task import ABUSE
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"
RECORDS = [
    {"id": 1500000000000000123, "text": TEXT_A, "label": 0},
    {"id": "7", "text": TEXT_B, "label": 1},
]
COLUMNS = {key: [record[key] for record in RECORDS] for key in RECORDS[0]}
EQUIVALENT_CONTENTS = {
    "lines": RECORDS,
    "lines with commas": ",\n".join(map(json.dumps, RECORDS)),
    "an array": json.dumps(RECORDS),
    "an indented array": json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
    "a trailing comma": json.dumps(RECORDS)[:-1] + ",]",
    "indented objects": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "objects run together": "".join(map(json.dumps, RECORDS)),
    "an array a line": [[record] for record in RECORDS],
    "a comment": "// saved today\n" + json.dumps(RECORDS),
    "a wrapper": json.dumps({"count": 2, "results": RECORDS}, indent=1),
    "keyed records": [dict(enumerate(RECORDS))],
    "lists of columns": [COLUMNS],
    "pandas columns": [{key: dict(enumerate(cells)) for key, cells in COLUMNS.items()}],
    "pandas split": [{"columns": list(COLUMNS), "data": [list(r.values()) for r in RECORDS]}],
    "nested": [{"data": record} for record in RECORDS],
    "utf-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize("form", EQUIVALENT_CONTENTS)
def test_json_reads_the_same_in_any_arrangement(read_content, form, name):
    result = read_content(EQUIVALENT_CONTENTS[form], name)
    assert result.triples == [("1500000000000000123", TEXT_A, "normal"), ("7", TEXT_B, "hate")]
    assert result.rejected_lines == []


@given(
    st.lists(st.dictionaries(st.text(), st.none() | st.booleans() | st.integers() | st.text())),
    st.integers(1, 40),
)
def test_an_array_is_read_whole_wherever_its_chunks_end(values, chunk):
    text = build_pasted_source("a.json", json.dumps(values, indent=1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_CHUNK_SIZE", chunk)
        assert [entry.value for entry in json_values.iter_json_values(text)] == values


@pytest.mark.parametrize("cut", ['{"id": 3, "text": "نص', '{"id": 3,', '{"id": 3, "tags": ['])
def test_a_broken_line_is_rejected_alone_even_if_it_is_the_first(read_content, cut):
    result = read_content(f'{cut}\n{{"text": "{TEXT_A}"}}\n5\n', "a.jsonl")
    assert (result.texts, result.rejected_lines) == ([TEXT_A], [1, 3])


def test_an_array_that_is_cut_short_gives_what_came_before(read_content):
    result = read_content(json.dumps(RECORDS, indent=1)[:-30], "a.json")
    assert (result.texts, result.rejected_lines) == ([TEXT_A], [7])


def test_a_syntax_error_in_the_middle_of_an_array_is_named_by_its_line(read_content):
    with pytest.raises(GhirbalError, match="line 3: this is not valid JSON"):
        read_content('[\n{"text": "a"},\n{"text": oops},\n{"text": "b"}]', "a.json")


def test_a_label_that_first_appears_late_is_not_lost(read_content):
    result = read_content(
        [{"text": TEXT_A}] * 1200 + [{"text": TEXT_B, "label": "hate"}], "a.jsonl"
    )
    assert result.labels[-2:] == [None, "hate"]


def test_a_v1_tweet_keeps_its_metadata_and_an_added_label(read_content):
    tweet = {
        "id_str": "9",
        "text": f"{TEXT_A} &amp;lt; &copy;",
        "truncated": True,
        "lang": "ar",
        "user": {"id": 4, "screen_name": "reader_1", "followers_count": 30},
        "favorite_count": 2,
        "retweet_count": 1,
        "in_reply_to_status_id_str": "8",
        "quoted_status": {"text": TEXT_B},
        "label": "hate",
    }
    (row,) = read_content([{"limit": {"track": 3}}, tweet], "a.jsonl").rows
    assert (row.source_id, row.text, row.label) == ("9", f"{TEXT_A} &lt; &copy;", "hate")
    link = "https://x.com/reader_1/status/9"
    assert row.details == ItemMetadata(
        "ar", "reader_1", 30, 2, 1, True, False, True, TEXT_B, link, platform="x"
    )


@pytest.mark.parametrize("word", ["tweet", "post"])
def test_v2_pages_are_joined_to_what_they_include(read_content, word):
    retweet = {
        "id": "9",
        "text": "RT @writer_2: …",
        "author_id": "4",
        f"referenced_{word}s": [{"type": "retweeted", "id": "8"}],
    }
    includes = {
        f"{word}s": [{"id": "8", "text": "…", f"note_{word}": {"text": TEXT_A}}],
        "users": [{"id": "4", "username": "reader_1", "public_metrics": {"followers_count": 30}}],
    }
    pages = [
        {"data": [retweet], "includes": includes},
        {"errors": [{"title": "Not Found"}]},
        {"meta": {"result_count": 0}},
        {"data": {"id": "10", "text": f"{TEXT_B} &gt;"}, "matching_rules": []},
    ]
    first, second = read_content(pages, "a.jsonl").rows
    assert (first.text, first.details.followers, first.details.is_retweet) == (TEXT_A, 30, True)
    assert (second.source_id, second.text) == ("10", f"{TEXT_B} >")


def test_a_flattened_retweet_gives_the_original_text(read_content):
    tweet = {
        "id": "9",
        "text": "RT @writer_2: …",
        "author": {"username": "reader_1"},
        "referenced_tweets": [{"type": "retweeted", "id": "8", "text": TEXT_A}],
    }
    (row,) = read_content([tweet], "a.jsonl").rows
    assert (row.source_id, row.text, row.details.author) == ("9", TEXT_A, "reader_1")


def test_a_captured_retweet_gives_the_original_text(read_content):
    original = {"tweet": {"rest_id": "8", "legacy": {"full_text": TEXT_A}}}
    legacy = {"full_text": "RT @writer_2: …", "retweeted_status_result": {"result": original}}
    captured_tweet = {"item_id": "1", "data": {"id": 10, "rest_id": "9", "legacy": legacy}}
    assert read_content([captured_tweet], "a.ndjson").triples == [("9", TEXT_A, None)]


def build_annotation(label, question="label", **extra_fields):
    return {"result": [{"from_name": question, "value": {"choices": [label]}}], **extra_fields}


def test_label_studio_gives_each_label_that_people_gave_and_no_other(read_content):
    tasks = [
        {
            "annotations": [
                build_annotation("hate"),
                build_annotation("Hate"),
                build_annotation("rumour", "topic"),
            ]
        },
        {"annotations": [build_annotation("hate"), build_annotation("normal")]},
        {"annotations": [build_annotation("hate"), build_annotation("normal", ground_truth=True)]},
        {"annotations": [build_annotation("hate", was_cancelled=True)]},
        {"annotations": [], "predictions": [build_annotation("hate")]},
    ]
    result = read_content(
        [[{"id": 1, "data": {"text": TEXT_A}} | task for task in tasks]], "a.json"
    )
    assert result.labels == ["hate", "hate", "normal", "normal", None, None]
    assert {row.source_id for row in result.rows} == {None}
    assert "disagree" in result.notices


def test_label_studios_own_id_and_time_are_not_the_tweets(read_content):
    content = (
        f"annotation_id,created_at,id,lead_time,choice,text\n4,2024-01-05,1,2.5,hate,{TEXT_A}\n"
    )
    (row,) = read_content(content).rows
    assert (row.source_id, row.time, row.label) == (None, None, "hate")


def test_doccanos_own_id_is_not_the_tweets(read_content):
    assert read_content([{"id": 1, "text": TEXT_A, "label": ["hate"]}], "a.jsonl").triples == [
        (None, TEXT_A, "hate")
    ]


@pytest.mark.parametrize(
    ("example", "of_two", "of_three"),
    [
        ({"label": "HATE", "answer": "accept"}, "hate", "hate"),
        ({"label": "HATE", "answer": "reject"}, "normal", None),
        ({"label": "HATE", "answer": "ignore"}, None, None),
        ({"label": "HATE"}, None, None),
        ({"accept": ["hate"]}, None, None),
        ({"accept": ["hate"], "answer": "reject"}, None, None),
        (
            {"accept": [7], "options": [{"id": 7, "text": "hate"}], "answer": "accept"},
            "hate",
            "hate",
        ),
    ],
)
def test_prodigy_gives_only_what_a_person_confirmed(read_content, example, of_two, of_three):
    lines = [{"text": TEXT_A, "_input_hash": 1, "_timestamp": 1700000000} | example]
    (row,) = read_content(lines, "a.jsonl").rows
    assert (row.label, row.time) == (of_two, None)
    assert read_content(lines, "a.jsonl", ABUSE).labels == [of_three]
