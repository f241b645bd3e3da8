"""Detection of account handles and authors' names in folded text."""

import re
from collections.abc import Iterable, Iterator

import regex

from ghirbal_core.masking.folding import fold_text
from ghirbal_core.masking.spans import IdentifierKind, IdentifierSpan

# A Latin handle ends at the first letter of another script, which begins the next word.
_HANDLE = r"[\p{Latin}0-9_]++(?:[.-]++[\p{Latin}0-9_]++)*+"
_NOT_A_PLAIN_WORD = r"(?=[\p{Latin}]*+(?:[0-9_]|\.[\p{Latin}0-9_]))"
_MENTION = regex.compile(
    # Inside a word, "@" is a disguised letter, as in "d@mn".
    rf"(?:(?<!\p{{Latin}})|(?<=\b(?:rt|via|cc|by))|(?=@{_NOT_A_PLAIN_WORD}))"
    rf"@++(?!\d{{1,2}}(?:[:.]\d\d)?(?:[ap]m)?\b(?![._]\w))\.?{_HANDLE}(?:@{_HANDLE})*+"
    # Between English words, a spaced "@" means "at".
    rf"|(?:(?<!\p{{Latin}} ?)@ ++|@ ++{_NOT_A_PLAIN_WORD})(?=_|\p{{Latin}}){_HANDLE}"
    rf"|(?<![\w@])@(?=\p{{L}})[^\W\p{{Latin}}]\w*+(?:@{_HANDLE})?"
    # Right-to-left typists put the sign last, so that it is displayed on the left.
    rf"|(?<![\p{{Latin}}0-9_.@-])(?=\p{{Latin}})(?:(?<=\p{{Arabic}}\W{{0,3}})|{_NOT_A_PLAIN_WORD})"
    rf"{_HANDLE}@(?![\w@])"
)
_BARE_HANDLE = regex.compile(
    r"(?<![\p{Latin}0-9_.#-])(?<!#\w{1,100})"
    r"(?![a-z]{1,2}_[a-z]{1,3}\b)"  # a censored word, such as "d_mn"
    # some_one
    r"(?=[\p{Latin}0-9_.#]{4})(?:(?=[\p{Latin}0-9.]*+_)(?=[0-9_.]*+\p{Latin}[0-9_.]*+\p{Latin})"
    r"|(?=\p{Latin}{2,}+\.\p{Latin}{2,}+\.?\d\d)"  # some.one.77
    r"|(?=\p{Latin}{2,}+\#\d{4}\b)\p{Latin}++\#)"  # someone#1234
    r"[\p{Latin}0-9_]++(?:\.[\p{Latin}0-9_]++)*+"
)
_ARABIC_SERVICES = (
    "سناب(?: ?شات)?|[اإأ]نست[اه]?(?:[غقجك]رام)?|ت[يى]?ل[يى]?[غجقك]رام|تيك ?توك|تويتر|فيس ?بوك"
    "|فيس|سكايب|ديسكورد|يوزر|معرف|حساب"
)
_LATIN_SERVICES = (
    "snap(?:chat)?|insta(?:gram)?|ig|telegram|tg|tiktok|twitter|facebook|fb|skype|discord|kik"
    "|username"
)
_SEPARATOR = r"[\s:=/>\p{So}-]"
# A handle is often given by naming its service, as in "سنابي someone" or "insta: someone".
_HANDLE_AFTER_SERVICE = regex.compile(
    rf"(?:(?<!\w)[وع]?(?:[بل]?ال|لل)?(?:{_ARABIC_SERVICES})(?:ي|ه|ها|و|نا|هم)?(?: (?:هو|تبعي))?"
    rf"{_SEPARATOR}{{0,6}}+"
    rf"|(?<![a-z@])(?:{_LATIN_SERVICES})"
    rf"(?: ?[:=\p{{So}}]{_SEPARATOR}{{0,5}}+|(?: is)?{_SEPARATOR}{{1,6}}+{_NOT_A_PLAIN_WORD}))"
    rf"(?!(?:{_LATIN_SERVICES}|url|email|phone|number|live|story|lite|plus)\b)"
    rf"(?=_|\p{{Latin}}[\w.]{{2}})(?P<handle>{_HANDLE})(?! [a-z]++ [a-z])"
)
_HANDLE_IN_PLATFORM_SYNTAX = regex.compile(
    rf"check out (?P<handle>{_HANDLE})['’]s (?:video|post)"  # TikTok's share text
    rf"|(?<![\w/])(?P<handle>/?u/(?=\w{{3}}){_HANDLE})"  # Reddit
    rf"|(?P<handle>did:plc:{_HANDLE})"  # Bluesky
    rf"|👻[ :]{{0,3}}+{_NOT_A_PLAIN_WORD}(?P<handle>\p{{Latin}}{_HANDLE})"  # Snapchat
)
_HANDLE_HINT = re.compile(r"[a-z][a-z0-9_.#\xe0-\u024f]{2}|_[a-z0-9]|[a-z]_")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_NAME_TOKEN = regex.compile(r"[\p{Latin}0-9]++|[[\p{L}\p{M}]--\p{Latin}]++", regex.V1)
_MAX_NAME_TOKEN_COUNT = 6
_MIN_PLAIN_HANDLE_LENGTH = 6


def find_handles(text: str) -> Iterator[IdentifierSpan]:
    spans = [match.span() for match in _MENTION.finditer(text)] if "@" in text else []
    if _HANDLE_HINT.search(text):
        spans += [match.span() for match in _BARE_HANDLE.finditer(text)]
        for pattern in (_HANDLE_AFTER_SERVICE, _HANDLE_IN_PLATFORM_SYNTAX):
            spans += [match.span("handle") for match in pattern.finditer(text)]
    return (IdentifierSpan(start, end, IdentifierKind.ACCOUNT) for start, end in spans)


def _is_distinctive_name(tokens: tuple[str, ...]) -> bool:
    """Return whether `tokens` identify an account. One short or non-Latin word is just a word."""
    name = "".join(tokens)
    if len(tokens) != 1:
        return len(tokens) <= _MAX_NAME_TOKEN_COUNT and len(name) > 4 and not name.isdigit()
    min_length = _MIN_PLAIN_HANDLE_LENGTH if name.isalpha() else 4
    return len(name) >= min_length and _LATIN_LETTER.search(name) is not None


class NameIndex:
    """Finds any of `names` in time that is independent of their number."""

    def __init__(self, names: Iterable[str]) -> None:
        tokenised_names = (tuple(_NAME_TOKEN.findall(fold_text(name))) for name in names)
        self._names = set(filter(_is_distinctive_name, tokenised_names))
        self._first_tokens = {tokens[0] for tokens in self._names}

    def find_names(self, text: str) -> Iterator[IdentifierSpan]:
        if not self._names or self._first_tokens.isdisjoint(tokens := _NAME_TOKEN.findall(text)):
            return
        matches = list(_NAME_TOKEN.finditer(text))
        for first_index, token in enumerate(tokens):
            if token not in self._first_tokens:
                continue
            max_end_index = min(len(tokens), first_index + _MAX_NAME_TOKEN_COUNT)
            for end_index in range(max_end_index, first_index, -1):
                if tuple(tokens[first_index:end_index]) in self._names:
                    start, end = matches[first_index].start(), matches[end_index - 1].end()
                    yield IdentifierSpan(start, end, IdentifierKind.ACCOUNT)
                    break
