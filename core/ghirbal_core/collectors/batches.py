"""Writing a collection's batch files.

Each page's posts are saved atomically with the cursor after that page, and are removed from the
state only once their batch is written. A run can therefore be interrupted at any point without
gaps or duplicates.
"""

import json
from dataclasses import replace
from pathlib import Path

from ghirbal_core.collectors.cursor import CollectionCursor
from ghirbal_core.collectors.state import CollectionState, save_state
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.formats.platforms.tweets import JsonObject
from ghirbal_core.formats.values.dates import format_iso_timestamp
from ghirbal_models.utils.atomic_write import write_atomically


def _serialise_row(row: InputRow) -> JsonObject:
    """Return `row` as a JSON object without its author or link, since batch files are shared."""
    metadata = replace(row.details, author=None, link=None)
    timestamp = None if row.time is None else format_iso_timestamp(row.time)
    fields = {"id": row.source_id, "text": row.text, "time": timestamp, **metadata.to_json()}
    return {name: value for name, value in fields.items() if value is not None}


class BatchWriter:
    def __init__(self, directory: Path, state: CollectionState) -> None:
        self.written_paths: list[Path] = []
        self._directory = directory
        self._state = state

    @property
    def cursor(self) -> CollectionCursor:
        return self._state.cursor

    def add_rows(self, rows: list[InputRow], cursor: CollectionCursor) -> None:
        state = self._state
        records = [*state.pending_records, *map(_serialise_row, rows)]
        state.pending_records, state.cursor = records, cursor
        save_state(state)

    def write_batches(self, batch_size: int, *, include_partial: bool = False) -> None:
        state = self._state
        while len(state.pending_records) >= (1 if include_partial else batch_size):
            path = self._directory / f"{state.batch_prefix}{state.batch_number:05}.jsonl"
            if path.exists():  # written just before a crash, and perhaps imported since
                record_count = len(path.read_bytes().splitlines())
            else:
                record_count = batch_size
                _write_batch(path, state.pending_records[:batch_size])
                self.written_paths.append(path)
            state.pending_records, state.batch_number = (
                state.pending_records[record_count:],
                state.batch_number + 1,
            )
            save_state(state)


def _write_batch(path: Path, records: list[JsonObject]) -> None:
    lines = (f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes("".join(lines).encode(errors="replace"))
