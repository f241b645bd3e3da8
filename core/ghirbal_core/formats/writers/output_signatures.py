"""Recognition of Ghirbal's own output files by their content.

No record of written files is kept, since `score` leaves nothing on the disk but its output.
"""

import csv
import json
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from ghirbal_core.domain.codebook_format import FILE_HEADER, is_unedited_file

REPORT_WORKBOOK_CATEGORY = "Ghirbal report"

_HEAD_SIZE = 4096
_MAX_LINE_SIZE = 2**24
_LABEL_STUDIO_PREFIXES = (b'[\n{"data": {"text": ', b"[\n]\n")
_SVG_ROOT = re.compile(
    rb'<svg [^>]*font-family=[^>]*><rect width="[\d.]+" height="[\d.]+" fill="#ffffff" />'
)
_REPORT_TITLE = re.compile("<!doctype html>\n<html [^\n]*<title>[^<]*(?:Ghirbal|غربال)".encode())
_PDF_CREATOR = re.compile(rb"/Creator ?\((?:\xfe\xff)?\0?G\0?h\0?i\0?r\0?b\0?a\0?l\)")


def is_ghirbal_output(path: Path) -> bool:
    """Return whether the file at `path` is empty, or is an export, report or plot of Ghirbal's.

    A spreadsheet in which someone has filled in labels is theirs, and gives False.
    """
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_SIZE)
        if head.startswith("\ufeffid,text".encode()):
            return _is_csv_export(path)
        if head.startswith(b"PK"):
            return _is_xlsx_export(path)
        if head.startswith(b"PAR1"):
            return _is_parquet_export(path)
        if head.startswith(b"{"):
            return _is_json_lines_export(path)
        if head.startswith(FILE_HEADER.encode()):
            return is_unedited_file(path.read_text(encoding="utf-8"))
    except OSError, ValueError, KeyError, csv.Error, zipfile.BadZipFile:
        return False
    return (
        not head
        or head.startswith(_LABEL_STUDIO_PREFIXES)
        or any(signature.match(head) for signature in (_SVG_ROOT, _REPORT_TITLE))
        or (head.startswith(b"%PDF") and _PDF_CREATOR.search(head) is not None)
    )


def _has_export_columns(names: Sequence[str]) -> bool:
    return (
        list(names[:2]) == ["id", "text"]
        and {"time", "context"} <= set(names)
        and ("label_source" in names or {"spread", "queue"} <= set(names))
    )


def _is_csv_export(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.DictReader(stream)
        # Ghirbal writes no label without its source.
        return _has_export_columns(reader.fieldnames or ()) and not any(
            row.get("label") and not row.get("label_source") for row in reader
        )


def _is_xlsx_export(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        with archive.open("docProps/app.xml") as stream:
            properties = stream.read(_HEAD_SIZE)
        with archive.open("docProps/core.xml") as stream:
            is_report = f">{REPORT_WORKBOOK_CATEGORY}<".encode() in stream.read(_HEAD_SIZE)
        with archive.open("xl/worksheets/sheet1.xml") as stream:
            header_row = stream.read(16 * _HEAD_SIZE).partition(b"</row>")[0].decode()
    # A spreadsheet program that saves the file replaces XlsxWriter's version and inline strings.
    return b"<AppVersion>12.0000<" in properties and (
        is_report or _has_export_columns(re.findall("<is><t>([^<]*)", header_row))
    )


def _is_parquet_export(path: Path) -> bool:
    import pyarrow.parquet as pq

    with path.open("rb") as stream:
        schema = pq.read_schema(stream)
    return not schema.metadata and _has_export_columns(schema.names)  # pandas adds metadata


def _is_json_lines_export(path: Path) -> bool:
    with path.open("rb") as stream:
        record = json.loads(stream.readline(_MAX_LINE_SIZE))
    keys = list(record)
    is_doccano_export = keys[:3] == ["text", "label", "tweet_id"]
    is_prodigy_export = (
        keys[:3] == ["text", "meta", "options"]
        and "tweet_id" in str(record["meta"])
        and "_input_hash" not in record  # Prodigy adds it to each answer
    )
    return is_doccano_export or is_prodigy_export or _has_export_columns(keys)
