"""Queries for decisions, the consensus derived from them, and each reviewer's undo stack."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

from sqlalchemy import (
    Connection,
    Result,
    Select,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.decisions import (
    EMPTY_DECISION_DETAILS,
    LABEL_QUESTION,
    Consensus,
    ConsensusStatus,
    Decision,
    DecisionDetails,
    DecisionKind,
    get_active_decisions,
    get_reviewer_key,
    rename_answer,
    resolve_consensus,
)
from ghirbal_core.store.database import insert_rows
from ghirbal_core.store.schema import (
    IS_VISIBLE_DECISION,
    UNFINISHED_ITEM_IDS,
    actions,
    build_id_parameters,
    build_in_clause,
    decisions,
    standings,
)
from ghirbal_core.store.settings import read_setting
from ghirbal_core.store.transaction import Transaction

DecisionHistories = Mapping[int, Sequence[Decision]]
ALIASES_SETTING = "option_aliases"  # `Codebook.aliases`
_BATCH_SIZE = 20_000
# Every key press runs these, and building a statement takes longer than running it.
_DECISIONS_QUERY = select(decisions).where(IS_VISIBLE_DECISION).order_by(decisions.c.id)
_HISTORIES_QUERY = _DECISIONS_QUERY.where(
    build_in_clause(decisions.c.item_id), decisions.c.question == bindparam("question")
)
_CONSENSUS_QUERY = select(standings).where(
    build_in_clause(standings.c.item_id), standings.c.question == bindparam("question")
)


def _serialise_details(details: DecisionDetails) -> str | None:
    if details is EMPTY_DECISION_DETAILS or details == EMPTY_DECISION_DETAILS:
        return None
    return json.dumps([details.note, details.corrected_text], ensure_ascii=False)


def _deserialise_details(details_json: str | None) -> DecisionDetails:
    if details_json is None:
        return EMPTY_DECISION_DETAILS
    note, corrected_text = json.loads(details_json)
    return DecisionDetails(note, corrected_text)


@lru_cache(1024)
def _serialise_names(names: tuple[str, ...] | None) -> str | None:
    return None if names is None else json.dumps(names, ensure_ascii=False)


def _deserialise_names(names_json: str | None) -> tuple[str, ...] | None:
    return None if names_json is None else tuple(json.loads(names_json))


def _read_decisions(
    connection: Connection, query: Select[Any], parameters: Mapping[str, Any] | None = None
) -> list[Decision]:
    """Return the result of `query`. A merged option reads as the one that it was merged into."""
    stored_decisions = _parse_decisions(connection.execute(query, parameters))
    aliases = read_setting(connection, ALIASES_SETTING) if stored_decisions else None
    if not aliases:
        return stored_decisions
    return [
        rename_answer(decision, aliases[decision.question])
        if decision.question in aliases
        else decision
        for decision in stored_decisions
    ]


def _parse_decisions(rows: Result[Any]) -> list[Decision]:
    return [
        Decision(
            row.uuid,
            row.item_id,
            row.action,
            row.time,
            row.reviewer,
            DecisionKind(row.kind),
            row.label,
            row.ruling,
            tuple(row.replaces.split()),
            _deserialise_details(row.remarks),
            row.version,
            row.score_visible,
            row.question,
            _deserialise_names(row.options),
            row.confirmation,
        )
        for row in rows.all()
    ]


def read_histories(
    connection: Connection, item_ids: Iterable[int], question: str = LABEL_QUESTION
) -> dict[int, list[Decision]]:
    """Return each item's decisions on `question` in insertion order; an empty list if it
    has none.
    """
    parameters = build_id_parameters(item_ids) | {"question": question}
    return _group_by_item(_read_decisions(connection, _HISTORIES_QUERY, parameters))


def _group_by_item(ordered_decisions: Iterable[Decision]) -> dict[int, list[Decision]]:
    histories: dict[int, list[Decision]] = defaultdict(list)
    for decision in ordered_decisions:
        histories[decision.item_id].append(decision)
    return histories


def read_action_decisions(connection: Connection, action_id: str) -> list[Decision]:
    return _read_decisions(connection, _DECISIONS_QUERY.where(decisions.c.action == action_id))


def read_action_questions(connection: Connection, action_id: str) -> set[str]:
    query = select(decisions.c.question).where(decisions.c.action == action_id)
    return set(connection.scalars(query.distinct()))


def read_confirmations(connection: Connection) -> set[tuple[int, str]]:
    """Return (item id, label) for the confirmations that are not undone or confirmed otherwise."""
    query = _DECISIONS_QUERY.where(decisions.c.confirmation, decisions.c.question == LABEL_QUESTION)
    return {
        (decision.item_id, decision.label)
        for history in _group_by_item(_read_decisions(connection, query)).values()
        for decision in get_active_decisions(history)
        if decision.label is not None
    }


def insert_decisions(transaction: Transaction, new_decisions: Iterable[Decision]) -> None:
    """Insert `new_decisions`. The consensus must be updated before they become visible."""
    rows: list[tuple[object, ...]] = [
        (
            None,
            decision.uuid,
            decision.item_id,
            decision.action_id,
            decision.time,
            decision.reviewer,
            decision.kind.value,
            decision.label,
            decision.is_adjudication,
            " ".join(decision.superseded_uuids),
            _serialise_details(decision.details),
            decision.version,
            decision.score_visible,
            decision.question,
            _serialise_names(decision.options),
            decision.is_confirmation,
        )
        for decision in new_decisions
    ]
    insert_rows(transaction.connection, decisions, rows, "ABORT")


def append_decisions(
    transaction: Transaction,
    new_decisions: Sequence[Decision],
    previous_histories: DecisionHistories,
) -> None:
    """Insert `new_decisions` on one question, given their items' `previous_histories` for it."""
    if new_decisions:
        insert_decisions(transaction, new_decisions)
        histories = {
            item_id: [*previous_histories.get(item_id, ()), *item_decisions]
            for item_id, item_decisions in _group_by_item(new_decisions).items()
        }
        _write_consensus(transaction, new_decisions[0].question, histories)


def _write_consensus(transaction: Transaction, question: str, histories: DecisionHistories) -> None:
    consensus_by_id = {
        item_id: resolve_consensus(history) for item_id, history in histories.items()
    }
    rows: list[tuple[object, ...]] = [
        (
            item_id,
            question,
            int(consensus.status),
            consensus.label,
            _serialise_names(consensus.reviewers or None),
            _serialise_details(consensus.details),
            _serialise_names(consensus.options or None),
        )
        for item_id, consensus in consensus_by_id.items()
    ]
    insert_rows(transaction.connection, standings, rows, "REPLACE")
    transaction.changes.kinds |= ChangeKind.DECISIONS
    if question != LABEL_QUESTION:
        transaction.changes.kinds |= ChangeKind.ANSWERS
    if question == LABEL_QUESTION and ChangeKind.ITEMS not in transaction.changes.kinds:
        transaction.changes.consensus_by_id |= consensus_by_id


@lru_cache(1024)
def _parse_consensus(
    status: int,
    label: str | None,
    reviewers_json: str | None,
    details_json: str | None,
    options_json: str | None,
) -> Consensus:
    return Consensus(
        ConsensusStatus(status),
        label,
        _deserialise_names(reviewers_json) or (),
        _deserialise_details(details_json),
        _deserialise_names(options_json) or (),
    )


def recompute_consensus(transaction: Transaction, keys: Iterable[Sequence[Any]]) -> None:
    """Recompute the consensus for each (question, item id) in `keys`."""
    ids_by_question: dict[str, set[int]] = defaultdict(set)
    for question, item_id in keys:
        ids_by_question[question].add(item_id)
    for question, item_ids in ids_by_question.items():
        for batch_ids in batched(sorted(item_ids), _BATCH_SIZE, strict=False):
            histories = read_histories(transaction.connection, batch_ids, question)
            _write_consensus(
                transaction, question, {item_id: histories[item_id] for item_id in batch_ids}
            )


def recompute_question(transaction: Transaction, question: str) -> None:
    query = select(*decisions.c["question", "item_id"]).where(
        decisions.c.question == question, IS_VISIBLE_DECISION
    )
    recompute_consensus(transaction, transaction.connection.execute(query).all())


def compute_missing_consensus(transaction: Transaction) -> None:
    query = select(*decisions.c["question", "item_id"]).except_(
        select(*standings.c["question", "item_id"])
    )
    recompute_consensus(transaction, transaction.connection.execute(query).all())


def read_consensus(
    connection: Connection, item_ids: Iterable[int], question: str = LABEL_QUESTION
) -> dict[int, Consensus]:
    rows = connection.execute(
        _CONSENSUS_QUERY, build_id_parameters(item_ids) | {"question": question}
    )
    return {row[0]: _parse_consensus(*row[2:]) for row in rows.all()}


def group_items_by_consensus(
    connection: Connection, question: str = LABEL_QUESTION
) -> list[tuple[Consensus, list[int]]]:
    """Return the ids of all decided items, grouped by consensus without its details."""
    columns = standings.c["status", "label", "reviewers", "options"]
    query = select(*columns, func.json_group_array(standings.c.item_id))
    rows = connection.execute(query.where(standings.c.question == question).group_by(*columns))
    return [
        (_parse_consensus(row[0], row[1], row[2], None, row[3]), json.loads(row[4])) for row in rows
    ]


def count_by_status(connection: Connection, *statuses: ConsensusStatus) -> int:
    query = select(func.count()).where(
        standings.c.question == LABEL_QUESTION,
        standings.c.status.in_(statuses),
        standings.c.item_id.not_in(UNFINISHED_ITEM_IDS),
    )
    return connection.scalar(query) or 0


def read_disputed_answers(connection: Connection) -> list[tuple[str, int]]:
    """Return (question, item id) for each disputed answer to a further question."""
    query = select(*standings.c["question", "item_id"]).where(
        standings.c.status == int(ConsensusStatus.DISPUTED), standings.c.question != LABEL_QUESTION
    )
    return [(row[0], row[1]) for row in connection.execute(query)]


def read_shared_item_ids(connection: Connection, question: str) -> list[int]:
    """Return the ids of the items on which several reviewers have decided `question`."""
    query = select(decisions.c.item_id).where(decisions.c.question == question)
    has_several_reviewers = func.count(decisions.c.reviewer.distinct()) > 1
    return list(
        connection.scalars(query.group_by(decisions.c.item_id).having(has_several_reviewers))
    )


def read_reviewed_item_ids(connection: Connection) -> list[int]:
    """Return the ids of the items that have any decision by a named reviewer."""
    query = select(decisions.c.item_id).where(decisions.c.reviewer.is_not(None))
    return list(connection.scalars(query.distinct()))


def push_action(transaction: Transaction, reviewer: str, action_id: str) -> None:
    connection, key = transaction.connection, get_reviewer_key(reviewer)
    connection.execute(delete(actions).where(actions.c.reviewer == key, actions.c.undone))
    connection.execute(insert(actions).values(uuid=action_id, reviewer=key, undone=False))


def get_next_action_id(connection: Connection, reviewer: str, undone: bool) -> str | None:
    """Return the id of the reviewer's next action to undo or, if `undone`, to redo."""
    has_decisions = exists().where(decisions.c.action == actions.c.uuid)
    action_id: str | None = connection.scalar(
        select(actions.c.uuid)
        .where(
            actions.c.reviewer == get_reviewer_key(reviewer),
            actions.c.undone == undone,
            has_decisions,
        )
        .order_by(actions.c.id if undone else actions.c.id.desc())
        .limit(1)
    )
    return action_id


def update_action(
    transaction: Transaction, action_id: str, new_action_id: str, *, undone: bool
) -> None:
    statement = update(actions).where(actions.c.uuid == action_id)
    transaction.connection.execute(statement.values(uuid=new_action_id, undone=undone))
