"""Training of the word list member."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ghirbal_models.members.ensemble_members import MEMBER_FILES
from ghirbal_models.members.word_list import StemMatcher, WordListMember
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import MemberFit

# A scale below 1 regularises each stem's weight towards the weight of its category.
_STEM_FEATURE_SCALE = 0.5


def fit_word_list(
    stems_by_category: Sequence[Sequence[str]], examples: TrainingExamples
) -> MemberFit:
    """Each list in `stems_by_category` holds normalised stems of similar offensiveness."""
    category_by_stem = {
        stem: category_index
        for category_index, stems in enumerate(stems_by_category)
        for stem in stems
    }
    stems = StemMatcher(list(category_by_stem), np.array(list(category_by_stem.values())))
    feature_scales = np.repeat(
        [_STEM_FEATURE_SCALE, 1], [len(category_by_stem), len(stems_by_category)]
    )
    feature_matrix = stems.build_feature_matrix(examples.texts) @ sparse.diags_array(feature_scales)
    models = []
    for targets in examples.targets.T:
        has_target = np.isfinite(targets)
        model = LogisticRegression(C=2, max_iter=500)
        models.append(
            model.fit(
                feature_matrix[has_target], targets[has_target] >= 0.5, examples.weights[has_target]
            )
        )
    weights = np.array([model.coef_[0] * feature_scales for model in models], dtype=np.float32).T
    bias = np.array([model.intercept_[0] for model in models], dtype=np.float32)
    word_list = WordListMember(stems, weights, bias)
    return MemberFit(
        word_list.compute_features, lambda: {MEMBER_FILES["word list"]: word_list.to_bytes()}
    )
