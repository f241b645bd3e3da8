"""The word index: a contentless FTS5 table, its vocabulary, and each item's near-duplicate
signature. It stores no text and is safe to delete.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from ghirbal_core.store.cache import CacheDatabase
from ghirbal_models.utils.scores import IntArray

# Increment when the tables or the tokens change, so that existing indexes are rebuilt.
_FORMAT_VERSION = 2
# Input is space-separated tokens; the ascii tokenizer does not alter non-ASCII characters.
_CREATE_STATEMENTS = (
    "CREATE VIRTUAL TABLE IF NOT EXISTS words USING"
    " fts5(entry, content='', columnsize=0, tokenize=\"ascii tokenchars '@_'\")",
    "CREATE TABLE IF NOT EXISTS vocabulary"
    " (word TEXT PRIMARY KEY, item_count INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS signatures (last_id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS reach (stamp TEXT NOT NULL, last_id INTEGER NOT NULL)",
)


@dataclass(frozen=True)
class IndexBatch:
    """The index data of the consecutive items that follow `after_id`."""

    after_id: int
    entries: Sequence[tuple[int, str]]  # (item id, space-separated tokens)
    item_count_by_word: Mapping[str, int]
    signatures: bytes


@dataclass(frozen=True)
class WordIndex:
    """`revision_ids` are the project's valid revisions. An index built at any other is cleared."""

    path: Path
    revision_ids: Sequence[str]

    @property
    def _database(self) -> CacheDatabase:
        return CacheDatabase(self.path, *_CREATE_STATEMENTS)

    @property
    def _valid_stamps(self) -> list[str]:
        return [f"{_FORMAT_VERSION}:{revision_id}" for revision_id in self.revision_ids]

    def get_last_indexed_id(self) -> int:
        """Return the id up to which all items are indexed."""
        return self._database.run_transaction(self._read_last_indexed_id)

    def _read_last_indexed_id(self, connection: Connection) -> int:
        """Return the last indexed id. If the stored revision is invalid, clear the index."""
        checkpoint = connection.exec_driver_sql("SELECT stamp, last_id FROM reach").first()
        if checkpoint and checkpoint.stamp in self._valid_stamps:
            return int(checkpoint.last_id)
        if checkpoint:
            connection.exec_driver_sql("INSERT INTO words(words) VALUES ('delete-all')")
            for table in ("vocabulary", "signatures", "reach"):
                connection.exec_driver_sql(f"DELETE FROM {table}")
        return 0

    def add_batch(self, batch: IndexBatch) -> None:
        """Add `batch`, unless a concurrent writer already has."""

        def write_batch(connection: Connection) -> None:
            if self._read_last_indexed_id(connection) != batch.after_id:
                return
            execute, last_id = connection.exec_driver_sql, batch.entries[-1][0]
            execute("INSERT INTO words(rowid, entry) VALUES (?, ?)", [*batch.entries])
            execute(
                "INSERT INTO vocabulary SELECT key, value FROM json_each(?) WHERE true"
                " ON CONFLICT DO UPDATE SET item_count = item_count + excluded.item_count",
                (json.dumps(batch.item_count_by_word, ensure_ascii=False, sort_keys=True),),
            )
            execute("INSERT INTO signatures VALUES (?, ?)", (last_id, batch.signatures))
            execute(
                "REPLACE INTO reach(rowid, stamp, last_id) VALUES (1, ?, ?)",
                (self._valid_stamps[-1], last_id),
            )

        if batch.entries:
            self._database.run_transaction(write_batch)

    def _read[T](self, operation: Callable[[Connection], T]) -> T:
        def validate_and_read(connection: Connection) -> T:
            self._read_last_indexed_id(connection)
            return operation(connection)

        return self._database.run_transaction(validate_and_read)

    def _read_item_counts(self, condition: str, *parameters: object) -> dict[str, int]:
        query = f"SELECT word, item_count FROM vocabulary WHERE {condition}"
        rows = self._read(lambda connection: connection.exec_driver_sql(query, parameters).all())
        return {row[0]: row[1] for row in rows}

    def count_items_by_word(self, words: Iterable[str]) -> dict[str, int]:
        """Return the document frequency of each of `words` that occurs in an item."""
        return self._read_item_counts(
            "word IN (SELECT value FROM json_each(?))", json.dumps([*words], ensure_ascii=False)
        )

    def read_ascii_words(self) -> dict[str, int]:
        """Return the document frequency of each word that starts with an ASCII character."""
        return self._read_item_counts("word < '{' AND word GLOB '*[a-z]*'")

    def read_frequent_words(self, word_count: int, min_item_count: int) -> dict[str, int]:
        """Return the document frequency of the `word_count` most frequent words."""
        return self._read_item_counts(
            "item_count >= ? ORDER BY item_count DESC, word LIMIT ?", min_item_count, word_count
        )

    def read_signatures(self) -> list[bytes]:
        """Return `IndexBatch.signatures` of every batch, in id order."""
        query = "SELECT data FROM signatures ORDER BY last_id"
        return self._read(lambda connection: [*connection.exec_driver_sql(query).scalars()])

    def find_matches(self, queries: Sequence[Sequence[str]], limit: int = -1) -> list[IntArray]:
        """Return, for each of `queries`, the ids of the items that contain any of its phrases.

        A phrase is space-separated tokens. `limit` caps each result; -1 means no limit.
        """
        return self._read(
            lambda connection: [_match_any_phrase(connection, query, limit) for query in queries]
        )

    def delete_file(self) -> None:
        self._database.delete_file()


def _match_any_phrase(connection: Connection, phrases: Sequence[str], limit: int) -> IntArray:
    # Inside quotation marks, nothing that a user types is an operator.
    expression = " OR ".join('"' + phrase.replace('"', '""') + '"' for phrase in phrases)
    id_list = connection.exec_driver_sql(
        "SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)",
        (expression or '""', limit),
    ).scalar()
    return np.fromstring(id_list or "", dtype=np.int64, sep=",")
