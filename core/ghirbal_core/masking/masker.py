"""The masker that exports, their preview and the report share."""

import re
from collections.abc import Callable, Iterable
from operator import attrgetter

from ghirbal_core.masking.folding import fold_text, get_source_offsets
from ghirbal_core.masking.handles import NameIndex, find_handles
from ghirbal_core.masking.links import find_emails, find_links
from ghirbal_core.masking.numbers import find_numbers
from ghirbal_core.masking.spans import IdentifierKind, IdentifierSpan

# Most posts hold only these two forms. Removing them first lets every detector exit early.
_PLAIN_IDENTIFIER = re.compile(
    r"@(?<!\S@)[a-z_][a-z0-9_]*+(?=:?(?:\s(?!\.)|$))|https?://[a-z0-9./]++(?<![./])(?=\s|$)"
)


def _skip_keycap_marks(text: str, offset: int) -> int:
    """Return `offset` moved past the marks that make the digit before it an emoji."""
    while text.startswith(("\ufe0f", "\u20e3"), offset):
        offset += 1
    return offset


class TextMasker:
    """Replaces handles, links, email addresses, phone numbers, long ids and `author_names`.

    Every other character of a text is kept as it is.
    """

    def __init__(self, author_names: Iterable[str] = ()) -> None:
        self._name_index = NameIndex(author_names)

    def find_identifiers(self, text: str) -> list[IdentifierSpan]:
        """Return the disjoint spans of `text` that hold an identifier, in order."""
        folded_text = fold_text(text)
        candidates = []

        def remove_plain_identifier(match: re.Match[str]) -> str:
            kind = IdentifierKind.ACCOUNT if match[0][0] == "@" else IdentifierKind.LINK
            candidates.append(IdentifierSpan(*match.span(), kind))
            return "\n" * len(match[0])

        remaining_text = _PLAIN_IDENTIFIER.sub(remove_plain_identifier, folded_text)
        detectors = (
            find_emails,
            find_links,
            find_handles,
            find_numbers,
            self._name_index.find_names,
        )
        candidates += [span for detect in detectors for span in detect(remaining_text)]
        spans: list[IdentifierSpan] = []
        # Overlapping spans merge under the kind of the first. Ties follow the order of `detectors`.
        for span in sorted(candidates, key=attrgetter("start")):
            if spans and span.start < spans[-1].end:
                spans[-1] = spans[-1]._replace(end=max(spans[-1].end, span.end))
            else:
                spans.append(span)
        offsets = get_source_offsets(text, folded_text) if spans else ()
        return [
            IdentifierSpan(offsets[start], _skip_keycap_marks(text, offsets[end - 1] + 1), kind)
            for start, end, kind in spans
        ]

    def mask_text(self, text: str, get_placeholder: Callable[[IdentifierKind], str] = str) -> str:
        parts, offset = [], 0
        for start, end, kind in self.find_identifiers(text):
            parts += [text[offset:start], get_placeholder(kind)]
            offset = end
        return "".join(parts) + text[offset:]
