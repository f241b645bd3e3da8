"""Stacking: fitting a task's ensemble head on the held-out logits of its members."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from ghirbal_models.heads.encoder_gate import EncoderGate
from ghirbal_models.heads.ensemble_head import EnsembleHead, PosteriorSampler
from ghirbal_models.scorer import compute_risk
from ghirbal_models.task import Task
from ghirbal_models.training.calibration import choose_class_weights, choose_thresholds
from ghirbal_models.training.examples import LabelledCorpus, TrainingExamples
from ghirbal_models.training.member import TrainedMember
from ghirbal_models.utils.linear_layer import LinearLayer, softmax
from ghirbal_models.utils.scores import DRAW_COUNT, BoolArray, FloatArray, IntArray

# The maximum fraction of flagged texts that may be scored without the encoder.
_ENCODER_SKIP_FRACTION = 0.015
# The standard deviation of a member's weight across posterior draws.
_MEMBER_WEIGHT_STD = 0.25
_MAX_L2_PENALTY = 30.0


@dataclass(frozen=True)
class MemberColumns:
    """A member, and the feature column at which its logits start."""

    member: TrainedMember
    start_column: int

    @property
    def logit_columns(self) -> IntArray:
        return self.start_column + np.arange(self.member.held_out_logits.shape[1])


@dataclass(frozen=True)
class CalibrationSet:
    """Example rows with their labels in one task.

    Thresholds and metrics use the `is_primary` rows.
    """

    rows: IntArray
    labels: IntArray
    weights: FloatArray
    is_primary: BoolArray
    affects_threshold: BoolArray  # true for auxiliary rows used in threshold selection

    @classmethod
    def from_corpus(
        cls,
        examples: TrainingExamples,
        corpus: LabelledCorpus,
        labels: IntArray | BoolArray,
        weight: float,
        is_primary: bool,
        affects_threshold: bool = False,
    ) -> CalibrationSet:
        rows = examples.find_rows(corpus.texts)
        constant_columns = (
            np.full(len(rows), value) for value in (weight, is_primary, affects_threshold)
        )
        return cls(rows, labels.astype(int), *constant_columns)

    @classmethod
    def from_parts(cls, parts: Iterable[CalibrationSet]) -> CalibrationSet:
        return cls(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    def select_held_out_rows(self, members: Sequence[MemberColumns]) -> CalibrationSet:
        is_held_out = np.isfinite(_stack_member_logits(members, self)).all(axis=1)
        return CalibrationSet(*(column[is_held_out] for column in astuple(self)))


def fit_ensemble_head(
    task: Task, members: Sequence[MemberColumns], calibration_set: CalibrationSet
) -> tuple[EnsembleHead, FloatArray, IntArray]:
    """Return the ensemble head, its held-out probabilities and their labels.

    An encoder is expensive to fit, so it may have fewer held-out rows than the fast members. The
    remaining rows contribute to the thresholds through their provisional probabilities.
    """
    fast_members = [
        columns_of_member
        for columns_of_member in members
        if columns_of_member.member.name != "encoder"
    ]
    calibration_set = calibration_set.select_held_out_rows(fast_members)
    calibrations = {
        columns_of_member.member.name: fit_calibration_layer([columns_of_member], calibration_set)
        for columns_of_member in members
    }
    provisional_layer = final_layer = fit_calibration_layer(fast_members, calibration_set)
    if len(fast_members) < len(members):
        final_layer = fit_final_layer(
            provisional_layer, members, calibration_set.select_held_out_rows(members)
        )
    logits = compute_held_out_logits(final_layer, members, calibration_set)[
        calibration_set.is_primary
    ]
    provisional_logits = compute_held_out_logits(provisional_layer, fast_members, calibration_set)[
        calibration_set.is_primary
    ]
    is_held_out, labels = (
        np.isfinite(logits[:, 0]),
        calibration_set.labels[calibration_set.is_primary],
    )
    probabilities = softmax(np.where(is_held_out[:, None], logits, provisional_logits))
    is_flagged, auxiliary_mask = (
        np.isin(calibration_set.labels, task.flagged_indices),
        calibration_set.affects_threshold,
    )
    auxiliary_risks = compute_risk(
        softmax(
            compute_held_out_logits(provisional_layer, fast_members, calibration_set)[
                auxiliary_mask
            ]
        ),
        task,
    )
    auxiliary_data = (auxiliary_risks, is_flagged[auxiliary_mask]) if auxiliary_mask.any() else None
    thresholds = choose_thresholds(
        compute_risk(probabilities, task), is_flagged[calibration_set.is_primary], auxiliary_data
    )
    head = EnsembleHead(
        _build_posterior_sampler(provisional_layer, fast_members, calibrations),
        _build_posterior_sampler(final_layer, members, calibrations),
        _fit_encoder_gate(task, fast_members, calibration_set, thresholds.low),
        calibrations,
        thresholds,
        choose_class_weights(probabilities, labels, task, thresholds.predict),
    )
    return head, probabilities[is_held_out], labels[is_held_out]


def _stack_member_logits(
    members: Sequence[MemberColumns], calibration_set: CalibrationSet
) -> FloatArray:
    return np.hstack(
        [
            columns_of_member.member.held_out_logits[calibration_set.rows]
            for columns_of_member in members
        ],
        dtype=np.float64,
    )


def compute_held_out_logits(
    layer: LinearLayer, members: Sequence[MemberColumns], calibration_set: CalibrationSet
) -> FloatArray:
    """Apply `layer`, calibrated on `members`, to their held-out logits for `calibration_set`."""
    logits: FloatArray = _stack_member_logits(members, calibration_set) @ layer.weights + layer.bias
    return logits


def fit_calibration_layer(
    members: Sequence[MemberColumns], calibration_set: CalibrationSet
) -> LinearLayer:
    """Return a layer that maps the logits of `members` to calibrated logits per label."""
    calibration_set = calibration_set.select_held_out_rows(members)
    columns = np.concatenate([columns_of_member.logit_columns for columns_of_member in members])
    return LinearLayer(
        columns,
        *_fit_logistic_regression(_stack_member_logits(members, calibration_set), calibration_set),
    )


def fit_final_layer(
    provisional_layer: LinearLayer,
    members: Sequence[MemberColumns],
    calibration_set: CalibrationSet,
) -> LinearLayer:
    """Combine the encoder's logits with those of `provisional_layer`, which requires few rows."""
    provisional_logits = compute_held_out_logits(provisional_layer, members[:-1], calibration_set)
    weights, bias = _fit_logistic_regression(
        np.hstack([provisional_logits, _stack_member_logits(members[-1:], calibration_set)]),
        calibration_set,
    )
    fast_weights, encoder_weights = np.split(weights, [provisional_logits.shape[1]])
    return LinearLayer(
        np.concatenate([provisional_layer.columns, members[-1].logit_columns]),
        np.vstack([provisional_layer.weights @ fast_weights, encoder_weights]),
        provisional_layer.bias @ fast_weights + bias,
    )


def _fit_logistic_regression(
    inputs: FloatArray, calibration_set: CalibrationSet
) -> tuple[FloatArray, FloatArray]:
    """Return (inputs, k) weights and a (k,) bias."""
    # Clip the scale, so that standardisation does not amplify near-constant logits.
    input_mean, scale = inputs.mean(axis=0), inputs.std(axis=0).clip(min=0.5)
    # The full penalty would underfit a small data set.
    penalty = min(_MAX_L2_PENALTY, float(calibration_set.weights.sum()) / 500)
    model = LogisticRegression(C=1 / penalty, max_iter=1000)
    model.fit((inputs - input_mean) / scale, calibration_set.labels, calibration_set.weights)
    weights, bias = model.coef_.T / scale[:, None], model.intercept_
    if len(bias) == 1:
        weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    return weights, bias - input_mean @ weights


def _fit_encoder_gate(
    task: Task,
    fast_members: Sequence[MemberColumns],
    calibration_set: CalibrationSet,
    low_threshold: float,
) -> EncoderGate:
    """Return a gate that skips the encoder only for risks far below `low_threshold`."""
    is_flagged = np.isin(calibration_set.labels, task.flagged_indices)
    binary_layer = fit_calibration_layer(
        fast_members, replace(calibration_set, labels=is_flagged.astype(int))
    )
    margin_layer = binary_layer.to_log_odds_layer()
    logits = compute_held_out_logits(margin_layer, fast_members, calibration_set)[
        is_flagged & calibration_set.is_primary
    ]
    cutoff = min(np.quantile(logits, _ENCODER_SKIP_FRACTION), np.log(low_threshold / 10))
    return EncoderGate(replace(margin_layer, bias=margin_layer.bias - cutoff))


def _build_posterior_sampler(
    mean_layer: LinearLayer, members: Sequence[MemberColumns], calibrations: dict[str, LinearLayer]
) -> PosteriorSampler:
    """Sample around `mean_layer`, by dropout in the last head and by perturbing member weights.

    Samples are antithetic pairs, so the mean of their logits equals the output of `mean_layer`.
    """
    rng = np.random.default_rng(0)

    def append_antithetic_samples(samples: FloatArray) -> FloatArray:
        return np.vstack([samples, -samples])

    perturbations = append_antithetic_samples(
        rng.normal(0, _MEMBER_WEIGHT_STD, (DRAW_COUNT // 2, len(members)))
    )
    perturbations -= perturbations.mean(axis=1, keepdims=True)
    member_perturbations = [
        (calibrations[columns_of_member.member.name], perturbation[:, None])
        for columns_of_member, perturbation in zip(members, perturbations.T, strict=True)
    ]
    weights = mean_layer.weights[:, None] + np.vstack(
        [layer.weights[:, None] * perturbation for layer, perturbation in member_perturbations]
    )
    bias = mean_layer.bias + sum(
        calibration.bias * perturbation for calibration, perturbation in member_perturbations
    )
    columns, end_column = (
        mean_layer.columns,
        members[-1].start_column + members[-1].member.feature_count,
    )
    hidden_layer = LinearLayer(np.arange(0), np.zeros((0, 0)), np.zeros(0))
    if head := members[-1].member.head:
        hidden_layer = LinearLayer(
            np.arange(end_column - len(head.hidden), end_column), head.hidden, head.bias
        )
        # Dropout at a rate of one half doubles a unit or removes it.
        masks = append_antithetic_samples(
            rng.choice([-1.0, 1.0], (DRAW_COUNT // 2, len(head.bias)))
        )
        effects = head.output @ mean_layer.weights[-head.output.shape[1] :]
        weights = np.vstack([weights, masks.T[:, :, None] * effects[:, None]])
        columns = np.concatenate([columns, np.arange(-len(head.bias), 0)])
    return PosteriorSampler(
        hidden_layer,
        LinearLayer(columns, weights.reshape(len(weights), -1).astype(np.float32), bias.ravel()),
    )
