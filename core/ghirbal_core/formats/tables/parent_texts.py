"""A bounded cache of recent posts' texts, which supplies the context of their replies."""

from collections import OrderedDict
from collections.abc import Hashable

_MAX_ENTRY_COUNT = 100_000
_MAX_TOTAL_LENGTH = 20_000_000  # characters


class ParentTextCache:
    def __init__(self) -> None:
        self._texts: OrderedDict[Hashable, str] = OrderedDict()
        self._total_length = 0

    def add_text(self, key: Hashable, text: str) -> None:
        self._total_length += len(text) - len(self._texts.pop(key, ""))
        self._texts[key] = text
        while len(self._texts) > _MAX_ENTRY_COUNT or self._total_length > _MAX_TOTAL_LENGTH:
            self._total_length -= len(self._texts.popitem(last=False)[1])

    def get_text(self, key: Hashable) -> str | None:
        return self._texts.get(key)
