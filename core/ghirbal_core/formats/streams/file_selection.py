"""Selection of the files to read from a directory or archive, by their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

READABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"),
    *(".json", ".jsonl", ".ndjson", ".js", ".zip", ".gz"),
)
_SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.[^./]|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
_DOCUMENTATION_STEMS = {"readme", "license", "licence"}
# Label Studio's storage files are named by a number alone. Telegram's default export is HTML.
_OTHER_DATA_FILENAME = re.compile(r"\d+|messages\d*\.html|tweets?(?:-part\d+)?\.js")


@dataclass(frozen=True)
class _PlatformArchive:
    """The layout of a platform's download, which holds attachments and private account data.

    A path that starts with `marker` shows that its directory is the root of such a download. Of
    the paths under that root that start with `members`, only those that match `posts` are read.
    """

    marker: str
    members: str
    posts: str


_META_DIRECTORIES = (
    r"(?:your_(?:facebook_|instagram_)?activity(?:_across_facebook)?|this_profile's_activity\w*"
    r"|personal_information|profile_information|security_and_login_information|ads_information"
    r"|logged_information|apps_and_websites\w*|comments_and_reactions|messages/inbox)/"
)
_WHATSAPP_ATTACHMENT = r"(?:000\d{5}-|(?:IMG|VID|AUD|PTT|STK|DOC)-\d{8}-WA)"
_PLATFORM_ARCHIVES = (
    _PlatformArchive(
        r"data/tweets?(?:-part\d+)?\.js$", "data/|assets/", r"data/tweets?(?:-part\d+)?\.js"
    ),
    _PlatformArchive(
        _META_DIRECTORIES,
        r"[^/]+/",
        r"(?:.*/)?(?:message_\d+|(?:your_|profile_)?posts(?:__[a-z_]+)?(?:_\d+)?|reels|stories"
        r"|(?:your_|post_|reels_)?comments(?:_in_groups|_\d+)?|(?:your_)?(?:group_)?posts_and_comments"
        r"(?:_in_groups)?|threads_and_replies|igtv_videos|archived_posts)\.json",
    ),
    _PlatformArchive(
        r"(?:result\.json|messages\.html|export_results\.html)$",
        "(?:chats|files|photos|stickers|video_files|voice_messages|round_video_messages|contacts"
        "|profile_pictures|lists|css|js|images)/",
        r"chats/[^/]+/messages\d*\.html",
    ),
    _PlatformArchive(r"outbox\.json$", r"(?:actor|likes|bookmarks)\.json|media_attachments/", ""),
    _PlatformArchive(rf"_chat\.txt$|{_WHATSAPP_ATTACHMENT}", _WHATSAPP_ATTACHMENT, ""),
    _PlatformArchive(r"Takeout/", "Takeout/", r".*/(?:comments|live chats|[^/]*تعليقات)[^/]*\.csv"),
)


def partition_data_files(names: Iterable[str]) -> tuple[list[PurePosixPath], list[PurePosixPath]]:
    """Return the readable data files in `names`, and the skipped files to report to the user."""
    names = sorted(name for name in names if not _SYSTEM_FILE.search(name))
    private_names = {
        name for archive in _PLATFORM_ARCHIVES for name in _find_private_names(archive, names)
    }
    readable_paths: list[PurePosixPath] = []
    skipped_paths: list[PurePosixPath] = []
    for name in names:
        path = PurePosixPath(name)
        is_readable = name not in private_names and _is_data_file(path)
        (readable_paths if is_readable else skipped_paths).append(path)
    return readable_paths, skipped_paths


def _is_data_file(path: PurePosixPath) -> bool:
    return bool(_OTHER_DATA_FILENAME.fullmatch(path.name)) or (
        path.suffix.lower() in READABLE_SUFFIXES
        and path.suffix != ".js"
        and path.stem.lower() not in _DOCUMENTATION_STEMS
    )


def _find_private_names(archive: _PlatformArchive, names: list[str]) -> list[str]:
    marker = re.compile(f"(?:^|(?<=/))(?:{archive.marker})")
    roots = tuple({name[: match.start()] for name in names if (match := marker.search(name))})
    members, posts = re.compile(archive.members), re.compile(archive.posts)
    return [
        name
        for name in names
        if name.startswith(roots)
        and any(
            name.startswith(root)
            and members.match(name, len(root))
            and not posts.fullmatch(name, len(root))
            for root in roots
        )
    ]
