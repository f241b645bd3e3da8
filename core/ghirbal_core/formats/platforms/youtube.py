"""YouTube comments from the Data API, youtube-comment-downloader, yt-dlp and scrapers."""

from collections.abc import Iterator
from itertools import chain

from ghirbal_core.formats.platforms.post import (
    PlatformPost,
    get_first_object,
    get_first_text,
    get_first_value,
)
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects, get_nested_value
from ghirbal_core.formats.values.markup import convert_html_to_text

_PLATFORM = "youtube"
SIGNATURE_KEYS = frozenset({"snippet", "kind", "items", "cid", "parent", "comments"})
_SNIPPET_KEYS = frozenset({"topLevelComment", "textOriginal", "textDisplay", "displayMessage"})
_PAGE_KINDS = ("youtube#commentThreadListResponse", "youtube#commentListResponse")
_DOWNLOADER_KEYS = frozenset({"time_parsed", "votes", "heart", "publishedTimeText", "replyToCid"})
_YT_DLP_KEYS = frozenset({"author_is_uploader", "_time_text", "time_text"})


def read_posts(value: JsonObject) -> Iterator[PlatformPost] | None:
    if _is_api_resource(value):
        return _iter_api_posts(value)
    if value.get("kind") in _PAGE_KINDS or _is_api_resource(get_first_object(value.get("items"))):
        return chain.from_iterable(map(_iter_api_posts, get_json_objects(value.get("items"))))
    if _is_downloaded_comment(value):
        return iter([_build_downloaded_comment(value, value.get("title"))])
    if _is_downloaded_comment(get_first_object(value.get("comments"))):
        return (
            _build_downloaded_comment(comment, value.get("title"))
            for comment in get_json_objects(value["comments"])
        )
    return None


def _is_api_resource(value: JsonObject) -> bool:
    snippet = value.get("snippet")
    return isinstance(snippet, dict) and not _SNIPPET_KEYS.isdisjoint(snippet)


def _is_downloaded_comment(value: JsonObject) -> bool:
    if "cid" in value and ("text" in value or "comment" in value):
        return not _DOWNLOADER_KEYS.isdisjoint(value)
    return "parent" in value and "text" in value and not _YT_DLP_KEYS.isdisjoint(value)


def _iter_api_posts(resource: JsonObject) -> Iterator[PlatformPost]:
    """Yield a comment, or a thread's first comment and its replies."""
    comment = get_nested_value(resource, "snippet", "topLevelComment")
    post = _build_api_comment(comment if isinstance(comment, dict) else resource)
    post.record = resource
    yield post
    replies = get_nested_value(resource, "replies", "comments") or resource.get("replies")
    for reply in filter(_is_api_resource, get_json_objects(replies)):
        yield _build_api_comment(reply)


def _build_api_comment(comment: JsonObject) -> PlatformPost:
    snippet = comment.get("snippet")
    text = get_first_text(snippet, "textOriginal", "displayMessage")
    return PlatformPost(
        _PLATFORM,
        text or convert_html_to_text(get_first_text(snippet, "textDisplay")),
        comment.get("id"),
        get_first_value(snippet, "publishedAt"),
        get_first_text(snippet, "authorDisplayName"),
        parent_id=get_first_value(snippet, "parentId"),
        likes=get_first_value(snippet, "likeCount"),
        link=_build_link(get_first_text(snippet, "videoId"), comment.get("id")),
        record=comment,
    )


def _build_link(video_id: str, comment_id: object) -> str | None:
    return f"https://www.youtube.com/watch?v={video_id}&lc={comment_id}" if video_id else None


def _build_downloaded_comment(comment: JsonObject, video_title: object) -> PlatformPost:
    comment_id = str(get_first_value(comment, "cid", "id") or "")
    # The page shows only a relative time, from which a downloader derives a Unix time.
    estimated_time = get_first_value(comment, "time_parsed", "timestamp")
    return PlatformPost(
        _PLATFORM,
        get_first_text(comment, "text", "comment"),
        comment_id,
        estimated_time or get_first_value(comment, "date", "time", "publishedTimeText"),
        get_first_text(comment, "author"),
        video_title if isinstance(video_title, str) else None,
        parent_id=comment.get("replyToCid") or comment_id.rpartition(".")[0],
        likes=get_first_value(comment, "votes", "like_count", "voteCount"),
        link=_build_link(get_first_text(comment, "videoId"), comment_id),
        is_time_estimated=bool(estimated_time) or None,
        record=comment,
    )
