"""The consensus on a codebook's further questions, as arrays indexed by item id."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.decisions import Consensus, ConsensusStatus
from ghirbal_core.project.item_index import ItemIndex
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions
from ghirbal_models.utils.scores import BoolArray, IntArray


@dataclass(frozen=True)
class QuestionAnswers:
    """`answered_mask` and `option_masks` omit disputed items."""

    answered_mask: BoolArray
    disputed_mask: BoolArray
    option_masks: Mapping[str, BoolArray]  # by option id


def get_answered_options(consensus: Consensus) -> tuple[str, ...]:
    return consensus.options if consensus.label is None else (consensus.label,)


def get_inapplicable_mask(project: Project, index: ItemIndex, question: Question) -> BoolArray:
    """Return a mask of the items whose label rules out `question`."""
    if not question.requires_flagged:
        return np.zeros(len(index), dtype=bool)
    return (index.label >= 0) & ~np.isin(index.label, project.task.flagged_indices)


def read_answers(project: Project, question: Question) -> QuestionAnswers:
    index = project.index
    answered_mask, disputed_mask = np.zeros((2, len(index)), dtype=bool)
    option_masks = {
        option.id: np.zeros(len(index), dtype=bool) for option in question.unmerged_options
    }
    is_applicable = index.present & ~get_inapplicable_mask(project, index, question)
    for consensus, item_ids in project.read(decisions.group_items_by_consensus, question.id):
        ids = np.array([item_id for item_id in item_ids if item_id < len(index)], dtype=np.int64)
        ids, answered_options = ids[is_applicable[ids]], get_answered_options(consensus)
        disputed_mask[ids] = consensus.status == ConsensusStatus.DISPUTED
        # An empty answer to any other question only takes back an earlier one.
        accepts_none = question.is_multiple and not question.is_optional
        if consensus.status == ConsensusStatus.LABELLED and (answered_options or accepts_none):
            answered_mask[ids] = True
            for option_id in option_masks.keys() & answered_options:
                option_masks[option_id][ids] = True
    return QuestionAnswers(answered_mask, disputed_mask, option_masks)


def read_settled_answers(
    project: Project, ids: IntArray
) -> Mapping[int, dict[str, tuple[str, ...]]]:
    """Return each item's chosen options by question id. A disputed answer is omitted.

    Optional answers are additions to a label, so reviewers' different choices are combined.
    """
    answers_by_id: dict[int, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for question_id in project.codebook.answer_columns:
        question = project.codebook.find_question(question_id)
        is_combined = question is None or question.is_optional
        for item_id, consensus in project.get_consensus(ids, question_id).items():
            if is_combined or consensus.status == ConsensusStatus.LABELLED:
                answers_by_id[item_id][question_id] = get_answered_options(consensus)
    return answers_by_id


def _load_disputed_answers(project: Project, _: ItemIndex) -> dict[str, list[int]]:
    ids_by_question: dict[str, list[int]] = {}
    for question_id, item_id in project.read(decisions.read_disputed_answers):
        ids_by_question.setdefault(question_id, []).append(item_id)
    return ids_by_question


def find_answer_disputes(project: Project, index: ItemIndex) -> IntArray:
    """Return the ids of the labelled items on which a further question is disputed."""
    disputed_mask = np.zeros(len(index), dtype=bool)
    for question in project.codebook.further_questions:
        ids_by_question = project.get_cached(
            _load_disputed_answers, index, ChangeKind.ANSWERS | ChangeKind.ITEMS
        )
        if item_ids := ids_by_question.get(question.id):
            ids = np.array(
                [item_id for item_id in item_ids if item_id < len(index)], dtype=np.int64
            )
            disputed_mask[ids] |= ~get_inapplicable_mask(project, index, question)[ids]
    return np.flatnonzero(disputed_mask & (index.label >= 0))
