"""Measures the peak memory and CPU time of each platform's reader, on one file of invented posts.

python benchmarks/readers.py [--posts 200000] [READER ...]
"""

import argparse
import json
import random
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

MAX_PEAK_MEGABYTES = 500
START_TIME = 1_710_407_100
SYLLABLES = "با تو سي لا مو ني را كو دي شا حي قو فا عي"

# Takes a post's number, text and time. Returns its record as a JSON value, or its line.
RecordBuilder = Callable[[int, str, datetime], object]


def encode_as_meta(text: str) -> str:
    return text.encode().decode("latin-1")


def build_telegram_message(number: int, text: str, posted_at: datetime) -> object:
    return {
        "id": number,
        "type": "message",
        "date_unixtime": str(int(posted_at.timestamp())),
        "from": "عضو",
        "reply_to_message_id": number - 1,
        "text": [text, {"type": "hashtag", "text": " #تجربة"}],
        "text_entities": [{"type": "plain", "text": text}],
    }


def build_youtube_thread(number: int, text: str, posted_at: datetime) -> object:
    snippet = {"textDisplay": text, "textOriginal": text, "publishedAt": posted_at.isoformat()}
    return {"snippet": {"topLevelComment": {"id": f"Ug{number}", "snippet": snippet}}}


def build_bluesky_entry(number: int, text: str, posted_at: datetime) -> object:
    uri = f"at://did:plc:example/app.bsky.feed.post/{number}"
    return {"post": {"uri": uri, "record": {"text": text, "createdAt": posted_at.isoformat()}}}


# For each reader: the JSON around the records (None for lines of text), and the record builder.
# Each file is one JSON value on one line, which is the hardest form to stream.
FORMATS: dict[str, tuple[str | None, RecordBuilder]] = {
    "telegram": (
        '{"chats": {"list": [{"type": "group", "id": 1, "messages": [@]}]}}',
        build_telegram_message,
    ),
    "whatsapp": (None, lambda _, text, posted_at: f"{posted_at:%d/%m/%y, %H:%M} - عضو: {text}"),
    "facebook": (
        '{"comments_v2": [@]}',
        lambda _, text, posted_at: {
            "timestamp": int(posted_at.timestamp()),
            "data": [{"comment": {"comment": encode_as_meta(text)}}],
        },
    ),
    "instagram": (
        "[@]",
        lambda _, text, posted_at: {
            "string_map_data": {
                "Comment": {"value": encode_as_meta(text)},
                "Time": {"timestamp": int(posted_at.timestamp())},
            }
        },
    ),
    "messenger": (
        '{"participants": [], "messages": [@], "title": "a"}',
        lambda _, text, posted_at: {
            "sender_name": "a",
            "timestamp_ms": int(posted_at.timestamp()) * 1000,
            "content": encode_as_meta(text),
        },
    ),
    "youtube": ('{"items": [@]}', build_youtube_thread),
    "tiktok": (
        '{"caption": "مقطع", "comments": [@], "has_more": 0}',
        lambda number, text, posted_at: {
            "cid": str(number),
            "text": text,
            "create_time": int(posted_at.timestamp()),
        },
    ),
    "mastodon": (
        '{"orderedItems": [@]}',
        lambda number, text, posted_at: {
            "object": {
                "id": number,
                "content": f"<p>{text}</p>",
                "published": posted_at.isoformat(),
            }
        },
    ),
    "bluesky": ('{"feed": [@]}', build_bluesky_entry),
    "argilla": (
        "[@]",
        lambda number, text, _: {
            "id": number,
            "fields": {"text": text},
            "responses": {"label": [{"value": "normal"}]},
        },
    ),
}


def iter_records(build_record: RecordBuilder, post_count: int) -> Iterator[object]:
    """Yield records whose texts have 20 words, or about 130 characters."""
    generator = random.Random(0)
    words = ["".join(generator.choices(SYLLABLES.split(), k=3)) for _ in range(2000)]
    for number in range(1, post_count + 1):
        posted_at = datetime.fromtimestamp(START_TIME + 13 * number, UTC)
        yield build_record(number, " ".join(generator.choices(words, k=20)), posted_at)


def write_export(path: Path, reader: str, post_count: int) -> None:
    wrapper, build_record = FORMATS[reader]
    prefix, _, suffix = (wrapper or "").partition("@")
    escapes_non_ascii = reader in ("facebook", "instagram", "messenger")
    with path.open("w", encoding="utf-8") as stream:
        stream.write(prefix)
        for index, record in enumerate(iter_records(build_record, post_count)):
            if wrapper is None:
                stream.write(f"{record}\n")
            else:
                stream.write("," * bool(index) + json.dumps(record, ensure_ascii=escapes_non_ascii))
        stream.write(suffix)


def measure_reading(path: Path) -> tuple[int, float, float]:
    """Return the post count, the CPU seconds and this process's peak megabytes."""
    from ghirbal_core.domain.rows import InputRow
    from ghirbal_core.formats.readers.file_reader import read_files
    from ghirbal_models.task import HATE

    start_time = time.process_time()
    post_count = sum(isinstance(entry, InputRow) for entry in read_files([path], HATE))
    peak_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return post_count, time.process_time() - start_time, peak_kilobytes * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=200_000)
    parser.add_argument("readers", nargs="*", choices=FORMATS)
    arguments = parser.parse_args()
    has_failure = False
    print("| Reader | File, MB | Posts | CPU seconds | Peak memory, MB |\n|---|---|---|---|---|")
    for reader in arguments.readers or FORMATS:
        with (
            TemporaryDirectory() as directory,
            ProcessPoolExecutor(1, get_context("spawn")) as pool,
        ):
            path = Path(directory) / "export.txt"
            write_export(path, reader, arguments.posts)
            post_count, seconds, megabytes = pool.submit(measure_reading, path).result()
            file_megabytes = path.stat().st_size / 1e6
        print(
            f"| {reader} | {file_megabytes:.0f} | {post_count:,} | {seconds:.1f} | "
            f"{megabytes:.0f} |",
            flush=True,
        )
        has_failure |= post_count != arguments.posts or megabytes >= MAX_PEAK_MEGABYTES
    sys.exit(has_failure)


if __name__ == "__main__":
    main()
