"""Partitioning items among reviewers, with one project file for each reviewer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ghirbal_core.annotation.check_drawing import extend_sample, get_pending_check_ids
from ghirbal_core.annotation.labelling import normalise_reviewer_name
from ghirbal_core.domain.config import ProjectConfig
from ghirbal_core.domain.decisions import ConsensusStatus, get_reviewer_key
from ghirbal_core.domain.records import ASSIGNMENT
from ghirbal_core.project.assignments import get_assigned_mask
from ghirbal_core.project.project import PROJECT_SUFFIX, Project
from ghirbal_core.project.queues import ReviewQueue, assign_queues, get_urgent_mask
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.search.near_duplicates import cluster_items
from ghirbal_core.store import merging, records, reviewers, versions
from ghirbal_core.store.database import translate_io_errors
from ghirbal_core.team.partitioning import order_rows, partition_first_rows, partition_rows
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import GhirbalError


@dataclass(frozen=True)
class SplitPlan:
    """`overlap` is the fraction of items assigned to every reviewer, for measuring agreement.

    A `blind` copy contains no other reviewer's labels and shows no scores.
    """

    reviewers: Sequence[str]
    overlap: float = 0.1
    blind: bool = False
    seed: int = 0
    experts: Sequence[str] | None = None  # None: those that the project lists, or else `author`
    author: str | None = None
    size: int | None = None  # the most posts for each reviewer; None shares all of them out


@dataclass(frozen=True)
class ReviewerCopy:
    reviewer: str
    path: Path
    item_count: int


def get_flagged_or_uncertain_ids(project: Project) -> IntArray:
    """Return the ids of the items that are shared out by default."""
    item_queues = assign_queues(project.index, project.get_model().thresholds)
    is_likely = np.isin(item_queues, [ReviewQueue.FLAGGED, ReviewQueue.UNCERTAIN])
    return np.flatnonzero(is_likely & ~get_assigned_mask(project, project.index))


def _partition_items(
    project: Project,
    plan: SplitPlan,
    ids: IntArray,
    check_ids: IntArray,
    progress: ProgressCallback,
) -> list[IntArray]:
    """Return each reviewer's item ids. With a size, threats and then the likeliest come first."""
    reviewer_count = len(plan.reviewers)
    if plan.size is None:
        groups = cluster_items(project, ids, progress)
        return [
            ids[rows] for rows in partition_rows(groups, reviewer_count, plan.overlap, plan.seed)
        ]
    index = project.index
    check_ranks = np.zeros(len(index), dtype=np.int64)
    check_ranks[check_ids] = np.arange(len(check_ids))
    priorities = np.nan_to_num(index.risk[ids]) + get_urgent_mask(index)[ids]
    ids = ids[order_rows(priorities, check_ranks[ids], np.isin(ids, check_ids))]
    groups = cluster_items(project, ids, progress)
    partitions = partition_first_rows(groups, reviewer_count, plan.overlap, plan.size)
    return [np.sort(ids[rows]) for rows in partitions]


def split_project(
    project: Project,
    output_directory: Path,
    plan: SplitPlan,
    ids: IntArray | None = None,
    progress: ProgressCallback = ignore_progress,
    scope_ids: IntArray | None = None,
) -> list[ReviewerCopy]:
    """Partition the undecided and skipped items of `ids` (default: all) into copies in
    `output_directory`.

    The check sample's unanswered items among `scope_ids` (default: `ids`) are added. With a size,
    items that were shared out before are left out, unless `ids` has no others.
    """
    names = [normalise_reviewer_name(name) for name in plan.reviewers]
    paths = [
        output_directory / f"{project.path.stem} - {_sanitise_file_name(name)}{PROJECT_SUFFIX}"
        for name in names
    ]
    _validate_plan(plan, paths)
    if plan.size:
        finish_scoring(project, progress)
    extend_sample(project)
    index = project.index
    ids = index.ids if ids is None else ids
    scope_ids = ids if scope_ids is None else scope_ids
    ids = ids[np.isin(index.status[ids], [ConsensusStatus.UNDECIDED, ConsensusStatus.SKIPPED])]
    if not len(ids):
        raise GhirbalError("There are no undecided posts to share out.")
    is_assigned = get_assigned_mask(project, index)
    if plan.size and not is_assigned[ids].all():
        ids = ids[~is_assigned[ids]]
    check_ids = get_pending_check_ids(project, index)
    check_ids = check_ids[np.isin(check_ids, scope_ids) & ~is_assigned[check_ids]]
    partitions = _partition_items(project, plan, np.union1d(ids, check_ids), check_ids, progress)
    ids_by_reviewer = dict(zip(names, partitions, strict=True))
    default_experts = project.config.experts or ((plan.author,) if plan.author else ())
    experts = default_experts if plan.experts is None else tuple(plan.experts)
    with translate_io_errors(output_directory):
        output_directory.mkdir(parents=True, exist_ok=True)
    try:
        for completed_count, (name, path) in enumerate(zip(names, paths, strict=True)):
            progress(completed_count, len(names))
            config = replace(project.config, experts=experts, assigned_to=name, is_blind=plan.blind)
            _write_copy(project, path, config, ids_by_reviewer[name])
    except BaseException:
        for path in paths[:completed_count]:
            path.unlink(missing_ok=True)
        raise
    with project.transaction() as transaction:
        project.update_config(experts=experts)
        for name, assigned_ids in ids_by_reviewer.items():
            key = get_reviewer_key(reviewers.register_reviewer(transaction, name))
            records.write_record(transaction, ASSIGNMENT, key, True, plan.author, assigned_ids)
    return [
        ReviewerCopy(name, path, len(ids_by_reviewer[name]))
        for name, path in zip(names, paths, strict=True)
    ]


def _sanitise_file_name(name: str) -> str:
    return re.sub(r"[^\w \-]", "_", name)[:60]


def _validate_plan(plan: SplitPlan, paths: Sequence[Path]) -> None:
    if plan.size is not None and plan.size < 1:
        raise GhirbalError("The size must be 1 or more; got {size}.", size=plan.size)
    if not 0 <= plan.overlap <= 1:
        raise GhirbalError("The overlap must be from 0 to 1; got {overlap}.", overlap=plan.overlap)
    if not paths or len({path.name.casefold() for path in paths}) < len(paths):
        raise GhirbalError("Name one or more reviewers, each of them once.")
    for path in paths:
        if path.exists():  # it may hold a reviewer's work
            raise GhirbalError("{path} exists already. Choose another folder.", path=path)


def _write_copy(project: Project, path: Path, config: ProjectConfig, ids: IntArray) -> None:
    model, blind = project.get_model(), config.is_blind
    with project.create_copy(path, config) as transaction:
        merging.copy_version(transaction, model.version)
        versions.set_active_version(transaction, model.pack.id, model.version)
        merging.copy_items(
            transaction, ids if blind else np.union1d(ids, project.index.labelled_ids)
        )
        if not blind:
            merging.copy_decisions(transaction)
        merging.copy_tombstones(transaction)
