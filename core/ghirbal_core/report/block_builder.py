"""Builds a report's blocks in one language, masking every text that comes from a post."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from babel.lists import format_list

from ghirbal_core.report.document import HeadingBlock, ParagraphBlock, TableBlock
from ghirbal_resources.messages import Message

MAX_TABLE_ROWS = 14  # a longer table continues as another one, so that each fits on a page

type TableCell = Message | str | int


def isolate_name(name: str) -> str:
    """Wrap `name` in a bidi isolate, so that it cannot reorder the adjacent text."""
    return f"\u2068{name}\u2069"


@dataclass(frozen=True)
class BlockBuilder:
    language: str
    anonymise_text: Callable[[str], str]

    def format_value(self, value: TableCell) -> str:
        if isinstance(value, Message):
            return value.render_text(self.language)
        return value if isinstance(value, str) else f"{value:,}"

    def format_words(self, words: Iterable[str]) -> str:
        return isolate_name(" · ".join(map(self.anonymise_text, words)))

    def join_values(self, values: Iterable[TableCell]) -> str:
        return ("؛ " if self.language == "ar" else "; ").join(map(self.format_value, values))

    def join_alternatives(self, names: Sequence[str]) -> str:
        quoted_names = [self.format_value(Message("“{name}”", name=name)) for name in names]
        return format_list(quoted_names, "or", self.language)

    def build_heading(self, message: Message, level: int = 2) -> HeadingBlock:
        return HeadingBlock(self.format_value(message), level)

    def build_paragraph(
        self,
        *sentences: Message,
        lead: Message | None = None,
        muted: bool = False,
        keep_with_next: bool = False,
    ) -> ParagraphBlock:
        text = " ".join(map(self.format_value, sentences))
        return ParagraphBlock(text, muted, self.format_value(lead or ""), keep_with_next)

    def iter_tables(
        self,
        header: Sequence[TableCell],
        rows: Iterable[Sequence[TableCell]],
        *caption: Message,
    ) -> Iterator[TableBlock]:
        for batch in batched(rows, MAX_TABLE_ROWS, strict=False):
            yield TableBlock(
                list(map(self.format_value, header)),
                [list(map(self.format_value, row)) for row in batch],
                " ".join(map(self.format_value, caption)),
            )
