"""The tables of a project file after the latest migration."""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    func,
    select,
    text,
)

metadata = MetaData()


def build_item_column(*, primary_key: bool) -> Column[int]:
    """Return an `item_id` foreign key column with ON DELETE CASCADE."""
    reference = ForeignKey("items.id", ondelete="CASCADE")
    return Column("item_id", Integer, reference, primary_key=primary_key, nullable=False)


def build_in_clause(
    column: ColumnElement[Any], ids: Iterable[int] | None = None
) -> ColumnElement[bool]:
    """Return `column IN ids`, bound as one JSON parameter to avoid SQLite's parameter limit.

    If `ids` is None, pass `build_id_parameters(ids)` when executing the statement.
    """
    value = bindparam("numbers") if ids is None else build_id_parameters(ids)["numbers"]
    return column.in_(select(func.json_each(value).table_valued("value").c.value))


def build_id_parameters(ids: Iterable[int]) -> dict[str, str]:
    return {"numbers": json.dumps(list(map(int, ids)))}


settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uuid", Text, nullable=False, unique=True),
    Column("time", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("added", Integer, nullable=False),
    Column("duplicates", Integer, nullable=False),
    Column("rejected", Integer, nullable=False),
    Column("author", Text),
)

items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", LargeBinary, nullable=False, unique=True),
    Column("import_id", Integer, ForeignKey("imports.id"), nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("source_id", Text),
    Column("time", Integer),
    Column("details", Text),
)

# Later imports that contained an item, so that undoing the first import does not delete it.
repeats = Table(
    "repeats",
    metadata,
    build_item_column(primary_key=True),
    Column("import_id", Integer, ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
    sqlite_with_rowid=False,
)

erased = Table("erased", metadata, Column("key", LargeBinary, primary_key=True))

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uuid", Text, nullable=False),
    build_item_column(primary_key=False),
    Column("action", Text, nullable=False, index=True),
    Column("time", Integer, nullable=False),
    Column("reviewer", Text),
    Column("kind", Text, nullable=False),
    Column("label", Text),
    Column("ruling", Boolean, nullable=False),
    Column("replaces", Text, nullable=False),
    Column("remarks", Text),
    Column("version", Integer),
    Column("score_visible", Boolean, nullable=False),
    Column("question", Text, nullable=False),
    Column("options", Text),
    Column("confirmation", Boolean, nullable=False),
    UniqueConstraint("item_id", "question", "uuid"),
    Index("ix_decisions_confirmation", "id", sqlite_where=text("confirmation = 1")),
    sqlite_autoincrement=True,
)

records = Table(
    "records",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", Integer, ForeignKey("items.id", ondelete="CASCADE")),
    Column("uuid", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("author", Text),
    Column("time", Integer, nullable=False),
    Column("value", Text),
    Column("replaces", Text, nullable=False),
    UniqueConstraint("item_id", "uuid"),
    Index("ix_records_subject", "type", "subject"),
)

reviewers = Table(
    "reviewers",
    metadata,
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
)

# Each item's consensus on each question, written in the same transaction as its decisions.
standings = Table(
    "standings",
    metadata,
    build_item_column(primary_key=True),
    Column("question", Text, primary_key=True),
    Column("status", Integer, nullable=False),
    Column("label", Text),
    Column("reviewers", Text),
    Column("remarks", Text),
    Column("options", Text),
    sqlite_with_rowid=False,
)

# Each reviewer's undo stack, by reviewer key. It belongs to this copy and is never merged.
actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uuid", Text, nullable=False),
    Column("reviewer", Text, nullable=False),
    Column("undone", Boolean, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("time", Integer, nullable=False),
    Column("pack_id", Text, nullable=False),
    Column("labels", Integer, nullable=False),
    Column("promoted", Boolean, nullable=False),
    Column("report", JSON, nullable=False),
    Column("weights", LargeBinary),
)

# The check sample. `imports` lists the UUIDs of the imports of which every item could be drawn.
check_draws = Table(
    "check_draws",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uuid", Text, nullable=False, unique=True),
    Column("time", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("imports", JSON, nullable=False),
)

checks = Table(
    "checks",
    metadata,
    build_item_column(primary_key=True),
    Column("draw", Text, ForeignKey("check_draws.uuid"), primary_key=True, index=True),
    Column("rate", Float, nullable=False),
    Column("held_out", Boolean, nullable=False),
)

# Each label's training status (`fate`), set by the latest retraining that processed it.
lessons = Table(
    "lessons",
    metadata,
    build_item_column(primary_key=True),
    Column("label", Text, nullable=False),
    Column("fate", Integer, nullable=False),
    Column("version", Integer, nullable=False),
)

# Model predictions that the active version was trained on. They are not decisions.
pseudo_labels = Table(
    "pseudo_labels",
    metadata,
    build_item_column(primary_key=True),
    Column("label", Text, nullable=False),
)

# The items that the query strategy selected for labelling; rank 0 is the best.
queries = Table(
    "queries",
    metadata,
    build_item_column(primary_key=True),
    Column("rank", Integer, nullable=False),
)

# Conditions that exclude the batches of an unfinished import.
IS_VISIBLE_ITEM = items.c.import_id.not_in(select(imports.c.id).where(~imports.c.finished))
IS_VISIBLE_DECISION = decisions.c.action.not_in(select(imports.c.uuid).where(~imports.c.finished))
UNFINISHED_ITEM_IDS = select(items.c.id).where(
    items.c.import_id.in_(select(imports.c.id).where(~imports.c.finished))
)
