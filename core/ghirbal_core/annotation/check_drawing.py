"""Drawing the check sample, and the order in which it is answered."""

from collections.abc import Iterable, Sequence

import numpy as np

from ghirbal_core.annotation.check_sample import (
    CheckSample,
    fill_missing_keys,
    get_check_sample,
    order_draw,
)
from ghirbal_core.annotation.read_labels import (
    get_population_mask,
    get_read_labels,
    get_reference_mask,
)
from ghirbal_core.annotation.training_status import read_label_training_state
from ghirbal_core.domain.check_draw import CheckDraw, DrawKind
from ghirbal_core.project.grouping import get_group_keys
from ghirbal_core.project.item_index import ItemIndex, ScoringStage
from ghirbal_core.project.project import Project
from ghirbal_core.store import check_draws
from ghirbal_models.metrics.sample_design import (
    MIN_PREFIX_LENGTH,
    SampleDraw,
    SamplingFrame,
    compute_default_sample_size,
    hash_to_unit_interval,
)
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, IntArray
from ghirbal_resources.messages import GhirbalError

MIN_REFERENCE_ITEMS = 1000  # a smaller labelled file is all needed for training
REFERENCE_RATE = 0.1
# Small imports wait until their unread items reach this count and this share of the project.
MIN_UNREAD_ITEMS = 200
MIN_UNREAD_SHARE = 0.03

type ItemSelection = BoolArray | IntArray | None  # a mask by item id, item ids, or all items


def select_population_ids(population_mask: BoolArray, selection: ItemSelection) -> IntArray:
    """Return the ids that are in both arguments, in ascending order."""
    if selection is None:
        return np.flatnonzero(population_mask)
    ids = np.flatnonzero(selection) if selection.dtype == bool else np.sort(selection)
    ids = ids[ids < len(population_mask)]
    return np.asarray(ids[population_mask[ids]])


def can_sample(project: Project) -> bool:
    """Return False for a reviewer's copy, whose items are not a random part of the project."""
    return not project.config.assigned_to


def extend_sample(project: Project, *, include_small_imports: bool = False) -> None:
    """Sample each new import once.

    Unlabelled imports wait for their scores, which set the rates.
    """
    if not can_sample(project):
        return
    index = project.index
    _draw_from_reference_imports(project, index)
    ids = _find_unsampled_ids(project, index, include_small_imports)
    if len(ids) and (include_small_imports or (index.stage[ids] != ScoringStage.UNREAD).all()):
        _store_draw(project, _plan_automatic_draw(project, index, ids))


def has_unsampled_items(project: Project) -> bool:
    return can_sample(project) and len(_find_unsampled_ids(project, project.index, True)) > 0


def has_check_answers(project: Project) -> bool:
    """Return whether the sample has any label that an estimate could use."""
    index = project.index
    return can_sample(project) and any(
        (index.label[draw.item_ids] != NO_LABEL).any()
        for draw, _ in get_check_sample(project, index).draws
        if draw.kind != DrawKind.REFERENCE
    )


def request_answers(project: Project, answer_count: int, selection: ItemSelection = None) -> None:
    """Put `answer_count` unanswered texts from `selection` at the head of the Check queue."""
    if not can_sample(project):
        raise GhirbalError(
            "The check sample is drawn in the main project, not in a reviewer's copy."
        )
    if answer_count < 1:
        raise GhirbalError(
            "The number of answers must be at least 1; got {count}.", count=answer_count
        )
    extend_sample(project, include_small_imports=True)
    index = project.index
    ids = select_population_ids(get_population_mask(project, index), selection)
    is_answered = get_read_labels(project, index).is_answered[ids]
    if not is_answered.all():
        frame = SamplingFrame.from_posts(_get_text_keys(project, ids), index.risk[ids])
        rows, rates = frame.draw_sample(answer_count, is_answered)
        _store_draw(
            project, CheckDraw(DrawKind.REQUESTED, (), ids[rows], rates, ~is_answered[rows])
        )


def count_missing_answers(project: Project, ids: IntArray, sample_size: int) -> int:
    """Return how many answers `request_answers` needs for `sample_size` texts from `ids`."""
    index = project.index
    is_answered = get_read_labels(project, index).is_answered
    draws = get_check_sample(project, index).draws
    unsampled_ids = _find_unsampled_ids(project, index, True)
    if len(unsampled_ids) and (index.stage[unsampled_ids] != ScoringStage.UNREAD).all():
        draw = _plan_automatic_draw(project, index, unsampled_ids)
        draws = [*draws, (draw, order_draw(project, draw))]
    frame = SamplingFrame.from_posts(fill_missing_keys(index.group[ids], ids), index.risk[ids])
    missing_ids = ids[frame.find_unanswered_rows(sample_size, is_answered[ids])]
    missing_ids = np.concatenate([missing_ids, _get_opening_ids(draws, is_answered)])
    return len(np.unique(fill_missing_keys(index.group[missing_ids], missing_ids)))


def get_pending_check_ids(project: Project, index: ItemIndex) -> IntArray:
    """Return one item for each unanswered text of the sample, in the order of answering.

    First come the texts that make a draw usable, then requested draws, newest first. The other
    draws are interleaved, so that each is answered to the same fraction.
    """
    sample = get_check_sample(project, index)
    if not sample.draws:
        return np.zeros(0, dtype=np.int64)
    is_answered = get_read_labels(project, index, sample.is_sampled).is_answered
    id_arrays, priorities = (
        [opening_ids := _get_opening_ids(sample.draws, is_answered)],
        [np.full(len(opening_ids), -np.inf)],
    )
    for draw_index, (draw, ordered_draw) in enumerate(sample.draws):
        offsets = ordered_draw.find_unanswered_offsets(is_answered)
        id_arrays.append(ordered_draw.rows[offsets])
        precedence = draw_index + 1 if draw.kind == DrawKind.REQUESTED else 0
        priorities.append(ordered_draw.positions[offsets] - precedence)
    ids = np.concatenate(id_arrays)[np.argsort(np.concatenate(priorities), kind="stable")]
    first_rows = np.unique(fill_missing_keys(index.group[ids], ids), return_index=True)[1]
    return np.asarray(ids[np.sort(first_rows)])


def get_import_ids_by_uuid(project: Project) -> dict[str, int]:
    return {record.uuid: record.id for record in project.get_imports()}


def _get_opening_ids(
    draws: Sequence[tuple[CheckDraw, SampleDraw]], is_answered: BoolArray
) -> IntArray:
    """Return the items that automatic draws lack for an answered prefix."""
    id_arrays: list[IntArray] = [np.zeros(0, dtype=np.int64)]
    for draw, ordered_draw in draws:
        if (
            draw.kind == DrawKind.AUTOMATIC
            and draw.import_uuids
            and not ordered_draw.find_answered_fraction(is_answered)
        ):
            offsets = ordered_draw.find_unanswered_offsets(is_answered)
            opening_offsets = np.intersect1d(offsets, ordered_draw.text_offsets[:MIN_PREFIX_LENGTH])
            id_arrays.append(ordered_draw.rows[opening_offsets])
    return np.concatenate(id_arrays)


def _get_undrawn_mask(
    project: Project, index: ItemIndex, sample: CheckSample, kind: DrawKind
) -> BoolArray:
    """Return a mask by item id of the finished imports that have no draw of `kind`."""
    drawn_uuids = {
        uuid for draw, _ in sample.draws if draw.kind == kind for uuid in draw.import_uuids
    }
    import_ids = [
        import_id
        for uuid, import_id in get_import_ids_by_uuid(project).items()
        if uuid not in drawn_uuids
    ]
    return np.isin(index.import_id, import_ids, kind="sort") & index.present


def _find_unsampled_ids(
    project: Project, index: ItemIndex, include_small_imports: bool
) -> IntArray:
    """Return the population's items in imports that have unread items and no automatic draw."""
    population_mask = get_population_mask(project, index)
    mask = population_mask & _get_undrawn_mask(
        project, index, get_check_sample(project, index), DrawKind.AUTOMATIC
    )
    if not mask.any():
        return np.flatnonzero(mask)
    unread_ids = np.flatnonzero(mask & (get_read_labels(project, index).labels == NO_LABEL))
    min_count = max(MIN_UNREAD_ITEMS, MIN_UNREAD_SHARE * np.count_nonzero(population_mask))
    if len(unread_ids) < min_count and not include_small_imports:
        return unread_ids[:0]
    return np.flatnonzero(mask & np.isin(index.import_id, np.unique(index.import_id[unread_ids])))


def _plan_automatic_draw(project: Project, index: ItemIndex, ids: IntArray) -> CheckDraw:
    frame = SamplingFrame.from_posts(_get_text_keys(project, ids), index.risk[ids])
    rows, rates = frame.draw_sample(compute_default_sample_size(len(ids)))
    import_uuids = _get_import_uuids(project, np.unique(index.import_id[ids]).tolist())
    return CheckDraw(
        DrawKind.AUTOMATIC,
        import_uuids,
        ids[rows],
        rates,
        ~_get_trained_mask(project, index, ids[rows]),
    )


def _draw_from_reference_imports(project: Project, index: ItemIndex) -> None:
    if np.count_nonzero(mask := get_reference_mask(project, index)) < MIN_REFERENCE_ITEMS:
        return
    mask = mask & _get_undrawn_mask(
        project, index, get_check_sample(project, index), DrawKind.REFERENCE
    )
    import_ids = np.flatnonzero(np.bincount(index.import_id[mask]) >= MIN_REFERENCE_ITEMS)
    if not len(import_ids):
        return
    ids = np.flatnonzero(mask & np.isin(index.import_id, import_ids) & (index.label != NO_LABEL))
    ids = ids[hash_to_unit_interval(_get_text_keys(project, ids)) < REFERENCE_RATE]
    items = project.get_items(ids[~_get_trained_mask(project, index, ids)])
    # Holding out a text that the pack was trained on would cost a label and measure nothing.
    is_seen = project.get_model().pack.get_training_overlap_mask(
        [project.task.normalise_input(item.model_input) for item in items]
    )
    ids = np.array([item.id for item in items], dtype=np.int64)[~is_seen]
    import_uuids = _get_import_uuids(project, import_ids.tolist())
    rates, is_held_out = np.full(len(ids), REFERENCE_RATE), np.ones(len(ids), dtype=bool)
    _store_draw(project, CheckDraw(DrawKind.REFERENCE, import_uuids, ids, rates, is_held_out))


def _get_import_uuids(project: Project, import_ids: Iterable[int]) -> tuple[str, ...]:
    selected_ids = set(import_ids)
    return tuple(
        uuid
        for uuid, import_id in get_import_ids_by_uuid(project).items()
        if import_id in selected_ids
    )


def _get_text_keys(project: Project, ids: IntArray) -> IntArray:
    return fill_missing_keys(get_group_keys(project, ids), ids)


def _get_trained_mask(project: Project, index: ItemIndex, ids: IntArray) -> BoolArray:
    """Return a mask over `ids` of the texts that a version was trained on."""
    trained_ids = np.flatnonzero(read_label_training_state(project, index).label != NO_LABEL)
    return np.isin(_get_text_keys(project, ids), _get_text_keys(project, trained_ids))


def _store_draw(project: Project, draw: CheckDraw) -> None:
    with project.transaction() as transaction:
        check_draws.write_draw(transaction, draw)
