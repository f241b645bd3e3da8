import csv
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ghirbal_core.domain.rows import ExportRecord, ItemMetadata, Prediction
from ghirbal_core.formats.values.text_repair import repair_text
from ghirbal_core.formats.writers import format_writers
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import FORMATS, resolve_format, write_records
from ghirbal_models.task import HATE, Task
from ghirbal_resources.messages import GhirbalError

SAMPLE_TEXT = "الطقس حلو كتير اليوم بالضيعة"
PREDICTION = Prediction("hate", (0.25, 0.75), 0.5, "flagged")
CUSTOM_TASK = Task("own", ("سليم", "-1", "0", 'Not, "sure"', "NA"), ("0",))
EDGE_CASE_STRINGS = [
    *"\r\n\t\"',;|=+-@\\ \x00\x1b\x1f\x85\u2028\u200e\u200f\ufeff\uffff",
    *(
        SAMPLE_TEXT,
        "😀",
        "&amp;",
        "\\n",
        "_x000D_",
        "_x005F_",
        "<r>",
        "</r>",
        "text",
        "total",
        "1e5",
        "NA",
    ),
]
text_strategy = (
    st.lists(st.sampled_from(EDGE_CASE_STRINGS) | st.text(max_size=5), min_size=1)
    .map("".join)
    .filter(lambda text: repair_text(text) == text)
)  # as every imported text is
record_strategy = st.builds(
    ExportRecord,
    text=text_strategy.filter(str.strip),
    source_id=st.none() | st.from_regex(r"[0-9]{1,17}[1-9]{2}|[-=@]?[a-f0-9]{1,9}", fullmatch=True),
    time=st.none() | st.integers(0, 2**32),
    label=st.none() | st.sampled_from(CUSTOM_TASK.labels),
    note=st.none() | text_strategy | st.sampled_from(CUSTOM_TASK.labels),
    details=st.builds(ItemMetadata, context=st.none() | text_strategy.filter(str.strip)),
    prediction=st.just(Prediction("0", (0.2,) * 5, 0.1, "uncertain")),
)


def get_round_trip_fields(row):
    return row.text, row.source_id, row.time, row.label, row.details.context


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


@pytest.mark.parametrize("format", FORMATS)
@given(written=st.lists(record_strategy, min_size=1, max_size=6), predictions=st.booleans())
@example(
    written=[ExportRecord(text) for text in EDGE_CASE_STRINGS if text.strip()], predictions=False
)
@example(
    written=[ExportRecord("<r>a\r<b>_x0041_</r>"), ExportRecord(" \u200f@a\r\n")], predictions=False
)
def test_an_export_reads_back_exactly(tmp_path_factory, read_path, format, written, predictions):
    path = tmp_path_factory.getbasetemp() / f"round-trip{FORMATS[format]}"
    options = WriteOptions(format, include_predictions=predictions, overwrite=True)
    assert write_records(path, written, CUSTOM_TASK, options) == len(written)
    assert list(map(get_round_trip_fields, read_path(path, CUSTOM_TASK).rows)) == list(
        map(get_round_trip_fields, written)
    )


@pytest.mark.parametrize("format", FORMATS)
def test_a_prediction_is_exported_only_on_request_and_never_imported(tmp_path, read_path, format):
    path = tmp_path / f"out{FORMATS[format]}"
    for labels in (True, False):
        write_records(
            path,
            [ExportRecord(SAMPLE_TEXT, prediction=PREDICTION)],
            HATE,
            WriteOptions(format, labels, True),
        )
        assert read_path(path).triples == [(None, SAMPLE_TEXT, None)]
    write_records(
        path, [ExportRecord(SAMPLE_TEXT, prediction=PREDICTION)], HATE, WriteOptions(format)
    )
    assert b"predicted" not in path.read_bytes()


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_of_no_records_is_a_valid_file(write_file, read_path, format):
    path = write_file("", f"in/out{FORMATS[format]}")
    assert write_records(path, [], HATE, WriteOptions(format)) == 0
    assert read_path(path.parent).rows == []


@pytest.mark.parametrize(
    ("options", "start"),
    [
        (WriteOptions(), "id text label label_source time"),
        (
            WriteOptions(None, False, True),
            "id text predicted p_normal p_hate spread queue signal_insult",
        ),
        (WriteOptions(include_suspicion=True), "id text label predicted suspicion"),
    ],
)
def test_each_command_gets_its_columns(tmp_path, options, start):
    write_records(tmp_path / "out.csv", [], HATE, options)
    assert " ".join(read_csv(tmp_path / "out.csv")[0]).startswith(start)


def test_unscored_text_has_a_queue_and_nothing_else(tmp_path):
    record = ExportRecord("", prediction=Prediction(None, None, None, "unscored"))
    write_records(
        tmp_path / "out.jsonl",
        [record],
        HATE,
        WriteOptions(include_labels=False, include_predictions=True),
    )
    line = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8"))
    assert {key for key, value in line.items() if value is not None} == {"text", "queue"}


def test_no_cell_of_a_spreadsheet_is_a_formula(tmp_path):
    formula_records = [
        ExportRecord(f"{start}SUM(1)", f"{start}1", note=start) for start in "=+-@\t\r"
    ]
    write_records(tmp_path / "out.csv", formula_records, HATE)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    cells = [cell for row in read_csv(tmp_path / "out.csv") for cell in row]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)
    write_records(tmp_path / "out.xlsx", formula_records, HATE)
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert 'rightToLeft="1"' in sheet


def test_rows_that_overflow_a_sheet_go_on_in_the_next(tmp_path, read_path, monkeypatch):
    monkeypatch.setattr(format_writers, "_MAX_SHEET_ROWS", 2)
    write_records(
        tmp_path / "out.xlsx", [ExportRecord(SAMPLE_TEXT, str(index)) for index in range(5)], HATE
    )
    rows = read_path(tmp_path / "out.xlsx").rows
    assert [(row.source_id, row.line) for row in rows] == list(
        zip("01234", [2, 3, 2, 3, 2], strict=True)
    )


def test_a_cell_is_measured_in_utf16_units_and_never_cut(tmp_path, read_path):
    longest_text = "😀" * 16_383 + "ب"
    write_records(tmp_path / "out.xlsx", [ExportRecord(longest_text)], HATE)
    assert read_path(tmp_path / "out.xlsx").texts == [longest_text]
    with pytest.raises(GhirbalError, match="another format"):
        write_records(tmp_path / "out.xlsx", [ExportRecord(longest_text + "ب")], HATE)


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_export_leaves_the_earlier_file_and_nothing_else(write_file, format):
    def iter_failing_records():
        yield ExportRecord(SAMPLE_TEXT)
        raise OSError(28, "No space left on device")

    path = write_file("earlier", "out")
    with pytest.raises(GhirbalError, match="No space left"):
        write_records(path, iter_failing_records(), HATE, WriteOptions(format, overwrite=True))
    assert (path.read_text(), list(path.parent.iterdir())) == ("earlier", [path])


@pytest.mark.parametrize("format", ["csv", "jsonl", "label-studio", "doccano", "prodigy"])
def test_people_are_named_only_on_request(tmp_path, format):
    metadata = ItemMetadata(author="reader_1", link="https://x.com/reader_1/status/9")
    record = ExportRecord(
        SAMPLE_TEXT,
        label="hate",
        label_source="reviewer",
        reviewers=("reviewer_2",),
        details=metadata,
    )
    for people in (False, True):
        write_records(
            tmp_path / "out", [record], HATE, WriteOptions(format, include_personal_data=people)
        )
        content = (tmp_path / "out").read_text(encoding="utf-8")
        assert ("reader_1" in content, "reviewer_2" in content, SAMPLE_TEXT in content) == (
            people,
            people,
            1,
        )


def test_a_masked_export_masks_prose_and_clears_ids_and_notes(tmp_path):
    text = "@reader_1 https://example.org 0790000222"
    record = ExportRecord(
        text, "17", note="ticket 4472", corrected_text=text, details=ItemMetadata(context=text)
    )
    write_records(tmp_path / "out.csv", [record], HATE, WriteOptions(mask_identifiers=True))
    cells = list(filter(None, read_csv(tmp_path / "out.csv")[1]))
    assert cells == ["\u200f@USER URL PHONE"] * 3


def test_every_doccano_line_has_every_key_and_no_null(tmp_path):
    records = [
        ExportRecord(SAMPLE_TEXT, "1", 0, "hate", "imported", details=ItemMetadata(likes=3)),
        ExportRecord(SAMPLE_TEXT, prediction=PREDICTION),
    ]
    write_records(tmp_path / "out.jsonl", records, HATE, WriteOptions("doccano", True, True))
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert list(first) == list(second)
    assert None not in [*first.values(), *second.values()]


def test_the_suffix_selects_the_format_unless_one_is_named():
    assert resolve_format(Path("OUT.XLSX"), None) == "xlsx"
    assert resolve_format(Path("out.jsonl"), None) == "jsonl"
    assert resolve_format(Path("out.jsonl"), "Label Studio") == "label-studio"
    for name, format in [("out.pdf", None), ("out.csv", "pdf"), ("work.ghirbal", "csv")]:
        with pytest.raises(GhirbalError):
            resolve_format(Path(name), format)
