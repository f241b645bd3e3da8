"""Streaming of a JSON file's values: its lines, or the elements of its top-level arrays.

A value that is too long to hold in memory, such as a whole chat, is split into fragments. Each is a
valid value of the same schema, whose long array holds only some of the elements.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from ghirbal_core.domain.rows import RejectedLine
from ghirbal_core.formats.streams.decoding import TextSource
from ghirbal_core.formats.values import limits
from ghirbal_resources.messages import GhirbalError, Message


class JsonValue(NamedTuple):
    line: int  # where it starts
    value: Any
    is_fragment: bool = False
    is_continuation: bool = False  # a fragment after the first of its value


# Floats are kept as strings, to avoid a second rounding.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None, strict=False)
_IGNORED_TEXT_PATTERN = r"(?:[\s,;\ufeff\x1e]++|//[^\r\n]*+|```\w*+|window\.YTD\.[\w.]++\s*+=)*+"
_IGNORED_TEXT = re.compile(_IGNORED_TEXT_PATTERN)
_JSON_START = re.compile(
    _IGNORED_TEXT_PATTERN + r'(?:\[\s*(?:\{|\]|"[^\r\n]*"\s*[,\]])|\{\s*"[^"\r\n]*"\s*:)'
)
_MULTILINE_VALUE_START = re.compile(
    r"\[|\{\s*?[\r\n]|[^\r\n]*(?:[\[{]|[^}\s],)[ \t]*[\r\n]++(?!\{\")"
)
_OBJECT_ARRAY_START = re.compile(r"\[\s*+\{")
_INCOMPLETE_TOKEN = re.compile(r"[\w.+\\-]{0,12}\s*\Z")  # a partial number, literal or escape
_TOO_LONG = object()
_CHUNK_SIZE = 2**20
_HEAD_SIZE = 2**16
_SPLIT_LENGTH = 2**22  # characters; a longer value is split into fragments
_FRAGMENT_LENGTH = 2**18
# The `data` of X's API can be read only together with the `includes` that follow it.
_UNSPLIT_KEYS = ("data", "includes")


def is_json(source: TextSource) -> bool:
    has_json_suffix = source.suffix in (".json", ".jsonl", ".ndjson")
    return has_json_suffix or _JSON_START.match(source.read_head(_HEAD_SIZE)) is not None


def iter_json_values(source: TextSource) -> Iterator[JsonValue | RejectedLine]:
    head = source.read_head(_HEAD_SIZE)
    if _MULTILINE_VALUE_START.match(head, _skip_ignored_text(head, 0)) or _is_one_long_line(source):
        with source.open_stream() as stream:
            yield from _StreamingJsonParser(source, stream).iter_values()
    else:
        yield from _iter_line_values(source)


def _is_one_long_line(source: TextSource) -> bool:
    with source.open_stream() as stream:
        return len(stream.readline(_SPLIT_LENGTH)) == _SPLIT_LENGTH


def _skip_ignored_text(text: str, position: int) -> int:
    match = _IGNORED_TEXT.match(text, position)
    return match.end() if match else position


def _decode_value(text: str, start: int) -> tuple[Any, int]:
    """Return the value at `start` and its end offset. Raise RecursionError if nested too deeply."""
    value, end = _DECODER.raw_decode(text, start)
    if text.count("{", start, end) + text.count("[", start, end) > limits.MAX_JSON_DEPTH:
        level = [value]
        for _ in range(limits.MAX_JSON_DEPTH):
            level = [
                child
                for parent in level
                if isinstance(parent, dict | list)
                for child in (parent.values() if isinstance(parent, dict) else parent)
            ]
            if not level:
                break
        if any(isinstance(child, dict | list) for child in level):
            raise RecursionError
    return value, end


def _build_depth_error(source: TextSource, line_number: int) -> GhirbalError:
    return GhirbalError(
        "{file}, line {line}: the JSON is nested deeper than the limit of {limit} levels.",
        file=source.name,
        line=line_number,
        limit=limits.MAX_JSON_DEPTH,
    )


def _iter_line_values(source: TextSource) -> Iterator[JsonValue | RejectedLine]:
    source.check_line_count()
    for line_number, line in enumerate(source.iter_lines(limits.MAX_JSON_VALUE_LENGTH), 1):
        position = 0 if line[0] == "{" else _skip_ignored_text(line, 0)
        try:
            while position < len(line):
                value, position = _decode_value(line, position)
                yield JsonValue(line_number, value)
                position = _skip_ignored_text(line, position)
        except ValueError:
            yield RejectedLine(
                source.name, line_number, Message("It is not valid JSON, or is cut short.")
            )
        except RecursionError:
            raise _build_depth_error(source, line_number) from None


def _remove_records(value: Any) -> Any:
    """Return `value` with each of its arrays of objects emptied."""
    if isinstance(value, dict):
        return {key: _remove_records(child) for key, child in value.items()}
    return [] if isinstance(value, list) and value and isinstance(value[0], dict) else value


class _StreamingJsonParser:
    """Parses values that may span lines, buffering about one value at a time."""

    def __init__(self, source: TextSource, stream: IO[str]) -> None:
        self._source = source
        self._stream = stream
        self._buffer = ""
        self._position = 0
        self._line_number = 1
        self._offset = 0  # characters consumed

    def iter_values(self) -> Iterator[JsonValue | RejectedLine]:
        in_array, token_count = False, 0
        while character := self._peek_character():
            token_count += 1
            if token_count > (self._source.max_line_count or token_count):
                raise self._source.build_line_count_error()
            if character == ("]" if in_array else "["):
                in_array = not in_array
                self._skip_character()
                continue
            line_number = self._line_number
            try:
                for index, entry in enumerate(self._iter_fragments(0)):
                    yield entry._replace(is_continuation=True) if index else entry
            except EOFError:
                break
            except RecursionError:
                raise _build_depth_error(self._source, line_number) from None
        if character or in_array:
            yield RejectedLine(
                self._source.name, self._line_number, Message("The file is cut short here.")
            )

    def _iter_fragments(self, depth: int) -> Iterator[JsonValue]:
        """Yield the next value whole, or in fragments if it holds a long array of objects."""
        if depth > limits.MAX_JSON_DEPTH:
            raise RecursionError
        character, line_number = self._peek_character(), self._line_number
        value = self._parse_value(_SPLIT_LENGTH)
        if value is not _TOO_LONG:
            yield JsonValue(line_number, value)
        elif character == "{":
            yield from self._iter_object_fragments(depth)
        elif _OBJECT_ARRAY_START.match(self._buffer, self._position):
            yield from self._iter_array_fragments(depth)
        else:
            yield JsonValue(line_number, self._parse_value())

    def _iter_object_fragments(self, depth: int) -> Iterator[JsonValue]:
        """Yield fragments that each repeat the members before the long one, except for records."""
        line_number = self._line_number
        members: dict[str, Any] = {}
        is_split, has_new_members, retained_length = False, False, 0
        self._skip_character()
        while self._peek_character() != "}":
            start_offset, key = self._offset, self._parse_key()
            children = (
                [JsonValue(line_number, self._parse_value())]
                if key in _UNSPLIT_KEYS
                else self._iter_fragments(depth + 1)
            )
            for child in children:
                if not child.is_fragment:
                    members[key], has_new_members = child.value, True
                    retained_length += self._offset - start_offset
                    continue
                yield JsonValue(child.line, members | {key: child.value}, True)
                if has_new_members:
                    members = _remove_records(members)
                members[key] = _remove_records(child.value)
                is_split, has_new_members = True, False
            if retained_length > limits.MAX_JSON_VALUE_LENGTH:
                raise self._source.build_length_error(line_number, limits.MAX_JSON_VALUE_LENGTH)
        self._skip_character()
        if has_new_members or not is_split:
            yield JsonValue(line_number, members, is_split)

    def _iter_array_fragments(self, depth: int) -> Iterator[JsonValue]:
        elements: list[Any] = []
        self._skip_character()
        line_number, start_offset = self._line_number, self._offset
        try:
            while self._peek_character() != "]":
                for element in self._iter_fragments(depth + 1):
                    line_number = line_number if elements else element.line
                    elements.append(element.value)
                    if element.is_fragment or self._offset - start_offset > _FRAGMENT_LENGTH:
                        yield JsonValue(line_number, elements, True)
                        elements, start_offset = [], self._offset
        except EOFError:
            yield JsonValue(line_number, elements, True)
            raise
        self._skip_character()
        yield JsonValue(line_number, elements, True)

    def _parse_key(self) -> str:
        key = self._parse_value()
        if not (character := self._peek_character()):
            raise EOFError
        if character != ":" or not isinstance(key, str):
            raise self._build_syntax_error()
        self._skip_character()
        self._peek_character()
        return key

    def _skip_character(self) -> None:
        self._advance_position(self._position + 1)

    def _peek_character(self) -> str:
        while (start := _skip_ignored_text(self._buffer, self._position)) >= len(self._buffer) - 64:
            if not self._fill_buffer():
                break
        self._advance_position(start)
        return self._buffer[start : start + 1]

    def _parse_value(self, max_length: int | None = None) -> Any:
        """Return the next value, or `_TOO_LONG` if it is incomplete after `max_length`."""
        while True:
            try:
                value, end = _decode_value(self._buffer, self._position)
            except json.JSONDecodeError as error:
                is_incomplete = _INCOMPLETE_TOKEN.match(error.doc, error.pos)
                if not is_incomplete and not error.msg.startswith("Unterminated"):
                    self._advance_position(error.pos)
                    raise self._build_syntax_error() from error
                if max_length and len(self._buffer) - self._position >= max_length:
                    return _TOO_LONG
                if not self._fill_buffer():
                    raise EOFError from error
            except ValueError as error:
                raise self._build_syntax_error() from error
            else:
                self._advance_position(end)
                return value

    def _build_syntax_error(self) -> GhirbalError:
        return GhirbalError(
            "{file}, line {line}: this is not valid JSON.",
            file=self._source.name,
            line=self._line_number,
        )

    def _advance_position(self, position: int) -> None:
        self._line_number += self._buffer.count("\n", self._position, position)
        self._offset += position - self._position
        self._position = position

    def _fill_buffer(self) -> bool:
        """Read another chunk; return False at EOF.

        The buffer doubles, so parsing takes linear time.
        """
        buffered_length = len(self._buffer) - self._position
        if buffered_length > limits.MAX_JSON_VALUE_LENGTH:
            raise self._source.build_length_error(self._line_number, limits.MAX_JSON_VALUE_LENGTH)
        chunk = self._stream.read(
            min(
                max(_CHUNK_SIZE, buffered_length),
                limits.MAX_JSON_VALUE_LENGTH + 1 - buffered_length,
            )
        )
        if chunk:
            self._buffer = self._buffer[self._position :] + chunk
            self._position = 0
        return bool(chunk)
