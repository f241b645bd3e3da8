"""Conversion of normalised texts to a learner's inputs."""

from collections.abc import Sequence

import numpy as np

from ghirbal_core.inference.scoring_model import ENCODER_BATCH_SIZE, ScoringModel
from ghirbal_models.adaptation.learner import AdapterLearner, PreparedTexts
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import IntArray, TextFeatures


def compute_group_keys(normalised_texts: Sequence[str]) -> IntArray:
    return np.array([compute_group_key(text) for text in normalised_texts], dtype=np.int64)


def build_learner_inputs(
    model: ScoringModel,
    learner: AdapterLearner,
    normalised_texts: Sequence[str],
    progress: ProgressCallback = ignore_progress,
) -> PreparedTexts:
    """Compute only those pack features of `normalised_texts` that `learner` uses."""
    if not (learner.uses_members or learner.embedding_dimension):
        return learner.prepare_texts(
            TextFeatures(normalised_texts, np.zeros((len(normalised_texts), 0)), None)
        )
    if not learner.uses_members:
        embeddings = model.pack.compute_embeddings(normalised_texts)
        return learner.prepare_texts(TextFeatures(normalised_texts, embeddings, None))
    batches = iter_batches(np.arange(len(normalised_texts)), 4 * ENCODER_BATCH_SIZE, progress)
    feature_batches = [
        model.compute_final_features([normalised_texts[row] for row in rows]) for rows in batches
    ]
    feature_batches = feature_batches or [model.compute_final_features([])]
    quick_features = np.vstack([batch_features.fast_features for batch_features in feature_batches])
    encoder_features = np.vstack(
        [
            batch_features.encoder_features
            for batch_features in feature_batches
            if batch_features.encoder_features is not None
        ]
    )
    return learner.prepare_texts(TextFeatures(normalised_texts, quick_features, encoder_features))
