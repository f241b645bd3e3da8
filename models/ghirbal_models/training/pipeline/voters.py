"""The published voting ensemble: random forest, SVC, XGBoost, CatBoost and MLP on mean vectors."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from catboost import CatBoostClassifier
from imblearn.over_sampling import SMOTE
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from ghirbal_models.members.ensemble_members import MEMBER_FILES, WordEmbeddings
from ghirbal_models.training.examples import TrainingExamples
from ghirbal_models.training.member import MemberFit
from ghirbal_models.training.pipeline.config import VotingMethod
from ghirbal_models.training.pipeline.voting_export import VoteAggregator, export_voting_member
from ghirbal_models.utils.parallel import count_available_cpus
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import FloatArray, IntArray
from ghirbal_resources.messages import Message

# SVC training time is quadratic in the row count.
_MAX_SVC_ROWS_PER_LABEL = 5000


def _create_voters(seed: int) -> dict[str, Any]:
    cpu_count = count_available_cpus()
    return {
        "random forest": RandomForestClassifier(
            100, min_samples_leaf=3, max_leaf_nodes=512, random_state=seed, n_jobs=cpu_count
        ),
        "SVC": CalibratedClassifierCV(SVC(), cv=3, ensemble=False),
        "XGBoost": XGBClassifier(
            n_estimators=150,
            max_depth=4,
            learning_rate=0.08,
            colsample_bytree=0.3,
            max_bin=32,
            random_state=seed,
            n_jobs=cpu_count,
        ),
        "CatBoost": CatBoostClassifier(
            iterations=200,
            depth=5,
            learning_rate=0.06,
            rsm=0.3,
            border_count=32,
            random_seed=seed,
            thread_count=cpu_count,
            verbose=False,
            allow_writing_files=False,
        ),
        "MLP": MLPClassifier(128, alpha=0.1, batch_size=64, max_iter=30, random_state=seed),
    }


def fit_voting_member(
    vectors: WordEmbeddings,
    examples: TrainingExamples,
    voting: VotingMethod = VotingMethod.SOFT,
    use_smote: bool = False,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> MemberFit:
    """Fit each voter on the labels of one task; a `VoteAggregator` maps the labels to outputs."""
    label_to_output, original_labels = np.unique(
        examples.targets >= 0.5, axis=0, return_inverse=True
    )
    mean_vectors = vectors.embed_texts(examples.texts).mean_vectors
    inputs, labels = (
        _oversample_with_smote(mean_vectors, original_labels, seed)
        if use_smote
        else (mean_vectors, original_labels)
    )
    counts = np.bincount(labels)
    weights = np.sqrt(counts.max() / counts)[labels]
    voters = _create_voters(seed)
    for index, (name, voter) in enumerate(voters.items()):
        progress(index, len(voters), Message("Training the vote"))
        rows = _sample_rows_per_label(
            labels, _MAX_SVC_ROWS_PER_LABEL if name == "SVC" else len(labels), seed
        )
        # The MLP's `max_iter` is deliberately low, which causes a convergence warning.
        with warnings.catch_warnings(action="ignore"):
            voter.fit(inputs[rows], labels[rows], sample_weight=weights[rows])
    aggregator = VoteAggregator(voting, label_to_output.astype(np.float32))

    def compute_logits(texts: Sequence[str]) -> FloatArray:
        text_vectors = vectors.embed_texts(texts).mean_vectors
        return aggregator.compute_logits(
            [voter.predict_proba(text_vectors) for voter in voters.values()]
        )

    return MemberFit(
        compute_logits,
        lambda: {MEMBER_FILES["vote"]: export_voting_member(voters, aggregator, mean_vectors)},
    )


def _oversample_with_smote(
    mean_vectors: FloatArray, labels: IntArray, seed: int
) -> tuple[FloatArray, IntArray]:
    """Apply SMOTE (Chawla et al. 2002) until every label has as many rows as the most frequent."""
    neighbour_count = min(5, np.bincount(labels).min() - 1)
    inputs, labels = SMOTE(k_neighbors=neighbour_count, random_state=seed).fit_resample(
        mean_vectors, labels
    )
    return inputs, labels


def _sample_rows_per_label(labels: IntArray, max_per_label: int, seed: int) -> IntArray:
    """Return random row indices, at most `max_per_label` for each label."""
    order = np.random.default_rng(seed).permutation(len(labels))
    return np.concatenate(
        [order[labels[order] == label][:max_per_label] for label in np.unique(labels)]
    )
