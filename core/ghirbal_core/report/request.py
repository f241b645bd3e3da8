"""What a report is asked to cover, and the names of its files."""

from dataclasses import dataclass
from pathlib import Path

from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class ReportRequest:
    language: str = "en"
    item_filter: ItemFilter = NO_FILTER
    topic_names: tuple[str, ...] = ()  # the report covers the posts in any of them
    unit: PeriodUnit | None = None
    quoted_ids: tuple[int, ...] = ()  # item ids
    shows_obscene_words: bool = False


def get_workbook_path(report_path: Path) -> Path:
    return report_path.with_name(f"{report_path.stem}-figures.xlsx")


def is_pdf_path(path: Path) -> bool:
    """Return whether `path` ends in .pdf. Raise unless its suffix is .pdf, .html or .htm."""
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise GhirbalError("A report's name ends in .html or .pdf, unlike {file}.", file=path.name)
    return path.suffix.lower() == ".pdf"
