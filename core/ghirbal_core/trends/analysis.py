"""Runs the algorithms of this package over a project's items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ghirbal_core.annotation.check_drawing import select_population_ids
from ghirbal_core.domain.item_filter import NO_FILTER, ItemFilter
from ghirbal_core.evaluation.estimator import build_estimator
from ghirbal_core.project.project import Project
from ghirbal_core.search.campaigns import find_campaigns
from ghirbal_core.trends.deduplication import deduplicate_by_period
from ghirbal_core.trends.drift import detect_shifts
from ghirbal_core.trends.findings import (
    CampaignFinding,
    ClassProfile,
    DriftFinding,
    ThemeFinding,
    TrendAlert,
    TrendAnalysis,
)
from ghirbal_core.trends.periods import NO_PERIOD, PeriodUnit, convert_timestamp_to_date
from ghirbal_core.trends.prevalence import estimate_prevalence_trends
from ghirbal_core.trends.properties import compute_property_shares
from ghirbal_core.trends.queue_shares import compute_shares, compute_shares_by_target
from ghirbal_core.trends.rising_terms import TermRise, TextStream, detect_rises
from ghirbal_core.trends.selection import TrendSelection
from ghirbal_core.trends.snapshot import TrendSnapshot
from ghirbal_core.trends.term_sample import TermSample, load_term_samples
from ghirbal_core.trends.themes import cluster_texts
from ghirbal_core.trends.threats import summarise_threats
from ghirbal_core.trends.typical_words import find_typical_words
from ghirbal_models.text.forms import TextForm
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress
from ghirbal_models.utils.scores import BoolArray, IntArray, RiskQueue

DRIFT_SAMPLE_SIZE = 40_000  # shared among the periods
LABEL_SAMPLE_SIZE = 20_000
QUEUE_SAMPLE_SIZE = 5000
TYPICAL_WORD_COUNT = 12
_EXAMPLE_COUNT = 2
_MAX_RELATED_TERMS = 4
MAX_DESCRIBED_CAMPAIGNS = 10
_CAMPAIGN_SAMPLE_SIZE = 20
_CAMPAIGN_REFERENCE_SIZE = 1000
_CAMPAIGN_WORD_COUNT = 4


def analyse_trends(
    project: Project,
    unit: PeriodUnit | None = None,
    progress: ProgressCallback = ignore_progress,
    item_filter: ItemFilter = NO_FILTER,
    topic_names: Sequence[str] = (),
) -> TrendAnalysis:
    """Return the trends of the items that match `item_filter` and any of `topic_names`, by `unit`.

    Raise `MixedScoresError` unless the active version has scored every item.
    """
    selection = TrendSelection.from_filter(project, item_filter, topic_names, progress)
    snapshot = history = TrendSnapshot.from_project(project, unit, selection.ids, item_filter)
    if len(selection.history_ids) > len(selection.ids):
        # A word can rise on the range's first day, so its baseline precedes the range.
        history = TrendSnapshot.from_project(
            project, snapshot.timeline.unit, selection.history_ids, NO_FILTER
        )
    estimator = build_estimator(project)
    population_ids = select_population_ids(estimator.population_mask, snapshot.ids)
    classes = _sample_classes(project, snapshot)
    row_sets = [
        (snapshot, snapshot.candidate_rows),
        (snapshot, _sample_drift_rows(snapshot)),
        (snapshot, np.concatenate([item_class.sample_rows for item_class in classes])),
        *([] if history is snapshot else [(history, history.candidate_rows)]),
    ]
    candidates, drift_sample, class_sample, *history_samples = load_term_samples(
        project, row_sets, progress
    )
    alerts = _find_alerts(history_samples[0] if history_samples else candidates)
    all_rows_mask = np.ones(len(snapshot.ids), dtype=bool)
    return TrendAnalysis(
        snapshot.timeline.unit,
        snapshot.timeline.periods,
        item_count=len(snapshot.ids),
        excluded_count=int(np.count_nonzero(snapshot.timeline.period_indices == NO_PERIOD)),
        provisional_count=snapshot.provisional_count,
        codebook=project.codebook,
        selection=selection,
        prevalence=estimate_prevalence_trends(estimator, selection, snapshot, progress),
        threats=summarise_threats(estimator, population_ids),
        campaigns=_describe_campaigns(project, snapshot, population_ids, progress),
        shares=compute_shares(snapshot, all_rows_mask, all_rows_mask),
        shares_by_target=compute_shares_by_target(candidates),
        alerts=tuple(alert for alert in alerts if alert.end >= (item_filter.since or alert.end)),
        drifts=tuple(_iter_drifts(drift_sample))[::-1],
        themes=tuple(_iter_themes(candidates)),
        profiles=tuple(_iter_class_profiles(class_sample, classes)),
    )


def _describe_campaigns(
    project: Project, snapshot: TrendSnapshot, ids: IntArray, progress: ProgressCallback
) -> tuple[CampaignFinding, ...]:
    """Return the campaigns among `ids`, the largest of them with their most typical words."""
    has_posts = len(ids) and project.task.form is TextForm.POST
    if not (campaigns := find_campaigns(project, ids, progress) if has_posts else []):
        return ()
    row_sets = [
        snapshot.sample_rows(
            np.searchsorted(snapshot.ids, campaign.item_ids), _CAMPAIGN_SAMPLE_SIZE
        )
        for campaign in campaigns[:MAX_DESCRIBED_CAMPAIGNS]
    ]
    reference_rows = snapshot.sample_rows(np.arange(len(snapshot.ids)), _CAMPAIGN_REFERENCE_SIZE)
    all_rows = np.concatenate([*row_sets, reference_rows])
    (sample,) = load_term_samples(project, [(snapshot, all_rows)], progress)
    word_matrix, starts = sample.terms.word_matrix, np.cumsum([0, *map(len, row_sets)])
    reference = word_matrix[sample.deduplicate_indices(np.arange(starts[-1], len(all_rows)))]
    word_lists = [
        sample.format_terms(
            find_typical_words(word_matrix[start:end], reference, _CAMPAIGN_WORD_COUNT)
        )
        for start, end in pairwise(starts)
    ]
    return tuple(
        CampaignFinding(campaign, word_lists[index] if index < len(word_lists) else ())
        for index, campaign in enumerate(campaigns)
    )


def _find_alerts(candidates: TermSample) -> tuple[TrendAlert, ...]:
    indices = np.flatnonzero(candidates.snapshot.is_monitored[candidates.rows])
    monitored_sample, period_count = (
        candidates.take_rows(indices),
        len(candidates.snapshot.timeline.periods),
    )
    stream = TextStream(
        monitored_sample.terms,
        monitored_sample.period_indices,
        candidates.cluster_ids[indices],
        period_count,
    )
    alerts = (_build_alert(monitored_sample, rise) for rise in detect_rises(stream))
    return tuple(
        sorted((alert for alert in alerts if alert.term), key=lambda alert: not alert.is_ongoing)
    )


def _build_alert(monitored_sample: TermSample, rise: TermRise) -> TrendAlert:
    timeline = monitored_sample.snapshot.timeline
    term = monitored_sample.format_term(rise.column, rise.rows, whole_phrase=True)
    word_columns = [
        column for column in rise.related_columns if column < monitored_sample.terms.word_count
    ]
    related_terms = [
        word
        for word in monitored_sample.format_terms(word_columns[: 2 * _MAX_RELATED_TERMS])
        if word not in term
    ]
    first_timestamp, last_timestamp = timeline.timestamps[monitored_sample.rows[rise.rows[[0, -1]]]]
    return TrendAlert(
        term,
        convert_timestamp_to_date(first_timestamp),
        convert_timestamp_to_date(last_timestamp),
        # The last period may be incomplete, so the one before it counts too.
        is_ongoing=bool(
            monitored_sample.period_indices[rise.rows[-1]] >= len(timeline.periods) - 2
        ),
        count=len(rise.rows),
        expected_count=rise.expected_count,
        p_value=rise.p_value,
        related_terms=tuple(related_terms[:_MAX_RELATED_TERMS]),
        share_history=rise.share_history,
        ids=monitored_sample.get_visible_ids(rise.rows),
    )


def _sample_drift_rows(snapshot: TrendSnapshot) -> IntArray:
    """Sample from all texts, scored or not, so that the result is independent of the model."""
    period_indices, period_count = snapshot.timeline.period_indices, len(snapshot.timeline.periods)
    rows = np.flatnonzero(period_indices != NO_PERIOD)
    rows = rows[np.argsort(period_indices[rows].astype(np.int16), kind="stable")]
    sample_size = min(1000, DRIFT_SAMPLE_SIZE // max(period_count, 1))
    rows_by_period = np.split(
        rows, np.searchsorted(period_indices[rows], np.arange(1, period_count))
    )
    # Deduplicate before sampling, or copies of one text could fill a period's sample.
    distinct_rows = (
        period_rows[deduplicate_by_period(snapshot.group[period_rows], period_indices[period_rows])]
        for period_rows in rows_by_period
    )
    return np.concatenate(
        [snapshot.sample_rows(period_rows, sample_size) for period_rows in distinct_rows]
    )


def _iter_drifts(sample: TermSample) -> Iterator[DriftFinding]:
    distinct_sample = sample.take_rows(
        deduplicate_by_period(sample.cluster_ids, sample.period_indices)
    )
    for shift in detect_shifts(distinct_sample.terms, distinct_sample.period_indices):
        period = sample.snapshot.timeline.periods[shift.period_index]
        yield DriftFinding(
            period,
            shift.auc,
            distinct_sample.format_terms(shift.columns),
            distinct_sample.get_visible_ids(shift.rows),
        )


def _iter_themes(candidates: TermSample) -> Iterator[ThemeFinding]:
    indices = np.flatnonzero(candidates.snapshot.is_pending[candidates.rows])
    pending_sample = candidates.take_rows(candidates.deduplicate_indices(indices))
    for cluster in cluster_texts(pending_sample.terms.word_matrix):
        ids = pending_sample.get_visible_ids(cluster.rows)
        examples = tuple(item.text for item in candidates.project.get_items(ids[:_EXAMPLE_COUNT]))
        yield ThemeFinding(
            pending_sample.format_terms(cluster.columns), len(cluster.rows), examples, ids
        )


@dataclass(frozen=True)
class _ItemClass:
    name: str
    is_predicted: bool
    item_count: int
    sample_rows: IntArray


def _sample_classes(project: Project, snapshot: TrendSnapshot) -> list[_ItemClass]:
    def sample_class(name: str, member_mask: BoolArray, *, is_predicted: bool) -> _ItemClass:
        rows = np.flatnonzero(member_mask)
        sample_rows = snapshot.sample_rows(
            rows, QUEUE_SAMPLE_SIZE if is_predicted else LABEL_SAMPLE_SIZE
        )
        return _ItemClass(name, is_predicted, len(rows), sample_rows)

    return [
        *(
            sample_class(label, snapshot.label == label_index, is_predicted=False)
            for label_index, label in reversed(list(enumerate(project.task.labels)))
        ),
        *(
            sample_class(
                queue.name.lower(),
                ~snapshot.is_labelled & (snapshot.queue == queue),
                is_predicted=True,
            )
            for queue in (RiskQueue.FLAGGED, RiskQueue.UNCERTAIN, RiskQueue.CLEARED)
        ),
    ]


def _iter_class_profiles(
    class_sample: TermSample, classes: Sequence[_ItemClass]
) -> Iterator[ClassProfile]:
    """A label is compared with the other labels, and a queue with the other queues."""
    class_indices = np.repeat(
        np.arange(len(classes)), [len(item_class.sample_rows) for item_class in classes]
    )
    is_predicted = np.array([item_class.is_predicted for item_class in classes])[class_indices]
    word_matrix = class_sample.terms.word_matrix
    for class_index, item_class in enumerate(classes):
        if not item_class.item_count:
            continue
        class_rows = class_sample.deduplicate_indices(np.flatnonzero(class_indices == class_index))
        reference_rows = class_sample.deduplicate_indices(
            np.flatnonzero(
                (class_indices != class_index) & (is_predicted == item_class.is_predicted)
            )
        )
        columns = find_typical_words(
            word_matrix[class_rows], word_matrix[reference_rows], TYPICAL_WORD_COUNT
        )
        properties = compute_property_shares(
            class_sample.project.get_items(class_sample.snapshot.ids[item_class.sample_rows])
        )
        yield ClassProfile(
            item_class.name,
            item_class.is_predicted,
            item_class.item_count,
            properties,
            class_sample.format_terms(columns),
        )
