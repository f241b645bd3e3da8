import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from ghirbal_core.retraining import orchestration
from ghirbal_models.adaptation.solver import DesignMatrix, solve_softmax_regression
from ghirbal_models.adaptation.thresholds import shift_thresholds
from ghirbal_models.features.terms import build_term_matrix
from ghirbal_models.heads.adapter import Adapter
from ghirbal_models.metrics.confusion import compute_macro_f1
from ghirbal_models.utils.scores import RiskThresholds
from support.synthetic_corpora import (
    compute_accuracy,
    generate_tweet_pairs,
    generate_weather_pairs,
    import_pairs,
)


def fit_probabilities(rows, offsets, labels, row_weights):
    """Fit with unit prior variances, and half of the columns in each block."""
    split = rows.shape[1] // 2
    design = DesignMatrix(sparse.csr_array(rows[:, :split]), rows[:, split:])
    weights, logits = solve_softmax_regression(
        design, offsets, labels, row_weights, np.ones(rows.shape[1])
    )
    assert offsets + rows @ weights == pytest.approx(logits, abs=1e-3)
    return softmax(logits, axis=1)


@pytest.mark.parametrize("row_count", [120, 60])
@pytest.mark.parametrize(("classes", "strength"), [(2, 1), (3, 0.5)])
def test_a_fit_matches_logistic_regression_on_its_weighted_rows(classes, strength, row_count):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(120, 6)).astype(np.float32)
    labels = (rows[:, :classes] + rng.normal(size=(120, classes))).argmax(axis=1)
    row_weights = 1.0 * (np.arange(120) < row_count)
    reference_model = LogisticRegression(C=strength, fit_intercept=False).fit(
        rows[:row_count], labels[:row_count]
    )
    assert fit_probabilities(rows, np.zeros((120, classes)), labels, row_weights) == pytest.approx(
        reference_model.predict_proba(rows), abs=0.03
    )


def test_a_fit_recovers_from_confidently_wrong_offsets():
    rows = np.full((40, 1), 5, dtype=np.float32)
    offsets = np.tile([0.0, -15.0], (40, 1))
    probabilities = fit_probabilities(rows, offsets, np.arange(40) % 2, np.ones(40))
    assert probabilities[:, 1] == pytest.approx(0.485, abs=0.02)


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_a_texts_terms_do_not_depend_on_its_batch(texts):
    assert (build_term_matrix(texts)[[len(texts) - 1]] != build_term_matrix(texts[-1:])).nnz == 0


def test_a_version_scores_a_text_the_same_alone_and_in_a_batch(project):
    import_pairs(project, generate_tweet_pairs(40))
    orchestration.retrain_model(project)
    model, texts = project.get_model(), [text for text, _ in generate_tweet_pairs(20, start=100)]
    single_draws = np.vstack([model.score_texts([text]).draws for text in texts])
    assert np.array_equal(single_draws, model.score_texts(texts).draws)
    assert Adapter.from_bytes(model.weights).to_bytes() == model.weights


def test_a_task_in_another_script_is_learnt_from_a_cold_start(custom_task_project):
    import_pairs(custom_task_project, generate_weather_pairs(120))
    assert orchestration.retrain_model(custom_task_project).promoted
    assert compute_accuracy(custom_task_project, generate_weather_pairs(200, seed=1)) > 0.93


def test_a_few_labels_of_one_class_do_not_erase_what_the_pack_knows(project):
    held_out_pairs = generate_tweet_pairs(100, start=100)
    before = compute_accuracy(project, held_out_pairs)
    import_pairs(project, [pair for pair in generate_tweet_pairs(12) if pair[1] == "normal"])
    assert orchestration.retrain_model(project).promoted
    assert compute_accuracy(project, held_out_pairs) >= before - 0.01


@pytest.mark.parametrize("others", [0, 15])
def test_thirty_labels_teach_a_word_that_is_the_only_sign_of_hate(project, others):
    normal_texts = [text for text, label in generate_tweet_pairs(300) if label == "normal"]
    injected_pairs = [(f"{text} زنقلوط", "hate") for text in normal_texts]
    assert compute_accuracy(project, injected_pairs[100:160]) < 0.2
    import_pairs(
        project,
        injected_pairs[: 30 - others]
        + [(text, "normal") for text in normal_texts[30 : 30 + others]],
    )
    assert orchestration.retrain_model(project).promoted
    assert compute_accuracy(project, injected_pairs[100:160]) >= 0.8
    assert compute_accuracy(project, [(text, "normal") for text in normal_texts[100:160]]) >= 0.9


def test_macro_f1_leaves_out_a_label_that_is_neither_given_nor_predicted():
    assert compute_macro_f1(np.array([[3.0, 1, 0], [1, 1, 0], [0, 0, 0]])) == pytest.approx(0.625)


@given(st.floats(0.001, 0.999))
def test_the_uncertain_band_surrounds_a_moved_threshold(line):
    thresholds = shift_thresholds(RiskThresholds(0.1, 0.3, 0.7), line)
    assert 0 < thresholds.low < thresholds.predict == line < thresholds.high < 1
