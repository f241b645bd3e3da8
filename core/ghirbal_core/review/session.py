"""One reviewer's session over the queues.

The current item changes only on the reviewer's action.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

import numpy as np

from ghirbal_core.annotation.check_sample import get_hidden_score_mask
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.codebook import Question
from ghirbal_core.domain.decisions import (
    EMPTY_DECISION_DETAILS,
    LABEL_QUESTION,
    Answers,
    Consensus,
    ConsensusStatus,
    DecisionDetails,
)
from ghirbal_core.domain.item import Item
from ghirbal_core.domain.item_filter import ItemFilter
from ghirbal_core.project.project import Project
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.review.group_labelling import find_pending_near_duplicates
from ghirbal_core.review.pending_questions import (
    PendingQuestion,
    build_pending_question,
    find_questions_with_status,
    read_optional_answers,
)
from ghirbal_core.review.queue_plan import QueuePlan
from ghirbal_core.review.queue_snapshot import QueueSnapshot
from ghirbal_core.review.score_cache import ScoreCache
from ghirbal_core.search.campaigns import Campaign, find_item_campaign
from ghirbal_core.search.scope import ScopeMaskCache
from ghirbal_models.utils.scores import IntArray, Scores


@dataclass(frozen=True)
class ReviewItem:
    """The item under review.

    `scores` is one row of final scores, or None if the score is hidden.
    """

    item: Item
    consensus: Consensus
    scores: Scores | None
    near_duplicate_ids: IntArray  # undecided or skipped; one key press can label them too
    optional_answers: Mapping[str, tuple[str, ...]]
    campaign: Campaign | None = None
    pending_questions: tuple[PendingQuestion, ...] = ()  # the first is being asked
    group_ids: tuple[int, ...] = ()  # the near-duplicates that the answers apply to as well


class ReviewSession:
    def __init__(self, project: Project, reviewer: str) -> None:
        self.project = project
        self.label_writer = LabelWriter(project, reviewer)
        self.queue = ReviewQueue.NEXT
        self.scope_cache = ScopeMaskCache(project)
        self.selected_ids: IntArray | None = None
        self.current_item: ReviewItem | None = None
        self._visited_ids: list[int] = []  # answered or skipped, but still in this queue
        self._position = 0
        self._plan_generation = 0  # incremented by each action that invalidates a plan
        self._plan: QueuePlan | None = None
        self.selection_title = ""
        self._revisited_question: Question | None = None
        self._score_cache = ScoreCache()

    def set_scope(self, scope: ItemFilter) -> None:
        """Restrict the queues to the topic, platform and dates of `scope`, and end any selection.

        No item is current until `show_next_item` is called.
        """
        self.scope_cache = ScopeMaskCache(self.project, scope)
        self.selected_ids, self.current_item, self._plan = None, None, None

    def count_by_queue(self) -> dict[ReviewQueue, int]:
        return QueueSnapshot(self.project, self.scope_cache).count_by_queue()

    def open_queue(self, queue: ReviewQueue) -> ReviewItem | None:
        self.queue, self.selected_ids, self._visited_ids = queue, None, []
        self._plan_generation += 1
        return self.show_next_item()

    def open_selection(
        self, ids: Sequence[int] | IntArray, question: Question | None = None, title: str = ""
    ) -> ReviewItem | None:
        """Review `ids` in order instead of a queue, whether or not they are labelled.

        If `question` is a further one, only that is asked.
        """
        self._revisited_question, self.selection_title = question, title
        self.selected_ids, self._visited_ids = np.asarray(ids, dtype=np.int64), []
        self._plan_generation += 1
        return self.show_next_item()

    def open_campaign(self, campaign: Campaign) -> ReviewItem | None:
        """Open the queue of campaigns at `campaign`, even if it has been decided."""
        self.queue, self.selected_ids, self._visited_ids = ReviewQueue.CAMPAIGNS, None, []
        self._plan_generation += 1
        return self.show_item(campaign.representative_id)

    @property
    def is_reviewing_campaigns(self) -> bool:
        """Whether a decision covers the current item's near-duplicates by default."""
        return self.queue == ReviewQueue.CAMPAIGNS and self.selected_ids is None

    def get_upcoming_ids(self, count: int) -> list[int]:
        """Return up to `count` ids that follow the current item, one per group."""
        return self._get_next_ids(count, [self.current_item.item.id] if self.current_item else [])

    def plan_upcoming_items(self, count: int) -> list[Item]:
        """Return up to `count` items that follow the current one, and prepare to show them without
        blocking. Thread-safe.
        """
        index, context = self.project.index, self._plan_context
        items = self.project.get_items(self.get_upcoming_ids(count))
        ids = [item.id for item in items]
        if max(ids, default=0) < len(index):  # otherwise an import has replaced `index`
            plan, model = QueuePlan.from_ids(index, context, ids), self.project.get_model()
            scores = self._score_cache.prefetch_scores(model, [item.model_input for item in items])
            self._plan = replace(plan, scores_by_id=dict(zip(ids, scores, strict=False)))
        return items

    @property
    def _plan_context(self) -> object:
        project = self.project
        return self._plan_generation, self.scope_cache, project.codebook, project.config

    def _get_next_ids(self, count: int, preceding_ids: list[int]) -> list[int]:
        if self.selected_ids is None:
            position = self._position + len(preceding_ids)
            return QueueSnapshot(self.project, self.scope_cache).get_next_item_ids(
                self.queue, count, position, self._visited_ids, preceding_ids
            )
        pending_mask = self.project.index.present.copy()
        pending_mask[self._visited_ids + preceding_ids] = False
        return list(map(int, self.selected_ids[pending_mask[self.selected_ids]][:count]))

    def show_next_item(self) -> ReviewItem | None:
        """Make the queue's top item current.

        Call it when new scores arrive and `current_item` is None.
        """
        next_ids = self._get_next_ids(1, [])
        return self.open_item(next_ids[0] if next_ids else None)

    def open_item(self, item_id: int | None, scores: Scores | None = None) -> ReviewItem | None:
        """Make `item_id` current, at the further question that it is in this queue for, if any."""
        if (review_item := self.show_item(item_id, scores)) is None:
            return None
        label = review_item.consensus.label
        if self.selected_ids is None:
            status = ConsensusStatus.DISPUTED
            return self._ask_questions(
                find_questions_with_status(self.project, review_item.item.id, label, status)
            )
        revisited_id = self._revisited_question and self._revisited_question.id
        asked_questions = self.project.codebook.get_asked_questions(label)
        return self._ask_questions([entry for entry in asked_questions if entry.id == revisited_id])

    def _ask_questions(self, questions: Sequence[Question]) -> ReviewItem | None:
        if (review_item := self.current_item) and questions:
            item_id, scores = review_item.item.id, review_item.scores
            self.current_item = replace(
                review_item,
                consensus=self.project.get_consensus([item_id])[item_id],
                pending_questions=tuple(
                    build_pending_question(self.project, item_id, question, scores)
                    for question in questions
                ),
            )
        return self.current_item

    def reload_item(self) -> None:
        """Show the current item again, after a change to the codebook."""
        self.open_item(self.current_item.item.id if self.current_item else None)

    def show_item(self, item_id: int | None, scores: Scores | None = None) -> ReviewItem | None:
        """Make `item_id` current. `scores` are its prefetched scores, if any."""
        self.current_item = None
        for item in self.project.get_items([] if item_id is None else [item_id]):
            index = self.project.index
            is_score_hidden = get_hidden_score_mask(self.project, index, np.array([item.id]))[0]
            scores = (
                None
                if is_score_hidden
                else scores
                or self._score_cache.get_scores(self.project.get_model(), [item.model_input])[0]
            )
            self.current_item = ReviewItem(
                item,
                self.project.get_consensus([item.id])[item.id],
                scores,
                find_pending_near_duplicates(self.project, item.id),
                read_optional_answers(self.project, item.id),
                find_item_campaign(self.project, item.id),
            )
        return self.current_item

    def label_item(
        self,
        label: str,
        details: DecisionDetails = EMPTY_DECISION_DETAILS,
        *,
        answers: Answers | None = None,
        whole_group: bool = False,
    ) -> ReviewItem | None:
        """Store the label, then ask the questions that follow it or show the next item."""
        if review_item := self.current_item:
            ids = [review_item.item.id, *(review_item.near_duplicate_ids if whole_group else [])]
            self.label_writer.label_items(
                ids, label, details, answers=answers, score_visible=review_item.scores is not None
            )
            asked_questions = self.project.codebook.get_asked_questions(label)
            if questions := [
                question
                for question in asked_questions
                if not (question.is_optional or question.id in (answers or {}))
            ]:
                self.current_item = replace(review_item, group_ids=tuple(ids[1:]))
                return self._ask_questions(questions)
        return self._finish_current_item()

    def answer_question(self, option_ids: tuple[str, ...] | None) -> ReviewItem | None:
        """Store `option_ids` as the answer to the question being asked; None stores nothing."""
        if not (review_item := self.current_item) or not review_item.pending_questions:
            return review_item
        pending, *remaining_questions = review_item.pending_questions
        if option_ids is not None:
            question = pending.question
            self.label_writer.answer_items(
                [review_item.item.id, *review_item.group_ids],
                {question.id: option_ids if question.is_multiple else option_ids[0]},
                score_visible=review_item.scores is not None,
            )
        if not remaining_questions:
            return self._finish_current_item()
        self.current_item = replace(review_item, pending_questions=tuple(remaining_questions))
        return self.current_item

    def skip_item(self) -> ReviewItem | None:
        if review_item := self.current_item:
            self.label_writer.skip_items([review_item.item.id])
        return self._finish_current_item()

    def mark_unsure(
        self, details: DecisionDetails = EMPTY_DECISION_DETAILS, answers: Answers | None = None
    ) -> ReviewItem | None:
        if review_item := self.current_item:
            score_visible = review_item.scores is not None
            self.label_writer.mark_unsure(
                [review_item.item.id], details, answers=answers, score_visible=score_visible
            )
        return self._finish_current_item()

    def _finish_current_item(self) -> ReviewItem | None:
        if self.current_item:
            self._visited_ids.append(self.current_item.item.id)
            self._position += 1
            if (plan := self._plan) and (
                next_id := plan.find_next_id(
                    self.project.index, self._plan_context, self._visited_ids
                )
            ):
                return self.open_item(next_id, plan.scores_by_id.get(next_id))
        return self.show_next_item()

    def undo_action(self) -> ReviewItem | None:
        """Undo the last action, and make its first item current."""
        question_ids = self.label_writer.get_undo_questions()
        if not (ids := self.label_writer.undo_action()):
            return self.current_item
        self._visited_ids = [item_id for item_id in self._visited_ids if item_id != ids[0]]
        self._position -= 1
        self._plan_generation += 1
        if not (review_item := self.show_item(ids[0])) or LABEL_QUESTION in question_ids:
            return review_item
        self.current_item = replace(review_item, group_ids=tuple(ids[1:]))
        questions = self.project.codebook.get_asked_questions(review_item.consensus.label)
        # The undone question is asked again, and so are those after it.
        questions = list(dropwhile(lambda question: question.id not in question_ids, questions))
        return self._ask_questions(
            questions[:1] + [question for question in questions[1:] if not question.is_optional]
        )

    def redo_action(self) -> ReviewItem | None:
        if not (ids := self.label_writer.redo_action()):
            return self.current_item
        self._visited_ids.append(ids[0])
        self._position += 1
        return self.show_next_item()
