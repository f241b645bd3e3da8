"""Reading rows from files, directories, archives and pasted text, with format detection."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ghirbal_core.domain.rows import FileNotice, InputRow, ReadOptions, RejectedLine
from ghirbal_core.formats.readers.chat_exports import read_chat_table
from ghirbal_core.formats.readers.delimited import read_delimited_table
from ghirbal_core.formats.readers.json_table import read_json_table
from ghirbal_core.formats.streams.decoding import TextSource, build_pasted_source, decode_source
from ghirbal_core.formats.streams.input_files import InputFile, name_input_files
from ghirbal_core.formats.streams.json_values import is_json
from ghirbal_core.formats.streams.sources import (
    ZIP_SIGNATURES,
    ByteSource,
    build_damaged_file_error,
    build_unsupported_format_error,
    translate_read_errors,
)
from ghirbal_core.formats.tables.known_layouts import convert_known_rows
from ghirbal_core.formats.tables.preview import FilePreview, build_table_preview
from ghirbal_core.formats.tables.table import InputTable, OmittedRecord
from ghirbal_core.formats.tables.table_reader import TableReader
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.row_adaptation import adapt_rows_to_task
from ghirbal_models.task import Task
from ghirbal_resources.messages import GhirbalError

_DEFAULT_OPTIONS = ReadOptions()
_PASTED_SOURCE_NAME = "pasted text"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MARKUP_PREFIXES = ("<!doctype", "<html", "<?xml", "<table", "{\\rtf", "%pdf")


def read_files(
    paths: Sequence[Path], task: Task | None, options: ReadOptions = _DEFAULT_OPTIONS
) -> Iterator[InputRow | RejectedLine | FileNotice]:
    """Yield every row of `paths` lazily and in order. If `task` is None, labels are ignored."""
    if len(paths) == 1 and paths[0].is_file() and paths[0].stat().st_size == 0:
        raise GhirbalError("{file} is empty.", file=paths[0].name)
    for input_file in name_input_files(paths):
        yield from read_input_file(input_file, task, options)


def read_input_file(
    input_file: InputFile, task: Task | None, options: ReadOptions = _DEFAULT_OPTIONS
) -> Iterator[InputRow | RejectedLine | FileNotice]:
    yield from _read_tables(_iter_input_tables(input_file, options), task, options)


def read_pasted_text(
    text: str, task: Task | None, options: ReadOptions = _DEFAULT_OPTIONS
) -> Iterator[InputRow | RejectedLine | FileNotice]:
    yield from _read_tables([_read_pasted_table(text, options)], task, options)


def preview_file(
    input_file: InputFile, task: Task | None, options: ReadOptions = _DEFAULT_OPTIONS
) -> FilePreview:
    """Return a preview of `input_file`, or of its first table if it has several."""
    return _preview_first_table(
        input_file.name, _iter_input_tables(input_file, options), task, options
    )


def preview_pasted_text(
    text: str, task: Task | None, options: ReadOptions = _DEFAULT_OPTIONS
) -> FilePreview:
    return _preview_first_table(
        _PASTED_SOURCE_NAME, [_read_pasted_table(text, options)], task, options
    )


def _read_pasted_table(text: str, options: ReadOptions) -> InputTable:
    source = build_pasted_source(_PASTED_SOURCE_NAME, text)
    return convert_known_rows(_read_text_table(source, None, options))


def _build_label_parser(task: Task | None, options: ReadOptions) -> LabelParser | None:
    return LabelParser(task, options.label_map) if task else None


def _build_no_texts_error(name: str) -> GhirbalError:
    return GhirbalError("There are no texts in {file}.", file=name)


def _read_tables(
    tables: Iterable[InputTable | FileNotice], task: Task | None, options: ReadOptions
) -> Iterator[InputRow | RejectedLine | FileNotice]:
    label_parser = _build_label_parser(task, options)
    for table in tables:
        if isinstance(table, FileNotice):
            yield table
            continue
        with translate_read_errors(table.file):
            if table.sample_rows or table.error:
                entries = TableReader(table, label_parser, options).iter_rows()
                yield from adapt_rows_to_task(task, entries) if task else entries
            else:
                yield from _read_empty_table(table)


def _read_empty_table(table: InputTable) -> Iterator[RejectedLine | FileNotice]:
    for line in table.iter_lines():
        if isinstance(line, OmittedRecord):
            yield line
        elif isinstance(line, RejectedLine):
            raise GhirbalError(
                "{file}, line {line}: {reason}", file=line.file, line=line.line, reason=line.reason
            )
    yield FileNotice(table.file, _build_no_texts_error(table.file).message)


def _preview_first_table(
    name: str, tables: Iterable[InputTable | FileNotice], task: Task | None, options: ReadOptions
) -> FilePreview:
    for table in tables:
        if isinstance(table, InputTable) and (table.sample_rows or table.error):
            return build_table_preview(table, _build_label_parser(task, options), options)
    raise _build_no_texts_error(name)


def _iter_input_tables(
    input_file: InputFile, options: ReadOptions
) -> Iterator[InputTable | FileNotice]:
    for source in input_file.iter_sources():
        if isinstance(source, FileNotice):
            yield source
            continue
        with translate_read_errors(source.name):
            for table in _iter_source_tables(source, options):
                yield table if isinstance(table, FileNotice) else convert_known_rows(table)


def _iter_source_tables(
    source: ByteSource, options: ReadOptions
) -> Iterator[InputTable | FileNotice]:
    """Yield the tables of `source`.

    The format is detected from content, as suffixes are often wrong.
    """
    signature = source.read_head(4)
    if signature in (*ZIP_SIGNATURES, _XLS_SIGNATURE):
        from ghirbal_core.formats.readers.workbook import read_workbook_tables

        yield from read_workbook_tables(source, options)
    elif signature == b"PAR1":
        from ghirbal_core.formats.readers.parquet import read_parquet_table

        yield read_parquet_table(source)
    elif source.suffix in (".xlsx", ".parquet", ".zip"):
        raise build_damaged_file_error(source.name)
    else:
        yield _read_text_table(
            decode_source(source),
            decode_source(source.notes_source) if source.notes_source else None,
            options,
        )


def _read_text_table(
    source: TextSource, notes_source: TextSource | None, options: ReadOptions
) -> InputTable:
    if chat_table := read_chat_table(source):
        return chat_table
    if source.suffix != ".txt" and source.read_head(100).lstrip().lower().startswith(
        _MARKUP_PREFIXES
    ):
        raise build_unsupported_format_error(source.name)
    if is_json(source):
        return read_json_table(source, notes_source, options)
    return read_delimited_table(source, options)
