"""The HTTP session that both client libraries use. Only it has access to the API token."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from dateutil.parser import parse

from ghirbal_core.collectors.feed import RateLimitError, TransientError
from ghirbal_core.formats.platforms.tweets import get_json_objects
from ghirbal_resources.messages import GhirbalError

TIMEOUT_SECONDS = 60
_MAX_DETAIL_LENGTH = 300
_SPENT_CAP_PATTERN = re.compile(r"usage.?cap|credits", re.IGNORECASE)
_TEMPORARY_FAULT_PATTERN = re.compile(
    r"operational|disconnect|(?:service|temporarily).?unavailable|time.?out|timed out|internal"
    r"|capacity|try (?:again|later)",
    re.IGNORECASE,
)
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def parse_server_url(address: str) -> str:
    """Return the scheme and host of `address`, which is a host name or any URL on the server."""
    address = address.strip()
    try:
        url_parts = urlsplit(address if "://" in address else f"https://{address}")
        is_valid = url_parts.hostname and url_parts.port != 0 and "@" not in url_parts.netloc
    except ValueError:
        is_valid = False
    if not is_valid or " " in url_parts.netloc:
        raise GhirbalError("The server must be a name or an address, with no password in it.")
    if url_parts.scheme != "https" and not (
        url_parts.scheme == "http" and url_parts.hostname in _LOOPBACK_HOSTS
    ):
        raise GhirbalError("The server's address must start with https, to keep the token safe.")
    return f"{url_parts.scheme}://{url_parts.netloc.lower()}"


def read_api_token(variable_name: str) -> str:
    """Return the token in the environment variable `variable_name`, or "" if it is unset."""
    token = os.environ.get(variable_name, "").strip().strip("\"'").removeprefix("Bearer ")
    if not all("!" <= character <= "~" for character in token):
        raise GhirbalError(
            "{variable} holds more than a token. Set it again.", variable=variable_name
        )
    return token


class RequestRejectedError(GhirbalError):
    """The service rejected a request with a 3xx or 4xx status, or with errors in place of data."""


class ApiSession(requests.Session):
    """Sends every request to `server`, overriding the host that a client library hard-codes.

    The libraries never receive the token, so their logs and errors cannot contain it.
    """

    def __init__(self, server: str, token_variable: str) -> None:
        super().__init__()
        self.server = parse_server_url(server)
        self._token_variable = token_variable
        self._token = read_api_token(token_variable)
        self._next_request_time = 0.0
        self.last_response: requests.Response | None = None

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        request.url = self.server + request.path_url
        request.headers.pop("Authorization", None)
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        self.last_response = None
        options |= self.merge_environment_settings(request.url, {}, None, None, None)
        options |= {"timeout": TIMEOUT_SECONDS, "allow_redirects": False}
        self.last_response = super().send(request, **options)
        self._next_request_time = time.monotonic() + compute_rate_limit_delay(
            self.last_response.status_code, self.last_response.headers
        )
        return self.last_response

    def get_rate_limit_delay(self) -> float:
        return max(0.0, self._next_request_time - time.monotonic())

    def build_request_error(self) -> GhirbalError:
        """Return the error for the last request.

        A library's own message could quote the request.
        """
        if self.last_response is None:
            return TransientError("{server} could not be reached.", server=self.server)
        status = self.last_response.status_code
        error_fields = self._get_error_fields()
        reason = self.get_error_detail()
        if status == 402 or (
            status in (200, 403, 429) and any(map(_SPENT_CAP_PATTERN.search, error_fields.values()))
        ):
            return GhirbalError(
                "The usage cap or credit of this account at {server} is spent, so waiting will "
                "not help: {reason}",
                server=self.server,
                reason=reason,
            )
        if status == 429:
            return RateLimitError("The rate limit of {server} was reached.", server=self.server)
        # Mastodon answers 422 when a timeline needs a user's token.
        if status in (401, 403) or (status == 422 and "authenticated" in reason):
            return GhirbalError(
                "{server} refused access ({status}): {reason}. Check the token in {variable}, "
                "and what it is allowed to read.",
                server=self.server,
                status=status,
                reason=reason.rstrip("."),
                variable=self._token_variable,
            )
        has_permanent_error = (
            status == 200
            and bool(error_fields)
            and not any(map(_TEMPORARY_FAULT_PATTERN.search, error_fields.values()))
        )
        if has_permanent_error or (300 <= status < 500 and status != 408):
            return RequestRejectedError(
                "{server} refused the request ({status}): {reason}",
                server=self.server,
                status=status,
                reason=reason,
            )
        return TransientError(
            "{server} gave no usable answer ({status}): {reason}.",
            server=self.server,
            status=status,
            reason=reason.rstrip("."),
        )

    def _get_error_fields(self) -> dict[str, str]:
        """Return the text fields that describe the error in `last_response`, most
        specific first.
        """
        assert self.last_response is not None
        try:
            body = self.last_response.json()
        except ValueError:
            return {}
        if not isinstance(body, dict):
            return {}
        fields = body | next(iter(get_json_objects(body.get("errors"))), {})
        keys = ("message", "error", "detail", "title", "reason", "type")
        return {key: fields[key] for key in keys if isinstance(fields.get(key), str)}

    def get_error_detail(self) -> str:
        """Return the service's error text from `last_response`, with the token redacted."""
        assert self.last_response is not None
        fields = self._get_error_fields()
        detail = (
            next(iter(fields.values()), None)
            or self.last_response.headers.get("Location")
            or self.last_response.reason
            or ""
        )
        if fields.get("reason", detail) != detail:  # a code, such as client-not-enrolled
            detail = f"[{fields['reason']}] {detail}"
        return (detail.replace(self._token, "…") if self._token else detail)[:_MAX_DETAIL_LENGTH]


def compute_rate_limit_delay(status: int, headers: Mapping[str, str]) -> float:
    """Return the seconds that `headers` ask to wait, by the server's clock to avoid skew."""
    values = {name.lower().replace("-", ""): value.strip() for name, value in headers.items()}
    server_time = _parse_header_time(values.get("date", "")) or time.time()
    end_times = []
    if retry_after := values.get("retryafter"):
        is_duration = re.fullmatch(r"\d+(?:\.\d+)?", retry_after)
        end_times.append(
            server_time + float(retry_after) if is_duration else _parse_header_time(retry_after)
        )
    if values.get("xratelimitremaining") == "0" or (status == 429 and not any(end_times)):
        end_times.append(_parse_header_time(values.get("xratelimitreset", "")))
    return max((max(end - server_time, 0) + 1 for end in end_times if end), default=0)


def _parse_header_time(value: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return float(value) if value.isdecimal() else parse(value).timestamp()
    return None
