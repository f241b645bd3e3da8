"""Writes the sample's posts as the exports of six platforms: write_exports.py OUTPUT_DIRECTORY

Prints the files' names, quoted as a file dialog takes them.
"""

import csv
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

SAMPLE_PATH = Path(__file__).parents[2] / "resources/ghirbal_resources/sample.csv"


@dataclass(frozen=True)
class SamplePost:
    number: int
    text: str
    time: datetime

    @property
    def unix_time(self) -> int:
        return int(self.time.timestamp())


def format_x_export(posts: list[SamplePost]) -> str:
    tweets = [
        {
            "id": str(10**18 + post.number),
            "edit_history_tweet_ids": [],
            "text": post.text,
            "created_at": post.time.isoformat(),
        }
        for post in posts
    ]
    return json.dumps({"data": tweets, "meta": {"result_count": len(tweets)}})


def format_telegram_export(posts: list[SamplePost]) -> str:
    messages = [
        {"id": post.number, "type": "message", "date_unixtime": post.unix_time, "text": post.text}
        for post in posts
    ]
    return json.dumps({"type": "public_supergroup", "id": 1, "messages": messages})


def format_whatsapp_export(posts: list[SamplePost]) -> str:
    return "".join(f"{post.time:%d/%m/%y, %H:%M} - عضو: {post.text}\n" for post in posts)


def format_facebook_export(posts: list[SamplePost]) -> str:
    comments = [
        {
            "timestamp": post.unix_time,
            "data": [{"comment": {"comment": post.text.encode().decode("latin-1")}}],
        }
        for post in posts
    ]
    return json.dumps({"comments_v2": comments})


def format_youtube_export(posts: list[SamplePost]) -> str:
    return "\n".join(
        json.dumps(
            {
                "cid": f"Ug{post.number}",
                "text": post.text,
                "channel": "UC1",
                "votes": "0",
                "time": "1 year ago",
                "time_parsed": post.unix_time,
            }
        )
        for post in posts
    )


def format_tiktok_export(posts: list[SamplePost]) -> str:
    comments = [
        {"cid": str(post.number), "text": post.text, "create_time": post.unix_time}
        for post in posts
    ]
    return json.dumps({"caption": "مقطع", "comments": comments, "has_more": 0})


FORMATTERS: dict[str, Callable[[list[SamplePost]], str]] = {
    "facebook.json": format_facebook_export,
    "telegram.json": format_telegram_export,
    "tiktok.json": format_tiktok_export,
    "whatsapp.txt": format_whatsapp_export,
    "x.json": format_x_export,
    "youtube.jsonl": format_youtube_export,
}


def main() -> None:
    output_directory = Path(sys.argv[1])
    with SAMPLE_PATH.open(encoding="utf-8", newline="") as file:
        posts = [
            SamplePost(number, row["text"], datetime.fromisoformat(row["created_at"]))
            for number, row in enumerate(csv.DictReader(file), 1)
        ]
    for index, (name, format_export) in enumerate(FORMATTERS.items()):
        content = format_export(posts[index :: len(FORMATTERS)])
        (output_directory / name).write_text(content, encoding="utf-8")
    print(*(f'"{name}"' for name in FORMATTERS))


if __name__ == "__main__":
    main()
