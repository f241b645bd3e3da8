"""`ghirbal collect`"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ghirbal.cli import options as o
from ghirbal.cli.terminal import print_result, print_warning, show_progress
from ghirbal_core.collectors.collector import CollectionConfig, Collector
from ghirbal_resources.messages import GhirbalError

if TYPE_CHECKING:
    from ghirbal_core.collectors.feed import Feed

run_command = Typer(help="Gather posts into batch files. This uses the network.")

OutputDirectoryOption = Annotated[
    Path, Option("--output", "-o", help="A folder for the batches. A later run goes on from it.")
]
MaxPostsOption = Annotated[
    int, Option("--max-posts", min=1, help="Read no more than this many in this run.")
]
BatchSizeOption = Annotated[int, Option(min=1, max=100_000, help="Posts in each file.")]
PostLanguageOption = Annotated[str, Option(help="A code such as ar, or any.")]
MaxFollowersOption = Annotated[
    int,
    Option(
        "--max-followers",
        min=0,
        help="Leave out larger accounts. 0 keeps them all, and requests no authors.",
    ),
]
WaitSecondsOption = Annotated[
    float, Option(min=0, max=86_400, help="Seconds to wait after an error or an empty answer.")
]
RetriesOption = Annotated[int, Option(min=0, help="Stop after this many errors in a row.")]
FollowOption = Annotated[
    bool, Option("--follow", help="Keep waiting for new posts, up to the cap.")
]


@run_command.command("x")
def collect_from_x(
    output_directory: OutputDirectoryOption,
    max_posts: MaxPostsOption,
    query: Annotated[str, Argument(metavar="[QUERY]", help="In X's search syntax.")] = "",
    place: Annotated[
        list[str] | None,
        Option(help="A country, such as LB, or LATITUDE,LONGITUDE,KM. May be repeated."),
    ] = None,
    language: PostLanguageOption = "ar",
    max_followers: MaxFollowersOption = 1000,
    batch_size: BatchSizeOption = CollectionConfig.batch_size,
    follow: FollowOption = False,
    wait: WaitSecondsOption = CollectionConfig.wait_seconds,
    retries: RetriesOption = CollectionConfig.max_retries,
    server: Annotated[str, Option(help="Another address for X's API.")] = "api.x.com",
    as_json: o.JsonOption = False,
) -> None:
    """Search X's last seven days. The token comes from X_BEARER_TOKEN."""
    with _require_collect_extra():
        from ghirbal_core.collectors.x_search import XSearchFeed, build_search_query

    config = _build_config(max_posts, batch_size, language, max_followers, wait, retries, follow)
    feed = XSearchFeed(
        build_search_query(query, config.language, place or []),
        server,
        needs_follower_counts=config.max_followers is not None,
    )
    _collect_posts(feed, config, output_directory, as_json)


@run_command.command("mastodon")
def collect_from_mastodon(
    server: Annotated[str, Argument(metavar="SERVER", help="Its name or address.")],
    output_directory: OutputDirectoryOption,
    max_posts: MaxPostsOption,
    hashtag: Annotated[str | None, Option(help="Read this hashtag's timeline.")] = None,
    local: Annotated[bool, Option("--local", help="Only the server's own posts.")] = False,
    language: PostLanguageOption = "ar",
    max_followers: MaxFollowersOption = 1000,
    batch_size: BatchSizeOption = CollectionConfig.batch_size,
    follow: FollowOption = False,
    wait: WaitSecondsOption = CollectionConfig.wait_seconds,
    retries: RetriesOption = CollectionConfig.max_retries,
    as_json: o.JsonOption = False,
) -> None:
    """Read a server's public timeline. Any token comes from MASTODON_ACCESS_TOKEN."""
    with _require_collect_extra():
        from ghirbal_core.collectors.mastodon_timeline import MastodonTimelineFeed

    config = _build_config(max_posts, batch_size, language, max_followers, wait, retries, follow)
    _collect_posts(
        MastodonTimelineFeed(server, hashtag, local=local), config, output_directory, as_json
    )


@contextmanager
def _require_collect_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GhirbalError("Collecting needs the extra: install ghirbal[collect].") from error


def _build_config(
    max_posts: int,
    batch_size: int,
    language: str,
    max_followers: int,
    wait_seconds: float,
    max_retries: int,
    follow: bool,
) -> CollectionConfig:
    """Convert the options that both commands take. `any` and 0 disable their filters."""
    code = language.strip().lower()
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise GhirbalError("--language takes a code such as ar, or any.")
    return CollectionConfig(
        max_posts,
        batch_size,
        None if code == "any" else code,
        max_followers or None,
        wait_seconds,
        max_retries,
        follow,
    )


def _collect_posts(
    feed: Feed, config: CollectionConfig, output_directory: Path, as_json: bool
) -> None:
    with show_progress("Collecting") as progress_callback:
        statistics = Collector(feed, config, print_warning).collect_posts(
            output_directory, progress_callback
        )
    result = {
        "read": statistics.fetched_count,
        "kept": statistics.accepted_count,
        "filtered_out": statistics.fetched_count - statistics.accepted_count,
        "batches": len(statistics.batch_paths),
        "caught_up": statistics.is_up_to_date,
        "gaps": statistics.gap_count,
        "files": list(map(str, statistics.batch_paths)),
    }
    print_result(result, as_json)
