"""The further questions that Review asks about one item, and the model's suggestions."""

from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.answers import get_answered_options
from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.decisions import ConsensusStatus
from ghirbal_core.project.project import Project
from ghirbal_models.utils.scores import Scores

_MIN_SUGGESTED_PROBABILITY = 0.5
_MIN_SINGLE_PROBABILITY = 0.35


@dataclass(frozen=True)
class PendingQuestion:
    """`suggested_options` are a model's guess. Only a reviewer's key press stores an answer."""

    question: Question
    answered_options: tuple[str, ...]  # the current consensus
    suggested_options: tuple[str, ...]
    is_disputed: bool


def suggest_options(question: Question, scores: Scores | None) -> tuple[str, ...]:
    """Return the likely answer to `question` for the one text of `scores`, or () if unclear."""
    if scores is None or question.id not in scores.answers:
        return ()
    options = question.unmerged_options
    probabilities = np.nan_to_num(scores.answers[question.id][0]) * [
        option.is_active for option in options
    ]
    if question.is_multiple:
        columns = np.flatnonzero(probabilities >= _MIN_SUGGESTED_PROBABILITY)
        return tuple(options[column].id for column in columns)
    best_column = int(probabilities.argmax())
    is_clear = probabilities[best_column] >= max(_MIN_SINGLE_PROBABILITY, 1.2 / len(options))
    return (options[best_column].id,) if is_clear else ()


def build_pending_question(
    project: Project, item_id: int, question: Question, scores: Scores | None
) -> PendingQuestion:
    consensus = project.get_consensus([item_id], question.id)[item_id]
    is_disputed = consensus.status == ConsensusStatus.DISPUTED
    return PendingQuestion(
        question,
        () if is_disputed else get_answered_options(consensus),
        suggest_options(question, scores),
        is_disputed,
    )


def find_questions_with_status(
    project: Project, item_id: int, label: str | None, status: ConsensusStatus
) -> list[Question]:
    """Return the questions asked after `label` whose consensus has `status`."""
    return [
        question
        for question in (project.codebook.get_asked_questions(label) if label else ())
        if project.get_consensus([item_id], question.id)[item_id].status == status
    ]


def read_optional_answers(project: Project, item_id: int) -> dict[str, tuple[str, ...]]:
    """Return the options chosen for each optional question, which are edited with the label."""
    return {
        question.id: get_answered_options(project.get_consensus([item_id], question.id)[item_id])
        for question in project.codebook.further_questions
        if question.is_optional
    }
