"""Check samples of chosen items."""

import numpy as np

from ghirbal_core.domain.check_draw import CheckDraw, DrawKind
from ghirbal_core.store.check_draws import write_draw


def add_check_items(project, ids, rate=0.5):
    """Store `ids` as a draw from all of the project's imports."""
    ids = np.asarray(ids, dtype=np.int64)
    import_uuids = tuple(record.uuid for record in project.get_imports())
    rates, is_held_out = np.full(len(ids), rate), np.ones(len(ids), dtype=bool)
    with project.transaction() as transaction:
        write_draw(
            transaction, CheckDraw(DrawKind.AUTOMATIC, import_uuids, ids, rates, is_held_out)
        )
