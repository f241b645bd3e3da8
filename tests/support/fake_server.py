"""A local fake of X's recent search and Mastodon's timelines, following their API documentation."""

import json
import threading
import time
from datetime import UTC, datetime
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "stand-in-token-4f9a"
FIRST_ID = 1_900_000_000_000_000_000
# The fake server's clock is offset, as a real server's may be.
CLOCK_SKEW_SECONDS = 5000


def _format_iso_time(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


class FakeApiServer:
    def __init__(self):
        self.posts = []
        self.requests = []  # (path, parameters)
        self.injected_errors = {}  # by request number; see `do_GET`
        self.limit_exhausting_requests = set()  # request numbers that exhaust the rate limit
        self.sent_count = 0
        self.uses_post_field_names = False
        self.allows_anonymous = True
        self.min_searchable_id = 0
        self.is_timeline_disabled = False
        self._server = HTTPServer(("127.0.0.1", 0), _build_handler_class(self))
        self.base_url = f"http://127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def add_posts(
        self,
        count=1,
        text="منشور رقم {}",
        language="ar",
        followers=10,
        age_seconds=60,
        **extra_fields,
    ):
        for _ in range(count):
            index = len(self.posts)
            post = {"id": FIRST_ID + index, "text": text.format(index), "language": language}
            self.posts.append(
                post | {"followers": followers, "time": time.time() - age_seconds} | extra_fields
            )

    @property
    def ids(self):
        return [str(post["id"]) for post in self.posts]

    def _get_posts_between(self, since, before):
        low, high = int(since or 0), int(before or 2**64)
        return [post for post in reversed(self.posts) if low < post["id"] < high]

    def handle_search(self, parameters, token):
        page_size = int(parameters["max_results"])
        if token != TOKEN:
            return 401, {"title": "Unauthorized", "detail": f"Bad token {token}"}
        if (
            not 10 <= page_size <= 100
            or len(parameters["query"]) > 512
            or "bad:" in parameters["query"]
        ):
            return 400, {"errors": [{"message": f"The query is invalid for {token}"}]}
        if int(parameters.get("since_id", 2**64)) < self.min_searchable_id:
            return 400, {"errors": [{"message": "'since_id' must be a tweet id created after"}]}
        matches = self._get_posts_between(
            parameters.get("since_id"), parameters.get("next_token", "t")[1:]
        )
        matches = [post for post in matches if post["id"] >= self.min_searchable_id]
        page, entity_name = matches[:page_size], "post" if self.uses_post_field_names else "tweet"
        self.sent_count += len(page)
        meta = {"result_count": len(page)}
        if len(matches) > page_size:
            meta["next_token"] = f"t{page[-1]['id']}"
        if not page:
            return 200, {"meta": meta}
        users = [
            {
                "id": f"7{post['id']}",
                "username": "invented_author",
                "public_metrics": {"followers_count": post["followers"]},
            }
            for post in page
        ]
        originals = [{"id": "1", "text": post["repeats"]} for post in page if "repeats" in post]
        includes = {f"{entity_name}s": originals}
        if "author_id" in parameters.get("expansions", ""):
            includes["users"] = users
        return 200, {
            "data": [_serialise_tweet(page_post, entity_name) for page_post in page],
            "includes": includes,
            "meta": meta,
        }

    def handle_timeline(self, parameters, token):
        if not self.allows_anonymous and token != TOKEN:
            return 401, {"error": "This method requires an authenticated user"}
        if self.is_timeline_disabled:
            return 200, []
        page = self._get_posts_between(parameters.get("since_id"), parameters.get("max_id"))
        page = page[: min(int(parameters["limit"]), 40)]
        self.sent_count += len(page)
        return 200, [_serialise_status(post) for post in page]


def _serialise_tweet(post, entity_name):
    tweet = {
        "id": str(post["id"]),
        "text": post["text"],
        "author_id": f"7{post['id']}",
        "lang": post["language"],
        "created_at": _format_iso_time(post["time"]),
        "public_metrics": {"like_count": 3, "retweet_count": 0},
    }
    if "whole" in post:
        tweet[f"note_{entity_name}"] = {"text": post["whole"]}
    if "repeats" in post:
        tweet[f"referenced_{entity_name}s"] = [{"type": "retweeted", "id": "1"}]
    return tweet


def _serialise_status(post):
    return {
        "id": str(post["id"]),
        "created_at": _format_iso_time(post["time"]),
        "content": f"<p>{post['text']}</p>",
        "spoiler_text": post.get("warning", ""),
        "language": post["language"],
        "in_reply_to_id": None,
        "reblog": None,
        "favourites_count": 3,
        "reblogs_count": 0,
        "account": {"id": "7", "acct": "invented_author", "followers_count": post["followers"]},
    }


def _build_handler_class(server):
    class FakeApiHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            self.is_x_request = url.path == "/2/tweets/search/recent"
            if not (self.is_x_request or url.path.startswith("/api/v1/timelines/")):
                self.send_json(404, {"error": "Not found"})
                return
            server.requests.append((url.path, parameters := dict(parse_qsl(url.query))))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            match server.injected_errors.get(len(server.requests)):
                case None:
                    response = (
                        server.handle_search if self.is_x_request else server.handle_timeline
                    )(parameters, token)
                    self.send_json(
                        *response, len(server.requests) in server.limit_exhausting_requests
                    )
                case "cut":
                    self.close_connection = True
                case "garbled":
                    self.send_json(200, "<html>")
                case "errors":
                    self.send_json(200, {"errors": [{"title": "Operational disconnect"}]})
                case (status, body, headers):
                    self.send_json(status, body, extra_headers=headers)
                case status:
                    self.send_json(status, {"error": "Try later"}, status == 429)

        def send_json(self, status, body, is_limit_exhausted=False, extra_headers=None):
            content = (body if isinstance(body, str) else json.dumps(body)).encode()
            now = int(time.time()) + CLOCK_SKEW_SECONDS
            self.send_response_only(status)
            self.send_header("Date", formatdate(now, usegmt=True))
            self.send_header("Content-Length", str(len(content)))
            prefix = "x-rate-limit" if self.is_x_request else "X-RateLimit"
            self.send_header(f"{prefix}-remaining", "0" if is_limit_exhausted else "100")
            self.send_header(
                f"{prefix}-reset",
                str(now + 120) if self.is_x_request else _format_iso_time(now + 120),
            )
            for name, value in (extra_headers or {}).items():
                self.send_header(name, value(now) if callable(value) else value)
            self.end_headers()
            self.wfile.write(content)

    return FakeApiHandler
