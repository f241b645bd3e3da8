"""Reader for Parquet files, which streams record batches."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ghirbal_core.formats.streams.sources import (
    ByteSource,
    build_damaged_file_error,
    check_uncompressed_size,
)
from ghirbal_core.formats.tables.table import (
    SAMPLE_ROW_COUNT,
    InputTable,
    NumberedCells,
    format_cell,
)


def read_parquet_table(source: ByteSource) -> InputTable:
    column_names: list[str] = []

    def iter_lines() -> Iterator[NumberedCells]:
        try:
            with source.open_stream() as stream:
                yield from enumerate(_iter_rows(source, pq.ParquetFile(stream), column_names), 1)
        except (pa.ArrowException, OSError) as error:
            raise build_damaged_file_error(source.name) from error

    sample_rows = [cells for _, cells in islice(iter_lines(), SAMPLE_ROW_COUNT)]
    return InputTable(source.name, column_names, sample_rows, iter_lines)


def _iter_rows(
    source: ByteSource, parquet_file: Any, column_names: list[str]
) -> Iterator[list[str]]:
    row_groups = map(parquet_file.metadata.row_group, range(parquet_file.num_row_groups))
    check_uncompressed_size(source, sum(group.total_byte_size for group in row_groups))
    class_names = _parse_class_names(parquet_file.schema_arrow.metadata or {})
    for batch in parquet_file.iter_batches(SAMPLE_ROW_COUNT, use_threads=False):
        table = pa.Table.from_batches([batch])
        while any(pa.types.is_struct(data_type) for data_type in table.schema.types):
            table = table.flatten()
        column_names[:] = table.column_names
        columns = [
            _format_column(column, class_names.get(name, {}))
            for name, column in zip(column_names, table.columns, strict=True)
        ]
        yield from map(list, zip(*columns, strict=True))


def _format_column(column: Any, class_names: dict[str, str]) -> list[str]:
    if pa.types.is_timestamp(column.type):
        # The cast gives naive UTC, which needs neither a zone database nor pandas.
        suffix = "Z" if column.type.tz else ""
        times = column.cast(pa.timestamp("us"), safe=False).to_pylist()
        return [time.isoformat() + suffix if time else "" for time in times]
    cells = [value if type(value) is str else format_cell(value) for value in column.to_pylist()]
    return [class_names.get(cell, cell) for cell in cells] if class_names else cells


def _parse_class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[str, str]]:
    """Return class names by column and index from Hugging Face `metadata`. Index -1 is no label."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {
            column: {"-1": ""}
            | {str(class_index): str(name) for class_index, name in enumerate(feature["names"])}
            for column, feature in features.items()
            if "names" in feature
        }
    except KeyError, ValueError, TypeError, AttributeError:
        return {}
