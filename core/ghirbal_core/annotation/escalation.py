"""What the team has done about a post outside Ghirbal: a status and a reference."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ghirbal_core.domain.records import ConflictRule, RecordType
from ghirbal_core.project.project import Project
from ghirbal_core.store import decisions, records
from ghirbal_models.utils.progress import iter_batches
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import GhirbalError, Message

ESCALATION = RecordType("escalation", ConflictRule.LATEST)
MAX_REFERENCE_LENGTH = 500


class EscalationStatus(StrEnum):
    """The values are stored and exported."""

    PENDING = "pending"
    REPORTED = "reported"
    RESOLVED = "resolved"
    DECLINED = "declined"


ESCALATION_TITLES = {
    EscalationStatus.PENDING: Message("To be reported"),
    EscalationStatus.REPORTED: Message("Reported"),
    EscalationStatus.RESOLVED: Message("Acted on"),
    EscalationStatus.DECLINED: Message("No action taken"),
}


@dataclass(frozen=True)
class Escalation:
    status: EscalationStatus
    reference: str  # such as a platform's ticket number; may be empty
    author: str | None
    time: int


def read_escalations(project: Project, ids: Iterable[int] | None = None) -> dict[int, Escalation]:
    """Return the escalations of `ids` (default: all items) by item id, oldest first."""
    return {
        record.item_id: Escalation(
            EscalationStatus(record.value["status"]),
            record.value["reference"],
            record.author,
            record.time,
        )
        for record in project.read(records.read_records, ESCALATION, ids)
        if record.item_id
    }


def get_last_decided_ids(project: Project, reviewer: str) -> IntArray:
    """Return the ids of the items of `reviewer`'s latest action that is not undone."""
    action_id = project.read(decisions.get_next_action_id, reviewer, undone=False)
    action = project.read(decisions.read_action_decisions, action_id) if action_id else []
    return np.unique(np.array([decision.item_id for decision in action], dtype=np.int64))


def find_confirmed_ids(project: Project, source_ids: Set[str]) -> IntArray:
    """Return the ids of the flagged or escalated items that have one of `source_ids`."""
    is_candidate = np.isin(project.index.label, project.task.flagged_indices)
    is_candidate[list(read_escalations(project))] = True
    items = [
        item
        for batch_ids in iter_batches(np.flatnonzero(is_candidate), 5000)
        for item in project.get_items(batch_ids)
        if item.source_id in source_ids
    ]
    if unknown_ids := sorted(source_ids - {item.source_id for item in items}):
        raise GhirbalError(
            "No post with a flagged label has the id {ids}.", ids=", ".join(unknown_ids)
        )
    return np.array([item.id for item in items], dtype=np.int64)


def validate_confirmed(project: Project, ids: IntArray) -> None:
    """Raise unless each of `ids` is escalated already or has a flagged label from a person."""
    if not len(ids):
        raise GhirbalError("Give a post a flagged label first, then escalate it.")
    new_ids = ids[~np.isin(ids, list(read_escalations(project, ids)))]
    is_confirmed = np.isin(project.index.label[new_ids], project.task.flagged_indices)
    if unconfirmed_count := np.count_nonzero(~is_confirmed):
        raise GhirbalError(
            "Only a post with a flagged label can be escalated. Posts without one: {count:,}.",
            count=unconfirmed_count,
        )


def set_escalation(
    project: Project,
    reviewer: str | None,
    ids: IntArray,
    status: EscalationStatus,
    reference: str | None = None,
) -> None:
    """Escalate `ids`, or change their status. With `reference` None, each retains its own."""
    if reference is not None and len(reference := reference.strip()) > MAX_REFERENCE_LENGTH:
        raise GhirbalError(
            "The reference has {length:,} characters; the limit is {limit:,}.",
            length=len(reference),
            limit=MAX_REFERENCE_LENGTH,
        )
    with project.transaction() as transaction:
        validate_confirmed(project, ids)
        references = {
            item_id: escalation.reference
            for item_id, escalation in read_escalations(project, ids).items()
        }
        ids_by_reference: dict[str, list[int]] = {}
        for item_id in ids.tolist():
            item_reference = references.get(item_id, "") if reference is None else reference
            ids_by_reference.setdefault(item_reference, []).append(item_id)
        for item_reference, item_ids in ids_by_reference.items():
            value = {"status": status.value, "reference": item_reference}
            records.write_record(transaction, ESCALATION, "", value, reviewer, item_ids)


def withdraw_escalation(project: Project, reviewer: str | None, ids: IntArray) -> None:
    with project.transaction() as transaction:
        escalated_ids = read_escalations(project, ids)
        records.write_record(transaction, ESCALATION, "", None, reviewer, escalated_ids)
