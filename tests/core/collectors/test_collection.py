import json
import logging
import shutil
import socket
import sys
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("tweepy")
pytest.importorskip("mastodon")

from ghirbal_core.collectors.collector import CollectionConfig, Collector, compute_page_size
from ghirbal_core.collectors.http_session import parse_server_url
from ghirbal_core.collectors.mastodon_timeline import MastodonTimelineFeed
from ghirbal_core.collectors.state import open_state
from ghirbal_core.collectors.x_search import XSearchFeed, build_search_query
from ghirbal_core.importing.importer import import_files
from ghirbal_resources.messages import GhirbalError
from support.fake_server import FIRST_ID, TOKEN, FakeApiServer

for_each_platform = pytest.mark.parametrize("kind", ["x", "mastodon"])


@pytest.fixture(autouse=True)
def fake_server(monkeypatch):
    """Start the fake server, and fail the test on a request to any other address."""
    server, getaddrinfo = FakeApiServer(), socket.getaddrinfo

    def resolve_fake_server_only(host, port, *arguments):
        if f"http://{host}:{port}" != server.base_url:
            pytest.fail(f"A request was made for {host}")
        return getaddrinfo(host, port, *arguments)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_fake_server_only)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("X_BEARER_TOKEN", TOKEN)
    monkeypatch.setenv("MASTODON_ACCESS_TOKEN", TOKEN)
    yield server
    server.close()


class CollectorRunner:
    def __init__(self, server, output_directory):
        self.server, self.output_directory = server, output_directory
        self.wait_durations, self.messages = [], []
        self.on_wait = lambda: None

    def __call__(self, kind, cap=1000, **plan_options):
        base_url = self.server.base_url
        feed = (
            XSearchFeed("لبنان", base_url, needs_follower_counts=True)
            if kind == "x"
            else MastodonTimelineFeed(base_url)
        )
        return Collector(
            feed, CollectionConfig(cap, **plan_options), self.messages.append, self._record_wait
        ).collect_posts(self.output_directory)

    def _record_wait(self, seconds):
        self.wait_durations.append(seconds)
        self.on_wait()

    @property
    def batches(self):
        files = sorted(self.output_directory.glob("*.jsonl"))
        return [list(map(json.loads, file.read_bytes().splitlines())) for file in files]

    @property
    def ids(self):
        return sorted(post["id"] for batch in self.batches for post in batch)


@pytest.fixture
def run_collector(fake_server, tmp_path):
    return CollectorRunner(fake_server, tmp_path / "batches")


@for_each_platform
def test_posts_are_saved_in_batches_of_the_size_asked_for(kind, fake_server, run_collector):
    fake_server.add_posts(130)
    summary = run_collector(kind, batch_size=50)
    assert list(map(len, run_collector.batches)) == [50, 50, 30]
    assert run_collector.ids == fake_server.ids
    assert (
        summary.fetched_count,
        summary.accepted_count,
        summary.is_up_to_date,
        run_collector.wait_durations,
    ) == (130, 130, True, [])


@for_each_platform
def test_the_cap_is_kept_and_later_runs_leave_no_gap_or_repeat(kind, fake_server, run_collector):
    fake_server.add_posts(150)
    assert not run_collector(kind, cap=105).is_up_to_date
    assert fake_server.sent_count == 105
    fake_server.add_posts(30)
    run_collector(kind, cap=20)
    fake_server.add_posts(5)
    assert run_collector(kind).is_up_to_date
    assert run_collector(kind).fetched_count == 0
    assert run_collector.ids == fake_server.ids
    assert kind != "x" or fake_server.sent_count == len(fake_server.ids)  # X bills for each


@given(st.integers(10, 2000))
def test_pages_add_up_to_the_cap_exactly(cap):
    while size := compute_page_size(range(10, 101), cap):
        assert 10 <= size <= 100
        cap -= size
    assert cap == 0


@pytest.mark.parametrize("fatal_write", range(1, 10))
def test_a_run_that_dies_at_any_write_resumes_cleanly(
    fatal_write, fake_server, run_collector, monkeypatch
):
    fake_server.add_posts(230)
    replace_file, writes = Path.replace, []

    def replace_or_exit(source, target):
        writes.append(target)
        if len(writes) >= fatal_write:
            raise SystemExit
        return replace_file(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_or_exit)
        with pytest.raises(SystemExit):
            run_collector("x", batch_size=80)
    run_collector("x", batch_size=70)
    assert run_collector.ids == fake_server.ids


@for_each_platform
def test_other_languages_and_large_accounts_are_left_out(kind, fake_server, run_collector):
    fake_server.add_posts(followers=1000)
    fake_server.add_posts(followers=1001)
    fake_server.add_posts(text="Good morning, لبنان", language="en")
    fake_server.add_posts(text="صبح بخیر", language="fa")
    fake_server.add_posts(text="@some_long_handle صباح الخير https://example.org/a", language="en")
    summary = run_collector(kind)
    assert (run_collector.ids, summary.fetched_count) == (fake_server.ids[::4], 5)


@for_each_platform
@pytest.mark.parametrize("fault", [503, "cut", "garbled", "errors"])
def test_it_waits_after_an_error_and_retries(kind, fault, fake_server, run_collector):
    fake_server.add_posts(120)
    fake_server.injected_errors = {2: fault}
    run_collector(kind)
    assert (run_collector.wait_durations, run_collector.ids) == ([900], fake_server.ids)


@for_each_platform
def test_persistent_errors_end_the_run_with_its_posts_saved(kind, fake_server, run_collector):
    fake_server.add_posts(120)
    fake_server.injected_errors = dict.fromkeys([2, 3, 4], 500)
    with pytest.raises(GhirbalError, match="500"):
        run_collector(kind, max_retries=2)
    assert run_collector.ids
    run_collector(kind)
    assert run_collector.ids == fake_server.ids


@for_each_platform
@pytest.mark.parametrize("refused", [False, True])
def test_an_exhausted_rate_limit_is_waited_out_by_the_servers_clock(
    kind, refused, fake_server, run_collector
):
    fake_server.add_posts(120)
    fake_server.injected_errors, fake_server.limit_exhausting_requests = (
        ({2: 429}, ()) if refused else ({}, {1})
    )
    run_collector(kind, max_retries=0)
    assert run_collector.wait_durations == [pytest.approx(120, abs=5)]
    assert run_collector.ids == fake_server.ids


@for_each_platform
def test_following_waits_for_new_posts_until_the_cap(kind, fake_server, run_collector):
    fake_server.add_posts(10)
    run_collector.on_wait = lambda: fake_server.add_posts(10)
    run_collector(kind, cap=30, follow=True)
    assert (run_collector.wait_durations, run_collector.ids) == ([900, 900], fake_server.ids)


def test_a_gap_that_x_cannot_fill_is_reported_and_collection_continues(fake_server, run_collector):
    fake_server.add_posts(10)
    run_collector("x")
    fake_server.add_posts(30)
    fake_server.min_searchable_id = FIRST_ID + 20
    assert run_collector("x").gap_count == 1
    assert "seven days" in str(run_collector.messages[0])
    assert run_collector.ids == fake_server.ids[:10] + fake_server.ids[20:]


def test_a_new_mastodon_collection_does_not_go_back_for_ever(fake_server, run_collector):
    fake_server.add_posts(200, age_seconds=30 * 86_400)
    fake_server.add_posts(40)
    assert run_collector("mastodon").is_up_to_date
    assert fake_server.sent_count == 80


@pytest.mark.parametrize("uses_post_keys", [False, True])
def test_batches_from_x_import_with_whole_texts(
    uses_post_keys, fake_server, run_collector, project
):
    fake_server.uses_post_field_names = uses_post_keys
    fake_server.add_posts(text="بداية نص…", whole="بداية نص طويل &amp; نهايته")
    fake_server.add_posts(text="RT @someone: أول…", repeats="أول النص وآخره")
    import_files(project, run_collector("x").batch_paths)
    retweet, long_post = project.get_items(project.index.ids)
    assert (retweet.text, retweet.details.is_retweet) == ("أول النص وآخره", True)
    assert (long_post.text, long_post.source_id) == ("بداية نص طويل & نهايته", fake_server.ids[0])
    assert long_post.time == int(fake_server.posts[0]["time"])
    assert (long_post.details.likes, long_post.details.author) == (3, None)


def test_mastodons_html_becomes_plain_text(fake_server, run_collector, project):
    link = '<a href="/tags/x">#<span>وسم</span></a>'
    fake_server.add_posts(text=f"سطر<br>ثانٍ &lt;b&gt; {link}</p><p>فقرة", warning="تحذير")
    run_collector("mastodon")
    import_files(project, [run_collector.output_directory])
    assert project.get_items([1])[0].text == "تحذير\n\nسطر\nثانٍ <b> #وسم\n\nفقرة"


def test_a_restricted_timeline_says_where_the_token_goes(fake_server, run_collector, monkeypatch):
    monkeypatch.delenv("MASTODON_ACCESS_TOKEN")
    for fake_server.allows_anonymous in (True, False):
        with pytest.raises(GhirbalError, match="MASTODON_ACCESS_TOKEN"):
            run_collector("mastodon")
    assert run_collector.wait_durations == []


def test_the_token_reaches_no_file_log_or_message(fake_server, run_cli, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    fake_server.add_posts(20)
    common_options = ["--server", fake_server.base_url, "--max-posts", 50, "-o"]
    outputs = [
        run_cli("collect", "x", "لبنان", *common_options, tmp_path / "a"),
        run_cli("collect", "x", "bad:query", *common_options, tmp_path / "b", expect_error=True),
        run_cli("collect", "mastodon", *common_options[1:], tmp_path / "c", "--hashtag", "#لبنان"),
    ]
    assert outputs[0]["kept"] == outputs[2]["kept"] == 20
    assert "The query is invalid" in outputs[1]
    file_contents = [file.read_text("utf-8") for file in tmp_path.rglob("*") if file.is_file()]
    assert "/2/tweets/search/recent" in caplog.text
    assert TOKEN not in f"{outputs}{file_contents}{caplog.text}"
    assert "invented_author" not in f"{file_contents}"


def test_language_and_places_go_into_the_query_so_that_x_does_not_bill_for_others():
    assert build_search_query("ماء OR كهرباء", "ar", ["lb", "33.5, 36.3, 30"]) == (
        "(ماء OR كهرباء) (place_country:LB OR point_radius:[36.3 33.5 30km]) lang:ar"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--place", "33.5,36.3,41"], "radius"),
        (["--place", "Beirut"], "country's code"),
        ([], "words to search for"),
        (["كلمة " * 110], "512"),
        (["كلمة", "--language", "arabic"], "code"),
        (["كلمة", "--max-posts", 9], "at least 10"),
    ],
)
def test_a_bad_request_is_refused_before_it_is_sent(
    arguments, cause, fake_server, run_cli, tmp_path
):
    common_options = ["--server", fake_server.base_url, "--max-posts", 50, "-o", tmp_path]
    assert cause in run_cli("collect", "x", *common_options, *arguments, expect_error=True)
    assert fake_server.requests == []


def test_a_missing_or_wrong_token_stops_the_run_at_once(fake_server, run_collector, monkeypatch):
    for token in ("", "wrong", "two\nlines"):
        monkeypatch.setenv("X_BEARER_TOKEN", token)
        with pytest.raises(GhirbalError, match="X_BEARER_TOKEN"):
            run_collector("x")
    assert (len(fake_server.requests), run_collector.wait_durations) == (1, [])


def test_an_address_is_read_as_people_paste_it_but_never_without_encryption():
    assert parse_server_url(" Social.invalid/@someone/1 ") == "https://social.invalid"
    with pytest.raises(GhirbalError, match="https"):
        parse_server_url("http://social.invalid")


def test_a_directory_serves_one_collection_and_one_run_at_a_time(fake_server, run_collector):
    fake_server.add_posts(10)
    run_collector("x")
    with pytest.raises(GhirbalError, match="another collection"):
        run_collector("mastodon")
    with (
        open_state(run_collector.output_directory, f"{fake_server.base_url} لبنان") as state,
        pytest.raises(GhirbalError, match="Another run"),
    ):
        run_collector("x")
    state.path.write_text("{")
    with pytest.raises(GhirbalError, match="damaged"):
        run_collector("x")


def test_without_the_extra_the_command_says_what_to_install(fake_server, run_cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tweepy", None)
    monkeypatch.delitem(sys.modules, "ghirbal_core.collectors.x_search")
    arguments = ["كلمة", "--server", fake_server.base_url, "--max-posts", 50, "-o", "unused"]
    assert "ghirbal[collect]" in run_cli("collect", "x", *arguments, expect_error=True)


@for_each_platform
def test_a_capped_run_fetches_the_newest_posts_before_the_backlog(kind, fake_server, run_collector):
    for _ in range(3):
        fake_server.add_posts(50)
        assert not run_collector(kind, cap=20).is_up_to_date
        assert run_collector.ids[-20:] == fake_server.ids[-20:]
    assert run_collector(kind).is_up_to_date
    assert run_collector.ids == fake_server.ids


def test_a_backlog_that_has_aged_out_is_dropped(fake_server, run_collector):
    for _ in range(3):
        fake_server.add_posts(30)
        run_collector("x", cap=10)
    fake_server.min_searchable_id = FIRST_ID + 70
    summary = run_collector("x")
    assert (summary.gap_count, summary.is_up_to_date) == (1, True)
    assert run_collector.ids == [
        *fake_server.ids[20:30],
        *fake_server.ids[50:60],
        *fake_server.ids[70:],
    ]


def test_an_expired_page_token_does_not_block_the_collection(fake_server, run_collector):
    fake_server.add_posts(30)
    run_collector("x", cap=10)
    fake_server.injected_errors = {3: (400, {"errors": [{"message": "Invalid `next_token`"}]}, {})}
    assert run_collector("x").gap_count == 1
    assert run_collector("x").is_up_to_date


def test_an_empty_first_page_causes_no_repeat(fake_server, run_collector):
    fake_server.add_posts(30)
    fake_server.injected_errors = {1: (200, {"meta": {"next_token": "t"}}, {})}
    run_collector("x", cap=20)
    run_collector("x")
    assert run_collector.ids == fake_server.ids


SPENT_CAP = {"title": "UsageCapExceeded", "detail": "Usage cap exceeded: Monthly product cap"}
NOT_ENROLLED = {"reason": "client-not-enrolled", "detail": f"Attach {TOKEN} to a Project."}
ONLY_ERRORS = {"errors": [{"title": "Invalid Request", "detail": "The operator is not allowed"}]}


@pytest.mark.parametrize(
    ("kind", "response", "expected"),
    [
        ("x", (429, SPENT_CAP, {}), "will not help: Usage cap exceeded: Monthly"),
        ("x", (402, {"title": "CreditsDepleted"}, {}), "will not help"),
        ("x", (403, NOT_ENROLLED, {}), "client-not-enrolled] Attach … to a Project"),
        ("x", (200, ONLY_ERRORS, {}), "operator is not allowed"),
        ("x", (200, ONLY_ERRORS | {"meta": {"result_count": 0}}, {}), "operator is not allowed"),
        ("x", (429, {}, {"Retry-After": "86400"}), "24.0 hours"),
        ("mastodon", (403, {"error": "Your login is disabled"}, {}), "login is disabled"),
        ("mastodon", (422, {"error": "Needs an authenticated user"}, {}), "MASTODON_ACCESS_TOKEN"),
    ],
)
def test_an_error_that_waiting_cannot_cure_stops_the_run_with_its_reason(
    kind, response, expected, fake_server, run_collector
):
    fake_server.add_posts(120)
    fake_server.injected_errors = {2: response}
    with pytest.raises(GhirbalError, match=expected):
        run_collector(kind)
    assert (run_collector.wait_durations, bool(run_collector.ids)) == ([], True)


@for_each_platform
def test_a_rate_limit_that_never_resets_ends_the_run(kind, fake_server, run_collector):
    fake_server.injected_errors = dict.fromkeys(range(1, 50), 429)
    with pytest.raises(GhirbalError, match="rate limit"):
        run_collector(kind, max_retries=2)
    assert len(run_collector.wait_durations) == 3


@for_each_platform
@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("retry_after", ["30", lambda now: formatdate(now + 30, usegmt=True)])
def test_retry_after_sets_the_wait(kind, status, retry_after, fake_server, run_collector):
    fake_server.add_posts(10)
    fake_server.injected_errors = {1: (status, {}, {"Retry-After": retry_after})}
    run_collector(kind)
    assert run_collector.wait_durations == [pytest.approx(30, abs=3)]


def test_a_timeline_that_becomes_disabled_is_not_reported_as_up_to_date(fake_server, run_collector):
    fake_server.add_posts(10)
    run_collector("mastodon")
    fake_server.is_timeline_disabled = True
    with pytest.raises(GhirbalError, match="disabled"):
        run_collector("mastodon", follow=True)


@pytest.mark.parametrize("max_followers", [0, 1000])
def test_authors_are_requested_only_for_the_follower_filter(
    max_followers, fake_server, run_cli, tmp_path
):
    fake_server.add_posts(10, followers=5000)
    options = ["--server", fake_server.base_url, "--max-posts", 50, "-o", tmp_path]
    result = run_cli("collect", "x", "لبنان", "--max-followers", max_followers, *options)
    parameters = str(fake_server.requests)
    assert ("author" in parameters, "user" in parameters) == (bool(max_followers),) * 2
    assert result["kept"] == (0 if max_followers else 10)


@for_each_platform
def test_the_directory_holds_only_batches_and_may_be_renamed_or_removed(
    kind, fake_server, run_collector, tmp_path
):
    fake_server.add_posts(20)
    batch_paths = run_collector(kind).batch_paths
    assert list(run_collector.output_directory.iterdir()) == batch_paths
    assert run_collector.batches[0][0]["platform"] == kind
    run_collector.output_directory = run_collector.output_directory.rename(tmp_path / "renamed")
    assert run_collector(kind).fetched_count == 0
    shutil.rmtree(run_collector.output_directory)
    fake_server.add_posts(10)
    run_collector(kind)
    assert run_collector.ids == fake_server.ids[20:]


def test_a_collection_of_release_0_2_0_resumes(fake_server, run_collector):
    fake_server.add_posts(60)
    ids = fake_server.ids
    state = {
        "format": 1,
        "source": f"{fake_server.base_url} لبنان",
        "tag": "0a1b2c",
        "number": 4,
        "place": {"since": ids[9], "newest": ids[39], "older": f"t{ids[30]}"},
        "waiting": [{"id": ids[30], "text": "نص"}],
    }
    run_collector.output_directory.mkdir()
    (run_collector.output_directory / ".collection.json").write_text(json.dumps(state))
    (run_collector.output_directory / ".collection.lock").touch()
    run_collector("x")
    assert run_collector.ids == ids[10:31] + ids[40:]
    file_names = [path.name for path in run_collector.output_directory.iterdir()]
    assert file_names == ["batch-0a1b2c-00004.jsonl"]
