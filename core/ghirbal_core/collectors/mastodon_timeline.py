"""A feed over a Mastodon server's public timeline or a hashtag timeline."""

import time
import warnings
from urllib.parse import quote

from mastodon import Mastodon, MastodonError

from ghirbal_core.collectors.feed import FeedPage
from ghirbal_core.collectors.http_session import ApiSession
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.formats.platforms.mastodon import extract_status_text
from ghirbal_core.formats.platforms.tweets import JsonObject, get_json_objects, get_nested_value
from ghirbal_core.formats.values.dates import parse_timestamp
from ghirbal_resources.messages import GhirbalError

TOKEN_VARIABLE = "MASTODON_ACCESS_TOKEN"
# A timeline is unbounded, so a new collection uses the same lookback window as X.
INITIAL_LOOKBACK_SECONDS = 7 * 86_400


def _parse_status(status: JsonObject) -> InputRow:
    post = status.get("reblog") or status
    metadata = ItemMetadata(
        language=post.get("language"),
        followers=get_nested_value(status, "account", "followers_count"),
        likes=post.get("favourites_count"),
        retweets=post.get("reblogs_count"),
        is_reply=post.get("in_reply_to_id") is not None,
        is_retweet=post is not status,
        truncated=False,
        platform="mastodon",
    )
    timestamp = parse_timestamp(str(status.get("created_at")), None)
    return InputRow(extract_status_text(post), str(status["id"]), timestamp, details=metadata)


class MastodonTimelineFeed:
    page_sizes = range(1, 41)

    def __init__(self, server: str, hashtag: str | None = None, *, local: bool = False) -> None:
        self._session = ApiSession(server, TOKEN_VARIABLE)
        tag = (hashtag or "").strip().lstrip("#")
        self._timeline = f"tag/{quote(tag, safe='')}" if tag else "public"
        self._local_only = local
        self._client = Mastodon(
            api_base_url=self._session.server, session=self._session, ratelimit_method="throw"
        )
        self.name = f"{self._session.server} {self._timeline}{' local' * local}"

    def get_rate_limit_delay(self) -> float:
        return self._session.get_rate_limit_delay()

    def fetch_page(self, since_id: str | None, next_token: str | None, page_size: int) -> FeedPage:
        statuses = self._fetch_statuses(since_id, next_token, page_size)
        # A disabled timeline is an empty list, which a poll cannot tell from having nothing new.
        if not (
            statuses or next_token or (since_id and self._fetch_statuses(None, None, page_size))
        ):
            raise GhirbalError(
                "The timeline is empty. It has no posts, or {server} has disabled it or shows it "
                "only to its users, whose token goes in {variable}.",
                server=self._session.server,
                variable=TOKEN_VARIABLE,
            )
        rows = [_parse_status(status) for status in statuses]
        cutoff_time = time.time() - INITIAL_LOOKBACK_SECONDS
        # A page may be short, since the server filters it late. Only an empty one is the end.
        is_last_page = not rows or (
            not since_id and all((row.time or cutoff_time) < cutoff_time for row in rows)
        )
        newest_id = rows[0].source_id if rows else None
        return FeedPage(rows, len(rows), newest_id, None if is_last_page else rows[-1].source_id)

    def _fetch_statuses(
        self, since_id: str | None, next_token: str | None, page_size: int
    ) -> list[JsonObject]:
        """Return the statuses as raw JSON, since a batch file cannot store the
        library's classes.
        """
        try:
            with warnings.catch_warnings(action="ignore"):
                self._client.timeline(
                    self._timeline,
                    since_id=since_id,
                    max_id=next_token,
                    limit=page_size,
                    local=self._local_only,
                )
        except MastodonError:
            raise self._session.build_request_error() from None
        body = self._session.last_response.json() if self._session.last_response else None
        if not isinstance(body, list):
            raise self._session.build_request_error()
        return get_json_objects(body)
