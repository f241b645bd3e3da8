"""Advancing through a queue from the plan that is made while the reviewer reads."""

import numpy as np
import pytest

from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.inference.scoring_model import ScoringModel
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.project.scoring import finish_scoring
from ghirbal_core.review import session as session_module
from ghirbal_core.review.session import ReviewSession
from support.synthetic_corpora import generate_tweet_pairs, import_pairs


@pytest.fixture
def session(project):
    import_pairs(project, generate_tweet_pairs(40), labelled=False)
    finish_scoring(project)
    review_session = ReviewSession(project, "Rana")
    review_session.open_queue(ReviewQueue.CLEARED)
    return review_session


def test_planned_items_are_shown_without_a_scan_or_a_model_call(session, monkeypatch):
    items = session.plan_upcoming_items(3)
    expected_scores = [session.project.get_model().score_texts([item.text]) for item in items]
    monkeypatch.setattr(session_module, "QueueSnapshot", lambda *_: pytest.fail("scanned"))
    monkeypatch.setattr(ScoringModel, "score_texts", lambda *_: pytest.fail("scored"))
    assert len(items) == 3
    for item, scores in zip(items, expected_scores, strict=True):
        review_item = session.label_item("normal")
        assert review_item.item == item
        assert np.array_equal(review_item.scores.draws, scores.draws)


def test_an_item_decided_after_planning_is_passed_over(session):
    first_item, second_item = session.plan_upcoming_items(2)
    LabelWriter(session.project, "Sami").label_items([first_item.id], "normal")
    assert session.skip_item().item == second_item


def test_an_undo_or_another_selection_discards_the_plan(session):
    second_item = session.label_item("normal").item
    planned_ids = [item.id for item in session.plan_upcoming_items(3)]
    session.undo_action()
    assert session.label_item("normal").item == second_item
    other_ids = np.setdiff1d(session.project.index.ids, planned_ids)[-2:]
    session.plan_upcoming_items(3)
    session.open_selection(other_ids)
    assert session.label_item("normal").item.id == other_ids[1]
