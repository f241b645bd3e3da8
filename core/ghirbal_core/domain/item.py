"""A stored post, and the import that added it."""

from dataclasses import dataclass

from ghirbal_core.domain.rows import ItemMetadata
from ghirbal_models.text.forms import join_claim


@dataclass(frozen=True, slots=True)
class Item:
    id: int
    import_id: int
    text: str
    source_id: str | None
    time: int | None
    details: ItemMetadata

    @property
    def model_input(self) -> str:
        """The text to classify, preceded by the item's claim if it has one."""
        return join_claim(self.text, self.details.claim)


@dataclass(frozen=True)
class ImportRecord:
    id: int
    uuid: str
    time: int
    name: str
    added_count: int
    duplicate_count: int
    rejected_count: int
    author: str | None
