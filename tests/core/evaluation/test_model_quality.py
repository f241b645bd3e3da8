import numpy as np
import pytest

from ghirbal_core.annotation.check_drawing import extend_sample, get_pending_check_ids
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.evaluation.estimator import build_estimator
from ghirbal_core.evaluation.model_quality import compute_model_quality
from ghirbal_core.evaluation.stopping import assess_stopping
from ghirbal_core.evaluation.threshold_curve import compute_threshold_curve
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.retraining.orchestration import retrain_model
from ghirbal_models.metrics.prevalence import assign_score_bins
from support.synthetic_corpora import flip_labels, generate_weather_pairs, import_pairs


def test_the_figures_agree_and_curves_wait_for_enough_answers(custom_task_project):
    project = custom_task_project
    import_pairs(project, generate_weather_pairs(60))
    retrain_model(project)
    pairs = generate_weather_pairs(1500, seed=1, stormy_every=8)
    pairs[::15] = flip_labels(pairs[::15])
    labels = dict(
        zip(import_pairs(project, pairs, labelled=False), dict(pairs).values(), strict=True)
    )
    finish_scoring(project)
    extend_sample(project)

    def label_items(ids):
        for item_id in ids:
            LabelWriter(project, "Rana").label_items([item_id], labels[item_id])

    check_ids = get_pending_check_ids(project, project.index).tolist()
    label_items(item_id for item_id in check_ids if labels[item_id] == "stormy")
    assert compute_model_quality(project) is None
    label_items(check_ids[:45])
    assert compute_model_quality(project).curves is None
    assert compute_threshold_curve(project).recall is None
    label_items(check_ids[45:])
    quality = compute_model_quality(project)
    (_, false_positives), (false_negatives, true_positives) = quality.confusion
    assert quality.curves
    assert quality.recall.value < 0.95
    assert (quality.recall.value, quality.precision.value) == pytest.approx(
        true_positives / (true_positives + np.array([false_negatives, false_positives])), abs=0.005
    )
    assert false_negatives + true_positives == pytest.approx(
        assess_stopping(project).overall.total.value, abs=1
    )


def test_estimates_ignore_what_a_version_memorised(custom_task_project):
    project, pairs = custom_task_project, generate_weather_pairs(120)
    pairs[1::20] = flip_labels(pairs[1::20])
    noisy_ids = import_pairs(project, pairs)[1::20]
    retrain_model(project)
    fitted_bins = assign_score_bins(finish_scoring(project).risk[noisy_ids])
    assert (build_estimator(project).population.score_bins[noisy_ids] < fitted_bins).all()
