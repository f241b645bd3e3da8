"""Estimated prevalence over time: overall, and by label, target, topic and platform."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from itertools import chain

import numpy as np

from ghirbal_core.annotation.check_drawing import select_population_ids
from ghirbal_core.domain.codebook import Option, Question
from ghirbal_core.domain.decisions import TARGETS_QUESTION
from ghirbal_core.evaluation.estimator import LabelEstimates, ProjectEstimator
from ghirbal_core.trends.answer_outcomes import iter_answer_outcomes
from ghirbal_core.trends.changes import COMPARISON_SAMPLE_SIZE, ChangeDirection, assess_change
from ghirbal_core.trends.selection import (
    SpanComparison,
    TimeSpan,
    TrendSelection,
    compare_halves,
    compare_with_previous_span,
    find_covered_span,
)
from ghirbal_core.trends.snapshot import TrendSnapshot
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_models.utils.progress import ProgressCallback
from ghirbal_models.utils.scores import BoolArray, IntArray

MAX_PLATFORMS = 20  # a file can name any number


class SeriesKind(StrEnum):
    """The values are those of `trends --json`.

    A topic's or a platform's share is of its own posts. The others are of all selected posts.
    """

    OVERALL = "overall"
    LABEL = "label"
    TARGET = "target"
    ANSWER = "answer"  # an option of another further question
    TOPIC = "topic"
    PLATFORM = "platform"


@dataclass(frozen=True)
class AnswerRequest:
    """The answers to the check sample that one period or span of a series lacks."""

    answer_count: int
    span: TimeSpan


@dataclass(frozen=True)
class PrevalenceSeries:
    kind: SeriesKind
    name: str  # a label, option or platform id, or a topic's name
    whole: PrevalenceEstimate
    by_period: tuple[PrevalenceEstimate, ...]
    by_span: tuple[PrevalenceEstimate, ...]  # earlier and later; empty if there is no comparison
    member_ids: IntArray  # the posts of a topic or platform, or those given a label or option
    option: Option | None = None
    question: Question | None = None
    period_request: AnswerRequest | None = None  # for the latest period with no estimate
    change_request: AnswerRequest | None = None  # for `whole`, or for a clearer `change`

    @property
    def change(self) -> ChangeDirection:
        return assess_change(*self.by_span) if self.by_span else ChangeDirection.UNKNOWN

    def assess_period_change(self, period_index: int) -> ChangeDirection:
        """Compare the period at `period_index` with the one before it."""
        if period_index < 1:
            return ChangeDirection.UNKNOWN
        return assess_change(*self.by_period[period_index - 1 : period_index + 1])


@dataclass(frozen=True)
class PrevalenceTrends:
    span: TimeSpan | None  # None if no post is dated and the filter lacks a date
    comparison: SpanComparison | None
    overall: PrevalenceSeries  # all flagged labels together
    breakdown: tuple[PrevalenceSeries, ...]
    reference_count: int  # posts left out because they arrived labelled

    def get_series(self, kind: SeriesKind) -> list[PrevalenceSeries]:
        return [series for series in self.breakdown if series.kind == kind]


@dataclass(frozen=True)
class _SeriesBuilder:
    """`spans` are the whole selection, each period, and then the two spans of the comparison."""

    estimator: ProjectEstimator
    spans: Sequence[TimeSpan]
    period_count: int

    def build_series(
        self, kind: SeriesKind, name: str, estimates: Sequence[PrevalenceEstimate], ids: IntArray
    ) -> PrevalenceSeries:
        whole, *parts = estimates
        by_period, by_span = parts[: self.period_count], parts[self.period_count :]
        return PrevalenceSeries(kind, name, whole, tuple(by_period), tuple(by_span), ids)

    def estimate_spans[T](self, estimate: Callable[[IntArray], T]) -> list[T]:
        return [estimate(span.ids) for span in self.spans]

    def select_ids(self, mask: BoolArray) -> IntArray:
        ids = self.spans[0].ids
        return np.asarray(ids[mask[ids]])

    def build_subset_series(self, kind: SeriesKind, name: str, ids: IntArray) -> PrevalenceSeries:
        is_member = np.zeros(len(self.estimator.labels), dtype=bool)
        is_member[ids[ids < len(is_member)]] = True
        spans = [replace(span, ids=span.ids[is_member[span.ids]]) for span in self.spans]
        builder = replace(self, spans=spans)
        estimates = builder.estimate_spans(lambda ids: self.estimator.estimate_label(None, ids))
        return builder.add_requests(builder.build_series(kind, name, estimates, spans[0].ids))

    def add_requests(self, series: PrevalenceSeries) -> PrevalenceSeries:
        period_spans = self.spans[1 : 1 + self.period_count]
        missing_spans = [
            span
            for span, estimate in zip(period_spans, series.by_period, strict=True)
            if estimate.post_count and estimate.total is None
        ]
        return replace(
            series,
            period_request=self._request_answers(missing_spans[-1]) if missing_spans else None,
            change_request=self._request_comparison_answers(series),
        )

    def _request_comparison_answers(self, series: PrevalenceSeries) -> AnswerRequest | None:
        if all(estimate.post_count for estimate in series.by_span):
            sides = zip(self.spans[1 + self.period_count :], series.by_span, strict=True)
            for span, estimate in sorted(sides, key=lambda side: side[1].sample_size):
                is_small = bool(estimate.unread_count) and (
                    estimate.sample_size < COMPARISON_SAMPLE_SIZE
                )
                request = None
                if is_small and not series.change.is_significant:
                    request = self._request_answers(span, COMPARISON_SAMPLE_SIZE)
                if request is None and estimate.total is None:
                    request = self._request_answers(span)
                if request:
                    return request
        return None if series.whole.total else self._request_answers(self.spans[0])

    def _request_answers(
        self, span: TimeSpan, sample_size: int | None = None
    ) -> AnswerRequest | None:
        count = self.estimator.count_needed_answers(span.ids, sample_size) if len(span.ids) else 0
        return AnswerRequest(count, span) if count else None

    def iter_label_series(self, estimates: Sequence[LabelEstimates]) -> Iterator[PrevalenceSeries]:
        project = self.estimator.project
        for label in project.task.flagged if len(project.task.flagged) > 1 else ():
            series = self.build_series(
                SeriesKind.LABEL,
                label,
                [estimate.by_label[label] for estimate in estimates],
                self.select_ids(self.estimator.labels == project.task.get_label_index(label)),
            )
            yield replace(series, option=project.codebook.label_question.find_option(label))

    def iter_answer_series(
        self, label_estimates: Sequence[LabelEstimates]
    ) -> Iterator[PrevalenceSeries]:
        for outcome in iter_answer_outcomes(self.estimator):
            estimates = self.estimate_spans(outcome.estimate_prevalence)
            if outcome.question.requires_flagged:
                pairs = zip(estimates, label_estimates, strict=True)
                estimates = [estimate.limit_to(flagged.overall) for estimate, flagged in pairs]
            series = self.build_series(
                SeriesKind.TARGET if outcome.question.id == TARGETS_QUESTION else SeriesKind.ANSWER,
                outcome.option.id,
                estimates,
                self.select_ids(outcome.is_positive),
            )
            yield replace(series, option=outcome.option, question=outcome.question)

    def iter_platform_series(self) -> Iterator[PrevalenceSeries]:
        index = self.estimator.project.index
        counts = np.bincount(index.platform[self.spans[0].ids])
        for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:MAX_PLATFORMS]:
            ids = np.flatnonzero(index.platform == code)
            yield self.build_subset_series(SeriesKind.PLATFORM, index.platform_names[code], ids)


def estimate_prevalence_trends(
    estimator: ProjectEstimator,
    selection: TrendSelection,
    snapshot: TrendSnapshot,
    progress: ProgressCallback,
) -> PrevalenceTrends:
    project, timeline, is_included = estimator.project, snapshot.timeline, estimator.population_mask
    ids = select_population_ids(is_included, snapshot.ids)
    order = np.argsort(timeline.period_indices, kind="stable")
    starts = np.searchsorted(timeline.period_indices[order], np.arange(len(timeline.periods)))
    ids_by_period = [
        select_population_ids(is_included, period_ids)
        for period_ids in np.split(snapshot.ids[order], starts)[1:]  # the first part has no period
    ]
    span, comparison = find_covered_span(project, selection.item_filter, ids), None
    if span and selection.item_filter.since:
        history_ids = select_population_ids(is_included, selection.history_ids)
        comparison = compare_with_previous_span(project, span, history_ids)
    comparison = comparison or compare_halves(timeline.periods, ids_by_period, span)
    spans = [
        span or TimeSpan(date.min, date.max, ids),
        *map(TimeSpan.from_period, timeline.periods, ids_by_period, strict=True),
        *((comparison.earlier, comparison.later) if comparison else ()),
    ]
    builder = _SeriesBuilder(estimator, spans, len(timeline.periods))
    label_estimates = builder.estimate_spans(estimator.estimate_labels)
    overall = builder.build_series(
        SeriesKind.OVERALL, "", [estimate.overall for estimate in label_estimates], ids
    )
    topic_series = (
        builder.build_subset_series(SeriesKind.TOPIC, name, topic_ids)
        for name, topic_ids in selection.ids_by_topic.items()
    )
    breakdown = []
    for series in chain(
        builder.iter_label_series(label_estimates),
        builder.iter_answer_series(label_estimates),
        topic_series,
        builder.iter_platform_series(),
    ):
        breakdown.append(series)
        progress(len(breakdown), None)
    return PrevalenceTrends(
        span,
        comparison,
        builder.add_requests(overall),
        tuple(breakdown),
        len(snapshot.ids) - len(ids),
    )
