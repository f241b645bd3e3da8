import numpy as np
import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.retraining import orchestration, version_history
from ghirbal_core.retraining.retraining_job import NoTrainingDataError
from ghirbal_core.review import label_issues
from ghirbal_core.review.label_issues import confirm_labels, get_quarantined_ids
from ghirbal_models.adaptation.validation_gate import LossComparison, estimate_label_error_rate
from ghirbal_resources.messages import GhirbalError
from support.synthetic_corpora import (
    compute_accuracy,
    flip_labels,
    generate_tweet_pairs,
    generate_weather_pairs,
    import_pairs,
)

FLAGGED_MASK = np.array([False, True])


def generate_calibrated_labels(count, mean_logit, seed=0):
    rng = np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(-rng.normal(mean_logit, 2.5, count)))
    return np.column_stack([1 - risk, risk]), (rng.random(count) < risk).astype(int)


@pytest.mark.parametrize("centre", [-5, 0])
def test_correctly_labelled_batches_are_accepted(centre):
    assert not any(
        estimate_label_error_rate(*generate_calibrated_labels(25, centre, seed), FLAGGED_MASK)
        for seed in range(100)
    )


def test_a_file_of_nothing_but_hate_is_accepted():
    probabilities, labels = generate_calibrated_labels(5000, -5)
    assert not estimate_label_error_rate(
        probabilities[labels == 1], labels[labels == 1], FLAGGED_MASK
    )


def test_flipped_and_random_labels_are_measured():
    probabilities, labels = generate_calibrated_labels(200, -5)
    assert estimate_label_error_rate(probabilities, 1 - labels, FLAGGED_MASK) > 0.9
    assert 0.35 <= estimate_label_error_rate(probabilities, np.arange(200) % 2, FLAGGED_MASK) < 0.65


def test_a_loss_within_the_noise_does_not_block_a_version():
    assert not LossComparison(20, loss_before=0.2, loss_after=0.3, standard_error=0.08).is_worse()
    assert not LossComparison(
        9000, loss_before=0.2, loss_after=0.205, standard_error=0.001
    ).is_worse()
    assert LossComparison(500, loss_before=0.2, loss_after=0.3, standard_error=0.01).is_worse()


@pytest.fixture
def mislabelled_ids(custom_task_project):
    """The item ids of a mislabelled batch, imported after a promoted version."""
    import_pairs(custom_task_project, generate_weather_pairs(150))
    orchestration.retrain_model(custom_task_project)
    return import_pairs(custom_task_project, flip_labels(generate_weather_pairs(60, seed=1)))


def test_a_wrong_batch_is_rolled_back_and_ranks_first_in_refine_with_its_labels_intact(
    custom_task_project, mislabelled_ids
):
    labels = custom_task_project.index.label.copy()
    summary = orchestration.retrain_model(custom_task_project)
    assert (
        summary.promoted,
        summary.quarantined_count,
        custom_task_project.get_model().version,
    ) == (False, 60, 1)
    assert "Refine" in str(summary.reason)
    assert np.array_equal(custom_task_project.index.label, labels)
    top_issues = label_issues.find_label_issues(custom_task_project)[:60]
    assert {issue.item_id for issue in top_issues if issue.is_quarantined} == set(mislabelled_ids)


def test_quarantined_labels_do_not_block_later_versions(custom_task_project, mislabelled_ids):
    orchestration.retrain_model(custom_task_project)
    import_pairs(custom_task_project, generate_weather_pairs(30, seed=2))
    summary = orchestration.retrain_model(custom_task_project)
    assert (summary.promoted, summary.label_count) == (True, 180)
    assert compute_accuracy(custom_task_project, generate_weather_pairs(100, seed=3)) > 0.97


def test_a_correct_source_is_not_quarantined_with_a_mislabelled_one(
    custom_task_project, mislabelled_ids
):
    import_pairs(custom_task_project, generate_weather_pairs(200, seed=2), reviewer="Rana")
    orchestration.retrain_model(custom_task_project)
    assert label_issues.get_quarantined_ids(custom_task_project).tolist() == mislabelled_ids
    assert orchestration.retrain_model(custom_task_project).label_count == 350


def test_confirmed_and_corrected_labels_are_learnt(custom_task_project, mislabelled_ids):
    orchestration.retrain_model(custom_task_project)
    label_issues.confirm_labels(custom_task_project, "Rana", mislabelled_ids[:40])
    LabelWriter(custom_task_project, "Rana").label_items([mislabelled_ids[40]], "stormy")
    summary = orchestration.retrain_model(custom_task_project)
    assert (summary.promoted, summary.label_count) == (True, 191)
    assert label_issues.get_quarantined_ids(custom_task_project).tolist() == mislabelled_ids[41:]
    assert {
        issue.item_id for issue in label_issues.find_label_issues(custom_task_project)[-40:]
    } == set(mislabelled_ids[:40])


@pytest.mark.parametrize("label", [None, "stormy"])
def test_undoing_a_confirmation_quarantines_the_label_again_even_after_it_was_learnt(
    custom_task_project, mislabelled_ids, label
):
    orchestration.retrain_model(custom_task_project)
    label_issues.confirm_labels(custom_task_project, "Rana", mislabelled_ids[:1], label)
    assert orchestration.retrain_model(custom_task_project).label_count == 151
    LabelWriter(custom_task_project, "Rana").undo_action()
    assert label_issues.get_quarantined_ids(custom_task_project).tolist() == mislabelled_ids
    LabelWriter(custom_task_project, "Rana").redo_action()
    assert label_issues.get_quarantined_ids(custom_task_project).tolist() == mislabelled_ids[1:]


@pytest.mark.parametrize("mended", [True, False])
def test_changed_labels_are_validated_by_a_model_that_never_saw_the_old_ones(
    custom_task_project, mended
):
    pairs = generate_weather_pairs(200)
    initial_pairs = flip_labels(pairs[:20]) if mended else pairs[:20]
    ids = import_pairs(custom_task_project, initial_pairs + pairs[20:])
    orchestration.retrain_model(custom_task_project)
    for item_id, (_, label) in zip(ids[:20], flip_labels(initial_pairs), strict=True):
        LabelWriter(custom_task_project, "Rana").label_items([item_id], label)
    assert orchestration.retrain_model(custom_task_project).promoted == mended


def test_only_an_expert_confirms(custom_task_project, mislabelled_ids):
    custom_task_project.update_config(experts=("Huda",))
    with pytest.raises(GhirbalError, match="expert"):
        label_issues.confirm_labels(custom_task_project, "Rana", mislabelled_ids)


def test_the_pack_catches_a_wrong_first_batch(project):
    import_pairs(project, flip_labels(generate_tweet_pairs(40)))
    assert not orchestration.retrain_model(project).promoted
    assert project.get_model().version == 0


def test_a_label_that_a_new_task_has_rarely_seen_is_not_quarantined(custom_task_project):
    pairs = generate_weather_pairs(400)
    stormy_pairs = [pair for pair in pairs if pair[1] == "stormy"]
    import_pairs(
        custom_task_project, [pair for pair in pairs if pair[1] == "fine"][:80] + stormy_pairs[:2]
    )
    orchestration.retrain_model(custom_task_project)
    import_pairs(custom_task_project, stormy_pairs[2:60])
    assert orchestration.retrain_model(custom_task_project).promoted


def test_reverting_restores_a_versions_scores_and_keeps_every_label(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(40))
    orchestration.retrain_model(custom_task_project)
    first_risk = custom_task_project.get_model().score_texts(["kama thunder"]).risk
    import_pairs(custom_task_project, generate_weather_pairs(40, seed=1))
    orchestration.retrain_model(custom_task_project)
    with pytest.raises(NoTrainingDataError):
        orchestration.retrain_model(custom_task_project)
    version_history.activate_version(custom_task_project, 1)
    assert custom_task_project.get_model().score_texts(["kama thunder"]).risk == first_risk
    assert [
        (summary.number, summary.is_active)
        for summary in version_history.list_versions(custom_task_project)
    ] == [(2, 0), (1, 1), (0, 0)]


def test_going_back_keeps_the_later_labels_out_of_training(custom_task_project):
    project, batches = custom_task_project, []

    def retrain_with_new_batch():
        batches.append(import_pairs(project, generate_weather_pairs(40, seed=len(batches))))
        return orchestration.retrain_model(project).label_count

    def get_quarantined_after_activating(number):
        version_history.activate_version(project, number)
        return get_quarantined_ids(project).tolist()

    assert [retrain_with_new_batch(), retrain_with_new_batch()] == [40, 80]
    assert get_quarantined_after_activating(1) == list(batches[1])
    assert retrain_with_new_batch() == 80
    assert get_quarantined_after_activating(2) == list(batches[2])
    assert get_quarantined_after_activating(3) == list(batches[1])
    confirm_labels(project, "Huda", batches[1])
    assert orchestration.retrain_model(project).label_count == 120


def test_a_rolled_back_version_cannot_be_activated(custom_task_project, mislabelled_ids):
    orchestration.retrain_model(custom_task_project)
    with pytest.raises(GhirbalError, match="These can: 1, 0"):
        version_history.activate_version(custom_task_project, 2)
