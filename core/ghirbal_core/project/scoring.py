"""Scoring a project's items into its index, highest risk first."""

from dataclasses import dataclass, replace

import numpy as np

from ghirbal_core.domain.codebook import format_probability_column
from ghirbal_core.inference.dialect import get_levantine_mask
from ghirbal_core.inference.scoring_model import ENCODER_BATCH_SIZE, ScoringModel
from ghirbal_core.project.item_index import (
    NO_GROUP,
    ItemAttributes,
    ItemIndex,
    ScoreBatch,
    ScoringStage,
    select_top_k,
)
from ghirbal_core.project.project import Project
from ghirbal_core.store.items import SerialisedItems
from ghirbal_models.normalise import compute_group_key
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import (
    BoolArray,
    IntArray,
    RiskQueue,
    TextFeatures,
    compute_threat_levels,
)

FIRST_BATCH_SIZE = 1024  # a new project has nothing to show until these are scored
QUICK_BATCH_SIZE = 4096
_UNDRAFTED_PRIORITY = 0.1


def get_text_group(normalised_text: str) -> int:
    """Return the group key of `normalised_text`, or `NO_GROUP` if it has no letters."""
    return (
        compute_group_key(normalised_text) if any(map(str.isalpha, normalised_text)) else NO_GROUP
    )


@dataclass(frozen=True)
class ScoringJob:
    """A batch of items to score. Picklable, so that a worker process can run it.

    At the stage `UNREAD` it computes draft scores, from the cheapest members alone.
    """

    model: ScoringModel
    items: SerialisedItems
    stage: ScoringStage
    has_unread: bool

    def compute_scores(self) -> ScoreBatch:
        items = self.items.deserialise_items()
        texts = [self.model.task.normalise_input(item.model_input) for item in items]
        is_draft = self.stage == ScoringStage.UNREAD
        # A draft only orders the items, so it skips the further questions.
        model = replace(self.model, questions=()) if is_draft else self.model
        if is_draft:
            features = TextFeatures(texts, self.model.pack.compute_draft_features(texts), None)
        elif self.stage == ScoringStage.FINAL:
            features = self.model.compute_final_features(texts)
        else:
            features = self.model.compute_features(texts, final=False)
        scores, attributes = model.score_features(features), None
        if self.has_unread and not is_draft:
            groups = np.array([get_text_group(text) for text in texts], dtype=np.int64)
            attributes = ItemAttributes(groups, get_levantine_mask(self.model, features))
        ids = np.array([item.id for item in items], dtype=np.int64)
        return ScoreBatch(
            ids,
            self.model.fingerprint,
            self.stage,
            scores.risk,
            scores.spread,
            scores.signals,
            attributes,
            compute_threat_levels(scores.signals, self.model.signal_thresholds),
            {
                format_probability_column(None, label): scores.probabilities[:, label_index]
                for label_index, label in enumerate(self.model.task.labels)
            }
            | model.get_answer_probabilities(scores),
            scores.queue <= RiskQueue.CLEARED if is_draft else None,
        )


def sync_index_with_model(project: Project) -> tuple[ScoringModel, ItemIndex]:
    """Mark scores from earlier models as stale. Return the active model and the index."""
    model = project.get_model()
    model_fingerprint = model.fingerprint
    with project.lock:
        project.index.switch_model(model_fingerprint)
        return model, project.index


def build_scoring_job(
    project: Project, model: ScoringModel, ids: IntArray, stage: ScoringStage
) -> ScoringJob:
    has_unread = bool((project.index.stage[ids] == ScoringStage.UNREAD).any())
    return ScoringJob(model, project.get_serialised_items(ids), stage, has_unread)


def store_scores(project: Project, score_batch: ScoreBatch) -> None:
    with project.lock:
        project.index.set_scores(score_batch)


def get_pending_mask(index: ItemIndex) -> BoolArray:
    """Return a mask of the items whose score is missing, provisional or stale."""
    pending_mask: BoolArray = index.present & (
        index.stale | (index.stage != ScoringStage.FINAL.value)
    )
    return pending_mask


def find_ids_to_draft(project: Project) -> IntArray:
    """Return the unread items that await a draft score.

    Drafts pay off only for a large backlog, and cannot reproduce the inputs of an adapter.
    """
    index = project.index
    unread_mask = index.present & (index.stage == ScoringStage.UNREAD.value)
    if np.count_nonzero(unread_mask) > QUICK_BATCH_SIZE and index.stage.any():
        model = project.get_model()
        if (
            model.manifest.has_draft_layer
            and not model.weights
            and model.pack.supports_task(model.task)
            and model.is_trained
        ):
            return np.flatnonzero(unread_mask & np.isnan(index.draft_risk))
    return np.empty(0, dtype=np.int64)


def get_next_scoring_job(project: Project, *, encode_first: bool) -> ScoringJob | None:
    """Return the next job, unscored items first.

    Alternate `encode_first` so that neither encoding nor rescoring starves.
    """
    model, index = sync_index_with_model(project)
    if len(ids := find_ids_to_draft(project)):
        return build_scoring_job(project, model, ids[:QUICK_BATCH_SIZE], ScoringStage.UNREAD)
    unscored_ids = np.flatnonzero(index.present & (index.stage == ScoringStage.UNREAD.value))
    if len(unscored_ids):
        stage = ScoringStage.PROVISIONAL if model.manifest.has_encoder else ScoringStage.FINAL
        batch_size = QUICK_BATCH_SIZE if index.stage.any() else FIRST_BATCH_SIZE
        # An item with no draft comes after the likely ones, and before the unlikely ones.
        priorities = np.nan_to_num(
            index.draft_risk[unscored_ids].astype(np.float32), nan=_UNDRAFTED_PRIORITY
        )
        ids = np.sort(select_top_k(unscored_ids, priorities, batch_size))
        return build_scoring_job(project, model, ids, stage)
    provisional_mask = index.stage == ScoringStage.PROVISIONAL.value
    jobs = [
        (index.stale & ~provisional_mask, QUICK_BATCH_SIZE // 2, ScoringStage.FINAL),
        (index.stale & provisional_mask, QUICK_BATCH_SIZE, ScoringStage.PROVISIONAL),
    ]
    # Of the two rescoring jobs, the one that contains the highest-risk item runs first.
    jobs.sort(key=lambda job: -np.max(index.risk, where=job[0], initial=-1))
    jobs.insert(
        0 if encode_first else 2, (provisional_mask, ENCODER_BATCH_SIZE, ScoringStage.FINAL)
    )
    for pending_mask, batch_size, stage in jobs:
        if len(ids := np.flatnonzero(pending_mask)):
            return build_scoring_job(
                project, model, select_top_k(ids, index.risk[ids], batch_size), stage
            )
    return None


def finish_scoring(project: Project, progress: ProgressCallback = ignore_progress) -> ItemIndex:
    """Compute the final score of every item, in the calling process."""
    model, index = sync_index_with_model(project)
    for ids in iter_batches(
        np.flatnonzero(get_pending_mask(index)), QUICK_BATCH_SIZE // 2, progress
    ):
        store_scores(
            project, build_scoring_job(project, model, ids, ScoringStage.FINAL).compute_scores()
        )
    return project.index
