"""Conversion of Twitter's JSON schemas (v1, v2, web client, archive) to common fields."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ghirbal_core.formats.values.dates import parse_timestamp

JsonObject = dict[str, Any]

_V1_KEYS = {"id_str", "retweeted_status", "extended_tweet", "in_reply_to_status_id", "favorited"}
_V2_KEYS = {
    *("author_id", "conversation_id", "edit_history_tweet_ids", "edit_history_post_ids"),
    *("referenced_tweets", "referenced_posts", "note_tweet", "note_post", "public_metrics"),
}
_TWEET_KEYS = frozenset(_V1_KEYS | _V2_KEYS)
_EXCLUSIVE_KEYS = _TWEET_KEYS - {"author_id", "conversation_id"}
TWEET_ID = re.compile(r"[1-4]\d{18}|\d{17,18}")
_STREAM_CONTROL_KEYS = {
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect"),
    *("warning", "errors", "meta", "__twarc"),
}
_SUPERSEDED_KEYS = {"id_str", "rest_id", "full_text"}


def get_nested_value(value: Any, *keys: str) -> Any:
    """Return the value reached by following `keys` from `value`, or None if a key is missing."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def get_json_objects(value: Any) -> list[JsonObject]:
    """Return the dicts in the list `value`, or `[value]` if it is itself a dict."""
    values = value if isinstance(value, list) else [value]
    return [element for element in values if isinstance(element, dict)]


def unescape_entities(text: str) -> str:
    """Unescape the three HTML entities that Twitter escapes. Any other is part of the text."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def has_exclusive_tweet_key(value: JsonObject) -> bool:
    """Return whether `value` has a key that no other platform uses."""
    return not _EXCLUSIVE_KEYS.isdisjoint(value)


def is_stream_control_message(value: JsonObject) -> bool:
    return bool(value) and _STREAM_CONTROL_KEYS.issuperset(value)


def is_v2_response(value: JsonObject) -> bool:
    """Return whether `value` is an API v2 response, with its tweets under `data`."""
    if not isinstance(value.get("data"), list | dict):
        return False
    has_result_count = get_nested_value(value, "meta", "result_count") is not None
    if has_result_count or "includes" in value or "matching_rules" in value:
        return True
    return len(value) == 1 and any(
        tweet.keys() == {"id", "text"} and isinstance(tweet["id"], str)
        for tweet in get_json_objects(value["data"])[:1]
    )


def iter_response_tweets(response: JsonObject) -> Iterator[JsonObject]:
    includes = response.get("includes")
    expansions = _TweetExpansions(
        _index_by_id(get_nested_value(includes, "tweets") or get_nested_value(includes, "posts")),
        _index_by_id(get_nested_value(includes, "users")),
    )
    for tweet in get_json_objects(response["data"]):
        yield _merge_extra_fields(tweet, _extract_v2_fields(tweet, expansions))


def extract_tweet_fields(value: JsonObject) -> JsonObject | None:
    """Return the fields of a tweet in any schema, with user-added keys; None if not a tweet."""
    for candidate in (value.get("data"), value.get("tweet"), value):
        if not isinstance(candidate, dict):
            continue
        if isinstance(_unwrap_web_tweet(candidate).get("legacy"), dict):
            return _merge_extra_fields(value, _extract_web_fields(candidate))
        if _TWEET_KEYS.isdisjoint(candidate) or not (
            "text" in candidate or "full_text" in candidate
        ):
            continue
        is_v1 = "id_str" in candidate or "full_text" in candidate or _V2_KEYS.isdisjoint(candidate)
        return _merge_extra_fields(
            candidate | value,
            _extract_v1_fields(candidate)
            if is_v1
            else _extract_v2_fields(candidate, _TweetExpansions()),
        )
    return None


class LongPostIndex:
    """Full texts of a personal archive's long posts.

    They share no id with their tweets, so they are matched by timestamp and text prefix.
    """

    def __init__(self, notes: Iterable[Any]) -> None:
        self._texts_by_timestamp: dict[int | None, list[str]] = {}
        for note in notes:
            if isinstance(text := get_nested_value(note, "noteTweet", "core", "text"), str):
                timestamp = parse_timestamp(
                    str(get_nested_value(note, "noteTweet", "createdAt")), None
                )
                self._texts_by_timestamp.setdefault(timestamp, []).append(text)

    def restore_full_text(self, fields: JsonObject) -> JsonObject:
        timestamp, text = parse_timestamp(str(fields.get("created_at")), None), fields.get("text")
        if timestamp is None or not isinstance(text, str):
            return fields
        for candidate_timestamp in (timestamp, timestamp - 1, timestamp + 1):
            for full_text in self._texts_by_timestamp.get(candidate_timestamp, ()):
                if full_text[:20] in text:
                    return fields | {"text": full_text, "truncated": False}
        return fields


@dataclass(frozen=True)
class _TweetExpansions:
    tweets: Mapping[str, JsonObject] = field(default_factory=dict)
    users: Mapping[str, JsonObject] = field(default_factory=dict)


def _index_by_id(values: Any) -> dict[str, JsonObject]:
    return {str(value.get("id")): value for value in get_json_objects(values)}


def _merge_extra_fields(value: JsonObject, fields: JsonObject) -> JsonObject:
    extra_fields = {
        key: extra_value for key, extra_value in value.items() if not isinstance(extra_value, dict)
    }
    if has_exclusive_tweet_key(value) or TWEET_ID.fullmatch(str(fields.get("id", value.get("id")))):
        extra_fields.setdefault("platform", "x")
    for key in _SUPERSEDED_KEYS.intersection(extra_fields):
        del extra_fields[key]
    return extra_fields | {
        key: field_value for key, field_value in fields.items() if field_value is not None
    }


def _select_first_text(*texts: Any) -> str | None:
    return next((unescape_entities(text) for text in texts if isinstance(text, str) and text), None)


def _build_tweet_url(author: Any, tweet_id: Any) -> str | None:
    return f"https://x.com/{author}/status/{tweet_id}" if author and tweet_id else None


def _is_truncated_retweet(text: str | None) -> bool:
    return text is not None and text.startswith("RT @") and text.endswith("…")


def _extract_v1_text(tweet: Any) -> str | None:
    return _select_first_text(
        get_nested_value(tweet, "extended_tweet", "full_text"),
        get_nested_value(tweet, "full_text"),
        get_nested_value(tweet, "text"),
    )


def _extract_v1_fields(tweet: JsonObject) -> JsonObject:
    retweeted_tweet = tweet.get("retweeted_status")
    original_tweet = retweeted_tweet if _extract_v1_text(retweeted_tweet) else tweet
    text = _extract_v1_text(original_tweet)
    has_full_text = get_nested_value(original_tweet, "extended_tweet") or get_nested_value(
        original_tweet, "full_text"
    )
    tweet_id, author = (
        tweet.get("id_str") or tweet.get("id"),
        get_nested_value(tweet, "user", "screen_name"),
    )
    return {
        "id": tweet_id,
        "text": text,
        "username": author,
        "followers": get_nested_value(tweet, "user", "followers_count"),
        "likes": get_nested_value(original_tweet, "favorite_count"),
        "is_reply": bool(
            tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id")
        ),
        "is_retweet": bool(retweeted_tweet) or (text or "").startswith("RT @"),
        "truncated": (get_nested_value(original_tweet, "truncated") is True and not has_full_text)
        or _is_truncated_retweet(text),
        "context": _extract_v1_text(get_nested_value(original_tweet, "quoted_status")),
        "link": _build_tweet_url(author, tweet_id),
    }


def _extract_v2_text(tweet: Any) -> str | None:
    return _select_first_text(
        get_nested_value(tweet, "note_tweet", "text"),
        get_nested_value(tweet, "note_post", "text"),
        get_nested_value(tweet, "text"),
    )


def _extract_v2_fields(tweet: JsonObject, expansions: _TweetExpansions) -> JsonObject:
    referenced_tweets = {
        str(reference.get("type")): expansions.tweets.get(str(reference.get("id")), reference)
        for reference in get_json_objects(
            tweet.get("referenced_tweets") or tweet.get("referenced_posts")
        )
    }
    retweeted_tweet = referenced_tweets.get("retweeted") or referenced_tweets.get("reposted")
    text = _extract_v2_text(retweeted_tweet) or _extract_v2_text(tweet)
    user = expansions.users.get(str(tweet.get("author_id"))) or tweet.get("author")
    metrics = tweet.get("public_metrics")
    return {
        "text": text,
        "username": get_nested_value(user, "username"),
        "followers": get_nested_value(user, "public_metrics", "followers_count"),
        "likes": get_nested_value(metrics, "like_count"),
        "retweets": get_nested_value(metrics, "repost_count")
        or get_nested_value(metrics, "retweet_count"),
        "is_reply": "replied_to" in referenced_tweets or bool(tweet.get("in_reply_to_user_id")),
        "is_retweet": retweeted_tweet is not None,
        "truncated": _is_truncated_retweet(text),
        "context": _extract_v2_text(referenced_tweets.get("quoted"))
        or _extract_v2_text(referenced_tweets.get("replied_to")),
        "link": _build_tweet_url(get_nested_value(user, "username"), tweet.get("id")),
    }


def _unwrap_web_tweet(result: Any) -> JsonObject:
    """Return the tweet in `result`. The web client wraps a tweet whose visibility is limited."""
    if not isinstance(result, dict):
        return {}
    wrapped_tweet = result.get("tweet")
    return wrapped_tweet if isinstance(wrapped_tweet, dict) else result


def _extract_web_text(tweet: JsonObject) -> str | None:
    note = get_nested_value(tweet, "note_tweet", "note_tweet_results", "result", "text")
    return _select_first_text(note, get_nested_value(tweet, "legacy", "full_text"))


def _extract_web_fields(result: JsonObject) -> JsonObject:
    """Return the fields of a tweet in the web client's schema, as Zeeschuimer and 4CAT store it."""
    tweet = _unwrap_web_tweet(result)
    legacy = tweet["legacy"]
    retweeted_tweet = _unwrap_web_tweet(
        get_nested_value(legacy, "retweeted_status_result", "result")
    )
    quoted_tweet = _unwrap_web_tweet(
        get_nested_value(retweeted_tweet or tweet, "quoted_status_result", "result")
    )
    user = get_nested_value(tweet, "core", "user_results", "result")
    author = get_nested_value(user, "core", "screen_name") or get_nested_value(
        user, "legacy", "screen_name"
    )
    tweet_id = tweet.get("rest_id") or legacy.get("id_str")
    text = _extract_web_text(retweeted_tweet) or _extract_web_text(tweet)
    return _extract_v1_fields(legacy) | {
        "id": tweet_id,
        "text": text,
        "created_at": legacy.get("created_at"),
        "lang": legacy.get("lang"),
        "username": author,
        "followers": get_nested_value(user, "legacy", "followers_count"),
        "retweets": legacy.get("retweet_count"),
        "is_retweet": bool(retweeted_tweet),
        "truncated": _is_truncated_retweet(text),
        "context": _extract_web_text(quoted_tweet),
        "link": _build_tweet_url(author, tweet_id),
    }
