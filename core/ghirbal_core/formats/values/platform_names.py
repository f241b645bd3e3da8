"""The identifiers of platforms, from their names and from the hosts of their links."""

import re
from functools import lru_cache

from ghirbal_core.formats.values.parsing import build_name_set, canonicalise_name, normalise_cell

_MAX_PLATFORM_NAME_LENGTH = 40
# For each platform: its other names, and its hosts.
_ALIASES_AND_HOSTS = {
    "x": ("twitter x_twitter twitter_x x_formerly_twitter تويتر إكس", "x.com twitter.com"),
    "telegram": ("تيليغرام تليغرام تلغرام تيليجرام تليجرام تلجرام", "t.me telegram.me"),
    "whatsapp": ("واتساب واتس", ""),
    "facebook": ("fb facebook_public فيسبوك", "facebook.com fb.com fb.watch"),
    "instagram": ("ig instagram_public إنستغرام إنستجرام إنستقرام", "instagram.com"),
    "messenger": ("ماسنجر مسنجر", ""),
    "threads": ("ثريدز", "threads.net threads.com"),
    "youtube": ("يوتيوب", "youtube.com youtu.be"),
    "tiktok": ("تيك_توك", "tiktok.com"),
    "mastodon": ("ماستودون", ""),
    "bluesky": ("bsky بلوسكاي", "bsky.app"),
    "reddit": ("ريديت", "reddit.com"),
}
_PLATFORMS_BY_NAME = {
    name: platform
    for platform, (aliases, hosts) in _ALIASES_AND_HOSTS.items()
    for name in build_name_set(f"{platform} {aliases} {hosts}")
}
_PLATFORMS_BY_HOST = {
    host: platform for platform, (_, hosts) in _ALIASES_AND_HOSTS.items() for host in hosts.split()
}
_LINK_DOMAIN = re.compile(r"https?://(?:[\w-]{1,63}\.){0,3}([\w-]{1,63}\.\w{2,3})(?:/|$)")


@lru_cache(maxsize=256)
def find_known_platform(name: str) -> str | None:
    return _PLATFORMS_BY_NAME.get(canonicalise_name(name[:_MAX_PLATFORM_NAME_LENGTH]))


def parse_platform(name: str) -> str | None:
    """Return the identifier of the platform `name`; for an unknown one, `name` in lower case."""
    return (
        find_known_platform(name)
        or normalise_cell(name[:_MAX_PLATFORM_NAME_LENGTH]).lower()
        or None
    )


def infer_platform_from_link(link: str) -> str | None:
    match = _LINK_DOMAIN.match(link)
    return _PLATFORMS_BY_HOST.get(match[1].lower()) if match else None
