"""Collection of a feed's posts into batch files, for transfer to an offline machine."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ghirbal_core.collectors.batches import BatchWriter
from ghirbal_core.collectors.cursor import UnreadRange
from ghirbal_core.collectors.feed import (
    CollectionGapError,
    ExpiredPageError,
    Feed,
    FeedPage,
    RateLimitError,
    TransientError,
)
from ghirbal_core.collectors.language_filter import is_in_language
from ghirbal_core.collectors.state import open_state
from ghirbal_core.domain.rows import InputRow
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_resources.messages import GhirbalError, Message

MAX_DELAY_SECONDS = 3600  # a run stops if a service asks for a longer wait


@dataclass(frozen=True)
class CollectionConfig:
    """Collection limits and filters. The defaults are those of AbdelHamid's thesis (2023)."""

    max_posts: int  # posts fetched in this run, including those filtered out
    batch_size: int = 1000
    language: str | None = "ar"
    max_followers: int | None = 1000  # larger accounts are mostly news
    wait_seconds: float = 900  # after an error, or when there is nothing new
    max_retries: int = 4
    follow: bool = False  # keep polling for new posts, up to `max_posts`

    def accepts_row(self, row: InputRow) -> bool:
        """Return whether `row` passes the filters. A missing language or follower count passes."""
        is_within_follower_limit = (
            self.max_followers is None or (row.details.followers or 0) <= self.max_followers
        )
        return (
            bool(row.text.strip())
            and is_within_follower_limit
            and (not self.language or is_in_language(row.text, row.details.language, self.language))
        )


@dataclass
class CollectionStats:
    fetched_count: int = 0
    accepted_count: int = 0
    is_up_to_date: bool = False
    gap_count: int = 0
    batch_paths: list[Path] = field(default_factory=list)


def compute_page_size(allowed_sizes: range, remaining_count: int) -> int:
    """Return the largest size in `allowed_sizes` that leaves a valid last page; 0 if none fits."""
    if remaining_count < allowed_sizes[0]:
        return 0
    return (
        remaining_count
        if remaining_count <= allowed_sizes[-1]
        else min(allowed_sizes[-1], remaining_count - allowed_sizes[0])
    )


@dataclass(frozen=True)
class Collector:
    feed: Feed
    config: CollectionConfig
    on_message: Callable[[Message], object]
    sleep: Callable[[float], object] = time.sleep

    def collect_posts(
        self, output_directory: Path, progress: ProgressCallback = ignore_progress
    ) -> CollectionStats:
        """Collect posts into `output_directory`, resuming from its saved cursor even after
        a crash.
        """
        if self.config.max_posts < (min_page_size := self.feed.page_sizes[0]):
            raise GhirbalError(
                "The cap of {cap} is too low: this service sends at least {min_page_size} "
                "posts at once.",
                cap=self.config.max_posts,
                min_page_size=min_page_size,
            )
        with open_state(output_directory, self.feed.name) as state:
            batch_writer = BatchWriter(output_directory, state)
            stats = CollectionStats(batch_paths=batch_writer.written_paths)
            try:
                self._collect_pages(batch_writer, stats, progress)
            finally:
                batch_writer.write_batches(self.config.batch_size, include_partial=True)
        return stats

    def _collect_pages(
        self, batch_writer: BatchWriter, stats: CollectionStats, progress: ProgressCallback
    ) -> None:
        """Fetch the newest posts first, and then the backlog that earlier runs left."""
        cursor = batch_writer.cursor.begin_poll()
        while page_size := compute_page_size(
            self.feed.page_sizes, self.config.max_posts - stats.fetched_count
        ):
            progress(stats.fetched_count, self.config.max_posts)
            if not cursor.unread_ranges:
                self._report_and_sleep(Message("There is nothing new."), self.config.wait_seconds)
                cursor = cursor.begin_poll()
            try:
                page = self._fetch_page_with_retries(cursor.unread_ranges[0], page_size)
            except CollectionGapError as error:
                self.on_message(error.message)
                stats.gap_count += 1
                rows = []
                cursor = cursor.skip_gap(is_token_expired=isinstance(error, ExpiredPageError))
            else:
                rows = list(filter(self.config.accepts_row, page.rows))
                cursor = cursor.advance_past(page)
                stats.fetched_count += page.fetched_count
                stats.accepted_count += len(rows)
            batch_writer.add_rows(rows, cursor)
            batch_writer.write_batches(self.config.batch_size)
            stats.is_up_to_date = not cursor.unread_ranges
            if stats.is_up_to_date and not self.config.follow:
                return

    def _fetch_page_with_retries(self, unread_range: UnreadRange, page_size: int) -> FeedPage:
        failure_count = 0
        delay_reason = Message("The rate limit is used up.")
        while True:
            if (delay_seconds := self.feed.get_rate_limit_delay()) > MAX_DELAY_SECONDS + 1:
                raise GhirbalError(
                    "The service asks for a wait of {hours:,.1f} hours. Run this again after it.",
                    hours=delay_seconds / 3600,
                )
            if delay_seconds:
                self._report_and_sleep(delay_reason, delay_seconds)
            try:
                return self.feed.fetch_page(
                    unread_range.since_id, unread_range.next_token, page_size
                )
            except TransientError as error:
                failure_count += 1
                if failure_count > self.config.max_retries + isinstance(error, RateLimitError):
                    raise
                delay_reason = error.message
                if not self.feed.get_rate_limit_delay():
                    self._report_and_sleep(error.message, self.config.wait_seconds)

    def _report_and_sleep(self, reason: Message, seconds: float) -> None:
        self.on_message(
            Message("{reason} Waiting {seconds:,.0f} s.", reason=reason, seconds=seconds)
        )
        self.sleep(seconds)
