"""Assembly of trained members into the files of a pack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from ghirbal_models.heads.ensemble_head import EnsembleHead
from ghirbal_models.heads.signals import SignalHead
from ghirbal_models.members.ensemble_members import MEMBER_FILES, EnsembleMembers
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.pack import ENSEMBLE_HEADS_FILE, SELF_TEST_FILE, TRAINING_KEYS_FILE, Pack
from ghirbal_models.pack_format.manifest import (
    DRAFT_FILE,
    SIGNALS_FILE,
    PackManifest,
    compute_checksum,
    write_pack,
)
from ghirbal_models.scorer import compute_risk, predict_labels
from ghirbal_models.task import Task
from ghirbal_models.training.draft_fitting import fit_draft_layer
from ghirbal_models.training.examples import LabelledCorpus, TrainingExamples
from ghirbal_models.training.member import TrainedMember
from ghirbal_models.training.signal_fitting import SignalSpec, attach_signals, fit_signal_head
from ghirbal_models.training.stacking import CalibrationSet, MemberColumns, fit_ensemble_head
from ghirbal_models.utils.arrays import NamedArrays, add_key_prefix, dump_arrays
from ghirbal_models.utils.scores import FloatArray, IntArray

# Synthetic, because packs are distributed and must not contain training texts.
_REFERENCE_TEXTS = (
    "صباح الخير يا جماعة، الطقس اليوم حلو كتير 🌞",
    "شو هالحكي الفاضي يا غبي",
    "RT @name: أعلنت الوزارة عن موعد الامتحانات #تعليم https://example.org",
    "The quick brown fox, 123",
)


@dataclass(frozen=True)
class PackSpec:
    """The name, tasks and training corpora of a pack.

    A task's ensemble head is fitted on that task's corpora. `auxiliary_weights` adds other corpora,
    by task name and then corpus name; they must have the task's labels unless the task is binary.
    In a binary task their non-synthetic rows also affect the threshold.

    `signals` is empty, or has one entry for each of `SIGNALS` and then requires an encoder.
    """

    name: str
    tasks: tuple[Task, ...]
    corpora: Sequence[LabelledCorpus]
    credits: tuple[str, ...] = ()
    auxiliary_weights: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    extra_training_texts: Sequence[str] = ()  # from earlier training, or spelling variants
    signals: Sequence[SignalSpec] = ()
    extra_scripts: tuple[str, ...] = ()


def assemble_pack(
    path: Path,
    spec: PackSpec,
    examples: TrainingExamples,
    members: Sequence[TrainedMember],
    shared_files: Mapping[str, bytes],
) -> PackManifest:
    """Fit the ensemble heads and write the pack to `path`. `shared_files` holds any word vectors.

    `members` must include a fast member, which provisional scores require.
    """
    members = sorted(members, key=lambda member: list(MEMBER_FILES).index(member.name))
    first_column = EnsembleMembers(shared_files).embedding_dimension
    start_columns = accumulate((member.feature_count for member in members), initial=first_column)
    member_columns = [
        MemberColumns(member, start) for member, start in zip(members, start_columns, strict=False)
    ]
    signal_head = _fit_signals(spec, examples, member_columns) if spec.signals else None
    arrays: NamedArrays = {}
    metrics = {}
    for task_index, task in enumerate(spec.tasks):
        calibration_set = _build_calibration_set(task, spec, examples)
        head, probabilities, labels = fit_ensemble_head(task, member_columns, calibration_set)
        if signal_head:
            head = attach_signals(head, task, signal_head, spec.signals)
        arrays = {**arrays, **add_key_prefix(str(task_index), head.to_arrays())}
        metrics[task.name] = _compute_task_metrics(task, head, probabilities, labels)
    training_keys = np.unique(
        [compute_group_key(text) for text in (*examples.texts, *spec.extra_training_texts)]
    )
    files = {
        **shared_files,
        **{name: data for member in members for name, data in member.files.items()},
        ENSEMBLE_HEADS_FILE: dump_arrays(arrays),
        TRAINING_KEYS_FILE: dump_arrays({"keys": training_keys}),
    }
    if signal_head:
        files[SIGNALS_FILE] = dump_arrays(signal_head.to_arrays())
    unchecked_manifest = PackManifest(
        spec.name, spec.tasks, examples.outputs, {}, spec.credits, metrics, spec.extra_scripts
    )
    pack = Pack(unchecked_manifest, files)
    # Without signals of its own, a pack needs all of the starter's fast members for every text.
    if signal_head and pack.members.lexical:
        files[DRAFT_FILE] = dump_arrays(fit_draft_layer(pack, examples.texts).to_arrays())
    scores = pack.compute_reference_scores(_REFERENCE_TEXTS)
    files[SELF_TEST_FILE] = dump_arrays({"texts": np.array(_REFERENCE_TEXTS), "scores": scores})
    manifest = replace(
        unchecked_manifest, checksums={name: compute_checksum(data) for name, data in files.items()}
    )
    write_pack(path, manifest, files)
    return manifest


def _fit_signals(
    spec: PackSpec, examples: TrainingExamples, members: Sequence[MemberColumns]
) -> SignalHead:
    corpora = {corpus.name: corpus for corpus in spec.corpora}
    calibration_sets = [
        CalibrationSet.from_parts(
            CalibrationSet.from_corpus(
                examples, corpora[name], corpora[name].is_flagged, weight, True
            )
            for name, weight in signal.corpus_weights.items()
        )
        for signal in spec.signals
    ]
    return fit_signal_head(spec.signals, calibration_sets, members, spec.tasks[0].script)


def _build_calibration_set(
    task: Task, spec: PackSpec, examples: TrainingExamples
) -> CalibrationSet:
    parts = []
    for corpus in spec.corpora:
        is_primary = corpus.task == task and corpus.origins is None
        weight = 1.0 if is_primary else spec.auxiliary_weights.get(task.name, {}).get(corpus.name)
        if weight:
            has_same_labels = corpus.task.labels == task.labels
            labels = (
                corpus.labels if has_same_labels else corpus.is_flagged == task.flagged_indices[0]
            )
            affects_threshold = not is_primary and corpus.origins is None and len(task.labels) == 2
            parts.append(
                CalibrationSet.from_corpus(
                    examples, corpus, labels, weight, is_primary, affects_threshold
                )
            )
    return CalibrationSet.from_parts(parts)


def _compute_task_metrics(
    task: Task, head: EnsembleHead, probabilities: FloatArray, labels: IntArray
) -> dict[str, float]:
    predictions = predict_labels(probabilities, task, head.thresholds.predict, head.class_weights)
    is_flagged, risk = np.isin(labels, task.flagged_indices), compute_risk(probabilities, task)
    metrics = {
        "rows": len(labels),
        "macro_f1": f1_score(labels, predictions, average="macro"),
        "roc_auc": roc_auc_score(is_flagged, risk),
        "average_precision": average_precision_score(is_flagged, risk),
    }
    return {name: round(value, 4) for name, value in metrics.items()}
