"""Queries for the draws of the check sample."""

import time
import uuid

import numpy as np
from sqlalchemy import Connection, insert, select

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.check_draw import CheckDraw, DrawKind
from ghirbal_core.store.database import insert_rows
from ghirbal_core.store.schema import build_in_clause, check_draws, checks, items
from ghirbal_core.store.transaction import Transaction


def read_draws(connection: Connection, id_limit: int) -> list[CheckDraw]:
    """Return the draws, oldest first, with their items whose id is below `id_limit`."""
    draws, draw_query = [], select(check_draws).order_by(*check_draws.c["time", "id"])
    for draw in connection.execute(draw_query).all():
        query = select(*checks.c["item_id", "rate", "held_out"]).where(
            checks.c.draw == draw.uuid, checks.c.item_id < id_limit
        )
        rows = np.array(list(map(tuple, connection.execute(query))), dtype=np.float64)
        item_ids, rates, is_held_out = rows.reshape(-1, 3).T
        draws.append(
            CheckDraw(
                DrawKind(draw.kind),
                tuple(draw.imports),
                item_ids.astype(np.int64),
                rates,
                is_held_out.astype(bool),
            )
        )
    return draws


def write_draw(transaction: Transaction, draw: CheckDraw) -> None:
    """Store `draw`, without any item that has been deleted since it was drawn."""
    connection, draw_uuid = transaction.connection, uuid.uuid4().hex
    connection.execute(
        insert(check_draws).values(
            uuid=draw_uuid, time=int(time.time()), kind=draw.kind.value, imports=draw.import_uuids
        )
    )
    id_query = select(items.c.id).where(build_in_clause(items.c.id, draw.item_ids))
    existing_ids = set(connection.scalars(id_query))
    columns = draw.item_ids.tolist(), draw.rates.tolist(), draw.is_held_out.tolist()
    rows = [
        (item_id, draw_uuid, rate, is_held_out)
        for item_id, rate, is_held_out in zip(*columns, strict=True)
        if item_id in existing_ids
    ]
    insert_rows(connection, checks, rows, "ABORT")
    transaction.changes.kinds |= ChangeKind.CHECK_SAMPLE
