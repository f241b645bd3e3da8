"""Splitting of cells that hold several values."""

import re

LIST_SEPARATOR = "\x1f"  # joins the elements of a list-valued cell

# A list as JSON, Python or NumPy writes it, alone or as Label Studio's `{"choices": [...]}`.
_LIST_LITERAL = re.compile(r"""\s*(?:\{\s*["']choices["']\s*:\s*)?\[(.*)\]\s*\}?\s*""", re.DOTALL)
_LIST_ELEMENT = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|([^\s,\[\]]++)""")
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_ANSWER_SEPARATOR = re.compile("[;؛]")
_MAX_LIST_LITERAL_LENGTH = 10_000


def split_list_cell(cell: str) -> list[str]:
    """Return the elements of a list-valued `cell`, or `[cell]`. A null element is ""."""
    match = _LIST_LITERAL.fullmatch(cell) if len(cell) < _MAX_LIST_LITERAL_LENGTH else None
    if match is None:
        return cell.split(LIST_SEPARATOR)
    return [
        ""
        if bare_value in ("None", "null")
        else _UNICODE_ESCAPE.sub(
            lambda escape: chr(int(escape[1], 16)), double_quoted or single_quoted or bare_value
        )
        for double_quoted, single_quoted, bare_value in _LIST_ELEMENT.findall(match[1])
    ]


def split_answers(values: list[str]) -> tuple[str, ...]:
    """Return the distinct non-blank parts of `values`, each of which may join several with ";"."""
    parts = (part.strip() for value in values for part in _ANSWER_SEPARATOR.split(value))
    return tuple(dict.fromkeys(filter(None, parts)))
