"""Normalisation and parsing of column names, labels, booleans, counts and ids."""

import re
import unicodedata
from decimal import Decimal

ASCII_DIGIT_TRANSLATION = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫٬", "01234567890123456789.,")
_ARABIC_LETTER_TRANSLATION = str.maketrans("ةىیک", "هييك", "ـ")
_WORD = re.compile(r"[^\W_]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIACRITIC = re.compile("[\u0300-\u036f\u064b-\u065f\u0670]")
_INVISIBLE_CHARACTER = re.compile("[\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:[,. ']\d{3})+")
_COUNT = re.compile(r"(\d{1,15}(?:\.\d{1,20})?(?:e\+?\d{1,2})?) ?([km]?)")
_SUFFIX_MULTIPLIERS = {"": 1, "k": 1_000, "m": 1_000_000}
_FLOAT = re.compile(r"\d{1,30}\.0+|\d(?:[.,]\d{1,30})?[eE]\+\d\d?|\d\.\d{1,30}[eE]\d\d")
_TEXT_ESCAPED_NUMBER = re.compile(r"""=?"(\d+)"|'(\d+)'?""")
_TRUE_STRINGS = {"1", "true", "yes", "y", "t", "نعم", "صح", "صحيح"}
_FALSE_STRINGS = {"0", "false", "no", "n", "f", "لا", "خطا"}
_BOOLEANS_BY_STRING = dict.fromkeys(_TRUE_STRINGS, True) | dict.fromkeys(_FALSE_STRINGS, False)
_MISSING_VALUES = {"", "nan", "nat", "null", "none", "na", "n/a", "#n/a", "<na>", "-"}
_INTEGER = re.compile(r"(-?\d+)(?:[.,]0+)?")


def normalise_cell(value: str) -> str:
    """Return `value` in NFKC with ASCII digits, without invisible characters or
    outer whitespace.
    """
    if not value.isascii():
        value = unicodedata.normalize("NFKC", _INVISIBLE_CHARACTER.sub("", value)).translate(
            ASCII_DIGIT_TRANSLATION
        )
    return value.strip()


def tokenise_name(value: str) -> list[str]:
    """Split `value` into case-folded words, without diacritics or punctuation."""
    value = unicodedata.normalize(
        "NFD", _CAMEL_CASE_BOUNDARY.sub(" ", normalise_cell(value)).casefold()
    )
    return _WORD.findall(_DIACRITIC.sub("", value).translate(_ARABIC_LETTER_TRANSLATION))


def canonicalise_name(value: str) -> str:
    """Return a key for `value` that is equal for all spellings of one name or label."""
    integer_match = _INTEGER.fullmatch(normalise_cell(value))
    return integer_match[1] if integer_match else "".join(tokenise_name(value))


def build_name_set(names: str) -> frozenset[str]:
    """Return the canonical forms of the space-separated `names`."""
    return frozenset(map(canonicalise_name, names.split()))


def is_missing_value(cell: str) -> bool:
    """Return whether `cell` is blank, or a program's spelling of null."""
    return len(cell) < 10 and cell.strip().lower() in _MISSING_VALUES


def parse_boolean(value: str) -> bool | None:
    return _BOOLEANS_BY_STRING.get(canonicalise_name(value))


def parse_count(value: str) -> int | None:
    """Parse a count such as `1200`, `1,200`, `1200.0` or `1.2K`. Return None if it is invalid."""
    if value.isdecimal() and len(value) < 16:
        return int(value)
    value = normalise_cell(value).lower()
    if _GROUPED_NUMBER.fullmatch(value):
        value = re.sub(r"\D", "", value)
    match = _COUNT.fullmatch(value)
    count = int(Decimal(match[1]) * _SUFFIX_MULTIPLIERS[match[2]]) if match else None
    return count if count is not None and count < 10**15 else None


def is_rounded_id(value: str) -> bool:
    """Return whether a long id has only zeros after the 15 digits that a spreadsheet preserves."""
    is_long = len(value) >= 18 and value.isdigit()
    return is_long and not value[15:].strip("0") and len(set(value[:15])) > 4  # or a round number


def parse_id(value: str) -> str | None:
    """Return the id in `value` without spreadsheet formatting, or None if digits were lost."""
    if value.isascii() and value.isdigit():
        return value
    normalised_value = normalise_cell(value)
    if normalised_value.isdecimal():
        return normalised_value
    if escaped_match := _TEXT_ESCAPED_NUMBER.fullmatch(normalised_value):
        return escaped_match[1] or escaped_match[2]
    if not _FLOAT.fullmatch(normalised_value):
        return value.strip()
    number = Decimal(normalised_value.replace(",", "."))
    # Spreadsheets write numbers of up to 11 digits in full by default.
    is_truncated = number >= 10**11 and len(number.as_tuple().digits) <= number.adjusted()
    is_rounded_float = number > 2**53 and number == Decimal(float(number))
    return None if is_truncated or is_rounded_float else str(int(number))
