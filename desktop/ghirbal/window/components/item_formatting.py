"""Formats item table rows and decisions for display."""

from ghirbal.window.components.review_formatting import get_queue_name
from ghirbal.window.toolkit.localisation import (
    join_isolated,
    tr,
    translate_term,
)
from ghirbal_core.domain.decisions import Decision, DecisionKind
from ghirbal_core.project.queues import ReviewQueue
from ghirbal_core.search.filtering import ItemTableRow


def get_hidden_text_placeholder() -> str:
    return join_isolated(tr("Veiled. Press V to read it."))


def format_label_or_queue(item_row: ItemTableRow) -> str:
    """Return the consensus label of `item_row`, or its queue name if it has no label."""
    if item_row.consensus.label:
        return translate_term(item_row.consensus.label)
    return (
        translate_term("undecided")
        if item_row.queue == ReviewQueue.UNREAD
        else get_queue_name(item_row.queue)
    )


def format_reviewers(item_row: ItemTableRow) -> str:
    if item_row.consensus.label_source == "imported":
        return tr("Imported")
    return join_isolated(*item_row.consensus.reviewers)


def format_decision(decision: Decision) -> str:
    match decision.kind:
        case DecisionKind.LABEL if decision.is_adjudication:
            return tr("{label}, as expert", label=translate_term(decision.label or ""))
        case DecisionKind.LABEL:
            return translate_term(decision.label or "")
        case DecisionKind.SKIP:
            return translate_term("skipped")
        case DecisionKind.UNSURE:
            return translate_term("unsure")
        case DecisionKind.NOTE:
            return tr("Note")
        case DecisionKind.WITHDRAWN | DecisionKind.UNDO:
            return tr("Taken back")
