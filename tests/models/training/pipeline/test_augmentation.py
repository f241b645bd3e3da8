import json

import numpy as np
import pytest

from ghirbal_models.normalise import normalise
from ghirbal_models.task import HATE
from ghirbal_models.training.examples import LabelledCorpus, merge_corpora
from ghirbal_models.training.pipeline.augmentation import (
    GroupNameSwapper,
    augment_by_editing,
    augment_by_swapping,
)
from ghirbal_models.training.pipeline.config import GROUP_NAMES_PATH
from ghirbal_resources.messages import GhirbalError


def build_corpus(pairs):
    labels = np.array([HATE.get_label_index(label) for _, label in pairs])
    return LabelledCorpus("rows", HATE, [normalise(text) for text, _ in pairs], labels)


def test_a_name_is_swapped_for_one_of_its_kind_with_its_prefix_and_suffix(tmp_path):
    names = {"planet": ["مريخي/ين", "زحلي/ين", "قمري"], "trade": ["نجار/ين"]}
    (tmp_path / "groups.json").write_text(json.dumps(names), encoding="utf-8-sig")
    rows = [("المريخيين وصلوا", "normal"), ("يا للزحليين", "hate"), ("النجارين وصلوا", "hate")]
    augmented_corpus = augment_by_swapping(
        build_corpus(rows), GroupNameSwapper(tmp_path / "groups.json"), seed=0
    )
    assert augmented_corpus.texts == ["الزحليين وصلوا", "يا للمريخيين"]
    assert augmented_corpus.labels.tolist() == [0, 1]


@pytest.mark.parametrize("contents", ["a, b", '["a"]', '{"kind": "name"}', '{"kind": [1]}'])
def test_a_malformed_list_of_groups_is_refused(tmp_path, contents):
    (tmp_path / "groups.json").write_text(contents)
    with pytest.raises(GhirbalError, match="lists of group names"):
        GroupNameSwapper(tmp_path / "groups.json")


def test_the_list_that_ships_swaps_a_nationality():
    augmented_corpus = augment_by_swapping(
        build_corpus([("وصل اللبنانيون", "normal")]), GroupNameSwapper(GROUP_NAMES_PATH), seed=0
    )
    assert augmented_corpus.texts
    assert all(text.startswith("وصل ال") and text.endswith("ون") for text in augmented_corpus.texts)


def test_an_edit_that_loses_the_insult_is_dropped(labelled_pairs):
    single_word_pairs = [(text.replace(" يا ", " "), label) for text, label in labelled_pairs]
    augmented_corpus = augment_by_editing(build_corpus(single_word_pairs), seed=0)
    assert len(augmented_corpus.texts) > 200
    assert all({"غبي", "حمار", "تافه"} & set(text.split()) for text in augmented_corpus.texts)


def test_an_augmented_text_is_held_out_together_with_its_origin(labelled_pairs):
    corpus = build_corpus(labelled_pairs)
    augmented_corpus = augment_by_editing(corpus, seed=0)
    examples = merge_corpora([corpus, augmented_corpus])
    folds = (
        examples.folds[examples.find_rows(texts)]
        for texts in (augmented_corpus.texts, augmented_corpus.origins)
    )
    assert np.array_equal(*folds)
