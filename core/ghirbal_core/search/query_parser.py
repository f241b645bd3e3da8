"""Parses a search query into an expression tree.

    query  = all ("OR" all)*
    all    = factor ("AND"? factor)*
    factor = "NOT" factor | "(" query ")" | word | "quoted phrase"

A query is searched while it is typed, so an unclosed bracket or a dangling operator is ignored.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from ghirbal_core.search.tokenisation import (
    MENTION_PATTERN,
    extract_identifiers,
    hash_identifier,
    tokenise_text,
)
from ghirbal_models.normalise import fold_characters
from ghirbal_resources.messages import GhirbalError

MAX_QUERY_WORDS = 100
MAX_QUERY_IDS = 10_000
MAX_BRACKET_DEPTH = 20

_STATUS_URL_PATTERN = re.compile(r"^.+/status(?:es)?/(\d+).*")
_LIST_SEPARATOR_PATTERN = re.compile(r"[\s,،;]+")
_QUOTED_PATTERN = r'["“”«»](?P<phrase>[^"“”«»]+)["“”«»]'
_LITERAL_TOKEN_PATTERN = re.compile(rf"{_QUOTED_PATTERN}|\S+")
_TOKEN_PATTERN = re.compile(
    rf'{_QUOTED_PATTERN}|[()|]|(?<![^\s(])-(?=[^\W\d]|["“«(@#])'
    r"|(?i:https?)://(?:[!-'*-~]|\([!-'*-~]*\))+|[^\s()|]+"
)


class _Operator(Enum):
    AND = auto()
    OR = auto()
    NOT = auto()
    OPEN = auto()
    CLOSE = auto()


# The symbols and the Arabic word spare a change of keyboard layout.
_OPERATORS = {
    "AND": _Operator.AND,
    **dict.fromkeys(["OR", "|", "أو", "او"], _Operator.OR),
    **dict.fromkeys(["NOT", "-"], _Operator.NOT),
    "(": _Operator.OPEN,
    ")": _Operator.CLOSE,
}


@dataclass(frozen=True)
class WordTerm:
    """Matches any inflected form of the token `word`."""

    word: str


@dataclass(frozen=True)
class LiteralTerm:
    """Matches any of `phrases`, each a sequence of space-separated tokens."""

    phrases: tuple[str, ...]


@dataclass(frozen=True)
class Negation:
    operand: QueryNode


@dataclass(frozen=True)
class Conjunction:
    operands: tuple[QueryNode, ...]


@dataclass(frozen=True)
class Disjunction:
    operands: tuple[QueryNode, ...]


type QueryNode = WordTerm | LiteralTerm | Negation | Conjunction | Disjunction


@dataclass(frozen=True)
class ParsedQuery:
    """An item matches `expression`, or has one of the source ids in `id_term`."""

    expression: QueryNode | None
    id_term: LiteralTerm


def _parse_term(token: re.Match[str], is_exact: bool) -> list[QueryNode]:
    """Return the terms of one `token`, all of which must match."""
    words = tokenise_text(token[0])
    terms: list[QueryNode] = [LiteralTerm((name,)) for name in extract_identifiers(token[0])]
    if token["phrase"]:
        return [LiteralTerm((" ".join(words),)), *terms] if words else terms
    word_terms = [LiteralTerm((word,)) if is_exact else WordTerm(word) for word in words]
    if words and not is_exact and MENTION_PATTERN.fullmatch(mention := f"@{token[0]}"):
        return [Disjunction((Conjunction(tuple(word_terms)), LiteralTerm((mention,))))]
    return [*word_terms, *terms]


def _parse_tokens(tokens: deque[_Operator | Conjunction], depth: int) -> QueryNode | None:
    """Consume `tokens` up to the bracket that closes `depth`. Return None if they hold no term."""
    if depth > MAX_BRACKET_DEPTH:
        raise GhirbalError(
            "A search can nest brackets up to {depth} deep.", depth=MAX_BRACKET_DEPTH
        )
    alternatives: list[list[QueryNode]] = [[]]
    is_negated = False
    while tokens and ((token := tokens.popleft()) is not _Operator.CLOSE or not depth):
        if token is _Operator.NOT:
            is_negated = not is_negated
        elif token is _Operator.OR:
            alternatives.append([])
            is_negated = False
        elif token is _Operator.OPEN or isinstance(token, Conjunction):
            node = token if isinstance(token, Conjunction) else _parse_tokens(tokens, depth + 1)
            if node:
                alternatives[-1].append(Negation(node) if is_negated else node)
            is_negated = False
    operands = tuple(Conjunction(tuple(factors)) for factors in alternatives if factors)
    return Disjunction(operands) if operands else None


def _build_length_error() -> GhirbalError:
    return GhirbalError(
        "A search can have up to {words} words, or {ids:,} ids.",
        words=MAX_QUERY_WORDS,
        ids=MAX_QUERY_IDS,
    )


def _scan_query(query: str, is_exact: bool) -> Iterator[_Operator | Conjunction]:
    term_count = 0
    for token in (_LITERAL_TOKEN_PATTERN if is_exact else _TOKEN_PATTERN).finditer(query):
        if not is_exact and token[0] in _OPERATORS:
            yield _OPERATORS[token[0]]
            continue
        terms = _parse_term(token, is_exact)
        if (term_count := term_count + max(1, len(terms))) > MAX_QUERY_WORDS:
            raise _build_length_error()
        if terms:
            yield Conjunction(tuple(terms))


def parse_query(query: str, *, is_exact: bool = False) -> ParsedQuery:
    """Parse `query`. With `is_exact`, words are not inflected and operators are ordinary words."""
    query = unicodedata.normalize("NFKC", query).strip()
    entries = [entry for entry in _LIST_SEPARATOR_PATTERN.split(query) if entry]
    if len(entries) > MAX_QUERY_IDS:
        raise _build_length_error()
    source_ids = [_STATUS_URL_PATTERN.sub(r"\1", entry) for entry in entries]
    are_ids = all(
        source_id.isascii() and any(map(str.isdigit, source_id))
        for source_id in map(fold_characters, source_ids)
    )
    id_term = LiteralTerm(tuple(map(hash_identifier, [query, *(source_ids if are_ids else [])])))
    if are_ids and len(entries) > MAX_QUERY_WORDS:
        return ParsedQuery(None, id_term)
    return ParsedQuery(_parse_tokens(deque(_scan_query(query, is_exact)), 0), id_term)


def list_query_words(node: QueryNode | None) -> list[str]:
    """Return the inflected words under `node` that are not negated."""
    match node:
        case WordTerm(word):
            return [word]
        case Conjunction(operands) | Disjunction(operands):
            return list(
                dict.fromkeys(word for child in operands for word in list_query_words(child))
            )
        case _:
            return []
