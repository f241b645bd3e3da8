"""Encoding detection, and decoding of byte streams to lines of text."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO

from ghirbal_core.formats.streams.sources import ByteSource, build_unsupported_format_error
from ghirbal_core.formats.values.text_repair import replace_lone_surrogates
from ghirbal_resources.messages import GhirbalError

# With no restriction on candidates, chardet misdetects short files as rare encodings.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1256", "iso8859-6", "cp720", "cp1252", "cp1251", "cp1255"),
)
_SAMPLE_BYTES = 1_000_000
_MAX_SCANNED_CHUNKS = 30
# Links and ids are the same in every encoding, and long ASCII runs would dominate detection.
_LONG_ASCII_RUN = re.compile(rb"([\t\n\r -~]{12})[\t\n\r -~]+([\t\n\r -~]{12})")
# UTF-8 with a damaged byte scores below this as any encoding, and would decode to mojibake.
_MIN_CONFIDENCE = 0.002


@dataclass(frozen=True)
class TextSource:
    """A named text stream that can be opened repeatedly. Line endings are not translated."""

    name: str
    suffix: str
    open_stream: Callable[[], AbstractContextManager[IO[str]]]
    max_line_count: int | None = None  # set for a compressed stream

    def iter_lines(self, max_length: int) -> Iterator[str]:
        max_line_count = self.max_line_count or sys.maxsize
        with self.open_stream() as stream:
            for line_number, line in enumerate(
                iter(partial(stream.readline, max_length + 1), ""), 1
            ):
                if len(line) > max_length:
                    raise self.build_length_error(line_number, max_length)
                if line_number > max_line_count:
                    raise self.build_line_count_error()
                yield line

    def check_line_count(self) -> None:
        """Raise before any row is read if the start of the stream exceeds `max_line_count`."""
        if self.max_line_count is None:
            return
        line_count = 0
        with self.open_stream() as stream:
            for chunk in islice(iter(partial(stream.read, 2**20), ""), _MAX_SCANNED_CHUNKS):
                line_count += chunk.count("\n") + chunk.count("\r") - chunk.count("\r\n")
                if line_count > self.max_line_count:
                    raise self.build_line_count_error()

    def build_line_count_error(self) -> GhirbalError:
        return GhirbalError(
            "{file} unpacks to more than {limit:,} lines, the limit for a file of its size.",
            file=self.name,
            limit=self.max_line_count,
        )

    def read_head(self, size: int) -> str:
        with self.open_stream() as stream:
            return stream.read(size)

    def build_length_error(self, line_number: int, max_length: int) -> GhirbalError:
        return GhirbalError(
            "{file}, line {line}: a single entry is longer than the limit of {limit:,} characters.",
            file=self.name,
            line=line_number,
            limit=max_length,
        )


def decode_source(source: ByteSource) -> TextSource:
    sample = _LONG_ASCII_RUN.sub(rb"\1\2", source.read_head(_SAMPLE_BYTES))
    import chardet  # deferred: few files need it

    detection = chardet.detect(sample, include_encodings=_ENCODINGS)
    encoding = "utf-8" if detection["encoding"] == "ascii" else detection["encoding"]
    if encoding is None:
        raise build_unsupported_format_error(source.name)
    if encoding != "utf-8" and detection["confidence"] < _MIN_CONFIDENCE:
        raise GhirbalError(
            "{file} is damaged, or mixes encodings. Save it again as UTF-8.", file=source.name
        )

    @contextmanager
    def open_text() -> Iterator[IO[str]]:
        with source.open_stream() as stream:
            yield io.TextIOWrapper(stream, encoding, errors="replace", newline="")

    return TextSource(source.name, source.suffix, open_text, source.max_line_count)


def build_pasted_source(name: str, text: str) -> TextSource:
    text = replace_lone_surrogates(text).removeprefix("\ufeff")
    return TextSource(name, ".txt", lambda: io.StringIO(text, newline=""))
