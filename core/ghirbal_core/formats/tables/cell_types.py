"""Classification of cell values, for columns whose names do not identify their role."""

import re
from collections.abc import Callable, Sequence

from ghirbal_core.formats.values.dates import is_time_of_day, is_timestamp
from ghirbal_core.formats.values.labels import LabelParser
from ghirbal_core.formats.values.parsing import normalise_cell, parse_boolean
from ghirbal_models.task import ABUSE, HATE

_NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_LETTER_OR_EMOJI = re.compile(r"[^\W\d_]|[\U0001f300-\U0001faff]")
_BUILT_IN_LABEL_PARSERS = (LabelParser(HATE, {}), LabelParser(ABUSE, {}))
_MAX_SAMPLE_CELLS = 200


def compute_match_ratio(cells: Sequence[str], predicate: Callable[[str], object]) -> float:
    cells = cells[:_MAX_SAMPLE_CELLS]
    return sum(bool(predicate(cell)) for cell in cells) / max(1, len(cells))


def is_number(cell: str) -> bool:
    return len(cell) < 50 and _NUMBER.fullmatch(normalise_cell(cell)) is not None


def is_date(cell: str) -> bool:
    """Return whether `cell` is clearly a date: not a bare number or a sentence that
    contains one.
    """
    arabic_word_count = sum(not word.isascii() and word.isalpha() for word in cell[:100].split())
    return not is_number(cell) and arabic_word_count <= 4 and is_timestamp(cell)


def is_built_in_label(cell: str) -> bool:
    """Return whether `cell` is the name of a label of a built-in task."""
    return len(cell) < 50 and any(
        label_parser.is_label_name(cell) for label_parser in _BUILT_IN_LABEL_PARSERS
    )


def is_structured_value(cell: str) -> bool:
    """Return whether `cell` is a number, time, boolean or built-in label, not prose or a name."""
    return len(cell) < 50 and (
        is_number(cell)
        or is_time_of_day(cell)
        or is_date(cell)
        or is_built_in_label(cell)
        or parse_boolean(cell) is not None
    )


def compute_mean_word_count(cells: Sequence[str]) -> float:
    """Return words per cell, counting duplicate cells once. Handles, links and codes count as 0."""
    cells = cells[:_MAX_SAMPLE_CELLS]
    return sum(map(_count_words, set(cells))) / max(1, len(cells))


def _count_words(cell: str) -> int:
    tokens = [token for token in cell[:1000].split() if _LETTER_OR_EMOJI.search(token)]
    if is_structured_value(cell) or (len(tokens) == 1 and tokens[0].isascii()):
        return 0
    return len(tokens)
