"""Queries for how labels arrived: in which action, or with their item's import."""

import json
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, select

from ghirbal_core.domain.decisions import LABEL_QUESTION, DecisionKind
from ghirbal_core.store.schema import (
    IS_VISIBLE_DECISION,
    build_in_clause,
    decisions,
    imports,
    items,
    repeats,
)
from ghirbal_models.utils.scores import IntArray

_IS_LABEL = (decisions.c.question == LABEL_QUESTION) & (
    decisions.c.kind == DecisionKind.LABEL.value
)


def read_actions(connection: Connection, after_decision_id: int) -> list[tuple[int, list[int]]]:
    """Return the last decision id and the item ids of each action that gave labels after
    `after_decision_id`, oldest first.
    """
    # `|| ''` stops SQLite from scanning the index on `action` instead of the range of ids.
    query = (
        select(last_id := func.max(decisions.c.id), func.json_group_array(decisions.c.item_id))
        .where(decisions.c.id > after_decision_id, _IS_LABEL, IS_VISIBLE_DECISION)
        .group_by(decisions.c.action + "")
        .order_by(last_id)
    )
    return [(row[0], json.loads(row[1])) for row in connection.execute(query)]


def count_labelled_on_arrival(connection: Connection) -> dict[int, int]:
    """Return, by import id, how many of the items that it added it also labelled."""
    query = (
        select(imports.c.id, func.count(decisions.c.item_id.distinct()))
        .join(decisions, decisions.c.action == imports.c.uuid)
        .join(items, (items.c.id == decisions.c.item_id) & (items.c.import_id == imports.c.id))
        .where(_IS_LABEL)
        .group_by(imports.c.id)
    )
    return {row[0]: row[1] for row in connection.execute(query)}


def read_repeated_ids(connection: Connection, excluded_import_ids: Sequence[int]) -> IntArray:
    """Return the items that came again with new items, other than in `excluded_import_ids`."""
    import_ids = select(imports.c.id).where(
        imports.c.added > 0, ~build_in_clause(imports.c.id, excluded_import_ids)
    )
    query = select(repeats.c.item_id).where(repeats.c.import_id.in_(import_ids))
    return np.array(connection.scalars(query).all(), dtype=np.int64)
