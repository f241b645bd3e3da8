"""A collection's position in a feed: the newest post read, and the unread ranges behind it."""

from dataclasses import dataclass

from ghirbal_core.collectors.feed import FeedPage
from ghirbal_core.formats.platforms.tweets import JsonObject


@dataclass(frozen=True)
class UnreadRange:
    """The posts newer than `since_id`, read newest first from the page `next_token`."""

    since_id: str | None
    next_token: str | None = None


@dataclass(frozen=True)
class CollectionCursor:
    newest_id: str | None = None
    unread_ranges: tuple[UnreadRange, ...] = ()  # newest first; the first is read next

    def begin_poll(self) -> CollectionCursor:
        """Put the posts published since `newest_id` ahead of the backlog."""
        backlog = (unread for unread in self.unread_ranges if unread.since_id != self.newest_id)
        return CollectionCursor(self.newest_id, (UnreadRange(self.newest_id), *backlog))

    def advance_past(self, page: FeedPage) -> CollectionCursor:
        """Return the cursor after `page`, which was fetched from the first unread range."""
        current_range, *backlog = self.unread_ranges
        is_poll = current_range.since_id == self.newest_id
        newest_id = (page.newest_id if is_poll else None) or self.newest_id
        remainder = [UnreadRange(current_range.since_id, page.next_token)] * bool(page.next_token)
        return CollectionCursor(newest_id, (*remainder, *backlog))

    def skip_gap(self, *, is_token_expired: bool) -> CollectionCursor:
        """Return the cursor without the posts that the service can no longer return."""
        current_range, *backlog = self.unread_ranges
        if is_token_expired:
            return CollectionCursor(self.newest_id, tuple(backlog))
        # Every available post is newer than `since_id`, so the older ranges are lost entirely.
        newest_id = None if current_range.since_id == self.newest_id else self.newest_id
        return CollectionCursor(newest_id, (UnreadRange(None, current_range.next_token),))

    def to_json(self) -> JsonObject:
        ranges = [[unread.since_id, unread.next_token] for unread in self.unread_ranges]
        return {"newest": self.newest_id, "unread": ranges}

    @classmethod
    def from_json(cls, fields: JsonObject) -> CollectionCursor:
        if "unread" in fields:
            return cls(fields["newest"], tuple(UnreadRange(*pair) for pair in fields["unread"]))
        # State format 1 holds at most one unfinished pass.
        ranges = (UnreadRange(fields["since"], fields["older"]),) if fields["older"] else ()
        return cls(fields["newest"] or fields["since"], ranges)
