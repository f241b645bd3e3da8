"""Stance features (Zarharan and Ahangar): the overlap between a text and its claim."""

import re
from collections.abc import Sequence, Set

import numpy as np

from ghirbal_models.text.forms import split_pair
from ghirbal_models.text.persian import DENIAL_PATTERN, FUNCTION_WORDS, HALF_SPACE, QUESTION_PATTERN
from ghirbal_models.utils.scores import FloatArray

_WORD_NGRAM_SIZES = range(1, 7)
_CHARACTER_NGRAM_SIZES = (2, 4, 8, 16)
_STEM_LENGTH = 4
# Each ratio is encoded piecewise-linearly, so that a linear model can fit a non-linear response.
_BIN_EDGES = np.array([0, 0.1, 0.2, 0.35, 0.55, 1])
_POLARITY_WEIGHT = 2
_CLAUSE_END = re.compile("[/+:;؛|]")


def _tokenise_pair(pair: str) -> tuple[list[str], list[str]]:
    text, claim = split_pair(pair.replace(HALF_SPACE, " "))
    return text.split(), claim.split()


def _extract_ngrams(units: Sequence[str], size: int) -> Set[Sequence[str]]:
    return {units[start : start + size] for start in range(len(units) - size + 1)}


def _extract_ngram_sets(tokens: Sequence[str]) -> list[Set[Sequence[str]]]:
    words = tuple(filter(str.isalnum, tokens))
    padded_text = f" {' '.join(words)} "
    return [
        *(_extract_ngrams(words, size) for size in _WORD_NGRAM_SIZES),
        *(_extract_ngrams(padded_text, size) for size in _CHARACTER_NGRAM_SIZES),
        {word[:_STEM_LENGTH] for word in words if len(word) >= _STEM_LENGTH},
    ]


def compute_overlaps(pair: str) -> FloatArray:
    """Return, per n-gram size, the fraction of the text's n-grams in the claim, and the reverse."""
    ngram_set_pairs = zip(*map(_extract_ngram_sets, _tokenise_pair(pair)), strict=True)
    return np.array(
        [
            len(text_ngrams & claim_ngrams) / max(1, len(ngrams))
            for text_ngrams, claim_ngrams in ngram_set_pairs
            for ngrams in (text_ngrams, claim_ngrams)
        ]
    )


def remove_claim_words(pair: str) -> str:
    """Return the text of `pair` without the claim's words, which indicate topic and not stance."""
    text, claim = _tokenise_pair(pair)
    claim_words = set(claim)
    return " ".join(word for word in text if word not in claim_words)


def _extract_stems(tokens: Sequence[str]) -> list[str]:
    return [word[:_STEM_LENGTH] for word in tokens if word.isalnum() and word not in FUNCTION_WORDS]


def compute_pair_cues(pair: str) -> FloatArray:
    """Return features for the amount and position of overlap in `pair`, and for denial."""
    text, claim = _tokenise_pair(pair)
    text_stems, claim_stems = _extract_stems(text), _extract_stems(claim)
    text_matches, claim_matches = (
        list(map(set(other_side).__contains__, side)) or [False]
        for side, other_side in ((text_stems, claim_stems), (claim_stems, text_stems))
    )
    clauses = [set(_extract_stems(clause.split())) for clause in _CLAUSE_END.split(" ".join(text))]
    claim_stem_set = set(claim_stems)
    ratios = [
        *compute_overlaps(pair).tolist(),
        *(sum(side) / len(side) for side in (text_matches, claim_matches)),
        max(
            2 * len(clause & claim_stem_set) / max(1, len(clause) + len(claim_stem_set))
            for clause in clauses
        ),
        sum(text_matches) / 8,
        *(side.count(False) / 12 for side in (text_matches, claim_matches)),
        *(len(side) / 30 for side in (text, claim)),
    ]
    binned_ratios = ((np.array(ratios)[:, None] - _BIN_EDGES[:-1]) / np.diff(_BIN_EDGES)).clip(0, 1)
    text_numbers, claim_numbers = (set(filter(str.isdigit, side)) for side in (text, claim))
    indicators = [
        *(side[end] for side in (text_matches, claim_matches) for end in (0, -1)),
        bool(text_numbers & claim_numbers),
        bool(text_numbers and claim_numbers and not text_numbers & claim_numbers),
        len(clauses) > 1,
        bool(QUESTION_PATTERN.search(" ".join(claim))),
    ]
    polarity_cues = _compute_polarity_cues(
        " ".join(text), " ".join(claim), min(1, sum(text_matches) / 3)
    )
    return np.concatenate([binned_ratios.ravel(), indicators, polarity_cues])


def _compute_polarity_cues(text: str, claim: str, relatedness: float) -> list[float]:
    """Return denial and question cues, and their products with the `relatedness` of the pair."""
    text_denies, claim_denies = (bool(DENIAL_PATTERN.search(side)) for side in (text, claim))
    is_question, contradicts = bool(QUESTION_PATTERN.search(text)), text_denies and not claim_denies
    interactions = [contradicts * relatedness, is_question * relatedness]
    return [
        _POLARITY_WEIGHT * cue
        for cue in (
            contradicts,
            claim_denies > text_denies,
            claim_denies and text_denies,
            is_question,
            *interactions,
        )
    ]
