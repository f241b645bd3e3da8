"""Integration of the review session with the background scheduler."""

import os
import threading
from contextlib import closing

import numpy as np
import pytest

from ghirbal_core.project import scoring
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.retraining import orchestration
from ghirbal_core.review.session import ReviewSession
from ghirbal_core.services import background_scheduler
from ghirbal_core.services.background_scheduler import BackgroundScheduler, JobKind
from ghirbal_core.store.training_state import read_query_ids
from ghirbal_core.utils.worker import WorkerDiedError
from support.synthetic_corpora import (
    flip_labels,
    generate_tweet_pairs,
    generate_weather_pairs,
    import_pairs,
)
from support.waiting import TIMEOUT_SECONDS, wait_until


@pytest.fixture
def failures():
    return []


@pytest.fixture
def scheduler(custom_task_project, failures):
    new_scheduler = BackgroundScheduler(custom_task_project, lambda status: None, failures.append)
    yield new_scheduler
    new_scheduler.close()


def test_a_new_task_is_learnt_while_it_is_reviewed_and_a_rollback_is_announced(
    custom_task_project, scheduler, failures
):
    true_labels = dict(generate_weather_pairs(150))
    ids = import_pairs(custom_task_project, true_labels.items(), labelled=False)
    review = ReviewSession(custom_task_project, "Rana")
    wait_until(review.show_next_item)
    review.open_selection(ids[:60])  # A retraining can empty the Next queue at any moment.
    while review.current_item:
        review.label_item(true_labels[review.current_item.item.text])
    scheduler.request_retraining()
    wait_until(
        lambda: (
            scheduler.job_status.job_kind == JobKind.IDLE
            and custom_task_project.get_model().version
        )
    )
    assert review.count_by_queue()[ReviewQueue.UNSCORED] == 0
    import_pairs(custom_task_project, flip_labels(generate_weather_pairs(60, seed=1)))
    wait_until(lambda: scheduler.job_status.rolled_back)
    assert "Refine" in str(scheduler.job_status.retraining_message)
    assert not failures


def test_a_cancelled_retraining_changes_nothing_and_can_be_requested_again(
    custom_task_project, scheduler, failures, monkeypatch
):
    scheduler.pause_jobs()
    wait_until(lambda: scheduler.job_status.job_kind == JobKind.PAUSED)
    import_pairs(custom_task_project, generate_weather_pairs(60))
    call_function, cancelled_event = scheduler.worker.call_function, threading.Event()

    def call_after_cancellation(*arguments):
        cancelled_event.wait(TIMEOUT_SECONDS)
        return call_function(*arguments)

    monkeypatch.setattr(scheduler.worker, "call_function", call_after_cancellation)
    scheduler.request_retraining()
    wait_until(lambda: scheduler.job_status.job_kind == JobKind.LEARNING)
    scheduler.cancel_retraining()
    cancelled_event.set()
    wait_until(lambda: scheduler.job_status.job_kind == JobKind.PAUSED)
    assert "cancelled" in str(scheduler.job_status.retraining_message)
    assert custom_task_project.get_model().version == 0
    scheduler.request_retraining()
    wait_until(lambda: custom_task_project.get_model().version)
    assert not failures


def test_a_worker_that_dies_is_reported_and_review_goes_on(
    custom_task_project, scheduler, failures, monkeypatch
):
    scheduler.pause_jobs()
    ids = import_pairs(custom_task_project, generate_weather_pairs(60))
    with monkeypatch.context() as patch:
        call_function = scheduler.worker.call_function
        patch.setattr(scheduler.worker, "call_function", lambda *_: call_function(os._exit, 1))
        scheduler.request_retraining()
        wait_until(lambda: failures)
    assert isinstance(failures[0], WorkerDiedError)
    review = ReviewSession(custom_task_project, "Rana")
    review.open_selection(ids)
    assert review.label_item("fine").item.id == ids[1]
    scheduler.resume_jobs()
    wait_until(lambda: custom_task_project.get_model().version)


def test_review_never_asks_twice_about_near_duplicates(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(40))
    pairs = generate_weather_pairs(10, seed=1, stormy_every=1)
    import_pairs(
        custom_task_project,
        pairs + [(f"RT @a {text} !", label) for text, label in pairs],
        labelled=False,
    )
    orchestration.retrain_model(custom_task_project)
    scoring.finish_scoring(custom_task_project)
    review, displayed_count = ReviewSession(custom_task_project, "Rana"), 0
    review.show_next_item()
    while review.current_item:
        review.label_item("stormy")
        displayed_count += 1
    assert displayed_count == review.count_by_queue()[ReviewQueue.REPEATS] == 10


def test_the_uncertain_queue_follows_the_projects_strategy(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(40))
    import_pairs(custom_task_project, generate_weather_pairs(150, seed=1), labelled=False)
    orchestration.set_strategy(custom_task_project, "random")
    orchestration.retrain_model(custom_task_project)
    scoring.finish_scoring(custom_task_project)
    custom_task_project.override_thresholds(
        type(custom_task_project.get_model().thresholds)(1e-6, 0.5, 1 - 1e-6)
    )
    review = ReviewSession(custom_task_project, "Rana")
    first_id = review.open_queue(ReviewQueue.UNCERTAIN).item.id
    assert [first_id, *review.get_upcoming_ids(4)] == custom_task_project.read(read_query_ids)[:5]


def test_a_blind_copy_has_one_queue_in_import_order(project):
    ids = import_pairs(project, generate_tweet_pairs(12), labelled=False)
    scoring.finish_scoring(project)
    project.update_config(is_blind=True)
    review = ReviewSession(project, "Rana")
    review_item = review.open_queue(ReviewQueue.FLAGGED)
    assert (review_item.scores, [review_item.item.id, *review.get_upcoming_ids(20)]) == (None, ids)
    assert {queue for queue, count in review.count_by_queue().items() if count} == {
        ReviewQueue.NEXT,
        ReviewQueue.NOWHERE,
    }


def test_retraining_starts_before_a_new_file_is_wholly_ranked(
    custom_task_project, failures, monkeypatch
):
    monkeypatch.setattr(scoring, "FIRST_BATCH_SIZE", 50)
    monkeypatch.setattr(scoring, "QUICK_BATCH_SIZE", 50)
    monkeypatch.setattr(background_scheduler, "RANKED_ITEMS_PER_RETRAINING", 100)
    monkeypatch.setattr(background_scheduler, "RANKED_ITEMS_PER_LABEL", 0)
    import_pairs(custom_task_project, generate_weather_pairs(60))
    import_pairs(custom_task_project, generate_weather_pairs(300, seed=1), labelled=False)
    ranked_counts = []

    def record_status(job_status):
        if job_status.job_kind == JobKind.LEARNING:
            ranked_counts.append(np.count_nonzero(custom_task_project.index.stage))

    with closing(BackgroundScheduler(custom_task_project, record_status, failures.append)):
        wait_until(lambda: custom_task_project.get_model().version)
        wait_until(lambda: not scoring.get_pending_mask(custom_task_project.index).any())
    assert (ranked_counts, failures) == ([100], [])
