"""A reviewer's actions on items. Each action is one transaction and one undo step."""

import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.decisions import (
    EMPTY_DECISION_DETAILS,
    LABEL_QUESTION,
    Answers,
    Decision,
    DecisionDetails,
    DecisionKind,
    get_active_decisions,
    get_reviewer_key,
    get_superseded_uuids,
    get_votes,
    resolve_consensus,
)
from ghirbal_core.domain.records import ASSIGNMENT
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions, records, reviewers
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress, iter_batches
from ghirbal_resources.messages import GhirbalError

BATCH_SIZE = 5000


def normalise_reviewer_name(raw_name: str) -> str:
    if not (name := " ".join(raw_name.split())):
        raise GhirbalError("A reviewer needs a name.")
    return name


def is_expert(project: Project, reviewer: str) -> bool:
    """Return whether `reviewer` is an expert.

    If the project lists none, it is anyone who was assigned no work, and nobody in a reviewer's
    copy.
    """
    key, config = get_reviewer_key(reviewer), project.config
    if config.experts:
        return key in map(get_reviewer_key, config.experts)
    return not (config.assigned_to or project.read(records.has_records, ASSIGNMENT, key))


def get_cleared_answers(codebook: Codebook, label: str | None) -> Answers:
    """Return an empty answer for each question that is not asked after `label`."""
    if (option := codebook.label_question.find_option(label or "")) is None or option.is_flagged:
        return {}
    return {
        question_id: ()
        for question_id in codebook.answer_columns
        if not (question := codebook.find_question(question_id)) or question.requires_flagged
    }


def _validate_answers(codebook: Codebook, answers: Answers) -> None:
    """An optional question also keeps imported options that the codebook lacks."""
    for question_id, answer in answers.items():
        if question_id not in codebook.answer_columns:
            raise GhirbalError("The codebook has no question “{id}”.", id=question_id)
        if (question := codebook.find_question(question_id)) is None or answer == ():
            continue
        option_ids = {option.id for option in question.unmerged_options}
        selected_ids = {answer} if isinstance(answer, str) else set(answer)
        is_known = selected_ids <= option_ids or question.is_optional
        if not is_known or isinstance(answer, str) == question.is_multiple:
            raise GhirbalError(
                "“{answer}” is not a valid answer to “{question}”.",
                answer="; ".join(sorted(selected_ids)),
                question=question_id,
            )


def _supersede_history(decision: Decision, history: Sequence[Decision]) -> Decision:
    """Return `decision`, superseding its reviewer's earlier ones and, if it is a vote,
    any notes.
    """
    uuids = get_superseded_uuids(history, decision.reviewer, decision.is_adjudication)
    if decision.kind != DecisionKind.SKIP:
        uuids += tuple(note.uuid for note in history if note.kind == DecisionKind.NOTE)
    return (
        replace(decision, superseded_uuids=uuids)
        if uuids or decision.superseded_uuids
        else decision
    )


def _has_other_votes(history: Sequence[Decision], reviewer: str) -> bool:
    return any(
        vote.is_adjudication or vote.reviewer not in (None, reviewer)
        for vote in get_votes(get_active_decisions(history))
    )


def _changes_nothing(kind: DecisionKind, answer: object, history: Sequence[Decision]) -> bool:
    """Return whether this would skip a decided item, or clear an answer that was never given."""
    active_decisions = get_active_decisions(history)
    if kind == DecisionKind.SKIP:
        return any(decision.kind != DecisionKind.NOTE for decision in active_decisions)
    return answer == () and not active_decisions


class LabelWriter:
    """Writes one reviewer's decisions.

    Each action returns the changed item ids after committing.
    """

    def __init__(self, project: Project, reviewer: str) -> None:
        self.project = project
        self.reviewer = normalise_reviewer_name(reviewer)

    def label_items(
        self,
        ids: Iterable[int],
        label: str,
        details: DecisionDetails | None = None,
        *,
        answers: Answers | None = None,
        score_visible: bool = True,
        is_confirmation: bool = False,
        progress: ProgressCallback = ignore_progress,
    ) -> list[int]:
        """Assign `label`, and `answers` to further questions, to `ids`.

        If `details` is None, each item keeps its own. A corrected text applies only to the first
        item.
        """
        self.project.task.get_label_index(label)
        all_answers = {
            LABEL_QUESTION: label,
            **(answers or {}),
            **get_cleared_answers(self.project.codebook, label),
        }
        return self._write_decisions(
            ids, DecisionKind.LABEL, all_answers, details, score_visible, is_confirmation, progress
        )

    def answer_items(
        self, ids: Iterable[int], answers: Answers, *, score_visible: bool = True
    ) -> list[int]:
        """Store `answers` to further questions, and leave the labels of `ids` unchanged."""
        return self._write_decisions(ids, DecisionKind.LABEL, answers, None, score_visible)

    def skip_items(self, ids: Iterable[int]) -> list[int]:
        """Mark `ids` as skipped, except items that have an active decision."""
        return self._write_decisions(ids, DecisionKind.SKIP, {LABEL_QUESTION: None}, None, False)

    def mark_unsure(
        self,
        ids: Iterable[int],
        details: DecisionDetails | None = None,
        *,
        answers: Answers | None = None,
        score_visible: bool = True,
    ) -> list[int]:
        all_answers = {LABEL_QUESTION: None, **(answers or {})}
        return self._write_decisions(ids, DecisionKind.UNSURE, all_answers, details, score_visible)

    def _write_decisions(
        self,
        ids: Iterable[int],
        kind: DecisionKind,
        answers: Mapping[str, str | tuple[str, ...] | None],
        details: DecisionDetails | None,
        score_visible: bool,
        is_confirmation: bool = False,
        progress: ProgressCallback = ignore_progress,
    ) -> list[int]:
        """Write one decision for each item and question. `kind` applies to a None answer."""
        _validate_answers(
            self.project.codebook,
            {
                question: answer
                for question, answer in answers.items()
                if question != LABEL_QUESTION and answer is not None
            },
        )
        # Without a label, an empty answer is a deliberate "none of these".
        is_deliberate = LABEL_QUESTION not in answers
        item_ids = np.array(list(dict.fromkeys(map(int, ids))), dtype=np.int64)
        action_id, now = uuid.uuid4().hex, int(time.time())
        can_adjudicate = kind == DecisionKind.LABEL and is_expert(self.project, self.reviewer)
        version = self.project.get_model().version

        def get_details(item_id: int, history: Sequence[Decision]) -> DecisionDetails:
            if details is None:
                return resolve_consensus(history).details if history else EMPTY_DECISION_DETAILS
            return details if item_id == item_ids[0] else DecisionDetails(details.note)

        def build_decision(item_id: int, question: str, history: Sequence[Decision]) -> Decision:
            answer, is_label = answers[question], question == LABEL_QUESTION
            decision = Decision(
                action_id,
                item_id,
                action_id,
                now,
                reviewer,
                kind if answer is None else DecisionKind.LABEL,
                answer if isinstance(answer, str) else None,
                is_adjudication=can_adjudicate and _has_other_votes(history, reviewer),
                details=get_details(item_id, history) if is_label else EMPTY_DECISION_DETAILS,
                version=version,
                score_visible=score_visible,
                question=question,
                options=answer if isinstance(answer, tuple) else None,
                is_confirmation=is_confirmation and is_label,
            )
            return _supersede_history(decision, history)

        changed_ids: dict[int, None] = {}
        with self.project.transaction() as transaction:
            reviewer = reviewers.register_reviewer(transaction, self.reviewer)
            for batch_ids in iter_batches(item_ids, BATCH_SIZE, progress):
                for question, answer in answers.items():
                    histories = decisions.read_histories(
                        transaction.connection, batch_ids, question
                    )
                    new_decisions = [
                        build_decision(item_id, question, histories[item_id])
                        for item_id in batch_ids.tolist()
                        if is_deliberate or not _changes_nothing(kind, answer, histories[item_id])
                    ]
                    decisions.append_decisions(transaction, new_decisions, histories)
                    changed_ids |= dict.fromkeys(decision.item_id for decision in new_decisions)
            if changed_ids:
                decisions.push_action(transaction, reviewer, action_id)
        return list(changed_ids)

    def can_undo(self) -> bool:
        return self.project.read(decisions.get_next_action_id, self.reviewer, False) is not None

    def get_undo_questions(self) -> set[str]:
        """Return the ids of the questions on which `undo_action` would cancel decisions."""
        action_id = self.project.read(decisions.get_next_action_id, self.reviewer, False)
        return self.project.read(decisions.read_action_questions, action_id) if action_id else set()

    def can_redo(self) -> bool:
        return self.project.read(decisions.get_next_action_id, self.reviewer, True) is not None

    def undo_action(self) -> list[int]:
        """Cancel the last action's decisions, which reactivates those that they superseded."""

        def build_undo(decision: Decision, _: Sequence[Decision]) -> Decision:
            return replace(
                decision,
                kind=DecisionKind.UNDO,
                label=None,
                options=None,
                details=EMPTY_DECISION_DETAILS,
                superseded_uuids=(decision.uuid,),
            )

        return self._replay_action(build_undo, is_redo=False)

    def redo_action(self) -> list[int]:
        return self._replay_action(_supersede_history, is_redo=True)

    def _replay_action(
        self, build_decision: Callable[[Decision, Sequence[Decision]], Decision], *, is_redo: bool
    ) -> list[int]:
        """Append `build_decision(original, history)` for each decision of the next action."""
        new_id, now = uuid.uuid4().hex, int(time.time())
        with self.project.transaction() as transaction:
            connection = transaction.connection
            if not (action_id := decisions.get_next_action_id(connection, self.reviewer, is_redo)):
                return []
            originals = decisions.read_action_decisions(connection, action_id)
            item_ids = list(dict.fromkeys(original.item_id for original in originals))
            for question in dict.fromkeys(original.question for original in originals):
                histories = decisions.read_histories(connection, item_ids, question)
                new_decisions = [
                    replace(
                        build_decision(original, histories[original.item_id]),
                        uuid=new_id,
                        action_id=new_id,
                        time=now,
                    )
                    for original in originals
                    if original.question == question
                ]
                decisions.append_decisions(transaction, new_decisions, histories)
            decisions.update_action(
                transaction, action_id, new_id if is_redo else action_id, undone=not is_redo
            )
        return item_ids
