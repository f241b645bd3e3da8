"""The tokens of the word index: normalised words, mentions, and hashes of links and ids."""

import json
import re
from functools import cache
from hashlib import blake2b
from typing import Any

import regex

from ghirbal_models.normalise import fold_characters, normalise
from ghirbal_resources import RESOURCES_DIRECTORY

MENTION_PATTERN = re.compile(r"@[A-Za-z0-9_]+")
URL_PATTERN = re.compile(r"https?://([!-~]*[A-Za-z0-9])", re.IGNORECASE)
HASHTAG_PATTERN = regex.compile(r"[#＃]([\p{L}\p{M}\p{N}_]+)")

_WORD_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}]+|\p{So}")


def tokenise_text(text: str) -> list[str]:
    """Return the normalised words and emoji of `text`, with hamza carriers unified."""
    return list(_WORD_PATTERN.findall(normalise(text).replace("ؤ", "ء").replace("ئ", "ء")))


def hash_identifier(identifier: str) -> str:
    """Return one token for the source id or URL `identifier`, whatever characters it contains."""
    data = fold_characters(identifier).encode(errors="replace")
    return "_" + blake2b(data, digest_size=7).hexdigest()


def extract_identifiers(text: str) -> list[str]:
    """Return a token for each mention and URL in `text`."""
    return [*MENTION_PATTERN.findall(text), *map(hash_identifier, URL_PATTERN.findall(text))]


@cache
def load_word_list(name: str) -> Any:
    return json.loads((RESOURCES_DIRECTORY / "words" / f"{name}.json").read_text(encoding="utf-8"))


@cache
def get_stop_words() -> frozenset[str]:
    """Return the stop words as tokens, with and without the conjunction prefix."""
    words = tokenise_text(" ".join(load_word_list("common")))
    return frozenset(prefix + word for word in words for prefix in ("", "و"))
