"""Each invented export in `tests/cases/platforms` gives the result in its `expected.json`."""

import gzip
import json
from itertools import groupby
from pathlib import Path

import pytest

from ghirbal_core.formats.streams import json_values
from ghirbal_core.formats.values.dates import format_iso_timestamp

EXPORTS_DIRECTORY = Path(__file__).parents[3] / "cases" / "platforms"
EXPECTED_BY_FILE = json.loads((EXPORTS_DIRECTORY / "expected.json").read_text(encoding="utf-8"))
PLATFORMS_BY_PREFIX = {
    **{name: name for name in ("telegram", "youtube", "tiktok", "mastodon", "bluesky")},
    **{name: name for name in ("facebook", "instagram", "whatsapp")},
    **dict.fromkeys(("twint", "minet", "meltwater"), "x"),
    **dict.fromkeys(("crowdtangle", "facepager"), "facebook"),
    "meta": "messenger",
}
UNICODE_FILES = [name for name in EXPECTED_BY_FILE if not name.endswith(".zip")]


def assert_expected_result(name, result):
    """A row with several labels is read once for each, and its item is disputed."""
    groups = [
        list(rows)
        for _, rows in groupby(
            result.rows, lambda row: (row.file, row.line, row.source_id, row.text)
        )
    ]
    rows = [group[0] for group in groups]
    actual = {
        "texts": [row.text for row in rows],
        "ids": [row.source_id for row in rows],
        "times": [row.time and format_iso_timestamp(row.time) for row in rows],
        "labels": [group[0].label if len(group) == 1 else None for group in groups],
    }
    expected = {"labels": [None] * len(rows)} | EXPECTED_BY_FILE[name]
    keys = [key for key in actual if key in expected]
    assert {key: actual[key] for key in keys} == {key: expected[key] for key in keys}


def read_export_text(name):
    content = (EXPORTS_DIRECTORY / name).read_bytes()
    return content.decode("utf-16" if content.startswith(b"\xff\xfe") else "utf-8-sig")


@pytest.mark.parametrize("name", EXPECTED_BY_FILE)
def test_each_export_gives_its_expected_result(read_path, name):
    result = read_path(EXPORTS_DIRECTORY / name)
    assert_expected_result(name, result)
    if platform := PLATFORMS_BY_PREFIX.get(Path(name).stem.partition("-")[0]):
        assert result.platforms == ({platform} if result.rows else set())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", UNICODE_FILES)
def test_each_export_reads_the_same_as_windows_saves_it(read_content, name, encoding):
    text = read_export_text(name).replace("\r\n", "\n").replace("\n", "\r\n")
    assert_expected_result(name, read_content(gzip.compress(text.encode(encoding)), f"{name}.gz"))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "name",
    [
        *("telegram-chat.json", "telegram-account.json", "tiktok-comments.json"),
        *("mastodon-outbox.json", "meta-messages.json", "facebook-comments.json"),
        *("bluesky-thread.json", "youtube-api-page.json"),
    ],
)
def test_a_long_export_reads_the_same_in_fragments(read_content, monkeypatch, name, indent):
    text = json.dumps(json.loads(read_export_text(name)), indent=indent)
    expected_contexts = read_content(text, name).contexts
    monkeypatch.setattr(json_values, "_SPLIT_LENGTH", int(0.55 * len(text)))
    monkeypatch.setattr(json_values, "_FRAGMENT_LENGTH", 1)
    monkeypatch.setattr(json_values, "_CHUNK_SIZE", 1)
    result = read_content(text, name)
    assert_expected_result(name, result)
    assert result.contexts == expected_contexts


@pytest.mark.parametrize(
    ("name", "count"),
    {
        "telegram-chat.json": 1,
        "whatsapp-narrow-space.txt": 2,
        "bluesky-image-post.json": 1,
        "facepager.csv": 1,
    }.items(),
)
def test_notices_and_posts_without_words_are_counted(read_path, name, count):
    assert len(read_path(EXPORTS_DIRECTORY / name).rejected_lines) == count


@pytest.mark.parametrize(
    ("name", "parent_indices"),
    {"bluesky-thread.json": [None, 0, 0], "youtube-api-page.json": [None, 0, None]}.items(),
)
def test_a_reply_has_its_parent_as_context(read_path, name, parent_indices):
    result = read_path(EXPORTS_DIRECTORY / name)
    assert result.contexts == [
        None if index is None else result.texts[index] for index in parent_indices
    ]


def test_a_comment_has_the_caption_as_context(read_path):
    result = read_path(EXPORTS_DIRECTORY / "tiktok-comments.json")
    assert result.contexts == ["مقطع جديد من السوق", result.texts[0], "مقطع جديد من السوق"]


def test_a_time_from_a_relative_date_is_an_estimate(read_path):
    result = read_path(EXPORTS_DIRECTORY / "youtube-comment-downloader.jsonl")
    assert all(row.details.is_time_estimated for row in result.rows)
    assert "estimates" in result.notices
    assert (
        not read_path(EXPORTS_DIRECTORY / "youtube-api-page.json").rows[0].details.is_time_estimated
    )


@pytest.mark.parametrize(
    ("name", "shift_hours"),
    {
        "whatsapp-android.txt": -3,
        "kibana-dates.csv": -3,
        "telegram-chat.json": 0,
        "minet-tweets.csv": 0,
        "twint-timezone.csv": 0,
        "crowdtangle-zone.csv": 0,
    }.items(),
)
def test_only_a_time_without_a_zone_follows_the_projects(read_path, name, shift_hours):
    utc_row, local_row = (
        read_path(EXPORTS_DIRECTORY / name, time_zone=zone).rows[0]
        for zone in ("UTC", "Asia/Riyadh")
    )
    assert local_row.time - utc_row.time == shift_hours * 3600
