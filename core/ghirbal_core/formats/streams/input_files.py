"""The files of one import, each with a distinct name, so that each can have its own options."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ghirbal_core.domain.rows import FileNotice
from ghirbal_core.formats.streams.sources import ByteSource, find_sources
from ghirbal_resources.messages import GhirbalError

# A directory or archive with more files is one input, such as a tool's file for each annotation.
MAX_LISTED_MEMBERS = 50


@dataclass(frozen=True)
class InputFile:
    """The file, directory or archive at `path`, or only its member at `member_index`."""

    path: Path
    root_name: str
    member_index: int | None = None
    member_name: str | None = None

    @property
    def name(self) -> str:
        return self.member_name or self.root_name

    def iter_sources(self) -> Iterator[ByteSource | FileNotice]:
        """Yield the streams to read. Each notice belongs to the member that follows it."""
        index = 0
        for source in find_sources(self.path, self.root_name):
            if self.member_index in (None, index):
                yield source
            index += isinstance(source, ByteSource)
            if self.member_index is not None and index > self.member_index:
                return


def name_input_files(paths: Sequence[Path]) -> list[InputFile]:
    """Return an input for each of `paths`. A name that repeats is preceded by its directory's."""
    names = [path.resolve().name if path.is_dir() else path.name for path in paths]
    name_counts = Counter(names)
    used_name_counts: Counter[str] = Counter()
    input_files = []
    for path, name in zip(paths, names, strict=True):
        if name_counts[name] > 1:
            name = f"{path.absolute().parent.name}/{name}"
        used_name_counts[name] += 1
        count = used_name_counts[name]
        input_files.append(InputFile(path, name if count == 1 else f"{count}/{name}"))
    return input_files


def list_input_files(paths: Sequence[Path]) -> list[InputFile]:
    """Return an input for each file in `paths`, and for each member of a directory or archive."""
    return [
        member for input_file in name_input_files(paths) for member in _list_members(input_file)
    ]


def _list_members(input_file: InputFile) -> list[InputFile]:
    # An error is raised again when `input_file` is previewed, where it can be shown.
    with suppress(GhirbalError):
        sources = (source for source in input_file.iter_sources() if isinstance(source, ByteSource))
        names = [source.name for source in islice(sources, MAX_LISTED_MEMBERS + 1)]
        if 1 < len(names) <= MAX_LISTED_MEMBERS:
            return [
                InputFile(input_file.path, input_file.root_name, index, name)
                for index, name in enumerate(names)
            ]
    return [input_file]
