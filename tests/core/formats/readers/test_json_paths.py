"""JSON of an unknown shape loses no text in silence."""

import pytest

from ghirbal_core.formats.readers.file_reader import preview_file
from ghirbal_core.formats.streams import json_values
from ghirbal_core.formats.streams.input_files import InputFile
from ghirbal_core.formats.values.errors import AmbiguousJsonPathError
from ghirbal_models.task import HATE

TEXTS = ["الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"]
CAPTION = "مقطع جديد من السوق"
RECORDS = [{"said": text} for text in TEXTS]


@pytest.mark.parametrize(
    ("value", "path"),
    [
        ({"caption": CAPTION, "entries": RECORDS}, "entries"),
        ({"text": CAPTION, "remarks": TEXTS}, "remarks"),
        ({"title": CAPTION, "result": {"page.1": {"rows": RECORDS}}}, "result.page.1.rows"),
        ({"text": CAPTION, "edges": [{"node": {"text": text}} for text in TEXTS]}, "edges"),
        ({"title": CAPTION, "by_id": {"11": RECORDS[0], "12": RECORDS[1]}}, "by_id.*"),
    ],
)
def test_nested_texts_need_a_path_and_get_the_caption_as_context(
    write_file, read_path, value, path
):
    file = write_file(value, "a.json")
    with pytest.raises(AmbiguousJsonPathError, match="--json-path"):
        read_path(file)
    preview = preview_file(InputFile(file, file.name), HATE)
    assert (preview.json_paths[0], len(preview.column_errors)) == (path, 1)
    result = read_path(file, json_path=path)
    assert (result.texts, result.contexts) == (TEXTS, [CAPTION] * 2)


def test_a_path_may_be_written_as_jsonpath_and_must_exist(read_content):
    value = {"pages": [{"rows": RECORDS, "number": 1}]}
    assert read_content(value, "a.json", json_path="$.pages[*].rows[]").texts == TEXTS
    with pytest.raises(AmbiguousJsonPathError, match=r"pages\.rows"):
        read_content(value, "a.json", json_path="rows")


def test_replies_with_their_parents_schema_are_posts_too(read_content):
    reply = {"id": 2, "body": TEXTS[0], "replies": [{"id": 3, "body": TEXTS[1]}]}
    result = read_content([{"id": 1, "body": CAPTION, "replies": [reply]}], "a.jsonl")
    assert (result.texts, result.contexts) == ([CAPTION, *TEXTS], [None, CAPTION, TEXTS[0]])


def test_other_texts_beside_many_posts_are_reported(read_content):
    records = [{"text": CAPTION, "translations": TEXTS, "spans": [{"text": "a b c"}]}] * 2
    result = read_content(records, "a.jsonl")
    assert result.texts == [CAPTION] * 2
    assert result.notices == "The texts under “translations” are left out."


def test_a_long_wrapper_gives_each_record_once(read_content, monkeypatch):
    monkeypatch.setattr(json_values, "_SPLIT_LENGTH", 1000)
    monkeypatch.setattr(json_values, "_FRAGMENT_LENGTH", 300)
    monkeypatch.setattr(json_values, "_CHUNK_SIZE", 100)
    records = [{"id": number, "text": TEXTS[0]} for number in range(40)]
    value = {"pinned": records[:1], "results": records[1:-1], "late": records[-1:], "count": 40}
    assert [row.source_id for row in read_content(value, "a.json").rows] == [*map(str, range(40))]
