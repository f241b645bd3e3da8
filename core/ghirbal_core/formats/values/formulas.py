"""Reversible escaping of cells that a spreadsheet would evaluate as formulas.

Unescaping removes one direction mark from a cell that has marks before a formula prefix. Escaping
therefore also adds one to a cell that already has marks, so that the round trip is exact.
"""

import re

_ESCAPE_MARK = "\u200f"
_DIRECTION_MARKS = ("\u200f", "\u200e")
_FORMULA_PREFIX = re.compile("[\u200e\u200f]*[-=+@\t\r]")


def escape_formula(cell: str) -> str:
    return _ESCAPE_MARK + cell if _FORMULA_PREFIX.match(cell) else cell


def escape_workbook_string(cell: str) -> str:
    """Escape `cell` only if it starts with a direction mark: string cells are never evaluated."""
    return escape_formula(cell) if cell.startswith(_DIRECTION_MARKS) else cell


def has_direction_mark(text: str) -> bool:
    return _DIRECTION_MARKS[0] in text or _DIRECTION_MARKS[1] in text


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith(_DIRECTION_MARKS) and _FORMULA_PREFIX.match(cell) else cell
