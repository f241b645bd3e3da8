import numpy as np
import pytest
from scipy.special import expit

from ghirbal_models.task import ABUSE, HATE
from ghirbal_models.training.calibration import choose_thresholds
from ghirbal_models.training.examples import (
    FOLD_COUNT,
    LabelledCorpus,
    merge_corpora,
    validate_label_counts,
)
from ghirbal_models.training.member import MemberFit, TrainedMember, cross_fit_member
from ghirbal_models.training.stacking import CalibrationSet, MemberColumns, fit_ensemble_head
from ghirbal_models.utils.linear_layer import softmax
from ghirbal_models.utils.scores import RiskQueue, TextFeatures
from ghirbal_resources.messages import GhirbalError
from support.tweets import TEXTS

ROW_COUNT = 6000


@pytest.fixture(scope="module")
def ground_truth():
    """True logits of rare hate, and labels drawn from them."""
    rng = np.random.default_rng(0)
    logits = rng.normal(-5, 2.5, ROW_COUNT)
    return logits, rng.random(ROW_COUNT) < expit(logits)


@pytest.fixture(
    scope="module", params=[ROW_COUNT, ROW_COUNT // 2], ids=["all held out", "half held out"]
)
def fitted_ensemble(request, ground_truth):
    """An ensemble head over an overconfident, noisy member and an exact one, with
    their features.
    """
    logits, labels = ground_truth
    noisy_logits = 3 * (logits + np.random.default_rng(1).normal(0, 1.5, ROW_COUNT))[:, None]
    exact_logits = np.where(np.arange(ROW_COUNT) < request.param, logits, np.nan)[:, None]
    member_columns = [
        MemberColumns(TrainedMember("lexical", {}, noisy_logits), 0),
        MemberColumns(TrainedMember("encoder", {}, exact_logits), 1),
    ]
    in_domain_mask = np.ones(ROW_COUNT, bool)
    evidence = CalibrationSet(
        np.arange(ROW_COUNT),
        labels.astype(int),
        np.ones(ROW_COUNT),
        in_domain_mask,
        ~in_domain_mask,
    )
    head, *_ = fit_ensemble_head(HATE, member_columns, evidence)
    return head, TextFeatures([""] * ROW_COUNT, noisy_logits, logits[:, None])


def test_an_ensemble_head_recovers_the_true_probabilities(ground_truth, fitted_ensemble):
    head, features = fitted_ensemble
    risk = softmax(head.compute_logits(features)).mean(axis=1)[:, 1]
    assert np.abs(risk - expit(ground_truth[0])).mean() < 0.01


def test_draws_spread_where_members_disagree(fitted_ensemble):
    head, *_ = fitted_ensemble
    features = TextFeatures(["", ""], np.array([[3.0], [-12.0]]), np.array([[0.0], [2.0]]))
    agreement_spread, disagreement_spread = np.ptp(head.compute_logits(features)[:, :, 1], axis=1)
    assert disagreement_spread > 3 * agreement_spread


def test_the_encoder_skips_many_texts_but_few_flagged_ones(ground_truth, fitted_ensemble):
    head, features = fitted_ensemble
    skip_mask = ~head.encoder_gate.get_encoder_mask(features)
    assert skip_mask.mean() > 0.2
    assert skip_mask[ground_truth[1]].mean() <= 0.02


def test_a_twentieth_of_texts_are_uncertain_and_rare_hate_lowers_the_threshold(ground_truth):
    risk = expit(ground_truth[0])
    thresholds = choose_thresholds(risk, ground_truth[1])
    assert np.mean(thresholds.assign_queues(risk) == RiskQueue.UNCERTAIN) == pytest.approx(
        0.05, abs=0.002
    )
    assert thresholds.low <= thresholds.predict < min(0.5, thresholds.high)


def test_a_text_teaches_only_the_tasks_that_it_has_a_label_for():
    examples = merge_corpora(
        [
            LabelledCorpus("two", HATE, ["اول", "تاني"], np.array([1, 0])),
            LabelledCorpus("three", ABUSE, ["تاني", "تالت"], np.array([1, 2])),
        ]
    )
    targets = dict(zip(examples.outputs, examples.targets.T, strict=True))
    np.testing.assert_array_equal(targets["any/flagged"], [1, 0.5, 1])
    np.testing.assert_array_equal(targets["hate/flagged"], [1, 0, np.nan])
    np.testing.assert_array_equal(targets["abuse=hate"], [np.nan, 0, 1])


def test_near_duplicates_and_augmented_copies_stay_in_their_origins_fold():
    texts, labels = TEXTS[:40], np.arange(40) % 2
    real_corpus = LabelledCorpus(
        "real", HATE, texts + [f"{text} 🌞" for text in texts], np.tile(labels, 2)
    )
    augmented_corpus = LabelledCorpus(
        "copies", HATE, [f"يعني {text}" for text in texts], labels, origins=texts
    )
    examples = merge_corpora([augmented_corpus, real_corpus])
    folds = examples.folds[
        examples.find_rows([*real_corpus.texts, *augmented_corpus.texts])
    ].reshape(3, 40)
    assert (folds == folds[0]).all()
    assert np.bincount(folds[0][labels == 1]).tolist() == [4] * FOLD_COUNT


def test_held_out_logits_come_from_fits_that_never_saw_the_text():
    def fit_memoriser(train_examples):
        return MemberFit(
            lambda texts: np.isin(texts, train_examples.texts)[:, None],
            lambda: {"n": bytes(len(train_examples))},
        )

    examples = merge_corpora([LabelledCorpus("real", HATE, TEXTS[:40], np.arange(40) % 2)])
    member = TrainedMember.from_bytes(
        cross_fit_member("lexical", fit_memoriser, examples, fold_count=2).to_bytes()
    )
    assert (member.held_out_logits[examples.folds < 2] == 0).all()
    assert np.isnan(member.held_out_logits[examples.folds >= 2]).all()
    assert len(member.files["n"]) == 40


def test_a_label_with_too_few_texts_is_named():
    corpus = LabelledCorpus("real", HATE, TEXTS[:40], (np.arange(40) < 3).astype(int))
    with pytest.raises(GhirbalError, match="“hate” has 3"):
        validate_label_counts(HATE, [corpus])


def test_out_of_domain_rows_break_ties_between_thresholds():
    flagged = np.arange(200) % 2 == 0
    in_domain_risk = np.where(flagged, 0.99, 0.01)
    low, high = (
        choose_thresholds(in_domain_risk, flagged, (np.where(flagged, *risks), flagged)).predict
        for risks in ((0.3, 0.1), (0.9, 0.7))
    )
    assert 0.1 < low < 0.3 < 0.7 < high < 0.9
