"""Items, decisions and versions."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _build_item_column(*, primary_key: bool) -> sa.Column[int]:
    reference = sa.ForeignKey("items.id", ondelete="CASCADE")
    return sa.Column("item_id", sa.Integer, reference, primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.JSON, nullable=False),
    )
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("uuid", sa.Text, nullable=False, unique=True),
        sa.Column("time", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("added", sa.Integer, nullable=False),
        sa.Column("duplicates", sa.Integer, nullable=False),
        sa.Column("rejected", sa.Integer, nullable=False),
    )
    op.create_table(
        "items",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.LargeBinary, nullable=False, unique=True),
        sa.Column("import_id", sa.Integer, sa.ForeignKey("imports.id"), nullable=False, index=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("source_id", sa.Text),
        sa.Column("time", sa.Integer),
        sa.Column("details", sa.Text),
    )
    repeated_in = sa.ForeignKey("imports.id", ondelete="CASCADE")
    op.create_table(
        "repeats",
        _build_item_column(primary_key=True),
        sa.Column("import_id", sa.Integer, repeated_in, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table("erased", sa.Column("key", sa.LargeBinary, primary_key=True))
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("uuid", sa.Text, nullable=False),
        _build_item_column(primary_key=False),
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
        sa.UniqueConstraint("item_id", "uuid"),
    )
    op.create_table(
        "standings",
        _build_item_column(primary_key=True),
        sa.Column("status", sa.Integer, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("reviewers", sa.Text),
        sa.Column("remarks", sa.Text),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("uuid", sa.Text, nullable=False),
        sa.Column("reviewer", sa.Text, nullable=False),
        sa.Column("undone", sa.Boolean, nullable=False),
    )
    op.create_table(
        "versions",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("time", sa.Integer, nullable=False),
        sa.Column("pack_id", sa.Text, nullable=False),
        sa.Column("labels", sa.Integer, nullable=False),
        sa.Column("promoted", sa.Boolean, nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
        sa.Column("weights", sa.LargeBinary),
    )
    op.create_table(
        "checks", _build_item_column(primary_key=True), sa.Column("odds", sa.Float, nullable=False)
    )
    op.create_table(
        "lessons",
        _build_item_column(primary_key=True),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("fate", sa.Integer, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
    )
    op.create_table(
        "pseudo_labels",
        _build_item_column(primary_key=True),
        sa.Column("label", sa.Text, nullable=False),
    )
