"""Fitting the signal head, and making each task's head draw on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from ghirbal_models.heads.encoder_gate import EncoderGate
from ghirbal_models.heads.ensemble_head import EnsembleHead
from ghirbal_models.heads.signals import SignalFloor, SignalHead
from ghirbal_models.task import Task
from ghirbal_models.training.stacking import (
    CalibrationSet,
    MemberColumns,
    fit_calibration_layer,
    fit_final_layer,
)
from ghirbal_models.utils.linear_layer import LinearLayer, stack_layers
from ghirbal_models.utils.scores import RiskThresholds


@dataclass(frozen=True)
class SignalSpec:
    """How one signal is calibrated and used.

    `corpus_weights` names the corpora whose flagged rows are its positives. The encoder reads every
    text whose provisional probability reaches `encoder_threshold`. `label_by_task` names the
    flagged label that the signal raises in each task.
    """

    corpus_weights: Mapping[str, float]
    thresholds: RiskThresholds
    encoder_threshold: float
    label_by_task: Mapping[str, str]


def fit_signal_head(
    specs: Sequence[SignalSpec],
    calibration_sets: Sequence[CalibrationSet],
    members: Sequence[MemberColumns],
    script: str,
) -> SignalHead:
    """Fit one signal for each of `specs`. The last of `members` must be the encoder, whose first
    outputs must be the signals. It has few held-out rows, so each signal reads only its own output.

    Texts outside `script` always reach the encoder.
    """
    provisional_layers, final_layers = [], []
    *fast_members, encoder = members
    for index, calibration_set in enumerate(calibration_sets):
        layer = fit_calibration_layer(fast_members, calibration_set)
        encoder_output = MemberColumns(
            replace(encoder.member, held_out_logits=encoder.member.held_out_logits[:, [index]]),
            encoder.start_column + index,
        )
        final_layer = fit_final_layer(
            layer, [*fast_members, encoder_output], calibration_set.select_held_out_rows(members)
        )
        provisional_layers.append(layer.to_log_odds_layer())
        final_layers.append(final_layer.to_log_odds_layer())
    provisional_layer = stack_layers(provisional_layers)
    cutoffs = logit([spec.encoder_threshold for spec in specs])
    margins = LinearLayer(
        provisional_layer.columns, provisional_layer.weights, provisional_layer.bias - cutoffs
    )
    return SignalHead(
        provisional_layer,
        stack_layers(final_layers),
        EncoderGate(margins, script),
        tuple(spec.thresholds for spec in specs),
    )


def attach_signals(
    head: EnsembleHead, task: Task, signal_head: SignalHead, specs: Sequence[SignalSpec]
) -> EnsembleHead:
    """Return `head` with the signals' encoder gate, and with their floor under its risk.

    A signal's thresholds map to those of the task, so a post on which a signal
    fires is never cleared.
    """
    floor = SignalFloor(
        signal_head,
        np.array(head.thresholds.to_list()),
        np.array([task.get_label_index(spec.label_by_task[task.name]) for spec in specs]),
        np.array(task.flagged_indices),
    )
    return replace(head, encoder_gate=signal_head.encoder_gate, signal_floor=floor)
