"""Resolution of files, directories and archives to the byte streams that they contain."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ghirbal_core.domain.rows import FileNotice
from ghirbal_core.formats.streams.file_selection import partition_data_files
from ghirbal_core.formats.values import limits
from ghirbal_resources.messages import GhirbalError, Message

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_MEMBER_NAMES = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARCHIVE_NOTES_FILENAME = "note-tweet.js"


@dataclass(frozen=True)
class ByteSource:
    """A named byte stream that can be opened repeatedly."""

    name: str
    open_stream: Callable[[], AbstractContextManager[IO[bytes]]]
    disk_size: int  # bytes of the file on disk, or of its outermost archive
    archive_depth: int = 0  # how many archives enclose it
    notes_source: ByteSource | None = None  # the long posts of a personal archive
    max_line_count: int | None = None  # None if the stream is not compressed

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    def read_head(self, size: int) -> bytes:
        with self.open_stream() as stream:
            return stream.read(size)


@contextmanager
def translate_read_errors(name: str) -> Iterator[None]:
    """Translate I/O and archive exceptions to a `GhirbalError` that includes the file `name`."""
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise build_damaged_file_error(name) from error
    except FileNotFoundError as error:
        raise GhirbalError("There is no file called {file}.", file=error.filename) from error
    except OSError as error:
        raise GhirbalError(
            "{file} cannot be read: {cause}.", file=name, cause=error.strerror or error
        ) from error


def build_damaged_file_error(name: str) -> GhirbalError:
    return GhirbalError("{file} is damaged or incomplete.", file=name)


def build_password_protected_error(name: str) -> GhirbalError:
    return GhirbalError("{file} is protected by a password. Save a copy without one.", file=name)


def find_sources(path: Path, name: str) -> Iterator[ByteSource | FileNotice]:
    """Yield the streams of the file or directory at `path`. Their names start with `name`."""
    with translate_read_errors(name):
        if not path.is_dir():
            source = _build_file_source(path, name)
            if (
                notes_path := path.with_name(_ARCHIVE_NOTES_FILENAME)
            ).is_file() and path.suffix == ".js":
                source = replace(
                    source, notes_source=_build_file_source(notes_path, notes_path.name)
                )
            yield from _expand_source(source)
            return
        files_by_name = {
            file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()
        }
        members = {
            member_name: _build_file_source(file, f"{name}/{member_name}")
            for member_name, file in files_by_name.items()
        }
        for member in _iter_readable_members(name, members):
            yield from [member] if isinstance(member, FileNotice) else _expand_source(member)


def _compute_size_limit(source: ByteSource) -> int:
    ratio_limit = max(
        limits.COMPRESSION_RATIO_EXEMPT_BYTES, limits.MAX_COMPRESSION_RATIO * source.disk_size
    )
    return min(limits.MAX_UNCOMPRESSED_BYTES, ratio_limit)


def _get_line_allowance(archive_source: ByteSource) -> int:
    return archive_source.max_line_count or limits.EXEMPT_LINE_COUNT + archive_source.disk_size


def _compute_member_line_limit(
    archive_source: ByteSource, entry: zipfile.ZipInfo, total_size: int
) -> int:
    """Return one line per compressed byte of `entry`, plus its share of the archive's allowance."""
    share = entry.file_size / max(1, total_size)
    return 1 + entry.compress_size + round(share * _get_line_allowance(archive_source))


def check_uncompressed_size(
    source: ByteSource, size: int, max_size: int = limits.MAX_UNCOMPRESSED_BYTES
) -> None:
    limit = min(max_size, _compute_size_limit(source))
    if size > limit:
        raise GhirbalError(
            "{file} unpacks to more than {megabytes:,} MB, the limit for a file of its size.",
            file=source.name,
            megabytes=limit // 10**6,
        )


def _build_file_source(path: Path, name: str) -> ByteSource:
    # A name that is not valid in the system's encoding must still be storable and printable.
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    if path.exists() and not path.is_file():
        raise GhirbalError("{file} is not an ordinary file. Save it as one first.", file=name)
    return ByteSource(name, lambda: path.open("rb"), path.stat().st_size)


def _iter_readable_members(
    directory_name: str, members: Mapping[str, ByteSource]
) -> Iterator[ByteSource | FileNotice]:
    readable_paths, skipped_paths = partition_data_files(members)
    if not readable_paths:
        raise GhirbalError("{file} holds no file of a kind that can be read.", file=directory_name)
    if skipped_paths:
        message = Message(
            "Files of other kinds were left out: {count:,}, such as {name}.",
            count=len(skipped_paths),
            name=skipped_paths[0].name,
        )
        yield FileNotice(directory_name, message)
    for path in readable_paths:
        notes_source = (
            members.get(str(path.with_name(_ARCHIVE_NOTES_FILENAME)))
            if path.suffix == ".js"
            else None
        )
        yield replace(members[str(path)], notes_source=notes_source)


def _expand_source(source: ByteSource) -> Iterator[ByteSource | FileNotice]:
    with translate_read_errors(source.name):
        if source.archive_depth > limits.MAX_ARCHIVE_DEPTH:
            raise GhirbalError(
                "{file} lies inside more than {limit} archives. Unpack it first.",
                file=source.name,
                limit=limits.MAX_ARCHIVE_DEPTH,
            )
        signature = source.read_head(4)
        if signature.startswith(b"\x1f\x8b"):
            _check_gzip_size(source)
            opener = partial(_open_gzip, source)
            yield from _expand_source(
                replace(
                    source,
                    open_stream=opener,
                    archive_depth=source.archive_depth + 1,
                    max_line_count=_get_line_allowance(source),
                )
            )
        elif signature in ZIP_SIGNATURES:
            yield from _expand_zip(source)
        else:
            yield source


def _expand_zip(source: ByteSource) -> Iterator[ByteSource | FileNotice]:
    with source.open_stream() as stream, zipfile.ZipFile(stream) as archive:
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        size = sum(entry.file_size for entry in entries.values())
        if not _WORKBOOK_MEMBER_NAMES.isdisjoint(entries):
            check_uncompressed_size(source, size, limits.MAX_WORKBOOK_BYTES)
            yield source
            return
        if "[Content_Types].xml" in entries:
            raise build_unsupported_format_error(source.name)
        check_uncompressed_size(source, size)
        members = {
            str(PurePosixPath(name)): ByteSource(
                f"{source.name}/{name}",
                partial(_open_member, archive, entry, source.name),
                source.disk_size,
                source.archive_depth + 1,
                max_line_count=_compute_member_line_limit(source, entry, size),
            )
            for name, entry in entries.items()
        }
        for member in _iter_readable_members(source.name, members):
            yield from [member] if isinstance(member, FileNotice) else _expand_source(member)


def build_unsupported_format_error(name: str) -> GhirbalError:
    return GhirbalError(
        "{file} is not a kind of file that can be read. "
        "Use CSV, text, a workbook, JSON or Parquet.",
        file=name,
    )


def _open_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> IO[bytes]:
    try:
        return archive.open(entry)
    except NotImplementedError as error:
        raise GhirbalError(
            "{file} is packed in a way that cannot be read. Unpack it first.", file=name
        ) from error
    except RuntimeError as error:
        raise build_password_protected_error(name) from error


def _check_gzip_size(source: ByteSource) -> None:
    """Reject a decompression bomb before any row is read.

    The size in the gzip trailer is only a hint: it is wrong in a truncated file.
    """
    with source.open_stream() as compressed_stream:
        compressed_stream.seek(-4, io.SEEK_END)
        declared_size = int.from_bytes(compressed_stream.read(4), "little")
    if declared_size > _compute_size_limit(source):
        with _open_gzip(source) as stream:
            stream.seek(0, io.SEEK_END)


@contextmanager
def _open_gzip(source: ByteSource) -> Iterator[IO[bytes]]:
    with (
        source.open_stream() as compressed_stream,
        gzip.GzipFile(fileobj=compressed_stream) as stream,
    ):
        yield io.BufferedReader(_SizeLimitedStream(stream, source), 2**16)


class _SizeLimitedStream(io.RawIOBase):
    """Enforces the uncompressed size limit while reading, since gzip's declared size
    is unreliable.
    """

    def __init__(self, stream: gzip.GzipFile, source: ByteSource) -> None:
        self._stream = stream
        self._source = source

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_END:
            while self.read(2**20):
                pass
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        size = self._stream.readinto(buffer)
        check_uncompressed_size(self._source, self._stream.tell())
        return size
