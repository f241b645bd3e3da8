"""Turning the labels, answers and notes of imported rows into decisions."""

import uuid
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ghirbal_core.annotation.labelling import get_cleared_answers
from ghirbal_core.domain.decisions import (
    EMPTY_DECISION_DETAILS,
    LABEL_QUESTION,
    Decision,
    DecisionDetails,
    DecisionKind,
    get_active_decisions,
    get_reviewer_key,
    get_superseded_uuids,
    merge_details,
)
from ghirbal_core.domain.item import ImportRecord
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.importing.answer_parsing import AnswerParser
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions, items, reviewers
from ghirbal_core.store.transaction import Transaction
from ghirbal_models.utils.progress import ProgressCallback, iter_batches

BATCH_SIZE = 5000


class _RowAnswers(NamedTuple):
    """What one row says. Equal values are stored once, since most rows have only a label."""

    import_id: int
    label: str | None
    answers: tuple[tuple[str, str | tuple[str, ...]], ...]
    note: str | None
    corrected_text: str | None
    is_exported: bool  # Ghirbal wrote the row with a label that someone else gave


@dataclass
class LabelCounts:
    labelled_count: int = 0  # items whose label is new or changed
    relabelled_count: int = 0  # those that had another label from the same source
    conflict_count: int = 0  # items that the files label in two ways, which are disputed
    unattributed_count: int = 0  # labels that came unchanged from an export


class ImportedAnswers:
    """Collects the rows of one import, and stores their decisions once all items have ids.

    A decision is stored even if it repeats the current one, so that it survives the undoing of the
    earlier import. Rows of one import do not supersede each other.
    """

    def __init__(self, project: Project, reviewer: str | None, counts: LabelCounts) -> None:
        self._project, self._reviewer, self._counts = project, reviewer, counts
        self._answer_parser = AnswerParser(project.codebook)
        self._last_existing_id = project.read(items.get_last_item_id)
        self._indices: dict[_RowAnswers, int] = {}
        self._pairs = array("q")  # flat (item id, index in `_indices`) pairs
        self._imports: Mapping[int, ImportRecord] = {}
        self._uuids: dict[object, str] = defaultdict(lambda: uuid.uuid4().hex)
        self._stale_keys: list[tuple[str, int]] = []

    def add_row(self, item_id: int, import_id: int, row: InputRow) -> None:
        if row.label is None and not (row.answers or row.note or row.corrected_text):
            return
        answers = self._answer_parser.parse_answers(row)
        is_exported = bool(self._reviewer and row.label_source) and (
            get_reviewer_key(self._reviewer or "") not in map(get_reviewer_key, row.reviewers)
        )
        value = _RowAnswers(
            import_id, row.label, answers, row.note, row.corrected_text, is_exported
        )
        if (index := self._indices.get(value)) is None:
            if row.label is not None:
                self._project.task.get_label_index(row.label)
            index = self._indices[value] = len(self._indices)
        self._pairs.extend((item_id, index))

    def stage_decisions(
        self, imports: Mapping[int, ImportRecord], progress: ProgressCallback
    ) -> None:
        """Store the decisions in batches. They are invisible until `imports` are finished."""
        self._imports, values = imports, list(self._indices)
        pairs = np.frombuffer(self._pairs, dtype=np.int64).reshape(-1, 2)
        pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
        sorted_ids = np.ascontiguousarray(pairs[:, 0])
        for ids in iter_batches(np.unique(sorted_ids), BATCH_SIZE, progress):
            rows_by_id: dict[int, list[_RowAnswers]] = defaultdict(list)
            start, end = np.searchsorted(sorted_ids, [ids[0], ids[-1] + 1])
            for item_id, index in pairs[start:end].tolist():
                rows_by_id[item_id].append(values[index])
            with self._project.transaction() as transaction:
                # Nothing is visible yet, so the changes are not published.
                self._stage_batch(Transaction(transaction.connection), rows_by_id)

    def update_consensus(self, transaction: Transaction) -> None:
        """Update the items that existed before, in the transaction that finishes the import."""
        decisions.recompute_consensus(transaction, self._stale_keys)

    def _stage_batch(
        self, transaction: Transaction, rows_by_id: Mapping[int, list[_RowAnswers]]
    ) -> None:
        if self._reviewer:
            self._reviewer = reviewers.register_reviewer(transaction, self._reviewer)
        existing_ids = [item_id for item_id in rows_by_id if item_id <= self._last_existing_id]
        histories = decisions.read_histories(transaction.connection, existing_ids)
        attributed_rows = {
            item_id: {row: self._get_reviewer(row, histories[item_id]) for row in rows}
            for item_id, rows in rows_by_id.items()
        }
        self._store_decisions(
            transaction,
            [
                decision
                for item_id, rows in attributed_rows.items()
                for decision in self._build_labels(item_id, rows, histories[item_id])
            ],
        )
        for question in self._project.codebook.answer_columns:
            histories = decisions.read_histories(transaction.connection, existing_ids, question)
            self._store_decisions(
                transaction,
                [
                    decision
                    for item_id, rows in attributed_rows.items()
                    for decision in self._build_answers(
                        item_id, question, rows, histories.get(item_id, ())
                    )
                ],
            )

    def _store_decisions(self, transaction: Transaction, new_decisions: Sequence[Decision]) -> None:
        """Store `new_decisions`, which are in item id order, deferring the visible consensus."""
        for is_new, group in groupby(
            new_decisions, lambda decision: decision.item_id > self._last_existing_id
        ):
            group_decisions = list(group)
            if is_new:
                decisions.append_decisions(transaction, group_decisions, {})
            else:
                decisions.insert_decisions(transaction, group_decisions)
                self._stale_keys += [
                    (decision.question, decision.item_id) for decision in group_decisions
                ]

    def _get_reviewer(self, row: _RowAnswers, history: Sequence[Decision]) -> str | None:
        """Return None for an exported label, unless it was evidently edited in the file."""
        if not row.is_exported or row.label is None:
            return self._reviewer
        known_labels = {decision.label for decision in history} - {None}
        if known_labels and row.label not in known_labels:
            return self._reviewer
        self._counts.unattributed_count += 1
        return None

    def _build_decision(
        self,
        item_id: int,
        import_id: int,
        reviewer: str | None,
        question: str,
        answer: str | tuple[str, ...] | None,
        history: Sequence[Decision],
        details: DecisionDetails = EMPTY_DECISION_DETAILS,
    ) -> Decision:
        record = self._imports[import_id]
        return Decision(
            self._uuids[import_id, reviewer, answer],
            item_id,
            record.uuid,
            record.time,
            reviewer,
            DecisionKind.NOTE if answer is None else DecisionKind.LABEL,
            answer if isinstance(answer, str) else None,
            superseded_uuids=get_superseded_uuids(history, reviewer, False)
            if history and answer is not None
            else (),
            details=details,
            question=question,
            options=answer if isinstance(answer, tuple) else None,
        )

    def _build_labels(
        self, item_id: int, rows: Mapping[_RowAnswers, str | None], history: Sequence[Decision]
    ) -> Iterator[Decision]:
        details_by_vote: dict[tuple[int, str | None, str | None], list[DecisionDetails]] = {}
        for row, reviewer in rows.items():
            all_details = details_by_vote.setdefault((row.import_id, reviewer, row.label), [])
            if row.note or row.corrected_text:
                all_details.append(DecisionDetails(row.note, row.corrected_text))
        previous_votes = [
            decision
            for decision in (get_active_decisions(history) if history else ())
            if decision.label
            and not decision.is_adjudication
            and decision.reviewer in rows.values()
        ]
        labels = {row.label for row in rows} - {None}
        if labels and labels != {vote.label for vote in previous_votes}:
            is_attributed = self._reviewer in rows.values()
            self._counts.labelled_count += len(labels) == 1 and is_attributed
            self._counts.relabelled_count += bool(previous_votes)
            self._counts.conflict_count += len(labels) > 1
        for (import_id, reviewer, label), all_details in details_by_vote.items():
            if label is None and not all_details:
                continue
            details = merge_details(all_details) if all_details else EMPTY_DECISION_DETAILS
            if label is not None and previous_votes:  # an empty cell deletes nothing
                previous = merge_details([vote.details for vote in previous_votes])
                details = DecisionDetails(
                    details.note or previous.note, details.corrected_text or previous.corrected_text
                )
            yield self._build_decision(
                item_id, import_id, reviewer, LABEL_QUESTION, label, history, details
            )

    def _build_answers(
        self,
        item_id: int,
        question: str,
        rows: Mapping[_RowAnswers, str | None],
        history: Sequence[Decision],
    ) -> Iterator[Decision]:
        votes: dict[tuple[int, str | None, str | tuple[str, ...]], None] = {}
        for row, reviewer in rows.items():
            answer = dict(row.answers).get(question) if row.answers else None
            if answer is None and history and get_superseded_uuids(history, reviewer, False):
                answer = get_cleared_answers(self._project.codebook, row.label).get(question)
            if answer is not None:
                votes[row.import_id, reviewer, answer] = None
        for import_id, reviewer, answer in votes:
            yield self._build_decision(item_id, import_id, reviewer, question, answer, history)
