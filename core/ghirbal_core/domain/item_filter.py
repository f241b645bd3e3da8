"""The filter value that every screen and command applies to a project's items."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from ghirbal_resources.messages import GhirbalError

NO_REVIEWER = ""  # as a filter's reviewer: labels imported with nobody named
NO_PLATFORM = ""  # the platform of an item whose source names none


@dataclass(frozen=True)
class SavedSearch:
    """A topic: a named search. `excluded_forms` are word forms that `query` must not match."""

    name: str
    query: str
    excluded_forms: frozenset[str] = frozenset()

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "query": self.query,
            "excluded_forms": sorted(self.excluded_forms),
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> SavedSearch:
        return cls(value["name"], value["query"], frozenset(value["excluded_forms"]))


@dataclass(frozen=True)
class ItemFilter:
    """An item must meet every condition that is set. Days are in the project's time zone."""

    query: str = ""
    excluded_forms: frozenset[str] = frozenset()  # word forms that `query` must not match
    is_exact: bool = False  # `query` has no operators, and its words are not inflected
    topic: str | None = None  # the name of a `SavedSearch`
    platform: str | None = None
    since: date | None = None  # the first day
    before: date | None = None  # the day after the last
    similar_to_id: int | None = None  # only the items most similar to this item
    queue: int | None = None  # a `ReviewQueue`
    label: str | None = None
    reviewer: str | None = None
    import_id: int | None = None
    risk_range: tuple[float, float] | None = None  # includes both ends
    levantine: bool | None = None

    def __post_init__(self) -> None:
        if self.since and self.before and self.since >= self.before:
            raise GhirbalError(
                "The date range is empty: since ({since}) must precede before ({before}).",
                since=self.since.isoformat(),
                before=self.before.isoformat(),
            )

    @property
    def uses_word_index(self) -> bool:
        return bool(self.query.strip() or self.topic) or self.similar_to_id is not None

    def with_scope(self, scope: ItemFilter) -> ItemFilter:
        """Return a copy with the topic, platform and date range of `scope`."""
        return replace(
            self, topic=scope.topic, platform=scope.platform, since=scope.since, before=scope.before
        )


NO_FILTER = ItemFilter()
