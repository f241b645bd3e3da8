import random

import numpy as np
import pytest

from ghirbal_core.domain.rows import InputRow
from ghirbal_core.exporting.exporter import export_splits
from ghirbal_core.formats.writers.export_columns import WriteOptions
from ghirbal_core.importing.importer import import_rows
from support.streams import VOCABULARY, cluster_texts, generate_text, reword_text


def test_reworded_copies_form_one_cluster_and_other_texts_stay_alone():
    rng = random.Random(1)
    message = " ".join(rng.sample(VOCABULARY, 14))
    others = [generate_text(rng) for _ in range(500)]
    clusters = cluster_texts([*others, *(reword_text(rng, message) for _ in range(100))])
    assert len(set(clusters[500:])) == 1
    assert len(set(clusters)) >= 499


def test_a_chain_of_similar_texts_does_not_join_its_unrelated_ends():
    clusters = cluster_texts([" ".join(VOCABULARY[start : start + 10]) for start in range(200)])
    assert np.bincount(clusters).max() <= 20


@pytest.mark.parametrize("length", [36, 70, 125])
@pytest.mark.parametrize("suffix", ["…", "… https://t.co/abc", "..."])
def test_a_truncated_retweet_joins_its_original(length, suffix):
    original = " ".join(VOCABULARY[:60])
    texts = [original, " ".join(VOCABULARY[100:160]), f"RT @user: {original[:length]}{suffix}"]
    assert cluster_texts(texts).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "shared_text",
    ["#صباح_الورد_الجوري_الشامي_الأحمر_الجميل", "لا حول ولا قوة إلا بالله العلي العظيم"],
)
def test_a_shared_hashtag_or_formula_does_not_make_texts_near_duplicates(shared_text):
    assert len(set(cluster_texts([f"{word} {shared_text}" for word in VOCABULARY[:30]]))) == 30


def test_short_texts_that_differ_in_a_word_stay_apart():
    texts = [
        f"جاري زار {location} {time}" for location in VOCABULARY[:9] for time in VOCABULARY[9:18]
    ]
    assert len(set(cluster_texts(texts))) == len(texts)


@pytest.mark.parametrize(("copy_count", "cluster_count"), [(1, 9), (10, 1)])
def test_only_a_much_copied_slogan_attracts_its_extensions(copy_count, cluster_count):
    slogan = " ".join(VOCABULARY[:3])
    texts = [slogan] * copy_count + [f"{slogan} {word}" for word in VOCABULARY[10:18]]
    assert len(set(cluster_texts(texts))) == cluster_count


@pytest.mark.parametrize("texts", [[], ["🌹"], ["في", "من"]])
def test_texts_without_content_words_are_their_own_clusters(texts):
    assert cluster_texts(texts).tolist() == list(range(len(texts)))


def test_a_truncated_retweet_lands_in_the_split_of_its_original(project, tmp_path):
    originals = [" ".join(VOCABULARY[start : start + 50]) for start in range(0, 1000, 50)]
    texts = [*originals, *(f"RT @user: {text[:100]}…" for text in originals)]
    import_rows(project, "posts.csv", [InputRow(text, label="normal") for text in texts])
    export_splits(project, tmp_path / "splits", None, WriteOptions(format="jsonl"))
    split_texts = [path.read_text("utf-8") for path in (tmp_path / "splits").glob("*.jsonl")]
    for original in originals:
        assert sorted(text.count(original[:50]) for text in split_texts) == [0, 0, 2]
