"""Mastodon's archive (an ActivityPub outbox), and the statuses of its API."""

from collections.abc import Iterator
from itertools import chain

from ghirbal_core.formats.platforms.post import PlatformPost, get_first_text, get_first_value
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects
from ghirbal_core.formats.values.markup import convert_html_to_text

_PLATFORM = "mastodon"
SIGNATURE_KEYS = frozenset({"orderedItems", "object", "attributedTo", "account", "ancestors"})


def read_posts(value: JsonObject) -> Iterator[PlatformPost] | None:
    if isinstance(value.get("orderedItems"), list):
        return map(_build_activity, get_json_objects(value["orderedItems"]))
    is_activity = value.get("type") in ("Create", "Announce") and "object" in value
    if is_activity or (value.get("type") == "Note" and "attributedTo" in value):
        return iter([_build_activity(value)])
    if "content" in value and "account" in value and ("reblog" in value or "spoiler_text" in value):
        return iter([_build_status(value)])
    if value.keys() == {"ancestors", "descendants"}:
        return map(_build_status, chain.from_iterable(map(get_json_objects, value.values())))
    return None


def extract_status_text(status: JsonObject) -> str:
    """Return the content warning and the content of an API status, as plain text."""
    emoji_names = [emoji.get("shortcode") for emoji in get_json_objects(status.get("emojis"))]
    return _join_content(
        get_first_text(status, "spoiler_text"), get_first_text(status, "content"), emoji_names
    )


def _join_content(content_warning: str, html: str, emoji_names: list[object]) -> str:
    """Return the plain text, without the `:name:` code of any of the server's own emoji."""
    text = "\n\n".join(filter(None, (content_warning, convert_html_to_text(html))))
    for name in emoji_names:
        code = f":{str(name).strip(':')}:"
        text = text.replace(f" {code} ", " ").replace(code, "").strip(" \u200b")
    return text


def _build_activity(activity: JsonObject) -> PlatformPost:
    note = activity.get("object", activity)
    if not isinstance(note, dict):  # a boost, which is only a link
        return PlatformPost(_PLATFORM, "", activity.get("id"))
    content_map = note.get("contentMap")
    language, translation = next(
        iter(content_map.items() if isinstance(content_map, dict) else ()), (None, "")
    )
    emoji_names = [
        tag.get("name") for tag in get_json_objects(note.get("tag")) if tag.get("type") == "Emoji"
    ]
    html = get_first_text(note, "content") or str(translation or "")
    return PlatformPost(
        _PLATFORM,
        _join_content(get_first_text(note, "summary"), html, emoji_names),
        note.get("id"),
        note.get("published") or activity.get("published"),
        get_first_text(note, "attributedTo").rpartition("/")[2],
        parent_id=note.get("inReplyTo"),
        likes=get_first_value(note, "likes.totalItems"),
        reposts=get_first_value(note, "shares.totalItems"),
        link=get_first_text(note, "url"),
        language=language,
        record=activity,
    )


def _build_status(status: JsonObject) -> PlatformPost:
    original = next(iter(get_json_objects(status.get("reblog"))), status)
    return PlatformPost(
        _PLATFORM,
        extract_status_text(original),
        status.get("id"),
        status.get("created_at"),
        get_first_text(status, "account.acct"),
        parent_id=original.get("in_reply_to_id"),
        likes=original.get("favourites_count"),
        reposts=original.get("reblogs_count"),
        link=original.get("url"),
        language=original.get("language"),
        is_repost=original is not status,
        record=status,
    )
