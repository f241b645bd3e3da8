import numpy as np
import pytest

from ghirbal_models.members.voting import VotingMember
from ghirbal_models.normalise import normalise
from ghirbal_models.pack import Pack
from ghirbal_models.task import ABUSE
from ghirbal_models.training.examples import LabelledCorpus, merge_corpora
from ghirbal_models.training.pipeline.config import VotingMethod
from ghirbal_models.training.pipeline.export_check import compare_probabilities
from ghirbal_resources import STARTER_PACK


@pytest.mark.parametrize(
    ("voting", "smote"), [(VotingMethod.SOFT, True), (VotingMethod.HARD, False)]
)
def test_the_exported_vote_matches_its_five_source_models(
    train_extra, labelled_pairs, voting, smote
):
    from ghirbal_models.training.pipeline.voters import fit_voting_member

    vectors, texts = (
        Pack.load(STARTER_PACK).members.vectors,
        [normalise(raw_text) for raw_text, _ in labelled_pairs],
    )
    labels = np.array([(label == "hate") + ("حمار" in text) for text, label in labelled_pairs])
    examples = merge_corpora([LabelledCorpus("rows", ABUSE, texts[:90], labels[:90])])
    fit = fit_voting_member(vectors, examples, voting, smote)
    vote, held_out_texts = VotingMember(fit.export_files()["vote.onnx"]), texts[200:]

    logits = vote.compute_features(vectors.embed_texts(held_out_texts))
    assert logits == pytest.approx(fit.compute_logits(held_out_texts), abs=0.01)
    assert np.mean((logits[:, 0] > 0) == (labels[200:] > 0)) > 0.9
    assert (len(np.unique(logits.round(3))) <= 6) == (voting is VotingMethod.HARD)
    single_logits = [
        vote.compute_features(vectors.embed_texts([text]))[0] for text in held_out_texts
    ]
    assert np.array_equal(single_logits, logits)


def test_an_export_may_flip_a_borderline_prediction_but_not_a_confident_one():
    original = np.array([[0.49]] * 10 + [[0.9]] * 90)
    borderline_flips, confident_flips = original.copy(), original.copy()
    borderline_flips[:10], confident_flips[-2:] = 0.51, 0.1
    assert (
        compare_probabilities(original, borderline_flips).agreement,
        compare_probabilities(original, borderline_flips).is_within_tolerance,
    ) == (0.9, True)
    assert compare_probabilities(original, original).is_close
    assert not compare_probabilities(original, borderline_flips).is_close
    assert not compare_probabilities(original, confident_flips).is_within_tolerance
    assert not compare_probabilities(original, original * 0.8).is_within_tolerance
