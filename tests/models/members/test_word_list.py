import numpy as np
import pytest

from ghirbal_models.members.word_list import StemMatcher, WordListMember
from ghirbal_models.task import HATE
from ghirbal_models.text.affixes import WORD_LIST_ARTICLES, WORD_LIST_PARTICLES, WORD_LIST_SUFFIXES
from ghirbal_models.training.examples import LabelledCorpus, merge_corpora
from ghirbal_models.training.word_list import fit_word_list
from support.tweets import TEXTS

STEMS = StemMatcher(["تافه", "كر"], np.array([0, 1]))


@pytest.mark.parametrize("word", ["تافه", "ياتافه", "والتافهين", "وتافهه", "هالكر"])
def test_a_stem_is_found_through_its_affixes(word):
    assert STEMS.build_feature_matrix([f"شو {word} هيدا"]).sum() == 2  # the stem, and its kind


@pytest.mark.parametrize("word", ["بكره", "فكر", "كره", "تافهستان", ""])
def test_a_word_that_only_contains_a_stem_is_not_matched(word):
    assert STEMS.build_feature_matrix([word]).sum() == 0


def test_a_stem_with_no_labels_counts_as_its_kind_and_a_harmless_one_counts_less():
    suffixes = ["", "", " غبي", " تافه", " ثقيل"] * 30
    texts = [text + suffix for text, suffix in zip(TEXTS, suffixes, strict=False)]
    examples = merge_corpora([LabelledCorpus("rows", HATE, texts, np.array([0, 0, 1, 1, 0] * 30))])
    (data,) = fit_word_list([["غبي", "تافه", "ثقيل", "سخيف"]], examples).export_files().values()
    logits = WordListMember.from_bytes(data).compute_features(["غبي", "سخيف", "ثقيل", "لطيف"])[:, 0]
    assert logits[0] > logits[1] > logits[2]
    assert logits[1] > logits[3] + 1


def test_the_affixes_that_stored_packs_were_trained_with_are_unchanged():
    affixes = " ".join([*WORD_LIST_ARTICLES, *WORD_LIST_PARTICLES, *WORD_LIST_SUFFIXES])
    assert affixes == (
        " يا ويا ال وال فال بال كال عال هال وهال لل ولل و ف ب ل وب"
        " ه ي ا ين ون ات يه يين وا ك كم كن كون هم ها و"
    )
