"""The translated blocks of a report. Every string in them is plain text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element


@dataclass(frozen=True)
class HeadingBlock:
    text: str
    level: int = 2


@dataclass(frozen=True)
class ParagraphBlock:
    text: str
    muted: bool = False
    lead: str = ""  # shown in bold before `text`
    keep_with_next: bool = False  # no page break after it


@dataclass(frozen=True)
class QuoteBlock:
    text: str
    right_to_left: bool


@dataclass(frozen=True)
class StatisticsBlock:
    statistics: Sequence[tuple[str, str]]  # (value, caption)


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""  # below the table, on the same page


@dataclass(frozen=True)
class ChartBlock:
    name: str
    svg: Element
    caption: str


@dataclass(frozen=True)
class PageBreakBlock:
    """The next block starts a new page."""


ReportBlock = (
    HeadingBlock
    | ParagraphBlock
    | QuoteBlock
    | StatisticsBlock
    | TableBlock
    | ChartBlock
    | PageBreakBlock
)


@dataclass(frozen=True)
class ReportDocument:
    title: str
    language: str
    blocks: Sequence[ReportBlock]

    @property
    def right_to_left(self) -> bool:
        return self.language == "ar"
