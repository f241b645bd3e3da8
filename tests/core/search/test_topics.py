from datetime import UTC, date, datetime

import pytest

from ghirbal_core.domain.item_filter import NO_PLATFORM, ItemFilter, SavedSearch
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.search.full_text import update_word_index
from ghirbal_core.search.scope import list_platforms
from ghirbal_core.search.topics import delete_topic, list_topics, save_topic
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_resources.messages import GhirbalError
from support.streams import stub_scores

TOPIC = SavedSearch("Olives", "زيتون OR زيت")


def build_row(text, utc_time=None, platform=None):
    time = utc_time and int(datetime.fromisoformat(utc_time).replace(tzinfo=UTC).timestamp())
    return InputRow(text, time=time, details=ItemMetadata(platform=platform))


@pytest.fixture
def project(project):
    rows = [
        build_row("قطفنا الزيتون", "2025-02-28 21:59:59", "x"),
        build_row("عصرنا الزيت", "2025-02-28 22:00", "telegram"),
        build_row("زرعنا الليمون", "2025-03-31 20:59:59", "telegram"),
        build_row("بعنا الزيتون", "2025-03-31 21:00"),
        build_row("زيتون بلا تاريخ"),
    ]
    import_rows(project, "posts.csv", rows)
    project.update_config(time_zone="Asia/Beirut")
    save_topic(project, TOPIC, "Rana")
    return project


def filter_ids(project, **conditions):
    return filter_items(project, ItemFilter(**conditions)).tolist()


def test_days_are_those_of_the_project_s_time_zone_across_a_change_of_offset(project):
    assert filter_ids(project, since=date(2025, 3, 1), before=date(2025, 4, 1)) == [2, 3]
    assert filter_ids(project, before=date(9999, 12, 31)) == filter_ids(project, since=date.min)


def test_a_topic_a_platform_and_a_search_combine(project):
    assert filter_ids(project, topic="olives") == [1, 2, 4, 5]
    assert filter_ids(project, topic="Olives", platform="telegram") == [2]
    assert filter_ids(project, topic="Olives", platform=NO_PLATFORM, query="بعنا") == [4]
    assert set(list_platforms(project)) == {"x", "telegram", NO_PLATFORM}


def test_a_topic_is_edited_renamed_and_deleted(project):
    renamed = SavedSearch("Oil", "زيت OR زيتون", frozenset({"الزيتون"}))
    save_topic(project, renamed, previous_name="Olives")
    assert (list_topics(project), filter_ids(project, topic="Oil")) == ([renamed], [2, 5])
    with pytest.raises(GhirbalError, match="The topics are: Oil"):
        filter_ids(project, topic="Olives")
    delete_topic(project, "oil")
    assert list_topics(project) == []


@pytest.mark.parametrize(
    ("name", "query", "reason"),
    [
        (" ", "زيت", "name"),
        ("a" * 81, "زيت", "name"),
        ("Oil", "( OR", "word"),
        ("OLIVES", "زيت", "already"),
    ],
)
def test_an_invalid_topic_is_refused(project, name, query, reason):
    with pytest.raises(GhirbalError, match=reason):
        save_topic(project, SavedSearch(name, query))
    assert list_topics(project) == [TOPIC]


def test_an_empty_date_range_is_refused():
    with pytest.raises(GhirbalError, match="must precede"):
        ItemFilter(since=date(2025, 3, 1), before=date(2025, 3, 1))


def test_review_follows_its_topic_through_edits_and_imports(project):
    stub_scores(project)
    update_word_index(project)
    session = ReviewSession(project, "Rana")
    session.set_scope(ItemFilter(topic="Olives"))
    assert sorted(session.get_upcoming_ids(9)) == [1, 2, 4, 5]
    save_topic(project, SavedSearch("Olives", "NOT زيتون"), previous_name="Olives")
    assert session.count_by_queue()[ReviewQueue.FLAGGED] == 2
    import_rows(project, "more.csv", [build_row("زيتون أخضر"), build_row("تفاح أحمر")])
    stub_scores(project)
    assert sorted(session.get_upcoming_ids(9)) == [2, 3]
    update_word_index(project)
    assert sorted(session.get_upcoming_ids(9)) == [2, 3, 7]


@pytest.mark.parametrize(("platform", "expected_count"), [("telegram", 2), ("tiktok", 0)])
def test_trends_count_only_the_filtered_posts(project, platform, expected_count):
    stub_scores(project)
    trends = analyse_trends(project, item_filter=ItemFilter(platform=platform))
    assert trends.item_count == expected_count
