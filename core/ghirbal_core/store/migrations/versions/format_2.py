"""Records, a question for each decision, and item ids that are never reused.

Separately migrated copies of a project must still merge, so every new UUID derives from stored
ones. `format_upgrade.run_migrations` then computes the consensus on targets.
"""

import json
from hashlib import blake2b
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_SHARED_COLUMNS = "uuid, item_id, action, time, reviewer, ruling, replaces, version, score_visible"
# Format 1 stores [targets, note, corrected text].
_REMARKS_SQL = "nullif(json_remove(remarks, '$[0]'), '[null,null]')"


def _build_item_column(*, primary_key: bool = False, nullable: bool = False) -> sa.Column[int]:
    reference = sa.ForeignKey("items.id", ondelete="CASCADE")
    return sa.Column("item_id", sa.Integer, reference, primary_key=primary_key, nullable=nullable)


def _execute_sql(statement: str, *parameters: object) -> sa.CursorResult[Any]:
    return op.get_bind().exec_driver_sql(statement, parameters)


def _pop_setting(name: str, default_json: str) -> str:
    result = _execute_sql("DELETE FROM settings WHERE name = ? RETURNING value", name)
    return result.scalar() or default_json


def upgrade() -> None:
    op.add_column("imports", sa.Column("author", sa.Text))
    _upgrade_decisions()
    _upgrade_standings()
    _upgrade_undo_stacks()
    _create_records()
    _upgrade_check_sample()
    op.create_table(
        "queries",
        _build_item_column(primary_key=True),
        sa.Column("rank", sa.Integer, nullable=False),
    )
    _execute_sql(
        "INSERT OR IGNORE INTO queries SELECT value, key FROM json_each(?)"
        " WHERE value IN (SELECT id FROM items)",
        _pop_setting("asked", "[]"),
    )
    _execute_sql("INSERT INTO settings SELECT 'last_item_id', coalesce(max(id), 0) FROM items")
    # A reviewer's copy has another UUID than its original, but the same first import.
    _execute_sql(
        "INSERT INTO settings SELECT 'family', coalesce("
        " (SELECT json_quote(uuid) FROM imports WHERE finished ORDER BY id LIMIT 1), value"
        ") FROM settings WHERE name = 'uuid'"
    )


def _upgrade_decisions() -> None:
    op.drop_index("ix_decisions_action")
    op.rename_table("decisions", "old_decisions")
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("uuid", sa.Text, nullable=False),
        _build_item_column(),
        sa.Column("action", sa.Text, nullable=False, index=True),
        sa.Column("time", sa.Integer, nullable=False),
        sa.Column("reviewer", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("ruling", sa.Boolean, nullable=False),
        sa.Column("replaces", sa.Text, nullable=False),
        sa.Column("remarks", sa.Text),
        sa.Column("version", sa.Integer),
        sa.Column("score_visible", sa.Boolean, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("options", sa.Text),
        sa.Column("confirmation", sa.Boolean, nullable=False),
        sa.UniqueConstraint("item_id", "question", "uuid"),
        sa.Index("ix_decisions_confirmation", "id", sqlite_where=sa.text("confirmation = 1")),
        sqlite_autoincrement=True,
    )
    _execute_sql(
        f"""
        INSERT INTO decisions (id, {_SHARED_COLUMNS}, kind, label, remarks, question, confirmation)
        SELECT id, {_SHARED_COLUMNS}, kind, label, {_REMARKS_SQL}, 'label', action IN (
            SELECT uuid FROM actions WHERE NOT undone AND uuid IN (SELECT value FROM json_each(?))
        ) FROM old_decisions
        """,
        _pop_setting("confirmations", "[]"),
    )
    # Every decision of an item that ever had targets is repeated, so each supersedes as before.
    _execute_sql(
        f"""
        INSERT INTO decisions ({_SHARED_COLUMNS}, kind, options, question, confirmation)
        SELECT {_SHARED_COLUMNS}, iif(kind IN ('label', 'unsure'), 'label', 'withdrawn'),
            iif(kind IN ('label', 'unsure'), coalesce(json_extract(remarks, '$[0]'), '[]'), NULL),
            'targets', 0
        FROM old_decisions WHERE item_id IN (
            SELECT item_id FROM old_decisions WHERE json_array_length(remarks, '$[0]')
        ) ORDER BY id
        """
    )
    op.drop_table("old_decisions")


def _upgrade_standings() -> None:
    op.rename_table("standings", "old_standings")
    op.create_table(
        "standings",
        _build_item_column(primary_key=True),
        sa.Column("question", sa.Text, primary_key=True),
        sa.Column("status", sa.Integer, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("reviewers", sa.Text),
        sa.Column("remarks", sa.Text),
        sa.Column("options", sa.Text),
        sqlite_with_rowid=False,
    )
    _execute_sql(
        f"INSERT INTO standings SELECT item_id, 'label', status, label, reviewers, {_REMARKS_SQL},"
        " NULL FROM old_standings"
    )
    op.drop_table("old_standings")


def _upgrade_undo_stacks() -> None:
    # Format 1 undid and redid by copying decisions. Cancelling the original would not remove
    # such a copy, so the action leaves the stack.
    _execute_sql(
        """
        DELETE FROM actions WHERE NOT undone AND uuid IN (
            SELECT original.action FROM decisions AS copy
            JOIN decisions AS original USING (item_id, question)
            WHERE copy.uuid != copy.action AND copy.action NOT IN (SELECT uuid FROM imports)
                AND instr(copy.replaces, original.uuid)
        )
        """
    )
    for name in _execute_sql("SELECT DISTINCT reviewer FROM actions").scalars().all():
        _execute_sql("UPDATE actions SET reviewer = ? WHERE reviewer = ?", name.casefold(), name)


def _upgrade_check_sample() -> None:
    op.rename_table("checks", "old_checks")
    op.create_table(
        "check_draws",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("uuid", sa.Text, nullable=False, unique=True),
        sa.Column("time", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("imports", sa.JSON, nullable=False),
    )
    op.create_table(
        "checks",
        _build_item_column(primary_key=True),
        sa.Column("draw", sa.Text, sa.ForeignKey("check_draws.uuid"), primary_key=True, index=True),
        sa.Column("rate", sa.Float, nullable=False),
        sa.Column("held_out", sa.Boolean, nullable=False),
    )
    project_uuid = _execute_sql("SELECT value FROM settings WHERE name = 'uuid'").scalar()
    # Format 1 drew labelled files at a rate of 0.1. From other imports it drew only some kinds of
    # item, so that draw covers no import; its answers count towards the draw that follows it.
    _pop_setting("checked_undecided", "[]")
    for kind, import_uuids, condition in (
        ("reference", _pop_setting("checked_labelled", "[]"), "odds = 0.1"),
        ("automatic", "[]", "odds != 0.1"),
    ):
        draw_uuid = blake2b(f"{kind} {project_uuid}".encode(), digest_size=16).hexdigest()
        _execute_sql(
            f"INSERT INTO check_draws SELECT NULL, ?, 0, ?, ? FROM old_checks WHERE {condition}"
            " LIMIT 1",
            draw_uuid,
            kind,
            import_uuids,
        )
        _execute_sql(
            f"INSERT INTO checks SELECT item_id, ?, odds, 1 FROM old_checks WHERE {condition}",
            draw_uuid,
        )
    op.drop_table("old_checks")


def _create_records() -> None:
    op.create_table(
        "records",
        sa.Column("id", sa.Integer, primary_key=True),
        _build_item_column(nullable=True),
        sa.Column("uuid", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("time", sa.Integer, nullable=False),
        sa.Column("value", sa.Text),
        sa.Column("replaces", sa.Text, nullable=False),
        sa.UniqueConstraint("item_id", "uuid"),
        sa.Index("ix_records_subject", "type", "subject"),
    )
    op.create_table(
        "reviewers",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    for name, item_ids in json.loads(_pop_setting("assignments", "{}")).items():
        key = name.casefold()
        _execute_sql("INSERT OR IGNORE INTO reviewers VALUES (?, ?)", key, name)
        _execute_sql(
            "INSERT OR IGNORE INTO records (item_id, uuid, type, subject, time, value, replaces)"
            " SELECT id, ?, 'assignment', ?, 0, 'true', '' FROM items"
            " WHERE id IN (SELECT value FROM json_each(?))",
            blake2b(f"assignment {key}".encode(), digest_size=16).hexdigest(),
            key,
            json.dumps(item_ids),
        )
