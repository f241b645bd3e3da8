"""Fitting the lexical member."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ghirbal_models.members.ensemble_members import MEMBER_FILES
from ghirbal_models.members.lexical import LexicalMember
from ghirbal_models.text.ngrams import build_tfidf_matrix, compute_ngram_idf
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import MemberFit
from ghirbal_models.utils.arrays import dump_arrays
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import BoolArray, FloatArray
from ghirbal_resources.messages import Message


def fit_lexical_member(
    examples: TrainingExamples, progress: ProgressCallback = ignore_progress
) -> MemberFit:
    idf = compute_ngram_idf(examples.texts)
    ngrams = build_tfidf_matrix(examples.texts, idf)
    output_count = len(examples.outputs)
    weights, bias = (
        np.zeros((len(idf), output_count), np.float32),
        np.zeros(output_count, np.float32),
    )
    for output_index, targets in enumerate(examples.targets.T):
        progress(output_index, output_count, Message("Training the lexical member"))
        has_target = np.isfinite(targets)
        weights[:, output_index], bias[output_index] = fit_naive_bayes_regression(
            ngrams[has_target], targets[has_target] >= 0.5, examples.weights[has_target]
        )
    member = LexicalMember(idf, weights, bias)
    return MemberFit(
        member.compute_features, lambda: {MEMBER_FILES["lexical"]: dump_arrays(member.to_arrays())}
    )


def fit_naive_bayes_regression(
    ngrams: sparse.csr_array, targets: BoolArray, weights: FloatArray
) -> tuple[FloatArray, float]:
    """Fit a logistic regression with `ngrams` scaled by their naive Bayes log-count ratio.

    Follows Wang and Manning (2012). Return a weight for each bucket, and the bias.
    """
    positive_counts, negative_counts = (
        (ngrams > 0).T @ (weights * class_mask) + 1 for class_mask in (targets, ~targets)
    )
    feature_scales = np.sqrt(
        0.25
        + np.log(
            (positive_counts / positive_counts.sum()) / (negative_counts / negative_counts.sum())
        )
        ** 2
    )
    model = LogisticRegression(C=4, solver="liblinear", dual=True, tol=0.01, random_state=0)
    class_weights = np.where(targets, np.sqrt((~targets).sum() / targets.sum()), 1)
    model.fit(ngrams @ sparse.diags_array(feature_scales), targets, weights * class_weights)
    return model.coef_[0] * feature_scales, float(model.intercept_[0])
