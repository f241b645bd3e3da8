import numpy as np
import pytest

from ghirbal_core.annotation import check_sample
from ghirbal_core.annotation.check_drawing import extend_sample
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.evaluation.model_quality import compute_model_quality
from ghirbal_core.evaluation.threshold_curve import compute_threshold_curve, set_threshold
from ghirbal_core.project import scoring
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.retraining import orchestration
from ghirbal_core.review.session import ReviewSession
from support.synthetic_corpora import generate_weather_pairs, import_pairs


def get_sample_ids(project):
    return np.flatnonzero(check_sample.get_held_out_mask(project, project.index))


@pytest.fixture
def true_labels(custom_task_project):
    """The labels of 1,500 undecided items, in a project that has a version and a check sample."""
    import_pairs(custom_task_project, generate_weather_pairs(60))
    orchestration.retrain_model(custom_task_project)
    pairs = generate_weather_pairs(1500, seed=1, stormy_every=8)
    ids = import_pairs(custom_task_project, pairs, labelled=False)
    scoring.finish_scoring(custom_task_project)
    extend_sample(custom_task_project)
    return {item_id: label for item_id, (_, label) in zip(ids, pairs, strict=True)}


def apply_true_labels(project, truth, ids):
    for label in project.task.labels:
        LabelWriter(project, "Rana").label_items(
            [item_id for item_id in ids if truth[item_id] == label], label
        )


def test_a_tenth_of_a_large_labelled_file_is_kept_out_of_training_and_gives_metrics(
    custom_task_project,
):
    import_pairs(custom_task_project, generate_weather_pairs(1200))
    summary = orchestration.retrain_model(custom_task_project)
    assert 90 < len(get_sample_ids(custom_task_project)) == 1200 - summary.label_count < 150
    metrics = compute_model_quality(custom_task_project)
    assert metrics.is_reference
    assert metrics.sample_size == len(get_sample_ids(custom_task_project))
    assert metrics.confusion.sum() == 10 * metrics.sample_size
    assert metrics.recall.low < metrics.recall.value == 1
    assert metrics.curves.learning_curve.x.tolist() == [summary.label_count]


def test_a_small_labelled_file_is_all_trained_on_and_gives_no_metrics(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(300))
    assert orchestration.retrain_model(custom_task_project).label_count == 300
    assert compute_model_quality(custom_task_project) is None
    assert compute_threshold_curve(custom_task_project).recall is None


def test_a_near_duplicate_of_a_check_item_is_not_trained_on(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(1000))
    before = orchestration.retrain_model(custom_task_project).label_count
    import_pairs(
        custom_task_project,
        [
            (f"{item.text} !!", "fine")
            for item in custom_task_project.get_items(get_sample_ids(custom_task_project))
        ],
    )
    assert orchestration.retrain_model(custom_task_project).label_count == before


def test_labelled_texts_that_the_pack_has_seen_are_not_held_out(custom_task_project, monkeypatch):
    monkeypatch.setattr(
        custom_task_project.get_model().pack,
        "get_training_overlap_mask",
        lambda texts: np.ones(len(texts), bool),
    )
    import_pairs(custom_task_project, generate_weather_pairs(1000))
    extend_sample(custom_task_project)
    assert not len(get_sample_ids(custom_task_project))


def test_the_sampled_part_of_review_is_blind_and_is_recorded_so(custom_task_project, true_labels):
    review, blind_ids = ReviewSession(custom_task_project, "Rana"), []
    review_item = review.show_next_item()
    for _ in range(120):
        blind_ids += [review_item.item.id] if review_item.scores is None else []
        expected = review.get_upcoming_ids(1)
        review_item = review.label_item(true_labels[review_item.item.id])
        assert [review_item.item.id] == expected
    assert 12 <= len(blind_ids) <= 40
    assert set(blind_ids) <= set(get_sample_ids(custom_task_project))
    assert not any(
        custom_task_project.get_decisions(item_id)[0].score_visible for item_id in blind_ids
    )
    assert orchestration.retrain_model(custom_task_project).label_count == 60 + 120 - len(blind_ids)


def test_a_lower_threshold_finds_no_less_and_leaves_more_to_read(custom_task_project, true_labels):
    apply_true_labels(custom_task_project, true_labels, get_sample_ids(custom_task_project))
    curve = compute_threshold_curve(custom_task_project)
    assert (np.diff(curve.review_counts) <= 0).all()
    assert curve.recall[0] > curve.recall[-1]
    before = ReviewSession(custom_task_project, "Rana").count_by_queue()[ReviewQueue.FLAGGED]
    set_threshold(custom_task_project, 0.02)
    assert ReviewSession(custom_task_project, "Rana").count_by_queue()[ReviewQueue.FLAGGED] > before
    set_threshold(custom_task_project, None)
    assert compute_threshold_curve(custom_task_project).current_threshold == curve.current_threshold
