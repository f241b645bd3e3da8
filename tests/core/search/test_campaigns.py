import random

import pytest

from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.search.campaigns import find_campaigns
from ghirbal_core.search.near_duplicates import are_clusters_current, update_clusters
from ghirbal_core.services.background_scheduler import BackgroundScheduler
from ghirbal_models.utils.scores import SIGNALS
from support.erasure import erase_items
from support.streams import MONDAY_TIMESTAMP, VOCABULARY, generate_text, reword_text, stub_scores
from support.waiting import wait_until


def build_copies(count, interval_seconds, seed=0):
    rng = random.Random(seed)
    message = " ".join(rng.sample(VOCABULARY, 14))
    return [
        InputRow(
            reword_text(rng, message) if index % 10 else message,
            f"{seed}-{index}",
            MONDAY_TIMESTAMP + index * interval_seconds,
            details=ItemMetadata(platform="x" if index % 4 else "telegram", author=f"user{index}"),
        )
        for index in range(count)
    ]


@pytest.fixture
def campaign_project(project):
    """Items 1 to 40 are a cleared campaign, and items 41 to 60 are flagged."""
    rng = random.Random(9)
    others = [InputRow(generate_text(rng)) for _ in range(20)]
    import_rows(project, "posts.csv", [*build_copies(40, 7200), *others])
    stub_scores(project, lambda item: "cleared" if item.id <= 40 else "flagged")
    update_clusters(project)
    return project


def test_a_campaign_has_its_counts_times_and_platforms_but_no_account(campaign_project):
    (campaign,) = find_campaigns(campaign_project)
    assert (campaign.item_ids.tolist(), campaign.representative_id) == (list(range(1, 41)), 1)
    assert campaign.to_json() == {
        "posts": 40,
        "wordings": 37,
        "first": "2025-01-06T00:00:00Z",
        "last": "2025-01-09T06:00:00Z",
        "peak_hour_posts": 1,
        "fast_growing": False,
        "platforms": {"x": 30, "telegram": 10},
        "labels": {},
    }


def test_a_small_cluster_is_a_campaign_only_if_it_grows_fast_and_a_greeting_never(project):
    greetings = [InputRow("صباح الخير", f"g{index}", MONDAY_TIMESTAMP) for index in range(30)]
    import_rows(
        project, "posts.csv", [*build_copies(12, 60), *build_copies(12, 7200, 1), *greetings]
    )
    (campaign,) = find_campaigns(project)
    assert (campaign.item_ids.tolist(), campaign.is_fast_growing) == (list(range(1, 13)), True)


def test_a_cleared_campaign_comes_up_once_and_one_decision_covers_it(campaign_project):
    session = ReviewSession(campaign_project, "Rana")
    assert session.count_by_queue()[ReviewQueue.CAMPAIGNS] == 1
    assert session.show_next_item().campaign is None
    assert [item_id for item_id in session.get_upcoming_ids(30) if item_id <= 40] == [1]
    assert session.label_item("normal").campaign.post_count == 40
    session.label_item("hate", whole_group=True)
    assert find_campaigns(campaign_project)[0].label_counts == {"hate": 40}
    assert session.count_by_queue()[ReviewQueue.CAMPAIGNS] == 0
    session.undo_action()
    assert session.count_by_queue()[ReviewQueue.CAMPAIGNS] == 1


def test_a_partly_decided_campaign_stays_in_its_own_queue_alone(campaign_project):
    session = ReviewSession(campaign_project, "Rana")
    session.label_writer.label_items([2], "normal")
    assert min(session.get_upcoming_ids(30)) > 40
    assert len(session.open_queue(ReviewQueue.CAMPAIGNS).near_duplicate_ids) == 38
    assert session.skip_item() is None


def test_a_rewording_that_adds_a_likely_threat_is_not_covered(campaign_project, monkeypatch):
    model = campaign_project.get_model()
    monkeypatch.setattr(type(model), "signal_thresholds", (model.thresholds,) * len(SIGNALS))
    campaign_project.index.signals[:] = 0
    campaign_project.index.signals[5, SIGNALS.index("threat")] = 1
    review_item = ReviewSession(campaign_project, "Rana").show_item(1)
    assert set(range(2, 41)) - set(review_item.near_duplicate_ids.tolist()) == {5}


def test_clusters_are_cached_and_follow_imports_and_erasures(tmp_path):
    copies = build_copies(30, 7200)
    with Project.create(tmp_path / "month.ghirbal") as project:
        assert find_campaigns(project) == []
        import_rows(project, "first.csv", copies[:25])
        assert find_campaigns(project)[0].post_count == 25
    with Project(tmp_path / "month.ghirbal") as project:
        assert are_clusters_current(project)
        import_rows(project, "second.csv", copies[25:])
        assert find_campaigns(project)[0].post_count == 30
        erase_items(project, [2])
        assert find_campaigns(project)[0].post_count == 29


def test_the_background_worker_finds_a_campaign_for_review(project):
    import_rows(project, "posts.csv", build_copies(25, 7200))
    errors = []
    scheduler = BackgroundScheduler(project, lambda _: None, errors.append)
    try:
        wait_until(lambda: errors or are_clusters_current(project))
    finally:
        scheduler.close()
    assert not errors
    assert ReviewSession(project, "Rana").count_by_queue()[ReviewQueue.CAMPAIGNS] == 1
