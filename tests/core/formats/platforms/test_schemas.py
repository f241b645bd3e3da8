"""The variations of each platform's JSON, beyond the files in `tests/cases/platforms`."""

import pytest

TEXT_A, TEXT_B = "الطقس حلو كتير اليوم بالضيعة", "حكيك بلا طعمة يا زلمة"
UNIX_TIME, ISO_TIME = 1710407100, "2024-03-14T09:05:00Z"
BLUESKY_URI = "at://did:plc:example/app.bsky.feed.post/3k0"
BLUESKY_RECORD = {"text": TEXT_A, "createdAt": ISO_TIME}
BLUESKY_POST = {"uri": BLUESKY_URI, "record": BLUESKY_RECORD, "author": {"displayName": TEXT_B}}


def encode_as_meta(text):
    return text.encode().decode("latin-1")


def build_telegram_message(message_id, text, **fields):
    return {
        "id": message_id,
        "type": "message",
        "date": ISO_TIME[:-1],
        "from": "عضو",
        "text": text,
    } | fields


META_TEXT = encode_as_meta(TEXT_A)
RECORDS_BY_PLATFORM = {
    "telegram": [
        {"type": "private_group", "id": 1, "messages": [build_telegram_message(1, TEXT_A)]},
        build_telegram_message(
            1, [{"type": "text_link", "text": TEXT_A, "href": "https://example.org"}]
        ),
        build_telegram_message(1, "", poll={"question": TEXT_A, "answers": []}),
        {"_": "Message", "id": 1, "date": "2024-03-14 09:05:00+00:00", "message": TEXT_A},
    ],
    "facebook": [
        {
            "timestamp": UNIX_TIME,
            "data": [{"update_timestamp": 1}, {"post": META_TEXT}],
            "title": TEXT_B,
        },
        {
            "timestamp": UNIX_TIME,
            "attachments": [{"data": [{"media": {"description": META_TEXT}}]}],
        },
        {"timestamp": UNIX_TIME, "label_values": [{"label": "Message", "value": META_TEXT}]},
        {
            "group_posts_v2": [
                {"timestamp": UNIX_TIME, "data": [{"post": f"@[4:2048:{META_TEXT}]"}]}
            ]
        },
        {"data": [{"id": "1_2", "message": TEXT_A, "created_time": ISO_TIME}], "paging": {}},
    ],
    "instagram": [
        {"media": [{"uri": "a.jpg", "creation_timestamp": UNIX_TIME, "title": META_TEXT}]},
        {"ig_stories": [{"uri": "a.jpg", "creation_timestamp": UNIX_TIME, "title": META_TEXT}]},
        {
            "comments_media_comments": [
                {
                    "title": "owner",
                    "string_list_data": [{"value": META_TEXT, "timestamp": UNIX_TIME}],
                }
            ]
        },
        {
            "comments_reels_comments": [
                {
                    "string_map_data": {
                        encode_as_meta("تعليق"): {"value": META_TEXT},
                        "x": {"timestamp": UNIX_TIME},
                    }
                }
            ]
        },
        {
            "source_platform": "instagram.com",
            "data": {"pk": "1", "taken_at": UNIX_TIME, "caption": {"text": TEXT_A}},
        },
    ],
    "messenger": [
        {
            "messages": [
                {
                    "senderName": "عضو",
                    "isUnsent": False,
                    "text": TEXT_A,
                    "timestamp": UNIX_TIME * 1000,
                }
            ]
        },
    ],
    "youtube": [
        {"id": "a", "snippet": {"textDisplay": f"<b>{TEXT_A}</b>", "publishedAt": ISO_TIME}},
        {
            "title": TEXT_B,
            "description": TEXT_B,
            "comments": [
                {
                    "id": "a",
                    "text": TEXT_A,
                    "parent": "root",
                    "timestamp": UNIX_TIME,
                    "author_id": "UC",
                    "author_is_uploader": False,
                }
            ],
        },
        {
            "comments": [
                {"cid": "a", "text": TEXT_A, "time": "1 year ago", "time_parsed": UNIX_TIME}
            ]
        },
    ],
    "tiktok": [
        {
            "comments": [
                {"cid": "1", "text": TEXT_A, "create_time": UNIX_TIME, "reply_comment": None}
            ]
        },
        {"cid": "1", "text": TEXT_A, "createTime": UNIX_TIME, "diggCount": 1},
        {
            "data": {
                "comments": [
                    {"id": 1, "text": TEXT_A, "create_time": UNIX_TIME, "parent_comment_id": 7}
                ]
            }
        },
        {
            "itemList": [
                {
                    "id": "1",
                    "desc": TEXT_A,
                    "createTime": UNIX_TIME,
                    "author": {"signature": TEXT_B},
                }
            ]
        },
        {
            "Comment": {
                "Comments": {"CommentsList": [{"date": "2024-03-14 09:05:00", "comment": TEXT_A}]}
            }
        },
    ],
    "mastodon": [
        {
            "id": "2",
            "created_at": ISO_TIME,
            "content": "",
            "account": {"note": TEXT_B},
            "reblog": {"content": f"<p>{TEXT_A} :blob:</p>", "emojis": [{"shortcode": "blob"}]},
        },
    ],
    "bluesky": [
        {"feed": [{"post": BLUESKY_POST}], "cursor": "a"},
        {"posts": [BLUESKY_POST]},
        {"records": [{"uri": BLUESKY_URI, "value": BLUESKY_RECORD}]},
        {
            "did": "did:plc:example",
            "time_us": 1,
            "commit": {"collection": "app.bsky.feed.post", "rkey": "3k0", "record": BLUESKY_RECORD},
        },
    ],
}


@pytest.mark.parametrize(
    ("platform", "record"),
    [(platform, record) for platform, records in RECORDS_BY_PLATFORM.items() for record in records],
)
def test_each_schema_gives_its_text_time_and_platform(read_content, platform, record):
    result = read_content(record, "a.json")
    assert (result.texts, result.times, result.platforms) == ([TEXT_A], [ISO_TIME], {platform})


def test_a_telegram_reply_takes_its_context_only_from_its_own_chat(read_content):
    reply = build_telegram_message(2, TEXT_B, reply_to_message_id=1)
    chats = [
        {"type": "private_group", "id": 10, "messages": [build_telegram_message(1, TEXT_A), reply]},
        {"type": "private_group", "id": 20, "messages": [build_telegram_message(3, ""), reply]},
    ]
    result = read_content(
        {"chats": {"list": chats[:1]}, "left_chats": {"list": chats[1:]}}, "a.json"
    )
    assert (result.contexts, len(result.rejected_lines)) == ([None, TEXT_A, None], 1)


def test_a_label_added_to_a_platforms_record_is_kept(read_content):
    assert read_content([build_telegram_message(1, TEXT_B, label="hate")], "a.jsonl").labels == [
        "hate"
    ]


def test_telegrams_html_export_gives_messages_without_senders(read_content):
    date = '<div class="pull_right date details" title="14.03.2024 12:05:00 UTC+03:00">12:05</div>'
    result = read_content(
        f"""<!DOCTYPE html><html><body><div class="page_wrap"><div class="history">
        <div class="message service" id="message-1"><div class="body details">14 March</div></div>
        <div class="message service" id="message4"><div class="body details">Created</div></div>
        <div class="message default clearfix" id="message5"><div class="body">{date}
         <div class="from_name">عضو</div><div class="text">
          {TEXT_A}<br><strong>&quot;نعم&quot;</strong>
         </div></div></div>
        <div class="message default clearfix joined" id="message6"><div class="body">{date}
         <div class="reply_to details">In reply to <a href="#go_to_message5">this message</a></div>
         <div class="text">{TEXT_B}</div></div></div></div></div></body></html>""",
        "messages.html",
    )
    assert result.triples == [("5", f'{TEXT_A}\n"نعم"', None), ("6", TEXT_B, None)]
    assert (result.times, result.contexts[1]) == ([ISO_TIME] * 2, result.texts[0])
    assert len(result.rejected_lines) == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"content": "Example Person sent an attachment."},
        {"content": encode_as_meta("Reacted 👍 to your message ")},
        {"content": "You added Other Person to the group."},
        {"content": encode_as_meta("أرسل عضو مرفقًا.")},
        {"content": "The video call ended.", "call_duration": 5},
        {"photos": [{"uri": "a.jpg"}]},
    ],
)
def test_messengers_notices_are_not_posts(read_content, fields):
    sender = {"sender_name": "Example Person", "timestamp_ms": UNIX_TIME * 1000}
    result = read_content(
        {"messages": [sender | fields, sender | {"content": META_TEXT}]}, "a.json"
    )
    assert (result.texts, len(result.rejected_lines)) == ([TEXT_A], 1)


def test_messages_in_an_instagram_download_are_instagrams(write_file, read_path):
    message = {"sender_name": "a", "timestamp_ms": UNIX_TIME * 1000, "content": META_TEXT}
    path = write_file(
        {"messages": [message]}, "in/your_instagram_activity/messages/inbox/a/message_1.json"
    )
    assert read_path(path.parents[4]).platforms == {"instagram"}


def test_an_instagram_gif_does_not_take_the_owners_name_as_its_text(read_content):
    fields = {"Media Owner": {"value": "example_owner"}, "Time": {"timestamp": UNIX_TIME}}
    result = read_content([{"media_list_data": [], "string_map_data": fields}], "a.json")
    assert (result.texts, result.rejected_lines) == ([], [1])


def test_mastodons_html_becomes_plain_text_and_a_boost_is_counted(read_content):
    content = (
        f'<p>{TEXT_A}<br />a &amp; b :blob: <a href="x"><span class="invisible">https://</span>'
        f"<span>example.org</span></a></p>\n<ul><li>1</li><li>2</li></ul>"
        f"<blockquote><p>{TEXT_B}</p></blockquote>"
    )
    note = {"content": content, "summary": "تنبيه", "tag": [{"type": "Emoji", "name": ":blob:"}]}
    activities = [{"type": "Announce", "object": "https://example.org/1"}, {"object": note}]
    result = read_content({"orderedItems": activities}, "outbox.json")
    assert result.texts == [f"تنبيه\n\n{TEXT_A}\na & b https://example.org\n\n1\n2\n\n{TEXT_B}"]
    assert len(result.rejected_lines) == 1


def test_a_bluesky_thread_includes_its_ancestors_and_counts_a_blocked_reply(read_content):
    reply = {
        "uri": BLUESKY_URI + "1",
        "record": {"text": TEXT_B, "reply": {"parent": {"uri": BLUESKY_URI}}},
    }
    thread = {
        "post": reply,
        "parent": {"post": BLUESKY_POST},
        "replies": [{"uri": BLUESKY_URI + "2", "blocked": True}],
    }
    result = read_content({"thread": thread}, "a.json")
    assert (result.texts, result.contexts, len(result.rejected_lines)) == (
        [TEXT_A, TEXT_B],
        [None, TEXT_A],
        1,
    )
