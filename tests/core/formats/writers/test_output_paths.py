import zipfile

import numpy as np
import pytest

from ghirbal_core.domain.rows import ExportRecord
from ghirbal_core.evaluation.confusion_plot import render_confusion_chart
from ghirbal_core.evaluation.plots import _write_svg
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.formats.writers.file_writer import FORMATS, write_records
from ghirbal_core.formats.writers.output_signatures import is_ghirbal_output
from ghirbal_core.utils.svg import render_line_chart
from ghirbal_models.task import HATE

RECORDS = [ExportRecord("صباح الخير", "1"), ExportRecord("مسا", "2", 0, "normal", "reviewer")]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("records", [[], RECORDS])
@pytest.mark.parametrize("include_labels", [False, True])
def test_every_export_is_recognised(tmp_path, format, records, include_labels):
    options = WriteOptions(format, include_labels, include_predictions=not include_labels)
    write_records(tmp_path / "out", records, HATE, options)
    assert is_ghirbal_output(tmp_path / "out")


@pytest.mark.parametrize(
    "content",
    [
        *("\ufeffid,text,label\r\n1,نص,hate\r\n", '{"id": "1", "text": "نص"}\n', "{", "PK", "PAR1"),
        *('{"id": 1, "text": "نص", "label": [], "tweet_id": "1"}', '[{"id": 1, "data": {}}]'),
        *("<!doctype html>\n<html lang='en'><title>Mine</title>", "%PDF-1.4", "<svg></svg>"),
    ],
)
def test_other_files_are_not_recognised(write_file, content):
    assert not is_ghirbal_output(write_file(content, "out"))


def test_an_export_that_someone_filled_in_is_theirs(tmp_path):
    write_records(csv_path := tmp_path / "out.csv", RECORDS, HATE)
    csv_path.write_bytes(csv_path.read_bytes().replace(b",,", b",hate,", 1))
    write_records(tmp_path / "out.xlsx", RECORDS, HATE)
    with (
        zipfile.ZipFile(tmp_path / "out.xlsx") as source,
        zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"12.0000", b"16.0300"))
    assert not is_ghirbal_output(csv_path)
    assert not is_ghirbal_output(tmp_path / "saved.xlsx")


def test_a_plot_replaces_an_earlier_plot_but_not_a_file_of_the_users(tmp_path):
    (tmp_path / "roc.svg").write_text("<svg>mine</svg>")
    line_chart = render_line_chart({"a": (np.arange(2.0), np.arange(2.0))}, "x", "y")
    confusion_chart = render_confusion_chart({"a": np.eye(2, dtype=int)}, HATE.labels)
    paths = [_write_svg(tmp_path, "roc", svg) for svg in (line_chart, confusion_chart, line_chart)]
    assert paths == [tmp_path / "roc-2.svg"] * 3
    assert (tmp_path / "roc.svg").read_text() == "<svg>mine</svg>"
