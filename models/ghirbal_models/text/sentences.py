"""Sentence splitting and tokenisation of essays."""

import re

import regex

MIN_SENTENCE_WORDS = 3

# A sentence ends at a line break, or at terminal punctuation followed by whitespace.
_SENTENCE = re.compile(r"\S(?:[^.!?؟…\n]|[.!?؟…]++[\"'”»)]*+(?=\S))*+[.!?؟…]*+[\"'”»)]*+")
_TOKEN = regex.compile(r"\w+(?:['\"]\p{L}+)*|\S")


def tokenise_text(text: str) -> list[str]:
    """Return the words and punctuation marks of `text`, unmodified."""
    return list(_TOKEN.findall(text))


def is_word(token: str) -> bool:
    return token[0].isalpha()


def find_sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) offsets of sentences with at least `MIN_SENTENCE_WORDS` words."""
    matches = _SENTENCE.finditer(text)
    return [
        match.span()
        for match in matches
        if sum(map(is_word, tokenise_text(match[0]))) >= MIN_SENTENCE_WORDS
    ]


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in find_sentence_spans(text)]
