"""Text normalisation, shared by training and scoring."""

import html
import re
import unicodedata
from functools import cache
from hashlib import blake2b
from operator import itemgetter

import regex

# Increment whenever the output of `normalise` changes: packs and caches depend on that output.
NORMALISER_VERSION = 1

_VARIANTS_BY_CHARACTER = {
    "ا": "أإآٱٲٳ",
    "ه": "ةۀہۃھە",
    "ي": "ىیېےۍ",
    "ك": "کڪ",
    " ": "#_",
    **{str(digit): chr(0x660 + digit) + chr(0x6F0 + digit) for digit in range(10)},
}
_CHARACTER_BY_VARIANT = {
    variant: plain for plain, variants in _VARIANTS_BY_CHARACTER.items() for variant in variants
}
_FREQUENT_VARIANTS = ("أ", "إ", "ة", "ى")  # `str.replace` is far faster than `str.translate`
# Vowel marks, tatweel, invisible characters, stray accents and the skin tones of emoji.
_IGNORED_CHARACTER = regex.compile(
    r"[\p{Cf}\p{Cs}\p{DI}\p{Emoji_Modifier}\p{Me}\u0300-\u036f\u0640\x00-\x08]"
    r"|(?=\p{M})\p{Script_Extensions=Arabic}"
)
# Arabizi: the transliteration of Arabic typed on a Latin keyboard.
_ARABIZI_TO_ARABIC = {
    **dict(zip("abcdefghijklmnopqrstuvwxyz", "ابكديفغهيجكلمنوبقرستوفوكيز", strict=True)),
    **dict(zip("2356789", "اعخطحقص", strict=True)),
    **{"sh": "ش", "ch": "ش", "kh": "خ", "gh": "غ", "th": "ث", "dh": "ذ", "ou": "و"},
}

_ARABIC_LETTER = "[ء-ي]"
# Not written with `+`: `re` skips quickly only to a leading character class.
_UNFOLDED_RUN = re.compile("{0}{0}*".format('[^ -"$-@a-z،؛؟ءؤئابت-غف-وي]'))
_HTML_ENTITY = re.compile(r"&#?\w{2,8};")
_EXCESS_MARKS = regex.compile(r"(\p{M}{8})\p{M}+")
_MARKUP = re.compile(
    r"(?=[@hHwWpt<RU])(?:@[A-Za-z0-9_]+:?|(?i:https?:/|www\.|pic\.twitter\.com/)[!-~]*"
    r"|\bt\.co/[!-~]*|<LF>|(?<![A-Za-z])(?:RT\b:?|URL(?![A-Za-z])))"
)
_LATIN_CHARACTER = re.compile("[a-z0-9]")
_LATIN_RUN = r"(?<![a-z\d])\d?[a-z][a-z\d]{0,3}(?![a-z\d])"
_LATIN_IN_WORD = re.compile(
    rf"(?<={_ARABIC_LETTER}){_LATIN_RUN}|{_LATIN_RUN}(?={_ARABIC_LETTER})"
    rf"|(?<={_ARABIC_LETTER}{{2}})\d(?!\d)|(?<!\d)\d(?={_ARABIC_LETTER}{{2}})|(?<={_ARABIC_LETTER})\d(?={_ARABIC_LETTER})"
)
_ARABIZI_GRAPHEME = re.compile("|".join(sorted(_ARABIZI_TO_ARABIC, key=len, reverse=True)))
# Letters separated by symbols or by equal whitespace; different whitespace ends the word.
_SEPARATED_LETTERS = re.compile(
    rf"\b{_ARABIC_LETTER}(?:(?: ?[^\w\s]{{1,3}} ?{_ARABIC_LETTER}\b){{2,}}|[.*-]{_ARABIC_LETTER}\b"
    rf"|(\s{{1,4}}){_ARABIC_LETTER}\b(?:\1{_ARABIC_LETTER}\b(?![.*-]{_ARABIC_LETTER}))+)"
)
# Every match of `_SEPARATED_LETTERS` contains one of this pattern, which is faster to search for.
_TWO_SINGLE_LETTERS = re.compile(rf"\W(?<=\b{_ARABIC_LETTER}\W)\W{{0,4}}{_ARABIC_LETTER}\b")
# A separator that detaches one letter. A single و is a word, and د. and ا. are titles.
_DETACHED_LETTER_SEPARATOR = re.compile(
    rf"[.*-](?:(?<=\b[ب-خذ-هي].)(?={_ARABIC_LETTER})|(?<={_ARABIC_LETTER}.)(?=[ء-هي]\b))"
)
_ELONGATION = re.compile(r"(\D)\1(?:\1+|(?<=ا)|(?<=[وي])\b)")
_SYMBOL = regex.compile(r"([^\w\s])\1*")
_NON_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")


class _CharacterFoldingTable(dict[int, str]):
    """A `str.translate` table that computes and caches each entry on first lookup."""

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        self[code_point] = (
            ""
            if _IGNORED_CHARACTER.match(character)
            else _CHARACTER_BY_VARIANT.get(character, character.lower())
        )
        return self[code_point]


_FOLDING_TABLE = _CharacterFoldingTable()


def fold_characters(text: str) -> str:
    """Return `text` in canonical lower-case letters, without marks. Valid on a partial word."""
    for variant in _FREQUENT_VARIANTS:
        text = text.replace(variant, _CHARACTER_BY_VARIANT[variant])
    return _UNFOLDED_RUN.sub(lambda run: run[0].translate(_FOLDING_TABLE), text)


def normalise(text: str) -> str:
    """Return `text` as space-separated words, emoji and punctuation, with obfuscation reversed.

    Retweet markers, mentions and URLs are removed. A hashtag is replaced by its words.
    """
    text = fold_characters(strip_markup(text))
    if _LATIN_CHARACTER.search(text):
        text = _LATIN_IN_WORD.sub(_transliterate_arabizi, text)
    if _TWO_SINGLE_LETTERS.search(text):
        text = _SEPARATED_LETTERS.sub(lambda match: _NON_LETTERS.sub("", match[0]), text)
    return separate_symbols(
        _ELONGATION.sub(itemgetter(1), _DETACHED_LETTER_SEPARATOR.sub("", text))
    )


def normalise_unicode(text: str) -> str:
    """Return `text` in NFKC form, with HTML entities unescaped."""
    text = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if unicodedata.is_normalized("NFKC", text):
        return text
    # Composition is slow and never crosses a space, so it is applied only to words that need it.
    # Canonical reordering is quadratic in the length of a run of combining marks.
    words = _EXCESS_MARKS.sub(itemgetter(1), text).split(" ")
    return " ".join([unicodedata.normalize("NFKC", word) for word in words])


def strip_markup(text: str) -> str:
    return _MARKUP.sub(" ", normalise_unicode(text))


def separate_symbols(text: str) -> str:
    return " ".join(" ".join(_SYMBOL.split(text)).split())


def _transliterate_arabizi(latin_match: re.Match[str]) -> str:
    return _ARABIZI_GRAPHEME.sub(lambda grapheme: _ARABIZI_TO_ARABIC[grapheme[0]], latin_match[0])


def hash_text(normalised_text: str) -> int:
    """Return a signed 64-bit hash of `normalised_text` that is identical on every platform."""
    digest = blake2b(normalised_text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def compute_group_key(normalised_text: str) -> int:
    """Return a hash of the letters of `normalised_text`, ignoring spacing, emoji, digits and
    symbols.
    """
    # `str.replace` removes the spaces much faster than the pattern would.
    return hash_text(_NON_LETTERS.sub("", normalised_text.replace(" ", "")) or normalised_text)


@cache
def _compile_foreign_letter_pattern(script: str) -> regex.Pattern[str]:
    return regex.compile(rf"[^\P{{L}}\p{{Script_Extensions={script}}}]")


_TWO_LETTERS = regex.compile(r"\p{L}\P{L}*+\p{L}")


def is_scorable(normalised_text: str, script: str) -> bool:
    """Return whether at least two letters, and at least a third of all letters, are in `script`."""
    foreign_letter_count = len(_compile_foreign_letter_pattern(script).findall(normalised_text))
    if not foreign_letter_count:
        return _TWO_LETTERS.search(normalised_text) is not None
    script_letter_count = len(_NON_LETTERS.sub("", normalised_text)) - foreign_letter_count
    return script_letter_count >= 2 and 2 * script_letter_count >= foreign_letter_count
