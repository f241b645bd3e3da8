from datetime import date

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.item_filter import NO_REVIEWER, ItemFilter
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.project.item_index import ScoringStage
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.search.filtering import (
    SortKey,
    SortOrder,
    filter_items,
    get_table_rows,
    list_reviewers,
)
from support.check_samples import add_check_items
from support.tweets import TEXTS, import_tweets

RISKS = [0.999, 0.0, 0.5, np.nan, 0.001, 0.998]
TIMES = [300, None, -100, 200, 200, 2**33]


@pytest.fixture
def project(project):
    rows = [InputRow(TEXTS[row], time=time) for row, time in enumerate(TIMES)]
    import_rows(project, "first.csv", rows)
    project.index.risk[1:], project.index.stage[1:] = RISKS, ScoringStage.FINAL
    return project


def filter_ids(project, order=None, **conditions):
    return filter_items(project, ItemFilter(**conditions), order or SortOrder()).tolist()


def test_with_no_filter_every_item_comes_in_import_order(project):
    assert filter_ids(project) == filter_ids(project, query="  ") == [1, 2, 3, 4, 5, 6]


def test_a_range_leaves_out_items_without_the_value(project):
    assert filter_ids(project, since=date(1970, 1, 1), before=date(1970, 1, 2)) == [1, 4, 5]
    assert filter_ids(project, before=date(1970, 1, 1)) == [3]
    assert filter_ids(project, risk_range=(0, 0.5)) == [2, 3, 5]


def test_a_labelled_item_leaves_its_queue_and_is_found_by_label_and_reviewer(project):
    assert filter_ids(project, queue=ReviewQueue.FLAGGED, risk_range=(0.9, 1)) == [1, 6]
    LabelWriter(project, "Rana").label_items([1, 2], "hate")
    LabelWriter(project, "Sami").label_items([2], "hate")
    second_import = import_tweets(project, 2, ["hate"], start=10)
    assert filter_ids(project, queue=ReviewQueue.FLAGGED, risk_range=(0.9, 1)) == [6]
    assert filter_ids(project, label="hate") == [1, 2, 7]
    assert filter_ids(project, reviewer="Sami") == [2]
    assert filter_ids(project, reviewer=NO_REVIEWER) == [7]
    assert filter_ids(project, import_id=second_import.import_id) == [7, 8]
    assert filter_ids(project, label="hate", query="مبارح") == [2]
    assert list_reviewers(project) == ["Rana", "Sami"]


def test_items_without_the_value_come_last_in_either_direction(project):
    assert filter_ids(project, SortOrder(SortKey.TIME)) == [3, 4, 5, 1, 6, 2]
    assert filter_ids(project, SortOrder(SortKey.TIME, descending=True)) == [6, 1, 4, 5, 3, 2]
    assert filter_ids(project, SortOrder(SortKey.RISK, descending=True)) == [1, 6, 3, 5, 2, 4]


def test_sorting_by_decisions_groups_labels_and_orders_reviewers_by_name(project):
    LabelWriter(project, "Sami").label_items([2], "normal")
    LabelWriter(project, "Rana").label_items([5], "hate")
    assert filter_ids(project, SortOrder(SortKey.REVIEWER))[:2] == [5, 2]
    assert filter_ids(project, SortOrder(SortKey.CONSENSUS, descending=True))[:3] == [5, 2, 1]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(0, 1, width=32), min_size=6, max_size=6), st.booleans())
def test_sorting_by_score_agrees_with_a_plain_stable_sort(project, risks, descending):
    project.index.risk[1:] = risks
    expected = sorted(range(1, 7), key=lambda item_id: risks[item_id - 1], reverse=descending)
    assert filter_ids(project, SortOrder(SortKey.RISK, descending)) == expected


def test_a_blind_copy_leaks_no_score_by_row_filter_order_or_text_hiding(project):
    project.update_config(is_blind=True)
    table_rows = get_table_rows(project, project.index.ids)
    assert {
        (table_row.risk, table_row.queue, table_row.may_be_flagged) for table_row in table_rows
    } == {(None, ReviewQueue.UNREAD, True)}
    assert (
        filter_ids(project, queue=ReviewQueue.FLAGGED)
        == filter_ids(project, risk_range=(0, 1))
        == []
    )
    for key in (SortKey.RISK, SortKey.CONSENSUS):
        assert filter_ids(project, SortOrder(key, descending=True)) == [1, 2, 3, 4, 5, 6]


def test_the_check_sample_s_scores_are_hidden_until_it_is_answered(project):
    add_check_items(project, [1])
    (table_row,) = get_table_rows(project, np.array([1]))
    assert (table_row.risk, table_row.queue) == (None, ReviewQueue.CHECK)
    assert filter_ids(project, risk_range=(0.9, 1)) == [6]
    assert filter_ids(project, SortOrder(SortKey.RISK, descending=True))[0] == 6
    LabelWriter(project, "Rana").label_items([1], "hate")
    assert filter_ids(project, risk_range=(0.9, 1)) == [1, 6]


def test_an_unread_item_is_of_neither_dialect(project):
    project.index.levantine[[1, 3]], project.index.stage[2] = True, ScoringStage.UNREAD
    assert filter_ids(project, levantine=True) == [1, 3]
    assert filter_ids(project, levantine=False) == [4, 5, 6]


def test_a_human_label_overrides_the_score_for_text_hiding(project):
    LabelWriter(project, "Rana").label_items([1], "normal")
    LabelWriter(project, "Rana").label_items([2], "hate")
    hidden_flags = [
        table_row.may_be_flagged for table_row in get_table_rows(project, np.array([1, 2, 5, 6]))
    ]
    assert hidden_flags == [False, True, False, True]
