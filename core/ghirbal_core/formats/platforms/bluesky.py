"""Bluesky's threads, feeds, search results, repository records and Jetstream events."""

from collections.abc import Iterator
from itertools import chain

from ghirbal_core.formats.platforms.post import (
    PlatformPost,
    get_first_object,
    get_first_text,
    get_first_value,
)
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects, get_nested_value

_PLATFORM = "bluesky"
_POST_COLLECTION = "app.bsky.feed.post"
_LIST_KEYS = ("feed", "posts", "records", "thread")
SIGNATURE_KEYS = frozenset({"uri", "post", "value", "did", *_LIST_KEYS})
_QUOTED_TEXT_PATHS = ("embed.record.value.text", "embed.record.record.value.text")


def read_posts(value: JsonObject) -> Iterator[PlatformPost] | None:
    if _is_entry(value):
        return _iter_thread_posts(value)
    if str(value.get("did")).startswith("did:") and "time_us" in value:
        return _iter_event_posts(value)
    if isinstance(thread := value.get("thread"), dict) and _is_entry(thread):
        return _iter_thread_posts(thread)
    for key in _LIST_KEYS:
        if _is_entry(get_first_object(value.get(key))):
            return chain.from_iterable(map(_iter_thread_posts, get_json_objects(value[key])))
    return None


def _get_post_view(entry: JsonObject) -> JsonObject:
    """Return the post in an entry of a thread or feed, or `entry` if it is itself one."""
    view = get_first_value(entry, "post", "value.post")
    return view if isinstance(view, dict) else entry


def _is_entry(value: JsonObject) -> bool:
    view = _get_post_view(value)
    return f"/{_POST_COLLECTION}/" in get_first_text(view, "uri") and (
        isinstance(get_first_value(view, "record", "value"), dict) or "text" not in view
    )


def _iter_thread_posts(entry: JsonObject) -> Iterator[PlatformPost]:
    """Yield the ancestors of `entry`, then `entry` and its replies. A blocked post has no text."""
    for parent in get_json_objects(entry.get("parent")):
        yield from _iter_thread_posts(parent)
    post = _build_post(_get_post_view(entry))
    post.context = post.context or get_first_text(entry, "reply.parent.record.text")
    post.record = entry
    yield post
    for reply in get_json_objects(entry.get("replies")):
        for descendant in _iter_thread_posts(reply):
            descendant.parent_id = descendant.parent_id or post.id
            yield descendant


def _iter_event_posts(event: JsonObject) -> Iterator[PlatformPost]:
    """Yield the post that a Jetstream `event` creates. Likes and follows are not posts."""
    commit = event.get("commit")
    if get_nested_value(commit, "collection") == _POST_COLLECTION:
        uri = f"at://{event['did']}/{_POST_COLLECTION}/{get_nested_value(commit, 'rkey')}"
        if record := get_nested_value(commit, "record"):
            yield _build_post({"uri": uri, "record": record})


def _build_post(view: JsonObject) -> PlatformPost:
    record, uri = get_first_value(view, "record", "value"), get_first_text(view, "uri")
    languages = get_nested_value(record, "langs")
    path = uri.removeprefix("at://").replace(_POST_COLLECTION, "post")
    return PlatformPost(
        _PLATFORM,
        get_first_text(record, "text"),
        uri,
        get_first_value(record, "createdAt", "created_at"),
        get_first_text(view, "author.handle"),
        get_first_text(view, *_QUOTED_TEXT_PATHS),
        parent_id=get_first_text(record, "reply.parent.uri"),
        likes=get_first_value(view, "likeCount", "like_count"),
        reposts=get_first_value(view, "repostCount", "repost_count"),
        link=f"https://bsky.app/profile/{path}",
        language=languages[0] if isinstance(languages, list) and languages else None,
    )
