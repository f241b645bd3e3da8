"""Finding and permanently deleting the content that tombstones cover.

The queries read only columns that every project format has, since they also run on backups.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Literal

from sqlalchemy import Connection, delete, exists, func, select, update

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.rows import InputRow
from ghirbal_core.domain.tombstones import PostContent, TombstoneSet, compute_post_hashes
from ghirbal_core.store import versions
from ghirbal_core.store.database import Database, insert_rows
from ghirbal_core.store.items import add_revision
from ghirbal_core.store.schema import build_in_clause, decisions, erased, items, lessons
from ghirbal_core.store.schema import versions as versions_table
from ghirbal_core.store.settings import read_setting, write_setting
from ghirbal_core.store.transaction import Transaction
from ghirbal_models.utils.progress import ProgressCallback, ignore_progress

type SchemaName = Literal["main", "other"]

_BATCH_SIZE = 5000
_COMPACTION_SETTING = "needs_compaction"
_RELEARNING_SETTING = "versions_to_relearn"
_POST_COLUMNS_SQL = (
    "id, text, source_id, time, details ->> 'is_retweet', details ->> 'context',"
    " details ->> 'claim', details ->> 'is_time_estimated'"
)


@dataclass
class ErasedContent:
    """What tombstones cover in one file: whole items, and the context of others."""

    item_ids: list[int] = field(default_factory=list)
    quoting_ids: list[int] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.item_ids or self.quoting_ids)


class PostScanner:
    """Reads the posts of several files, skipping those that it has already passed over.

    A backup mostly repeats the project, so only its few other posts are decoded and compared.
    """

    def __init__(self) -> None:
        self._skipped_hashes: set[int] = set()

    def visit_posts(
        self,
        connection: Connection,
        visit: Callable[[int, PostContent], bool | None],
        progress: ProgressCallback = ignore_progress,
        schema_name: SchemaName = "main",
    ) -> None:
        """Call `visit(item id, post)` on each post. Each batch is one short read.

        A post is visited again in a later file only if `visit` returns True.
        """
        last_id = row_count = 0
        while rows := connection.exec_driver_sql(
            f"SELECT id, key, time, CAST(details AS BLOB) FROM {schema_name}.items"
            " WHERE id > ? ORDER BY id LIMIT ?",
            (last_id, _BATCH_SIZE),
        ).all():
            progress(row_count, None)
            last_id, row_count = rows[-1][0], row_count + len(rows)
            hashes_by_id = {
                item_id: row_hash
                for item_id, key, time, details in rows
                if (row_hash := hash((key, time, details))) not in self._skipped_hashes
            }
            for item_id, post in read_posts(connection, hashes_by_id, schema_name).items():
                if not visit(item_id, post):
                    self._skipped_hashes.add(hashes_by_id[item_id])


class ErasedContentFinder:
    """Finds what `tombstones` cover, in a project and its backups."""

    def __init__(self, tombstones: Iterable[bytes]) -> None:
        self._tombstones, self._scanner = TombstoneSet(tombstones), PostScanner()

    def find_content(
        self,
        connection: Connection,
        progress: ProgressCallback = ignore_progress,
        schema_name: SchemaName = "main",
    ) -> ErasedContent:
        content, tombstones = ErasedContent(), self._tombstones

        def add_if_covered(item_id: int, post: PostContent) -> bool:
            if not tombstones.has_any_hash(hashes := compute_post_hashes(post)):
                return False
            if tombstones.covers_post(post, hashes):
                content.item_ids.append(item_id)
            elif tombstones.covers_context(hashes):
                content.quoting_ids.append(item_id)
            return True

        self._scanner.visit_posts(connection, add_if_covered, progress, schema_name)
        return content


def read_posts(
    connection: Connection, ids: Iterable[int], schema_name: SchemaName = "main"
) -> dict[int, PostContent]:
    rows = connection.exec_driver_sql(
        f"SELECT {_POST_COLUMNS_SQL} FROM {schema_name}.items"
        " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
        (json.dumps(list(map(int, ids))),),
    )
    return {row[0]: PostContent(*row[1:]) for row in rows.all()}


def read_erased_texts(connection: Connection, content: ErasedContent) -> list[PostContent]:
    """Return the text that `content` removes from each item, with that item's source id
    and time.
    """
    posts = read_posts(connection, content.item_ids).values()
    quoting_posts = read_posts(connection, content.quoting_ids).values()
    return [
        *(PostContent(post.text, post.source_id, post.time) for post in posts),
        *(PostContent(post.context or "", post.source_id, post.time) for post in quoting_posts),
    ]


def read_tombstones(connection: Connection) -> set[bytes]:
    return set(connection.scalars(select(erased.c.key)))


def find_erased_content_in_attached(connection: Connection) -> ErasedContent:
    """Return what this project's tombstones cover in the attached database."""
    if not (tombstones := read_tombstones(connection)):
        return ErasedContent()
    return ErasedContentFinder(tombstones).find_content(connection, schema_name="other")


def remove_erased_content(
    connection: Connection, rows: Sequence[InputRow]
) -> Sequence[InputRow | None]:
    """Return `rows` with None for each erased post, and without erased contexts."""
    if not connection.scalar(select(exists().select_from(erased))):
        return rows
    posts = [
        PostContent(
            row.text,
            row.source_id,
            row.time,
            row.details.is_retweet,
            row.details.context,
            row.details.claim,
            row.details.is_time_estimated,
        )
        for row in rows
    ]
    post_hashes = list(map(compute_post_hashes, posts))
    lookup_hashes = {key for hashes in post_hashes for keys in hashes for key in keys}
    tombstones = TombstoneSet(_read_tombstones_by_hash(connection, lookup_hashes))
    clean_rows: list[InputRow | None] = []
    for row, post, hashes in zip(rows, posts, post_hashes, strict=True):
        if tombstones.covers_post(post, hashes):
            clean_rows.append(None)
        elif tombstones.covers_context(hashes):
            clean_rows.append(replace(row, details=replace(row.details, context=None)))
        else:
            clean_rows.append(row)
    return clean_rows


def _read_tombstones_by_hash(
    connection: Connection, lookup_hashes: Iterable[bytes]
) -> Iterator[bytes]:
    for batch in batched(lookup_hashes, _BATCH_SIZE, strict=False):
        yield from connection.exec_driver_sql(
            f"SELECT key FROM (VALUES {','.join(['(?,?)'] * len(batch))})"
            " CROSS JOIN erased ON key BETWEEN column1 AND column2",
            tuple(bound for key in batch for bound in (key, key + b"\xff" * 32)),
        ).scalars()


def count_decided_items(connection: Connection, ids: Iterable[int]) -> int:
    query = select(func.count(decisions.c.item_id.distinct()))
    return connection.scalar(query.where(build_in_clause(decisions.c.item_id, ids))) or 0


def find_first_training_time(connection: Connection, ids: Collection[int]) -> int | None:
    """Return the earliest time at which a version may have been trained on a label of `ids`.

    A decision is timed by its reviewer's clock, so the recorded training is considered too.
    """
    decision_query = select(func.min(decisions.c.time)).where(
        build_in_clause(decisions.c.item_id, ids)
    )
    version_query = (
        select(func.min(versions_table.c.time))
        .join(lessons, lessons.c.version == versions_table.c.number)
        .where(build_in_clause(lessons.c.item_id, ids))
    )
    times = (connection.scalar(query) for query in (decision_query, version_query))
    return min((time for time in times if time is not None), default=None)


def delete_content(
    transaction: Transaction, tombstones: Iterable[bytes], content: ErasedContent
) -> None:
    """Store `tombstones` and delete `content`. Call `compact_if_needed` after the commit."""
    connection = transaction.connection
    insert_rows(connection, erased, [(key,) for key in sorted(tombstones)], "IGNORE")
    connection.execute(delete(items).where(build_in_clause(items.c.id, content.item_ids)))
    connection.execute(
        update(items)
        .where(build_in_clause(items.c.id, content.quoting_ids))
        .values(details=func.json_remove(items.c.details, "$.context"))
    )
    write_setting(connection, _COMPACTION_SETTING, True)
    add_revision(transaction, items_removed=True)


def compact_if_needed(database: Database) -> None:
    """Rebuild the file after a deletion.

    `secure_delete` clears a deleted row, but not the stale copies of it that rebalancing leaves in
    the unused parts of pages.
    """
    with database.open_connection() as connection:
        if not read_setting(connection, _COMPACTION_SETTING):
            return
    database.vacuum_file()
    with database.begin_transaction() as connection:
        write_setting(connection, _COMPACTION_SETTING, False)


def discard_weights(transaction: Transaction, first_training_time: int | None) -> None:
    """Delete the weights that may have been learnt from an erased item.

    These are of the versions made since `first_training_time`, and of those that used
    pseudo-labels, whose items are not recorded. An active one gives way to the latest earlier
    version that has weights, and is noted for `read_versions_to_relearn`.
    """
    connection = transaction.connection
    records = [record for record in versions.read_versions(connection) if record.has_weights]
    discarded_numbers = {
        record.number
        for record in records
        if record.report.get("pseudo_labels")
        or (
            first_training_time is not None
            and record.time >= first_training_time
            and not record.is_inherited
        )
    }
    if not discarded_numbers:
        return
    connection.execute(
        update(versions_table)
        .where(build_in_clause(versions_table.c.number, discarded_numbers))
        .values(weights=None)
    )
    versions_to_relearn = read_versions_to_relearn(connection)
    for pack_id, active_number in versions.read_active_versions(connection).items():
        if active_number in discarded_numbers:
            earlier_numbers = (
                record.number
                for record in records
                if record.pack_id == pack_id
                and record.number < active_number
                and record.number not in discarded_numbers
            )
            versions.set_active_version(transaction, pack_id, max(earlier_numbers, default=0))
            versions_to_relearn.setdefault(pack_id, active_number)
    write_versions_to_relearn(transaction, versions_to_relearn)
    transaction.changes.kinds |= ChangeKind.MODEL


def read_versions_to_relearn(connection: Connection) -> dict[str, int]:
    """Return, by pack id, the number of the version that was active when it lost its weights."""
    return dict(read_setting(connection, _RELEARNING_SETTING, {}))


def write_versions_to_relearn(transaction: Transaction, numbers_by_pack_id: dict[str, int]) -> None:
    write_setting(transaction.connection, _RELEARNING_SETTING, numbers_by_pack_id)
