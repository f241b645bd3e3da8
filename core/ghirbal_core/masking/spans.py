"""The value type that the identifier detectors yield."""

from enum import StrEnum
from typing import NamedTuple


class IdentifierKind(StrEnum):
    """A kind of identifier. Its value is its placeholder in an export."""

    ACCOUNT = "@USER"
    LINK = "URL"
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    NUMBER = "NUMBER"  # a post id, an account number or coordinates


class IdentifierSpan(NamedTuple):
    start: int
    end: int
    kind: IdentifierKind
