"""Tombstones: hashes of erased posts, and the rules for what else counts as the same post.

An erased post covers these, whatever their white space and invisible characters:
- a post with its text and source id;
- a post with its text where either has no source id, unless their times are a day or more apart;
- unless it is itself a retweet, its retweets and its text as another post's context.

A post with the same text under another source id is another post.

Tombstones are stored and merged, so their encoding and `canonicalise_text` are part of the project
format. Each starts with a lookup hash, and its length gives its type.
"""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from ghirbal_models.normalise import normalise_unicode
from ghirbal_models.text.forms import join_claim

LOOKUP_HASH_BYTES = 10
# Shorter source ids may be row numbers, which recur in other files.
MIN_UNIQUE_ID_LENGTH = 10

_TEXT_TOMBSTONE = struct.Struct(f">{LOOKUP_HASH_BYTES}sB8si")  # text, scope, source id, hour
_FORMAT_1_TOMBSTONE_BYTES = 18  # an item key: hashes of the exact text, and of its id or time
_NO_ID_HASH = bytes(8)
_NO_HOUR = -(2**31)
_SAME_POST_HOURS = 24  # covers a change of time zone, and a time cut down to its date
_PREFIX_LENGTHS = (80, 30)  # a truncated text is matched by the longest that it has

_INVISIBLE_PATTERN = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")
_RETWEET_MARKER_PATTERN = re.compile(r"(?<![^ ])RT @\w{1,50} ?:? ?")
_TRUNCATION_PATTERN = re.compile(r" ?\.\.\.(?: https?://\S{1,100})?$")
_MAX_NESTED_RETWEETS = 3


class PostContent(NamedTuple):
    """The fields of a stored or incoming post that erasure compares."""

    text: str
    source_id: str | None = None
    time: int | None = None
    is_retweet: bool | None = None
    context: str | None = None
    claim: str | None = None
    is_time_estimated: bool | None = None

    @property
    def stated_time(self) -> int | None:
        """The time, unless it was estimated and so may differ between imports."""
        return None if self.is_time_estimated else self.time


class TombstoneScope(IntEnum):
    """What a text tombstone covers. The values are stored in project files."""

    POST = 0
    POST_AND_REPOSTS = 1  # reposts are retweets and contexts
    REPOSTS = 2
    ANY_POST = 3


def canonicalise_text(text: str) -> str:
    return " ".join(_INVISIBLE_PATTERN.sub("", normalise_unicode(text)).split())


def strip_retweet_markers(canonical_text: str) -> str:
    return (_find_retweeted_texts(canonical_text) or [canonical_text])[-1]


def _find_retweeted_texts(canonical_text: str) -> list[str]:
    if "RT @" not in canonical_text:
        return []
    markers = list(_RETWEET_MARKER_PATTERN.finditer(canonical_text))[-_MAX_NESTED_RETWEETS:]
    return [text for marker in markers if (text := canonical_text[marker.end() :])]


def _hash_text(text: str, size: int = LOOKUP_HASH_BYTES) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=size).digest()


def _hash_prefix(text: str, length: int) -> bytes:
    return _hash_text(f"\0prefix {text[:length]}")


def _hash_source_id(source_id: str) -> bytes:
    return _hash_text(f"id {source_id}", 8)


def _get_hour(time: int | None) -> int:
    return _NO_HOUR if time is None else min(max(time // 3600, _NO_HOUR + 1), 2**31 - 1)


def _hash_truncated_text(text: str) -> list[bytes]:
    """Return the prefix hash of `text` if it ends in an ellipsis and is long enough."""
    if "..." not in text or not (truncation := _TRUNCATION_PATTERN.search(text)):
        return []
    lengths = [length for length in _PREFIX_LENGTHS if length <= truncation.start()]
    return [_hash_prefix(text, length) for length in lengths[:1]]


def build_id_tombstone(source_id: str) -> bytes:
    """Return the tombstone that covers any post with `source_id`, whatever its text."""
    return _hash_text(f"\0id {source_id}")


def build_tombstones(post: PostContent, scope: TombstoneScope | None = None) -> list[bytes]:
    """Return the tombstones for `post`. By default `scope` follows the rules of this module."""
    text = canonicalise_text(post.text)
    if scope is None:
        is_retweet = post.is_retweet or _RETWEET_MARKER_PATTERN.match(text)
        scope = TombstoneScope.POST if is_retweet else TombstoneScope.POST_AND_REPOSTS
    id_hash = _hash_source_id(post.source_id) if post.source_id else _NO_ID_HASH
    lookup_hashes = [
        _hash_text(text),
        *(_hash_prefix(text, length) for length in _PREFIX_LENGTHS if length < len(text)),
    ]
    tombstones = [
        _TEXT_TOMBSTONE.pack(lookup_hash, scope, id_hash, _get_hour(post.stated_time))
        for lookup_hash in lookup_hashes
    ]
    source_id = post.source_id or ""
    if len(source_id) >= MIN_UNIQUE_ID_LENGTH and _hash_truncated_text(text):
        tombstones.append(build_id_tombstone(source_id))  # its full text is unknown
    return tombstones


class PostHashes(NamedTuple):
    """The lookup hashes under which a tombstone for a post may be stored."""

    source_id: list[bytes]
    full_text: list[bytes]
    text_prefix: list[bytes]
    reposted_text: list[bytes]
    context: list[bytes]


def compute_post_hashes(post: PostContent) -> PostHashes:
    text = canonicalise_text(post.text)
    text_hashes, prefix_hashes = [_hash_text(text)], _hash_truncated_text(text)
    if (model_input := join_claim(post.text, post.claim)) != text:
        text_hashes.append(_hash_text(model_input))  # as in a tombstone of format 1
    reposted_hashes = _hash_reposted_texts(_find_retweeted_texts(text))
    if post.is_retweet:
        reposted_hashes += text_hashes + prefix_hashes
    context_hashes = []
    if post.context:
        context = canonicalise_text(post.context)
        context_hashes = _hash_reposted_texts([context, *_find_retweeted_texts(context)])
        if context != post.context:
            context_hashes.append(_hash_text(post.context))
    id_hashes = [build_id_tombstone(post.source_id)] if post.source_id else []
    return PostHashes(id_hashes, text_hashes, prefix_hashes, reposted_hashes, context_hashes)


def _hash_reposted_texts(texts: Iterable[str]) -> list[bytes]:
    return [
        lookup_hash
        for text in texts
        for lookup_hash in (_hash_text(text), *_hash_truncated_text(text))
    ]


@dataclass(slots=True)
class _ErasedText:
    """The union of the tombstones that share a lookup hash."""

    covers_any_post: bool = False
    covers_reposts: bool = False
    has_format_1_tombstone: bool = False
    origin_hashes: set[bytes] = field(default_factory=set)
    hours: list[int] = field(default_factory=list)  # sorted
    hours_without_id: list[int] = field(default_factory=list)  # sorted

    def covers_post(self, post: PostContent) -> bool:
        if self.covers_any_post or self.has_source_id(post):
            return True
        if (
            self.has_format_1_tombstone
            and not post.source_id
            and (post.time is None or _hash_text(f"time {post.time}", 8) in self.origin_hashes)
        ):
            return True
        hours = self.hours_without_id if post.source_id else self.hours
        if not hours or post.stated_time is None or hours[0] == _NO_HOUR:
            return bool(hours)
        hour = _get_hour(post.stated_time)
        index = bisect_left(hours, hour - _SAME_POST_HOURS + 1)
        return index < len(hours) and hours[index] < hour + _SAME_POST_HOURS

    def has_source_id(self, post: PostContent) -> bool:
        return bool(post.source_id and _hash_source_id(post.source_id) in self.origin_hashes)


class TombstoneSet:
    """Tombstones, indexed for matching."""

    def __init__(self, tombstones: Iterable[bytes]) -> None:
        self._id_tombstones: set[bytes] = set()
        self._texts: dict[bytes, _ErasedText] = {}
        for tombstone in tombstones:
            self._add_tombstone(tombstone)
        for erased_text in self._texts.values():
            erased_text.hours.sort()
            erased_text.hours_without_id.sort()

    def _add_tombstone(self, tombstone: bytes) -> None:
        if len(tombstone) == LOOKUP_HASH_BYTES:
            self._id_tombstones.add(tombstone)
            return
        erased_text = self._texts.setdefault(tombstone[:LOOKUP_HASH_BYTES], _ErasedText())
        if len(tombstone) == _FORMAT_1_TOMBSTONE_BYTES:
            erased_text.has_format_1_tombstone = erased_text.covers_reposts = True
            erased_text.origin_hashes.add(tombstone[LOOKUP_HASH_BYTES:])
        elif len(tombstone) == _TEXT_TOMBSTONE.size:
            _, scope, id_hash, hour = _TEXT_TOMBSTONE.unpack(tombstone)
            erased_text.covers_any_post |= scope == TombstoneScope.ANY_POST
            erased_text.covers_reposts |= scope != TombstoneScope.POST
            if scope != TombstoneScope.REPOSTS:
                erased_text.hours.append(hour)
                if id_hash == _NO_ID_HASH:
                    erased_text.hours_without_id.append(hour)
                else:
                    erased_text.origin_hashes.add(id_hash)

    def _get_texts(self, lookup_hashes: Iterable[bytes]) -> list[_ErasedText]:
        return [self._texts[key] for key in lookup_hashes if key in self._texts]

    def covers_post(self, post: PostContent, hashes: PostHashes) -> bool:
        """Return whether `post` is an erased post, or a retweet of one."""
        return (
            not self._id_tombstones.isdisjoint(hashes.source_id)
            or any(text.covers_post(post) for text in self._get_texts(hashes.full_text))
            or any(text.has_source_id(post) for text in self._get_texts(hashes.text_prefix))
            or any(text.covers_reposts for text in self._get_texts(hashes.reposted_text))
        )

    def covers_context(self, hashes: PostHashes) -> bool:
        return any(text.covers_reposts for text in self._get_texts(hashes.context))

    def has_any_hash(self, hashes: PostHashes) -> bool:
        """Return whether any tombstone may apply. This is quicker than the tests above."""
        return not (
            self._id_tombstones.isdisjoint(hashes.source_id)
            and self._texts.keys().isdisjoint(chain.from_iterable(hashes))
        )
