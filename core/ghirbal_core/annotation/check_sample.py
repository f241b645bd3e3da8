"""The check sample: items drawn at random, labelled blind and held out from training.

`ghirbal_models.metrics.sample_design` describes the design.
"""

from dataclasses import dataclass

import numpy as np

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.check_draw import CheckDraw, DrawKind
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.grouping import get_group_keys
from ghirbal_core.project.item_index import ALL_IDS, NO_GROUP, ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.store import check_draws
from ghirbal_models.metrics.sample_design import SampleDraw
from ghirbal_models.utils.scores import BoolArray, IntArray

_GOLDEN_RATIO_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class CheckSample:
    """The draws, oldest first, and masks by item id. The rows of a `SampleDraw` are item ids."""

    draws: list[tuple[CheckDraw, SampleDraw]]
    is_sampled: BoolArray
    is_held_out: BoolArray
    is_requested: BoolArray


def get_check_sample(project: Project, index: ItemIndex) -> CheckSample:
    return project.get_cached(_load_check_sample, index, ChangeKind.CHECK_SAMPLE | ChangeKind.ITEMS)


def _load_check_sample(project: Project, index: ItemIndex) -> CheckSample:
    sample = CheckSample([], *np.zeros((3, len(index)), dtype=bool))
    for draw in project.read(check_draws.read_draws, len(index)):
        sample.draws.append((draw, order_draw(project, draw)))
        sample.is_sampled[draw.item_ids] = True
        sample.is_held_out[draw.item_ids[draw.is_held_out]] = True
        sample.is_requested[draw.item_ids] |= draw.kind == DrawKind.REQUESTED
    return sample


def order_draw(project: Project, draw: CheckDraw) -> SampleDraw:
    text_keys = fill_missing_keys(get_group_keys(project, draw.item_ids), draw.item_ids)
    return SampleDraw.from_rows(draw.item_ids, draw.rates, text_keys)


def fill_missing_keys(group_keys: IntArray, ids: IntArray | None = None) -> IntArray:
    """Return `group_keys` with a hash of the item id in place of `NO_GROUP`.

    `ids` defaults to the row indices.
    """
    rows, group_keys = np.flatnonzero(group_keys == NO_GROUP), group_keys.copy()
    hashes = (rows if ids is None else ids[rows]).astype(np.uint64) * _GOLDEN_RATIO_MULTIPLIER
    hashes = (hashes ^ (hashes >> np.uint64(29))) * _GOLDEN_RATIO_MULTIPLIER
    group_keys[rows] = hashes.view(np.int64)
    return group_keys


def get_held_out_mask(project: Project, index: ItemIndex) -> BoolArray:
    """Return a mask by item id of the items that no model may be trained on."""
    return get_check_sample(project, index).is_held_out


def get_hidden_score_mask(
    project: Project, index: ItemIndex, ids: IntArray | slice = ALL_IDS
) -> BoolArray:
    """Return a mask over `ids` of the items whose scores must not be shown or leak through a filter
    or sort: the sampled items that are neither labelled nor repeats.
    """
    if not project.shows_scores:
        return index.present[ids]
    status = index.status[ids]
    is_repeat = index.group_answered[ids] & (status == ConsensusStatus.UNDECIDED.value)
    is_sampled = get_check_sample(project, index).is_sampled[ids]
    return np.asarray(is_sampled & (status != ConsensusStatus.LABELLED.value) & ~is_repeat)
