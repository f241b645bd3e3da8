"""The pack's files that no abuse label shapes: the segmenter, word vectors and
dialect classifier.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress
from random import Random

import corpora
import numpy as np

from ghirbal_models.members.subword_vectors import SubwordVectors
from ghirbal_models.normalise import compute_group_key, is_scorable, normalise
from ghirbal_models.task import Task
from ghirbal_models.text.word_segmentation import (
    WordSegmenter,
    enable_symbol_removal,
    fit_word_segmenter,
)
from ghirbal_models.training.dialect import fit_dialect_classifier
from ghirbal_models.training.examples import LabelledCorpus
from ghirbal_models.training.subwords import train_vectors
from ghirbal_models.utils.scores import BoolArray
from starter_recipe.overlap import get_overlap_mask
from starter_recipe.sentences import generate_sentences

_MIN_LATIN_WORD_COUNT = 4


def build_segmenter_file() -> bytes:
    return enable_symbol_removal(fit_word_segmenter(_load_general_texts()), list_latin_words())


def list_latin_words() -> list[str]:
    """Return the frequent English and Arabizi words of three letters or more."""
    written_texts = (sentence.text for sentence in generate_sentences(1, Random(0)))
    texts = map(normalise, (*corpora.load_dynahate().train.texts, *written_texts))
    counts = Counter(word for text in texts for word in text.split())
    return [
        word
        for word, count in counts.items()
        if count >= _MIN_LATIN_WORD_COUNT and len(word) > 2 and word.isascii() and word.isalnum()
    ]


def build_vectors_file(segmenter: WordSegmenter) -> bytes:
    """The labelled corpora's texts count three times, because they resemble what is scored."""
    labelled_texts = _select_usable_texts(
        [text for load in corpora.LABELLED_CORPORA.values() for text in load().train.texts]
    )
    texts = list(map(segmenter.segment_text, [*_load_general_texts(), *labelled_texts * 2]))
    Random(0).shuffle(texts)
    return train_vectors(texts, dimension=128, hash_bits=18, epochs=12, levels=7).to_bytes()


def build_dialect_file(vectors: SubwordVectors) -> bytes:
    """Learn from labelled dialects, and from mostly Levantine texts against mostly other ones."""
    levantine_texts = _select_usable_texts(corpora.load_shami()[::4])
    other_texts = _select_usable_texts(corpora.load_unlabelled_pool()[::20])
    region_labels = np.repeat([1, 0], [len(levantine_texts), len(other_texts)])
    comment_task = Task("comments", ("msa", "gulf", "egypt", "levant"), ("levant",))
    tweet_task = Task("tweets", ("other", "levant"), ("levant",))
    dialect_corpora = [
        _build_dialect_corpus("aoc", corpora.load_aoc().train, comment_task, 1.0),
        _build_dialect_corpus("arsarcasm", corpora.load_arsarcasm().train, tweet_task, 0.7),
        LabelledCorpus("regions", tweet_task, levantine_texts + other_texts, region_labels, 0.15),
    ]
    return fit_dialect_classifier(vectors, dialect_corpora, {"aoc": 1, "arsarcasm": 0.3})


def _build_dialect_corpus(
    name: str, rows: corpora.CorpusRows, task: Task, weight: float
) -> LabelledCorpus:
    """A label that `task` lacks counts as its first."""
    texts = list(map(normalise, rows.texts))
    labels = [task.get_label_index(label) if label in task.labels else 0 for label in rows.labels]
    mask = _get_usable_mask(texts)
    return LabelledCorpus(name, task, list(compress(texts, mask)), np.array(labels)[mask], weight)


@cache
def _load_general_texts() -> list[str]:
    loaders = (*corpora.LABELLED_CORPORA.values(), corpora.load_aoc, corpora.load_arsarcasm)
    pool = [*corpora.load_unlabelled_pool(), *corpora.load_shami(), *corpora.load_arsentd_lev()]
    return _select_usable_texts([*pool, *(text for load in loaders for text in load().train.texts)])


def _select_usable_texts(raw_texts: Sequence[str]) -> list[str]:
    texts = list({compute_group_key(text): text for text in map(normalise, raw_texts)}.values())
    return list(compress(texts, _get_usable_mask(texts)))


def _get_usable_mask(texts: Sequence[str]) -> BoolArray:
    is_arabic = np.array([is_scorable(text, "Arabic") for text in texts])
    return is_arabic & ~get_overlap_mask(texts, normalise)
