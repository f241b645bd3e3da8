"""Selection of the platform reader for a JSON object."""

from collections.abc import Iterable

from ghirbal_core.formats.platforms import bluesky, mastodon, meta, telegram, tiktok, youtube
from ghirbal_core.formats.platforms.post import PlatformPost, PlatformReader
from ghirbal_core.formats.platforms.tweets import JsonObject

# A reader is tried only on an object with one of its signature keys.
_READERS: tuple[tuple[frozenset[str], PlatformReader], ...] = (
    (telegram.SIGNATURE_KEYS, telegram.read_posts),
    (youtube.SIGNATURE_KEYS, youtube.read_posts),
    (tiktok.SIGNATURE_KEYS, tiktok.read_posts),
    (mastodon.SIGNATURE_KEYS, mastodon.read_posts),
    (bluesky.SIGNATURE_KEYS, bluesky.read_posts),
)


def read_platform_posts(value: JsonObject) -> Iterable[PlatformPost] | None:
    """Return the posts in `value`, or None if it has no platform's schema."""
    # Zeeschuimer wraps each record that it captures.
    if "source_platform" in value and isinstance(value.get("data"), dict):
        value = value["data"]
    for signature_keys, read_posts in _READERS:
        if not signature_keys.isdisjoint(value) and (posts := read_posts(value)) is not None:
            return posts
    # Meta names its arrays differently in each file and version, so it has no signature keys.
    return meta.read_posts(value)
