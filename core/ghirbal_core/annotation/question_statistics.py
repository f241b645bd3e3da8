"""The team's progress and agreement on each further question."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ghirbal_core.annotation.answers import get_inapplicable_mask, read_answers
from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.decisions import get_active_decisions
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions
from ghirbal_models.metrics.agreement import compute_krippendorff_alpha
from ghirbal_models.utils.progress import ignore_progress, iter_batches
from ghirbal_models.utils.scores import IntArray

_BATCH_SIZE = 5000


@dataclass(frozen=True)
class QuestionStatistics:
    """For `alpha`, two answers to a multiple question agree only if they are the same set."""

    question: Question
    answered_count: int
    disputed_count: int
    shared_item_count: int  # answered by two or more reviewers
    alpha: float | None
    counts_by_option: dict[str, int]

    def to_json(self) -> dict[str, object]:
        return {
            "answered": self.answered_count,
            "disputed": self.disputed_count,
            "shared": self.shared_item_count,
            "alpha": self.alpha,
            "options": self.counts_by_option,
        }


def _read_shared_votes(project: Project, question: Question, item_ids: IntArray) -> list[list[str]]:
    """Return the reviewers' answers on each item that has several, without adjudications."""
    index = project.index
    ids = np.array(project.read(decisions.read_shared_item_ids, question.id), dtype=np.int64)
    ids = ids[np.isin(ids, item_ids)]
    ids = ids[~get_inapplicable_mask(project, index, question)[ids]]
    shared_votes = []
    for batch_ids in iter_batches(ids, _BATCH_SIZE, ignore_progress):
        for history in project.read(decisions.read_histories, batch_ids, question.id).values():
            answers_by_reviewer: dict[str, set[str]] = defaultdict(set)
            for vote in get_active_decisions(history):
                is_answer = vote.label or (question.is_multiple and vote.options is not None)
                if vote.reviewer and is_answer and not vote.is_adjudication:
                    answer = vote.label or ";".join(sorted(vote.options or ()))
                    answers_by_reviewer[vote.reviewer].add(answer)
            votes = [min(answers) for answers in answers_by_reviewer.values() if len(answers) == 1]
            shared_votes += [votes] if len(votes) > 1 else []
    return shared_votes


def compute_question_statistics(
    project: Project, ids: IntArray | None = None
) -> list[QuestionStatistics]:
    """Return the statistics of each further question over the items `ids` (default: all)."""
    ids, statistics = project.index.ids if ids is None else ids, []
    for question in project.codebook.further_questions:
        answers = read_answers(project, question)
        shared_votes = _read_shared_votes(project, question, ids)
        statistics.append(
            QuestionStatistics(
                question,
                int(answers.answered_mask[ids].sum()),
                int(answers.disputed_mask[ids].sum()),
                len(shared_votes),
                compute_krippendorff_alpha(shared_votes),
                {name: int(mask[ids].sum()) for name, mask in answers.option_masks.items()},
            )
        )
    return statistics
