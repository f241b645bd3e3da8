"""Character folding, so that detectors match styled digits and letters and skip hidden marks."""

import unicodedata
from collections.abc import Sequence

import regex

# Zero-width characters, variation selectors, the keycap mark of emoji digits, and controls.
_IGNORED_CHARACTER = regex.compile(
    r"[[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Me}\p{Cc}\u0332-\u0338]--\s]", regex.V1
)
_DASH = regex.compile(r"[\p{Pd}\u2212]")
_PUNCTUATION_FOLDS = {"。": ".", "｡": ".", "٫": ".", "٬": ",", "⁄": "/", "∕": "/", "➕": "+"}


class _FoldingTable(dict[int, str | None]):
    """A `str.translate` table that maps each character to one character or to nothing."""

    def __missing__(self, code_point: int) -> str | None:
        self[code_point] = folded = _fold_character(chr(code_point))
        return folded


def _fold_character(character: str) -> str | None:
    if _IGNORED_CHARACTER.match(character):
        return None
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    if _DASH.match(character):
        return "-"
    compatible = _PUNCTUATION_FOLDS.get(character) or unicodedata.normalize("NFKC", character)
    return compatible.lower()[0] if len(compatible) == 1 else character


_FOLDING_TABLE = _FoldingTable()


def fold_text(text: str) -> str:
    """Return `text` in lower case, with ASCII digits and punctuation and no hidden marks."""
    return text.translate(_FOLDING_TABLE)


def get_source_offsets(text: str, folded_text: str) -> Sequence[int]:
    """Return the offset in `text` of each character of `folded_text`."""
    if len(text) == len(folded_text):
        return range(len(text))
    return [offset for offset, character in enumerate(text) if _FOLDING_TABLE[ord(character)]]
