"""The table of post properties from AbdelHamid's thesis (2023), known by its initials, FIRMTH."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal_core.domain.item import Item

PROPERTY_CODES = ("F", "I", "R", "M", "T", "H", "FIRM", "FIRMTH")
_MENTION_PATTERN = re.compile(r"(?<!\w)[@＠]\w")
_HASHTAG_PATTERN = re.compile(r"(?<![&/])[#＃]\d*[^\W\d]")


@dataclass(frozen=True)
class PropertyShare:
    value: float
    at_least: bool = False  # a lower bound: some properties of the union are unknown

    def to_json(self) -> dict[str, object]:
        return {"value": self.value, "at_least": self.at_least}


def _extract_properties(item: Item) -> tuple[bool | None, ...]:
    metadata = item.details
    return (
        None if metadata.likes is None else metadata.likes > 0,
        metadata.is_reply,
        None if metadata.retweets is None else metadata.retweets > 0,
        _MENTION_PATTERN.search(item.text) is not None,
        metadata.truncated,
        _HASHTAG_PATTERN.search(item.text) is not None,
    )


def compute_property_shares(items: Sequence[Item]) -> Mapping[str, PropertyShare | None]:
    """Return each property's share among the `items` for which it is known, or None if there are
    none.
    """
    table = np.array([_extract_properties(item) for item in items], dtype=float).reshape(-1, 6)
    shares: dict[str, PropertyShare | None] = {}
    for code in PROPERTY_CODES:
        values = table[:, [PROPERTY_CODES.index(letter) for letter in code]]
        is_true, is_missing = (values == 1).any(axis=1), np.isnan(values)
        is_known = ~is_missing.all(axis=1)
        is_lower_bound = bool((is_known & ~is_true & is_missing.any(axis=1)).any())
        shares[code] = (
            PropertyShare(float(is_true[is_known].mean()), is_lower_bound)
            if is_known.any()
            else None
        )
    return shares
