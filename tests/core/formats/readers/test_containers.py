"""Workbooks, Parquet, archives and directories, and the limits on all files."""

import gzip
import io
import json
import tracemalloc
import zipfile
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from ghirbal_core.formats.readers.file_reader import read_files, read_input_file
from ghirbal_core.formats.streams.file_selection import partition_data_files
from ghirbal_core.formats.streams.input_files import list_input_files
from ghirbal_core.formats.values import limits
from ghirbal_resources.messages import GhirbalError

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"
TABLE = f"id,text,label\n1,{TEXT_A},normal\n2,{TEXT_B},hate\n"
EXPECTED = [("1", TEXT_A, "normal"), ("2", TEXT_B, "hate")]
ROWS = [["id", "text", "label"], [1, TEXT_A, 0], [2, TEXT_B, True]]


def build_workbook(sheets, origin=(0, 0)):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yyyy"}) as excel_workbook:
        for name, rows in sheets.items():
            sheet = excel_workbook.add_worksheet(name)
            for row_index, row in enumerate(rows):
                sheet.write_row(origin[0] + row_index, origin[1], row)
            if name == "hidden":
                sheet.hide()
    return stream.getvalue()


def build_parquet(table):
    stream = io.BytesIO()
    pq.write_table(table, stream)
    return stream.getvalue()


def build_zip(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


CONTENT_BY_FILE_NAME = {
    "a.csv": TABLE.encode(),
    "a.xlsx": build_workbook({"tweets": ROWS}),
    "a.parquet": build_parquet(
        pa.table({"id": [1, 2], "text": [TEXT_A, TEXT_B], "label": [False, True]})
    ),
    "a.json": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]).encode(),
}


@pytest.mark.parametrize("name", CONTENT_BY_FILE_NAME)
def test_each_format_is_read_plain_compressed_and_misnamed(read_content, name):
    content = CONTENT_BY_FILE_NAME[name]
    assert read_content(content, name).triples == EXPECTED
    assert read_content(content, "misnamed.xls").triples == EXPECTED
    assert read_content(gzip.compress(content), f"{name}.gz").triples == EXPECTED
    assert (
        read_content(build_zip({f"in/{name}.gz": gzip.compress(content)}), "a.zip").triples
        == EXPECTED
    )


def test_every_sheet_of_texts_is_read_and_the_others_are_reported(read_content):
    sheets = {"about": [["من إعداد الفريق"]], "one": ROWS[:2], "two": ROWS[::2], "hidden": ROWS}
    result = read_content(build_workbook(sheets), "a.xlsx")
    assert result.triples == EXPECTED
    assert "“about”" in result.notices
    assert "“hidden”" in result.notices


def test_lines_and_columns_are_numbered_as_the_sheet_numbers_them(read_content):
    result = read_content(
        build_workbook({"one": [[TEXT_A, TEXT_B], [TEXT_B, TEXT_A]]}, origin=(2, 1)),
        "a.xlsx",
        text_column="3",
    )
    assert [(row.line, row.text) for row in result.rows] == [(3, TEXT_B), (4, TEXT_A)]


def test_a_workbook_gives_dates_and_no_rounded_id(read_content):
    rows = [["id", "text", "date"], [1500000000000000123, TEXT_A, datetime(2024, 2, 1, 12)]]
    result = read_content(build_workbook({"one": rows}), "a.xlsx")
    assert (result.rows[0].source_id, result.rows[0].time) == (None, 1706788800)
    assert "rounded" in result.notices


def test_parquet_gives_nested_fields_times_and_class_names(read_content):
    features = {"info": {"features": {"label": {"names": ["hate", "normal"]}}}}
    columns = {
        "text": [TEXT_A, TEXT_B],
        "label": [0, -1],
        "user": [{"id": 4, "screen_name": "reader_1"}, None],
        "created_at": pa.array([1706788800 * 10**9 + 1, None], pa.timestamp("ns", "Asia/Beirut")),
    }
    table = pa.table(columns, metadata={"huggingface": json.dumps(features)})
    first, second = read_content(build_parquet(table), "a.parquet").rows
    assert (first.label, first.details.author, first.time) == ("hate", "reader_1", 1706788800)
    assert (first.source_id, second.label) == (None, None)


def test_a_directory_is_read_in_order_without_non_data_files(write_file, read_path):
    for name in (".hidden.txt", "~$open.xlsx", "__MACOSX/a.txt", "README.txt", "photo.jpg"):
        write_file("clutter", f"in/{name}")
    write_file(TEXT_B, "in/later/b.txt")
    write_file("", "in/empty.csv")
    result = read_path(write_file(TEXT_A, "in/a.TXT").parent)
    assert [(row.file, row.text) for row in result.rows] == [
        ("in/a.TXT", TEXT_A),
        ("in/later/b.txt", TEXT_B),
    ]
    assert "Files of other kinds were left out: 2" in result.notices


def test_a_personal_archive_gives_whole_tweets_and_nothing_private(read_content):
    tweet = {
        "id_str": "9",
        "full_text": f"{TEXT_A}…",
        "created_at": "Thu Feb 01 12:00:00 +0000 2024",
    }
    note = {"createdAt": "2024-02-01T12:00:00.000Z", "core": {"text": f"{TEXT_A} {TEXT_B}"}}
    members = {
        "data/tweets.js": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}]),
        "data/note-tweet.js": "window.YTD.note_tweet.part0 = " + json.dumps([{"noteTweet": note}]),
        "data/direct-messages.js": 'window.YTD.direct_messages.part0 = [{"text": "private"}]',
        "data/README.txt": "about",
        "assets/js/main.js": "var a",
    }
    assert read_content(build_zip(members), "archive.zip").triples == [
        ("9", f"{TEXT_A} {TEXT_B}", None)
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.xlsx", CONTENT_BY_FILE_NAME["a.xlsx"][:900], "damaged"),
        ("a.xlsx", build_zip({"xl/workbook.xml": "<"}), "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        ("a.parquet", CONTENT_BY_FILE_NAME["a.parquet"][:200], "damaged"),
        ("a.csv.gz", gzip.compress(TABLE.encode())[:-20], "damaged"),
        ("a.xlsx", build_workbook({"one": [["id,text"], [f"1,{TEXT_A}"]]}), "saved in one"),
        ("a.json", b"not json", "line 1"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a kind of file"),
        ("a.csv", b"<!DOCTYPE html><title>Sign in</title>", "not a kind of file"),
        ("a.docx", build_zip({"[Content_Types].xml": ""}), "not a kind of file"),
        ("a.zip", build_zip({"photo.jpg": ""}), "holds no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read_content, name, content, cause):
    with pytest.raises(GhirbalError, match=f"{name}.*{cause}"):
        read_content(content, name)


def test_a_missing_file_is_named(read_path, tmp_path):
    with pytest.raises(GhirbalError, match=r"no file called .*absent\.csv"):
        read_path(tmp_path / "absent.csv")


def test_a_text_past_the_limit_is_rejected_alone(read_content):
    longest = "ب" * limits.MAX_TEXT_LENGTH
    result = read_content(f'id,text\n1,{longest}\n2,"{longest}\n{longest}"\n3,{TEXT_A}\n')
    assert (result.texts, result.rejected_lines) == ([longest, TEXT_A], [3])


def test_a_stray_cell_in_the_far_corner_is_named_as_the_cause(read_content):
    with pytest.raises(GhirbalError, match="stray cell"):
        read_content(
            build_workbook({"one": [["text"], *[[]] * 9999, [None] * 16_000 + ["x"]]}), "a.xlsx"
        )


def test_a_line_past_the_limit_is_refused(read_content):
    with pytest.raises(GhirbalError, match=r"line 2.*limit"):
        read_content("text\n" + "a" * (limits.MAX_TABLE_LINE_LENGTH + 1))


@pytest.mark.parametrize("depth", [limits.MAX_JSON_DEPTH, 100_000])
@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_nesting_past_the_limit_is_refused(read_content, depth, form):
    with pytest.raises(GhirbalError, match="nested deeper"):
        read_content(form.format('{"text": "a", "b": ' + "[" * depth + "]" * depth + "}"), "a.json")


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda content: build_zip({"a.txt": content}),
        lambda content: build_zip({"xl/workbook.xml": content}),
    ],
)
def test_a_decompression_bomb_is_refused_before_any_row(write_file, monkeypatch, pack):
    monkeypatch.setattr(limits, "COMPRESSION_RATIO_EXEMPT_BYTES", 10**6)
    with pytest.raises(GhirbalError, match="unpacks to more than"):
        next(read_files([write_file(pack(b"a\n" * 10**6), "bomb")], None))


def test_archives_nested_past_the_limit_are_refused(read_content):
    content = TABLE.encode()
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        content = gzip.compress(content)
    assert read_content(content, "a.gz").triples == EXPECTED
    with pytest.raises(GhirbalError, match="inside more than"):
        read_content(gzip.compress(content), "a.gz")


@pytest.mark.parametrize(
    ("name", "start", "line"),
    [("a.csv", "text\n", "{}\n"), ("a.jsonl", "", '{{"text": "{}"}}\n'), ("a.json", "[", '"{}",')],
)
def test_rows_are_not_retained_once_they_are_read(write_file, name, start, line):
    path = write_file(start + line.format("word " * 2000) * 4000, name)
    rows = read_files([path], None)
    next(rows)
    tracemalloc.start()
    count = sum(1 for _ in rows)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count >= 3999
    assert peak_bytes < path.stat().st_size / 3


def test_a_small_workbook_with_a_distant_cell_is_refused_before_it_is_loaded(read_content):
    content = build_workbook({"one": [["text"], [TEXT_A], *[[]] * 48_998, [None] * 1990 + ["x"]]})
    with pytest.raises(GhirbalError, match="row 49,001 and column 1,991"):
        read_content(content, "a.xlsx")


@pytest.mark.parametrize(
    "members",
    [
        {
            "xl/workbook.xml": "",
            "xl/worksheets/sheet1.xml": '<s><row r="49001">'
            + "<c/>" * 1990
            + "<c><v>1</v></c></row></s>",
        },
        {
            "content.xml": '<table:table><table:table-row table:number-rows-repeated="49001">'
            '<table:table-cell table:number-columns-repeated="1991" office:value-type="float"/>'
            "</table:table-row></table:table>"
        },
        {
            "xl/workbook.bin": "",
            "xl/worksheets/sheet1.bin": b"\0\4%b\2\4%b"
            % ((49_000).to_bytes(4, "little"), (1990).to_bytes(4, "little")),
        },
    ],
)
def test_a_distant_cell_is_found_in_every_zipped_workbook_format(read_content, members):
    with pytest.raises(GhirbalError, match="row 49,001 and column 1,991"):
        read_content(build_zip(members), "a.xlsx")


@pytest.mark.parametrize(
    "pack",
    [
        lambda start, line: gzip.compress(start) + gzip.compress(line * 1_000_000) * 300,
        lambda start, line: build_zip(
            {f"{number}.txt": start + line * 200_000 for number in range(20)}
        ),
    ],
)
@pytest.mark.parametrize(
    ("start", "line"),
    [
        ("text\nنص\n", b"\n"),
        ("id,text\n1,نص\n", b",\r"),
        ('{"text": "a"}\n', b"\n"),
        ("1/13/24, 09:05 - a: b\n", b"\n"),
    ],
)
def test_an_archive_of_blank_lines_is_refused_before_any_row(write_file, pack, start, line):
    with pytest.raises(GhirbalError, match=r"unpacks to more than .* lines"):
        next(read_files([write_file(pack(start.encode(), line), "a.gz")], None))


@pytest.mark.parametrize(
    ("expected", "others"),
    [
        (
            "your_facebook_activity/posts/your_posts__check_ins__photos_and_videos_1.json",
            ["ads_information/a.json", "connections/friends/your_friends.json"],
        ),
        (
            "export/your_instagram_activity/comments/post_comments_1.json",
            ["export/your_instagram_activity/likes/liked_comments.json"],
        ),
        (
            "messages/inbox/a_1/message_1.json",
            ["messages/inbox/a_1/files/a.csv", "messages/autofill_information.json"],
        ),
        ("ChatExport/result.json", ["ChatExport/files/a.xlsx", "ChatExport/js/script.js"]),
        ("ChatExport/messages2.html", ["ChatExport/css/style.css"]),
        ("outbox.json", ["actor.json", "likes.json", "bookmarks.json"]),
        ("_chat.txt", ["00000012-report.csv"]),
        ("20240314-posts.csv", []),
        ("annotations/11", []),
    ],
)
def test_only_the_posts_of_a_platforms_download_are_read(expected, others):
    assert list(map(str, partition_data_files([expected, *others])[0])) == [expected]


def test_each_file_and_member_is_a_source_with_a_distinct_name(write_file):
    paths = [
        write_file(TABLE, "one/result.csv"),
        write_file(TABLE, "two/result.csv"),
        write_file(build_zip({"a.txt": TEXT_A, "b.txt": TEXT_B}), "both.zip"),
    ]
    input_files = list_input_files(paths)
    assert [{row.file for row in read_input_file(file, None)} for file in input_files] == [
        {name} for name in ("one/result.csv", "two/result.csv", "both.zip/a.txt", "both.zip/b.txt")
    ]
