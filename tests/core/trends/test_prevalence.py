from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal_core.annotation.check_drawing import request_answers
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.item_filter import ItemFilter, SavedSearch
from ghirbal_core.search.topics import save_topic
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_core.trends.changes import ChangeDirection, assess_change
from ghirbal_core.trends.periods import PeriodUnit
from ghirbal_core.trends.prevalence import SeriesKind
from ghirbal_core.trends.prevalence_formatting import apportion_shares
from ghirbal_core.trends.selection import get_previous_start
from ghirbal_models.metrics.intervals import ConfidenceInterval
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from support.streams import NEW_WORD, generate_weeks, import_weeks, stub_scores
from support.topic_month import MARCH, TOPIC_NAME, create_topic_months


@pytest.mark.parametrize(
    ("march_share", "expected"),
    [(0.25, ChangeDirection.RISE), (0.05, ChangeDirection.WITHIN_UNCERTAINTY)],
)
def test_the_requested_answers_settle_whether_a_topic_rose(march_share, expected, tmp_path):
    months = create_topic_months(tmp_path / "months.ghirbal", 2400, march_share)
    with months.project as project:
        months.review_top_posts()
        item_filter = replace(MARCH, topic=TOPIC_NAME)
        changes = []
        for _ in range(4):
            series = analyse_trends(project, item_filter=item_filter).prevalence.overall
            changes.append(series.change)
            if (request := series.change_request) is None:
                break
            request_answers(project, request.answer_count, request.span.ids)
            months.answer_check_queue()
    assert (changes[0], changes[-1], request) == (ChangeDirection.UNKNOWN, expected, None)


@pytest.mark.parametrize(
    ("later_count", "expected"),
    [
        (55, ChangeDirection.WITHIN_UNCERTAINTY),
        (90, ChangeDirection.RISE),
        (20, ChangeDirection.FALL),
    ],
)
def test_fully_read_periods_differ_only_beyond_chance(later_count, expected):
    earlier, later = (
        PrevalenceEstimate(1000, count, total=ConfidenceInterval(count, count, count))
        for count in (50, later_count)
    )
    assert assess_change(earlier, later) == expected


@pytest.mark.parametrize(
    ("first_day", "last_day", "expected"),
    [
        (date(2025, 3, 1), date(2025, 3, 31), date(2025, 2, 1)),
        (date(2025, 1, 1), date(2025, 3, 31), date(2024, 10, 1)),
        (date(2025, 3, 10), date(2025, 3, 16), date(2025, 3, 3)),
        (date.min, date.max, date.min),
    ],
)
def test_the_previous_range_is_as_long(first_day, last_day, expected):
    assert get_previous_start(first_day, last_day) == expected


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=5))
def test_rounded_shares_keep_their_sum(shares):
    rounded = apportion_shares(shares, sum(shares))
    assert round(1000 * sum(rounded)) == round(1000 * sum(shares))
    assert np.allclose(rounded, shares, atol=0.00101)


def test_a_rise_is_listed_for_the_range_in_which_it_happened(project):
    weeks = generate_weeks(0, 6, 50, word=NEW_WORD, start=4, rate=15) + generate_weeks(1, 4, 50)
    import_weeks(project, weeks)
    stub_scores(project)

    def list_terms(since, before):
        trends = analyse_trends(project, item_filter=ItemFilter(since=since, before=before))
        return [alert.term for alert in trends.alerts]

    assert list_terms(None, None) == list_terms(date(2025, 2, 3), date(2025, 2, 10)) == [NEW_WORD]
    assert list_terms(date(2025, 3, 1), None) == list_terms(None, date(2025, 2, 1)) == []


def test_periods_end_at_the_dates_asked_for(project):
    import_weeks(project, generate_weeks(0, 4, 20))
    stub_scores(project)
    item_filter = ItemFilter(since=date(2025, 1, 9), before=date(2025, 1, 22))
    periods = analyse_trends(project, PeriodUnit.WEEK, item_filter=item_filter).periods
    assert (periods[0].start, periods[-1].end) == (date(2025, 1, 9), date(2025, 1, 21))


def test_the_model_only_share_ignores_review_effort(project):
    import_weeks(project, generate_weeks(0, 2, 20))
    stub_scores(project, lambda item: "flagged" if item.id % 4 == 0 else "cleared")
    LabelWriter(project, "Rana").label_items(range(1, 11), "hate")
    assert analyse_trends(project, PeriodUnit.WEEK).shares.model_flagged.counts.tolist() == [5, 5]


def test_a_target_has_no_estimate_while_reviewers_skip_its_question(project):
    import_weeks(project, generate_weeks(0, 1, 20))
    stub_scores(project)
    writer = LabelWriter(project, "Rana")
    writer.label_items(range(11, 21), "normal")
    writer.label_items(range(1, 6), "hate", answers={"targets": ("sect",)})
    writer.label_items(range(6, 11), "hate")
    (sect,) = analyse_trends(project).prevalence.get_series(SeriesKind.TARGET)
    assert (sect.whole.found_count, sect.whole.prevalence) == (5, None)
    writer.label_items(range(6, 11), "hate", answers={"targets": ("women",)})
    sect, _ = analyse_trends(project).prevalence.get_series(SeriesKind.TARGET)
    assert sect.whole.prevalence.value == 0.25


def test_several_topics_select_their_union(project):
    import_weeks(project, [["خبز طازج", "خبز في الملعب", "ملعب كبير", "طقس جميل"]])
    stub_scores(project)
    for name, query in (("Bread", "خبز"), ("Sport", "ملعب"), ("Weather", "طقس")):
        save_topic(project, SavedSearch(name, query))
    trends = analyse_trends(project, topic_names=["bread", "Sport"])
    topics = trends.prevalence.get_series(SeriesKind.TOPIC)
    assert trends.item_count == 3
    assert [(topic.name, topic.whole.post_count) for topic in topics] == [
        ("Bread", 2),
        ("Sport", 2),
    ]
