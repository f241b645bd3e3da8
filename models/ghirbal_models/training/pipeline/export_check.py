"""Verification that an exported member reproduces the outputs of the original model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ghirbal_models.members.ensemble_members import EnsembleMembers
from ghirbal_models.utils.scores import FloatArray
from ghirbal_resources.messages import GhirbalError

_MAX_SAMPLE_SIZE = 500
_MIN_AGREEMENT = 0.99
_MAX_PROBABILITY_ERROR = 0.05


@dataclass(frozen=True)
class ExportCheck:
    text_count: int
    agreement: float  # the fraction of texts with the same binary prediction for every output
    mean_error: float  # in probability
    is_within_tolerance: bool  # ignoring disagreements near the decision threshold

    @property
    def is_close(self) -> bool:
        return self.is_within_tolerance and self.agreement >= _MIN_AGREEMENT


def sample_evenly[Row](rows: Iterable[Row]) -> list[Row]:
    """Return at most `_MAX_SAMPLE_SIZE` evenly spaced `rows`."""
    all_rows = list(rows)
    return all_rows[:: -(-len(all_rows) // _MAX_SAMPLE_SIZE)]


def compare_probabilities(expected: FloatArray, actual: FloatArray) -> ExportCheck:
    """`expected` and `actual` are the (n, outputs) probabilities of the original and the export."""
    errors = np.abs(expected - actual).max(axis=1)
    differs = ((expected >= 0.5) != (actual >= 0.5)).any(axis=1)
    # Any rounding error can flip a prediction that is at the decision threshold.
    is_borderline = differs & (errors <= _MAX_PROBABILITY_ERROR)
    is_within_tolerance = (
        ~differs | is_borderline
    ).mean() >= _MIN_AGREEMENT and errors.mean() <= _MAX_PROBABILITY_ERROR
    return ExportCheck(
        len(errors), float(1 - differs.mean()), float(errors.mean()), bool(is_within_tolerance)
    )


def check_exported_files(
    files: Mapping[str, bytes], texts: Sequence[str], logits: FloatArray
) -> ExportCheck:
    """Run one member's `files` through the inference code and compare the result with `logits`."""
    members = EnsembleMembers(files)
    features = (members.compute_encoder_blocks(texts) or members.compute_fast_blocks(texts))[-1]
    return compare_probabilities(expit(logits), expit(features[:, : logits.shape[1]]))


def validate_export(name: str, check: ExportCheck) -> None:
    if not check.is_within_tolerance:
        raise GhirbalError(
            "The exported {name} does not match its original: they agree on {agreement:.1%} of "
            "texts, and differ by {gap:.2f} on average. No pack was written.",
            name=name,
            agreement=check.agreement,
            gap=check.mean_error,
        )
