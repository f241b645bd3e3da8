"""Named stylistic features of a sentence, for native-language detection (Mondshine and Baratz)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ghirbal_models.features.language_rules import LANGUAGE_RULES, LanguageRules
from ghirbal_models.features.pos_tagger import find_tagger
from ghirbal_models.text.sentences import is_word, tokenise_text
from ghirbal_resources.messages import Message

# A word's rank by frequency, from 1, or None if it is unknown.
RankLookup = Callable[[str], int | None]

_MAX_FUNCTION_WORD_RANK = 100  # used if the language has no function word list
_CHARACTER_NGRAM_SIZES = (1, 2, 3)
_TAG_NGRAM_SIZES = (1, 2, 3)
_MAX_CORRECTED_WORD_LENGTH = 24


def describe_unavailable_features(language: str) -> Message | None:
    """Return a message listing the features unavailable for `language`, or None if there
    are none.
    """
    tags_message = Message("parts of speech (they need a spaCy pipeline for the language)")
    rules_message = Message("clauses, and typical slips of spelling and agreement")
    missing_features = [tags_message] * (find_tagger(language) is None) + [rules_message] * (
        language not in LANGUAGE_RULES
    )
    if not missing_features:
        return None
    combined_message = Message("{first}; {second}", first=tags_message, second=rules_message)
    return Message(
        "In the language “{language}”, sentences are judged without: {features}.",
        language=language,
        features=missing_features[0] if len(missing_features) == 1 else combined_message,
    )


def extract_style_features(
    sentence: str, language: str, get_rank: RankLookup, tags: Sequence[str]
) -> dict[str, float]:
    """Return features by name. Each family has unit norm, so sentence length does not scale it."""
    sentence_tokens = tokenise_text(sentence.lower())
    words = list(filter(is_word, sentence_tokens))
    rules, ranks = LANGUAGE_RULES.get(language), list(map(get_rank, words))
    families = {
        "function": _iter_function_word_ngrams(sentence_tokens, rules, get_rank),
        "letters": (ngram for word in words for ngram in _iter_character_ngrams(word)),
        "tags": _iter_token_ngrams(["^", *tags], _TAG_NGRAM_SIZES) if tags else (),
        "shape": _iter_shape_features(words, ranks),
    }
    features: dict[str, float] = {}
    for family, names in families.items():
        counts = Counter(names)
        total = counts.total()
        features |= {f"{family} {name}": (count / total) ** 0.5 for name, count in counts.items()}
    if rules:
        joined_tokens = " ".join(sentence_tokens)
        features[f"clauses {min(5, 1 + len(rules.clause_pattern.findall(joined_tokens)))}"] = 0.5
        error_names = [
            name for name, pattern in rules.error_patterns.items() if pattern.search(joined_tokens)
        ]
        unknown_words = (
            word for word, word_rank in zip(words, ranks, strict=True) if word_rank is None
        )
        error_names += [
            pair
            for word in unknown_words
            for pair in _iter_letter_confusions(word, rules, get_rank)
        ]
        features |= {f"slip {name}": 0.5 for name in error_names}
    return features


def _iter_token_ngrams(units: Sequence[str], sizes: Sequence[int]) -> Iterator[str]:
    return (
        " ".join(units[start : start + n]) for n in sizes for start in range(len(units) - n + 1)
    )


def _iter_character_ngrams(word: str) -> Iterator[str]:
    word = f"<{word}>"
    return (
        word[start : start + n]
        for n in _CHARACTER_NGRAM_SIZES
        for start in range(len(word) - n + 1)
    )


def _iter_function_word_ngrams(
    sentence_tokens: Sequence[str], rules: LanguageRules | None, get_rank: RankLookup
) -> Iterator[str]:
    """Yield unigrams and bigrams of the tokens, with content words masked."""

    def mask_content_word(token: str) -> str:
        is_function_word = (
            token in rules.function_words
            if rules
            else (get_rank(token) or np.inf) <= _MAX_FUNCTION_WORD_RANK
        )
        if is_function_word or not token[0].isalnum():
            return token
        prefix = rules and rules.prefix_pattern and rules.prefix_pattern.match(token)
        return f"{prefix[0]}_" if prefix else "_"

    return _iter_token_ngrams(["^", *map(mask_content_word, sentence_tokens)], (1, 2))


def _iter_shape_features(words: Sequence[str], ranks: Sequence[int | None]) -> Iterator[str]:
    """Yield features for the length, the first word, unknown words and the distribution
    of `ranks`.
    """
    yield f"length {int(2 * np.log2(1 + len(words)))}"
    yield from (f"starts {word}" for word in words[:1])
    yield f"unknown {min(4, ranks.count(None))}"
    if rank_bins := [word_rank.bit_length() for word_rank in ranks if word_rank]:
        yield from (f"rank {rank_bin}" for rank_bin in rank_bins)
        yield f"spread {int(2 * np.std(rank_bins))}"


def _iter_letter_confusions(word: str, rules: LanguageRules, get_rank: RankLookup) -> Iterator[str]:
    """Yield the letter pairs whose substitution turns the unknown `word` into a known word."""
    for index, letter in enumerate(word if len(word) <= _MAX_CORRECTED_WORD_LENGTH else ""):
        for pair in rules.confusable_letters:
            if letter in pair and get_rank(
                word[:index] + pair.replace(letter, "") + word[index + 1 :]
            ):
                yield pair
