"""Selections of items to review for one option, signal or question."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.answers import get_inapplicable_mask, read_answers
from ghirbal_core.domain.codebook import Codebook, Option, Question
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.item_index import NO_GROUP
from ghirbal_core.project.project import Project
from ghirbal_core.search.filtering import get_ranking_scores
from ghirbal_models.features.keywords import KeywordMatcher
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_models.utils.scores import SIGNALS, BoolArray, IntArray

_MIN_REVISIT_PROBABILITY = 0.35
_BATCH_SIZE = 5000


@dataclass(frozen=True)
class RevisitOffer:
    """Labelled items that `option` probably fits or, if it is None, that lack an answer."""

    question: Question
    option: Option | None
    ids: IntArray


def rank_undecided_items(project: Project, column: str) -> IntArray:
    """Return one undecided item of each group, in descending order of the score `column`."""
    index, scores = project.index, get_ranking_scores(project, column)
    is_pending = (index.status == ConsensusStatus.UNDECIDED.value) & ~index.group_answered
    ids = np.flatnonzero(is_pending[: len(scores)] & (scores >= 0))
    ids = ids[np.argsort(-scores[ids], kind="stable")]
    is_first = index.group[ids] == NO_GROUP
    is_first[np.unique(index.group[ids], return_index=True)[1]] = True
    return ids[is_first]


def find_revisit_ids(
    project: Project,
    question: Question,
    option: Option | None,
    progress: ProgressCallback = ignore_progress,
) -> IntArray:
    """Return the ids of a `RevisitOffer`, likeliest first."""
    index, codebook = project.index, project.codebook
    candidate_mask = (index.label >= 0) & ~get_inapplicable_mask(project, index, question)
    if option is None:
        return np.flatnonzero(candidate_mask & ~read_answers(project, question).answered_mask)
    if question.id == codebook.label_question.id:
        candidate_mask &= index.label != project.task.get_label_index(option.id)
    else:
        candidate_mask &= ~read_answers(project, question).option_masks[option.id]
    ids = np.flatnonzero(candidate_mask)
    column = codebook.get_probability_column(question, option)
    strengths = np.nan_to_num(index.get_probabilities(column)[ids])
    # The model has learnt these items' earlier answers, so the hints count on their own.
    strengths += _match_keywords(project, question, option, ids, progress)
    if option.signal and (thresholds := project.get_model().signal_thresholds):
        signal_index = SIGNALS.index(option.signal)
        signal = index.signals[ids, signal_index]
        strengths += np.where(signal >= thresholds[signal_index].predict, 1 + signal, 0)
    rows = np.flatnonzero(strengths >= _MIN_REVISIT_PROBABILITY)
    return ids[rows[np.argsort(-strengths[rows], kind="stable")]]


def _match_keywords(
    project: Project, question: Question, option: Option, ids: IntArray, progress: ProgressCallback
) -> BoolArray:
    task, hint, matching_ids = project.task, question.get_hint(option), []
    matcher = KeywordMatcher([hint], task)
    for batch_ids in iter_batches(ids if hint.keywords else ids[:0], _BATCH_SIZE, progress):
        items = project.get_items(batch_ids)
        matches = matcher.match_texts([task.normalise_input(item.model_input) for item in items])
        matching_ids += [items[row].id for row in np.flatnonzero(matches)]
    return np.isin(ids, matching_ids)


def _iter_additions(
    previous: Codebook, current: Codebook
) -> Iterator[tuple[Question, Option | None]]:
    for question in (current.label_question, *current.further_questions):
        if (earlier := previous.find_question(current.get_stored_id(question))) is None:
            yield question, None
            continue
        for option in question.active_options:
            if not earlier.find_option(option.id):
                yield question, option


def build_revisit_offers(
    project: Project, previous: Codebook, progress: ProgressCallback = ignore_progress
) -> list[RevisitOffer]:
    """Return an offer for each question and option added since `previous` that has any items."""
    offers = (
        RevisitOffer(question, option, find_revisit_ids(project, question, option, progress))
        for question, option in _iter_additions(previous, project.codebook)
    )
    return [offer for offer in offers if len(offer.ids)]
