"""A feed over X's recent search endpoint, which covers the last seven days."""

import logging
import re
from dataclasses import replace

import requests
import tweepy

from ghirbal_core.collectors.feed import CollectionGapError, ExpiredPageError, FeedPage
from ghirbal_core.collectors.http_session import ApiSession, RequestRejectedError
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.formats.platforms.tweets import get_json_objects, get_nested_value
from ghirbal_core.formats.readers.file_reader import read_pasted_text
from ghirbal_resources.messages import GhirbalError

TOKEN_VARIABLE = "X_BEARER_TOKEN"
MAX_QUERY_LENGTH = 512
_MAX_RADIUS_KILOMETRES = 40  # X takes a radius under 25 miles
_NUMBER_PATTERN = r"\s*(-?\d+(?:\.\d+)?)\s*"
_POST_FIELDS = "created_at,lang,note_tweet,public_metrics,referenced_tweets"
_REQUEST_FIELDS = {"tweet_fields": _POST_FIELDS, "expansions": "referenced_tweets.id"}
_REQUEST_FIELDS_WITH_AUTHORS = {
    "tweet_fields": f"author_id,{_POST_FIELDS}",
    "user_fields": "public_metrics",
    "expansions": "author_id,referenced_tweets.id",
}

# This logger's debug records contain entire requests and responses.
logging.getLogger("tweepy.client").disabled = True


def _build_location_operator(location: str) -> str:
    if re.fullmatch("[A-Za-z]{2}", location.strip()):
        return f"place_country:{location.strip().upper()}"
    if circle_match := re.fullmatch(
        f"{_NUMBER_PATTERN},{_NUMBER_PATTERN},{_NUMBER_PATTERN}(?:km)?", location
    ):
        latitude, longitude, radius = circle_match.groups()
        has_valid_coordinates = abs(float(latitude)) <= 90 and abs(float(longitude)) <= 180
        if has_valid_coordinates and 0 < float(radius) <= _MAX_RADIUS_KILOMETRES:
            return f"point_radius:[{longitude} {latitude} {radius}km]"
    raise GhirbalError(
        "A place is a country's code, such as LB, or a latitude, a longitude and a radius of up "
        "to {most} km, such as 33.89,35.50,30. “{place}” is neither.",
        most=_MAX_RADIUS_KILOMETRES,
        place=location,
    )


def build_search_query(keywords: str, language: str | None, locations: list[str]) -> str:
    """Return a query in which X filters by `language` and `locations`, so other posts are not
    billed.
    """
    location_clause = " OR ".join(map(_build_location_operator, locations))
    clauses = [f"({clause})" for clause in (keywords.strip(), location_clause) if clause]
    if not clauses:
        raise GhirbalError("X needs words to search for, or a place.")
    query = " ".join([*clauses, f"lang:{language}"] if language else clauses)
    if len(query) > MAX_QUERY_LENGTH:
        raise GhirbalError(
            "The query comes to {length} characters, and X takes {most}.",
            length=len(query),
            most=MAX_QUERY_LENGTH,
        )
    return query


class XSearchFeed:
    page_sizes = range(10, 101)

    def __init__(self, query: str, server: str, *, needs_follower_counts: bool) -> None:
        """X may bill for authors, so they are requested only if `needs_follower_counts`."""
        self._fields = _REQUEST_FIELDS_WITH_AUTHORS if needs_follower_counts else _REQUEST_FIELDS
        self._query = query
        self._session = ApiSession(server, TOKEN_VARIABLE)
        if not self._session.has_token:
            raise GhirbalError("Put your token for X in {variable}.", variable=TOKEN_VARIABLE)
        self._client = tweepy.Client(return_type=requests.Response)
        self._client.session = self._session
        self.name = f"{self._session.server} {query}"

    def get_rate_limit_delay(self) -> float:
        return self._session.get_rate_limit_delay()

    def fetch_page(self, since_id: str | None, next_token: str | None, page_size: int) -> FeedPage:
        try:
            response = self._client.search_recent_tweets(
                self._query,
                since_id=since_id,
                next_token=next_token,
                max_results=page_size,
                **self._fields,
            )
            body = response.json()
        except tweepy.TweepyException, requests.RequestException:
            raise self._build_fetch_error(since_id, next_token) from None
        meta = get_nested_value(body, "meta")
        posts = get_json_objects(get_nested_value(body, "data"))
        # Errors beside posts, or on a page that has a successor, concern single posts.
        if not isinstance(meta, dict) or (
            body.get("errors") and not posts and not meta.get("next_token")
        ):
            raise self._build_fetch_error(since_id, next_token)
        entries = read_pasted_text(response.content.decode(errors="replace"), None) if posts else ()
        rows = [
            replace(entry, details=replace(entry.details, platform="x"))
            for entry in entries
            if isinstance(entry, InputRow)
        ]
        newest_id = str(posts[0]["id"]) if posts else None
        return FeedPage(rows, len(posts), newest_id, meta.get("next_token"))

    def _build_fetch_error(self, since_id: str | None, next_token: str | None) -> GhirbalError:
        error = self._session.build_request_error()
        detail = self._session.get_error_detail() if isinstance(error, RequestRejectedError) else ""
        if since_id and "since_id" in detail:
            return CollectionGapError(
                "X reaches back only seven days, so some posts since the last run are missing."
            )
        if next_token and re.search("(?:next|pagination)_token", detail):
            return ExpiredPageError("X no longer returns some older posts that a run had left.")
        return error
