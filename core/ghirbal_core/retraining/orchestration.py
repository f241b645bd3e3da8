"""The steps of a retraining: `prepare_job`, `RetrainingJob.train_adapter` and `record_result`."""

from hashlib import blake2b

import numpy as np

from ghirbal_core.annotation import check_sample
from ghirbal_core.annotation.check_drawing import extend_sample
from ghirbal_core.annotation.corrected_texts import get_corrected_inputs
from ghirbal_core.annotation.training_status import (
    LabelTrainingState,
    TrainingStatus,
    read_label_training_state,
)
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.item_index import ItemIndex, ScoringStage, select_top_k
from ghirbal_core.project.project import Project
from ghirbal_core.retraining.question_training import collect_answer_sets, serialise_answer_sets
from ghirbal_core.retraining.retraining_job import (
    LabelledSet,
    NoTrainingDataError,
    RetrainingJob,
    RetrainingResult,
    UnlabelledPool,
)
from ghirbal_core.retraining.version_history import VersionSummary, build_version_summary
from ghirbal_core.store import training_state, versions
from ghirbal_models.active_learning.strategies import (
    DEFAULT_STRATEGY,
    parse_strategy,
    sample_pool_weights,
)
from ghirbal_models.active_learning.training_iteration import VERIFIED_BATCH_ID
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import NO_LABEL, IntArray
from ghirbal_resources.messages import GhirbalError

_SHORTLIST_SIZE = 500


class StaleResultError(GhirbalError):
    pass


def get_strategy_name(project: Project) -> str:
    return project.config.strategy or DEFAULT_STRATEGY


def set_strategy(project: Project, name: str) -> None:
    """Select the query strategy `name`, which takes effect at the next retraining."""
    parse_strategy(name)
    project.update_config(strategy=name)


def get_training_labels(project: Project, index: ItemIndex) -> IntArray:
    """Return consensus label indices by item id, with `NO_LABEL` for check sample items."""
    return np.where(check_sample.get_held_out_mask(project, index), NO_LABEL, index.label)


def prepare_job(project: Project) -> RetrainingJob:
    """Build a retraining job.

    Raise `NoTrainingDataError` if the active version has all current labels.
    """
    extend_sample(project)
    index = project.index
    return _build_job(
        project, index, _build_labelled_set(project, index, project.get_model().version)
    )


def prepare_migration_job(project: Project, version: int) -> RetrainingJob:
    """Build a job from the labels that `version` of another pack was trained on, or from all labels
    if that is unrecorded, as in a reviewer's copy.
    """
    index = project.index
    labelled_set = _build_labelled_set(project, index, version)
    trained_rows = np.flatnonzero(labelled_set.batches == VERIFIED_BATCH_ID)
    return _build_job(
        project,
        index,
        labelled_set.select_rows(trained_rows) if len(trained_rows) else labelled_set,
    )


def _build_job(project: Project, index: ItemIndex, labelled_set: LabelledSet) -> RetrainingJob:
    model = project.get_model()
    if not len(labelled_set.ids):
        raise NoTrainingDataError("There are no labels to learn from.")
    content = "\0".join([get_strategy_name(project), *labelled_set.texts]).encode(errors="replace")
    answer_sets = collect_answer_sets(project, check_sample.get_held_out_mask(project, index))
    content += model.codebook_digest + serialise_answer_sets(answer_sets)
    digest = blake2b(
        content + labelled_set.labels.astype("<i2").tobytes(), digest_size=16
    ).hexdigest()
    records = project.read(versions.read_versions, model.manifest.id)
    if any(
        version_record.number == model.version and version_record.report["digest"] == digest
        for version_record in records
    ):
        raise NoTrainingDataError(
            "There is nothing new to learn since version {number}.", number=model.version
        )
    check_ids = _find_overlapping_check_ids(
        index,
        np.flatnonzero(check_sample.get_held_out_mask(project, index)),
        labelled_set.ids,
    )
    check_texts = [item.model_input for item in project.get_items(check_ids)]
    query_strategy = parse_strategy(get_strategy_name(project))
    return RetrainingJob(
        model,
        query_strategy,
        labelled_set,
        _build_unlabelled_pool(project, index),
        check_texts,
        digest,
        answer_sets,
        project.read(versions.read_inherited_weights, model.version),
    )


def _build_labelled_set(project: Project, index: ItemIndex, active_version: int) -> LabelledSet:
    """Collect the trainable labels.

    A batch is the new labels of one reviewer, or of one import with no reviewer.
    """
    state, labels = read_label_training_state(project, index), get_training_labels(project, index)
    trainable_mask = (labels != NO_LABEL) & ~state.get_status_mask(
        TrainingStatus.QUARANTINED, labels
    )
    ids, texts = get_corrected_inputs(project, np.flatnonzero(trainable_mask))
    sources = np.column_stack(
        [index.reviewer_set_index[ids], index.import_id[ids] * (index.reviewer_set_index[ids] == 0)]
    )
    batches = VERIFIED_BATCH_ID + 1 + np.unique(sources, axis=0, return_inverse=True)[1]
    batches[state.get_validated_mask(labels, active_version)[ids]] = VERIFIED_BATCH_ID
    return LabelledSet(ids, texts, labels[ids], batches, state.get_relabelled_mask(labels)[ids])


def _find_overlapping_check_ids(
    index: ItemIndex, check_ids: IntArray, labelled_ids: IntArray
) -> IntArray:
    """Return the `check_ids` that may be near-duplicates of `labelled_ids`.

    An unscored item's group is unknown.
    """
    if (index.stage[labelled_ids] == ScoringStage.UNREAD).any():
        return check_ids
    unscored_mask = index.stage[check_ids] == ScoringStage.UNREAD
    return np.compress(
        unscored_mask | np.isin(index.group[check_ids], index.group[labelled_ids]), check_ids
    )


def _build_unlabelled_pool(project: Project, index: ItemIndex) -> UnlabelledPool:
    """Collect the undecided items nearest the threshold, those with a pseudo-label, and a random
    sample.
    """
    model = project.get_model()
    eligible_mask = (
        index.present & (index.status == ConsensusStatus.UNDECIDED) & ~index.group_answered
    )
    ids = np.flatnonzero(eligible_mask & (~check_sample.get_held_out_mask(project, index)))
    weights = np.zeros(len(index))
    weights[ids] = sample_pool_weights(len(ids), np.random.default_rng(model.version))
    nearest_ids = select_top_k(
        ids, -np.abs(index.risk[ids] - model.thresholds.predict), _SHORTLIST_SIZE
    )
    is_pseudo_labelled = np.isin(
        ids, np.array(list(project.read(training_state.read_pseudo_labels)), dtype=np.int64)
    )
    pseudo_labelled_ids = ids[is_pseudo_labelled]
    items = project.get_items(
        np.unique(np.concatenate([np.flatnonzero(weights), nearest_ids, pseudo_labelled_ids]))
    )
    pool_ids = np.array([item.id for item in items], dtype=np.int64)
    return UnlabelledPool(
        pool_ids,
        [item.model_input for item in items],
        weights[pool_ids],
        np.isin(pool_ids, pseudo_labelled_ids),
    )


def record_result(project: Project, job: RetrainingJob, result: RetrainingResult) -> VersionSummary:
    """Store `result` as a version.

    Raise `StaleResultError` if the model changed or items were deleted while `job` ran.
    """
    with project.lock:
        index, model = project.index, project.get_model()
        ids = np.array([*job.labelled_set.ids, *result.pseudo_labels, *result.query_ids])
        if (
            model.fingerprint != job.model.fingerprint
            or ids.max() >= len(index)
            or not index.present[ids].all()
        ):
            raise StaleResultError("The project changed during the retraining, which was dropped.")
        state = read_label_training_state(project, index)
        report = {
            "verdict": result.validation_outcome,
            "tested": result.tested_count,
            "held": len(result.quarantined_ids),
            "pseudo_labels": len(result.pseudo_labels),
            "replaces": model.version,
            "digest": job.digest,
            "inherits": job.inherited_weights is not None,
            # The versions whose labels are in quarantine, and so were not learnt.
            "excluded": np.unique(
                state.version[state.status == TrainingStatus.QUARANTINED]
            ).tolist(),
        }
        with project.transaction() as transaction:
            version_record = versions.add_version(
                transaction, model.manifest.id, result.label_count, report, result.weights
            )
            training_state.write_training_statuses(
                transaction, _build_status_rows(job, result, state, version_record.number)
            )
            if version_record.promoted:
                withdrawn_mask = (state.label != NO_LABEL) & (index.label == NO_LABEL)
                training_state.delete_training_statuses(transaction, np.flatnonzero(withdrawn_mask))
                training_state.replace_pseudo_labels(transaction, result.pseudo_labels)
                training_state.write_query_ids(transaction, result.query_ids)
    return build_version_summary(version_record, project.get_model().version)


def _build_status_rows(
    job: RetrainingJob, result: RetrainingResult, state: LabelTrainingState, version_number: int
) -> list[training_state.TrainingStatusRow]:
    labelled_set = job.labelled_set
    ids, labels = labelled_set.ids, labelled_set.labels
    confirmed_mask = (state.status[ids] == TrainingStatus.CONFIRMED) & (state.label[ids] == labels)
    status, update_mask = TrainingStatus.TRAINED, labelled_set.batches != VERIFIED_BATCH_ID
    if result.weights is None:
        status, update_mask = (
            TrainingStatus.QUARANTINED,
            np.isin(ids, result.quarantined_ids) & ~confirmed_mask,
        )
    label_names = job.model.task.labels
    rows = zip(ids[update_mask].tolist(), labels[update_mask].tolist(), strict=True)
    return [
        (item_id, label_names[label_index], int(status), version_number)
        for item_id, label_index in rows
    ]


def retrain_model(project: Project, progress: ProgressCallback = ignore_progress) -> VersionSummary:
    """Prepare, run and record one retraining in the calling process."""
    job = prepare_job(project)
    return record_result(project, job, job.train_adapter(progress))
