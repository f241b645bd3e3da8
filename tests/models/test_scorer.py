import numpy as np
import pytest

from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.scorer import Scorer, predict_labels
from ghirbal_models.task import ABUSE, HATE, Task
from ghirbal_models.utils.scores import DRAW_COUNT, NO_LABEL, RiskQueue, RiskThresholds


@pytest.fixture
def encoder_scorer(encoder_pack):
    return Scorer(Pack.load(encoder_pack), HATE)


@pytest.fixture(params=[HATE, ABUSE, None], ids=["hate", "abuse", "encoder"])
def scorer(request, starter_pack, encoder_scorer):
    return Scorer(starter_pack, request.param) if request.param else encoder_scorer


@pytest.mark.parametrize("final", [False, True])
def test_a_text_scores_the_same_alone_and_in_any_batch(scorer, normalised_texts, final):
    def compute_draws(batch):
        return scorer.score_features(scorer.pack.compute_features(batch, final)).draws

    batch_draws = compute_draws(normalised_texts)
    assert np.array_equal(batch_draws, compute_draws(normalised_texts[::-1])[::-1])
    assert np.array_equal(
        batch_draws, np.vstack([compute_draws([text]) for text in normalised_texts])
    )


def test_skipping_the_encoder_changes_no_score(encoder_scorer, normalised_texts):
    scorer, skip_layer = (
        encoder_scorer,
        encoder_scorer.pack.find_ensemble_head(HATE).encoder_gate.margins,
    )
    skip_layer.bias[:] -= np.median(
        skip_layer(scorer.pack.compute_fast_features(normalised_texts))
    )  # skips about half
    scores_with_skipping, full_scores = (
        scorer.score_texts(normalised_texts),
        scorer.score_features(scorer.pack.compute_features(normalised_texts)),
    )
    assert 0 < np.isnan(scores_with_skipping.member_probabilities["encoder"][:, 0]).mean() < 1
    assert np.array_equal(scores_with_skipping.draws, full_scores.draws)


def test_probabilities_are_the_mean_of_draws_that_differ(scorer, normalised_texts):
    scores = scorer.score_texts(normalised_texts)
    assert scores.draws.shape == (len(normalised_texts), DRAW_COUNT, len(scorer.task.labels))
    np.testing.assert_allclose(scores.probabilities, scores.draws.mean(axis=1), atol=1e-5)
    np.testing.assert_allclose(scores.probabilities.sum(axis=1), 1, atol=1e-5)
    assert (scores.spread > 0).all()


def test_scores_are_provisional_until_the_encoder_has_voted(encoder_scorer, normalised_texts):
    scorer = encoder_scorer
    provisional_scores, final_scores = (
        scorer.score_features(scorer.pack.compute_features(normalised_texts, final))
        for final in (False, True)
    )
    assert (provisional_scores.is_provisional, final_scores.is_provisional) == (True, False)
    assert list(provisional_scores.member_probabilities) == ["lexical", "bilstm"]
    assert list(final_scores.member_probabilities) == [
        *provisional_scores.member_probabilities,
        "encoder",
    ]
    assert not np.array_equal(provisional_scores.risk, final_scores.risk)


@pytest.mark.parametrize("text", ["", "https://example.org", "?!", "שלום לכולם"])
@pytest.mark.parametrize("task", [HATE, ABUSE], ids=lambda task: task.name)
def test_text_that_is_not_scorable_is_unscored_and_never_cleared(starter_pack, task, text):
    scores = Scorer(starter_pack, task).score_texts([normalise(text), "صباح الخير"])
    assert scores.queue.tolist() == [RiskQueue.UNSCORED, RiskQueue.CLEARED]
    assert scores.predicted[0] == NO_LABEL
    assert np.isnan(scores.probabilities[0]).all()


def test_a_task_in_another_script_is_unscored(starter_pack):
    task = Task("mood", ("calm", "cross"), ("cross",), "kk", "Cyrillic")
    scores = Scorer(starter_pack, task).score_texts(["бүгін күн ашық"])
    assert (scores.queue == RiskQueue.UNSCORED).all()


def test_no_texts_give_no_scores(scorer):
    assert scorer.score_texts([]).probabilities.shape == (0, len(scorer.task.labels))


def test_an_enormous_text_is_scored(scorer):
    assert scorer.score_texts(["يا غبي " * 50_000]).predicted[0] != NO_LABEL


def test_the_prediction_falls_on_the_side_of_the_threshold_where_the_risk_is():
    probabilities = np.array([[0.6, 0.15, 0.25], [0.8, 0.15, 0.05]])
    assert predict_labels(probabilities, ABUSE, 0.3, np.ones(3)).tolist() == [2, 0]


def test_each_risk_has_one_queue():
    queues = RiskThresholds(0.25, 0.4, 0.75).assign_queues(np.array([np.nan, 0, 0.25, 0.75]))
    assert queues.tolist() == [
        RiskQueue.UNSCORED,
        RiskQueue.CLEARED,
        RiskQueue.UNCERTAIN,
        RiskQueue.FLAGGED,
    ]
