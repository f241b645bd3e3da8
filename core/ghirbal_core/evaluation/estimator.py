"""Prevalence and recall in a project, for any label and any selection of its posts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ghirbal_core.annotation.check_drawing import (
    ItemSelection,
    can_sample,
    count_missing_answers,
    get_import_ids_by_uuid,
    select_population_ids,
)
from ghirbal_core.annotation.check_sample import fill_missing_keys, get_check_sample
from ghirbal_core.annotation.read_labels import get_population_mask, get_read_labels
from ghirbal_core.domain.check_draw import DrawKind
from ghirbal_core.domain.codebook import format_probability_column
from ghirbal_core.project.item_index import ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_models.metrics.prevalence import (
    MIN_SAMPLE_SIZE,
    UNSAMPLED_STRATUM,
    PrevalenceEstimate,
    SampledPopulation,
    assign_score_bins,
    estimate_prevalence,
    reconcile_estimates,
)
from ghirbal_models.metrics.sample_design import compute_inclusion_probabilities
from ghirbal_models.utils.scores import NO_LABEL, BoolArray, FloatArray, IntArray

_TARGET_SAMPLE_SIZE = MIN_SAMPLE_SIZE * 4 // 3  # leaves room for answers of "can't tell"


@dataclass(frozen=True)
class LabelEstimates:
    """The totals in `by_label` sum to that of `overall`."""

    overall: PrevalenceEstimate  # all flagged labels together
    by_label: Mapping[str, PrevalenceEstimate]  # each flagged label


@dataclass(frozen=True)
class SelectionEstimator:
    """Estimates for the posts `ids`. The other arrays have one value for each of them."""

    project: Project
    ids: IntArray
    population: SampledPopulation
    labels: IntArray  # those that count as answers
    score_bins_by_label: Mapping[str, IntArray]  # empty if only one label is flagged

    def select_rows(self, rows: IntArray) -> SelectionEstimator:
        return SelectionEstimator(
            self.project,
            self.ids[rows],
            self.population.select_rows(rows),
            self.labels[rows],
            {label: score_bins[rows] for label, score_bins in self.score_bins_by_label.items()},
        )

    def estimate_labels(self) -> LabelEstimates:
        task, overall = self.project.task, self.estimate_label()
        if not self.score_bins_by_label:
            return LabelEstimates(overall, dict.fromkeys(task.flagged, overall))
        parts = [
            _estimate_positives(
                self.project,
                replace(self.population, score_bins=score_bins),
                self.labels == task.get_label_index(label),
            )
            for label, score_bins in self.score_bins_by_label.items()
        ]
        return LabelEstimates(
            overall, dict(zip(task.flagged, reconcile_estimates(overall, parts), strict=True))
        )

    def estimate_label(self, label: str | None = None) -> PrevalenceEstimate:
        """Estimate `label`, or all flagged labels together if it is None."""
        task = self.project.task
        if label in task.flagged:
            return self.estimate_labels().by_label[label]
        label_indices = task.flagged_indices if label is None else [task.get_label_index(label)]
        is_positive = np.isin(self.labels, label_indices, kind="sort")  # the faster for few values
        return _estimate_positives(self.project, self.population, is_positive)

    def count_needed_answers(self, sample_size: int | None = None) -> int:
        """Return how many more answers give a figure, or a sample of `sample_size`.

        It is 0 if there is a figure already, or if no answers would help.
        """
        if not can_sample(self.project):
            return 0
        if sample_size is not None:
            return count_missing_answers(self.project, self.ids, sample_size)
        if not len(self.ids) or self.estimate_label().total:
            return 0
        sample_size = _TARGET_SAMPLE_SIZE
        while not (count := count_missing_answers(self.project, self.ids, sample_size)):
            if sample_size >= len(self.ids):
                break
            sample_size *= 2
        return count


@dataclass(frozen=True)
class ProjectEstimator:
    """A snapshot of a project's labels and check sample, so its figures agree with each other.

    A selection must not depend on labels or scores; a period, platform or topic does not.
    """

    project: Project
    population_mask: BoolArray  # by item id, like `population` and `labels`
    _all_ids: SelectionEstimator

    @property
    def population(self) -> SampledPopulation:
        return self._all_ids.population

    @property
    def labels(self) -> IntArray:
        """The labels that count as answers."""
        return self._all_ids.labels

    def _select_posts(self, selection: ItemSelection) -> SelectionEstimator:
        return self._all_ids.select_rows(select_population_ids(self.population_mask, selection))

    def estimate_labels(self, selection: ItemSelection = None) -> LabelEstimates:
        return self._select_posts(selection).estimate_labels()

    def estimate_label(
        self, label: str | None = None, selection: ItemSelection = None
    ) -> PrevalenceEstimate:
        return self._select_posts(selection).estimate_label(label)

    def count_needed_answers(
        self, selection: ItemSelection = None, sample_size: int | None = None
    ) -> int:
        return self._select_posts(selection).count_needed_answers(sample_size)

    def estimate_outcome(
        self,
        is_positive: BoolArray,
        selection: ItemSelection = None,
        scores: FloatArray | None = None,
        is_known: BoolArray | None = None,
    ) -> PrevalenceEstimate:
        """Estimate any property of posts, such as an option of a further question.

        The arrays are indexed by item id. `scores` predict `is_positive` (default: the risk).
        `is_known` marks the posts whose `is_positive` a person has decided (default: those read).
        """
        ids = select_population_ids(self.population_mask, selection)
        population = self.population.select_rows(ids)
        if scores is not None:
            population = replace(population, score_bins=assign_score_bins(scores[ids]))
        if is_known is not None:
            population = replace(population, is_known=population.is_known & is_known[ids])
        return _estimate_positives(self.project, population, is_positive[ids])


def _estimate_positives(
    project: Project, population: SampledPopulation, is_positive: BoolArray
) -> PrevalenceEstimate:
    estimate = estimate_prevalence(population, is_positive)
    return estimate if can_sample(project) else replace(estimate, total=None)


def _assign_bins(
    project: Project, index: ItemIndex, ids: IntArray, scores: FloatArray, label_indices: list[int]
) -> IntArray:
    """Bin the `scores` of `ids`, with cross-validated ones for texts that were trained on."""
    bins = assign_score_bins(scores)
    if held_out := project.get_model().held_out_scores:
        rows = np.flatnonzero(index.group_answered[ids])
        bins[rows] = assign_score_bins(
            held_out.replace_scores(scores[rows], index.group[ids[rows]], label_indices)
        )
    return bins


def _assign_label_bins(
    project: Project, index: ItemIndex, ids: IntArray, risk: FloatArray
) -> dict[str, IntArray]:
    """Bin each flagged label's own probability, or the `risk` of an item that awaits rescoring."""
    task, bins_by_label = project.task, {}
    for label in task.flagged if len(task.flagged) > 1 else ():
        scores = index.get_probabilities(format_probability_column(None, label), ids)
        bins_by_label[label] = _assign_bins(
            project,
            index,
            ids,
            np.where(np.isnan(scores), risk, scores),
            [task.get_label_index(label)],
        )
    return bins_by_label


def _build_for_ids(project: Project, index: ItemIndex, ids: IntArray) -> SelectionEstimator:
    read_labels = get_read_labels(project, index)
    draws = get_check_sample(project, index).draws
    probabilities, fractions = compute_inclusion_probabilities(
        [ordered_draw for _, ordered_draw in draws], read_labels.is_answered
    )
    import_ids, item_import_ids = get_import_ids_by_uuid(project), index.import_id[ids]
    strata = np.full(
        max([int(item_import_ids.max(initial=0)), *import_ids.values()]) + 1,
        UNSAMPLED_STRATUM,
        dtype=np.int32,
    )
    for stratum, ((draw, _), fraction) in enumerate(zip(draws, fractions, strict=True), 1):
        if draw.kind == DrawKind.AUTOMATIC and fraction:
            strata[[import_ids[uuid] for uuid in draw.import_uuids if uuid in import_ids]] = stratum
    risk, labels = index.risk[ids], read_labels.labels[ids]
    population = SampledPopulation(
        _assign_bins(project, index, ids, risk, list(project.task.flagged_indices)),
        fill_missing_keys(index.group[ids], ids),
        labels != NO_LABEL,
        probabilities[ids],
        strata[item_import_ids],
    )
    return SelectionEstimator(
        project, ids, population, labels, _assign_label_bins(project, index, ids, risk)
    )


def build_estimator(project: Project) -> ProjectEstimator:
    index = project.index
    all_ids = _build_for_ids(project, index, np.arange(len(index)))
    return ProjectEstimator(project, get_population_mask(project, index), all_ids)


def build_selection_estimator(project: Project, selection: ItemSelection) -> SelectionEstimator:
    """Cheaper than `build_estimator` for one selection, since it bins only the posts in it."""
    index = project.index
    return _build_for_ids(
        project, index, select_population_ids(get_population_mask(project, index), selection)
    )


def count_reference_items(project: Project) -> int:
    """Return the number of posts that estimates leave out because they arrived labelled."""
    index = project.index
    return int(np.count_nonzero(index.present & ~get_population_mask(project, index)))
