"""TikTok comments and videos from scrapers, its web and research APIs, and its data download."""

from collections.abc import Iterator
from itertools import chain

from ghirbal_core.formats.platforms.post import PlatformPost, get_first_text, get_first_value
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects

_PLATFORM = "tiktok"
_TIME_KEYS = ("createTimeISO", "createTime", "create_time")
_COMMENT_KEYS = frozenset(
    {"cid", "aweme_id", "digg_count", "diggCount", "total_reply", "parent_comment_id", "nickname"}
)
_VIDEO_KEYS = frozenset({"desc", "video_description", "webVideoUrl"})
SIGNATURE_KEYS = frozenset({*_TIME_KEYS, "comments", "data", "itemList", "Comment", "Comments"})
_CAPTION_KEYS = ("caption", "desc", "video_description", "description", "text", "title")
_REPLY_KEYS = ("replies", "reply_comment", "reply_comments")
_DOWNLOAD_PATHS = ("Comment.Comments.CommentsList", "Comments.Comments.CommentsList")


def read_posts(value: JsonObject) -> Iterator[PlatformPost] | None:
    if _is_comment(value):
        return _iter_comments(value, get_first_text(value, "share_info.title"), None)
    comments = get_json_objects(get_first_value(value, "comments", "data.comments"))
    is_empty_video = {"caption", "video_url", "comments"} <= value.keys() and not comments
    if is_empty_video or (comments and _is_comment(comments[0])):
        caption, link = get_first_text(value, *_CAPTION_KEYS), value.get("video_url")
        return chain.from_iterable(_iter_comments(comment, caption, link) for comment in comments)
    if _is_video(value):
        return iter([_build_video(value)])
    videos = get_json_objects(get_first_value(value, "itemList", "data.videos"))
    if videos and _is_video(videos[0]):
        return map(_build_video, videos)
    if downloaded_comments := get_json_objects(get_first_value(value, *_DOWNLOAD_PATHS)):
        return map(_build_downloaded_comment, downloaded_comments)
    return None


def _has_time(value: JsonObject) -> bool:
    return any(key in value for key in _TIME_KEYS)


def _is_video(value: JsonObject) -> bool:
    return _has_time(value) and not _VIDEO_KEYS.isdisjoint(value)


def _is_comment(value: JsonObject) -> bool:
    return (
        _has_time(value)
        and ("text" in value or "comment" in value)
        and not _COMMENT_KEYS.isdisjoint(value)
        and _VIDEO_KEYS.isdisjoint(value)
    )


def _iter_comments(comment: JsonObject, context: str, link: object) -> Iterator[PlatformPost]:
    text = get_first_text(comment, "text", "comment")
    # The web API writes "0" for no parent.
    parent_ids = (
        comment.get(key)
        for key in ("reply_to_reply_id", "reply_id", "repliesToId", "parent_comment_id")
    )
    yield PlatformPost(
        _PLATFORM,
        text,
        get_first_value(comment, "cid", "comment_id", "id"),
        get_first_value(comment, *_TIME_KEYS),
        get_first_text(comment, "username", "uniqueId", "unique_id", "user.unique_id"),
        context,
        parent_id=next((key for key in parent_ids if key and key != "0"), None),
        likes=get_first_value(comment, "digg_count", "diggCount", "like_count"),
        link=link or comment.get("videoWebUrl"),
        record=comment,
    )
    for reply in get_json_objects(get_first_value(comment, *_REPLY_KEYS)):
        yield from _iter_comments(reply, text or context, link)


def _build_video(video: JsonObject) -> PlatformPost:
    return PlatformPost(
        _PLATFORM,
        get_first_text(video, *_CAPTION_KEYS),
        get_first_value(video, "id", "aweme_id"),
        get_first_value(video, *_TIME_KEYS),
        get_first_text(video, "author.uniqueId", "authorMeta.name", "username", "author"),
        likes=get_first_value(video, "stats.diggCount", "diggCount", "like_count"),
        reposts=get_first_value(video, "stats.shareCount", "shareCount", "share_count"),
        link=video.get("webVideoUrl"),
        record=video,
    )


def _build_downloaded_comment(comment: JsonObject) -> PlatformPost:
    date = get_first_text(comment, "date", "Date").removesuffix(" UTC")
    text = get_first_text(comment, "comment", "Comment")
    return PlatformPost(_PLATFORM, text, time=date and f"{date} UTC", record=comment)
