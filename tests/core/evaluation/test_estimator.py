import numpy as np
import pytest

from ghirbal_core.annotation.check_drawing import get_pending_check_ids, request_answers
from ghirbal_core.annotation.check_sample import get_held_out_mask
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.evaluation.estimator import build_estimator, count_reference_items
from ghirbal_core.evaluation.stopping import assess_stopping, set_recall_goal
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.team.merging import merge_copies
from ghirbal_core.team.splitting import SplitPlan, split_project
from ghirbal_models.task import Task
from support.stub_month import StubMonth
from support.synthetic_corpora import generate_weather_pairs, import_pairs

TASK = Task("weather", ("fine", "stormy", "tornado"), ("stormy", "tornado"), "en", "Latin")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "month.ghirbal", TASK) as new_project:
        yield new_project


@pytest.fixture
def month(project):
    stub_month = StubMonth(project, blind_share=0.4)
    stub_month.import_posts(3000)
    return stub_month


def assert_covers_truth(month, ids=None):
    ids = month.project.index.ids if ids is None else ids
    estimates = build_estimator(month.project).estimate_labels(ids)
    prevalence = estimates.overall.prevalence
    assert prevalence.low < (month.truth[ids] > 0).mean() < prevalence.high
    assert sum(part.prevalence.value for part in estimates.by_label.values()) == pytest.approx(
        prevalence.value
    )
    return estimates.overall


def test_prevalence_does_not_follow_review_effort(project, month):
    month.answer_check_queue()
    week_ids = project.index.ids[:750]
    before = assert_covers_truth(month, week_ids)
    month.read_posts(week_ids[month.risk[week_ids] > 0.3])
    after = assert_covers_truth(month, week_ids)
    assert after.found_count > 3 * before.found_count
    assert before.prevalence.low < after.prevalence.value < before.prevalence.high


def test_search_hits_alone_give_no_figure_and_the_stated_answers_give_a_true_one(project, month):
    flagged_ids = np.flatnonzero(month.truth)
    month.read_posts(flagged_ids[flagged_ids % 5 > 0])
    assessment = assess_stopping(project)
    assert (assessment.overall.recall, assessment.safe_to_stop) == (None, False)
    assert f"{assessment.needed_answer_count} more answers" in str(assessment.advice)
    request_answers(project, assessment.needed_answer_count)
    month.answer_check_queue(assessment.needed_answer_count)
    assert_covers_truth(month)
    month.answer_check_queue()
    recall = assert_covers_truth(month).recall
    assert recall.low < 0.8
    assert recall.value < 1


def test_it_is_not_safe_to_stop_while_one_label_falls_short(project, month):
    set_recall_goal(project, 0.7)
    month.answer_check_queue()
    month.read_posts(np.flatnonzero(~(month.risk < 0.02))[1:])
    assessment = assess_stopping(project)
    assert assessment.by_label["tornado"].found_count < 0.7 * (month.truth == 2).sum()
    assert assessment.by_label["stormy"].meets_recall_goal(0.7)
    assert not assessment.safe_to_stop
    assert "tornado" in str(assessment.advice)


@pytest.mark.parametrize("new_count", [5, 1500])
def test_following_the_advice_makes_it_safe_to_stop_until_posts_arrive(project, new_count):
    month = StubMonth(project)
    month.import_posts(3000)
    month.read_posts(np.flatnonzero(~(month.risk < 0.02))[1:])
    month.answer_check_queue()
    assert not len(get_pending_check_ids(project, project.index))
    while count := assess_stopping(project).needed_answer_count:
        request_answers(project, count)
        assert len(get_pending_check_ids(project, project.index)) == count
        month.answer_check_queue()
    assert assess_stopping(project).safe_to_stop
    assert len(project.index.labelled_ids) < 2400
    old_ids, new_ids = project.index.ids, month.import_posts(new_count)
    assessment = assess_stopping(project)
    assert not assessment.safe_to_stop
    assert "New posts have arrived" in str(assessment.advice)
    assert assess_stopping(project, old_ids).safe_to_stop
    request_answers(project, assessment.needed_answer_count)
    month.answer_check_queue(assessment.needed_answer_count)
    assert not assert_covers_truth(month).unsampled_count
    assert get_held_out_mask(project, project.index)[new_ids].any()


def test_cleared_posts_marked_normal_in_bulk_stay_unread(project, month):
    is_cleared = month.risk < 0.3
    month.read_posts(np.flatnonzero(~is_cleared)[1:])
    LabelWriter(project, "Rana").label_items(np.flatnonzero(is_cleared), "fine")
    assessment = assess_stopping(project)
    assert (assessment.overall.recall, assessment.safe_to_stop) == (None, False)
    assert is_cleared[ReviewSession(project, "Rana").open_queue(ReviewQueue.CHECK).item.id]
    month.answer_check_queue()
    assert assert_covers_truth(month).recall.low < 0.85


def test_posts_that_arrived_labelled_are_left_out(project):
    pairs = generate_weather_pairs(600, seed=99, stormy_every=2)
    training_ids = np.array(import_pairs(project, pairs))
    assert build_estimator(project).estimate_label().prevalence.value == 0.5
    month = StubMonth(project)
    month_ids = month.import_posts(2000)
    month.answer_check_queue()
    estimator = build_estimator(project)
    assert count_reference_items(project) == 600
    assert estimator.estimate_label(None, training_ids).prevalence is None
    assert estimator.estimate_label() == assert_covers_truth(month, month_ids)


def test_a_small_topic_gets_a_figure_from_the_stated_number_of_answers(project, month):
    topic_mask = np.arange(len(project.index)) % 20 == 1
    estimator = build_estimator(project)
    assert estimator.estimate_label(None, topic_mask).prevalence is None
    count = estimator.count_needed_answers(topic_mask)
    assert 30 <= count <= 43
    request_answers(project, count, topic_mask)
    month.answer_check_queue(count)
    assert_covers_truth(month, np.flatnonzero(topic_mask))
    assert build_estimator(project).count_needed_answers(topic_mask) == 0
    assert build_estimator(project).estimate_label().prevalence is None


def test_a_request_holds_out_no_label_that_the_project_already_has(project, month):
    labelled_ids = np.flatnonzero((month.risk > 0.3) & ~get_held_out_mask(project, project.index))
    month.read_posts(labelled_ids)
    request_answers(project, 1000)
    assert not get_held_out_mask(project, project.index)[labelled_ids].any()


def test_an_option_of_a_further_question_is_estimated_like_a_label(project, month):
    month.answer_check_queue()
    has_option = (month.truth > 0) & (np.arange(len(month.truth)) % 2 == 0)
    total = build_estimator(project).estimate_outcome(has_option, scores=month.risk / 2).total
    assert total.low < has_option.sum() < total.high


@pytest.mark.parametrize("is_blind", [False, True])
def test_the_sample_survives_a_split_and_a_merge(project, month, tmp_path, is_blind):
    copies = split_project(project, tmp_path / "copies", SplitPlan(["A", "B"], blind=is_blind))
    true_labels = {
        item.text: TASK.labels[month.truth[item.id]]
        for item in project.get_items(project.index.ids)
    }
    for reviewer_copy in copies:
        with Project(reviewer_copy.path) as copy_project:
            session = ReviewSession(copy_project, reviewer_copy.reviewer)
            review_item = session.open_queue(ReviewQueue.NEXT if is_blind else ReviewQueue.CHECK)
            for _ in range(35):
                assert review_item.scores is None
                review_item = session.label_item(true_labels[review_item.item.text])
            assert assess_stopping(copy_project).overall.prevalence is None
    merge_copies(project, [reviewer_copy.path for reviewer_copy in copies])
    assert assert_covers_truth(month).sample_size >= 45


def test_requested_answers_do_not_wait_for_the_reviewers(project, month, tmp_path):
    split_project(project, tmp_path / "copies", SplitPlan(["A"]))
    session, count = ReviewSession(project, "Lead"), assess_stopping(project).needed_answer_count
    assert session.count_by_queue()[ReviewQueue.CHECK] == 0
    request_answers(project, count)
    assert session.count_by_queue()[ReviewQueue.CHECK] == count


def test_a_labels_own_scores_narrow_its_interval(project):
    month = StubMonth(project)
    month.import_posts(3000)
    month.answer_check_queue()
    before = build_estimator(project).estimate_label("tornado").total
    project.index.option_probabilities["p_tornado"] = np.where(month.truth == 2, 0.8, 0.002)
    after = build_estimator(project).estimate_label("tornado").total
    assert after.low < (month.truth == 2).sum() < after.high
    assert after.high - after.low < 0.8 * (before.high - before.low)
