"""Telegram Desktop's JSON and HTML exports, and messages that Telethon dumped."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ghirbal_core.formats.platforms.post import (
    PlatformPost,
    get_first_object,
    get_first_text,
    get_first_value,
)
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects, get_nested_value
from ghirbal_core.formats.values.markup import extract_node_text

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_PLATFORM = "telegram"
_CHAT_LIST_KEYS = ("chats", "left_chats")
_SENDER_KEYS = frozenset({"from_id", "actor_id", "from", "actor"})
SIGNATURE_KEYS = frozenset({"_", "date_unixtime", "messages", *_CHAT_LIST_KEYS, *_SENDER_KEYS})
_HTML_EXPORT_MARKER = re.compile(r'<div class="(?:history|message (?:default|service))')
_HTML_DATE = re.compile(r"^(\d\d)\.(\d\d)\.(\d{4})")
_HTML_PARENT_LINK = re.compile(r"go_to_message(\d+)")


def read_posts(value: JsonObject) -> Iterator[PlatformPost] | None:
    if _is_message(value):
        return iter([_build_post(value, None)])
    if _is_chat(value):
        return _iter_chat_posts([value])
    chat_lists = [get_nested_value(value, key, "list") for key in _CHAT_LIST_KEYS]
    if any(isinstance(chat_list, list) for chat_list in chat_lists):
        chats = [chat for chat_list in chat_lists for chat in get_json_objects(chat_list)]
        return _iter_chat_posts(chats) if all("type" in chat for chat in chats) else None
    return None


def _is_message(value: JsonObject) -> bool:
    if value.get("_") in ("Message", "MessageService"):
        return True
    if "text" not in value and "text_entities" not in value:
        return False
    return "date_unixtime" in value or (
        value.get("type") in ("message", "service")
        and "date" in value
        and not _SENDER_KEYS.isdisjoint(value)
    )


def _is_chat(value: JsonObject) -> bool:
    messages = value.get("messages")
    return isinstance(messages, list) and (
        any(map(_is_message, get_json_objects(messages[:20])))
        or (not get_first_object(messages) and {"type", "id"} <= value.keys())
    )


def _iter_chat_posts(chats: list[JsonObject]) -> Iterator[PlatformPost]:
    for chat in chats:
        for message in get_json_objects(chat.get("messages")):
            yield _build_post(message, chat.get("id"))


def _join_text_pieces(text: Any) -> str:
    pieces = text if isinstance(text, list) else [text]
    return "".join(
        piece if isinstance(piece, str) else get_first_text(piece, "text") for piece in pieces
    )


def _extract_poll_text(poll: Any) -> str:
    if not isinstance(poll, dict):
        return ""
    answers = [answer.get("text") for answer in get_json_objects(poll.get("answers"))]
    return "\n".join(map(_join_text_pieces, [poll.get("question"), *answers]))


def _build_post(message: JsonObject, chat_id: object) -> PlatformPost:
    text = _join_text_pieces(get_first_value(message, "message", "text", "text_entities"))
    # A reply to a message of another chat has an id from that chat.
    is_local_reply = not get_first_value(message, "reply_to_peer_id", "reply_to.reply_to_peer_id")
    parent_id = get_first_value(message, "reply_to_message_id", "reply_to.reply_to_msg_id")
    return PlatformPost(
        _PLATFORM,
        text or _extract_poll_text(message.get("poll")),
        message.get("id"),
        get_first_value(message, "date_unixtime", "date"),
        get_first_text(message, "from", "post_author"),
        parent_id=parent_id if is_local_reply else None,
        conversation_id=chat_id or message.get("peer_id"),
        is_repost=bool(message.get("forwarded_from") or message.get("fwd_from")),
        is_notice=message.get("type") == "service" or message.get("_") == "MessageService",
        record=message,
    )


def is_html_export(head: str) -> bool:
    return "page_wrap" in head and _HTML_EXPORT_MARKER.search(head) is not None


def iter_html_posts(html: str) -> Iterator[PlatformPost]:
    """Yield the messages of one page of an HTML export, which holds up to 1,000."""
    author = ""
    from selectolax.lexbor import LexborHTMLParser  # deferred: few files need it

    for node in LexborHTMLParser(html).css(".history > .message"):
        message_id = (node.id or "").removeprefix("message")
        if "service" in (node.attributes.get("class") or ""):
            if not message_id.startswith("-"):  # a date heading has a negative id
                yield PlatformPost(_PLATFORM, "", message_id, is_notice=True)
            continue
        # Consecutive messages of one sender name the sender once.
        author = _extract_child_text(node, ".message > .body > .from_name") or author
        parent_link = _HTML_PARENT_LINK.search(_get_child_attribute(node, ".reply_to a", "href"))
        yield PlatformPost(
            _PLATFORM,
            _extract_child_text(node, ".body > .text, .media_poll > .question"),
            message_id,
            _HTML_DATE.sub(r"\3-\2-\1", _get_child_attribute(node, ".date", "title")),
            author,
            parent_id=parent_link and parent_link[1],
            is_repost=node.css_matches(".forwarded"),
        )


def _extract_child_text(node: LexborNode, selector: str) -> str:
    child = node.css_first(selector)
    return extract_node_text(child) if child else ""


def _get_child_attribute(node: LexborNode, selector: str, name: str) -> str:
    child = node.css_first(selector)
    return (child.attributes.get(name) if child else None) or ""
