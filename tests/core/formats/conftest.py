import json
from dataclasses import dataclass

import pytest

from ghirbal_core.domain.rows import FileNotice, InputRow, ReadOptions, RejectedLine
from ghirbal_core.formats.readers.file_reader import read_files
from ghirbal_core.formats.values.dates import format_iso_timestamp
from ghirbal_models.task import HATE


@dataclass
class CollectedReadOutput:
    entries: list

    @property
    def rows(self):
        return [row for row in self.entries if isinstance(row, InputRow)]

    @property
    def texts(self):
        return [row.text for row in self.rows]

    @property
    def times(self):
        return [None if row.time is None else format_iso_timestamp(row.time) for row in self.rows]

    @property
    def contexts(self):
        return [row.details.context for row in self.rows]

    @property
    def platforms(self):
        return {row.details.platform for row in self.rows}

    @property
    def labels(self):
        return [row.label for row in self.rows]

    @property
    def triples(self):
        return [(row.source_id, row.text, row.label) for row in self.rows]

    @property
    def rejected_lines(self):
        return [line.line for line in self.entries if isinstance(line, RejectedLine)]

    @property
    def notices(self):
        return " ".join(
            str(notice.message) for notice in self.entries if isinstance(notice, FileNotice)
        )


@pytest.fixture(scope="session")
def read_path():
    def read_entries(path, task=HATE, **options):
        return CollectedReadOutput(list(read_files([path], task, ReadOptions(**options))))

    return read_entries


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes bytes, text, an object as JSON, or a list as JSON Lines."""

    def write_content(content, name):
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_content


@pytest.fixture
def read_content(write_file, read_path):
    def write_and_read(content, name="tweets.csv", task=HATE, **options):
        return read_path(write_file(content, name), task, **options)

    return write_and_read
