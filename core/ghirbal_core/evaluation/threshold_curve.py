"""Recall and review workload as functions of the decision threshold, and overriding
the threshold.
"""

from dataclasses import dataclass

import numpy as np

from ghirbal_core.evaluation.model_quality import load_labelled_check_sample
from ghirbal_core.project.project import Project
from ghirbal_models.adaptation.thresholds import shift_thresholds
from ghirbal_models.scorer import Scorer
from ghirbal_models.utils.scores import FloatArray, IntArray
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class ThresholdCurve:
    thresholds: FloatArray
    review_counts: IntArray  # the project's items at or above each threshold
    recall: FloatArray | None  # at each threshold; None if the check sample is too small
    current_threshold: float
    is_overridden: bool  # the user set the current threshold


def compute_threshold_curve(project: Project) -> ThresholdCurve:
    model, risk = project.get_model(), project.index.risk
    thresholds = np.arange(1, 100) / 100
    sorted_risks = np.sort(risk[~np.isnan(risk)])
    recall = None
    if (sample := load_labelled_check_sample(project)) and sample.supports_curves:
        weights = sample.weights * sample.flagged_mask
        recall = (sample.scores.risk >= thresholds[:, None]) @ weights / weights.sum()
    review_counts = len(sorted_risks) - np.searchsorted(
        sorted_risks, thresholds.astype(sorted_risks.dtype)
    )
    is_overridden = model.threshold_override is not None
    return ThresholdCurve(
        thresholds, review_counts, recall, model.thresholds.predict, is_overridden
    )


def set_threshold(project: Project, threshold: float | None) -> None:
    """Override the decision threshold and shift the uncertain band with it.

    None removes the override.
    """
    if threshold is not None and not 0 < threshold < 1:
        raise GhirbalError(
            "The threshold must be strictly between 0 and 1; got {threshold}.", threshold=threshold
        )
    model = project.get_model()
    default_thresholds = Scorer(model.pack, model.task, model.scorer.adapter).thresholds
    project.override_thresholds(
        None if threshold is None else shift_thresholds(default_thresholds, threshold)
    )
