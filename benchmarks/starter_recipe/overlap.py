"""Detection of texts that are copies or near-copies of an evaluation text."""

from collections.abc import Callable, Sequence
from functools import cache

import corpora
import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from ghirbal_models.normalise import compute_group_key
from ghirbal_models.utils.scores import BoolArray

_MIN_BIGRAM_SIMILARITY = 0.8
_BATCH_SIZE = 5000


@cache
def _load_evaluation_texts() -> list[str]:
    loaders = (
        *corpora.LABELLED_CORPORA.values(),
        corpora.load_alakrot,
        corpora.load_dangerous,
        corpora.load_sectarian,
        corpora.load_dynahate,
        corpora.load_aoc,
        corpora.load_arsarcasm,
        corpora.load_omcd_split,
    )
    return [
        *(text for load in loaders for text in load().dev.texts),
        *corpora.load_omcd_split().train.texts,
        *corpora.load_arabizi_dev().texts,
        *(case.text for case in corpora.load_hatecheck()),
    ]


def get_overlap_mask(texts: Sequence[str], preprocess: Callable[[str], str]) -> BoolArray:
    """Return which `texts` share their letters, or most word bigrams, with an evaluation text.

    `texts` must already have been through `preprocess`.
    """
    evaluation_texts = list(filter(None, map(preprocess, _load_evaluation_texts())))
    vectoriser = HashingVectorizer(
        ngram_range=(2, 2), binary=True, n_features=1 << 24, dtype=np.float32
    )
    evaluation_bigrams = vectoriser.transform(evaluation_texts).T.tocsr()
    evaluation_keys = set(map(compute_group_key, evaluation_texts))
    mask = np.array([compute_group_key(text) in evaluation_keys for text in texts])
    for start in range(0, len(texts), _BATCH_SIZE):
        bigrams = vectoriser.transform(texts[start : start + _BATCH_SIZE])
        similarities = (bigrams @ evaluation_bigrams).tocoo()
        mask[start + similarities.row[similarities.data >= _MIN_BIGRAM_SIMILARITY]] = True
    return mask
