"""Queries for the codebook, and for the derived data that must follow a change to it."""

from collections.abc import Callable

from sqlalchemy import Connection, delete, select, update

from ghirbal_core.domain.changes import ChangeKind
from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.codebook_catalogue import build_task_codebook
from ghirbal_core.domain.codebook_format import deserialise_codebook, serialise_codebook
from ghirbal_core.domain.codebook_history import CODEBOOK_ENTRY, resolve_codebook
from ghirbal_core.store import decisions
from ghirbal_core.store.records import read_records
from ghirbal_core.store.schema import lessons, pseudo_labels, versions
from ghirbal_core.store.settings import read_setting, write_setting
from ghirbal_core.store.transaction import Transaction
from ghirbal_models.task import Task


def read_initial_task(connection: Connection) -> Task:
    return Task.from_fields(read_setting(connection, "task"))


def read_initial_codebook(connection: Connection) -> Codebook:
    document = read_setting(connection, "codebook")
    if document is None:
        return build_task_codebook(read_initial_task(connection))
    return deserialise_codebook(document)


def read_codebook(connection: Connection) -> Codebook:
    records = read_records(connection, CODEBOOK_ENTRY)
    return resolve_codebook(read_initial_codebook(connection), records)


def build_codebook_settings(task: Task, initial: Codebook, current: Codebook) -> dict[str, object]:
    """Return the settings of a new file, whose records will turn `initial` into `current`."""
    return {
        "task": task.to_json(),
        "codebook": serialise_codebook(initial),
        decisions.ALIASES_SETTING: current.aliases,
    }


def apply_aliases(transaction: Transaction, previous: Codebook, current: Codebook) -> None:
    """Recompute each consensus that a merge of options, or its reversal, affects."""
    connection = transaction.connection
    write_setting(connection, decisions.ALIASES_SETTING, current.aliases)
    transaction.changes.kinds |= ChangeKind.CODEBOOK | ChangeKind.MODEL
    for question in previous.aliases.keys() | current.aliases.keys():
        if previous.aliases.get(question) != current.aliases.get(question):
            decisions.recompute_question(transaction, question)
    for source, target in current.label_question.aliases.items():
        connection.execute(update(lessons).where(lessons.c.label == source).values(label=target))
        connection.execute(delete(pseudo_labels).where(pseudo_labels.c.label == source))


def convert_weights(transaction: Transaction, convert: Callable[[bytes], bytes]) -> None:
    """Replace the weights of every version with `convert(weights)`."""
    connection = transaction.connection
    query = select(versions.c.number, versions.c.weights).where(versions.c.weights.is_not(None))
    for number, weights in connection.execute(query).all():
        statement = update(versions).where(versions.c.number == number)
        connection.execute(statement.values(weights=convert(weights)))
