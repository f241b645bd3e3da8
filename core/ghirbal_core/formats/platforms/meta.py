"""The downloads of Facebook, Instagram, Messenger and Threads, and Instagram's web client."""

import re
from collections.abc import Iterator
from typing import Any

from ghirbal_core.formats.platforms.post import (
    PlatformPost,
    get_first_object,
    get_first_text,
    get_first_value,
)
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects, get_nested_value
from ghirbal_core.formats.values.parsing import build_name_set, canonicalise_name

# Field names follow the account's language.
_TEXT_FIELD_NAMES = build_name_set(
    "comment message caption text تعليق التعليق رسالة الرسالة النص الشرح_التوضيحي commentaire "
    "kommentar comentario commento yorum نظر комментарий"
)
_FACEBOOK_ENTRY_KEYS = frozenset(
    {"post", "comment", "update_timestamp", "backdated_timestamp", "reaction"}
)
_MENTION = re.compile(r"@\[\d+:\d+:([^\]\n]{1,200})\]")
_NOTICE_TYPES = ("Call", "Subscribe", "Unsubscribe")
# Meta writes these into `content`, in the account's language.
_REACTION_NOTICE = re.compile(
    r"(?:.{1,60} )?(?:[Rr]eacted \S{1,12} to your message|[Ll]iked a message"
    r"|تفاعل\S* (?:باستخدام |بـ ?)?\S{1,12} مع رسالتك|(?:أعجب\S*|تم الإعجاب) ب?رسالة)\.? ?"
)
_ACTION_NOTICE = re.compile(
    r" (?:sent an attachment|sent a (?:link|photo|voice message|live location)|shared a story"
    r"|unsent a message|left the group|created the group|named the group .+|pinned a message"
    r"|(?:added|removed) .+ (?:to|from) the group|changed the (?:group photo|theme.*)"
    r"|set (?:the|your|his|her|their) .*(?:nickname|emoji|reaction) .+"
    r"|joined the .*(?:call|chat)"
    r"|started an? .*(?:call|chat)|missed (?:your|a) .*(?:call|chat).*"
    r"|a envoyé une pièce jointe|a quitté le groupe)\.?"
)
_ARABIC_NOTICE = re.compile(
    r"\W*(?:(?:لقد )?أرسل\S* (?:.{1,60} )?(?:مرفق|رابط)\S*|غادر\S* .{1,60} المجموعة"
    r"|(?:أضاف|أزال)\S* .{1,120} (?:إلى|من) المجموعة|قام\S* .{1,60} بتسمية المجموعة .+)\."
)
_MAX_NOTICE_LENGTH = 300


def read_posts(value: JsonObject) -> Iterator[PlatformPost] | None:
    if _is_message(value):
        return iter([_build_message(value, "messenger")])
    if "messages" in value and _is_message(get_first_object(value["messages"])):
        platform = "instagram" if _is_instagram_thread(value) else "messenger"
        return (
            _build_message(message, platform) for message in get_json_objects(value["messages"])
        )
    if type(value.get("text")) is str:  # no other schema of Meta has this key
        return None
    if (post := _build_activity(value, "")) is not None:
        return iter([post])
    sections = [
        (key, records)
        for key, records in value.items()
        if isinstance(records, list) and _build_activity(get_first_object(records), key)
    ]
    if not sections or len(sections) < len(value):
        return None
    return (
        _build_activity(record, key) or PlatformPost("facebook", "")
        for key, records in sections
        for record in get_json_objects(records)
    )


def _decode_text(text: Any) -> str:
    """Decode a string in which each UTF-8 byte was written as one character."""
    if not isinstance(text, str):
        return ""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def _is_message(value: JsonObject) -> bool:
    return ("sender_name" in value and ("timestamp_ms" in value or "timestamp" in value)) or (
        "senderName" in value and "isUnsent" in value
    )


def _is_instagram_thread(thread: JsonObject) -> bool:
    """Return whether a shared file's path, the only difference from Messenger, names Instagram."""
    return any(
        "instagram_activity" in get_first_text(attachment, "uri")
        for message in get_json_objects(thread["messages"])
        for key in ("photos", "videos", "audio_files")
        for attachment in get_json_objects(message.get(key))
    )


def _is_notice(text: str, sender: str) -> bool:
    if len(text) > _MAX_NOTICE_LENGTH:
        return False
    names = ("You", "Vous", sender, sender.partition(" ")[0])
    return bool(
        _REACTION_NOTICE.fullmatch(text)
        or _ARABIC_NOTICE.fullmatch(text)
        or any(
            text.startswith(name) and _ACTION_NOTICE.fullmatch(text, len(name)) for name in names
        )
    )


def _build_message(message: JsonObject, platform: str) -> PlatformPost:
    text = _decode_text(get_first_text(message, "content", "text"))
    sender = _decode_text(get_first_text(message, "sender_name", "senderName"))
    is_notice = (
        message.get("type") in _NOTICE_TYPES
        or "call_duration" in message
        or bool(message.get("is_unsent") or message.get("isUnsent"))
        or _is_notice(text, sender)
    )
    return PlatformPost(
        platform,
        text,
        time=get_first_value(message, "timestamp_ms", "timestamp"),
        author=sender,
        context=_decode_text(get_nested_value(message, "share", "share_text")),
        is_notice=is_notice,
        record=message,
    )


def _build_activity(record: JsonObject, section: str) -> PlatformPost | None:
    """Return the post or comment in `record`, an element of the array named `section`."""
    if isinstance(record.get("string_map_data"), dict):
        return _build_instagram_comment(record, section)
    if "comment" in section and (entry := get_first_object(record.get("string_list_data"))):
        text = _decode_text(entry.get("value"))
        return PlatformPost("instagram", text, time=entry.get("timestamp"), record=record)
    media = get_first_object(record.get("media")) or record
    if "creation_timestamp" in media and "uri" in media and "title" in media:
        return PlatformPost(
            "threads" if "text_post_app" in section else "instagram",
            _decode_text(get_first_text(record, "title") or media["title"]),
            time=record.get("creation_timestamp") or media["creation_timestamp"],
            record=record,
        )
    if "taken_at" in record and "caption" in record and ("pk" in record or "code" in record):
        return _build_instagram_web_post(record)
    return _build_facebook_activity(record) if "timestamp" in record else None


def _build_instagram_comment(record: JsonObject, section: str) -> PlatformPost | None:
    fields = record["string_map_data"]
    texts = {
        canonicalise_name(_decode_text(name)): text
        for name, entry in fields.items()
        if (text := get_first_text(entry, "value"))
    }
    text = next((text for name, text in texts.items() if name in _TEXT_FIELD_NAMES), "")
    if not text and "media_list_data" not in record and "comment" not in section:
        return None
    # In any language the comment precedes the owner of the media, who is alone for a GIF.
    if not text and len(texts) > 1:
        text = next(iter(texts.values()))
    times = (get_nested_value(entry, "timestamp") for entry in fields.values())
    return PlatformPost(
        "instagram", _decode_text(text), time=next(filter(None, times), None), record=record
    )


def _build_instagram_web_post(record: JsonObject) -> PlatformPost:
    return PlatformPost(
        "threads" if "text_post_app_info" in record else "instagram",
        get_first_text(record, "caption.text", "caption"),
        get_first_value(record, "pk", "code"),
        record["taken_at"],
        get_first_text(record, "user.username", "owner.username"),
        likes=record.get("like_count"),
        record=record,
    )


def _build_facebook_activity(record: JsonObject) -> PlatformPost | None:
    """Return the post or comment in `record`. Its `title` is a notice, and never the text."""
    entries = get_json_objects(record.get("data")) if isinstance(record.get("data"), list) else []
    labelled_values = get_json_objects(record.get("label_values"))
    attachments = [
        entry
        for attachment in get_json_objects(record.get("attachments"))
        for entry in get_json_objects(attachment.get("data"))
    ]
    has_known_entry = any(not _FACEBOOK_ENTRY_KEYS.isdisjoint(entry) for entry in entries)
    is_bare_notice = (
        "title" in record
        and record.keys() <= {"timestamp", "title", "data"}
        and record.get("data") in ([], [{}])
    )
    if not (has_known_entry or labelled_values or attachments or is_bare_notice):
        return None
    texts = [
        *(get_first_text(entry, "post", "comment.comment") for entry in entries),
        *(
            entry.get("value")
            for entry in labelled_values
            if canonicalise_name(_decode_text(entry.get("label"))) in _TEXT_FIELD_NAMES
        ),
        *(
            get_first_text(entry, "media.description", "text", "poll.question")
            for entry in attachments
        ),
    ]
    return PlatformPost(
        "facebook",
        _MENTION.sub(r"\1", _decode_text(next(filter(None, texts), ""))),
        record.get("fbid"),
        record["timestamp"],
        _decode_text(get_nested_value(get_first_object(entries), "comment", "author")),
        record=record,
    )
