"""The protocol that a collector requires of a service: paginated posts, newest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ghirbal_core.domain.rows import InputRow
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class FeedPage:
    rows: Sequence[InputRow]
    fetched_count: int  # posts that the service sent, which is what X bills
    newest_id: str | None  # the id of the first post
    next_token: str | None  # the pagination token of the next page; None on the last page


class TransientError(GhirbalError):
    """A failure that may not recur on a retry."""


class RateLimitError(TransientError):
    """The service's rate limit was reached. The first in a row does not count as an error."""


class CollectionGapError(GhirbalError):
    """The cursor of the collection is older than the service's search window."""


class ExpiredPageError(CollectionGapError):
    """The service no longer accepts a saved pagination token."""


class Feed(Protocol):
    @property
    def name(self) -> str:
        """An identifier that is equal for feeds with the same posts.

        It is saved, so it has no token.
        """

    @property
    def page_sizes(self) -> range: ...

    def fetch_page(self, since_id: str | None, next_token: str | None, page_size: int) -> FeedPage:
        """Fetch up to `page_size` posts newer than `since_id`, continuing from `next_token`."""

    def get_rate_limit_delay(self) -> float:
        """Return the seconds to wait before the next request, as the service has asked."""
