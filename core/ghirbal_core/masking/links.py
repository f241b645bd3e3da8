"""Detection of links and email addresses in folded text.

Arabic is often typed with no space before or after a link. A link therefore ends at the first
non-Latin letter, unless that letter begins a path segment or a query value.
"""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import regex

from ghirbal_core.masking.spans import IdentifierKind, IdentifierSpan

if TYPE_CHECKING:
    from linkify_it import LinkifyIt

# Without a scheme or a path, only these and linkify's defaults make a host. The full list of
# top-level domains holds hundreds of English words.
_EXTRA_TOP_LEVEL_DOMAINS = [
    *("app", "bio", "blog", "chat", "club", "dev", "link", "live", "media", "news", "onion"),
    *("online", "page", "site", "social", "space", "store", "tech", "top", "website", "xyz"),
]
# A missing space after a full stop, as in "stop.it is", produces these.
_SENTENCE_JOIN = regex.compile(
    r"[a-z]+\.(?:al|am|as|at|be|by|do|es|in|is|it|la|my|no|se|si|so|su|to|us)"
)
_LINK_HINT = regex.compile(r"\.(?: ?[a-z]|\w++/)|[\[({] ?\.|//|www\.|dot|دوت|نقط[ةه] ")
_NON_ASCII = regex.compile(r"[^\x21-\x7e]")

_LABEL = r"[\p{Latin}0-9_-]++"
_LATIN_START = r"(?<![\p{Latin}0-9_-])"
_DOT = r"(?: ?[\[({] ?(?:\.|dot) ?[\])}] ?| (?:dot|دوت|نقطة|نقطه) | ?\. ?)"
_AT = r"(?: ?[\[({] ?(?:@|at) ?[\])}] ?| ?@ ?)"
_SPELLED_AT = r" (?:at|ات|آت) "
_COMMON_DOMAIN = r"(?:com|net|org|edu|كوم)(?![a-z])"
_MAIL_PROVIDER = r"(?:gmail|hotmail|yahoo|outlook|icloud|protonmail)(?![a-z])"
_LOCAL_PART = r"(?<![\p{Latin}0-9_.+@-])[\p{Latin}0-9_][\p{Latin}0-9_.+-]*+"
_EMAIL = regex.compile(
    rf"(?:mailto:)?{_LOCAL_PART}(?:"
    rf"@{_LABEL}(?:\.{_LABEL})++"
    rf"|(?:{_AT}|{_SPELLED_AT}){_MAIL_PROVIDER}(?:(?:{_DOT}|[ ,]){_COMMON_DOMAIN}|\.{_LABEL})*+"
    rf"|{_AT}{_LABEL}{_DOT}{_COMMON_DOMAIN}"
    rf"|{_SPELLED_AT}{_LABEL} dot {_COMMON_DOMAIN})"
)
_INTERNATIONAL_HOST = regex.compile(
    r"(?<![\w.+-])(?P<local>[\w.+-]++@)?(?:[\w-]++\.)++(?P<domain>[^\W\d_a-z]++)(?P<path>/[^\s/])?"
)
_SCHEME = r"(?:h[tx]{2}ps? ?: ?// ?|(?<![a-z])(?![a-z]{1,12}https?:)[a-z]{2,12}://|(?<![a-z])www\.)"
# The beginnings of links that linkify rejects: cut short, defanged, spaced or of an app's scheme.
_LINK_PREFIX = regex.compile(
    rf"{_SCHEME}(?:[\w-]++(?:\.[\w-]++)*+(?=[/?:])|{_LABEL}|[\w-]++)"
    rf"|{_LATIN_START}(?:(?:t|wa|m|fb|ig|telegram){_DOT}me|t{_DOT}co|youtu{_DOT}be|bit{_DOT}ly"
    rf"|{_LABEL}{_DOT}{_COMMON_DOMAIN})(?: /|/ | / )(?=[\w@+])"
    rf"|{_LATIN_START}(?:(?:t|wa|m|fb|ig|telegram){_DOT}me|{_LABEL}{_DOT}{_COMMON_DOMAIN})(?=/)"
    rf"|{_LATIN_START}{_LABEL}(?: ?[\[({{](?:\.|dot)[\])}}] ?[a-z]{{2,}}"
    rf"|(?: (?:dot|دوت|نقطة|نقطه) | \. ?){_COMMON_DOMAIN})"
)
_HOST_WITH_PATH = regex.compile(
    rf"(?<![\p{{Latin}}0-9_.-])(?:{_LABEL}\.)++(?P<domain>[a-z]++)(?::\d++)?(?=[/?][\w@+#?%~])"
)
_LINK_TAIL = regex.compile(
    r"(?:[\x21-\x7e\p{Latin}--[<>\"]]++"
    r"|(?<=[/=_+@-]|/[^\s/]{0,60}[^\x00-\x7f][.\d]{1,9})[\p{L}\p{M}]++)*+",
    regex.V1,
)
_TRAILING_PUNCTUATION = ".,;:!?')]}*#"


@cache
def _get_linkifier() -> LinkifyIt:
    from linkify_it import LinkifyIt

    linkifier = LinkifyIt({"fuzzy_link": True, "fuzzy_email": False, "url_auth": True})
    return linkifier.tlds(_EXTRA_TOP_LEVEL_DOMAINS, keep_old=True).add("mailto:", None)


@cache
def _get_top_level_domains() -> frozenset[str]:
    from linkify_it.tlds import TLDS

    return frozenset(TLDS)


def find_emails(text: str) -> Iterator[IdentifierSpan]:
    if "@" in text or "at" in text or " ات " in text or " آت " in text:
        for match in _EMAIL.finditer(text):
            yield IdentifierSpan(*match.span(), IdentifierKind.EMAIL)
    if "@" in text and "." in text:
        for match in _INTERNATIONAL_HOST.finditer(text):
            if match["local"] and match["domain"] in _get_top_level_domains():
                yield IdentifierSpan(match.start(), match.end("domain"), IdentifierKind.EMAIL)


def find_links(text: str) -> Iterator[IdentifierSpan]:
    if not _LINK_HINT.search(text):
        return
    previous_end = 0
    for start, end in sorted(_iter_link_prefixes(text)):
        if end <= previous_end:
            continue
        if text[end - 1] in "/ " or text[end : end + 1] in tuple("/?#:.=&"):
            tail = _LINK_TAIL.match(text, end)
            assert tail is not None
            end += len(tail[0].rstrip(_TRAILING_PUNCTUATION))
        yield IdentifierSpan(start, end, IdentifierKind.LINK)
        previous_end = end


def _iter_link_prefixes(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start of each link and an offset at or after the end of its host."""
    yield from (match.span() for match in _LINK_PREFIX.finditer(text))
    for match in _HOST_WITH_PATH.finditer(text):
        if match["domain"] in _get_top_level_domains():
            yield match.span()
    if "/" in text:
        for match in _INTERNATIONAL_HOST.finditer(text):
            if match["path"] and match["domain"] in _get_top_level_domains():
                yield match.start(), match.end("domain")
    if "." in text:
        ascii_text = _NON_ASCII.sub(" ", text)
        for link in _get_linkifier().match(ascii_text) or ():
            if not _SENTENCE_JOIN.fullmatch(link.raw):
                # linkify accepts any path, but the tail pattern decides where it ends.
                path_offset = link.raw.find("/", len(link.schema) + 2)
                yield link.index, link.last_index if path_offset < 0 else link.index + path_offset
