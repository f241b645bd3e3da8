import numpy as np

from ghirbal_core.annotation.check_drawing import extend_sample, get_pending_check_ids
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.search.filtering import filter_items
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.splitting import SplitPlan, split_project
from ghirbal_models.utils.scores import RiskThresholds
from support.synthetic_corpora import generate_weather_pairs, import_pairs


def get_queue_ids(project, queue):
    return filter_items(project, ItemFilter(queue=queue))


def share_out(project, directory, size=20):
    return split_project(project, directory, SplitPlan(["A", "B"], overlap=0.1, size=size))


def fill_project(project):
    pairs = [(f"{text} تعليق طويل عن الطقس اليوم", "") for text, _ in generate_weather_pairs(150)]
    import_pairs(project, pairs, labelled=False)
    finish_scoring(project)


def test_each_gets_the_size_and_a_second_round_takes_other_posts(project, tmp_path):
    fill_project(project)
    assert [copy.item_count for copy in share_out(project, tmp_path / "first")] == [20, 20]
    assert len(get_queue_ids(project, ReviewQueue.ASSIGNED)) == 38
    share_out(project, tmp_path / "second")
    assert len(get_queue_ids(project, ReviewQueue.ASSIGNED)) == 76


def test_assigned_posts_and_checks_leave_the_leads_queues_until_they_are_answered(
    project, tmp_path
):
    fill_project(project)
    extend_sample(project, include_small_imports=True)
    check_ids = get_pending_check_ids(project, project.index)
    first_copy, _ = share_out(project, tmp_path)
    assigned_ids = get_queue_ids(project, ReviewQueue.ASSIGNED)
    assert np.isin(check_ids[:9], assigned_ids).all()
    session = ReviewSession(project, "Lead")
    for queue in (ReviewQueue.NEXT, ReviewQueue.CHECK, ReviewQueue.CLEARED):
        session.queue = queue
        assert not np.isin(session.get_upcoming_ids(150), assigned_ids).any()
    with Project(first_copy.path) as copy:
        LabelWriter(copy, "A").label_items(copy.index.ids, "normal")
    merge_copies(project, [first_copy.path])
    assert len(get_queue_ids(project, ReviewQueue.ASSIGNED)) == 18


def test_a_reviewers_count_does_not_follow_the_model(project, tmp_path):
    fill_project(project)
    with Project(share_out(project, tmp_path)[0].path) as copy:
        finish_scoring(copy)
        copy.override_thresholds(RiskThresholds(0.997, 0.998, 0.999))
        session = ReviewSession(copy, "A")
        session.show_next_item()
        for remaining_count in range(20, 0, -1):
            assert session.count_by_queue()[ReviewQueue.NEXT] == remaining_count
            LabelWriter(copy, "A").label_items([session.current_item.item.id], "normal")
            session.show_next_item()
        assert session.current_item is None
